"""The map's records, within their limits, and which of them the journal has yet to get."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.map.records import MappedEvent, MappedThing, decode, encode
from selftalk_ros.memory.map.tables import Row, Table
from selftalk_ros.perception.keyframes import Keyframe

Record: TypeAlias = MappedThing | MappedEvent | Keyframe

KINDS: dict[Table, type[Record]] = {
    "objects": MappedThing,
    "events": MappedEvent,
    "places": Keyframe,
}
MOST: dict[Table, int] = {"objects": 20_000, "events": 5000, "places": 500}


class ObjectIndex:
    """Each collection has the least recently changed first. The caller does the locking."""

    def __init__(self) -> None:
        self.things: dict[int, MappedThing] = {}
        self.events: dict[int, MappedEvent] = {}
        self.places: dict[int, Keyframe] = {}
        self.aliases: dict[int, int] = {}
        self.changed: dict[tuple[Table, int], Row | None] = {}
        """What is not stored yet, with its row once that has been made."""
        self._tables: dict[Table, dict[int, Any]] = dict(
            zip(KINDS, (self.things, self.events, self.places), strict=True)
        )
        self._stored: set[tuple[Table, int]] = set()

    def get(self, object_id: int) -> MappedThing | None:
        return self.things.get(self.aliases.get(object_id, object_id))

    def put(self, record: Record) -> None:
        table = next(name for name, kind in KINDS.items() if isinstance(record, kind))
        records = self._tables[table]
        self.remove(table, record.id)
        records[record.id], self.changed[table, record.id] = record, None
        if isinstance(record, MappedThing):
            self.aliases.update(dict.fromkeys(record.aliases, record.id))
        if len(records) > MOST[table]:
            spare = (key for key, each in records.items() if not getattr(each, "pinned", False))
            self.remove(table, next(spare, 0))

    def remove(self, table: Table, record_id: int) -> None:
        for alias in getattr(self._tables[table].pop(record_id, None), "aliases", ()):
            self.aliases.pop(alias, None)
        self.changed.pop((table, record_id), None)
        if (table, record_id) in self._stored:
            self.changed[table, record_id] = Row(table, record_id)

    def load(self, rows: Iterable[Row]) -> None:
        """Raises JournalError for a damaged row, once all the others are in."""
        damaged = None
        for row in rows:
            self._stored.add((row.table, row.id))
            try:
                self.put(decode(KINDS[row.table], row.record or "", row.arrays))
            except (ValueError, TypeError, KeyError, AttributeError):
                damaged = row
            self.changed.pop((row.table, row.id), None)
        if damaged:
            raise JournalError(f"Row {damaged.id} of the journal's {damaged.table} is damaged.")

    def unsaved(self) -> list[Row]:
        for (table, key), row in self.changed.items():
            if row is None:
                record = self._tables[table][key]
                pinned = getattr(record, "pinned", False)
                self.changed[table, key] = Row(
                    table, key, record.last.time_ns, pinned, *encode(record)
                )
        self._stored.update(self.changed)  # they may be written before `saved` is called
        return [row for row in self.changed.values() if row]

    def saved(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self.changed.get((row.table, row.id)) is row:
                del self.changed[row.table, row.id]
                if row.record is None:
                    self._stored.discard((row.table, row.id))

    def shift(self, runs: Collection[int], start_ns: int, by_ns: int) -> None:
        """Moves the times from `start_ns` on, of what was last seen in these runs."""
        for record in [each for table in self._tables.values() for each in table.values()]:
            if (last := record.last).run in runs:
                if start_ns <= getattr(record, "first_ns", -1) <= last.time_ns:
                    record = replace(record, first_ns=record.first_ns + by_ns)
                self.put(replace(record, last=replace(last, time_ns=last.time_ns + by_ns)))
