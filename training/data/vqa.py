"""The official JSON of VQA v1 (Antol et al., 2015) and v2 (Goyal et al., 2017)."""

from __future__ import annotations

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from selftalk_ros.models.papers.words import words_of
from training.data.samples import DataError, Sample

# OpenEnded_mscoco_train2014_questions.json goes with mscoco_train2014_annotations.json.
_TASK = re.compile("OpenEnded_|MultipleChoice_")
_IMAGE_ID = re.compile(r"(\d+)\.(?:jpe?g|png)$", re.IGNORECASE)
_KINDS = {int: "a bare whole number", str: "text", list: "a list"}


def read_vqa(questions: Path, images: Path | None = None) -> list[Sample]:
    """Takes the annotations from beside the questions, under their official name.

    Pictures are in `images`, or beside the questions in the split's own folder or in images/.
    """
    name = _TASK.sub("", questions.name).replace("_questions.", "_annotations.")
    if "_annotations." not in name or name == questions.name:
        raise DataError(
            f"{questions}: a .json file must be VQA's ..._questions.json. "
            "Save rows of your own as .jsonl or .csv."
        )
    annotations = questions.with_name(name)
    if images is None:
        split = questions.with_name(questions.stem.split("_")[-2])
        images = split if split.is_dir() else questions.with_name("images")
    files = defaultdict(list)
    for file in sorted(images.resolve().glob("[!.]*")):
        if match := _IMAGE_ID.search(file.name):
            files[int(match[1])].append(file)
    answers = dict(_entries(annotations, "annotations", question_id=int, answers=list))
    samples = []
    entries = _entries(questions, "questions", question_id=int, image_id=int, question=str)
    for number, image, question in entries:
        given = answers.get(number)
        if not given or not all(isinstance(answer, str) and answer for answer in given):
            raise DataError(f"{annotations} has no usable answers for question {number}.")
        where = f"{questions}, question {number}"
        if not words_of(question):
            raise DataError(f"{where}: it has no words.")
        if image not in files:
            raise DataError(f"{where}: {images} has no picture {image}.")
        file, *others = files[image]
        if others:
            raise DataError(f"{where}: picture {image} could be {file} or {others[0].name}.")
        samples.append(Sample(file, " ".join(question.split()), tuple(given)))
    return samples


def _entries(path: Path, section: str, **fields: type) -> list[tuple[Any, ...]]:
    try:
        document = json.loads(path.read_bytes(), object_hook=_only_the_answer)
        rows = [tuple(entry.get(field) for field in fields) for entry in document[section]]
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise DataError(f"{path} is not valid JSON: {error}.") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise DataError(f"{path} has no list of {section} in VQA's format.") from error
    for position, row in enumerate(rows, start=1):
        for value, (field, kind) in zip(row, fields.items(), strict=True):
            if not isinstance(value, kind):
                raise DataError(
                    f"{path}, entry {position}: {field!r} is missing or is not {_KINDS[kind]}."
                )
    return rows


def _only_the_answer(entry: dict[str, Any]) -> Any:
    """Millions of small dictionaries would take gigabytes."""
    answer = entry.get("answer")
    return sys.intern(" ".join(answer.split())) if isinstance(answer, str) else entry
