"""The demo's moving picture: a camera that pans along photographs shipped in scikit-image.

Before one of them it stands still, while a cup is set down and taken away again.
"""

from __future__ import annotations

from functools import cache
from importlib.resources import as_file, files

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from selftalk_ros.core.frame import Pixels
from selftalk_ros.sources.decode import read_image

# Those that are in the package itself and need no download. skimage.data gives their credits.
PHOTOGRAPHS = {
    "coffee": "coffee.png",
    "motorcycle": "motorcycle_left.png",
    "cat": "chelsea.png",
    "rocket": "rocket.jpg",
}
WIDTH, HEIGHT = 640, 480
DRIFT = 40  # pixels that the camera creeps across each photograph
STAY = 20.0  # seconds on each
SWING = 1.0  # seconds from one to the next

STILL, STILL_STAY = "motorcycle", 34.0
CUP_COMES, CUP_GOES = 10.0, 22.0  # seconds into that stay
CUP_SIZE, CUP_CORNER = (100, 124), (30, 345)  # on the garage's floor
# The cup's outline in its own photograph: a box round the rim, and the body with its handle.
RIM = (174, 18, 407, 207)
BODY = [(175, 120), (181, 180), (212, 232), (196, 275), (203, 302), (226, 307), (256, 280)]
BODY += [(300, 285), (330, 262), (345, 240), (378, 212), (400, 165), (407, 112)]

STAYS = {name: STILL_STAY if name == STILL else STAY for name in PHOTOGRAPHS}
LAP = sum(STAYS.values()) + SWING * len(STAYS)


class Panorama:
    def __init__(self) -> None:
        panels = [
            cv2.resize(read_photograph(name), (WIDTH + DRIFT, HEIGHT)) for name in PHOTOGRAPHS
        ]
        self._strip = np.hstack([*panels, panels[0]])

    def at(self, seconds: float) -> tuple[str, Pixels]:
        """What the camera sees then, and the name of the photograph that fills most of it."""
        names, turn, since = list(STAYS), 0, seconds % LAP
        while since >= (stay := STAYS[names[turn]]) + SWING:
            turn, since = turn + 1, since - stay - SWING
        still = names[turn] == STILL
        crept = 0 if still else DRIFT * min(since / stay, 1.0)
        swung = _eased(since - stay)
        left = round((turn + swung) * (WIDTH + DRIFT) + (1 - swung) * crept)
        pixels = self._strip[:, left : left + WIDTH]
        if still and (arrived := _eased(since - CUP_COMES) - _eased(since - CUP_GOES)):
            x, y = CUP_CORNER
            pixels = with_cup(pixels, (round(x - (1 - arrived) * (x + CUP_SIZE[0])), y))
        return names[(turn + (swung > 0.5)) % len(names)], pixels


def with_cup(pixels: Pixels, corner: tuple[int, int]) -> Pixels:
    """The picture with the cup in it, cut out of its own photograph."""
    picture, cup = Image.fromarray(pixels), _cut_out_cup()
    picture.paste(cup, corner, cup)
    return np.asarray(picture)


def _eased(seconds: float) -> float:
    """From 0 to 1 in the time of a swing, gently at both ends."""
    share = min(max(seconds / SWING, 0.0), 1.0)
    return share * share * (3 - 2 * share)


@cache
def _cut_out_cup() -> Image.Image:
    cup = Image.fromarray(read_photograph("coffee"))
    mask = Image.new("L", cup.size)
    pen = ImageDraw.Draw(mask)
    pen.ellipse(RIM, 255)
    pen.polygon(BODY, 255)
    cup.putalpha(mask.filter(ImageFilter.GaussianBlur(1.5)))
    return cup.crop(cup.getbbox()).resize(CUP_SIZE)


def read_photograph(name: str) -> Pixels:
    with as_file(files("skimage") / "data" / PHOTOGRAPHS[name]) as path:
        return read_image(path)
