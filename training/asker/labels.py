"""Labelled talk: a JSON line for each picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from selftalk_ros.core.tables import read_text
from selftalk_ros.core.text import one_line
from training.data.samples import DataError

BUILT_IN = Path(__file__).with_name("labels")
_COCO_NAMES = ("", "COCO_train2014_", "COCO_val2014_")
Text = Annotated[str, AfterValidator(lambda text: one_line(text).replace("’", "'"))]


class Said(NamedTuple):
    question: Text
    answer: Text
    topic: Text = ""
    """The thing in view that the question leads to or is about."""


class Labelled(BaseModel):
    image: str
    """The name of its file."""
    coco_id: int | None = None
    """With this, the picture is also found under any of COCO's own names for it."""
    talk: list[Said] = Field(min_length=1)
    """In order."""
    things: list[Text] | None = None
    """The room and the things, as the asker is told them."""
    checked: bool = False
    """Every question is learnt, and not only those that the answerer gets right."""


def read_labels(files: Sequence[Path]) -> Iterator[Labelled]:
    for file in files:
        for number, line in enumerate(read_text(file).split("\n"), 1):
            try:
                if line.strip():
                    yield Labelled.model_validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                where = ".".join(map(str, fault["loc"]))
                raise DataError(f"{file}, line {number}: {where} {fault['msg']}.") from error


def find_picture(labelled: Labelled, folders: Sequence[Path]) -> Path:
    names = [labelled.image]
    if labelled.coco_id is not None:
        names += [f"{start}{labelled.coco_id:012}.jpg" for start in _COCO_NAMES]
    for file in (folder / name for folder in folders for name in names):
        if file.is_file():
            return file
    raise DataError(f"The picture {labelled.image} is in none of the --images folders.")
