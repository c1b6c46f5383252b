"""The slow imports, and what to say when this Python lacks them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.heap import importing_torch

if TYPE_CHECKING:
    from selftalk_ros.core.errors import Warn
    from selftalk_ros.core.settings import Settings
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.runtime.pipeline import Pipeline

Loader: TypeAlias = Callable[["Settings", "MemoryStore", "Warn"], "Pipeline"]


@contextmanager
def needing_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SelfTalkError(
            f"This node runs on {sys.executable}, the Python that built it, which cannot import "
            f"what it needs ({error}). Activate the venv that has the libraries, delete this "
            "package's build folder, and run `python3 -m colcon build`. See docs/install.md."
        ) from error


def load_pipeline(settings: Settings, store: MemoryStore, warn: Warn) -> Pipeline:
    with needing_libraries():
        from selftalk_ros.models.presets import read_preset

        read_preset(settings.model)  # a misspelt name need not wait for torch
        with importing_torch():
            from selftalk_ros.models.loading import load_models
            from selftalk_ros.runtime.pipeline import Pipeline

        models = load_models(settings, warn)
        models.prepare_in_background()
        return Pipeline(models, store, settings.seed)
