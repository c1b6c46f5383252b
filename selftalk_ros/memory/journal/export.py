"""The journal as plain files: the exchanges, the frames, the map, and corrections for training."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.tables import as_text
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal.database import make_private_folder
from selftalk_ros.memory.map.object_map import ObjectMap

FORMAT = 2


def export(entries: Iterable[Entry], objects: ObjectMap, folder: Path) -> tuple[int, int]:
    """Fills a new or empty folder. Returns the numbers of exchanges and of corrections."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise SelfTalkError(f"{folder} is not empty. Name a new folder.")
        make_private_folder(folder / "frames")
        for name, records in (("objects", objects.listing()), ("events", objects.history())):
            lines = (f"{json.dumps({'format': FORMAT, **each})}\n" for each in records)
            _private(folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        return _write(entries, folder)
    except OSError as error:
        raise SelfTalkError(f"{folder} cannot be written: {error.strerror}.") from error


def _write(entries: Iterable[Entry], folder: Path) -> tuple[int, int]:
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
            print(json.dumps({"format": FORMAT, **entry.as_json(), "image": image}), file=lines)
            exchanges += 1
            if entry.corrected and not entry.replaced and image and entry.training_pairs:
                table.writerows([image, *map(as_text, pair)] for pair in entry.training_pairs)
                corrections += 1
    return exchanges, corrections


def _private(path: Path) -> Path:
    path.touch(0o600)
    return path
