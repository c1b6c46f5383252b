"""A part of a frame, shown to the models on its own, where it fills their whole attention."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import softmax

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language.nouns import is_plural, with_article
from selftalk_ros.models.interfaces import Answering
from selftalk_ros.models.sharing import free_cores
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception.boxes import FRAME, Array
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.parameters import NAMING, OVERLAP, VISITING
from selftalk_ros.perception.thumbnail import brightened

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models


class Crop:
    """A square round a box. Each model encodes it once, when it is first needed."""

    def __init__(self, pixels: Pixels, box: Box, models: Models, vocabulary: Vocabulary) -> None:
        size = np.array(pixels.shape[1::-1])
        low, high = np.reshape(box, (2, 2)) * size
        sides = np.clip(NAMING.margin * (high - low).max(), NAMING.least_crop * size.min(), size)
        start = np.clip((low + high - sides) / 2, 0, size - sides)
        (left, top), (right, bottom) = (
            np.floor(start).astype(int),
            np.ceil(start + sides).astype(int),
        )
        self._pixels = brightened(np.ascontiguousarray(pixels[top:bottom, left:right]))
        self._inner = (np.array([low - start, high - start]) / sides).ravel().tolist()
        self._models, self._vocabulary = models, vocabulary
        self._asked: dict[str, float] = {}

    @cached_property
    def postures(self) -> dict[str, float]:
        """The share of each activity and posture in the whole crop, which shows the floor too."""
        return self._shares(self._vocabulary.doings, self._vectors[:1])

    @cached_property
    def doings(self) -> dict[str, float]:
        """The same with the box alone too: a fridge beside them is no proof."""
        return self._shares(self._vocabulary.doings, self._vectors)

    @cached_property
    def nouns(self) -> dict[str, float]:
        """The share of each thing and each kind of background, in the crop and in its box."""
        nouns = self._vocabulary.nouns.items()
        return self._shares(
            {k: it.names for k, it in nouns if it.section != "rooms"}, self._vectors
        )

    @property
    def favourite(self) -> str:
        return max(self.nouns, key=self.nouns.__getitem__, default="")

    def share(self, labels: Collection[str]) -> float:
        return sum(self.nouns.get(label, 0.0) for label in labels)

    def odds(self, question: str) -> float:
        """The checker's log-odds of a yes."""
        if question not in self._asked and self._models.checker:
            with free_cores():
                self._asked[question] = float(self._look.affirm([question])[0])
        return self._asked.get(question, 0.0)

    def affirms(self, question: str, odds: float = 0.0) -> bool:
        """With no checker, nothing speaks against it."""
        return not self._models.checker or self.odds(question) > odds

    def shows(self, noun: str) -> bool:
        return self.affirms(presence_question(noun))

    def answer(self, question: str) -> str:
        """The checker's own, if it can give any."""
        with free_cores():
            able = self._models.checker and isinstance(self._look, Answering)
            return str(self._look.answer([question])[0].text) if able else ""

    @cached_property
    def shows_someone(self) -> bool:
        likely = self.share((PERSON, HAND)) >= OVERLAP.partly
        return likely or self.affirms(presence_question(PERSON), VISITING.someone)

    def _shares(self, options: Mapping[str, Sequence[str]], vectors: Array) -> dict[str, float]:
        """By the embedder, of each option against the others. An option has several wordings."""
        if not self._models.embedder:
            return {}
        names = [name for wordings in options.values() for name in wordings]
        firsts = np.cumsum([0, *map(len, options.values())])[:-1]
        odds = np.maximum.reduceat(self._models.embedder.odds(vectors, names), firsts, 1)
        return dict(zip(options, softmax(odds, axis=1).mean(axis=0).tolist(), strict=True))

    @cached_property
    def _vectors(self) -> Array:
        if not self._models.embedder:
            return np.zeros((0, 0))
        with free_cores():
            return np.asarray(self._models.embedder.embed(self._pixels, [FRAME, self._inner]))

    @cached_property
    def _look(self) -> Any:
        assert self._models.checker
        return self._models.checker.look(self._pixels)


def presence_question(noun: str) -> str:
    return f"{'Are' if is_plural(noun) else 'Is'} there {with_article(noun)}?"
