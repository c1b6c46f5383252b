"""Decides what has come, gone or moved, while the robot watched or since its last visit.

The detector only raises the question. It takes a proof that the place is empty, or was, and a
second look that finds the same and all at rest. In doubt, nothing has happened.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Event, EventKind, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes, proofs
from selftalk_ros.perception.boxes import FRAME, OVERLAP
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.relations import RELATING
from selftalk_ros.perception.tracker import Tracker
from selftalk_ros.perception.tracks import TRACKING, Track

MOST_TOLD = 16
MOST_WITNESSES = 40  # keyframes in which a new thing's place is looked up


@dataclass(frozen=True)
class Changing:
    """Times are in seconds."""

    rest: float = 0.35
    """Between the two looks."""
    stir: float = 0.06
    """The share of a place that may differ between them."""
    away: float = 5.0
    """Out of sight, which makes a new visit. A touch counts for as long."""
    overlooked: int = 2
    young: int = 8
    """A thing may be news though it was overlooked so often, until it has been seen so often."""


CHANGING = Changing()


class ChangeDetector:
    def __init__(self, tracker: Tracker, vocabulary: Vocabulary, established: float) -> None:
        self.pending: dict[int, tuple[EventKind, Keyframe, Box]] = {}
        """By track, what the last look found and the next must bear out."""
        self.lingering: dict[int, Box] = {}
        """What the detector has missed in the last keyframe, though it has not been seen to go."""
        self.stand: Keyframe | None = None
        """The first keyframe since the camera last moved."""
        self._tracker, self._vocabulary, self._established = tracker, vocabulary, established
        self._touched: dict[int, float] = {}  # when a person was last at a thing
        self._told: deque[tuple[Box, float]] = deque(maxlen=MOST_TOLD)
        self._before: dict[int, tuple[EventKind, Keyframe, Box]] = {}

    def explained(self, now: float, pending: bool) -> list[Box]:
        """The places of the latest events, and perhaps of those that a second look may bring."""
        told = [box for box, time in self._told if now - time < CHANGING.away]
        return told + [box for _, _, box in self.pending.values() if pending]

    def is_due(self, now: float) -> bool:
        """Whether a second look is."""
        return any(now - each[1].last.scene_time >= CHANGING.rest for each in self.pending.values())

    def update(
        self, overlay: Overlay, sighted: Mapping[int, Thing], expected: list[Track]
    ) -> list[Event]:
        """`sighted` is by track. It also enters the things that are in their places."""
        self._overlay, self._here, self._sighted = overlay, overlay.here, sighted
        if not (self.stand and overlay.since(self.stand).still):
            self.stand = self._here
        self._before, self.pending, self.lingering = self.pending, {}, {}
        self._touched = {k: t for k, t in self._touched.items() if k in self._tracker.recent}
        missing = [each for each in expected if each.id not in sighted and each.present]
        found = [self._tracker.recent[each] for each in sighted]
        vacated = [(t, *empty) for t in missing if not t.human and (empty := self._of_missing(t))]
        events = [self._of_sighted(t, [v[0] for v in vacated]) for t in found if not t.human]
        events += [self._departure(*each, [v[0] for v in vacated]) for each in vacated]
        told = [each for each in events if each]
        ids = {each.thing.id for each in told}
        places = [
            box for track, _, box in vacated if (self._tracker.get(track.id) or track).id in ids
        ]
        for box in filter(None, (*places, *(each.thing.box for each in told))):
            self._told.append((box, self._here.last.scene_time))
        return told

    def _of_missing(self, track: Track) -> tuple[Keyframe, Box] | None:
        """The keyframe that showed it and its box, if its place is empty. Else it is a miss."""
        home, in_sight = self._overlay.home(track), proofs.in_sight(track, self._here)
        box = in_sight or (home[1] if home else None)
        with_it = (
            home[0] if home else next((k for k in self._overlay.earlier if k.box_of(track)), None)
        )
        if not (box and with_it) or boxes.within(box, FRAME) < OVERLAP.wholly:
            return None
        still = self._overlay.since(with_it).still and with_it.id >= self._standing_since()
        hidden = self._is_reached(track, box)
        verdict = (
            self._verdict(track, box, with_it, self._here) if track.listed or track.pinned else None
        )
        if verdict == "empty" and self._vocabulary.movable(track.label):
            return with_it, box
        if still and track.id in self._tracker.recent:
            self.lingering[track.id] = boxes.intersection(box, FRAME)
        far = (
            track.position
            and self._here.camera
            and math.dist(track.position, self._here.camera.position)
            > track.reach + TRACKING.viewpoint
        )
        if not (
            hidden or far or track.pinned or (proofs.measures(track, self._here) and not in_sight)
        ):
            track = replace(track, misses=track.misses + 1)
            self._tracker.put(
                replace(track, listed=track.listed and track.belief >= self._established)
            )
        return None

    def _departure(
        self, track: Track, with_it: Keyframe, box: Box, vacated: list[Track]
    ) -> Event | None:
        """What a person has taken may yet be put down, which is the one thing to tell."""
        merged = (
            (now := self._tracker.get(track.id)) is not track and now and now.since != track.since
        )
        twins = [e for e in self._tracker.known() if _is_twin(track, e) and e.since > with_it.id]
        handled = self._here.people and not self._is_another_visit(with_it)
        if merged or handled or not self._twice("gone", track, box):
            return None
        if any(each.id in self.pending for each in twins):
            self.pending[track.id] = self._before[track.id]
            return None
        # Of many that look the same, only one that is known to be new can be this one.
        only = len(twins) == 1 and (track.likeness(twins[0]) or 0) >= TRACKING.very_alike
        if twin := next((e for e in twins if e.present and (e.announced or only)), None):
            told = twin.announced and not self._is_another_visit(with_it)
            track = self._tracker.merge(track, twin, False)
            return None if told else self._event("moved", track, None, with_it)
        if self._is_another_visit(with_it) and self._is_one_of_many(track, vacated):
            return None
        return self._event("gone", self._tracker.put(replace(track, present=False)), box, with_it)

    def _of_sighted(self, track: Track, vacated: list[Track]) -> Event | None:
        if not (box := self._sighted[track.id].box):
            return None
        home = self._overlay.home(track) if track.present else None
        reached = self._is_reached(track, box)
        if reached and boxes.covered(box, self._here.people) > OVERLAP.mostly:
            return None  # it may be in their hands, or on their back
        witness = None
        if not self._vocabulary.movable(track.label) or not self._is_credible(track):
            pass
        elif home and self._is_displaced(track, box, home[1]):
            if track.listed and self._has_left(track, box, *home):
                if not self._twice("moved", track, box):
                    return None
                track = self._tracker.put(
                    replace(track, since=self._here.id, grounds={}, neighbours={})
                )
                self._here.boxes[track.id] = box
                self._told.append((home[1], self._here.last.scene_time))
                return self._event("moved", track, box, home[0])
        elif not track.present or not (
            track.announced or (home and track.sightings > CHANGING.young)
        ):
            witness = self._witness(track, box)
        if not witness or (
            self._is_another_visit(witness) and self._is_one_of_many(track, vacated)
        ):
            if not (home and reached) and self._sighted[track.id].detected >= track.detected:
                self._here.boxes[track.id] = box
            self._tracker.put(replace(track, present=True))
            return None
        if boxes.is_cut(box, below=False) or not self._twice("appeared", track, box):
            return None
        return self._arrival(track, box, witness, vacated)

    def _is_displaced(self, track: Track, box: Box, place: Box) -> bool:
        """What someone has been at may have been pushed by less than its width."""
        touched = track.id in self._touched
        return boxes.nested(box, place) <= (OVERLAP.closely if touched else OVERLAP.partly)

    def _has_left(self, track: Track, box: Box, with_it: Keyframe, place: Box) -> bool:
        """The thing itself, and whoever has moved it, may still be beside its old place."""
        people = self._here.people
        if track.id in self._touched and self._sighted[track.id].detected:
            verdict = proofs.by_pixels(place, self._overlay.since(with_it), [box, *people])
            if verdict == "empty" and boxes.covered(place, people) <= OVERLAP.partly:
                return True
        return self._verdict(track, place, with_it, self._here) == "empty"

    def _arrival(self, track: Track, box: Box, witness: Keyframe, vacated: list[Track]) -> Event:
        kind: EventKind = "appeared"
        again = not track.present
        vacated = [
            each
            for each in vacated
            if self._tracker.get(each.id) is each or each.id not in self._tracker.recent
        ]
        gone = [each for each in self._tracker.known() if not each.present and not again]
        twins = [each for each in (*vacated, *gone) if _is_twin(each, track)]
        track = replace(
            track, since=self._here.id, announced=True, agreed=True, present=True, misses=0
        )
        if twin := max(twins, key=lambda e: (e.present, e.likeness(track) or 0), default=None):
            again = not twin.present and not self._is_another_visit(witness)
            kind = "appeared" if again else "moved"
            track = replace(self._tracker.merge(twin, track, False), announced=True)
        self._here.boxes[self._tracker.put(track).id] = box
        return replace(self._event(kind, track, box, witness), again=again)

    def _is_credible(self, track: Track) -> bool:
        """Whether it is established, or would be by having arrived with no one in the way."""
        return replace(track, announced=not self._here.people).belief >= self._established

    def _is_one_of_many(self, track: Track, vacated: list[Track]) -> bool:
        """In a row of like chairs, a gap that was seen through proves nothing."""
        return any(
            math.dist(each.position, track.position) <= RELATING.near and not each.differs(track)
            for each in self._tracker.known()
            if each.label == track.label and each.id != track.id and each not in vacated
            if each.present and each.position and track.position and each.comparable(track)
        )

    def _witness(self, track: Track, box: Box) -> Keyframe | None:
        """The keyframe from before the thing was first seen that shows its place empty."""
        chances = CHANGING.overlooked
        earlier = [
            e
            for e in self._overlay.earlier
            if e.id < track.since and (e in self._overlay.aligned or proofs.in_sight(track, e))
        ]
        for each in earlier[:MOST_WITNESSES]:
            if (verdict := self._verdict(track, box, self._here, each)) == "empty":
                return each
            if (chances := chances - (verdict == "there")) < 0:
                break
        return None

    def _verdict(
        self, track: Track, box: Box, with_it: Keyframe, other: Keyframe
    ) -> proofs.Verdict:
        """Whether a thing that is in `box` of the present frame, or should be, is in `other`."""
        home = with_it.box_of(track)
        if not track.detected or (home and _lacking([home], with_it.movables)):  # a rough box
            return None
        earlier = other if with_it is self._here else with_it
        since, back = self._overlay.since(earlier), other is earlier
        aligned = earlier in self._overlay.aligned
        in_sight = proofs.in_sight(track, other)
        there = in_sight or (since.carry(box, back=True) if back and aligned else box)
        if boxes.covered(there, other.people) > 0 or any(
            boxes.iou(there, e) > OVERLAP.partly for e in other.movables
        ):
            return None
        verdict = None
        if aligned:
            then, now = list(map(since.carry, earlier.movables)), self._here.movables
            left, came = _lacking(then, now), _lacking(now, then)
            if boxes.covered(box, left if back else came) > OVERLAP.partly:
                return None  # something stands before the place
            verdict = proofs.by_pixels(
                box, since, [e for e in (*left, *came) if boxes.within(box, e) < OVERLAP.mostly]
            )
        if verdict or not self._is_another_visit(earlier):
            return verdict
        if not back and abs(self._here.last.scene_time - track.last.scene_time) < CHANGING.away:
            return None
        verdict = proofs.by_depth(track, with_it, other)
        hidden = proofs.measures(track, other) and not in_sight
        if verdict == "empty" or hidden or not aligned or since.differs is not None:
            return verdict
        own = box if back else earlier.box_of(track)
        return (own and not boxes.is_cut(there) and proofs.by_corners(own, since, back)) or verdict

    def _twice(self, kind: EventKind, track: Track, box: Box) -> bool:
        """Whether the last look found the same, with the place at rest since. Else it is noted."""
        before, keyframe, _ = self._before.get(track.id, (None, self._here, box))
        differs = self._overlay.since(keyframe).differs if before == kind else None
        walks_in = kind == "appeared" and not self._here.people
        resting = walks_in or differs is None or boxes.share(differs, box) < CHANGING.stir
        if before == kind and resting:
            if self._here.last.scene_time - keyframe.last.scene_time >= CHANGING.rest:
                return True
            self.pending[track.id] = kind, keyframe, box
        else:
            self.pending[track.id] = kind, self._here, box
        return False

    def _is_reached(self, track: Track, box: Box) -> bool:
        if reached := boxes.covered(boxes.grown(box), self._here.people) > 0:
            self._touched[track.id] = self._here.last.scene_time
        return reached

    def _standing_since(self) -> int:
        return (self.stand or self._here).id

    def _is_another_visit(self, earlier: Keyframe) -> bool:
        away = abs(self._here.last.scene_time - earlier.last.scene_time) >= CHANGING.away
        return away and earlier.id < self._standing_since()

    def _event(
        self, kind: EventKind, track: Track, box: Box | None, witness: Keyframe | None = None
    ) -> Event:
        now, placed = self._here.last.scene_time, track.last.shares_space(self._here.last)
        position = track.position if placed else None
        thing = Thing(track.id, track.label, track.belief, box, position, detected=track.detected)
        touched = max(self._touched.pop(each, -math.inf) for each in (track.id, *track.aliases))
        unwatched = bool(witness and self._is_another_visit(witness))
        by_person = (
            not unwatched
            and touched > -math.inf
            and (kind == "gone" or now - touched <= CHANGING.away)
        )
        return Event(kind, thing, now, by_person, since_last_visit=unwatched)


def _is_twin(one: Track, other: Track) -> bool:
    if one.id == other.id or one.label != other.label or (one.pinned and other.pinned):
        return False
    return other.id not in one.apart and not one.differs(other)


def _lacking(these: list[Box] | tuple[Box, ...], others: list[Box] | tuple[Box, ...]) -> list[Box]:
    return [box for box in these if all(boxes.iou(box, e) < OVERLAP.mostly for e in others)]
