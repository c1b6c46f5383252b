"""Makes one event of the swaps that belong together. In doubt, nothing has happened."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from selftalk_ros.core.frame import Box
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import Event, EventKind, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.boxes import OVERLAP
from selftalk_ros.perception.changes import CHANGING, ChangeDetector
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.keyframes import Overlay
from selftalk_ros.perception.swaps import MOST_AT_ONCE, SWAPPING, Swap, gains
from selftalk_ros.perception.tracker import Tracker
from selftalk_ros.perception.tracks import BELIEVING, Track


class Handling:
    def __init__(self, tracker: Tracker, changes: ChangeDetector, vocabulary: Vocabulary) -> None:
        self._tracker, self._changes, self._vocabulary = tracker, changes, vocabulary
        self.swaps: list[Swap] = []
        """Those that wait for the other end of a move, or for people to leave."""
        self._visited = -CHANGING.away  # when someone was last in view

    def add(self, swaps: Sequence[Swap]) -> None:
        """Call it before the tracks are judged, which would tell a move as a going."""
        for swap in swaps:
            earlier = [each for each in self.swaps if boxes.overlaps(swap.box, [each.box])]
            self.swaps = [each for each in self.swaps if each not in earlier][-MOST_AT_ONCE:]
            again = all(each.after.favourite == swap.after.favourite for each in earlier)
            self.swaps += [swap] * again  # or else it was put back, and has not changed
        pending = self._changes.pending
        both_ends = {"gone", "appeared"} <= {kind for kind, _, _ in pending.values()}
        for key, (kind, _, box) in pending.items():
            doubtful = self._is_covered(box) or not (both_ends or self._is_alone(box))
            if kind != "moved" and doubtful and (track := self._tracker.get(key)):
                quiet = (
                    replace(track, listed=False)
                    if kind == "gone"
                    else replace(track, announced=True)
                )
                self._tracker.put(quiet)
        if self._move():
            self._changes.pending.clear()

    def update(self, overlay: Overlay, sighted: Mapping[int, Thing], settled: bool) -> list[Event]:
        """A view is `settled` if nothing in it is still changing."""
        self._overlay, self._sighted, here = overlay, sighted, overlay.here
        self._visited = here.last.scene_time if here.people else self._visited
        told = self._changes.explained(here.last.scene_time, pending=False)
        stands = self._changes.stand is not here
        self.swaps = [e for e in self.swaps if stands and not boxes.overlaps(e.box, told)]
        events = []
        while move := self._move():
            label, origin, goal = move
            self.swaps = [each for each in self.swaps if each not in (origin, goal)]
            old, new = self._taken(label, origin.box), self._put(label, goal.box)
            track = new if old.id == new.id else self._tracker.merge(old, new, stayed=False)
            events.append(self._event("moved", replace(track, present=True), label, goal.box))
        if self._changes.pending:
            return events
        if settled and not here.people:
            lone, self.swaps = [each for each in self.swaps if self._is_alone(each.box)], []
        else:  # it may yet be put down, or turn out to have come from a place that someone hides
            lone = [
                e for e in self.swaps if e.put and self._is_alone(e.box) and self._is_new(e.put)
            ]
            self.swaps = [each for each in self.swaps if each not in lone]
        # A thing may have left several patches, such as a clear bottle's cap and its label.
        lone = list(
            {(e.taken, e.put): e for e in sorted(lone, key=lambda e: boxes.area(e.box))}.values()
        )
        return events + [event for each in lone if (event := self._of_lone(each))]

    def _of_lone(self, swap: Swap) -> Event | None:
        label, crop = (swap.put, swap.after) if swap.put else (swap.taken, swap.before)
        if not (label and self._is_plain(label, crop)):
            return None
        stayed = (self._sighted.get(e.id) for e in self._like(label) if e.listed and e.detected)
        if boxes.covered(swap.box, (e.box for e in stayed if e and e.box)) > OVERLAP.mostly:
            return None  # only a part of it has changed, such as a lid
        if swap.put:
            return self._event("appeared", self._put(label, swap.box), label, swap.box)
        return self._event(
            "gone", replace(self._taken(label, swap.box), present=False), label, swap.box
        )

    def _is_plain(self, label: str, crop: Crop) -> bool:
        sure = crop.share(self._vocabulary.alike(label)) >= SWAPPING.alone
        return sure and self._vocabulary.movable(label)

    def _is_covered(self, box: Box) -> bool:
        """Whether a larger thing has been put there."""
        covers = (e.box for e in self.swaps if self._is_plain(e.after.favourite, e.after))
        larger = (each for each in covers if boxes.iou(box, each) < OVERLAP.mostly)
        return boxes.covered(box, larger) > OVERLAP.mostly

    def _move(self) -> tuple[str, Swap, Swap] | None:
        """A label, where it went, and where it came. One of the two has to be sure."""
        moves = (
            (label, origin, goal)
            for origin in self.swaps
            for goal in self.swaps
            for label in (origin.taken, goal.put)
            if label and origin is not goal
            if gains(origin.before, origin.after, label, self._vocabulary)
            and gains(goal.after, goal.before, label, self._vocabulary)
        )
        return next(moves, None)

    def _is_alone(self, box: Box) -> bool:
        """An unnamed change of about its size may be the other end of a move."""
        told = [box, *(each for _, _, each in self._changes.pending.values())]
        unnamed = (e.box for e in self.swaps if not (e.taken or e.put))
        return not any(boxes.alike_in_size(box, e) for e in unnamed if not boxes.overlaps(e, told))

    def _is_new(self, label: str) -> bool:
        """Whether nothing like it was known before the camera stopped, or has been since."""
        stand = self._changes.stand.id if self._changes.stand else 0
        return not any(each.listed or each.since <= stand for each in self._like(label))

    def _like(self, label: str) -> list[Track]:
        """The likeliest first."""
        alike = self._vocabulary.alike(label)
        tracks = (e for e in self._tracker.recent.values() if e.label in alike and e.present)
        return sorted(
            (e for e in tracks if e.belief >= BELIEVING.credible), key=lambda e: -e.belief
        )

    def _taken(self, label: str, box: Box) -> Track:
        homes = ((each, self._overlay.home(each)) for each in self._tracker.recent.values())
        return self._track(label, box, {t.id: h[1] for t, h in homes if h and t.present})

    def _put(self, label: str, box: Box) -> Track:
        track = self._track(label, box, {k: e.box for k, e in self._sighted.items() if e.box})
        self._overlay.here.boxes[track.id] = box
        return replace(track, since=self._overlay.here.id, announced=True, misses=0)

    def _track(self, label: str, box: Box, places: Mapping[int, Box]) -> Track:
        """The one with a tight box at that place, or a rough one of its like, or else a new one."""
        like = self._like(label)
        there = (self._tracker.get(key) for key, each in places.items() if boxes.fits(each, box))
        tight = [e for e in there if e and e.detected and self._vocabulary.movable(e.label)]
        tight = [
            e for e in tight if e in like or boxes.iou(places.get(e.id, box), box) > OVERLAP.mostly
        ]
        new = Track(new_id(), self._overlay.here.last, labels={label: 1.0})
        return next(iter([*tight, *(each for each in like if not each.detected)]), new)

    def _event(self, kind: EventKind, track: Track, label: str, box: Box) -> Event:
        now, confidence = self._overlay.here.last.scene_time, BELIEVING.remembered
        track = replace(
            track, confidence=max(track.confidence, confidence), agreed=True, listed=True
        )
        track = self._tracker.put(track if track.pinned else replace(track, labels={label: 1.0}))
        thing = Thing(track.id, track.label, track.confidence, box)
        return Event(kind, thing, now, by_person=now - self._visited < CHANGING.away)
