"""What the camera would see with no one in the way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import Alignment, warp
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.keyframes import Keyframe
from selftalk_ros.perception.parameters import OVERLAP
from selftalk_ros.perception.thumbnail import Thumbnail

LONGEST_SIDE = 640  # pixels


class _Plate(NamedTuple):
    pixels: Pixels
    unknown: Array
    """A mask of what has only been seen with someone before it."""
    held: list[Box]
    """What was left out of the last keyframe."""


class Background:
    """For each keyframe, `compare` and then `learn`. It starts afresh when the camera moves on.

    Someone who comes close changes the exposure and hides the room, which looks like such a move.
    So the earlier background is kept beside the new one until no one is in view.
    """

    def __init__(self) -> None:
        self.before: Pixels = np.zeros((0, 0, 3), np.uint8)
        """The background, laid over the keyframe."""
        self.now: Pixels = self.before
        """The keyframe, at the same size."""
        self.foreground: Array | None = None
        """A mask of where the two differ, if they can be compared."""
        self.outlines: Array = np.zeros((0, 0), bool)
        """A mask of the edges that only one of them has."""
        self.stands = False
        """Whether the camera has hardly moved."""
        self._unknown: Array = np.zeros((0, 0), bool)
        self._plates: list[_Plate] = []  # the earlier first

    def compare(self, pixels: Pixels, here: Keyframe) -> None:
        assert here.thumbnail
        scale = min(1.0, LONGEST_SIDE / max(pixels.shape))
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self.now = np.asarray(small, np.uint8)
        self.foreground, self.stands = None, False
        for number, plate in enumerate(self._plates):
            if plate.pixels.shape != self.now.shape:
                continue
            since = Alignment(Thumbnail(plate.pixels), here.thumbnail, [*here.people, *plate.held])
            if since.differs is not None and since.motion is not None:
                unknown = plate.unknown.view(np.uint8)
                self._unknown = warp(unknown, since.motion, np.zeros_like(unknown)) > 0
                self.before = warp(plate.pixels, since.motion, self.now)
                self.foreground, self.stands = since.differs & ~self._unknown, since.still
                self.outlines = Thumbnail(self.before).edges ^ here.thumbnail.edges
                del self._plates[number:]
                return

    def learn(self, here: Keyframe, unsettled: Sequence[Box], told: Sequence[Box]) -> None:
        """Takes over the keyframe, but for its people and for changes that are not yet settled.

        What has been `told` beside someone is forgotten, or it would be news again.
        """
        assert here.thumbnail
        held, pixels = [*here.people, *unsettled], self.now.copy()
        unknown = boxes.mask(map(boxes.grown, held), here.thumbnail.edges.shape)
        if self.foreground is not None:
            unknown &= self._unknown | boxes.mask(map(boxes.grown, told), unknown.shape)
            kept = boxes.mask(map(boxes.grown, held), pixels.shape)
            ratios = ((pixels[::8, ::8] + 1.0) / (self.before[::8, ::8] + 1.0))[~kept[::8, ::8]]
            light = np.median(ratios, axis=0) if len(ratios) else 1.0
            pixels[kept] = np.clip(self.before[kept] * light, 0, 255).round()
        earlier = self._plates[:1] if here.people else []
        self._plates = [*earlier, _Plate(pixels, unknown, held)]

    def knows(self, box: Box) -> bool:
        """Whether that place has been seen with no one in it."""
        return self.foreground is not None and boxes.share(self._unknown, box) < OVERLAP.partly
