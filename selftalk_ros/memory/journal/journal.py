"""Entries in and out of the journal."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal import limit
from selftalk_ros.memory.journal.database import reading, scrub, writing
from selftalk_ros.memory.journal.schema import COLUMNS, insert, to_entry
from selftalk_ros.memory.map import tables as map_tables
from selftalk_ros.memory.parameters import PARAMETERS

_ENTRIES = (
    f"SELECT number, {COLUMNS}, jpeg FROM entries "
    "LEFT JOIN lessons USING (id) LEFT JOIN frames USING (picture)"
)


@dataclass(frozen=True)
class Journal:
    """Any thread may use it."""

    path: Path

    @property
    def size(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def add(
        self,
        entries: Iterable[Entry],
        most_bytes: int,
        rows: Sequence[map_tables.Row] = (),
        state: Mapping[str, object] | None = None,
        steps: Mapping[int, int] | None = None,
    ) -> None:
        """Writes all of it or nothing, and drops the oldest entries to keep within the size.

        `rows` are the object map's. `steps` has, by run, the nanoseconds to add to stored times.
        """
        with writing(self.path) as database:
            spared = limit.spare(database, most_bytes)
            for run, step in (steps or {}).items():
                shift = "UPDATE entries SET time_ns = time_ns + ? WHERE run = ?"
                database.execute(shift, [step, run])
            for entry in entries:
                if not _rests_on_a_deleted_lesson(database, entry):
                    insert(database, entry)
            map_tables.write(database, list(rows))
            for key, value in (state or {}).items():
                database.execute("REPLACE INTO state VALUES (?, ?)", [key, json.dumps(value)])
            limit.trim(database, most_bytes, spared)

    def trim(self, most_bytes: int) -> None:
        """Drops the oldest of everything, also what a lower limit has spared."""
        with writing(self.path) as database:
            database.execute("DELETE FROM state WHERE key = 'spared'")
            limit.trim(database, most_bytes)

    def forget(self, lesson_id: int) -> None:
        """Deletes a lesson, with every exchange and frame that rests on it."""
        with writing(self.path) as database:
            used = "SELECT value FROM json_each(exchange, '$.lessons')"
            database.execute(f"DELETE FROM entries WHERE ? IN ({used})", [lesson_id])
        scrub(self.path)

    def state(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._rows("SELECT * FROM state")}

    def map_rows(self) -> list[map_tables.Row]:
        with reading(self.path) as database:
            return list(map_tables.read(database))

    def entries(self) -> Iterator[Entry]:
        """Oldest first, and a few at a time, so that a long read holds up no write."""
        query, last = f"{_ENTRIES} WHERE number > ? ORDER BY number LIMIT ?", 0
        while rows := self._rows(query, last, PARAMETERS.recent):
            last = rows[-1][0]
            yield from (to_entry(row[1:]) for row in rows)

    def latest(self, count: int) -> list[Entry]:
        """Oldest first."""
        rows = self._rows(f"{_ENTRIES} ORDER BY number DESC LIMIT ?", count)
        return [to_entry(row[1:]) for row in reversed(rows)]

    def find(self, exchange_id: int) -> Entry | None:
        if not 0 < exchange_id < 2**63:  # all that SQLite can hold
            return None
        rows = self._rows(f"{_ENTRIES} WHERE id = ?", exchange_id)
        return to_entry(rows[0][1:]) if rows else None

    def lessons(self) -> list[Entry]:
        """The entries that have one, oldest first, without their frames."""
        query = f"SELECT {COLUMNS}, NULL FROM lessons CROSS JOIN entries USING (id) ORDER BY number"
        return [to_entry(row) for row in self._rows(query)]

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM entries")[0][0])

    def _rows(self, query: str, *values: int) -> list[Any]:
        with reading(self.path) as database:
            return database.execute(query, values).fetchall()


def _rests_on_a_deleted_lesson(database: sqlite3.Connection, entry: Entry) -> bool:
    """Another process may have deleted it while the entry waited."""
    others = set(entry.exchange.lessons) - {entry.exchange.id}
    query = "SELECT 1 FROM lessons WHERE id = ?"
    return not all(database.execute(query, [each]).fetchone() for each in others)
