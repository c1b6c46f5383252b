"""A small copy of a frame, with cheap measures of whether it is worth a model's time."""

from __future__ import annotations

from functools import cached_property
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.frame import Pixels

Array: TypeAlias = NDArray[Any]

WIDTH, HEIGHT = 320, 240
SMALLEST_SIDE = 32
DARK = 20  # grey level that the brightest hundredth of a usable frame exceeds
EDGE = 0.07  # step in log brightness that counts as an edge
LEAST_DETAIL = 0.025  # share of a usable frame that lies on edges
LEAST_SHARPNESS = 0.18
LEAST_COHERENCE = 0.4
COLOUR_NOISE = 3.0  # levels by which a monochrome picture's pixels stray from its tint,
TINT_NOISE = 0.15  # and further, as a share of the tint's strength


def _log(picture: Array) -> Array:
    """Brightness on a scale where lighting is an offset. The floor quiets dark noise."""
    return np.asarray(np.log(picture.astype(np.float32) + 24))


def _smooth(picture: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


class Thumbnail:
    def __init__(self, pixels: Pixels) -> None:
        self._side = min(pixels.shape[:2])
        step = max(1, self._side // (2 * HEIGHT))
        self.small = cv2.resize(
            pixels[::step, ::step], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA
        )
        self.grey: Array = cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)

    @cached_property
    def tones(self) -> Array:
        """Log colour at half size, with sensor noise smoothed away."""
        return _log(cv2.pyrDown(self.small))

    @cached_property
    def edges(self) -> Array:
        """Where `tones` steps. The median filter keeps steps and drops grain."""
        tones = cv2.medianBlur(_smooth(self.tones, 0.8), 5)
        steps = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        return np.asarray(steps.max(axis=2) > 2 * EDGE)

    @cached_property
    def sharpness(self) -> float:
        """How much the steepest edges flatten under a further blur, in the worse direction.

        Near 0 for a picture that is blurred already, whatever its contrast.
        """
        fine = _smooth(self.grey.astype(np.float32), 0.7)
        coarse = _smooth(fine, 2.5)

        def steepest(picture: Array, axis: int) -> float:
            return float(np.percentile(np.abs(np.diff(picture, axis=axis))[::2, ::2], 99)) + 1e-3

        return min(1 - steepest(coarse, axis) / steepest(fine, axis) for axis in (0, 1))

    @cached_property
    def monochrome(self) -> bool:
        """Whether all of it is shades of one colour. In a white room, lamps and daylight differ."""
        cells = cv2.resize(self.small, (80, 60), interpolation=cv2.INTER_AREA).reshape(-1, 3)
        cells = cells[cells.max(axis=1) < 240].astype(np.float32)  # glare is white in any tint
        if self.flaw not in (None, "blurred") or not cells.any():
            return False
        tint = cells.mean(axis=0)
        strays = np.linalg.norm(np.cross(cells, tint), axis=1) / np.linalg.norm(tint)
        return bool(np.percentile(strays, 99.8) < COLOUR_NOISE + TINT_NOISE * np.ptp(tint))

    @cached_property
    def flaw(self) -> str | None:
        """Why nothing can be made out: tiny, dark, blank, noisy or blurred. None if it can."""
        if self._side < SMALLEST_SIDE:
            return "tiny"
        if np.percentile(self.grey[::4, ::4], 99) < DARK:
            return "dark"
        if self.edges.mean() < LEAST_DETAIL:
            return "blank"
        # In a scene, brightness varies over regions; in noise it averages out within each.
        regions = cv2.resize(self.grey, (16, 12), interpolation=cv2.INTER_AREA)
        if regions.std() < LEAST_COHERENCE * self.grey.std():
            return "noisy"
        return "blurred" if self.sharpness < LEAST_SHARPNESS else None
