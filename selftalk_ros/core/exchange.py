"""A question with its answer."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Literal, TypeAlias

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import Certainty, Fact, Query
from selftalk_ros.core.scene import URGENT, EventKind, Thing

Cause: TypeAlias = Literal["view", "person"] | EventKind
Origin: TypeAlias = Literal["asker", "scene", "person"]


@dataclass(frozen=True)
class Answer:
    """An answerer's reply, with the probability that it is right where the model gives one."""

    text: str
    confidence: float | None
    rivals: tuple[Answer, ...] = ()
    """The next likeliest replies."""


@dataclass(frozen=True)
class Exchange:
    """The fields up to `utterance` are those of `msg/QuestionAnswer.msg`."""

    source: str
    stamp_ns: int
    id: int
    view: int
    follows: int
    question: str
    answer: str
    confidence: float | None
    certainty: Certainty
    utterance: str
    things: tuple[Thing, ...] = ()
    """What it is about."""
    cause: Cause = "view"
    origin: Origin = "asker"
    """Who wrote the question."""
    query: Query | None = None
    fact: Fact | None = None
    lessons: tuple[int, ...] = ()
    """The ids of the lessons that it quotes or uses. It is deleted with any of them."""

    def about(self, frame: Frame) -> Exchange:
        return replace(self, source=frame.source, stamp_ns=frame.stamp_ns)

    def message_fields(self) -> dict[str, object]:
        """Those of its QuestionAnswer message but the header. A missing confidence is NaN."""
        said = {name: getattr(self, name) for name in MESSAGE_FIELDS[2:]}
        return said | {"confidence": float("nan" if self.confidence is None else self.confidence)}

    def as_json(self) -> dict[str, object]:
        """The exchange as `--jsonl` prints it."""
        said = {name: getattr(self, name) for name in MESSAGE_FIELDS}
        return {
            "source": said.pop("source"),
            "stamp": said.pop("stamp_ns") / 1e9,
            **said,
            "things": [thing.as_json() for thing in self.things],
            "cause": self.cause,
            "origin": self.origin,
        }


MESSAGE_FIELDS = tuple(each.name for each in fields(Exchange)[:10])


def is_wanted(cause: Cause, chatter: str) -> bool:
    """Whether a remark is for a listener who has chosen that setting of `chatter`."""
    if cause in ("person", "watch", *URGENT):
        return True
    return chatter == "all" or (chatter == "events" and cause != "view")
