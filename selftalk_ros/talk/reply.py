"""A question's answer, before it is put into words."""

from __future__ import annotations

from dataclasses import dataclass

from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.language import nouns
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
    interest: float = 1.0
    """The probability that a listener finds it worth hearing."""

    @property
    def names_the_topic(self) -> bool:
        return any(names_the_topic(self.query, each) for each in self.nouns)


def names_the_topic(query: Query, noun: str) -> bool:
    """Whether the answerer, which is not told it, came to the thing that the asker led to."""
    return bool(query.topic and noun) and nouns.same_thing(noun, query.topic)
