"""Arithmetic on boxes: left, top, right and bottom, as fractions of the frame."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.frame import Box
from selftalk_ros.perception.parameters import OVERLAP

Array: TypeAlias = NDArray[Any]

FRAME: Box = (0.0, 0.0, 1.0, 1.0)


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def intersection(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def iou(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = area(intersection(a, b))
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def within(box: Box, other: Box) -> float:
    """The share of `box` that lies in `other`."""
    shared = area(intersection(box, other))
    return shared / area(box) if shared else 0.0


def nested(a: Box, b: Box) -> float:
    """The share of the smaller that lies in the larger."""
    return max(within(a, b), within(b, a))


def same_thing(a: Box, b: Box) -> bool:
    """Whether two boxes with like labels hold one thing."""
    return iou(a, b) > OVERLAP.mostly or nested(a, b) > OVERLAP.wholly


def fits(tight: Box, rough: Box) -> bool:
    """Whether a rough box may be round the same thing as a tight one, which may be a thin one."""
    return iou(tight, rough) >= OVERLAP.partly / (1 + (within(tight, rough) >= OVERLAP.mostly))


def alike_in_size(a: Box, b: Box) -> bool:
    return min(area(a), area(b)) >= OVERLAP.partly * max(area(a), area(b))


def covered(box: Box, others: Iterable[Box]) -> float:
    """The largest share of `box` that lies in one of the others."""
    return max((within(box, other) for other in others), default=0.0)


def overlaps(box: Box, others: Iterable[Box]) -> bool:
    """Whether it is one of the others, or a part of one."""
    return any(within(box, e) > OVERLAP.mostly or iou(box, e) > OVERLAP.mostly for e in others)


def distance(a: Box, b: Box) -> float:
    """Between their centres."""
    return math.dist(centre(a), centre(b))


def is_cut(box: Box, below: bool = True) -> bool:
    """Whether it reaches the frame's edge. Hands and people do not come from below."""
    return min(box[0], box[1], 1 - box[2], 1 - box[3] * below) < OVERLAP.edge


def grown(box: Box, margin: float = OVERLAP.gap) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def bounding(spots: Array) -> Box:
    """Round rows of x and y."""
    (left, top), (right, bottom) = spots.min(axis=0).tolist(), spots.max(axis=0).tolist()
    return left, top, right, bottom


def union(boxes: Iterable[Box]) -> Box:
    return bounding(np.reshape(list(boxes), (-1, 2)))


def contains(box: Box, spots: Array) -> Array:
    return np.asarray(((spots >= box[:2]) & (spots <= box[2:])).all(axis=-1))


def region(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a picture of this shape that the box touches."""

    def span(low: float, high: float, size: int) -> slice:
        return slice(max(0, math.floor(low * size)), max(0, math.ceil(high * size)))

    return span(box[1], box[3], shape[0]), span(box[0], box[2], shape[1])


def mask(boxes: Iterable[Box], shape: tuple[int, ...]) -> Array:
    marked = np.zeros(shape[:2], bool)
    for box in boxes:
        marked[region(box, shape)] = True
    return marked


def share(mask: Array, box: Box) -> float:
    """How much of a box is marked."""
    part = mask[region(box, mask.shape)]
    return float(part.mean()) if part.size else 0.0
