"""A thing in one frame as a record of its own, and the fusing of two records of one thing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Point, Scene, Thing
from selftalk_ros.geometry import projection
from selftalk_ros.memory.map import looks as object_looks
from selftalk_ros.memory.map.belief import judged, weight
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.places import is_cut
from selftalk_ros.memory.map.records import LARGE, Array, MappedThing, Moment, vote
from selftalk_ros.perception.boxes import iou, mask

FOOT = 0.15  # of a box's points, by height, that may belong to what the thing stands on
POINTS = 48  # that are kept of a surface
SETTLING = 8  # sightings over which a position is averaged
MOST_LINKS = 20

DECISIVE = 8  # the power of its confidence with which a sighting votes for a label
UNCLEAR = 0.6  # the vote for no room of a frame whose room is not clear


def sighting(thing: Thing, scene: Scene, moment: Moment, established: bool) -> MappedThing:
    record = MappedThing(
        new_id(),
        moment.time_ns,
        moment.time_ns,
        moment,
        labels={thing.label: thing.confidence**DECISIVE},
        rooms={scene.room: 1.0 if scene.room else UNCLEAR},
        detected=thing.detected,
        sightings=1,
        evidence=weight(thing, established),
        confidence=thing.confidence,
    )
    if thing.box and thing.detected:
        colors, look = object_looks.measure(scene.frame.pixels, thing.box)
        record = replace(
            record, colors={} if scene.monochrome else vote({}, colors), looks=look[None]
        )
    if thing.box and moment.space:
        record = _placed(record, thing.box, _without_people(scene, thing.box), moment.space.up)
    return judged(record)


def fuse(known: MappedThing, new: MappedThing, stayed: bool) -> MappedThing:
    """`new` is the later record. Unless the thing has `stayed`, where it was is forgotten."""
    if not stayed:
        known = replace(known, since_ns=new.since_ns, rooms={}, grounds={}, neighbours={}, misses=0)
    fused = replace(
        known,
        last=new.last,
        first_ns=min(known.first_ns, new.first_ns),
        since_ns=min(known.since_ns, new.since_ns),
        labels=vote(known.labels, new.labels),
        colors=vote(known.colors, new.colors),
        rooms=vote(known.rooms, new.rooms),
        grounds=vote(known.grounds, new.grounds),
        neighbours=vote(known.neighbours, new.neighbours),
        apart=links(known.apart, new.apart),
        present=True,
        detected=known.detected or new.detected,
        sightings=known.sightings + new.sightings,
        evidence=known.evidence + new.evidence,
        misses=known.misses + new.misses,
        announced=known.announced or new.announced,
        confidence=max(known.confidence, new.confidence),
        reach=max(known.reach, new.reach),
        ray=new.ray,
        looks=object_looks.gather(known.looks, new.looks),
        place=new.place or known.place,
    )
    same_space = bool(new.last.space and new.last.space.continues(known.last.space))
    if not (stayed and known.position and same_space) or (
        new.position and new.detected > known.detected
    ):
        fused = replace(fused, position=new.position, low=new.low, high=new.high, points=new.points)
    elif new.position and new.detected >= known.detected:
        fused = _averaged(fused, known, new)
    return judged(fused)


def absorb(
    index: ObjectIndex, earlier: MappedThing, later: MappedThing, stayed: bool
) -> MappedThing:
    """Makes one record of two. It keeps the id that a lesson may hold, and answers to the other."""
    kept, lost = (later, earlier) if later.pinned else (earlier, later)
    merged = replace(
        fuse(earlier, later, stayed),
        id=kept.id,
        pinned=kept.pinned,
        name=kept.name,
        denied=kept.denied,
        aliases=links(kept.aliases, (lost.id, *lost.aliases)),
    )
    index.remove("objects", lost.id)
    index.put(merged)
    return merged


def links(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(dict.fromkeys((*new, *old)))[:MOST_LINKS]


def _without_people(scene: Scene, box: Box) -> Geometry:
    """Someone who stands before a thing is no part of it."""
    geometry = scene.frame.geometry
    people = [t.box for t in scene.things if t.label == PERSON and t.box and iou(t.box, box)]
    if geometry.depth is None or not people:
        return geometry
    depth = geometry.depth.copy()
    depth[mask(people, depth.shape)] = np.nan
    return replace(geometry, depth=depth)


def _placed(record: MappedThing, box: Box, geometry: Geometry, up: Point) -> MappedThing:
    if not (geometry.camera and geometry.intrinsics):
        return record
    points, position = projection.surface(box, geometry), projection.locate(box, geometry)
    origin = np.array(geometry.camera.position)
    if points is None or position is None:
        corners = projection.to_world(np.reshape(box, (2, 2)), [1.0, 1.0], geometry) - origin
        direction = corners.mean(axis=0)
        length, size = np.linalg.norm(direction), np.linalg.norm(corners[1] - corners[0])
        return replace(record, ray=np.array([*origin, *direction / length, size / length]))
    heights = points @ up
    above = points[heights >= heights.min() + FOOT * np.ptp(heights)]
    low, high = np.percentile(above, [3, 97], axis=0)
    sample = above[np.linspace(0, len(above) - 1, POINTS).astype(int)].astype(np.float32)
    # A few stray readings, as on a chair's chrome legs, are no surface that could be seen through.
    whole = record.detected and not is_cut(box) and len(above) >= POINTS
    return replace(
        record,
        position=position,
        low=_point(low),
        high=_point(high),
        reach=float(np.linalg.norm(origin - position)),
        points=sample if whole else None,
    )


def _averaged(fused: MappedThing, known: MappedThing, new: MappedThing) -> MappedThing:
    """A view of a part of the thing, which has no `points`, can only add to its extent."""
    share = new.sightings / (new.sightings + min(known.sightings, SETTLING))
    old, now = np.array([known.low, known.high]), np.array([new.low, new.high])
    union = np.array([np.minimum(old[0], now[0]), np.maximum(old[1], now[1])])
    if new.points is None:
        bounds = old + (union - old) * (1.0 if known.points is None and new.detected else share / 2)
    elif known.points is None:
        bounds = (union + now) / 2
    else:
        bounds = old + (now - old) * share / 2 + (union - old) * share / 2
    # What hid a part of it must not become its surface, or it would go with that.
    whole = new.points is not None and np.abs(now - old).max() <= 0.25 * known.size + 0.05
    mean = np.average([known.position, new.position], axis=0, weights=[1 - share, share])
    return replace(
        fused,
        position=_point(bounds.mean(axis=0) if np.ptp(bounds, axis=0).max() > LARGE else mean),
        low=_point(bounds[0]),
        high=_point(bounds[1]),
        points=new.points if known.points is None or whole else known.points,
    )


def _point(values: Array) -> Point:
    x, y, z = (round(float(each), 3) for each in values)
    return x, y, z
