"""Works out what a person means: a question, a lesson, a command, small talk, or none of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias, cast

from selftalk_ros.core.caching import BatchCache
from selftalk_ros.core.query import Intent, Lesson, Query
from selftalk_ros.language.understanding import people, questions, values
from selftalk_ros.language.understanding import statements as teaching
from selftalk_ros.language.understanding.questions import key
from selftalk_ros.language.understanding.tagger import (
    ASKING,
    COMMANDS,
    SMALLTALK,
    TEACHING,
    Reading,
    Tagger,
)
from selftalk_ros.models.text_embedder import WEIGHTS, TextEmbedder

__all__ = ["Kind", "Meaning", "Parser", "key", "load_parser"]

Kind: TypeAlias = Literal[
    "question",
    "lesson",
    "undo",
    "quiet",
    "resume",
    "greeting",
    "thanks",
    "praise",
    "agreement",
    "cancel",  # Never mind. I don't know.
    "farewell",
    "help",  # What can you do? Who are you?
    "request",  # An order, or a question that is not about what it sees.
    "foreign",  # Not English.
    "misfit",  # A correction that is not the kind of answer that the question calls for.
    "unknown",
]

# The least probability at which it acts. What changes the memory needs the most.
TO_TEACH, TO_CORRECT, TO_ASK, TO_REPLY = 0.75, 0.5, 0.6, 0.4
CLOSED = ("color", "count")
"""Few words answer these, so a sentence with one that fits is likelier to be a correction."""
TO_OBEY = {"undo": 0.8, "quiet": 0.5, "resume": 0.6}
MOST_ANSWERS = 1024  # whose readings are kept


@dataclass(frozen=True)
class Meaning:
    intent: Intent
    kind: Kind
    query: Query | None = None
    lesson: Lesson | None = None


_NOT_UNDERSTOOD = Meaning("other", "unknown")


class Parser:
    """Any thread may use it."""

    def __init__(self, embedder: TextEmbedder) -> None:
        self.embedder = embedder
        self._tagger = Tagger(embedder)
        self.read_answers = BatchCache(self._tagger.read, MOST_ANSWERS)
        """Several cost less together, and are kept for `fits` and `tactful`."""

    def understand(self, text: str, last: Query | None = None) -> Meaning:
        """`last` is the question that a correction, or "and the chair?", would be about."""
        if not any(map(str.isalnum, text)):
            return _NOT_UNDERSTOOD
        if _in_another_script(text):
            return Meaning("other", "foreign")
        reading = self._read(text)
        if reading.chance(ASKING) >= TO_ASK:
            return self._question(reading, last)
        if reading.chance(TEACHING) >= TO_TEACH:
            return _teaching(reading, last)
        if last and last.attribute in CLOSED and reading.chance(TEACHING) >= TO_CORRECT:
            meaning = _teaching(reading, last)
            if meaning.lesson and meaning.lesson.kind == "answer":
                return meaning
        act = reading.likeliest()
        if act in COMMANDS and reading.acts[act] >= TO_OBEY[act]:
            return Meaning(cast(Intent, act), cast(Kind, act))
        if act in SMALLTALK and reading.chance(SMALLTALK) >= TO_REPLY:
            return Meaning("smalltalk", cast(Kind, act))
        if act in ("request", "foreign") and reading.acts[act] >= TO_REPLY:
            return Meaning("other", cast(Kind, act))
        return _NOT_UNDERSTOOD

    def queries(self, texts: Sequence[str]) -> list[Query]:
        """For texts that are known to be questions. A bare noun asks where that thing is."""
        return [_query(reading) for reading in self._tagger.read(texts)]

    def query(self, text: str) -> Query:
        return self.queries([text])[0]

    def correction(self, text: str, last: Query | None) -> Lesson | None:
        """For a text that is known to be meant as teaching. None if it teaches nothing."""
        if _in_another_script(text):
            return None
        reading = self._read(text)
        if last and last.attribute in values.YES_OR_NO and reading.likeliest() == "agreement":
            return Lesson("answer", "yes") if text.lower().strip(" .!") == "yes" else None
        if reading.chance(TEACHING) < TO_CORRECT or _tells_of_a_person(reading, last):
            return None
        return teaching.lesson(reading, reading.likeliest(TEACHING), last)

    def fits(self, query: Query, value: str) -> bool:
        """Whether a model's answer is of the kind that the question calls for, such as a colour."""
        [reading] = self.read_answers([value.replace("_", " ")])
        if query.attribute in values.OPEN and not any(word.classes for word in reading.words):
            return reading.likeliest() == "answer"  # unlike "no idea"
        return values.fits(query.attribute, reading.words)

    def tactful(self, query: Query, answer: str) -> str | None:
        """A model's answer as the robot may give it: "man" is "person", and a trait is None."""
        return people.tactful_answer(query, self.read_answers([answer])[0])

    def _read(self, text: str) -> Reading:
        return self._tagger.read([text])[0]

    def _question(self, reading: Reading, last: Query | None) -> Meaning:
        if reading.likeliest(ASKING) != "followup":
            query = _query(reading)
        elif last and (text := questions.followed_up(reading, last)):
            query = self.query(text)
        else:
            return _NOT_UNDERSTOOD
        return Meaning("recall" if query.past else "question", "question", query)


@cache
def load_parser() -> Parser:
    """The one parser of this process. Raises `ModelError` if the embedder cannot be had."""
    return Parser(TextEmbedder(WEIGHTS.fetch()))


def _query(reading: Reading) -> Query:
    query = questions.query(reading, past=reading.likeliest(ASKING[:2]) == "recall")
    if reading.chance(TEACHING) > 0.5 and (thing := query.subject or questions.noun(reading.value)):
        return questions.search_for(query, thing)
    return query


def _teaching(reading: Reading, last: Query | None) -> Meaning:
    if _tells_of_a_person(reading, last):
        return Meaning("question", "question", questions.personal(reading))
    act, bare = reading.likeliest(TEACHING), teaching.is_bare(reading)
    unchecked = bare and (last is None or last.attribute in values.UNCHECKED)
    wondering = reading.words[-1].text == "?" and act != "fact"
    if wondering or unchecked:
        return _NOT_UNDERSTOOD
    if lesson := teaching.lesson(reading, act, last):
        return Meaning("teach", "lesson", lesson=lesson)
    if act == "yes":
        return Meaning("smalltalk", "agreement")
    return Meaning("other", "misfit") if last and act == "answer" and not bare else _NOT_UNDERSTOOD


def _tells_of_a_person(reading: Reading, last: Query | None) -> bool:
    """Whether it says of a person what the robot would not say itself."""
    value = reading.value
    if last and last.attribute == "personal" and value and not reading.span("subject"):
        return True
    if not people.is_person(reading.span("subject")) or not value:
        return False
    return not any(word.classes & {"action", "position", "thing", "number"} for word in value)


def _in_another_script(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter > "\u024f" for letter in letters) > len(letters)  # past Latin Extended-B
