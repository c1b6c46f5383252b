"""Works out what a person means: a question, a lesson, a command, small talk, or none of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from selftalk_ros.core.caching import BatchCache
from selftalk_ros.core.query import Intent, Lesson, Query, Watch
from selftalk_ros.language.parameters import LANGUAGE
from selftalk_ros.language.understanding import conditions, people, questions, statements, values
from selftalk_ros.language.understanding.tagger import ASKING, INTENTS, TEACHING, Reading, Tagger
from selftalk_ros.models.text_embedder import WEIGHTS, TextEmbedder

MOST_ANSWERS, MOST_SENTENCES = 1024, 8  # whose readings are kept
_ANSWERED_IN_A_WORD: tuple[Intent, ...] = ("smalltalk", "open", "other")
_JOINT = re.compile(r"(?:(?<=[.?!]) +(?:and +)?|,? +and +|, +)(?:also +)?", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    intent: Intent
    kind: str
    """ "question", "lesson", the tagger's act, or "misfit" for a correction of the wrong kind."""
    query: Query | None = None
    lesson: Lesson | None = None
    watch: Watch | None = None
    named: bool = False
    """The subject of the query or the watch is a proper name."""
    confidence: float | None = None
    """Of a cry for help or a stock reply, the probability of its kind."""


_NOT_UNDERSTOOD = Meaning("other", "unknown")


class Parser:
    """Any thread may use it."""

    def __init__(self, embedder: TextEmbedder) -> None:
        self.embedder = embedder
        self._tagger = Tagger(embedder)
        self.read_answers = BatchCache(self._tagger.read, MOST_ANSWERS)
        """Several cost less together, and are kept for `fits` and `tactful`."""
        self._readings = BatchCache(self._tagger.read, MOST_SENTENCES)

    def understand(self, text: str, last: Query | None = None) -> Meaning:
        """`last` is the question that a correction, or "and the chair?", would be about."""
        if not any(map(str.isalnum, text)):
            return _NOT_UNDERSTOOD
        if _in_another_script(text):
            return Meaning("other", "foreign")
        reading = self._read(text)
        chances = {intent: reading.chance(acts) for intent, acts in INTENTS.items()}
        if chances["distress"] >= LANGUAGE.distress:
            return Meaning("distress", "distress", confidence=chances["distress"])
        intent = max(chances, key=chances.__getitem__)
        if reading.attribute == "personal" and reading.acts["greeting"] >= LANGUAGE.asking:
            return Meaning("smalltalk", "greeting")  # to give one's name is to tell of a person
        lasting = intent in ("teach", "quiet", "undo")
        doubtful = chances[intent] < (LANGUAGE.lasting if lasting else LANGUAGE.otherwise)
        if doubtful and reading.likeliest() == "answer" and not statements.is_bare(reading):
            chance = chances["teach"] + chances["question"] * reading.text.endswith(".")
            if chance >= LANGUAGE.fitting and (taught := _teaching(reading, last)).lesson:
                return taught
        unfit = doubtful or reading.likeliest() == "unknown" or intent == "question"
        if unfit and chances["question"] >= LANGUAGE.asking:
            return self._question(reading, last)
        if doubtful:  # between kinds that all get a stock reply, it may as well choose
            intent = max(_ANSWERED_IN_A_WORD, key=chances.__getitem__)
            if sum(map(chances.__getitem__, _ANSWERED_IN_A_WORD)) < LANGUAGE.fitting:
                return _NOT_UNDERSTOOD
        if intent == "teach":
            return _teaching(reading, last)
        kind = reading.likeliest(INTENTS[intent])
        if intent == "watch":
            return Meaning(intent, kind, watch=conditions.watch(reading), named=_is_named(reading))
        return Meaning(intent, kind, confidence=reading.acts[kind])

    def parts(self, text: str) -> list[str]:
        """The text, or its parts if each is a whole question, lesson, watch or order by itself."""
        for joint in _JOINT.finditer(text):
            first, rest = text[: joint.start()].strip(), text[joint.end() :].strip()
            ended = first.endswith((".", "!"))
            if self._stands_alone(first, ended) and self._stands_alone(rest):
                condition = not ended and self._read(first).likeliest() == "watch"
                if condition and self._read(rest).likeliest() in TEACHING:
                    continue  # tell me when the door is open and the light is on
                cry = self.understand(text).intent == "distress"
                return [text] if cry else [first, *self.parts(rest)]
        return [text]

    def is_bare(self, text: str) -> bool:
        """Whether it is a phrase, such as "the red mug", and no sentence."""
        return statements.is_bare(self._read(text))

    def cries_for_help(self, text: str) -> bool:
        """Whether it plainly does, so that it needs no name."""
        english = not _in_another_script(text)
        return english and self._read(text).acts["distress"] >= LANGUAGE.unaddressed_distress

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
        if reading.chance(TEACHING) < LANGUAGE.otherwise or people.is_told_of(reading, last):
            return None
        return statements.lesson(reading, reading.likeliest(TEACHING), last)

    def fits(self, query: Query, value: str) -> bool:
        """Whether a model's answer is of the kind that the question calls for, such as a colour."""
        [reading] = self.read_answers([value.replace("_", " ")])
        if query.attribute in values.OPEN and all(w.classes <= {"name"} for w in reading.words):
            return reading.likeliest() == "answer"  # unlike "no idea"
        return values.fits(query.attribute, reading.words)

    def is_a_thing(self, value: str) -> bool:
        """Whether a model's answer names a thing or a person, and is no colour, stuff or place."""
        words = self.read_answers([value])[0].words
        classes = values.head(words).classes
        plain = classes.isdisjoint({"color", "material"})
        return plain and bool(classes & {"thing", "person"}) and not values.is_position(words)

    def tactful(self, query: Query, answer: str) -> str | None:
        """A model's answer as the robot may give it: "man" is "person", and a trait is None."""
        return people.tactful_answer(query, self.read_answers([answer])[0])

    def _read(self, text: str) -> Reading:
        return self._readings([text])[0]

    def _stands_alone(self, text: str, ended: bool = False) -> bool:
        reading = self._read(text)
        tagged = any(word.tag for word in reading.words)
        if questions.opens_a_question(reading.words[0]):
            acts = ("question", "request", *("recall", "watch") * tagged)
        else:
            whole = bool(reading.span("subject")) or (ended and tagged)
            acts = ("name", "fact", "answer", "watch") * whole
        return " " in text and reading.chance(acts) >= LANGUAGE.lasting

    def _question(self, reading: Reading, last: Query | None) -> Meaning:
        if reading.likeliest(ASKING) != "followup":
            query = _query(reading)
        elif last and (text := questions.followed_up(reading, last)):
            query = self.query(text)
        else:
            return _NOT_UNDERSTOOD
        intent: Intent = "recall" if query.past else "question"
        return Meaning(intent, "question", query, named=_is_named(reading))


@cache
def load_parser() -> Parser:
    """The one parser of this process. Raises `ModelError` if the embedder cannot be had."""
    return Parser(TextEmbedder(WEIGHTS.fetch()))


def _is_named(reading: Reading) -> bool:
    span = reading.span("subject")
    return bool(span) and all(word.classes == {"name"} for word in span)


def _query(reading: Reading) -> Query:
    query = questions.query(reading, past=reading.likeliest(ASKING[:2]) == "recall")
    thing = query.subject or questions.noun(reading.value)
    if thing and reading.likeliest() in TEACHING and statements.is_bare(reading):  # "my mug"
        return replace(query, attribute="location", subject=thing, presumed=(thing,), past=False)
    return query


def _teaching(reading: Reading, last: Query | None) -> Meaning:
    if people.is_told_of(reading, last):
        return Meaning("question", "question", questions.personal(reading))
    act, bare = reading.likeliest(TEACHING), statements.is_bare(reading)
    unchecked = bare and (last is None or last.attribute in values.UNCHECKED)
    wondering = reading.words[-1].text == "?" and act != "fact"
    if wondering or unchecked:
        return _NOT_UNDERSTOOD
    if lesson := statements.lesson(reading, act, last):
        return Meaning("teach", "lesson", lesson=lesson)
    if act == "name" and any("person" in word.classes for word in reading.words):
        return Meaning("other", "introduction")
    if act == "fact":
        return Meaning("other", "note")
    return Meaning("other", "misfit") if last and act == "answer" and not bare else _NOT_UNDERSTOOD


def _in_another_script(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter > "\u024f" for letter in letters) > len(letters)  # past Latin Extended-B
