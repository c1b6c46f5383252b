"""Entries in and out of the journal."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from selftalk_ros.language import nouns
from selftalk_ros.memory.clock import EVER
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.journal import limit, sightings
from selftalk_ros.memory.journal.database import drafting, reading, writing
from selftalk_ros.memory.journal.rows import COLUMNS, ENTRIES, insert, to_entry
from selftalk_ros.memory.journal.sightings import SIGHTINGS
from selftalk_ros.memory.map import tables as object_tables
from selftalk_ros.models.text_embedder import Array, TextEmbedder

PAGE = 100  # entries read at a time, so that a long read does not hold up the node's writes
PER_VIEW = 100  # entries of one view that a search is prepared to pass over

_DURING = "time_ns >= ? AND time_ns < ?"
_WITH_FRAMES = f"SELECT number, {COLUMNS}, jpeg FROM {ENTRIES} LEFT JOIN frames USING (picture)"


@dataclass
class Journal:
    """Any thread may use it. Without `meaning`, names get their vectors at a later recall."""

    path: Path
    meaning: TextEmbedder | None = None
    unsaved: tuple[Entry, ...] = field(default=(), repr=False)
    """Entries that wait for room on the disk. Searches find them as if they had been written."""

    @property
    def size(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def add(
        self,
        entries: Iterable[Entry],
        most_bytes: int,
        rows: Sequence[object_tables.Row] = (),
        state: Mapping[str, object] | None = None,
        steps: Mapping[int, int] | None = None,
    ) -> None:
        """Writes all of it or nothing, and drops the oldest entries to keep within the size.

        `rows` are the object map's. `steps` has, by run, the nanoseconds to add to stored times.
        """
        size = self.size  # before a migration adds to it
        with writing(self.path) as database:
            spared = limit.spare(database, size, most_bytes)
            for run, step in (steps or {}).items():
                shift = "UPDATE entries SET time_ns = time_ns + ? WHERE run = ?"
                database.execute(shift, [step, run])
            _add(database, list(entries))
            object_tables.write(database, list(rows))
            for key, value in (state or {}).items():
                database.execute("REPLACE INTO state VALUES (?, ?)", [key, json.dumps(value)])
            if self.meaning:
                new = database.execute("SELECT name FROM things WHERE vector IS NULL")
                _store(database, self._vectors([name for [name] in new]))
            limit.trim(database, most_bytes, spared)

    def trim(self, most_bytes: int) -> None:
        """Drops the oldest of everything, also what a lower limit has spared."""
        with writing(self.path) as database:
            database.execute("DELETE FROM state WHERE key = 'spared'")
            limit.trim(database, most_bytes)

    def forget(self, lesson_id: int) -> None:
        """Deletes a lesson with its frame, and puts back what it had replaced."""
        with writing(self.path) as database:
            query = "SELECT number FROM entries WHERE corrected AND id = ?"
            for [number] in database.execute(query, [lesson_id]).fetchall():
                sightings.restore(database, number)
                database.execute("DELETE FROM entries WHERE number = ?", [number])

    def state(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._rows("SELECT * FROM state")}

    def object_rows(self) -> list[object_tables.Row]:
        with reading(self.path) as database:
            return list(object_tables.read(database))

    def things(self) -> tuple[list[str], Array | None]:
        """The name of everything that was seen and, given `meaning`, a vector for each."""
        with self._searching() as database:
            stored = dict(database.execute("SELECT name, vector FROM things"))
        if not self.meaning or not stored:
            return list(stored), None
        stored |= self._vectors([name for name, vector in stored.items() if vector is None])
        vectors = np.frombuffer(b"".join(stored.values()), "<f4")
        return list(stored), vectors.reshape(len(stored), -1)

    def sightings(
        self, names: Iterable[str], views: int, span: range = EVER
    ) -> list[tuple[int, str, Entry]]:
        """For each name its latest entry in so many views, with a number that rises with time."""
        found: list[tuple[int, str, Entry]] = []
        query = (
            f"SELECT number, view, {COLUMNS} FROM {SIGHTINGS} LEFT JOIN details USING (number) "
            f"WHERE name = ? AND {_DURING} ORDER BY sightings.number DESC LIMIT {views * PER_VIEW}"
        )
        with self._searching() as database:
            for name in names:
                latest: dict[int, tuple[int, str, Entry]] = {}
                for number, view, *row in database.execute(query, [name, span.start, span.stop]):
                    if view not in latest:
                        latest[view] = number, name, to_entry(row)
                    if len(latest) == views:
                        break
                found += latest.values()
        return found

    def sighted_in(
        self, views: Sequence[int] | None, span: range = EVER
    ) -> list[tuple[str, Entry]]:
        """The latest sightings, in these views or in any."""
        within = "" if views is None else f"AND view IN ({', '.join('?' * len(views))})"
        query = (
            f"SELECT name, {COLUMNS} FROM {SIGHTINGS} LEFT JOIN details USING (number) "
            f"WHERE {_DURING} {within} ORDER BY sightings.number DESC LIMIT {PAGE}"
        )
        with self._searching() as database:
            rows = database.execute(query, [span.start, span.stop, *(views or ())])
            return [(name, to_entry(row)) for name, *row in rows]

    def entries(self) -> Iterator[Entry]:
        """All of them, oldest first, with the frames that were kept."""
        query, last = f"{_WITH_FRAMES} WHERE number > ? ORDER BY number LIMIT {PAGE}", 0
        while rows := self._rows(query, last):
            last = rows[-1][0]
            yield from (to_entry(row[1:]) for row in rows)

    def latest(self, count: int) -> list[Entry]:
        """Oldest first, with the frames that were kept."""
        rows = self._rows(f"{_WITH_FRAMES} ORDER BY number DESC LIMIT ?", count)
        return [to_entry(row[1:]) for row in reversed(rows)]

    def find(self, exchange_id: int) -> Entry | None:
        if not 0 < exchange_id < 2**63:  # all that SQLite can hold
            return None
        rows = self._rows(f"{_WITH_FRAMES} WHERE id = ?", exchange_id)
        return to_entry(rows[0][1:]) if rows else None

    def lessons(self) -> list[Entry]:
        """Those that still stand, oldest first, without their frames."""
        query = f"SELECT {COLUMNS} FROM {ENTRIES} WHERE corrected AND NOT replaced ORDER BY number"
        return [to_entry(row) for row in self._rows(query)]

    def lesson_frame(self, lesson_id: int) -> bytes | None:
        query = "SELECT jpeg FROM entries JOIN frames USING (picture) WHERE corrected AND id = ?"
        return next((jpeg for [jpeg] in self._rows(query, lesson_id)), None)

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM entries")[0][0])

    @contextmanager
    def _searching(self) -> Iterator[sqlite3.Connection]:
        with ExitStack() as stack:
            database = None
            if unsaved := self.unsaved:
                with suppress(JournalError), ExitStack() as draft:  # such as a read-only file
                    _add(drafted := draft.enter_context(drafting(self.path)), unsaved)
                    database = drafted
                    stack.push(draft.pop_all())
            yield database or stack.enter_context(reading(self.path))

    def _rows(self, query: str, *values: int) -> list[Any]:
        with reading(self.path) as database:
            return database.execute(query, values).fetchall()

    def _vectors(self, names: list[str]) -> dict[str, bytes]:
        if not self.meaning or not names:
            return {}
        vectors = self.meaning.vectors([colourless(name) for name in names]).astype("<f4")
        return {name: vector.tobytes() for name, vector in zip(names, vectors, strict=True)}


def colourless(name: str) -> str:
    """A white giraffe is nothing like a white wall."""
    *modifiers, last = name.split()
    return " ".join([*(word for word in modifiers if word not in nouns.COLORS), last])


def _add(database: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    # Ctrl-C can fall between a commit and its being noted, and then the entries come again.
    latest = "SELECT id FROM entries ORDER BY number DESC LIMIT ?"
    written = {each for [each] in database.execute(latest, [len(entries)])}
    for entry in entries:
        if entry.exchange.id not in written:
            sightings.index(database, insert(database, entry), entry)


def _store(database: sqlite3.Connection, vectors: dict[str, bytes]) -> None:
    update = "UPDATE things SET vector = ? WHERE name = ?"
    database.executemany(update, [(vector, name) for name, vector in vectors.items()])
