"""Runs the checks. It needs only the standard library, since anything else may be missing."""

from collections.abc import Callable
from importlib import import_module

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.shortage import shortage

CHECKS = ("interpreter", "jetson", "device", "weights", "server", "speech", "listening", "ros")


def report(settings: Settings, show: Callable[[str, str], None]) -> bool:
    """Gives `show` each verdict and the rest of its line. True if all is well."""
    sound = True
    for name in CHECKS:
        passed = False
        try:
            finding = import_module(f"{__package__}.{name}").check(settings)
            passed = True
        except SelfTalkError as error:
            finding = shortage(error) or str(error)
        except Exception as error:  # A broken library can raise anything.
            cause = f"{type(error).__name__}: {error}"
            finding = shortage(error) or f"Cannot be checked ({cause}). Mend the interpreter."
        sound &= passed
        if finding:
            show("ok   " if passed else "FAULT", f" {name:11}  {finding}")
    return sound
