"""The journal as plain files: the exchanges, the frames, the map, and corrections for training."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.query import Lesson, Query
from selftalk_ros.core.tables import as_text
from selftalk_ros.language.phrasing.recollections import question
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal.database import make_private_folder
from selftalk_ros.memory.lessons import LessonTable
from selftalk_ros.memory.map.snapshot import MapSnapshot

FORMAT = 2


def export(
    entries: Iterable[Entry], objects: MapSnapshot, lessons: LessonTable, folder: Path
) -> tuple[int, int]:
    """Fills a new or empty folder. Returns the numbers of exchanges and of corrections."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise SelfTalkError(f"{folder} is not empty. Name a new folder.")
        make_private_folder(folder / "frames")
        for name, records in (("objects", objects.listing()), ("events", objects.history())):
            lines = (f"{json.dumps({'format': FORMAT, **each})}\n" for each in records)
            _private(folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        return _write(entries, lessons, folder)
    except OSError as error:
        raise SelfTalkError(f"{folder} cannot be written: {error.strerror}.") from error


def training_pairs(lesson: Lesson) -> list[tuple[str, str]]:
    """What it teaches about its frame, as questions with their answers."""
    if lesson.kind == "answer":
        return [(lesson.query.text, lesson.value)]
    there = ((lesson.missing, "no"), (lesson.instead, "yes"))
    return [(question(Query("", "presence", noun)), answer) for noun, answer in there if noun]


def _write(entries: Iterable[Entry], lessons: LessonTable, folder: Path) -> tuple[int, int]:
    exchanges = corrections = 0
    with (
        _private(folder / "exchanges.jsonl").open("w", encoding="utf-8") as lines,
        _private(folder / "corrections.csv").open("w", encoding="utf-8-sig", newline="") as sheet,
    ):
        table = csv.writer(sheet, quoting=csv.QUOTE_ALL)
        table.writerow(["image", "question", "answer"])
        for entry in entries:
            image = entry.picture and f"frames/{entry.picture}.jpg"
            if image and entry.jpeg:
                _private(folder / image).write_bytes(entry.jpeg)
            record = {"format": FORMAT, **entry.as_json(lessons.replaced), "image": image}
            print(json.dumps(record), file=lines)
            exchanges += 1
            lesson = lessons.standing.get(entry.exchange.id)
            if lesson and image and (pairs := training_pairs(lesson)):
                table.writerows([image, *map(as_text, pair)] for pair in pairs)
                corrections += 1
    return exchanges, corrections


def _private(path: Path) -> Path:
    path.touch(0o600)
    return path
