"""What the talk needs of a model. `look` encodes a picture once; what it returns is asked often."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels

if TYPE_CHECKING:
    import torch

    from selftalk_ros.models.presets import Preset

LEAST_SCORE = 0.05  # of a detection
_Encoded = TypeVar("_Encoded", covariant=True)


class Looking(Protocol[_Encoded]):
    def look(self, pixels: Pixels) -> _Encoded: ...


class Asking(Protocol):
    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        """One question for each opener, in order, or "" where none came.

        A steerable asker begins the question with the opener's words; "" leaves it free. A seed
        samples (the paper's SAMPLE); None takes the likeliest word each time (MAX).
        """


class Topic(NamedTuple):
    thing: str = ""
    """Empty leaves the asker free."""
    about: bool = False
    """The question names the thing. Otherwise the thing is its answer."""


class Briefing(NamedTuple):
    things: Sequence[str] = ()
    """What is in view: "a cup"."""
    talk: Sequence[str] = ()
    """What has been said about it."""
    topics: Sequence[Topic] = ()
    """For each opener in turn."""


@runtime_checkable
class Briefable(Protocol):
    def ask_about(self, told: Briefing, openers: Sequence[str], seed: int | None) -> list[str]:
        """As `ask`. Only an asker that was trained to heeds the talk and the topics."""


class Asker(Looking[Asking], Protocol):
    @property
    def openers(self) -> Sequence[str]:
        """First words that it can be steered with. Empty if it is left free."""


@runtime_checkable
class Zooming(Protocol):
    def look_closely(self, pixels: Pixels) -> Asking:
        """As `look`, at the model's full resolution."""


@runtime_checkable
class Answering(Protocol):
    def answer(self, questions: Sequence[str]) -> list[Answer]:
        """One answer for each question, with the model's own, uncalibrated probability."""


class Checking(Protocol):
    def affirm(self, questions: Sequence[str]) -> list[float]:
        """For each yes-or-no question, the log-odds of yes."""


class Refereeing(Checking, Protocol):
    def rate(self, questions: Sequence[str], answers: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each question, the probability that this model would give each of its answers."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


class Chatting(Protocol):
    def chat(
        self,
        messages: Sequence[Message],
        pixels: Pixels | None,
        tokens: int,
        receive: Callable[[str], bool],
    ) -> None:
        """`receive` is given the reply so far as it grows, and returns whether to go on.

        The picture goes with the last message. Any thread may call this.
        """


@dataclass(frozen=True)
class Roles:
    """The model in each of a preset's roles."""

    preset: Preset
    device: torch.device
    asker: Asker
    answerer: Looking[Answering]
    checker: Looking[Checking] | None = None
    referee: Looking[Refereeing] | None = None
    detector: Any = None
    embedder: Any = None
    chat: Chatting | None = None
