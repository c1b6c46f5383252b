"""The one record that every data set is read into."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError


class DataError(SelfTalkError):
    """A data set cannot be used."""


@dataclass(frozen=True, slots=True)
class Sample:
    """A question about a picture, with one answer for each person who answered it.

    VQA has ten answers and the other formats one. An answer that lists several things stays one
    answer, "book, tape dispenser"; `training.scores.answers` knows how to match it.
    """

    image: Path
    question: str
    answers: tuple[str, ...]


def by_image(samples: Iterable[Sample]) -> dict[Path, list[Sample]]:
    """The samples of each picture, in order of first appearance."""
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.image].append(sample)
    return dict(groups)


def draw(samples: Sequence[Sample], count: int, seed: int) -> dict[Path, list[Sample]]:
    """Whole pictures in a seeded order, until they have `count` questions."""
    groups = list(by_image(samples).items())
    random.Random(seed).shuffle(groups)
    drawn = {}
    for image, group in groups:
        if count <= 0:
            break
        drawn[image] = group
        count -= len(group)
    return drawn


def draw_pictures(samples: Sequence[Sample], count: int, seed: int) -> list[Path]:
    return list(draw(samples, len(samples), seed))[:count]
