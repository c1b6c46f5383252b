"""Reads boxed pictures, and splits them into a part to fit on and a part to measure on."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Box
from selftalk_ros.core.tables import read_text
from selftalk_ros.models.vocabulary import Vocabulary

HELD_OUT_EVERY = 3
_BOX = re.compile(r"(?P<name>.+?)(?P<corners>(\s+-?[\d.]+(e[+-]?\d+)?){4})(\s.*)?")
# Classes that go by other names in the vocabulary, or that span several of its labels.
LABELS = {
    "cabinetry": ("cabinet",),
    "coffeetable": ("coffee table", "table"),
    "tvmonitor": ("tv", "monitor"),
    "tv": ("tv", "monitor"),
    "wastecontainer": ("trash can",),
    "cup": ("cup", "glass"),
}


@dataclass(frozen=True)
class Picture:
    path: Path
    boxes: dict[str, list[Box]]
    """By the data set's class."""
    held_out: bool


@dataclass(frozen=True)
class BoxedSet:
    name: str
    pictures: list[Picture]
    labels: dict[str, tuple[str, ...]]
    """Each class that the set boxes, with the labels that name it."""

    def true_boxes(self, picture: Picture, label: str) -> list[Box] | None:
        """None if the set says nothing of that label."""
        classes = [name for name, labels in self.labels.items() if label in labels]
        return [box for name in classes for box in picture.boxes.get(name, ())] if classes else None


def read_set(folder: Path, vocabulary: Vocabulary) -> BoxedSet:
    """`images/`, with COCO's `instances.json` or a `boxes/NAME.txt` for each picture.

    In the order of their names, every third picture is held out.
    """
    try:
        boxes = _coco(folder) if (folder / "instances.json").exists() else _texts(folder)
    except (OSError, ValueError, KeyError) as error:
        raise SelfTalkError(f"{folder} is not a set of boxed pictures: {error!r}") from error
    pictures = [
        Picture(path, boxes[path], number % HELD_OUT_EVERY == HELD_OUT_EVERY - 1)
        for number, path in enumerate(sorted(boxes))
    ]
    joined = {name.replace(" ", ""): vocabulary.label_of(name) for name in vocabulary.names}
    labels = {
        name: LABELS.get(name) or (joined.get(name.replace(" ", "")) or name,)
        for picture in pictures
        for name in picture.boxes
    }
    return BoxedSet(folder.name, pictures, labels)


def _coco(folder: Path) -> dict[Path, dict[str, list[Box]]]:
    document = json.loads((folder / "instances.json").read_bytes())
    classes = {each["id"]: each["name"] for each in document["categories"]}
    images = {each["id"]: each for each in document["images"]}
    found: dict[int, dict[str, list[Box]]] = {key: defaultdict(list) for key in images}
    for each in document["annotations"]:
        image, (left, top, across, down) = images[each["image_id"]], each["bbox"]
        box = _fractions([left, top, left + across, top + down], image["width"], image["height"])
        found[image["id"]][classes[each["category_id"]]].append(box)
    return {folder / "images" / images[key]["file_name"]: dict(found[key]) for key in images}


def _texts(folder: Path) -> dict[Path, dict[str, list[Box]]]:
    """A line is a class, then left, top, right and bottom in pixels."""
    found: dict[Path, dict[str, list[Box]]] = {}
    for path in (folder / "images").iterdir():
        with Image.open(path) as image:
            size = image.size
        found[path] = {}
        file = folder / f"boxes/{path.stem}.txt"
        for number, line in enumerate(read_text(file).splitlines(), 1):
            if box := _BOX.fullmatch(line.strip()):
                corners = [*map(float, box["corners"].split())]
                found[path].setdefault(box["name"], []).append(_fractions(corners, *size))
            elif line.strip():
                raise SelfTalkError(f"{file}, line {number}: it needs a class and four numbers.")
    return found


def _fractions(corners: list[float], width: int, height: int) -> Box:
    left, top, right, bottom = corners
    return left / width, top / height, right / width, bottom / height
