"""What the talk needs of a model. `look` encodes a picture once; what it returns is asked often."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels


class Asking(Protocol):
    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        """One question for each opener, in order, or "" where none came.

        A steerable asker begins the question with the opener's words; "" leaves it free. A seed
        samples (the paper's SAMPLE); None takes the likeliest word each time (MAX).
        """


@runtime_checkable
class Briefable(Protocol):
    def ask_about(
        self, things: Sequence[str], openers: Sequence[str], seed: int | None
    ) -> list[str]:
        """As `ask`, once it has been told what is in view: "a cup", "chairs"."""


class Asker(Protocol):
    """One that has `cheap_batch`, a number, is asked for so many questions at a time."""

    @property
    def openers(self) -> Sequence[str]:
        """First words that it can be steered with. Empty if it cannot be steered."""

    def look(self, pixels: Pixels) -> Asking: ...


@runtime_checkable
class Zooming(Protocol):
    def look_closely(self, pixels: Pixels) -> Asking:
        """As `look`, at the model's full resolution."""


@runtime_checkable
class Answering(Protocol):
    def answer(self, questions: Sequence[str]) -> list[Answer]:
        """One answer for each question, with the model's own, uncalibrated probability."""


class Answerer(Protocol):
    def look(self, pixels: Pixels) -> Answering: ...


class Checking(Protocol):
    def affirm(self, questions: Sequence[str]) -> list[float]:
        """For each yes-or-no question, the log-odds of yes."""


class Checker(Protocol):
    def look(self, pixels: Pixels) -> Checking: ...


class Refereeing(Checking, Protocol):
    def rate(self, questions: Sequence[str], answers: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each question, the probability that this model would give each of its answers."""


class Referee(Protocol):
    def look(self, pixels: Pixels) -> Refereeing: ...
