"""Writes docs/talk.gif: all that the robot says about the demo's photographs, with seed 0.

Run it as `scripts/run python scripts/animation.py`, after `scripts/demo` has set itself up.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.demo.photographs import PHOTOGRAPHS, read_photograph
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.runtime.loading import load_pipeline
from selftalk_ros.runtime.recording import talk_about_pictures
from selftalk_ros.sources.annotation import annotate

FILE = Path(__file__).parents[1] / "docs" / "talk.gif"
PICTURE, WHOLE = (440, 330), (860, 330)
TYPE, LEADING, MARGIN, COLUMNS = 19, 24, 18, 40
MILLISECONDS = 2200


def still(pixels: Pixels, said: Sequence[Exchange]) -> Image.Image:
    small = np.asarray(Image.fromarray(pixels).resize(PICTURE, Image.Resampling.LANCZOS))
    boxed = annotate(small, [replace(said[-1], utterance="")])
    page = Image.new("RGB", WHOLE, "#16202a")
    page.paste(Image.fromarray(boxed))
    draw, font, top = ImageDraw.Draw(page), ImageFont.load_default(TYPE), MARGIN
    for exchange in said:
        question, mark, answer = exchange.utterance.partition("? ")
        for text, colour in ((question + mark, "#a9b7c4"), (answer, "#ffffff")):
            for line in textwrap.wrap(text, COLUMNS):
                draw.text((PICTURE[0] + MARGIN, top), line, colour, font)
                top += LEADING
        top += LEADING // 3
    return page


def main() -> None:
    settings, stills = Settings(seed=0), []
    pipeline = load_pipeline(settings, MemoryStore(None, settings, print), print)
    for name in PHOTOGRAPHS:
        frame, said = Frame(read_photograph(name), name), []
        for exchange in talk_about_pictures(pipeline, [frame], settings, print):
            print(f"{name}: {exchange.utterance}")
            said.append(exchange)
            stills.append(still(frame.pixels, said))
    stills[0].save(FILE, save_all=True, append_images=stills[1:], duration=MILLISECONDS, loop=0)


if __name__ == "__main__":
    main()
