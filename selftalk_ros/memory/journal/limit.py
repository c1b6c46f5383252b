"""Keeps the journal within its size. A limit that was lowered deletes nothing that it finds."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Sequence
from functools import partial

from selftalk_ros.memory.map import tables as map_tables
from selftalk_ros.memory.parameters import PARAMETERS

_TALK = "id NOT IN (SELECT id FROM lessons)"
# For the latest entries, even the map and the lessons make room.
_OLD_TALK = f"{_TALK} AND number <= (SELECT max(number) FROM entries) - {PARAMETERS.recent}"


def spare(database: sqlite3.Connection, most_bytes: int) -> tuple[int, int] | None:
    """Call before a write. Of a journal found over its limit: its last entry and size at the time.

    Those are spared from then on, and the limit applies to what is added.
    """
    if (size := _size(database)) <= most_bytes:
        database.execute("DELETE FROM state WHERE key = 'spared'")
        return None
    row = database.execute("SELECT value FROM state WHERE key = 'spared'").fetchone()
    last, found = json.loads(row[0]) if row else (0, 0)
    if size > found + most_bytes:
        [last], found = database.execute("SELECT max(number) FROM entries").fetchone(), size
        value = json.dumps([last or 0, found])
        database.execute("INSERT OR REPLACE INTO state VALUES ('spared', ?)", [value])
    return last or 0, found


def trim(
    database: sqlite3.Connection, most_bytes: int, spared: tuple[int, int] | None = None
) -> None:
    """Drops the oldest talk, then the map's oldest rows, and lessons last."""
    steps: Sequence[Callable[[int], int]]
    if spared:
        steps = [partial(_drop, database, f"{_TALK} AND number > {spared[0]}")]
        most_bytes += spared[1]
    else:
        steps = [
            partial(_drop, database, _OLD_TALK),
            partial(map_tables.trim, database),
            partial(_drop, database, "TRUE"),
        ]
    while (excess := _size(database) - most_bytes) > 0:
        count = 1 + excess // PARAMETERS.entry_bytes
        if not any(step(count) for step in steps):
            return


def _drop(database: sqlite3.Connection, which: str, count: int) -> int:
    oldest = f"SELECT number FROM entries WHERE {which} ORDER BY 1 LIMIT ?"
    return database.execute(f"DELETE FROM entries WHERE number IN ({oldest})", [count]).rowcount


def _size(database: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(database.execute(query).fetchone()[0])
