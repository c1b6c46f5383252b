"""Whether a lesson holds when it is asked for in other words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from benchmarks.quality.figures import Figure
from benchmarks.quality.trial import Trial, progress


def score(trial: Trial) -> Iterator[Figure]:
    """A row has a picture, a question, the lesson, and then each question and its pattern."""
    learnt, held = Figure("learnt"), Figure("asked again, and right")
    for picture, opening, lesson, *checks in progress(trial.rows("lessons"), "lessons"):
        questions, patterns = checks[::2], checks[1::2]
        turns = trial.robot.chat(
            trial.data / picture, [*filter(None, [opening]), lesson, *questions]
        )
        taught, *replies = turns[bool(opening) :]
        told = f"{opening} / {lesson} -> {taught.exchange.utterance}"
        learnt.check(picture, taught.intent == "teach" and not taught.failure, told)
        for question, pattern, reply in zip(questions, patterns, replies, strict=True):
            said = reply.exchange.utterance
            held.check(
                picture, bool(re.search(pattern, said.lower())), f"{told} / {question} -> {said}"
            )
    yield from (learnt, held)
