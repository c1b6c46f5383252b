"""Which known thing each sighting shows: by its place, or else by its looks."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes, relations
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.parameters import OVERLAP, RELATING, TRACKING
from selftalk_ros.perception.tracks import Moment, Track, links, vote


class Memory:
    """What perception reads of earlier visits. This one has nothing; the object map is another."""

    def get(self, track_id: int) -> Track | None:
        return None

    def tracks(self) -> Sequence[Track]:
        """The least recently changed first, as with `keyframes`."""
        return []

    def keyframes(self) -> list[Keyframe]:
        return []

    def moment(self, scene: Scene) -> Moment:
        return Moment(time.time_ns(), scene_time=scene.time)


class Tracker:
    """It holds the tracks of late, and reads all others from the memory."""

    def __init__(self, vocabulary: Vocabulary, memory: Memory) -> None:
        self.recent: dict[int, Track] = {}
        self.seen: dict[int, tuple[Keyframe, Box]] = {}
        """Where each of those was last sighted."""
        self.changed: set[int] = set()
        self._vocabulary, self._memory = vocabulary, memory

    def copy(self) -> Tracker:
        copy = Tracker(self._vocabulary, self._memory)
        copy.recent, copy.seen = dict(self.recent), dict(self.seen)
        return copy

    def get(self, track_id: int) -> Track | None:
        merged = (each for each in self.recent.values() if track_id in each.aliases)
        return self.recent.get(track_id) or next(merged, None) or self._memory.get(track_id)

    def put(self, track: Track) -> Track:
        self.recent[track.id] = track
        self.changed.add(track.id)
        return track

    def known(self) -> list[Track]:
        """The latest last."""
        ours = {*self.recent, *(alias for each in self.recent.values() for alias in each.aliases)}
        return [*(e for e in self._memory.tracks() if e.id not in ours), *self.recent.values()]

    def forget(self, now: float, but: Collection[int]) -> None:
        """Lets go of what has not been seen of late, once the memory has had its chance."""
        for number, track in enumerate(reversed(list(self.recent.values()))):
            stale = (
                now - track.last.scene_time > TRACKING.out_of_view or number >= TRACKING.most_recent
            )
            if stale and track.id not in but and not (track.listed and track.id in self.changed):
                del self.recent[track.id]
                self.seen.pop(track.id, None)
                self.changed.discard(track.id)

    def update(self, overlay: Overlay, new: dict[Thing, Track], pool: list[Track]) -> list[Track]:
        """Fuses each sighting's own track with the known one that it shows. Returns the results."""
        pairs = list(new.items())
        scores = [[self._affinity(known, *pair, overlay) for known in pool] for pair in pairs]
        matched, results = {row: pool[column] for row, column in _best_pairs(scores)}, []
        for row, (thing, track) in enumerate(pairs):
            if known := matched.get(row):
                seen = self.seen.get(known.id)
                further = not (seen and overlay.since(seen[0]).still)
                track = replace(track, viewpoints=int(further), agreed=track.agreed or further)
                moved = known.comparable(track) and not known.overlap(track)[0] and track.detected
                fused = known.fused(track, stayed=known.present and not moved)
                track = replace(fused, since=known.since if known.present else track.since)
            self.recent.pop(track.id, None)
            results.append(self.put(track))
            if thing.box:
                self.seen[track.id] = overlay.here, thing.box
        return results

    def recognise(self, track: Track, overlay: Overlay, beside: Collection[int]) -> Track:
        """Joins a thing to the remembered one that it is, if that was not told by its place."""
        by_looks = not track.listed
        others = [each for each in self.known() if each.id != track.id]
        for other in others:
            split = track.may_overlap(other) and _is_split(track, other)
            if split and not self._both_pinned(track, other):
                track, by_looks = self.merge(other, track, stayed=True), False
        others = [each for each in others if by_looks and self._akin(each, track)]
        others = [e for e in others if e.id not in beside and (e.listed or e.pinned)]
        others = [*others[-TRACKING.most_compared :], *(each for each in others if each.pinned)]
        found = [(self._resemblance(each, track, overlay), each) for each in reversed(others)]
        score, other = max(found, key=lambda pair: pair[0], default=(0.0, track))
        if not score or self._both_pinned(track, other):
            return track
        return self.merge(other, track, stayed=not other.comparable(track) and other.present)

    def merge(self, earlier: Track, later: Track, stayed: bool) -> Track:
        """Makes one track of two. It keeps the id that a lesson may hold, and answers to both."""
        kept, lost = (later, earlier) if self._is_pinned(later) else (earlier, later)
        aliases = links(kept.aliases, (lost.id, *lost.aliases))
        self.recent.pop(lost.id, None)
        self.changed.discard(lost.id)
        if seen := self.seen.pop(later.id, None):
            self.seen[kept.id] = seen
        fused = replace(earlier.fused(later, stayed), checked=later.checked, present=True)
        return self.put(replace(fused, id=kept.id, aliases=aliases, pinned=kept.pinned))

    def relate(self, thing: Thing, scene: Scene) -> None:
        """Casts a scene's votes on what a thing is on, near and distinct from."""
        if not ((track := self.get(thing.id)) and thing.box):
            return
        apart, near, on = [], {}, {0: TRACKING.abstaining} if thing.detected else {}
        ground = relations.ground_of(thing, scene)
        for each in scene.things:
            if not (each.box and (other := self.get(each.id))) or other is track or other.human:
                continue
            if other.label == track.label:
                distinct = boxes.nested(thing.box, each.box) < OVERLAP.mostly
                apart += [other.id] * (distinct and thing.detected and each.detected)
            elif _is_beside(track, thing.box, other, each.box):
                near[other.id] = each.confidence * each.area**0.5
            if ground and each is ground[1]:
                on = {other.id: 1.0}
        grounds, neighbours = vote(track.grounds, on), vote(track.neighbours, near)
        self.put(
            replace(
                track, apart=links(track.apart, (*apart,)), grounds=grounds, neighbours=neighbours
            )
        )

    def _akin(self, one: Track, other: Track) -> bool:
        """Whether a detector might give one thing both labels, from two sides."""
        alike = self._vocabulary.alike
        return _share_a_name(one, other) or not alike(one.label).isdisjoint(alike(other.label))

    def _places(self, track: Track, overlay: Overlay) -> Iterator[tuple[Box, bool]]:
        """Where it should be in the picture, and whether that is seen from the same spot."""
        if (seen := self.seen.get(track.id)) and (since := overlay.since(seen[0])).overlap:
            yield since.carry(seen[1]), since.still
        if home := overlay.home(track):
            yield home[1], overlay.since(home[0]).still

    def _affinity(self, known: Track, thing: Thing, new: Track, overlay: Overlay) -> float:
        """Above 0 if they may be one thing, and above 1 if it is in its place."""
        tight = known.detected and new.detected
        if known.human != new.human or not (tight or _share_a_name(known, new)):
            return 0.0
        places, placed = list(self._places(known, overlay)), known.comparable(new) and not new.human
        akin, still = self._akin(known, new), any(same_spot for _, same_spot in places)
        least = TRACKING.unlike * (known.pinned or not (still or placed))
        if known.differs(new, least if known.present else TRACKING.alike):
            return 0.0  # another thing is where this one was
        if still and known.detected and not new.detected:
            return 0.0  # a rough box cannot show that a thing is still in its place
        fits = [boxes.iou(box, thing.box) for box, s in places if thing.box and (s or not placed)]
        fit = max(fits, default=0.0)
        if placed:
            inside, both = known.overlap(new)
            fit = max(fit, (inside + both) / 2 if akin else both)
        if fit > (0.0 if not tight else OVERLAP.partly if akin else OVERLAP.mostly):
            return 1 + fit + (new.label == known.label) + known.listed / 2
        recent = new.last.scene_time - known.last.scene_time <= TRACKING.just_now
        if known.human:
            follows = recent or still
        else:  # what is not in its place is another, until that place is seen to be empty
            follows = recent and not placed and not (places and thing.box)
        if not (follows and akin and known.present and known.id in self.recent):
            return 0.0
        apart = boxes.distance(places[0][0], thing.box) if places and thing.box else 1.0
        return (not known.differs(new)) / (2 + apart)

    def _resemblance(self, known: Track, new: Track, overlay: Overlay) -> float:
        """With nothing else to go by, what looks the same is the same, so counts err low."""
        if known.id in new.apart or new.id in known.apart or not (known.present or known.pinned):
            return 0.0
        likeness, same_label = known.likeness(new), new.label == known.label
        box = self.seen[new.id][1] if new.id in self.seen else None
        home = overlay.home(known) if known.detected and new.detected else None
        if home and box and overlay.since(home[0]).still and not boxes.iou(box, home[1]):
            return 0.0  # another, or this one moved: its old place will tell
        if known.comparable(new):  # only a named thing is known elsewhere
            carried = known.pinned and not known.apart and (likeness or 0) >= TRACKING.very_alike
            return float(carried)
        doubtful = not same_label or known.pinned
        if likeness is None:
            return (not doubtful) * TRACKING.alike
        return likeness * (likeness >= (TRACKING.very_alike if doubtful else TRACKING.alike))

    def _is_pinned(self, track: Track) -> bool:
        return (self._memory.get(track.id) or track).pinned

    def _both_pinned(self, one: Track, other: Track) -> bool:
        return self._is_pinned(one) and self._is_pinned(other)


def _best_pairs(scores: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    if not any(map(any, scores)):
        return []
    from scipy.optimize import linear_sum_assignment  # slow to import, and a first frame needs none

    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return [(row, column) for row, column in pairs if scores[row][column] > 0]


def _share_a_name(one: Track, other: Track) -> bool:
    return one.label in other.labels or other.label in one.labels


def _is_split(one: Track, other: Track) -> bool:
    """Whether two tracks are of one thing, such as a sofa that was first seen by its ends."""
    if not (one.label == other.label and other.present and one.comparable(other)):
        return False
    inside, both = one.overlap(other)
    if other.id in one.apart or one.id in other.apart:  # a long table may get a box for each end
        return min(one.size, other.size) >= TRACKING.large and both >= OVERLAP.partly
    large = max(one.size, other.size) >= TRACKING.large
    return inside >= (OVERLAP.partly if large else OVERLAP.mostly)


def _is_beside(track: Track, box: Box, other: Track, other_box: Box) -> bool:
    if track.position and other.position and track.comparable(other):
        gap = math.dist(track.position, other.position) - (track.size + other.size) / 2
        return gap <= RELATING.near
    tight = track.detected and other.detected  # a rough box may lie anywhere
    whole = not (boxes.is_cut(box, below=False) and boxes.is_cut(other_box, below=False))
    return tight and whole and boxes.iou(boxes.grown(box, 2 * OVERLAP.gap), other_box) > 0
