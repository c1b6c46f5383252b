"""One picture before a preset's models. Each model encodes it once, when first needed."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.calibration import AnswerEvidence
from selftalk_ros.models.interfaces import (
    Answering,
    Asking,
    Briefable,
    Briefing,
    Checking,
    Refereeing,
    Roles,
    Zooming,
)
from selftalk_ros.models.interruption import interrupted_if
from selftalk_ros.models.sharing import free_cores

STAGES = ("look", "ask", "answer", "check", "referee")


class EncodedImage:
    def __init__(self, models: Roles, pixels: Pixels, seconds: dict[str, float] | None = None):
        """The time that each stage takes is added to `seconds`."""
        self._seconds = dict.fromkeys(STAGES, 0.0) if seconds is None else seconds
        self._models = models
        self._pixels = pixels
        self._encoded: dict[int, Any] = {}

    def ask(
        self, openers: Sequence[str], seed: int | None, told: Briefing | None = None
    ) -> list[str]:
        asking: Asking = self._look(self._models.asker)
        with self._timing("ask"):
            if told and isinstance(asking, Briefable):
                return asking.ask_about(told, openers, seed)
            return asking.ask(openers, seed)

    def answer(self, questions: Sequence[str]) -> list[Answer]:
        """The answerer's best reply to each question, calibrated but with nothing checked."""
        calibration = self._models.preset.calibration
        best = [each[0] if each else Answer("", None) for each in self.options(questions)]
        return [
            Answer(each.text, each.confidence and calibration(AnswerEvidence(each.confidence)))
            for each in best
        ]

    def options(self, questions: Sequence[str]) -> list[list[Answer]]:
        """The answerer's replies to each question, likeliest first."""
        if not questions:
            return []
        answering: Answering = self._look(self._models.answerer)
        with self._timing("answer"):
            answers = answering.answer(questions)
        return [[each for each in (best, *best.rivals) if each.text] for best in answers]

    def read(self, question: str) -> Answer | None:
        """The asker's own reply, if it can give one. Unlike BLIP, a chat model can read."""
        asker = self._models.asker
        with self._timing("look"):
            answering = (asker.look_closely if isinstance(asker, Zooming) else asker.look)(
                self._pixels
            )
        with self._timing("answer"):
            return answering.answer([question])[0] if isinstance(answering, Answering) else None

    def rate(self, questions: Sequence[str], answers: Sequence[Sequence[str]]) -> list[list[float]]:
        """The referee's probability for each answer to each question; a half without a referee."""
        if not (self._models.referee and any(answers)):
            return [[0.5] * len(each) for each in answers]
        refereeing: Refereeing = self._look(self._models.referee)
        with self._timing("referee"):
            return refereeing.rate(questions, answers)

    def affirm(self, questions: Sequence[str]) -> list[float]:
        """The checker's log-odds of yes."""
        checking: Checking = self._look(self._models.checker)
        with self._timing("check"), interrupted_if(bool):  # a person's question needs it too
            return checking.affirm(questions)

    def _look(self, model: Any) -> Any:
        if id(model) not in self._encoded:
            needed = nullcontext() if model is self._models.asker else interrupted_if(bool)
            with self._timing("look"), needed:
                self._encoded[id(model)] = model.look(self._pixels)
        return self._encoded[id(model)]

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        with free_cores():
            yield
        self._seconds[stage] += time.perf_counter() - start
