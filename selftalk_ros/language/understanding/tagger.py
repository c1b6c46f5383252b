"""Says what a sentence does, and what part each word plays in it.

It is the text embedder with a low-rank adapter (LoRA) and four linear heads, run in NumPy.
`training/understanding` makes their weights.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path
from typing import get_args

import numpy as np
from safetensors import safe_open

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.query import Attribute, Intent
from selftalk_ros.models.text_embedder import WEIGHTS, Array, TextEmbedder

FILE = Path(__file__).with_name("tagger.safetensors")
LAYERS = (0, 3, 6)  # of the embedder, whose states the heads read
LONGEST = 60  # words that are read

ASKING = ("question", "recall", "followup")
TEACHING = ("answer", "name", "absence", "wrong", "yes", "no", "fact")
INTENTS: dict[Intent, tuple[str, ...]] = {
    "question": ASKING,
    "teach": TEACHING,
    "distress": ("distress",),
    "undo": ("undo",),
    "quiet": ("quiet",),
    "fewer": ("fewer",),
    "resume": ("resume",),
    "watch": ("watch", "unwatch", "watches"),
    "again": ("repeat", "sure", "why"),
    "smalltalk": (
        *("greeting", "thanks", "praise", "agreement", "cancel", "farewell", "help", "banter"),
    ),
    "open": ("open",),
    "other": ("request", "foreign", "unknown", "note"),
}
ACTS = tuple(act for acts in INTENTS.values() for act in acts)
# "activity" is a yes or no about what a person is doing, holding or wearing, and "involving" asks
# what they are doing it to: "What is he riding?"
ATTRIBUTES = (*get_args(Attribute), "activity", "involving")
RELATIONS = {
    **{each: each for each in ("on", "in", "under", "above", "near", "behind")},
    "front": "in front of",
    "left": "left of",
    "right": "right of",
}
TAGS = ("", "subject", "owner", "ground", "other", "value", "denied", *RELATIONS)
# A word may be of several classes. A label, such as "woman" or "doctor", says more than "person".
CLASSES = (
    *("thing", "clothes", "room", "color", "material", "state", "action", "number", "position"),
    *("person", "label", "part", "trait", "name"),
)
METADATA = {
    "version": "2",
    "embedder": f"{WEIGHTS.repo}@{WEIGHTS.revision} {LAYERS}",
    "outputs": repr((ACTS, ATTRIBUTES, TAGS, CLASSES)),
}

_WORD = re.compile(r"(?<=\w)'(?:s|t|re|ve|d|m|ll)\b|\d+\.\d+|[^\W_]+(?:-[^\W_]+)*|[,.;:!?]+", re.I)


def split(text: str) -> list[tuple[str, int, int]]:
    """The words in lower case, each with its start and end. Any pause is a comma."""
    words = [
        (match[0].lower() if match[0][-1].isalnum() else ",", *match.span())
        for match in _WORD.finditer(text.replace("’", "'"))
    ][:LONGEST]
    if words and words[-1][0] == ",":
        _, start, end = words.pop()
        if words and "?" in text[start:end]:
            words.append(("?", start, end))
    return words


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    tag: str
    classes: frozenset[str]


@dataclass(frozen=True)
class Reading:
    """The tagger's view of one sentence."""

    text: str
    words: list[Word]
    acts: dict[str, float]
    """The probability of each."""
    attribute: str
    """What it asks for, if it asks."""
    clarity: float = 1.0
    """The probability of that."""

    def spans(self, *tags: str) -> list[list[Word]]:
        runs = groupby(self.words, lambda word: word.tag)
        return [list(run) for tag, run in runs if tag in tags]

    def span(self, tag: str) -> list[Word]:
        return next(iter(self.spans(tag)), [])

    @property
    def value(self) -> list[Word]:
        """From the first word of a value to the last, so that "a book and a pen" is one.

        It lies within one clause: the subject's, if that has a value. How a thing only seems
        counts last.
        """
        pause = [word.text in (",", "but") and not word.tag for word in self.words]
        clauses = groupby(zip(accumulate(pause), self.words, strict=True), lambda each: each[0])
        found = ([word for _, word in clause] for _, clause in clauses)
        valued = [each for each in found if any(word.tag == "value" for word in each)]
        words = max(valued, key=_weight, default=[])
        marked = [at for at, word in enumerate(words) if word.tag == "value"]
        return words[marked[0] : marked[-1] + 1] if marked else []

    def said(self, span: Sequence[Word]) -> str:
        """The words as they were written."""
        return self.text[span[0].start : span[-1].end] if span else ""

    def likeliest(self, acts: Sequence[str] = ACTS) -> str:
        return max(acts, key=self.acts.__getitem__)

    def chance(self, acts: Sequence[str]) -> float:
        return sum(self.acts[act] for act in acts)


class Tagger:
    def __init__(self, embedder: TextEmbedder, file: Path = FILE) -> None:
        with safe_open(file, "np") as stored:
            if stored.metadata() != METADATA:
                raise ModelError(f"{file} belongs to another version. Install the package again.")
            names = stored.keys()
            self._weights = {name: stored.get_tensor(name).astype(np.float32) for name in names}
        self._embedder = embedder.adapted(self._weights)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        texts = [" ".join(text.replace("’", "'").split()) for text in texts]
        words = [split(text) or [(",", 0, 0)] for text in texts]
        scores = self.scores([[word for word, _, _ in each] for each in words])
        return [_reading(*each) for each in zip(texts, words, scores, strict=True)]

    def scores(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[Array, ...]]:
        """Logits of each sentence's act and attribute, and of its words' tags and classes."""
        for words in self._embedder.word_states(sentences, LAYERS):
            whole = words.mean(axis=0)
            inputs = {"act": whole, "attribute": whole, "tag": words, "classes": words}
            yield tuple(
                states @ self._weights[f"{head}.weight"].T + self._weights[f"{head}.bias"]
                for head, states in inputs.items()
            )


def _weight(clause: Sequence[Word]) -> tuple[bool, bool]:
    seeming = any(re.fullmatch("(look|seem|appear)(s|ed)?|thought", e.text) for e in clause)
    return not seeming, any(word.tag == "subject" for word in clause)


def _reading(text: str, spans: list[tuple[str, int, int]], scores: Sequence[Array]) -> Reading:
    act, attribute, tags, classes = scores
    shares = np.exp(act - act.max())
    words = [
        Word(*span, TAGS[tag.argmax()], frozenset(CLASSES[i] for i in np.flatnonzero(logits > 0)))
        for span, tag, logits in zip(spans, tags, classes, strict=True)
    ]
    acts = dict(zip(ACTS, (shares / shares.sum()).tolist(), strict=True))
    clarity = float(1 / np.exp(attribute - attribute.max()).sum())
    return Reading(text, words, acts, ATTRIBUTES[attribute.argmax()], clarity)
