"""Does this Python import the libraries?"""

import platform
import shlex
import sys
from contextlib import suppress
from importlib import import_module, metadata

from selftalk_ros.cli.checks import jetson
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.libraries import LIBRARIES
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.shortage import shortage


def check(settings: Settings) -> str:
    broken = {module: reason for module in LIBRARIES if (reason := _fault(module))}
    if broken:
        pip = shlex.join(
            [sys.executable, "-m", "pip", "install", *map(LIBRARIES.__getitem__, broken)]
        )
        fix = f"Start through `scripts/run`, make a venv as docs/start.md says, or run `{pip}`."
        if jetson.applies() and broken.keys() & {"torch", "torchvision"}:
            fix = jetson.OWN_TORCH
        listed = ", ".join(f"{module} ({reason})" for module, reason in broken.items())
        raise SelfTalkError(f"{sys.executable} cannot use {listed}. {fix}")
    versions = (f"{name} {sys.modules[name].__version__}" for name in ("torch", "numpy"))
    return f"{sys.executable}: Python {platform.python_version()}, {', '.join(versions)}"


def _fault(module: str) -> str:
    try:
        import_module(module)
    except Exception as error:  # A mismatched binary raises more kinds than ImportError.
        if shortage(error):
            raise
        absent = isinstance(error, ModuleNotFoundError) and module.startswith(str(error.name))
        return "missing" if absent else str(error).strip().partition("\n")[0] or repr(error)
    # `packaging` may itself be missing, and a library from apt may have no record.
    with suppress(ImportError):
        from packaging.requirements import Requirement

        wanted = Requirement(LIBRARIES[module])
        if not wanted.specifier.contains(found := metadata.version(wanted.name), prereleases=True):
            return f"{found} is not {wanted.specifier}"
    return ""
