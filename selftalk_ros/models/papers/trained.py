"""Trained networks as the talk's asker and answerer."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.papers.cnn import Cnn, square
from selftalk_ros.models.papers.decoding import AskerNetwork, likeliest, sample
from selftalk_ros.models.papers.vis_lstm import VisLstm
from selftalk_ros.models.papers.words import (
    UNKNOWN,
    WordIndex,
    as_question,
    padded,
    words_of,
)


class Eye:
    """A CNN that remembers its last picture, so that asker and answerer share one encoding."""

    def __init__(self, cnn: Cnn) -> None:
        self.cnn = cnn
        self._last: tuple[Tensor, Tensor] | None = None

    @torch.inference_mode()
    def features(self, pixels: Pixels) -> Tensor:
        picture, last = square(pixels, self.cnn.size), self._last
        if last is None or not torch.equal(last[0], picture):
            last = self._last = picture, self.cnn(picture[None].to(self.cnn.mean.device))
        return last[1]


@dataclass(frozen=True, eq=False)
class TrainedAsker:
    eye: Eye
    network: AskerNetwork
    vocabulary: WordIndex
    first_words: Mapping[str, int]
    """How many training questions began with each word."""
    temperature: float

    @property
    def openers(self) -> list[str]:
        return [word.capitalize() for word in self.first_words] if self.network.steerable else []

    def look(self, pixels: Pixels) -> AskerView:
        return AskerView(self, self.eye.features(pixels))


@dataclass(frozen=True, eq=False)
class AskerView:
    asker: TrainedAsker
    features: Tensor

    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        if not openers:
            return []
        asker = self.asker
        chance = None if seed is None else random.Random(seed)
        beginnings = [self._beginning(opener, chance) for opener in openers]
        prefixes = [asker.vocabulary.encode(" ".join(words)) for words in beginnings]
        if seed is None:
            endings = [likeliest(asker.network, self.features, prefix) for prefix in prefixes]
        else:
            generator = torch.Generator().manual_seed(seed)
            endings = sample(asker.network, self.features, prefixes, generator, asker.temperature)
        return [
            ""
            if ending is None or prefix[:1] == [UNKNOWN]
            else as_question([*beginning, *(asker.vocabulary.tokens[word] for word in ending)])
            for beginning, prefix, ending in zip(beginnings, prefixes, endings, strict=True)
        ]

    def _beginning(self, opener: str, chance: random.Random | None) -> list[str]:
        """A steered network needs a first word. Left free, it takes one as people did."""
        if not self.asker.network.steerable:
            return []
        if words := words_of(opener):
            return words
        counts = self.asker.first_words
        if chance is None:
            return [max(counts, key=counts.__getitem__)]
        return chance.choices(list(counts), list(counts.values()))


@dataclass(frozen=True, eq=False)
class TrainedAnswerer:
    eye: Eye
    network: VisLstm
    vocabulary: WordIndex
    answers: Sequence[str]

    def look(self, pixels: Pixels) -> AnswererView:
        return AnswererView(self, self.eye.features(pixels))


@dataclass(frozen=True, eq=False)
class AnswererView:
    answerer: TrainedAnswerer
    features: Tensor

    @torch.inference_mode()
    def answer(self, questions: Sequence[str]) -> list[Answer]:
        if not questions:
            return []
        answerer = self.answerer
        words = padded([answerer.vocabulary.encode(question) for question in questions])
        scores = answerer.network(
            self.features.expand(len(questions), -1), words.to(self.features.device)
        )
        probabilities, choices = scores.softmax(1).max(1)
        return [
            Answer(answerer.answers[choice], probability)
            for choice, probability in zip(choices.tolist(), probabilities.tolist(), strict=True)
        ]
