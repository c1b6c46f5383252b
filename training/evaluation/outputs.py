"""What a model says about each test picture."""

from __future__ import annotations

import os
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from selftalk_ros.core.exchange import Answer
from selftalk_ros.models.interfaces import Answering, Asking
from selftalk_ros.models.papers.words import words_of
from training.data.samples import DataError, Sample, by_image


class Exam:
    """A test set, with the training set that the blind baselines draw on."""

    def __init__(self, train: Sequence[Sample], test: Sequence[Sample], seed: int) -> None:
        self.train, self.test, self.seed = train, test, seed
        self.groups = by_image(test)
        self.images = list(self.groups)
        if len(self.images) < 2:
            raise DataError("At least two test pictures are needed, to shuffle them.")
        ring = random.Random(seed).sample(self.images, len(self.images))
        self.borrower = dict(zip(ring, [*ring[1:], ring[0]], strict=True))
        """With images shuffled, the picture whose questions meet this one. Never itself."""
        self.names = image_names(self.images)

    def shuffled(self, questions: dict[Path, str]) -> dict[Path, str]:
        return {self.borrower[image]: question for image, question in questions.items()}

    def openers(self, offered: Sequence[str]) -> dict[Path, str]:
        """One of the asker's openers for each picture, as often as people began that way."""
        beginnings = Counter(tuple(words_of(sample.question)[:5]) for sample in self.train)
        weights = [
            0.01 + sum(n for words, n in beginnings.items() if begins_with(" ".join(words), opener))
            for opener in offered
        ]
        chosen = random.Random(self.seed).choices(
            offered or [""], weights or [1], k=len(self.images)
        )
        return dict(zip(self.images, chosen, strict=True))


@dataclass
class Questions:
    """One question a picture, by each of the paper's two decodings."""

    openers: dict[Path, str]
    seed: int
    most_likely: dict[Path, str] = field(default_factory=dict)
    sampled: dict[Path, str] = field(default_factory=dict)

    def add(self, image: Path, asking: Asking) -> None:
        opener = [self.openers[image]]
        seed = random.Random(f"{self.seed} {len(self.sampled)}").getrandbits(31)
        [self.most_likely[image]] = asking.ask(opener, None)
        [self.sampled[image]] = asking.ask(opener, seed)


@dataclass
class Answers:
    """Each test question's answer, from its own picture and from a wrong one."""

    exam: Exam
    own: dict[Sample, Answer] = field(default_factory=dict)
    shuffled: dict[Sample, Answer] = field(default_factory=dict)

    def add(self, image: Path, answering: Answering) -> None:
        for found, picture in ((self.own, image), (self.shuffled, self.exam.borrower[image])):
            found.update(answers_to(self.exam.groups[picture], answering))


def answers_to(samples: Sequence[Sample], answering: Answering) -> dict[Sample, Answer]:
    answers: dict[Sample, Answer] = {}
    for start in range(0, len(samples), 32):
        batch = samples[start : start + 32]
        answers.update(zip(batch, answering.answer([s.question for s in batch]), strict=True))
    return answers


def begins_with(question: str, opener: str) -> bool:
    wanted = words_of(opener)
    return words_of(question)[: len(wanted)] == wanted


def image_names(images: Sequence[Path]) -> dict[Path, str]:
    """ "image12", as DAQUAR calls them; where that would be ambiguous, the paths that differ."""
    if len({image.stem for image in images}) == len(images):
        return {image: image.stem for image in images}
    common = os.path.commonpath(images)
    return {image: image.relative_to(common).as_posix() for image in images}


def some_images(images: Iterable[Path], count: int | None, seed: int) -> list[Path]:
    """A seeded choice, in the order given. None takes all."""
    distinct = list(dict.fromkeys(images))
    chosen = set(random.Random(seed).sample(distinct, min(count or len(distinct), len(distinct))))
    return [image for image in distinct if image in chosen]


def progress(images: Sequence[Path], title: str) -> Iterable[Path]:
    return tqdm(images, title, unit="picture", leave=False, disable=None)
