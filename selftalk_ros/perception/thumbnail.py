"""A small copy of a frame, with cheap measures of whether it is worth a model's time."""

from __future__ import annotations

from functools import cached_property, reduce

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.parameters import ALIGNING, QUALITY

WIDTH, HEIGHT = 320, 240
NEIGHBOURS = np.ones((3, 3), np.uint8)


def log_tones(picture: Array) -> Array:
    """Brightness on a scale where lighting is an offset. The floor quiets dark noise."""
    return np.asarray(np.log(picture.astype(np.float32) + 24))


def smooth(picture: Array, sigma: float = 0.8) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def strongest(picture: Array) -> Array:
    """Of each pixel's channels. It is many times as quick as `max(axis=2)`."""
    return np.asarray(reduce(np.maximum, cv2.split(picture)))


class Thumbnail:
    def __init__(self, pixels: Pixels) -> None:
        self._side = min(pixels.shape[:2])
        sample: Array = pixels
        if (step := self._side // (2 * HEIGHT)) > 1:
            sample = cv2.resize(pixels, None, None, 1 / step, 1 / step, cv2.INTER_NEAREST)
        self.small = cv2.resize(sample, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        self.grey: Array = cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)

    @cached_property
    def tones(self) -> Array:
        """Log colour at half size, with sensor noise smoothed away."""
        return log_tones(cv2.pyrDown(self.small))

    @cached_property
    def edges(self) -> Array:
        """Where `tones` steps. The median filter keeps steps and drops grain."""
        tones = cv2.medianBlur(smooth(self.tones), 5)
        steps = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, NEIGHBOURS)
        return np.asarray(strongest(steps) > QUALITY.edge)

    @cached_property
    def landmarks(self) -> tuple[Array, Array]:
        """ORB's corners, as fractions of the frame, and their descriptors. They are no picture."""
        finder = cv2.ORB.create(ALIGNING.corners, nlevels=5, edgeThreshold=16, fastThreshold=7)
        found, descriptors = finder.detectAndCompute(self.grey, None)
        corners = np.reshape([each.pt for each in found], (-1, 2)) / (WIDTH, HEIGHT)
        return corners.astype(np.float16), descriptors if found else np.empty((0, 32), np.uint8)

    @cached_property
    def sharpness(self) -> float:
        """How much the steepest edges flatten under a further blur, in the worse direction.

        Near 0 for a picture that is blurred already, whatever its contrast.
        """
        fine = smooth(self.grey.astype(np.float32), 0.7)
        coarse = smooth(fine, 2.5)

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
        noise = QUALITY.color_noise + QUALITY.tint_noise * np.ptp(tint)
        return bool(np.percentile(strays, 99.8) < noise)

    @cached_property
    def flaw(self) -> str | None:
        """Why nothing can be made out: tiny, dark, blank, noisy or blurred. None if it can."""
        if self._side < QUALITY.smallest_side:
            return "tiny"
        if np.percentile(self.grey[::4, ::4], 99) < QUALITY.dark:
            return "dark"
        if self.edges.mean() < QUALITY.detail:
            return "blank"
        regions = cv2.resize(self.grey, (16, 12), interpolation=cv2.INTER_AREA)
        if regions.std() < QUALITY.coherence * self.grey.std():
            return "noisy"
        return "blurred" if self.sharpness < QUALITY.sharpness else None


def brightened(pixels: Pixels) -> Pixels:
    """A dim picture, as if it had been exposed for longer."""
    brightest = max(float(np.percentile(pixels[::8, ::8], 99)), QUALITY.dark)
    gain = 2 * QUALITY.dim / brightest
    return cv2.convertScaleAbs(pixels, alpha=gain) if brightest < QUALITY.dim else pixels  # type: ignore[return-value]


def close_up(pixels: Pixels, box: Box) -> Pixels:
    """The box with some of its surroundings, and at least half of the frame each way."""

    def span(low: float, high: float, size: int) -> slice:
        length = min(1.0, max(0.5, 1.3 * (high - low)))
        start = min(max((low + high - length) / 2, 0.0), 1 - length)
        return slice(round(start * size), round((start + length) * size))

    return pixels[span(box[1], box[3], pixels.shape[0]), span(box[0], box[2], pixels.shape[1])]
