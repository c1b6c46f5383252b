"""Loads the models for a verb."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selftalk_ros.cli.output import note, warn
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.heap import importing_torch

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.runtime.pipeline import Pipeline


def load_pipeline(settings: Settings, store: MemoryStore, asker: bool = True) -> Pipeline:
    """Without `asker`, that model's weights wait until they are needed."""
    from selftalk_ros.models.presets import read_preset

    # A wrong name or missing weights should not have to wait for torch to be imported.
    for weights in read_preset(settings.model).hub_weights:
        weights.fetch()
    note(f"Loading the model {settings.model}...")

    with importing_torch():
        from selftalk_ros.models.loading import load_models
        from selftalk_ros.runtime.pipeline import Pipeline

    models = load_models(settings, warn)
    models.prepare_in_background(asker)
    return Pipeline(models, store, settings.seed)
