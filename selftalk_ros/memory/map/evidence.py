"""Whether a thing's place is in plain view and empty, or was so at an earlier visit.

Depth proves it if the camera sees through where the thing was. Otherwise it takes a place seen from
nearly the same spot, in which the corners match everywhere but in the thing's box.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.geometry.projection import depths_at, project, to_world
from selftalk_ros.memory.map.places import GRID, Alignment, Place, bounding, is_cut
from selftalk_ros.memory.map.records import Array, MappedThing
from selftalk_ros.perception.boxes import area, iou, within

# With depth.
TOLERANCE, TOLERANCE_PER_METRE = 0.03, 0.02  # of a depth
DRIFT = 0.08  # metres by which the poses of two visits may be off
HIDDEN, SEEN_THROUGH = 0.2, 0.5  # shares of a thing's points
FARTHEST = 4.5  # metres
LEAST_CELLS = 2.0  # of the depth grid, across the thing
AGREEING, CLASHING = 0.5, 0.15  # shares of a place's points
# With corners.
ALIGNED = 0.25  # share of the corners outside the box that must match
LEAST_CORNERS = 6
STILL_MATCHING = 0.15  # of the share that matches outside the box
LARGEST = 0.3  # of the frame


def in_frame(things: list[MappedThing], place: Place) -> list[MappedThing]:
    """Those of the placed things whose middles lie in a measured place's picture."""
    spots, depths = project(
        np.reshape([each.position or () for each in things], (-1, 3)), place.geometry
    )
    shown = (depths > 0) & (depths <= FARTHEST) & (np.abs(spots - 0.5) < 0.5).all(axis=1)
    return list(itertools.compress(things, shown))


def in_plain_view(thing: MappedThing, place: Place) -> Box | None:
    """The thing's box in a place, if all of it would show there, and large enough."""
    if thing.points is None or not place.measured:
        return None
    spots, depths = project(thing.points, place.geometry)
    box = bounding(spots)
    if depths.min() <= 0 or depths.mean() > FARTHEST or is_cut(box):
        return None
    if (np.ptp(spots, axis=0) * GRID).min() < LEAST_CELLS or hidden_by_a_person(box, place):
        return None
    nearer = depths_at(spots, place.geometry) < depths - DRIFT - thing.size / 2
    return box if nearer.mean() <= HIDDEN else None


def seen_through(thing: MappedThing, place: Place) -> bool:
    """Whether the place's depth lies behind the thing, also if the poses are a little off."""
    assert thing.points is not None and thing.last.space
    level = np.array(list(itertools.product([-1, 0, 1], repeat=3)))
    offsets = level[level @ thing.last.space.up == 0] * DRIFT
    offsets = np.concatenate([offsets, offsets / 2])
    spots, depths = project((thing.points + offsets[:, None]).reshape(-1, 3), place.geometry)
    behind = depths_at(spots, place.geometry) > depths + _tolerance(depths)
    return bool(behind.reshape(len(offsets), -1).mean(axis=1).min() >= SEEN_THROUGH)


def registered(earlier: Place, later: Place) -> bool:
    """Whether two visits agree on the surroundings, as they do not if the robot is lost."""
    space = later.last.space
    if not (earlier.measured and later.measured and space and space.continues(earlier.last.space)):
        return False
    return _agrees(earlier, later) and _agrees(later, earlier)


def is_lost(alignment: Alignment, here: Place) -> bool:
    """Whether the poses put the corners of a recognised place somewhere else than before."""
    place, space = alignment.place, here.last.space
    if not (place.measured and here.measured and space and space.continues(place.last.space)):
        return False
    spots = place.corners[alignment.then].astype(float), here.corners[alignment.now].astype(float)
    then, now = (
        to_world(each, depths_at(each, where.geometry), where.geometry)
        for each, where in zip(spots, (place, here), strict=True)
    )
    offsets = (now - then)[np.isfinite(now - then).all(axis=1)]
    return len(offsets) >= 10 and bool(np.linalg.norm(np.median(offsets, axis=0)) > 2 * DRIFT)


def corners_went(box: Box, alignment: Alignment, here: Place) -> bool:
    """Whether what was in a box of the earlier place is no longer there."""
    return _differs(box, alignment.forward(box), alignment.place, here, alignment.then)


def corners_came(box: Box, alignment: Alignment, here: Place) -> bool:
    """Whether what is in a box of the present frame was not there before."""
    return _differs(box, alignment.backward(box), here, alignment.place, alignment.now)


def occupied(box: Box, others: Iterable[Box]) -> bool:
    """Whether a detection could be the thing that is expected in the box, or could be hiding it."""
    return any(iou(box, other) > 0.2 for other in others)


def _differs(box: Box, there: Box, place: Place, other: Place, matches: Array) -> bool:
    if is_cut(box) or is_cut(there) or area(box) > LARGEST or hidden_by_a_person(there, other):
        return False
    if occupied(there, other.boxes.values()):
        return False
    inside = ((place.corners >= box[:2]) & (place.corners <= box[2:])).all(axis=1)
    if inside.sum() < LEAST_CORNERS or inside.all():
        return False
    matched = np.isin(range(len(place.corners)), matches)
    around = matched[~inside].mean()
    return bool(around >= ALIGNED and matched[inside].mean() <= STILL_MATCHING * around)


def _agrees(place: Place, other: Place) -> bool:
    spots = np.stack(np.meshgrid(*(np.linspace(0.03, 0.97, 20),) * 2), axis=-1).reshape(-1, 2)
    depths = depths_at(spots, place.geometry)
    near = depths <= FARTHEST
    spots, depths = project(to_world(spots[near], depths[near], place.geometry), other.geometry)
    seen = (depths > 0) & (np.abs(spots - 0.5) < 0.5).all(axis=1)
    errors = (depths_at(spots[seen], other.geometry) - depths[seen]) / (
        DRIFT + _tolerance(depths[seen])
    )
    errors = errors[np.isfinite(errors)]
    return (
        len(errors) >= 30
        and (np.abs(errors) <= 1).mean() >= AGREEING
        and (errors > 1).mean() <= CLASHING
    )


def _tolerance(depths: Array) -> Array:
    return TOLERANCE + TOLERANCE_PER_METRE * depths


def hidden_by_a_person(box: Box, place: Place) -> bool:
    return any(key < 0 and within(box, each) > 0 for key, each in place.boxes.items())
