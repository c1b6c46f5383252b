"""Whether the robot's reply is right, and whether its confidence says so."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from selftalk_ros.language import nouns
from training.data.samples import Sample
from training.scores.answers import exact_match, normalise, things

BINS = 10


def is_right(answer: str, sample: Sample) -> bool:
    """Exact match, with number words and plurals normalised."""
    return exact_match(_plain(answer), [_plain(truth) for truth in sample.answers])


def is_listed(answer: str, sample: Sample) -> bool:
    """Also true for "pillows" where the full answer is "pillow, blanket"."""
    listed = {thing for truth in sample.answers for thing in things(_plain(truth))}
    return is_right(answer, sample) or _plain(answer) in listed


def calibration_error(rated: Sequence[tuple[float, bool]]) -> float | None:
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    if not rated:
        return None
    confidence, right = np.array(rated, float).T
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(rated))


def _plain(answer: str) -> str:
    words = (map(nouns.singular, normalise(thing).split()) for thing in things(answer))
    return ", ".join(map(" ".join, words))
