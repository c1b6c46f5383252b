"""The robot's own pipeline, for questions about picture files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.loading import Models
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.sources.decode import read_image
from selftalk_ros.talk.reply import Reply
from training.command import say


def new_pipeline(models: Models, seed: int = 0, checks: bool = True) -> Pipeline:
    """One that remembers nothing from before, and writes no journal."""
    return Pipeline(models, MemoryStore(None, Settings(), say), seed, checks)


def replies_about(pipeline: Pipeline, image: Path, questions: Sequence[str]) -> list[Reply]:
    scene = pipeline.look(Frame(read_image(image), str(image)))
    return pipeline.talker.replies(scene, pipeline.parser.queries(questions))
