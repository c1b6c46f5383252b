"""Places that have changed before a camera that stands, and what they showed before and after.

This finds the things that the detector has no box for. The pixels say where to look, and the
embedder and the checker say what came or went there. The background keeps a changed place as it
was until the change has been told or everyone has left, so what is put back has never changed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.core.scene import PERSON
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import patches
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.parameters import CHANGING, NAMING, OVERLAP


class Swap(NamedTuple):
    """A thing has gone from one place, has come to another, or both."""

    label: str
    origin: Box | None
    goal: Box | None

    @property
    def place(self) -> Box:
        return self.goal or self.origin or boxes.FRAME


class _Place(NamedTuple):
    box: Box
    before: Crop
    after: Crop


class SwapFinder:
    def __init__(
        self, vocabulary: Vocabulary, background: Background, crop: Callable[[Pixels, Box], Crop]
    ) -> None:
        self.unsettled: list[Box] = []
        """The changes that the background must not take over yet."""
        self._unnamed: list[Box] = []  # changes at rest that show no thing, before or after
        self.due = math.inf
        """When a second look may show the others to be at rest."""
        self.visited = -math.inf
        """When someone was last in view."""
        self._vocabulary, self._background, self._crop = vocabulary, background, crop
        self._last: Keyframe | None = None
        self._places: list[_Place] = []
        self._covers: list[Box] = []  # changes at rest that now show a thing
        self._opinions: list[tuple[Box, Crop]] = []

    def update(self, overlay: Overlay, screens: Sequence[Box], claims: Sequence[Box]) -> list[Swap]:
        """Changes on `screens` are none. `claims` are the places of the detector's changes."""
        here, background = overlay.here, self._background
        last, earlier, self._last = self._last, self.unsettled, here
        self.unsettled, self.due = [], math.inf
        self._unnamed, self._covers, self._opinions = [], [], []
        self.visited = here.last.scene_time if here.people else self.visited
        if background.foreground is None or last is None:
            return []

        def rests(box: Box) -> bool:
            return boxes.covered(box, earlier) > OVERLAP.mostly and overlay.rests(box, last)

        foreground = background.foreground & ~boxes.mask(screens, background.foreground.shape)
        changes = [
            box
            for box in patches(foreground)
            if boxes.area(box) >= CHANGING.smallest
            if boxes.share(background.outlines, box) >= CHANGING.stir  # a shadow has none
        ]
        beside = [e for e in changes if boxes.covered(boxes.grown(e, OVERLAP.edge), here.people)]
        resting = [box for box in changes if box not in beside and rests(box)]
        self._places = [each for each in self._places if rests(each.box)]
        new = [box for box in resting if not self._known(box)]
        self._opinions = [(e, crop) for e in claims for crop in self._place(e)[1:] if crop.nouns]
        if not background.stands or len(new) > CHANGING.most_at_once:
            self.unsettled = beside
            return []
        stirring = [box for box in changes if box not in beside + resting]
        self.unsettled = changes if here.people or stirring else []
        places = [self._place(box) for box in resting if not boxes.is_cut(box, below=False)]
        taken = [(e, label) for e in places if (label := self._gain(e.before, e.after))]
        self._unnamed = [
            box for box, old, new in places if not (self._gain(old, new) or self._gain(new, old))
        ]
        self._covers = [e.box for e in places if self._thing(e.after, CHANGING.alone)]
        # A change beside someone may be a part of them, so it counts only as what was taken.
        in_hand = [e for e in here.movables if boxes.covered(e, beside) > OVERLAP.mostly]
        goals = [
            (label, origin.box, box)
            for origin, label in taken
            for box in (*resting, *in_hand, *beside)
            if box != origin.box and (box in resting or boxes.alike_in_size(origin.box, box))
        ]
        if stirring or not all(rests(box) for _, _, box in goals):
            self.due = here.last.scene_time + CHANGING.rest
        moves = {
            origin: Swap(label, origin, box)
            for label, origin, box in goals[::-1]
            if rests(box) and self._has_come(label, (goal := self._place(box)).after, goal.before)
        }
        if moves or stirring:
            return list(moves.values())
        lone = {swap.label: swap for each in places[::-1] if (swap := self._lone(each))}
        return [each for each in lone.values() if not (each.origin and here.people)]

    def other_end(self, *ends: Box) -> Box | None:
        """An unnamed change that is large enough to belong to the same move as the first one."""
        others = (each for each in self._unnamed if not boxes.overlaps(each, ends))
        least = OVERLAP.partly * boxes.area(ends[0])
        return next((each for each in others if boxes.area(each) >= least), None)

    def denies(self, label: str, box: Box) -> bool:
        """Whether the embedder sees no such thing at a claim's place, or a larger one over it."""
        seen = {crop.favourite for place, crop in self._opinions if boxes.iou(place, box)}
        covers = (e for e in self._covers if boxes.iou(box, e) < OVERLAP.mostly)
        covered = boxes.covered(box, covers) > OVERLAP.mostly
        return covered or (bool(seen) and seen.isdisjoint(self._vocabulary.alike(label)))

    def _known(self, box: Box) -> _Place | None:
        return next((e for e in self._places if boxes.iou(e.box, box) > OVERLAP.closely), None)

    def _place(self, box: Box) -> _Place:
        """The models see it once, however long it rests."""
        if not (place := self._known(box)):
            pictures = self._background.before, self._background.now
            self._places.append(place := _Place(box, *(self._crop(e, box) for e in pictures)))
        return place._replace(box=box)

    def _lone(self, place: _Place) -> Swap | None:
        """With no second place to bear it out, its name has to be plain."""
        box, before, after = place
        if label := self._thing(after, CHANGING.alone):
            if self._gain(after, before):
                return Swap(label, None, box)
            stayed = before.share(self._vocabulary.alike(label)) >= NAMING.candidate
            return Swap(label, box, box) if stayed and before.shows(label) else None  # a short move
        label = self._thing(before, CHANGING.alone) and self._gain(before, after)
        return Swap(label, box, None) if label else None

    def _thing(self, crop: Crop, least: float) -> str | None:
        """The movable thing that it shows, by both models."""
        label = crop.favourite
        movable = label not in (PERSON, HAND, "") and self._vocabulary.movable(label)
        named = movable and crop.share(self._vocabulary.alike(label)) >= least
        return label if named and crop.shows(label) else None

    def _gain(self, crop: Crop, other: Crop) -> str | None:
        """The thing that one crop shows and the other does not. One thing may only hide another."""
        hidden = self._vocabulary.movable(other.favourite)
        gained = not hidden and self._has_come(crop.favourite, crop, other)
        return self._thing(crop, CHANGING.named) if gained else None

    def _has_come(self, label: str, crop: Crop, other: Crop) -> bool:
        """Whether one crop shows much more of such a thing. What a person hid does not count."""
        more, less = (each.share(self._vocabulary.alike(label)) for each in (crop, other))
        clear = other.share((PERSON, HAND)) < OVERLAP.partly
        return clear and more >= max(CHANGING.named, CHANGING.lead * max(less, NAMING.candidate))
