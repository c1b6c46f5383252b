"""What the camera would see with no one in the way."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import Alignment, warp
from selftalk_ros.perception.boxes import OVERLAP, Array
from selftalk_ros.perception.keyframes import Keyframe
from selftalk_ros.perception.thumbnail import Thumbnail

LONGEST_SIDE = 640  # pixels


class Background:
    """For each keyframe, `compare` and then `learn`. It starts afresh when the camera moves on."""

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
        self._held: list[Box] = []
        self._blocked = False

    def compare(self, pixels: Pixels, here: Keyframe) -> None:
        assert here.thumbnail
        scale = min(1.0, LONGEST_SIDE / max(pixels.shape))
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self.now = np.asarray(small, np.uint8)
        self.foreground, self._blocked, self.stands = None, False, False
        if self.before.shape != self.now.shape:
            return
        since = Alignment(Thumbnail(self.before), here.thumbnail, [*here.people, *self._held])
        if since.differs is None or since.motion is None:
            self._blocked = sum(map(boxes.area, here.people)) > OVERLAP.mostly
            return
        unknown = self._unknown.view(np.uint8)
        self._unknown = warp(unknown, since.motion, np.zeros_like(unknown)) > 0
        self.before = warp(self.before, since.motion, self.now)
        self.foreground, self.stands = since.differs & ~self._unknown, since.still
        self.outlines = Thumbnail(self.before).edges ^ here.thumbnail.edges

    def learn(self, here: Keyframe, unsettled: Sequence[Box]) -> None:
        """Takes over the keyframe, but for its people and for changes that are not yet settled."""
        assert here.thumbnail
        if self._blocked:  # someone stands so near that they hide whether the camera has moved
            return
        shape = here.thumbnail.edges.shape
        if self.foreground is None:
            self.before, self._held = self.now, list(here.people)
            self._unknown = boxes.mask(map(boxes.grown, here.people), shape)
            return
        self._held = [*here.people, *unsettled]
        self._unknown &= boxes.mask(map(boxes.grown, self._held), shape)
        held = boxes.mask(map(boxes.grown, self._held), self.now.shape)
        ratios = ((self.now[::8, ::8] + 1.0) / (self.before[::8, ::8] + 1.0))[~held[::8, ::8]]
        light = np.median(ratios, axis=0) if len(ratios) else 1.0
        before, self.before = self.before, self.now.copy()
        self.before[held] = np.clip(before[held] * light, 0, 255).round()

    def knows(self, box: Box) -> bool:
        """Whether that place has been seen with no one in it."""
        return self.foreground is not None and boxes.share(self._unknown, box) < OVERLAP.partly
