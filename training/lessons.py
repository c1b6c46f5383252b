"""Trains an asker or an answerer on a data set."""

from __future__ import annotations

import copy
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW, Optimizer, RMSprop

from selftalk_ros.models.papers.decoding import AskerNetwork, asker_network
from selftalk_ros.models.papers.trained import Eye, TrainedAnswerer, TrainedAsker
from selftalk_ros.models.papers.vis_lstm import VisLstm
from selftalk_ros.models.papers.words import (
    END,
    SPECIALS,
    START,
    WordIndex,
    padded,
    words_of,
)
from selftalk_ros.models.sections import Shape
from training.checkpoint import History
from training.data.samples import DataError, Sample
from training.data.split import split_by_image
from training.distributed import ProcessGroup
from training.features import Features, read_squares
from training.loop import Task, fit
from training.objectives import Classify, NextWord
from training.pretrained import pretrained_cnn, word_vectors
from training.recipe import AskerRecipe, NetworkRecipe, Recipe
from training.scores.answers import things

_T = TypeVar("_T")
WORD_SCALE = 0.5
RAREST_OPENER = 0.002
"""A word that began a smaller share of the questions is not offered for steering."""


@dataclass(frozen=True)
class Learnt(Generic[_T]):
    model: _T
    shape: Shape
    history: History


class Lessons:
    """A data set made ready: split, with its vocabulary, word vectors and cached features."""

    def __init__(
        self, samples: Sequence[Sample], recipe: Recipe, out: Path, group: ProcessGroup
    ) -> None:
        self.recipe, self.out, self.group = recipe, out, group
        self.train, self.validation = split_by_image(samples, recipe.validation, recipe.seed)
        counts = Counter(word for sample in self.train for word in words_of(sample.question))
        self.vocabulary = WordIndex(sorted(w for w, n in counts.items() if n >= recipe.min_count))
        if not self.vocabulary.words:
            raise DataError(f"No word occurs {recipe.min_count} times. Lower min_count.")
        self.vectors = word_vectors(recipe.word_vectors, self.vocabulary.words)
        self.eye = Eye(pretrained_cnn(recipe.cnn.name, recipe.cnn.size, recipe.cnn.weights))
        self.features = Features(out / "features", self.eye.cnn, _images(samples), group)

    def teach_asker(self, recipe: AskerRecipe) -> Learnt[TrainedAsker]:
        shape = self._begin(recipe)
        network = asker_network(recipe.network, shape, len(self.vocabulary))
        optimisers = [self._ready(network, recipe)]
        cnn = copy.deepcopy(self.eye.cnn) if recipe.train_cnn else None
        if cnn:
            optimisers.append(SGD(cnn.parameters(), recipe.cnn_learning_rate, momentum=0.9))

        def tensors(batch: Sequence[Sample]) -> list[Tensor]:
            images = _images(batch)
            return [
                read_squares(images, cnn.size) if cnn else self.features.read(images),
                padded([[START, *self.vocabulary.encode(s.question), END] for s in batch]),
            ]

        history = self._fit(recipe.network, NextWord(network, cnn), tensors, optimisers, recipe)
        eye = Eye(cnn) if cnn else self.eye
        asker = TrainedAsker(eye, network, self.vocabulary, self._first_words(), recipe.temperature)
        return Learnt(asker, shape, history)

    def teach_answerer(self, *, blind: bool = False) -> Learnt[TrainedAnswerer]:
        """The blind twin is the same network, trained alike, with zeros for every picture."""
        recipe = self.recipe.answerer
        counts = Counter(thing for sample in self.train for thing in _things(sample))
        classes = {thing: at for at, (thing, _) in enumerate(counts.most_common(recipe.answers))}
        shape = self._begin(recipe)
        network = VisLstm(shape, len(self.vocabulary), len(classes))
        if blind:
            network.image.register_forward_hook(lambda _, __, seen: torch.zeros_like(seen))

        def tensors(batch: Sequence[Sample]) -> list[Tensor]:
            targets = torch.zeros(len(batch), len(classes))
            for row, given in enumerate(map(_things, batch)):
                for thing in classes.keys() & given:
                    targets[row, classes[thing]] = given.count(thing) / len(given)
            questions = padded([self.vocabulary.encode(sample.question) for sample in batch])
            return [self.features.read(_images(batch)), questions, targets]

        name = "blind_twin" if blind else "vis_lstm"
        history = self._fit(
            name, Classify(network), tensors, [self._ready(network, recipe)], recipe
        )
        answerer = TrainedAnswerer(self.eye, network, self.vocabulary, list(classes))
        return Learnt(answerer, shape, history)

    def _begin(self, recipe: NetworkRecipe) -> Shape:
        torch.manual_seed(self.recipe.seed)
        sizes = self.features.width, self.vectors.shape[1], recipe.hidden
        return Shape(*sizes, recipe.dropout, recipe.image_dropout, recipe.image_scale)

    @torch.no_grad()
    def _ready(self, network: AskerNetwork | VisLstm, recipe: NetworkRecipe) -> Optimizer:
        """Gives it the pretrained word vectors; a word that has none keeps its random one."""
        known = self.vectors.any(dim=1)
        network.x.weight[len(SPECIALS) :][known] = self.vectors[known]
        network.x.weight *= WORD_SCALE
        if recipe.centre_image:
            pictures = dict.fromkeys(_images(self.train))
            network.image.centre(self.features.read([image])[0] for image in pictures)
        kind = AdamW if recipe.optimiser == "adamw" else RMSprop
        parameters = network.to(self.group.device).parameters()
        return kind(parameters, recipe.learning_rate, weight_decay=recipe.weight_decay)

    def _first_words(self) -> dict[str, int]:
        counts = Counter(word for s in self.train for word in words_of(s.question)[:1])
        least = max(RAREST_OPENER * len(self.train), self.recipe.min_count)
        ranked = counts.most_common()
        return dict([(word, count) for word, count in ranked if count >= least] or ranked[:1])

    def _fit(
        self,
        name: str,
        objective: nn.Module,
        tensors: Callable[[Sequence[Sample]], list[Tensor]],
        optimisers: Sequence[Optimizer],
        recipe: NetworkRecipe,
    ) -> History:
        """The checkpoint is named after all that shapes the run, so no other run resumes it."""
        choices = recipe.model_dump(exclude={"epochs", "patience", "temperature"})
        digest = hashlib.sha256(self.vectors.numpy().tobytes())
        digest.update(repr((choices, self.recipe.seed, len(self.train))).encode())
        for sample in (*self.train, *self.validation):
            file = self.features.files[sample.image]
            digest.update(repr((file.parts[-2:], sample.question, sample.answers)).encode())
        checkpoint = self.out / "checkpoints" / f"{name}-{digest.hexdigest()[:16]}.safetensors"
        task = Task(name, objective, tensors, optimisers, recipe, isinstance(objective, Classify))
        return fit(task, self.train, self.validation, checkpoint, self.recipe.seed, self.group)


def _images(samples: Sequence[Sample]) -> list[Path]:
    return [sample.image for sample in samples]


def _things(sample: Sample) -> list[str]:
    return [thing for answer in sample.answers for thing in things(answer.lower())]
