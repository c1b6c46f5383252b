"""An entry as rows of the journal's tables, and back."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import asdict
from typing import Any, TypeVar

from selftalk_ros.core.exchange import MESSAGE_FIELDS, Exchange
from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.memory.entries import Entry

_T = TypeVar("_T", Thing, Query, Fact, Lesson, Pose)

_STORED = (*MESSAGE_FIELDS, "time_ns", "run", "pose", "corrected", "replaced", "missing", "instead")
COLUMNS = f"{', '.join(_STORED)}, details"
ENTRIES = "entries LEFT JOIN details USING (number)"


def insert(database: sqlite3.Connection, entry: Entry) -> int:
    """Returns its number, which rises with time."""
    exchange = entry.exchange
    said = [  # a file's name can hold bytes that are not text
        each.encode(errors="replace").decode() if isinstance(each, str) else each
        for each in (getattr(exchange, name) for name in MESSAGE_FIELDS)
    ]
    pose = _json(entry.pose) if entry.pose else None
    row = [*said, entry.time_ns, entry.run, pose, entry.corrected, entry.replaced]
    row += [entry.missing, entry.instead, entry.picture]
    number = database.execute(
        f"INSERT INTO entries ({', '.join(_STORED)}, picture) VALUES ({', '.join('?' * len(row))})",
        row,
    ).lastrowid
    details = {
        **{key: getattr(exchange, key) for key in ("things", "cause", "origin", "query", "fact")},
        **{key: getattr(entry, key) for key in ("lesson", "object_id", "replaces")},
    }
    details = {key: value for key, value in details.items() if value}
    database.execute("INSERT INTO details VALUES (?, ?)", [number, _json(details)])
    if entry.jpeg:
        database.execute("INSERT OR IGNORE INTO frames VALUES (?, ?)", [entry.picture, entry.jpeg])
    return number or 0


def to_entry(row: Any) -> Entry:
    """From `COLUMNS`, and the frame if that follows."""
    said = row[: len(MESSAGE_FIELDS)]
    time_ns, run, pose, corrected, replaced, missing, instead, text, *jpeg = row[len(said) :]
    details = json.loads(text) if text else _format_1_details(said, corrected, missing, instead)
    exchange = Exchange(
        **dict(zip(MESSAGE_FIELDS, said, strict=True)),
        things=tuple(_value(Thing, each) for each in details.get("things", ())),
        cause=details["cause"],
        origin=details["origin"],
        query=_value(Query, details["query"]) if "query" in details else None,
        fact=_value(Fact, details["fact"]) if "fact" in details else None,
    )
    return Entry(
        exchange,
        time_ns,
        run,
        _value(Pose, json.loads(pose)) if pose else None,
        bool(corrected),
        bool(replaced),
        missing,
        instead,
        jpeg[0] if jpeg else None,
        _value(Lesson, details["lesson"]) if "lesson" in details else None,
        details.get("object_id", 0),
        tuple(details.get("replaces", ())),
    )


def _format_1_details(said: Any, corrected: bool, missing: str, instead: str) -> dict[str, Any]:
    """That format did not record who had asked."""
    if not corrected:
        return {"cause": "view", "origin": "asker"}
    if missing:
        lesson = Lesson("absence", instead, missing)
    else:
        lesson = Lesson("answer", said[MESSAGE_FIELDS.index("answer")])
    return {"cause": "person", "origin": "person", "lesson": asdict(lesson)}


def _json(value: object) -> str:
    def plain(each: Any) -> object:  # NumPy's values, and ours
        return each.tolist() if hasattr(each, "tolist") else asdict(each)

    return json.dumps(value, default=plain, separators=(",", ":"))


def _value(kind: type[_T], fields: dict[str, Any]) -> _T:
    values: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()
    }
    return kind(**values)
