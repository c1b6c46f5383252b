"""The journal's tables, and an entry as their rows."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import fields
from typing import Any

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Details, Fact, Lesson, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.map import tables as map_tables

APPLICATION = int.from_bytes(b"SLFT", "big")
VERSION = 3

_TABLES = (
    # `number` rises with each entry. `exchange` and `pose` are JSON, as is `lesson`.
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY, id INTEGER UNIQUE, time_ns INTEGER, run INTEGER,
        picture TEXT, pose TEXT, exchange TEXT
    )""",
    "CREATE TABLE lessons (id INTEGER PRIMARY KEY, lesson TEXT)",
    "CREATE TABLE IF NOT EXISTS frames (picture TEXT PRIMARY KEY, jpeg BLOB)",
    "CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT)",
    *map_tables.SCHEMA,
    "CREATE INDEX with_picture ON entries (picture) WHERE picture IS NOT NULL",
    """CREATE TRIGGER entry_deleted AFTER DELETE ON entries BEGIN
        DELETE FROM lessons WHERE id = old.id;
        DELETE FROM frames WHERE picture = old.picture
            AND NOT EXISTS (SELECT 1 FROM entries WHERE picture = old.picture);
    END""",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)
COLUMNS = "exchange, time_ns, run, pose, lesson"
_KINDS = {"exchange": Exchange, "pose": Pose, "lesson": Lesson}
_KINDS |= {"things": Thing, "query": Query, "fact": Fact, "details": Details}
_RETIRED = {"besides"}  # fields that older journals have


def create(database: sqlite3.Connection, identity: int) -> None:
    """The `identity` tells a running node that the file is another one: its own was erased."""
    for statement in _TABLES:
        database.execute(statement)
    database.execute("INSERT OR IGNORE INTO state VALUES ('identity', ?)", [identity])


def insert(database: sqlite3.Connection, entry: Entry, number: int | None = None) -> None:
    """It may come twice, as Ctrl-C can fall between a commit and its being noted."""
    exchange, pose = entry.exchange, entry.pose and _encode(entry.pose)
    row = number, exchange.id, entry.time_ns, entry.run, entry.picture, pose, _encode(exchange)
    database.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    if entry.lesson:
        database.execute("REPLACE INTO lessons VALUES (?, ?)", [exchange.id, _encode(entry.lesson)])
    if entry.jpeg:
        database.execute("INSERT OR IGNORE INTO frames VALUES (?, ?)", [entry.picture, entry.jpeg])


def to_entry(row: Any) -> Entry:
    """From `COLUMNS` and the frame."""
    exchange, time_ns, run, pose, lesson, jpeg = row
    texts = {"exchange": exchange, "pose": pose, "lesson": lesson}
    try:
        values = {name: decode(name, json.loads(text)) for name, text in texts.items() if text}
        return Entry(time_ns=time_ns, run=run, jpeg=jpeg, **values)
    except (ValueError, TypeError, KeyError) as error:
        raise JournalError("One of the journal's exchanges is damaged.") from error


def decode(name: str, value: Any) -> Any:
    """The value of a field of that name, from what JSON makes of it."""
    if isinstance(value, dict):
        return _KINDS[name](**{key: decode(key, value[key]) for key in value.keys() - _RETIRED})
    return tuple(decode(name, each) for each in value) if isinstance(value, list) else value


def _encode(record: object) -> str:
    def plain(value: Any) -> object:  # NumPy's values, and ours without their empty fields
        if hasattr(value, "tolist"):
            return value.tolist()
        pairs = ((each, getattr(value, each.name)) for each in fields(value))
        return {each.name: v for each, v in pairs if each.default or v is not each.default}

    text = json.dumps(record, default=plain, separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="replace").decode()  # a file's name can hold bytes that are no text
