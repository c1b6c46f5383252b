"""Measures the parser on labelled sentences, and on what people say to other assistants."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.language.understanding import Meaning, Parser
from training.understanding.natural import labelled_lines

SCORING = Path(__file__).with_name("scoring")
SLOTS = SCORING / "slots.txt"
ORDINARY = (
    "What is on the table?",
    "What color is the sofa?",
    "Is the door open?",
    "How many cups are there?",
)


@dataclass(frozen=True)
class Case:
    last: str
    text: str
    intent: str
    kind: str
    """The attribute of a question, the kind of a lesson, or else `Meaning.kind`."""
    words: str
    """The subject of a question or an absence, or the value of a lesson."""


def read_cases(text: str) -> list[Case]:
    cases = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            if line.count("|") != 4:
                raise SelfTalkError(f"Line {number} needs five fields, with | between them.")
            cases.append(Case(*map(str.strip, line.split("|"))))
    return cases


def understood(parser: Parser, case: Case) -> Case:
    """The case as the parser labels it."""
    meaning = parser.understand(case.text, parser.query(case.last) if case.last else None)
    kind, words = str(meaning.kind), ""
    if query := meaning.query:
        kind, words = query.attribute, query.subject if case.words else ""
    elif lesson := meaning.lesson:
        kind, words = lesson.kind, lesson.subject if lesson.kind == "absence" else lesson.value
    return Case(case.last, case.text, meaning.intent, kind, words)


def score_cases(parser: Parser, cases: list[Case]) -> Iterator[str]:
    pairs = [(case, understood(parser, case)) for case in cases]
    misses = [(case, got) for case, got in pairs if case != got]
    for case, got in misses:
        yield f"  {case.text!r}: {got.intent}, {got.kind}, {got.words!r}"
    lessons = [case == got for case, got in pairs if case.intent == "teach"]
    yield f"Right intent: {sum(case.intent == got.intent for case, got in pairs)} of {len(pairs)}"
    yield f"Right in every field: {len(pairs) - len(misses)} of {len(pairs)}"
    yield f"Lessons with the right kind and value: {sum(lessons)} of {len(lessons)}"
    yield f"Wrong lessons: {sum(got.intent in ('teach', 'undo') for _, got in misses)}"


def household_act(meaning: Meaning) -> str:
    """As `scoring/` labels it: the intent, but for `person` and `unwatch`."""
    if meaning.query and meaning.query.attribute == "personal":
        return "person"
    return "unwatch" if meaning.kind in ("unwatch", "watches") else meaning.intent


def acts(file: Path) -> Iterator[tuple[str, str]]:
    """Each line's act and sentence."""
    for number, act, text in labelled_lines(file):
        if not (act and text):
            raise SelfTalkError(f"{file}, line {number}: it needs an act, a tab and a sentence.")
        yield act, text


def read_acts(parser: Parser, file: Path) -> list[tuple[str, str, str]]:
    """Each line's act, the act that the parser takes it for, and its sentence.

    A lesson is read as the reply to the first ordinary question that it fits.
    """
    questions, read = parser.queries(ORDINARY), []
    for act, text in acts(file):
        meanings = (parser.understand(text, last) for last in questions)
        meaning = first = next(meanings)
        if first.kind in ("misfit", "unknown"):
            meaning = next((each for each in meanings if each.lesson), first)
        read.append((act, household_act(meaning), text))
    return read


def count_acts(read: Sequence[tuple[str, str, str]]) -> dict[str, tuple[int, int]]:
    """Each figure as a count, and the number of sentences that it is out of."""
    cries = [got for act, got, _ in read if act == "distress"]
    others = [got for act, got, _ in read if act != "distress"]
    lasting = sum(got in ("quiet", "teach") and got != act for act, got, _ in read)
    return {
        "right act": (sum(act == got for act, got, _ in read), len(read)),
        "cries for help heard": (cries.count("distress"), len(cries)),
        "false alarms": (others.count("distress"), len(others)),
        "mutes or teaches by mistake": (lasting, len(read)),
    }


def outcome(meaning: Meaning) -> str:
    if meaning.lesson:
        if meaning.lesson.kind == "wrong":
            return "withdraws the answer"
        return "answers yes or no" if meaning.lesson.value in ("yes", "no") else "teaches"
    if meaning.query and meaning.query.attribute not in ("hidden", "personal"):
        return "looks for a thing" if meaning.query.attribute == "location" else "asks"
    acts = {"undo": "undoes", "quiet": "mutes", "distress": "raises an alarm"}
    return acts.get(meaning.intent, "nothing")


def score_everyday(parser: Parser, file: Path, split: str) -> Iterator[str]:
    """`file` has CLINC150's sentences, in the columns text, label and split."""
    with file.open(newline="", encoding="utf-8-sig") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == split]
    for last in parser.queries(ORDINARY):
        counts = Counter((outcome(parser.understand(r["text"], last)), r["label"]) for r in rows)
        yield f"{len(rows)} sentences after {last.text!r}"
        for (what, label), count in sorted(counts.items()):
            if what != "nothing":
                yield f"  {what}: {count} ({label})"
