"""What a person says to the robot, and what comes of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Intent
from selftalk_ros.core.text import validate_text

_CALLED = {"tell": "sentence", "ask": "question", "correct": "correction"}


@dataclass(frozen=True)
class Request:
    """Raises SelfTalkError if the text is empty or too long.

    Every `kind` understands the same sentences. To `ask`, a thing's bare name is a question about
    where it is. To `correct`, the words are likely to be the right answer to the exchange `about`.
    """

    text: str
    kind: Literal["tell", "ask", "correct"] = "tell"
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

    @property
    def invites(self) -> bool:
        """Whether the person may go on without calling the robot by its name."""
        return self.intent not in ("other", "quiet", "distress")
