"""A small network that says what a sentence does, and what part each word plays in it.

It is a bidirectional GRU over the text embedder's word states, run in NumPy.
`training/understanding` makes its weights.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import get_args

import numpy as np
from safetensors import safe_open

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.query import Attribute
from selftalk_ros.models.text_embedder import WEIGHTS, Array, TextEmbedder, batches

FILE = Path(__file__).with_name("tagger.safetensors")
LAYERS = (0, 3, 6)
LONGEST = 60  # words that are read

ASKING = ("question", "recall", "followup")
TEACHING = ("answer", "name", "absence", "wrong", "yes", "no", "fact")
COMMANDS = ("undo", "quiet", "resume")
SMALLTALK = ("greeting", "thanks", "praise", "agreement", "cancel", "farewell", "help")
ACTS = (*ASKING, *TEACHING, *COMMANDS, *SMALLTALK, "request", "foreign", "unknown")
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
    *("person", "label", "part", "trait"),
)
METADATA = {
    "version": "1",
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

    def spans(self, *tags: str) -> list[list[Word]]:
        runs = groupby(self.words, lambda word: word.tag)
        return [list(run) for tag, run in runs if tag in tags]

    def span(self, tag: str) -> list[Word]:
        return next(iter(self.spans(tag)), [])

    @property
    def value(self) -> list[Word]:
        """From the first word of a value to the last, so that "a book and a pen" is one."""
        marked = [at for at, word in enumerate(self.words) if word.tag == "value"]
        return self.words[marked[0] : marked[-1] + 1] if marked else []

    def said(self, span: Sequence[Word]) -> str:
        """The words as they were written."""
        return self.text[span[0].start : span[-1].end] if span else ""

    def likeliest(self, acts: Sequence[str] = ACTS) -> str:
        return max(acts, key=self.acts.__getitem__)

    def chance(self, acts: Sequence[str]) -> float:
        return sum(self.acts[act] for act in acts)


class Tagger:
    def __init__(self, embedder: TextEmbedder, file: Path = FILE) -> None:
        self._embedder = embedder
        with safe_open(file, "np") as stored:
            if stored.metadata() != METADATA:
                raise ModelError(f"{file} belongs to another version. Install the package again.")
            names = stored.keys()
            self._weights = {name: stored.get_tensor(name).astype(np.float32) for name in names}

    def read(self, texts: Sequence[str]) -> list[Reading]:
        texts = [" ".join(text.replace("’", "'").split()) for text in texts]
        words = [split(text) or [(",", 0, 0)] for text in texts]
        states = self._embedder.word_states([[w for w, _, _ in each] for each in words], LAYERS)
        readings = {}
        for rows in batches(words):
            scores = self.scores(np.stack([states[row] for row in rows]))
            for row, *each in zip(rows, *scores, strict=True):
                readings[row] = _reading(texts[row], words[row], *each)
        return [readings[row] for row in range(len(texts))]

    def scores(self, states: Array) -> tuple[Array, Array, Array, Array]:
        """Logits of each sentence's act and attribute, and of each word's tag and classes."""
        inputs = np.tanh(self._linear("project", states))
        backward = self._gru(inputs[:, ::-1], "l0_reverse")[:, ::-1]
        context = np.concatenate([self._gru(inputs, "l0"), backward], axis=-1)
        words = np.concatenate([inputs, context], axis=-1)
        sentence = np.concatenate([words.mean(axis=1), context.max(axis=1)], axis=-1)
        return (
            self._linear("act", sentence),
            self._linear("attribute", sentence),
            self._linear("tag", words),
            self._linear("classes", words),
        )

    def _linear(self, name: str, inputs: Array) -> Array:
        return np.asarray(
            inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        )

    def _gru(self, inputs: Array, name: str) -> Array:
        from_input, from_state, input_bias, state_bias = (
            self._weights[f"gru.{part}_{name}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        size = from_state.shape[1]
        state = np.zeros((len(inputs), size), np.float32)
        states = []
        for new in (inputs @ from_input.T + input_bias).swapaxes(0, 1):
            old = state @ from_state.T + state_bias
            gates = 0.5 + 0.5 * np.tanh(0.5 * (new + old)[:, : 2 * size])  # a sigmoid
            reset, keep = gates[:, :size], gates[:, size:]
            proposed = np.tanh(new[:, 2 * size :] + reset * old[:, 2 * size :])
            state = keep * state + (1 - keep) * proposed
            states.append(state)
        return np.stack(states, axis=1)


def _reading(
    text: str,
    spans: list[tuple[str, int, int]],
    act: Array,
    attribute: Array,
    tags: Array,
    classes: Array,
) -> Reading:
    shares = np.exp(act - act.max())
    words = [
        Word(*span, TAGS[tag.argmax()], frozenset(CLASSES[i] for i in np.flatnonzero(logits > 0)))
        for span, tag, logits in zip(spans, tags, classes, strict=True)
    ]
    # "Two, not three": a value never follows a "not". "Under the bed": nor ends with an article.
    for at in range(1, len(words)):
        if words[at].tag == "value" and words[at - 1].text == "not":
            words[at] = replace(words[at], tag="denied")
        elif words[at - 1].tag == "value" and words[at - 1].text in ("a", "an", "the"):
            words[at] = replace(words[at], tag="value")
    acts = dict(zip(ACTS, (shares / shares.sum()).tolist(), strict=True))
    return Reading(text, words, acts, ATTRIBUTES[attribute.argmax()])
