"""Places that have changed before a camera that stands, and what they showed before and after.

This finds the things that the detector has no box for. The pixels say where to look, and the
embedder and the checker say what came or went there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.core.scene import PERSON
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import patches
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.boxes import OVERLAP
from selftalk_ros.perception.changes import CHANGING
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.proofs import PROVING
from selftalk_ros.perception.windows import NAMING

MOST_AT_ONCE = 4  # more than so many changes are of the light, or of the viewpoint


@dataclass(frozen=True)
class Swapping:
    alone: float = 0.7
    named: float = 0.4
    """The share that a thing's name must have in a crop: by itself, or if two places agree,"""
    lead: float = 4.0
    """and how many times its share in the other crop of that place."""


SWAPPING = Swapping()


@dataclass(frozen=True, eq=False)
class Swap:
    box: Box
    before: Crop
    after: Crop
    taken: str | None
    put: str | None
    """The labels of what surely went, and came."""


class SwapFinder:
    def __init__(
        self, vocabulary: Vocabulary, background: Background, crop: Callable[[Pixels, Box], Crop]
    ) -> None:
        self.unsettled: list[Box] = []
        """The changes that have not been at rest and clear of people for two looks."""
        self.due = math.inf
        """When the second look may come."""
        self._vocabulary, self._background, self._crop = vocabulary, background, crop
        self._last: tuple[Keyframe, list[Box]] | None = None

    def update(
        self,
        overlay: Overlay,
        screens: Sequence[Box],
        explained: Sequence[Box],
        waiting: Sequence[Swap],
    ) -> list[Swap]:
        """Changes on `screens` are none. Those that the tracks have `explained` need no names.

        A change beside someone may be a part of them, so it counts only if it shows what was taken.
        """
        here, background, last = overlay.here, self._background, self._last
        self.unsettled, self.due, self._last = [], math.inf, None
        if background.foreground is None:
            return []
        foreground = background.foreground & ~boxes.mask(screens, background.foreground.shape)
        changes = [
            box
            for box in patches(foreground)
            if boxes.area(box) >= PROVING.smallest
            if boxes.share(background.outlines, box) >= CHANGING.stir  # a shadow has none
        ]
        beside = [e for e in changes if boxes.covered(boxes.grown(e, OVERLAP.edge), here.people)]
        clear = [box for box in changes if box not in beside]
        resting = [box for box in clear if _rests(box, overlay, last)]
        self.unsettled = beside
        if not background.stands or len(resting) > MOST_AT_ONCE:
            return []
        stirring = [box for box in clear if box not in resting]
        self.unsettled = beside + stirring
        if all(boxes.overlaps(box, explained) for box in resting):
            resting = []
        whole = (self._swap(box) for box in resting if not boxes.is_cut(box, below=False))
        swaps = [each for swap in whole for each in self._ends(swap) or [swap]]
        in_hand = [e for e in here.movables if boxes.share(foreground, e) >= OVERLAP.partly]
        beside = [*(e for e in in_hand if boxes.covered(e, beside) > OVERLAP.mostly), *beside]
        sought = [
            (origin.taken, box)
            for origin in (*waiting, *swaps)
            for box in beside
            if origin.taken and boxes.alike_in_size(origin.box, box)
        ][:MOST_AT_ONCE]
        self._last = here, stirring + beside
        if stirring or not all(_rests(box, overlay, last) for _, box in sought):
            self.due = here.last.scene_time + CHANGING.rest
        goals = (self._goal(label, box) for label, box in sought if _rests(box, overlay, last))
        return swaps + list(islice(filter(None, goals), 1))

    def _crops(self, box: Box) -> tuple[Crop, Crop]:
        return self._crop(self._background.before, box), self._crop(self._background.now, box)

    def _swap(self, box: Box) -> Swap:
        old, new = self._crops(box)
        return Swap(box, old, new, self._gain(old, new), self._gain(new, old))

    def _goal(self, label: str, box: Box) -> Swap | None:
        old, new = self._crops(box)
        return Swap(box, old, new, None, label) if self._has_come(label, new, old) else None

    def _ends(self, swap: Swap) -> list[Swap]:
        """A short move makes one patch, which shows the thing before and after, in two places."""
        label, crop = swap.after.favourite, swap.after
        if swap.put or not (self._is_a_thing(label) and crop.nouns[label] >= SWAPPING.named):
            return []
        origin, goal = swap.before.find(label), crop.find(label)
        if not (origin and goal) or boxes.nested(origin, goal) > OVERLAP.partly:
            return []
        left, reached = Swap(origin, *self._crops(origin), label, None), self._goal(label, goal)
        moved = reached and self._has_come(label, left.before, left.after)
        return [left, reached] if reached and moved and crop.shows(label) else []

    def _gain(self, crop: Crop, other: Crop) -> str | None:
        """The thing that one crop shows, and the other does not."""
        label = crop.favourite
        if not self._is_a_thing(label) or self._vocabulary.movable(other.favourite):
            return None  # one thing may only hide another
        return label if self._has_come(label, crop, other) and crop.shows(label) else None

    def _has_come(self, label: str, crop: Crop, other: Crop) -> bool:
        named = crop.share(self._vocabulary.alike(label)) >= SWAPPING.named
        return named and gains(crop, other, label, self._vocabulary)

    def _is_a_thing(self, label: str) -> bool:
        return label not in (PERSON, HAND, "") and self._vocabulary.movable(label)


def _rests(box: Box, overlay: Overlay, last: tuple[Keyframe, list[Box]] | None) -> bool:
    """Whether it is one of the last keyframe's changes, and has not changed since."""
    if not (last and boxes.covered(box, last[1]) > OVERLAP.mostly):
        return False
    since = overlay.since(last[0])
    return (
        since.still
        and since.differs is not None
        and boxes.share(since.differs, box) < CHANGING.stir
    )


def gains(crop: Crop, other: Crop, label: str, vocabulary: Vocabulary) -> bool:
    """Whether one crop shows much more of such a thing. What was behind a person does not count."""
    alike = vocabulary.alike(label)
    clear = other.share((PERSON, HAND)) < OVERLAP.partly
    return clear and crop.share(alike) >= SWAPPING.lead * max(other.share(alike), NAMING.candidate)
