"""Which remembered thing a sighting shows: by position, track or place, or else by its looks."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Thing
from selftalk_ros.language import ontology
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.looks import ALIKE, UNLIKE, VERY_ALIKE, likeness
from selftalk_ros.memory.map.places import Alignment
from selftalk_ros.memory.map.records import LARGE, Array, MappedThing
from selftalk_ros.perception.boxes import iou

# In the world, in metres and in shares of volume.
PADDING, PADDING_PER_METRE = 0.04, 0.015  # for errors of pose, and of depth
SAME_LABEL_INSIDE, OTHER_LABEL_OVERLAP, SPLIT_INSIDE = 0.3, 0.45, 0.6
KIN_OVERLAP = 0.2
SAME_SPACE = 0.35  # of both together, which two large things cannot share
ROUGH_RADIUS = 1.5  # within which two rough boxes with one label show one thing
STANDING, OVERHANG = 0.1, 0.2
SIGHT = 10.0  # farthest that a thing is taken to be from the camera
SIZE_RATIO = 5.0  # between two views of one thing, of which one may show only a part
# In the picture.
SAME_LABEL_IOU, OTHER_LABEL_IOU = 0.3, 0.7
CARRYING = 30.0  # seconds out of sight before a named thing may turn up somewhere else

CONFUSED = [
    frozenset([kind, *ontology.current().kinds[kind]]) for kind in ("bag", "table", "screen")
]

# A score's whole part is the kind of evidence; within a kind, the fit decides.
BY_LOOKS, BY_PLACE, BY_TRACK, BY_POSITION = 1, 4, 7, 10


@dataclass(frozen=True)
class Match:
    known: MappedThing
    score: float
    stayed: bool = True


class Matcher:
    """For one frame. `tracks` gives the map's id for each of perception's."""

    def __init__(
        self, index: ObjectIndex, tracks: Mapping[int, int], alignments: list[Alignment]
    ) -> None:
        self._index = index
        self._tracks = tracks
        self.expected: dict[int, tuple[Box, Alignment]] = {}
        """Where the recognised places say that things are."""
        for alignment in alignments:
            for object_id, box in alignment.place.boxes.items():
                known = index.get(object_id)
                if known and known.since_ns <= alignment.place.taken_ns:
                    self.expected.setdefault(known.id, (alignment.forward(box), alignment))

    def matches(self, thing: Thing, new: MappedThing) -> list[Match]:
        index, tracked = self._index, self._index.get(self._tracks.get(thing.id, 0))
        labels = [new.label, *(each for each in _kin(new.label) if each in index.by_label)]
        pool = [tracked, *map(index.get, [*self.expected, *index.pinned])]
        pool += [each for label in labels for each in index.latest(label)]
        if new.position and new.last.space:
            pool += index.near(new.last.space, new.position, ROUGH_RADIUS)
        found = (
            self._match(each, thing, new, each is tracked) for each in dict.fromkeys(pool) if each
        )
        return [match for match in found if match]

    def _match(
        self, known: MappedThing, thing: Thing, new: MappedThing, tracked: bool
    ) -> Match | None:
        same_label = new.label in known.labels
        if comparable(known, new):
            return _by_position(known, new, tracked)
        if tracked:
            return Match(known, BY_TRACK + same_label)
        if thing.box and known.id in self.expected:
            box, alignment = self.expected[known.id]
            fit = iou(box, thing.box) if known.detected == new.detected else 0.0
            fits = fit >= (SAME_LABEL_IOU if same_label else OTHER_LABEL_IOU)
            if fits and _may_be(known, new, trusted=False):
                return Match(known, BY_PLACE + same_label + fit)
            exact = alignment.tight and known.detected and new.detected
            if exact and known.present and not iou(box, thing.box):
                return None  # another, or this one moved: its old place will tell
        # By looks alone, a sofa that was once taken for a chair would swallow every chair.
        named_alike = known.label == new.label or known.label in _kin(new.label)
        return _by_looks(known, new, same_label) if named_alike else None


def comparable(known: MappedThing, new: MappedThing) -> bool:
    """Whether their positions can be held against each other."""
    space = new.last.space
    return bool(known.position and new.position and space and space.continues(known.last.space))


def overlap(one: MappedThing, other: MappedThing) -> tuple[float, float]:
    """The volume that two things share: as a share of the smaller, and of both together."""
    assert one.low and one.high and other.low and other.high
    pad = 2 * (PADDING + PADDING_PER_METRE * max(one.reach, other.reach))
    common = first = second = 1.0
    for a, b, c, d in zip(one.low, one.high, other.low, other.high, strict=True):
        common *= max(min(b, d) - max(a, c) + pad, 0.0)
        first, second = first * (b - a + pad), second * (d - c + pad)
    return common / min(first, second), common / (first + second - common)


def is_split(one: MappedThing, other: MappedThing) -> bool:
    """Whether two records are of one thing, such as a sofa that was first seen by its ends."""
    if one.id == other.id or one.label != other.label or (one.pinned and other.pinned):
        return False
    if not (other.present and comparable(other, one)):
        return False
    inside, both = overlap(one, other)
    if other.id in one.apart or one.id in other.apart:  # a long table may get a box for each end
        return min(one.size, other.size) >= LARGE and both >= SAME_SPACE
    return inside >= (SAME_LABEL_INSIDE if max(one.size, other.size) >= LARGE else SPLIT_INSIDE)


def may_rest_on(thing: MappedThing, ground: MappedThing) -> bool:
    """What is seen above a table may stand behind it."""
    if not (ground.detected and comparable(ground, thing)):
        return True
    assert thing.position and thing.last.space and ground.low and ground.high
    sides = zip(thing.position, ground.low, ground.high, thing.last.space.up, strict=True)
    slack = OVERHANG - thing.size / 2
    return all(up or low - slack <= at <= high + slack for at, low, high, up in sides)


def is_double(one: MappedThing, other: MappedThing) -> bool:
    """Whether two records look the same. Less will do if the other is known to be new."""
    alike = likeness(one.looks, other.looks) or 0.0
    return (
        one.id != other.id
        and one.label == other.label
        and alike >= (ALIKE if other.announced else VERY_ALIKE)
    )


def may_have_moved(earlier: MappedThing, later: MappedThing) -> bool:
    in_turn = later.first_ns > earlier.last.time_ns
    return in_turn and is_double(earlier, later) and not (later.pinned and earlier.pinned)


def _kin(label: str) -> frozenset[str]:
    """The labels that a detector gives one thing from different sides."""
    return next((group for group in CONFUSED if label in group), frozenset())


def _by_position(known: MappedThing, new: MappedThing, tracked: bool) -> Match | None:
    assert known.position and new.position
    same_label, apart = new.label in known.labels, math.dist(known.position, new.position)
    inside, both = overlap(known, new) if apart <= known.size + new.size + 1 else (0.0, 0.0)
    if known.detected and new.detected:
        fits = (
            inside >= SAME_LABEL_INSIDE
            if same_label or (known.label in _kin(new.label) and both >= KIN_OVERLAP)
            else both >= OTHER_LABEL_OVERLAP
        )
    else:
        fits = same_label and (apart <= ROUGH_RADIUS or inside >= SAME_LABEL_INSIDE)
    if fits and _may_be(known, new, trusted=not known.pinned):
        return Match(known, BY_POSITION + (new.label == known.label) + both + tracked / 4)
    if tracked and same_label and _standing(known, new):
        return Match(known, BY_TRACK, stayed=False)
    return _carried(known, new) if same_label else None


def _by_looks(known: MappedThing, new: MappedThing, same_label: bool) -> Match | None:
    """With nothing else to go by, what looks the same is the same, so counts err low."""
    in_line = _in_line(known, new)
    if in_line is False:
        return _carried(known, new)
    elsewhere = bool(known.room and new.room and new.room not in known.rooms) and not in_line
    if (alike := likeness(known.looks, new.looks)) is None:
        return (
            None
            if elsewhere or known.pinned or not same_label
            else Match(known, BY_LOOKS + known.listed)
        )
    if in_line and same_label and known.present and known.position and not known.pinned:
        return Match(known, BY_LOOKS + known.shown + alike)  # seen from beyond the depth's range
    strict = not same_label or ((elsewhere or known.pinned) and not in_line)
    if alike < (VERY_ALIKE if strict else ALIKE):
        return None
    stayed = known.present and not (elsewhere and known.pinned)
    return Match(known, BY_LOOKS + known.shown + alike + (same_label or known.pinned) / 2, stayed)


def _carried(known: MappedThing, new: MappedThing) -> Match | None:
    """A named thing keeps its name in another place, unless it has a double."""
    away = abs(new.last.scene_time - known.last.scene_time) >= CARRYING
    if not (known.name and away and new.listed) or known.apart:
        return None
    alike = likeness(known.looks, new.looks) or 0.0
    return Match(known, BY_LOOKS + alike, stayed=False) if alike >= VERY_ALIKE else None


def _may_be(known: MappedThing, new: MappedThing, trusted: bool) -> bool:
    """Another thing may have been put where one was."""
    if known.present and trusted:
        return True
    alike = likeness(known.looks, new.looks)
    return alike is None or alike >= (UNLIKE if known.present else ALIKE)


def _standing(known: MappedThing, new: MappedThing) -> bool:
    before, now = known.last.pose, new.last.pose
    if not (before and now) or math.dist(before.position, now.position) > STANDING:
        return False
    return abs(float(np.dot(before.orientation, now.orientation))) > 0.9995  # under 4 degrees


def _in_line(known: MappedThing, new: MappedThing) -> bool | None:
    """Whether the poses let the two be at one spot. None if they cannot tell."""
    before, now = known.last.pose, new.last.pose
    if not (before and now and new.last.space and new.last.space.continues(known.last.space)):
        return None
    if math.dist(before.position, now.position) > 2 * SIGHT:
        return False
    lines = [_line(known), _line(new)]
    if lines[0] is None or lines[1] is None:
        return None
    gaps = np.linalg.norm(lines[0][:, None, :3] - lines[1][:, :3], axis=2)
    first, second = lines[0][:, None, 3], lines[1][:, 3]
    alike = np.abs(np.log(first / second)) < np.log(SIZE_RATIO)
    return bool((alike & (gaps <= 0.75 * (first + second) + PADDING)).any())


def _line(thing: MappedThing) -> Array | None:
    """The spots at which it may be, each with the size that it would have there."""
    if thing.position:
        return np.array([[*thing.position, thing.size + PADDING]])
    if thing.ray is None:
        return None
    distances = np.geomspace(0.4, SIGHT, 40)[:, None]
    return np.hstack(
        [thing.ray[:3] + distances * thing.ray[3:6], distances * thing.ray[6] + PADDING]
    )
