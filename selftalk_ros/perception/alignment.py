"""Lays an earlier frame over a later one, to tell where things should be and what differs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.perception import boxes
from selftalk_ros.perception.boxes import FRAME, Array
from selftalk_ros.perception.parameters import ALIGNING, OVERLAP
from selftalk_ros.perception.thumbnail import NEIGHBOURS, Thumbnail, strongest


class Landmarked(Protocol):
    @property
    def landmarks(self) -> tuple[Array, Array]: ...


class Alignment:
    """Each step is worked out when it is first needed. The earlier frame may have no pixels.

    `loose` are the boxes of people and things, which may differ though the camera has not moved.
    """

    def __init__(self, earlier: Landmarked, later: Thumbnail, loose: Sequence[Box] = ()) -> None:
        self.earlier, self.later, self._loose = earlier, later, loose

    @cached_property
    def shaken(self) -> tuple[Array, Array] | None:
        """The motion and a mask of what differs, if a shift explains the rest. It is cheap."""
        if not isinstance(self.earlier, Thumbnail):
            return None
        old, new = (each.tones[..., 1].copy() for each in (self.earlier, self.later))
        shift = np.array(cv2.phaseCorrelate(old, new)[0])
        motions = [np.eye(3)]
        if 0.5 < np.hypot(*shift) <= ALIGNING.shake * old.shape[1]:
            motions.append(np.eye(3))
            motions[1][:2, 2] = shift / old.shape[::-1]
        fits = filter(None, map(self._compared, motions))
        return min(fits, key=lambda fit: np.count_nonzero(fit[1]), default=None)

    @cached_property
    def matches(self) -> Array:
        """Rows of the indices of like corners, in the earlier frame and in the later."""
        old, new = self.earlier.landmarks[1], self.later.landmarks[1]
        enough = min(len(old), len(new)) >= ALIGNING.matches
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(old, new, 2) if enough else ()
        best = {
            a.trainIdx: a.queryIdx for a, b in pairs if a.distance < ALIGNING.distinct * b.distance
        }
        return np.array([list(best.values()), list(best)], int).T

    @cached_property
    def motion(self) -> Array | None:
        """The homography from the earlier frame to the later, if they show the same place."""
        if self.shaken:
            return self.shaken[0]
        if len(self.matches) < ALIGNING.matches:
            return None
        old, new = self._matched_corners()
        motion, agreeing = cv2.findHomography(old, new, cv2.RANSAC, ALIGNING.slack, maxIters=500)
        if motion is None or agreeing.sum() < ALIGNING.matches:
            return None
        # A few corners in one spot can give a motion that folds the picture over.
        unfolded = (np.array([[0, 1, 1], [1, 0, 1], [1, 1, 1]]) @ motion[2]).min() > 0
        return motion if unfolded and np.linalg.det(motion) > 0 else None

    @property
    def unmoved(self) -> Array:
        """Those of the matches that follow the motion, but for a little parallax."""
        assert self.motion is not None
        old, new = self._matched_corners()
        carried = cv2.perspectiveTransform(old[None], self.motion)[0] if len(old) else old
        return np.asarray(self.matches[np.linalg.norm(carried - new, axis=1) <= ALIGNING.shake])

    @cached_property
    def differs(self) -> Array | None:
        """A mask of what differs in the later frame, if both were taken from one spot."""
        if self.motion is None or not isinstance(self.earlier, Thumbnail):
            return None
        fit = self.shaken or self._compared(self.motion)
        return fit[1] if fit else None

    @cached_property
    def overlap(self) -> float:
        """The share of the two frames that shows the same."""
        if self.motion is None:
            return 0.0
        return min(boxes.within(self.carry(FRAME), FRAME), boxes.within(FRAME, self.carry(FRAME)))

    @property
    def still(self) -> bool:
        """The camera has hardly turned or moved."""
        return self.overlap >= 1 - ALIGNING.shake

    def carry(self, box: Box, back: bool = False) -> Box:
        """Where a box of the earlier frame lies in the later one, or the reverse."""
        assert self.motion is not None
        (left, top, right, bottom), (x, y) = box, boxes.centre(box)
        sides = np.array([[[left, y], [x, top], [right, y], [x, bottom]]])
        motion = np.linalg.inv(self.motion) if back else self.motion
        return boxes.bounding(cv2.perspectiveTransform(sides, motion)[0])

    def _matched_corners(self) -> tuple[Array, Array]:
        old, new = self.earlier.landmarks[0], self.later.landmarks[0]
        return old[self.matches[:, 0]].astype("float32"), new[self.matches[:, 1]].astype("float32")

    def _compared(self, motion: Array) -> tuple[Array, Array] | None:
        """None unless the motion explains the picture, less noise and a change of light."""
        assert isinstance(self.earlier, Thumbnail)
        new, edges = self.later.tones, self.earlier.edges.view(np.uint8)
        old = warp(self.earlier.tones, motion, new)
        light = np.median((new - old)[::4, ::4], axis=(0, 1))
        differs = (excess(old + light, new) > ALIGNING.contrast).view(np.uint8)
        rest = ~boxes.mask(map(boxes.grown, self._loose), new.shape)
        on_edges = rest & (warp(edges, motion, np.zeros_like(edges)) > 0)
        if rest.mean() < OVERLAP.partly / 2 or differs[rest].mean() > ALIGNING.misfit:
            return None
        if cv2.dilate(differs, NEIGHBOURS)[on_edges].sum() > ALIGNING.misfit * on_edges.sum():
            return None
        return motion, cv2.morphologyEx(differs, cv2.MORPH_OPEN, NEIGHBOURS).astype(bool)


def changed(before: Thumbnail, after: Thumbnail, loose: Sequence[Box] = ()) -> Array | None:
    """A mask of the patches of `after` that changed, or None if the camera itself has moved."""
    shaken = Alignment(before, after, loose).shaken
    return shaken[1] if shaken else None


def patches(mask: Array) -> list[Box]:
    """The boxes round the patches of a mask, the largest first."""
    joined = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    found = cv2.connectedComponentsWithStats(joined)[2][1:]
    spans = found[np.argsort(-found[:, 4]), :4] / (mask.shape[::-1] * 2)
    return [(x, y, x + across, y + down) for x, y, across, down in spans.tolist()]


def warp(picture: Array, motion: Array, backdrop: Array) -> Array:
    """Where the moved picture has no pixels, it takes the backdrop's."""
    size = picture.shape[1::-1]
    motion = np.diag([*size, 1]) @ motion @ np.diag([1 / size[0], 1 / size[1], 1])
    if np.allclose(motion, np.eye(3)):
        return picture
    return cv2.warpPerspective(
        picture, motion, size, backdrop.copy(), cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT
    )


def excess(old: Array, new: Array) -> Array:
    """By how much each new pixel lies outside the range of its old neighbours."""
    beyond = np.maximum(new - cv2.dilate(old, NEIGHBOURS), cv2.erode(old, NEIGHBOURS) - new)
    return strongest(beyond)
