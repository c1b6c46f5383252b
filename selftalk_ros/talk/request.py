"""What a person says to the robot, and what comes of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Attribute, Fact, Intent, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.text import validate_text

_CALLED = {"tell": "sentence", "ask": "question", "correct": "correction", "watch": "condition"}


@dataclass(frozen=True)
class Request:
    """Raises SelfTalkError if the text is empty or too long.

    Every `kind` understands the same sentences. To `ask`, a thing's bare name is a question about
    where it is. To `correct`, the words are likely to be the right answer to the exchange `about`.
    To `watch`, they are a condition, with or without its "tell me when".
    """

    text: str
    kind: Literal["tell", "ask", "correct", "watch"] = "tell"
    about: int = 0
    """An exchange's id, or 0 for the latest."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", validate_text(self.text, _CALLED[self.kind]))


@dataclass(frozen=True)
class Turn:
    exchange: Exchange
    intent: Intent
    failure: str = ""
    """Why what was asked for was not done, or not saved."""
    watch: int = 0
    """The id of the watch that it has set."""
    stock: bool = False
    """The robot has no real reply of its own. If there is an answer, it is a chat model's."""

    @property
    def invites(self) -> bool:
        """Whether the person may go on without calling the robot by its name."""
        return self.intent not in ("other", "quiet", "distress")


def reply_to(
    text: str,
    utterance: str,
    scene: Scene | None,
    query: Query | None = None,
    fact: Fact | None = None,
) -> Exchange:
    return Exchange(
        source=scene.frame.source if scene else "",
        stamp_ns=scene.frame.stamp_ns if scene else 0,
        id=new_id(),
        view=scene.view.id if scene and scene.view else 0,
        follows=0,
        question=text,
        answer=fact.value if fact else "",
        confidence=fact.confidence if fact else None,
        certainty=fact.certainty if fact else "unknown",
        utterance=utterance,
        cause="person",
        origin="person",
        query=query,
        fact=fact,
    )


def refusal(text: str, why: str, scene: Scene | None, intent: Intent = "other") -> Turn:
    return Turn(reply_to(text, why, scene), intent, why)


def no_fact(attribute: Attribute) -> Fact:
    return Fact("", attribute, "", None, "unknown", "memory")
