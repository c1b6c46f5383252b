"""Enters each scene into the map: its things, its place and its events."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from selftalk_ros.core.frame import Box, Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Event, Scene, Thing
from selftalk_ros.geometry import projection
from selftalk_ros.memory.map import matching, places
from selftalk_ros.memory.map.belief import SURE, enough, is_depicted, judged, weight
from selftalk_ros.memory.map.changes import Change, ChangeDetector, Look
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.records import MappedThing, Moment
from selftalk_ros.memory.map.relations import relate
from selftalk_ros.memory.map.sightings import fuse, sighting
from selftalk_ros.perception import boxes, relations

NOT_THINGS = (PERSON, "hand")
LEAST_CONFIDENCE = 0.15  # of a candidate that is worth following
SAME_BOX = 0.7  # overlap
WORN = 0.5  # share of a box that lies in a person's
YOUNG = 8  # sightings within which a thing may be found to be new
DWELL = 4.0  # seconds
MOST_TRACKS = 2000


@dataclass
class _Entered:
    """What has been made of one frame, which comes again when the checker has seen it."""

    moment: Moment
    here: places.Place
    alignments: list[places.Alignment]
    weights: dict[int, float] = field(default_factory=dict)
    """For each of perception's things that was counted."""


class Observer:
    """The caller does the locking."""

    def __init__(self, index: ObjectIndex) -> None:
        self._changes = ChangeDetector(index)
        self._index = index
        self._settled: places.Place | None = None
        self._settled_ns = 0
        self._tracks: dict[int, int] = {}
        self._frames: WeakKeyDictionary[Frame, _Entered] = WeakKeyDictionary()

    def known(self, thing_id: int) -> MappedThing | None:
        """The remembered thing for one of perception's ids."""
        return self._index.get(self._tracks.get(thing_id, 0))

    def observe(self, scene: Scene, moment: Moment) -> list[Change]:
        changes = self._observe(scene, moment)
        settled = self._settled.last.scene_time if self._settled else scene.time
        # With a lone picture or a standing camera, no other side will settle a doubt.
        if scene.time == 0 or scene.time - settled >= DWELL:
            for thing in scene.things:
                if (known := self.known(thing.id)) and not (known.listed or known.misses):
                    self._index.put(judged(replace(known, evidence=enough(known))))
        return changes

    def point_out(self, thing: Thing, scene: Scene, moment: Moment) -> MappedThing | None:
        """Enters a thing on a person's word, whatever perception made of it."""
        if thing.label in NOT_THINGS:
            return None
        if not self.known(thing.id):
            entered = self._frames.get(scene.frame) or self._survey(scene, moment)
            scene = replace(scene, things=(*scene.things, thing))
            self._enter(scene, entered, [thing], pointed_out=True)
        return self.known(thing.id)

    def witness(self, event: Event, scene: Scene, moment: Moment) -> bool:
        """Follows an event that perception saw happen, and says whether that is news."""
        if not (known := self.known(event.thing.id)):
            return True
        if self._changes.dismiss(known.id, event.kind, scene.time) or known.denied:
            return False
        known = replace(
            known, misses=0, listed=True, announced=True, evidence=max(known.evidence, SURE)
        )
        if event.kind == "gone":
            self._index.put(replace(known, present=False))
            return known.present
        since_ns = min(moment.time_ns, known.last.time_ns)
        self._index.put(replace(known, present=True, since_ns=since_ns, grounds={}, neighbours={}))
        relate(self._index, self.known, scene, [event.thing])
        return True

    def _observe(self, scene: Scene, moment: Moment) -> list[Change]:
        if scene.frame in self._frames:
            if scene.confirmed:
                self._enter(scene, self._frames[scene.frame], _things(scene))
            return []
        detected = scene.examined or scene.confirmed
        if not (self._changes.waiting(scene.time) or detected):
            return []
        entered = self._survey(scene, moment)
        fresh: dict[int, Box] = {}
        back: list[int] = []
        if detected:
            self._frames[scene.frame] = entered
            self._follow_viewpoint(entered.here)
            fresh, back = self._enter(scene, entered, _things(scene))
        found = {
            known.id: t.box
            for t in _things(scene)
            if t.box and t.detected and (known := self.known(t.id))
        }
        here = replace(entered.here, boxes={**entered.here.boxes, **found})
        seen = [known.id for thing in scene.things if (known := self.known(thing.id))]
        changes = self._changes.check(
            Look(scene, here, entered.alignments, self._settled_ns), seen, fresh, back
        )
        if detected:
            self._keep(here, entered.alignments)
        return changes

    def _follow_viewpoint(self, here: places.Place) -> None:
        if not (self._settled and places.same_view(self._settled, here)):
            self._settled, self._settled_ns = here, here.taken_ns

    def _survey(self, scene: Scene, moment: Moment) -> _Entered:
        here = places.survey(scene, new_id(), moment)
        return _Entered(moment, here, places.recognise(here, list(self._index.places.values())))

    def _enter(
        self, scene: Scene, entered: _Entered, things: list[Thing], pointed_out: bool = False
    ) -> tuple[dict[int, Box], list[int]]:
        """Returns the boxes of the things that may be new, and the things that are back."""
        sure = {thing.id for thing in scene.things}
        for thing in things:
            if thing.id in entered.weights:
                self._revise(thing, entered, thing.id in sure)
        taken = {known.id for each in entered.weights if (known := self.known(each))}
        new = {
            thing: sighting(thing, scene, entered.moment, thing.id in sure)
            for thing in things
            if thing.id not in entered.weights
        }
        new = {t: each for t, each in new.items() if not self._is_depicted(t, each, scene, new)}
        matcher = matching.Matcher(self._index, self._tracks, entered.alignments)
        offers = {thing: matcher.matches(thing, record) for thing, record in new.items()}
        ranked = [(match.score + (t.id in sure) / 2, t, match) for t in new for match in offers[t]]
        chosen: dict[Thing, matching.Match] = {}
        for _, thing, best in sorted(ranked, key=lambda each: -each[0]):
            if thing not in chosen and best.known.id not in taken:
                chosen[thing] = best
                taken.add(best.known.id)

        fresh, returns = {}, []
        worn = [] if pointed_out else [thing for thing in new if _is_on_a_person(thing, scene)]
        for thing, record in new.items():
            if match := chosen.get(thing):
                known = match.known
                if (
                    known.last.scene_time > scene.time
                    and known.last.view != entered.moment.view
                    and scene.confirmed
                ):
                    record = known  # the checker's word has come after a later frame
                elif not known.present and thing.id not in sure:
                    continue
                else:
                    record = fuse(known, record, match.stayed)
                    unwatched = known.last.time_ns < self._settled_ns
                    if not known.present and match.score >= matching.BY_PLACE and unwatched:
                        returns.append(record.id)
            elif (thing.id not in sure and not record.position) or thing in worn:
                continue
            self._index.put(record)
            self._follow(thing.id, record.id)
            entered.weights[thing.id] = weight(thing, thing.id in sure)
            if thing.box and thing.detected and record.sightings <= YOUNG and not record.announced:
                fresh[record.id] = thing.box
        relate(
            self._index,
            self.known,
            scene,
            [thing for thing in things if thing.id in entered.weights],
        )
        return fresh, returns

    def _is_depicted(
        self, thing: Thing, record: MappedThing, scene: Scene, new: dict[Thing, MappedThing]
    ) -> bool:
        if not (thing.box and record.position and record.last.space):
            return False
        others = [*new.values(), *self._index.near(record.last.space, record.position, 1.0)]
        return is_depicted(record, others) and projection.is_flat(thing.box, scene.frame.geometry)

    def _revise(self, thing: Thing, entered: _Entered, sure: bool) -> None:
        """The checker has had its say on a sighting that is counted already."""
        if known := self.known(thing.id):
            before, entered.weights[thing.id] = entered.weights[thing.id], weight(thing, sure)
            evidence = known.evidence + entered.weights[thing.id] - before
            confidence = max(thing.confidence, known.confidence * (known.sightings > 1))
            self._index.put(judged(replace(known, evidence=evidence, confidence=confidence)))

    def _follow(self, thing_id: int, object_id: int) -> None:
        self._tracks.pop(thing_id, None)
        self._tracks[thing_id] = object_id
        if len(self._tracks) > MOST_TRACKS:
            del self._tracks[next(iter(self._tracks))]

    def _keep(self, here: places.Place, alignments: list[places.Alignment]) -> None:
        """Keeps the place, unless one is known that shows the same with all of its things."""
        things = [known for each in here.boxes if (known := self._index.get(each))]
        newest = max((each.since_ns for each in things if each.listed), default=0)
        same = [each.place for each in alignments if each.overlap >= places.SAME_VIEW]
        if here.camera:
            same = [
                each for each in self._index.places.values() if places.same_viewpoint(each, here)
            ]
        place = max(same, key=lambda each: each.taken_ns, default=None)
        if place and place.taken_ns >= newest:
            self._index.touch(place)
        else:
            if place and abs(place.last.scene_time - here.last.scene_time) < 5.0:
                self._index.remove("places", place.id)
            self._index.put(place := here)
        for thing in things:
            self._index.put(replace(thing, place=place.id))


def _things(scene: Scene) -> list[Thing]:
    """The established things, and the candidates that are not another name for one of them."""
    things = [thing for thing in scene.things if thing.label not in NOT_THINGS]
    for each in sorted(scene.candidates, key=lambda thing: -thing.confidence):
        if not (each.box and each.detected) or each.label in NOT_THINGS:
            continue
        overlaps = [boxes.iou(each.box, t.box) for t in things if t.box and t.detected]
        if each.confidence >= LEAST_CONFIDENCE and max(overlaps, default=0.0) < SAME_BOX:
            things.append(each)
    return things


def _is_on_a_person(thing: Thing, scene: Scene) -> bool:
    """What someone wears or carries comes and goes with them, and could tell them apart."""
    people = [each.box for each in scene.things if each.label == PERSON and each.box]
    if not people or relations.ground_of(thing, scene):
        return False
    return not thing.box or boxes.covered(thing.box, people) >= WORN
