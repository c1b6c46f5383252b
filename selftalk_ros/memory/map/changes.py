"""Notices what has gone, come or moved since the robot last looked. Each change takes two looks."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import EventKind, Scene
from selftalk_ros.geometry.projection import to_world
from selftalk_ros.memory.map import evidence
from selftalk_ros.memory.map.belief import balance, overlooked
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.matching import Matcher, is_double, may_have_moved
from selftalk_ros.memory.map.places import Alignment, Place
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.map.sightings import absorb
from selftalk_ros.perception.boxes import iou

AWAY = 5.0  # seconds out of sight that make a new visit
SECOND_LOOK = 0.4  # seconds after the first
PATIENCE = 60.0  # seconds that a suspicion waits for it
TRUSTED = 1.5  # the evidence from which a thing can be missed, or be new


@dataclass(frozen=True)
class Change:
    """`thing` is as it is now or, once it has gone, as it last was, in `box` of the frame."""

    kind: EventKind
    thing: MappedThing
    box: Box | None = None
    again: bool = False


@dataclass(frozen=True)
class Look:
    """One frame. The boxes of `here` are all that the detector found, by id in the map."""

    scene: Scene
    here: Place
    alignments: list[Alignment]
    settled_ns: int
    """Since when the camera has held this view. What happens meanwhile is perception's to tell."""


class ChangeDetector:
    def __init__(self, index: ObjectIndex) -> None:
        self._index = index
        self._missing: dict[int, float] = {}
        self._arriving: dict[int, float] = {}
        """Both give the scene time of the first look."""
        self._told: deque[tuple[float, Change]] = deque(maxlen=20)

    def waiting(self, now: float) -> bool:
        """Whether a second look is due."""
        for suspicions in (self._missing, self._arriving):
            for object_id, first in list(suspicions.items()):
                if abs(now - first) > PATIENCE or not self._index.get(object_id):
                    del suspicions[object_id]
        firsts = [*self._missing.values(), *self._arriving.values()]
        return any(SECOND_LOOK <= now - first <= 5 * SECOND_LOOK for first in firsts)

    def dismiss(self, object_id: int, kind: EventKind, now: float) -> bool:
        """Perception has seen what became of the thing. Says whether that has been told already."""
        self._missing.pop(object_id, None)
        self._arriving.pop(object_id, None)
        told = (each for each in self._told if abs(now - each[0]) <= AWAY)
        return any(
            change.thing.id == object_id and change.kind in (kind, "moved") for _, change in told
        )

    def check(
        self, look: Look, seen: Collection[int], fresh: Mapping[int, Box], back: Collection[int]
    ) -> list[Change]:
        """`seen` is what is established in the frame, `fresh` may be new, and `back` had gone."""
        now, returned = look.scene.time, filter(None, map(self._index.get, back))
        changes = [Change("appeared", thing, again=True) for thing in returned]
        if look.alignments and evidence.is_lost(look.alignments[0], look.here):
            return []
        for object_id, box in fresh.items():
            if (thing := self._index.get(object_id)) and self._was_empty(thing, box, look):
                self._arriving.setdefault(thing.id, now)
        found = {*seen, *look.here.boxes}
        for object_id in found:
            self._missing.pop(object_id, None)
        expected = Matcher(self._index, {}, look.alignments).expected
        absentees = [each for each in self._in_view(look.here, expected) if each.id not in found]
        for thing, box in list(self._empty_places(absentees, expected, look)):
            if now - self._missing.setdefault(thing.id, now) >= SECOND_LOOK:
                changes.append(self._departure(thing, box))
        for object_id in seen:
            thing, first = self._index.get(object_id), self._arriving.get(object_id)
            if thing and _trusted(thing) and first is not None and now - first >= SECOND_LOOK:
                changes.append(self._arrival(thing))
        if look.scene.examined:
            lacking = [each for each in absentees if each.id not in self._missing]
            current = [t for each in lacking if (t := self._index.get(each.id)) is each]
            for thing in overlooked(
                current, look.here, {k: v[0] for k, v in expected.items()}, self._index.get
            ):
                self._index.put(thing)
        self._told.extend((now, change) for change in changes)
        return changes

    def _in_view(self, here: Place, expected: Collection[int]) -> list[MappedThing]:
        things = list(filter(None, map(self._index.get, expected)))
        if here.measured and here.last.space:
            ahead = to_world([0.5, 0.5], evidence.FARTHEST / 2, here.geometry)
            near = self._index.near(here.last.space, ahead.tolist(), evidence.FARTHEST * 0.7)
            things += evidence.in_frame(near, here)
        return list(dict.fromkeys(things))

    def _empty_places(
        self, things: list[MappedThing], expected: Mapping[int, tuple[Box, Alignment]], look: Look
    ) -> Iterator[tuple[MappedThing, Box]]:
        index, here = self._index, look.here
        for thing in things:
            if not (thing.present and thing.detected and self._missable(thing, look)):
                continue
            placed = bool(here.last.space and here.last.space.continues(thing.last.space))
            box = evidence.in_plain_view(thing, here) if placed else None
            if box and evidence.seen_through(thing, here):
                earlier = index.places.get(thing.place)
                missed = not self._stands_in(thing, box, here)
                if missed and earlier and evidence.registered(earlier, here) and self._solid(thing):
                    yield thing, box
                continue
            hidden = placed and here.measured and thing.points is not None and not box
            if thing.id in expected and not hidden:
                there, alignment = expected[thing.id]
                was = alignment.place.boxes.get(thing.id)
                if was and evidence.corners_went(was, alignment, here):
                    yield thing, there
                    continue
            if box:
                self._missing.pop(thing.id, None)

    def _missable(self, thing: MappedThing, look: Look) -> bool:
        away = abs(look.scene.time - thing.last.scene_time) >= AWAY
        return away and thing.last.time_ns < look.settled_ns and _trusted(thing)

    def _solid(self, thing: MappedThing) -> bool:
        """Depth proves nothing of a thin or black thing that it saw through while it was there."""
        return not any(
            evidence.in_plain_view(thing, place) and evidence.seen_through(thing, place)
            for place in self._index.places.values()
            if thing.since_ns <= place.taken_ns <= thing.last.time_ns
            and place.last.space == thing.last.space
            and not place.boxes.keys().isdisjoint((thing.id, *thing.aliases))
        )

    def _stands_in(self, thing: MappedThing, box: Box, here: Place) -> bool:
        """Whether its like was detected there, which may be itself, placed a little off."""
        others = ((self._index.get(key), each) for key, each in here.boxes.items())
        return any(
            other and other.label in thing.labels and iou(box, each) > 0.1 for other, each in others
        )

    def _was_empty(self, thing: MappedThing, box: Box, look: Look) -> bool:
        """By the latest earlier visit that had a plain view of the spot."""
        here = look.here

        def earlier(place: Place) -> bool:
            away = abs(look.scene.time - place.last.scene_time) >= AWAY
            return away and place.taken_ns < min(thing.since_ns, look.settled_ns)

        if thing.position and here.last.space:
            places = [
                place
                for place in self._index.places.values()
                if place.camera
                and math.dist(place.camera.position, thing.position) <= evidence.FARTHEST
                and here.last.space.continues(place.last.space)
                and earlier(place)
            ]
            for place in sorted(places, key=lambda each: -each.taken_ns)[:40]:
                if there := evidence.in_plain_view(thing, place):
                    empty = evidence.seen_through(thing, place) and not self._stands_in(
                        thing, there, place
                    )
                    if empty and evidence.registered(place, here) and self._solid(thing):
                        return True
                    if not empty:
                        break
        aligned = [each for each in look.alignments if earlier(each.place)]
        return bool(aligned) and evidence.corners_came(box, aligned[0], here)

    def _departure(self, thing: MappedThing, box: Box) -> Change:
        del self._missing[thing.id]
        others = [
            each
            for each in self._index.latest(thing.label)
            if each.shown and is_double(thing, each)
        ]
        for other in others:
            # Of many that look the same, only one that is known to be new can be this one.
            new = other.announced or other.id in self._arriving
            if may_have_moved(thing, other) and (len(others) == 1 or new):
                return self._move(thing, other)
        self._index.put(replace(thing, present=False))
        return Change("gone", thing, box)

    def _arrival(self, thing: MappedThing) -> Change:
        del self._arriving[thing.id]
        self._index.put(thing := replace(thing, announced=True))
        for other in self._index.latest(thing.label):
            if other.shown and not other.present and may_have_moved(other, thing):
                return self._move(other, thing)
        return Change("appeared", thing)

    def _move(self, earlier: MappedThing, later: MappedThing) -> Change:
        self._arriving.pop(later.id, None)
        return Change(
            "moved", absorb(self._index, earlier, replace(later, announced=True), stayed=False)
        )


def _trusted(thing: MappedThing) -> bool:
    return not thing.denied and (thing.pinned or balance(thing) >= TRUSTED)
