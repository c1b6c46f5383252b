"""A question's answer, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass

from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.models.calibration import AnswerEvidence


@dataclass(frozen=True)
class Reply:
    query: Query
    fact: Fact
    about: tuple[Thing, ...] = ()
    """The scene's things that the question names."""
    found: tuple[Thing, ...] = ()
    """Those that the answer names."""
    nouns: tuple[str, ...] = ()
    """What the answer names, in the scene or not."""
    evidence: AnswerEvidence | None = None
