"""The object map's tables in the journal."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Table: TypeAlias = Literal["objects", "places", "events"]
TABLES: tuple[Table, ...] = ("places", "events", "objects")  # in the order in which they make room

SCHEMA = tuple(
    f"CREATE TABLE IF NOT EXISTS {table} "
    "(id INTEGER PRIMARY KEY, time_ns INTEGER, pinned INTEGER, record TEXT, arrays BLOB)"
    for table in TABLES
)


@dataclass(frozen=True)
class Row:
    """`record` is JSON, or None for a row to delete. A `pinned` row makes room last."""

    table: Table
    id: int
    time_ns: int = 0
    pinned: bool = False
    record: str | None = None
    arrays: bytes = b""


def write(database: sqlite3.Connection, rows: list[Row]) -> None:
    for row in rows:
        if row.record is None:
            database.execute(f"DELETE FROM {row.table} WHERE id = ?", [row.id])
        else:
            values = [row.id, row.time_ns, row.pinned, row.record, row.arrays]
            database.execute(f"INSERT OR REPLACE INTO {row.table} VALUES (?, ?, ?, ?, ?)", values)


def read(database: sqlite3.Connection) -> Iterator[Row]:
    """Within each table, the oldest first."""
    for table in TABLES:
        for values in database.execute(f"SELECT * FROM {table} ORDER BY time_ns, id"):
            yield Row(table, *values)


def trim(database: sqlite3.Connection, count: int) -> int:
    """Drops up to so many of the oldest rows that are not pinned, and says how many it dropped."""
    for table in TABLES:
        oldest = f"SELECT id FROM {table} WHERE NOT pinned ORDER BY time_ns LIMIT ?"
        drop = f"DELETE FROM {table} WHERE id IN ({oldest})"
        if dropped := database.execute(drop, [count]).rowcount:
            return dropped
    return 0
