"""Places that have changed before a camera that stands, and what they showed before and after.

This finds the things that the detector has no box for. The pixels say where to look, and the
embedder and the checker say what came or went there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.core.scene import PERSON
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import patches
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.boxes import OVERLAP
from selftalk_ros.perception.changes import CHANGING
from selftalk_ros.perception.crops import Crop, presence_question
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
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.unsettled: list[Box] = []
        """The changes that have not been at rest and clear of people for two looks."""
        self.due = math.inf
        """When the second look may come."""
        self._vocabulary = vocabulary
        self._last: tuple[Keyframe, list[Box]] | None = None

    def update(
        self,
        overlay: Overlay,
        background: Background,
        crop: Callable[[Pixels, Box], Crop],
        screens: Sequence[Box],
        explained: Sequence[Box],
    ) -> list[Swap]:
        """Changes on `screens` are none. Those that the tracks have `explained` need no names."""
        here, last, foreground = overlay.here, self._last, background.foreground
        self.unsettled, self.due, self._last = [], math.inf, None
        if foreground is None:
            return []
        since = overlay.since(last[0]) if last else None
        resting, stirring = list[Box](), list[Box]()
        for box in patches(foreground & ~boxes.mask(screens, foreground.shape)):
            if (
                boxes.area(box) < PROVING.smallest
                or boxes.share(background.outlines, box) < CHANGING.stir
            ):
                continue  # a shadow has no outline
            if boxes.covered(boxes.grown(box, OVERLAP.edge), here.people) > 0:
                self.unsettled.append(box)
            elif last and since and since.still and boxes.covered(box, last[1]) > OVERLAP.mostly:
                still = (
                    since.differs is not None and boxes.share(since.differs, box) < CHANGING.stir
                )
                (resting if still else stirring).append(box)
            else:
                stirring.append(box)
        if not background.stands or len(resting) > MOST_AT_ONCE:
            return []
        self.unsettled += stirring
        if stirring:
            self._last, self.due = (here, stirring), here.last.scene_time + CHANGING.rest
        if all(boxes.overlaps(box, explained) for box in resting):
            return []
        crops = (
            (box, crop(background.before, box), crop(background.now, box))
            for box in resting
            if not boxes.is_cut(box, below=False)
        )
        return [
            Swap(b, old, new, self._gain(old, new), self._gain(new, old)) for b, old, new in crops
        ]

    def _gain(self, crop: Crop, other: Crop) -> str | None:
        """The thing that one crop shows, and the other does not."""
        label, instead = crop.favourite, other.favourite
        movable, named = self._vocabulary.movable, crop.share(self._vocabulary.alike(label))
        if label in (PERSON, HAND, "") or not movable(label) or movable(instead):
            return None  # one thing may only hide another
        new = named >= SWAPPING.named and gains(crop, other, label, self._vocabulary)
        return label if new and crop.affirms(presence_question(label)) else None


def gains(crop: Crop, other: Crop, label: str, vocabulary: Vocabulary) -> bool:
    """Whether one crop shows much more of such a thing. What was behind a person does not count."""
    alike = vocabulary.alike(label)
    clear = other.share((PERSON, HAND)) < OVERLAP.partly
    return clear and crop.share(alike) >= SWAPPING.lead * max(other.share(alike), NAMING.candidate)
