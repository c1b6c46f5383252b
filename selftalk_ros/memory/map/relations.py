"""What each remembered thing is on, near and distinct from."""

from __future__ import annotations

import math
from dataclasses import replace

from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.memory.map import matching
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.records import Lookup, MappedThing, vote
from selftalk_ros.memory.map.sightings import absorb, links
from selftalk_ros.perception import boxes, relations

OFF_THE_GROUND = 0.3  # the vote of a frame in which a thing is on nothing
NEIGHBOUR_GAP = 1.0  # metres between two things' extents
SPLIT_RADIUS = 3.0  # metres within which two records may be of one thing


def relate(index: ObjectIndex, known_as: Lookup, scene: Scene, things: list[Thing]) -> None:
    """Casts a scene's votes, and joins records of one thing. `known_as` takes perception's ids."""
    for thing in things:
        if known := known_as(thing.id):
            index.put(_related(thing, known, known_as, scene))
    for thing in things:
        if (known := known_as(thing.id)) and known.position and known.last.space:
            radius = min(known.size, SPLIT_RADIUS)
            for other in index.near(known.last.space, known.position, radius):
                if matching.is_split(known, other):
                    known = absorb(index, other, known, stayed=True)


def _related(thing: Thing, known: MappedThing, known_as: Lookup, scene: Scene) -> MappedThing:
    others = [(t, o) for t in scene.things if (o := known_as(t.id)) and o.id != known.id]
    apart = tuple(o.id for t, o in others if o.label == known.label and _distinct(thing, t))
    near = {o.id: t.confidence * t.area**0.5 for t, o in others if _beside(thing, known, t, o)}
    found = relations.ground_of(thing, scene)
    on = {0: OFF_THE_GROUND} if thing.detected else {}
    if found and (ground := known_as(found[1].id)) and matching.may_rest_on(known, ground):
        on = {ground.id: 1.0}
    return replace(
        known,
        apart=links(known.apart, apart),
        neighbours=vote(known.neighbours, near),
        grounds=vote(known.grounds, on),
    )


def _distinct(thing: Thing, other: Thing) -> bool:
    if not (thing.box and other.box and thing.detected and other.detected):
        return False
    return max(boxes.within(thing.box, other.box), boxes.within(other.box, thing.box)) < 0.6


def _beside(thing: Thing, known: MappedThing, other: Thing, theirs: MappedThing) -> bool:
    if known.label == theirs.label or not (thing.box and other.box):
        return False
    if known.position and theirs.position and matching.comparable(theirs, known):
        gap = math.dist(known.position, theirs.position) - (known.size + theirs.size) / 2
        return gap <= NEIGHBOUR_GAP
    return boxes.iou(boxes.grown(thing.box, relations.NEAR), other.box) > 0
