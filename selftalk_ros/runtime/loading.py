"""Loads the models for the node and the commands. Importing this does not import torch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.shortage import warn_of_a_tight_limit
from selftalk_ros.models.heap import importing_torch

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.models.loading import Models
    from selftalk_ros.runtime.pipeline import Pipeline


def start_models(
    settings: Settings, warn: Warn, note: Warn = lambda _: None, asker: bool = True
) -> Models:
    """Without `asker`, that model's weights wait until they are needed."""
    from selftalk_ros.models.presets import preset_for

    # A wrong name or missing weights should not have to wait for torch to be imported.
    for weights in preset_for(settings).hub_weights:
        weights.fetch()
    note(f"Loading the model {settings.model}...")
    warn_of_a_tight_limit(warn)
    with importing_torch():
        from selftalk_ros.models.loading import load_models

    models = load_models(settings, warn)
    models.prepare_in_background(asker)
    return models


def load_pipeline(
    settings: Settings,
    store: MemoryStore,
    warn: Warn,
    note: Warn = lambda _: None,
    asker: bool = True,
) -> Pipeline:
    models = start_models(settings, warn, note, asker)
    from selftalk_ros.runtime.pipeline import Pipeline

    return Pipeline(models, store, settings.seed)
