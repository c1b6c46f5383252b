"""Whether a remembered thing is real: the frames that showed it, against those that should have."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Thing
from selftalk_ros.geometry.projection import depths_at, project
from selftalk_ros.memory.map.evidence import hidden_by_a_person
from selftalk_ros.memory.map.looks import VERY_ALIKE, likeness
from selftalk_ros.memory.map.places import Place
from selftalk_ros.memory.map.records import LARGE, Lookup, MappedThing
from selftalk_ros.perception.boxes import FRAME, within

# Evidence is in log-odds.
EVEN = 1.1  # of a confidence that counts for nothing: 0.75
LEAST, MOST = 0.05, 2.0  # for one sighting
ROUGH = 0.5  # of that, for a thing that the detector did not find
MISS = 0.7
PART = 3  # misses
ENOUGH, ENOUGH_IF_REPEATED = 0.6, 2.2
SURE = 4.0
BEYOND_DOUBT = 14.0  # from here on, it no longer matters that the thing is overlooked

PICTURES = frozenset({"picture", "poster", "tv", "monitor", "window", "mirror"})
PICTURE_MARGIN = 0.3  # metres, as their boxes are rough

MARGIN = 0.08  # of the frame, in which a thing is not expected to be found
FARTHER = 1.25  # of the greatest distance at which it was found


def weight(thing: Thing, established: bool) -> float:
    """The evidence of one sighting."""
    confidence = min(max(thing.confidence, 0.01), 0.99)
    odds = math.log(confidence / (1 - confidence)) - EVEN if established else 0.0
    return min(max(odds, LEAST), MOST) * (1.0 if thing.detected else ROUGH)


def balance(thing: MappedThing) -> float:
    return thing.evidence - MISS * thing.misses * (1.0 if thing.detected else ROUGH)


def enough(thing: MappedThing) -> float:
    """A large thing shows in many frames, and one that is never seen whole is easily misnamed."""
    partial = thing.position is not None and thing.points is None
    return ENOUGH if thing.detected and thing.size < LARGE and not partial else ENOUGH_IF_REPEATED


def is_depicted(thing: MappedThing, others: Iterable[MappedThing]) -> bool:
    """Of a thing that is flat in depth: whether it lies in a picture, a screen or a window."""
    if thing.label in PICTURES or not thing.position:
        return False
    return any(
        math.dist(thing.position, each.position) <= each.size / 2 + PICTURE_MARGIN
        for each in others
        if each.label in PICTURES and each.position and thing.size <= each.size + PICTURE_MARGIN / 2
    )


def judged(thing: MappedThing) -> MappedThing:
    listed = balance(thing) >= enough(thing)
    return thing if listed == thing.listed else replace(thing, listed=listed)


def overlooked(
    things: Collection[MappedThing],
    here: Place,
    expected: Mapping[int, Box],
    get: Lookup,
) -> Iterator[MappedThing]:
    """Of things that a frame lacks, those that it should have shown, now with a miss.

    It counts more if the spot lies on something of the same colours: a sofa's end is no suitcase.
    """
    space = here.last.space
    for thing in things:
        if thing.pinned or not thing.present or balance(thing) >= BEYOND_DOUBT:
            continue
        if here.measured and thing.position and space and space.continues(thing.last.space):
            box = _in_sight(thing, here)
        else:
            box = expected.get(thing.id)
        if box and within(box, FRAME) > 0.8 and not hidden_by_a_person(box, here):
            around = (get(key) for key, each in here.boxes.items() if within(box, each) > 0.8)
            part = any(each and _could_be_part(thing, each) for each in around)
            yield judged(replace(thing, misses=thing.misses + (PART if part else 1)))


def _could_be_part(thing: MappedThing, whole: MappedThing) -> bool:
    alike = (likeness(thing.looks, whole.looks) or 0.0) >= VERY_ALIKE
    return alike and thing.label != whole.label and whole.id != next(iter(thing.grounds), 0)


def _in_sight(thing: MappedThing, here: Place) -> Box | None:
    assert thing.position and here.intrinsics
    spot, depth = project(thing.position, here.geometry)
    if not 0 < depth <= FARTHER * thing.reach or np.abs(spot - 0.5).max() > 0.5 - MARGIN:
        return None
    if depths_at(spot[None], here.geometry)[0] < depth - thing.size / 2 - 0.15:
        return None
    (x, y), half = spot.tolist(), float(0.3 * thing.size * here.intrinsics[0] / depth)
    return x - half, y - half, x + half, y + half
