"""A grey room with coloured rectangles in it, and models that know things by their colour."""

import cv2
import numpy as np
from fakes import no_models, photo

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Detection, Frame
from selftalk_ros.perception.boxes import region
from selftalk_ros.perception.perception import Perception

ROOM = np.repeat(photo("stereo_motorcycle").mean(axis=2, keepdims=True), 3, axis=2).astype(np.uint8)
COLOURS = {
    "cup": (250, 200, 0),
    "person": (0, 60, 220),
    "tv": (0, 200, 60),
    "board": (60, 10, 60),
    "hat": (230, 20, 20),
    "lying on the floor": (20, 200, 220),
    "having a drink": (250, 120, 200),
    "sitting on the floor": (140, 250, 20),
}
CUP = ("cup", 200, 300, 60, 70)


class ByColour:
    labels = ("cup", "person", "tv")

    def __init__(self):
        self.calls = 0

    def detect(self, pixels, nouns):
        self.calls += 1
        found = []
        for label in self.labels:
            colour = np.array(COLOURS[label])
            mask = cv2.inRange(pixels, colour - 20, colour + 20)
            for x, y, across, down, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
                box = x / 640, y / 480, (x + across) / 640, (y + down) / 480
                found += [Detection(label, 0.999, box)] * (area > 500)
        return found


class ColourEmbedder:
    """A vector says which colours are in a box. One who lies on the floor is a person too."""

    def embed(self, pixels, boxes):
        masks = [cv2.inRange(pixels, np.subtract(c, 20), np.add(c, 20)) for c in COLOURS.values()]
        return np.array(
            [[m[region(box, m.shape)].any() for m in masks] for box in boxes], np.float32
        )

    def odds(self, vectors, names):
        fits = [[name in (colour, f"person {colour}") for name in names] for colour in COLOURS]
        fits[list(COLOURS).index("lying on the floor")] = [
            name in ("person", "person lying on the floor") for name in names
        ]
        fits[-1] = [0.99 * each for each in fits[-1]]  # so lying leads, but not plainly
        plain = np.array([name in ("wall", "person standing") for name in names])
        return 20 * (vectors @ np.array(fits, np.float32)) + 10 * plain - 20


class Checker:
    """It gives one answer to what the person is doing, and one to all that takes a yes or no."""

    def __init__(self, doing="standing", yes=True):
        self.doing, self.yes, self.looks = doing, yes, 0

    def look(self, pixels):
        self.looks += 1
        return self

    def answer(self, questions):
        return [Answer(self.doing, 0.5)]

    def affirm(self, questions):
        return [3.0 if self.yes else -3.0]


def room(*things, shift=0):
    picture = ROOM.copy()
    for label, x, y, across, down in things:
        cv2.rectangle(picture, (x, y), (x + across, y + down), COLOURS[label], -1)
    return np.roll(picture, shift, axis=1)


def person(x):
    return "person", x, 60, 150, 420


def watch(*stretches, step=0.2, checker=None):
    """Each stretch is a picture and a number of frames. A checker comes with the embedder."""
    models = no_models()
    models.detector, models.checker = ByColour(), checker
    models.embedder = checker and ColourEmbedder()
    perception = Perception(models)
    pictures = [picture for picture, count in stretches for _ in range(count)]
    scenes = [perception.update(Frame(each), i * step) for i, each in enumerate(pictures)]
    return scenes, [event for scene in scenes for event in scene.events], models.detector


def told(events):
    return [(event.kind, event.thing.label) for event in events]
