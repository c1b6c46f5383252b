"""A user's own `image,question,answer` rows, as CSV or JSON Lines."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from selftalk_ros.core.tables import read_table, read_text
from selftalk_ros.core.text import one_line
from selftalk_ros.models.papers.words import words_of
from training.data.samples import DataError, Sample
from training.scores.answers import things

COLUMNS = ("image", "question", "answer")
MAX_CHARACTERS = 300


def read_csv(path: Path, images: Path | None = None) -> list[Sample]:
    """Pictures are named relative to `images`, or else to the file."""
    return _samples(path, read_table(path, COLUMNS), images)


def read_json_lines(path: Path, images: Path | None = None) -> list[Sample]:
    return _samples(path, _json_rows(path), images)


def _json_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for line, text in enumerate(io.StringIO(read_text(path), newline=None), start=1):
        if not text.strip():
            continue
        try:
            value = json.loads(text, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise DataError(f"{path}, line {line}: not one JSON object.") from error
        fields = value.items() if isinstance(value, dict) else ()
        row = {key.strip().lower(): cell.strip() for key, cell in fields if isinstance(cell, str)}
        for column in COLUMNS:
            if not row.get(column):
                raise DataError(f"{path}, line {line}: {column!r} is empty or not text.")
        yield line, row


def _samples(
    path: Path, rows: Iterable[tuple[int, Mapping[str, str]]], images: Path | None
) -> list[Sample]:
    @cache
    def picture(name: str) -> Path | None:
        file = (images or path.parent) / name.replace("\\", "/")
        return file.resolve() if os.path.isfile(file) else None

    samples = []
    for line, row in rows:
        where = f"{path}, line {line}"
        question, answer = (one_line(row[column]) for column in ("question", "answer"))
        if max(len(question), len(answer)) > MAX_CHARACTERS:
            raise DataError(f"{where}: a question or answer is over {MAX_CHARACTERS} characters.")
        if not words_of(question) or not things(answer):
            raise DataError(f"{where}: the question or the answer has no words.")
        if (image := picture(row["image"])) is None:
            raise DataError(
                f"{where}: there is no picture {row['image']!r} in {images or path.parent}."
            )
        samples.append(Sample(image, question, (answer.replace("_", " "),)))
    return samples
