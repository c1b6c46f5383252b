"""The flat's textures, drawn from a colour each. A pattern is RGB, from 0 to 255, as floats."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from selftalk_flat.mesh import Array

SIZE = 256  # pixels; on a box, a wall or a floor that is one metre
ROWS, COLUMNS = np.mgrid[:SIZE, :SIZE]


def draw(colour: str, pattern: str = "plain") -> Array:
    ground = np.full((SIZE, SIZE, 3), ImageColor.getrgb(colour), np.float32)
    return np.asarray(PATTERNS[pattern](ground), np.float32)


def _noise(across: int, down: int, strength: float) -> Array:
    coarse = np.random.default_rng(across).normal(1, strength, (down, across))
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)[..., None]


def _wood(ground: Array) -> Array:
    return np.asarray(ground * _noise(4, 90, 0.05) * _noise(3, 12, 0.04))


def _planks(ground: Array) -> Array:
    plank = ROWS // 32
    tones = np.random.default_rng(1).normal(1, 0.07, 8)[plank]
    joint = (ROWS % 32 == 0) | ((COLUMNS + 97 * plank) % SIZE == 0)
    return np.asarray(_wood(ground) * np.where(joint, 0.6, tones)[..., None])


def _tiles(ground: Array) -> Array:
    tones = np.random.default_rng(2).normal(1, 0.025, (4, 4))[ROWS // 64, COLUMNS // 64]
    grout = (ROWS % 64 < 2) | (COLUMNS % 64 < 2)
    return np.asarray(ground * np.where(grout, 0.72, tones)[..., None])


def _cloth(ground: Array) -> Array:
    return np.asarray(ground * _noise(128, 128, 0.04) * _noise(6, 6, 0.03))


def _stripes(ground: Array) -> Array:
    return np.where((COLUMNS % 32 < 10)[..., None], 240, _cloth(ground))


def _rug(ground: Array) -> Array:
    border = np.minimum(np.minimum(ROWS, COLUMNS), SIZE - 1 - np.maximum(ROWS, COLUMNS))
    diamonds = abs(ROWS % 32 - 16) + abs(COLUMNS % 32 - 16) < 7
    pale = np.where(border < 32, border % 16 > 11, diamonds)
    return _cloth(np.where(pale[..., None], (225, 210, 180), ground))


def _keys(ground: Array) -> Array:
    return np.where(((ROWS % 51 < 9) | (COLUMNS % 18 < 3))[..., None], 150, ground)


def _landscape(ground: Array) -> Array:
    """Sky in the ground's colour, with clouds, hills and trees."""
    haze = np.clip(ROWS[..., None] / SIZE + 2 * (_noise(6, 14, 0.12) - 1), 0, 1)
    picture = Image.fromarray((ground + (255 - ground) * haze).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for top, wave, colour in ((150, 23, "#7f9cb0"), (185, 41, "#6fa04e"), (215, 60, "#4f8a3a")):
        ridge = [(x, top + 16 * np.sin(x / wave + top)) for x in range(SIZE)]
        pen.polygon([*ridge, (SIZE, SIZE), (0, SIZE)], colour)
    chance = np.random.default_rng(3)
    for x, y in ((50, 150), (200, 165)):
        pen.rectangle((x - 4, y, x + 4, y + 65), "#5a4028")
        for left, top, green in chance.normal((x, y, 105), (13, 15, 18), (90, 3)).tolist():
            pen.ellipse((left - 7, top - 7, left + 7, top + 7), (40, int(green), 35))
    return np.asarray(picture)


def _dial(ground: Array) -> Array:
    picture, middle = Image.fromarray(ground.astype(np.uint8)), SIZE / 2
    pen = ImageDraw.Draw(picture)

    def towards(hour: float, radius: float) -> tuple[float, float]:
        angle = hour * np.pi / 6
        return middle + radius * np.sin(angle), middle - radius * np.cos(angle)

    for hour in range(1, 13):
        pen.text(towards(hour, 100), str(hour), "black", ImageFont.load_default(34), "mm")
    pen.line([towards(10.1, 58), (middle, middle), towards(2, 85)], "black", 8)
    return np.asarray(picture)


PATTERNS: dict[str, Callable[[Array], Array]] = {
    "plain": lambda ground: ground,
    "wood": _wood,
    "planks": _planks,
    "tiles": _tiles,
    "cloth": _cloth,
    "stripes": _stripes,
    "rug": _rug,
    "keys": _keys,
    "landscape": _landscape,
    "dial": _dial,
}
