"""A thing's colours: in words, and as a vector by which to know it again."""

from __future__ import annotations

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.perception.boxes import Array

SIDE = 28  # pixels of the patch that is measured
MARGIN = 0.25  # of the box's size, taken round it as a sample of the background

# Each name's hues in degrees, and its least saturation and value. The first that fits is taken.
_NAMES = (
    ("tan", (14, 62), (0.12, 0.52), (0.42, 1)),
    ("gray", (0, 360), (0, 0.2), (0.27, 0.72)),
    ("white", (0, 360), (0, 0.2), (0.72, 1)),
    ("black", (0, 360), (0, 0.45), (0, 0.27)),
    ("black", (0, 360), (0, 1), (0, 0.14)),
    ("brown", (14, 48), (0, 1), (0, 0.7)),
    ("orange", (14, 40), (0, 1), (0, 1)),
    ("yellow", (40, 68), (0, 1), (0.5, 1)),
    ("green", (48, 175), (0, 1), (0, 1)),
    ("blue", (175, 260), (0, 1), (0, 1)),
    ("purple", (260, 320), (0, 1), (0, 1)),
    ("pink", (0, 360), (0, 0.45), (0.65, 1)),
    ("red", (0, 360), (0, 1), (0, 1)),
)
_LIMITS = np.array([limits for _, *limits in _NAMES], np.float32)

# Shades lie on a grid of red against green, yellow against blue, and brightness, all logarithmic.
_STEPS = np.array([0.3, 0.35, 0.9])
_LEVELS = (np.arange(-1, 4), np.arange(-2, 3), np.arange(3))


def measure(pixels: Pixels, box: Box) -> tuple[dict[str, float], Array]:
    """Each colour's share of the thing, and its look, which is one row of length 1.

    A pixel counts by how central it is, and by how little its shade occurs round the box.
    """
    patch, central, around = _patch(pixels, box)
    shades = _shades(patch)
    inside, outside = central @ shades / central.sum(), around @ shades / max(around.sum(), 1)
    weights = central * (shades @ (inside / (inside + outside + 1e-6))) ** 2
    weights /= weights.sum()
    hsv = cv2.cvtColor(patch[None] / np.float32(255), cv2.COLOR_RGB2HSV)[0].T.copy()
    fits = ((_LIMITS[..., :1] <= hsv) & (hsv <= _LIMITS[..., 1:])).all(axis=1)
    colors: dict[str, float] = {}
    for row, share in enumerate(np.bincount(fits.argmax(axis=0), weights)):
        colors[_NAMES[row][0]] = colors.get(_NAMES[row][0], 0.0) + float(share)
    return colors, np.sqrt(weights @ shades).astype(np.float16)[None]


def _patch(pixels: Pixels, box: Box) -> tuple[Array, Array, Array]:
    """Pixels in and round the box, each weighted as the thing's and as the background's."""
    steps = np.linspace(-MARGIN, 1 + MARGIN, SIDE, dtype=np.float32)
    across, down = (each.ravel() for each in np.meshgrid(steps, steps))
    xs, ys = box[0] + across * (box[2] - box[0]), box[1] + down * (box[3] - box[1])
    height, width = pixels.shape[:2]
    rows = np.clip(ys * height, 0, height - 1).astype(int)
    columns = np.clip(xs * width, 0, width - 1).astype(int)
    offset = np.abs([across - 0.5, down - 0.5])
    within = offset.max(axis=0) <= 0.5
    in_frame = (np.abs([xs - 0.5, ys - 0.5]) <= 0.5).all(axis=0)
    central = within * np.exp(-(offset**2).sum(axis=0) / (2 * 0.3**2))
    return pixels[rows, columns], central, (~within & in_frame).astype(np.float32)


def _shades(patch: Array) -> Array:
    """For each pixel, its share in each shade."""
    red, green, blue = np.log(patch.T + np.float32(20))
    tones = red - green, green - blue, (red + green + blue) / 3 - 3.5
    first, second, third = (
        np.maximum(1 - np.abs(np.clip(tone / step, levels[0], levels[-1]) - levels[:, None]), 0)
        for tone, step, levels in zip(tones, _STEPS, _LEVELS, strict=True)
    )
    return np.asarray(first[:, None, None] * second[:, None] * third).reshape(-1, len(patch)).T
