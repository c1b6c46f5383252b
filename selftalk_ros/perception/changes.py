"""Decides what has come, gone or moved, while the robot watched or since its last visit.

The detector only raises the question. It takes a proof that the place is empty, or was, and a
second look that finds the same and all at rest. In doubt, nothing has happened. A move is a place
that was left together with one that was reached.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from selftalk_ros.core.frame import Box
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import Event, EventKind, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes, proofs
from selftalk_ros.perception.boxes import FRAME
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.parameters import BELIEVING, CHANGING, OVERLAP, RELATING, TRACKING
from selftalk_ros.perception.swaps import Swap, SwapFinder
from selftalk_ros.perception.tracker import Tracker
from selftalk_ros.perception.tracks import Track


class _End(NamedTuple):
    """A place that a thing has left or reached, and a keyframe from before it did."""

    track: Track
    box: Box
    witness: Keyframe


class ChangeDetector:
    def __init__(
        self, tracker: Tracker, finder: SwapFinder, vocabulary: Vocabulary, established: float
    ) -> None:
        self.pending: dict[int, tuple[Keyframe, Box]] = {}
        """By track, where a look has found a change that the next must bear out."""
        self.lingering: dict[int, Box] = {}
        """What the detector has missed in the last keyframe, though it has not been seen to go."""
        self.stand: Keyframe | None = None
        """The first keyframe since the camera last moved."""
        self.told: dict[Box, float] = {}
        """The places of the latest events, and when each was told."""
        self._tracker, self._finder = tracker, finder
        self._vocabulary, self._established = vocabulary, established
        self._touched: dict[int, float] = {}  # when a person was last at a thing

    def is_due(self, now: float) -> bool:
        """Whether a second look is."""
        return any(now - each.last.scene_time >= CHANGING.rest for each, _ in self.pending.values())

    def update(
        self,
        overlay: Overlay,
        sighted: Mapping[int, Thing],
        expected: Sequence[Track],
        swaps: Sequence[Swap],
    ) -> list[Event]:
        """`sighted` is by track. It also enters the things that are in their places."""
        self._overlay, self._here, self._sighted = overlay, overlay.here, sighted
        if not (self.stand and overlay.since(self.stand).still):
            self.stand = self._here
        self._before, self.pending, self.lingering = self.pending, {}, {}
        self._now = self._here.last.scene_time
        self.told = {k: time for k, time in self.told.items() if self._now - time < CHANGING.away}
        self._touched = {k: t for k, t in self._touched.items() if k in self._tracker.recent}
        missing = (self._tracker.get(e.id) or e for e in expected if e.id not in sighted)
        self._left = [end for e in missing if e.present and not e.human and (end := self._lack(e))]
        events = [self._of_swap(each) for each in swaps if each.origin and each.goal]
        found = (self._tracker.recent.get(key) for key in sighted if key not in self._here.boxes)
        events += [self._of_sighted(each) for each in found if each and not each.human]
        events += [self._departure(each) for each in self._left]
        known = *(e.box for e in self._left), *(e for _, e in self.pending.values())
        lone = (each for each in swaps if not (each.origin and each.goal))
        events += [self._of_swap(e) for e in lone if not boxes.covered(e.place, known)]
        return [each for each in events if each]

    def _lack(self, track: Track) -> _End | None:
        """The place of a thing that was not sighted, if that is empty. Else it is a miss."""
        home, in_sight = self._overlay.home(track), proofs.in_sight(track, self._here)
        box = in_sight or (home and home[1])
        showing = (each for each in self._overlay.earlier if each.box_of(track))
        with_it = home[0] if home else next(showing, None)
        if not (box and with_it) or boxes.within(box, FRAME) < OVERLAP.wholly:
            return None
        hidden = self._is_reached(track, box)
        known = (track.listed or track.pinned) and self._vocabulary.movable(track.label)
        if known and self._verdict(track, box, with_it, self._here) == "empty":
            return _End(track, box, with_it)
        if self.stand and with_it.id >= self.stand.id and track.id in self._tracker.recent:
            self.lingering[track.id] = boxes.intersection(box, FRAME)
        if proofs.measures(track, self._here):
            assert track.position and self._here.camera
            distance = math.dist(track.position, self._here.camera.position)
            hidden |= not in_sight or distance > track.reach + TRACKING.viewpoint
        if not (hidden or track.pinned):
            track = replace(track, misses=track.misses + 1)
            listed = track.listed and track.belief >= self._established
            self._tracker.put(replace(track, listed=listed))
        return None

    def _departure(self, end: _End) -> Event | None:
        """What a person has taken may yet be put down, which is the one thing to tell."""
        track, box, with_it = end
        visit = self._is_another_visit(with_it)
        twins = [e for e in self._tracker.known() if _is_twin(track, e) and e.since > with_it.id]
        arriving = any(each.id in self.pending for each in twins)
        if (self._here.people and not visit) or not self._twice(track, box, wait=arriving):
            return None
        # Of many that look the same, only one that is known to be new can be this one.
        only = len(twins) == 1 and (track.likeness(twins[0]) or 0) >= TRACKING.very_alike
        if twin := next((e for e in twins if e.present and (e.announced or only)), None):
            track = self._tracker.merge(track, twin, False)
            told = twin.announced and not visit
            return None if told else self._event("moved", track, None, with_it)
        if not self._is_doubtful(end):
            return self._going(end)
        self._tracker.put(replace(track, listed=visit))
        return None

    def _going(self, end: _End) -> Event:
        if other := self._other_end(end):
            return self._arrival(end._replace(box=other), end)
        return self._event("gone", self._tracker.put(replace(end.track, present=False)), *end[1:])

    def _of_sighted(self, track: Track) -> Event | None:
        if not (box := self._sighted[track.id].box):
            return None
        home, people = self._overlay.home(track) if track.present else None, self._here.people
        reached = self._is_reached(track, box)
        if boxes.covered(box, people) > OVERLAP.mostly:
            return None  # it may be in their hands, or on their back
        credible = replace(track, announced=not people).belief >= self._established
        if credible and self._vocabulary.movable(track.label):
            if home and self._is_pushed(track, box, *home):
                origin, ripe = _End(track, home[1], home[0]), self._twice(track, box)
                return self._arrival(origin._replace(box=box), origin) if ripe else None
            old = track.present and (track.announced or (home and track.sightings > CHANGING.young))
            if witness := not old and self._witness(track, box):
                if boxes.is_cut(box, below=False) or not self._twice(track, box):
                    return None
                end = _End(track, box, witness)
                paired = any(_is_twin(e.track, track) for e in self._left)
                if paired or not self._is_doubtful(end):
                    return self._arrival(end, self._origin(end))
                track = replace(track, since=0)  # as if it had always been there
        if not (home and reached) and self._sighted[track.id].detected >= track.detected:
            self._here.boxes[track.id] = box
        self._tracker.put(replace(track, present=True))
        return None

    def _of_swap(self, swap: Swap) -> Event | None:
        """The crops have been at rest for two looks already, and have the last word on the name."""
        label, origin, goal = swap
        alike, here, stand = self._vocabulary.alike(label), self._here, self.stand or self._here
        if boxes.covered(swap.place, self.told):
            return None
        like = [e for e in self._tracker.recent.values() if e.label in alike and e.present]
        like = sorted((e for e in like if e.belief >= BELIEVING.credible), key=lambda e: -e.belief)
        homes = {e.id: home[1] for e in like if (home := self._overlay.home(e))}
        places = {e.id: box for e in like if (box := (t := self._sighted.get(e.id)) and t.box)}
        if origin and origin == goal:
            whole = (*homes.values(), *places.values())
            if boxes.covered(origin, whole) > OVERLAP.wholly:
                return None  # only a part of it has changed, such as a lid
        elif not origin and here.people and any(e.listed or e.since <= stand.id for e in like):
            return None  # it may have come from a place that they hide

        def end(box: Box, known: Mapping[int, Box]) -> _End:
            """The tight box at that place, or a rough one of its like, or else a new thing."""
            tight = (
                e for e in like if e.detected and e.id in known and boxes.fits(known[e.id], box)
            )
            rough = (each for each in like if not each.detected)
            track = next(chain(tight, rough), Track(new_id(), here.last))
            track = replace(track, confidence=max(track.confidence, BELIEVING.remembered))
            track = replace(track, listed=True, labels=track.labels if track.pinned else {label: 1})
            self._touched[track.id] = self._finder.visited
            return _End(track, known[track.id] if track.detected else box, here)

        if not goal:
            return self._going(end(swap.place, homes))
        reached = end(goal, places)
        return self._arrival(reached, end(origin, homes) if origin else self._origin(reached))

    def _is_pushed(self, track: Track, box: Box, with_it: Keyframe, place: Box) -> bool:
        """By less than its width. Whoever has done it may still be beside its old place."""
        people, since = self._here.people, self._overlay.since(with_it)
        handled = track.id in self._touched and track.listed and self._sighted[track.id].detected
        aside = boxes.nested(box, place) <= OVERLAP.closely
        if not (handled and aside) or boxes.covered(place, people) > OVERLAP.partly:
            return False
        return proofs.by_pixels(place, since, [box, *people]) == "empty"

    def _origin(self, end: _End) -> _End | None:
        """The empty place of what looks most like it, or else a change that may be that place."""
        twins = (each for each in self._left if _is_twin(each.track, end.track))
        unnamed = end._replace(box=other) if (other := self._other_end(end)) else None
        return max(twins, key=lambda each: each.track.likeness(end.track) or 0, default=unnamed)

    def _other_end(self, end: _End) -> Box | None:
        """A thing was moved, whether that other change is of it or not."""
        arriving = (e for _, e in self._before.values() if end.track.id in self._sighted)
        return self._finder.other_end(end.box, *self.told, *arriving, *(e.box for e in self._left))

    def _arrival(self, end: _End, origin: _End | None) -> Event:
        track, box, witness = end
        gone = (
            e for e in self._tracker.known() if track.present > e.present and _is_twin(e, track)
        )
        twin = max(gone, key=lambda e: e.likeness(track) or 0, default=None)
        moved = bool(origin or (twin and self._is_another_visit(witness)))
        again = not moved and (bool(twin) or not track.present)
        track = replace(track, since=self._here.id, grounds={}, neighbours={}, misses=0)
        if origin:
            twin = origin.track
            self._left = [e for e in self._left if not boxes.overlaps(e.box, [box, origin.box])]
            self.told[origin.box] = self._now
        if twin and twin.id != track.id:
            track = self._tracker.merge(twin, track, False)
        track = self._tracker.put(replace(track, announced=True, agreed=True, present=True))
        self._here.boxes[track.id] = box
        event = self._event("moved" if moved else "appeared", track, box, witness)
        return replace(event, again=again)

    def _is_doubtful(self, end: _End) -> bool:
        """The detector is not believed alone. In a row of like chairs, a gap proves nothing."""
        track, box, witness = end
        if not self._is_another_visit(witness):
            return self._finder.denies(track.label, box)
        left = {track.id, *(each.track.id for each in self._left)}
        return any(
            math.dist(each.position, track.position) <= RELATING.near and not each.differs(track)
            for each in self._tracker.known()
            if each.label == track.label and each.id not in left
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
        for each in earlier[: CHANGING.witnesses]:
            if (verdict := self._verdict(track, box, self._here, each)) == "empty":
                return each
            if (chances := chances - (verdict == "there")) < 0:
                break
        return None

    def _verdict(
        self, track: Track, box: Box, with_it: Keyframe, other: Keyframe
    ) -> proofs.Verdict:
        """Whether a thing that is in `box` of the present frame, or should be, is in `other`."""
        if not track.detected:
            return None
        earlier = other if with_it is self._here else with_it
        since, back = self._overlay.since(earlier), other is earlier
        aligned, in_sight = earlier in self._overlay.aligned, proofs.in_sight(track, other)
        there = in_sight or (since.carry(box, back=True) if back and aligned else box)
        occupied = any(boxes.iou(there, each) > OVERLAP.partly for each in other.movables)
        if occupied or boxes.covered(there, other.people) > 0:
            return None
        verdict = proofs.by_pixels(box, since) if aligned else None
        if verdict or not self._is_another_visit(earlier):
            return verdict
        if not back and abs(self._now - track.last.scene_time) < CHANGING.away:
            return None
        verdict = proofs.by_depth(track, with_it, other)
        hidden = proofs.measures(track, other) and not in_sight
        if verdict == "empty" or hidden or not aligned or since.differs is not None:
            return verdict
        own = box if back else earlier.box_of(track)
        return (own and not boxes.is_cut(there) and proofs.by_corners(own, since, back)) or verdict

    def _twice(self, track: Track, box: Box, wait: bool = False) -> bool:
        """Whether the last look found a change too, and the place has rested. Else it is noted."""
        keyframe, _ = self._before.get(track.id, (self._here, box))
        walks_in = track.id in self._sighted and not self._here.people
        blind = self._overlay.since(keyframe).differs is None
        if not (walks_in or blind or self._overlay.rests(box, keyframe)):
            keyframe = self._here
        if wait or self._now - keyframe.last.scene_time < CHANGING.rest:
            self.pending[track.id] = keyframe, box
        return track.id not in self.pending

    def _is_reached(self, track: Track, box: Box) -> bool:
        if reached := boxes.covered(boxes.grown(box), self._here.people) > 0:
            self._touched[track.id] = self._now
        return reached

    def _is_another_visit(self, earlier: Keyframe) -> bool:
        away = abs(self._now - earlier.last.scene_time) >= CHANGING.away
        return away and earlier.id < (self.stand or self._here).id

    def _event(
        self, kind: EventKind, track: Track, box: Box | None, witness: Keyframe | None = None
    ) -> Event:
        now, placed = self._now, track.last.shares_space(self._here.last)
        position = track.position if placed else None
        thing = Thing(track.id, track.label, track.belief, box, position, detected=track.detected)
        touched = max(self._touched.pop(each, -math.inf) for each in (track.id, *track.aliases))
        unwatched = bool(witness and self._is_another_visit(witness))
        lately = touched > -math.inf if kind == "gone" else now - touched <= CHANGING.away
        self.told |= {box: now} if box else {}
        return Event(kind, thing, now, lately and not unwatched, since_last_visit=unwatched)


def _is_twin(one: Track, other: Track) -> bool:
    if one.id == other.id or one.label != other.label or (one.pinned and other.pinned):
        return False
    return other.id not in one.apart and not one.differs(other)
