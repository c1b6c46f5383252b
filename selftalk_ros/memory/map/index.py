"""The map's records, with the indexes that keep a frame's update quick however many there are."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.map.places import Place
from selftalk_ros.memory.map.records import MappedEvent, MappedThing, Space, decode, encode
from selftalk_ros.memory.map.tables import Row, Table

Record: TypeAlias = MappedThing | MappedEvent | Place

MOST_THINGS, MOST_TENTATIVE, MOST_EVENTS, MOST_PLACES = 20_000, 500, 5000, 500
CELL = 2.0  # metres
LATEST = 40  # of one label, that are compared by their looks


class ObjectIndex:
    """Each collection has the least recently changed first. The caller does the locking."""

    def __init__(self) -> None:
        self.things: dict[int, MappedThing] = {}
        self.events: dict[int, MappedEvent] = {}
        self.places: dict[int, Place] = {}
        self.by_label: dict[str, dict[int, None]] = defaultdict(dict)
        self.pinned: set[int] = set()
        self.changed: dict[tuple[Table, int], Row | None] = {}
        """What is not stored yet, with its row once that has been made."""
        self._tentative: dict[int, None] = {}
        self._cells: dict[tuple[object, ...], set[int]] = defaultdict(set)
        self.aliases: dict[int, int] = {}
        self._stored: set[tuple[Table, int]] = set()

    def get(self, object_id: int) -> MappedThing | None:
        return self.things.get(self.aliases.get(object_id, object_id))

    def near(self, space: Space, point: Sequence[float], radius: float) -> list[MappedThing]:
        """Those within the radius, and some beyond it."""
        spans = (range(_cell(each - radius), _cell(each + radius) + 1) for each in point)
        cells = (self._cells.get((space, *cell), ()) for cell in itertools.product(*spans))
        return [self.things[each] for each in sorted(itertools.chain(*cells))]

    def latest(self, label: str) -> list[MappedThing]:
        recent = itertools.islice(reversed(self.by_label.get(label, {})), LATEST)
        return [self.things[each] for each in recent]

    def put(self, record: Record) -> None:
        if isinstance(record, MappedThing):
            self._put_thing(record)
        elif isinstance(record, Place):
            self.places.pop(record.id, None)
            self.places[record.id] = record
            self.changed["places", record.id] = None
        else:
            self.events[record.id] = record
            self.changed["events", record.id] = None
        self._make_room()

    def relabel(self, thing: MappedThing) -> None:
        """Takes what a lesson says of a thing. That is stored with the lesson."""
        self.things[thing.id] = thing
        (self.pinned.add if thing.pinned else self.pinned.discard)(thing.id)

    def touch(self, place: Place) -> None:
        """It has been visited again, and so is the last to make room."""
        self.places[place.id] = self.places.pop(place.id)

    def remove(self, table: Table, record_id: int) -> None:
        if table == "objects":
            self._unlink(record_id)
        else:
            del (self.places if table == "places" else self.events)[record_id]
        self.changed.pop((table, record_id), None)
        if (table, record_id) in self._stored:
            self.changed[table, record_id] = Row(table, record_id)

    def records(self) -> Iterator[Record]:
        records: list[Record] = [*self.things.values(), *self.events.values()]
        records += self.places.values()
        yield from records

    def load(self, rows: Iterable[Row]) -> None:
        """Raises JournalError for a damaged row, once all the others are in."""
        damaged = None
        for row in rows:
            kind = {"objects": MappedThing, "events": MappedEvent, "places": Place}[row.table]
            self._stored.add((row.table, row.id))
            try:
                self.put(decode(kind, row.record or "", row.arrays))
            except (ValueError, TypeError, KeyError, AttributeError):
                damaged = row
            self.changed.pop((row.table, row.id), None)
        if damaged:
            raise JournalError(f"Row {damaged.id} of the journal's {damaged.table} is damaged.")

    def unsaved(self) -> list[Row]:
        for key, row in self.changed.items():
            self.changed[key] = row or self._row(*key)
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
        for record in self.records():
            if record.last.run in runs:
                times = {k: v for k, v in vars(record).items() if k.endswith("_ns")}
                end_ns = record.last.time_ns
                moved = {k: v + by_ns for k, v in times.items() if start_ns <= v <= end_ns}
                last = replace(record.last, time_ns=record.last.time_ns + by_ns)
                self.put(replace(record, last=last, **moved))

    def _row(self, table: Table, record_id: int) -> Row:
        record = {"objects": self.things, "events": self.events, "places": self.places}[table][
            record_id
        ]  # type: ignore[index]
        pinned = table == "objects" and record_id in self.pinned
        return Row(table, record_id, record.last.time_ns, pinned, *encode(record))

    def _put_thing(self, thing: MappedThing) -> None:
        self._unlink(thing.id)
        self.things[thing.id] = thing
        self.by_label[thing.label][thing.id] = None
        self.aliases.update(dict.fromkeys(thing.aliases, thing.id))
        if thing.position:
            self._cells[_cell_of(thing)].add(thing.id)
        if thing.pinned:
            self.pinned.add(thing.id)
        if thing.listed or thing.pinned or ("objects", thing.id) in self._stored:
            self.changed["objects", thing.id] = None
        else:
            self.changed.pop(("objects", thing.id), None)
            self._tentative[thing.id] = None

    def _unlink(self, object_id: int) -> None:
        if not (thing := self.things.pop(object_id, None)):
            return
        self._tentative.pop(object_id, None)
        self.pinned.discard(object_id)
        for alias in thing.aliases:
            self.aliases.pop(alias, None)
        del self.by_label[thing.label][object_id]
        if not self.by_label[thing.label]:
            del self.by_label[thing.label]
        if thing.position:
            self._cells[cell := _cell_of(thing)].remove(object_id)
            if not self._cells[cell]:
                del self._cells[cell]

    def _make_room(self) -> None:
        if len(self._tentative) > MOST_TENTATIVE:
            self.remove("objects", next(iter(self._tentative)))
        if len(self.things) > MOST_THINGS + len(self.pinned):
            self.remove("objects", next(each for each in self.things if each not in self.pinned))
        if len(self.events) > MOST_EVENTS:
            self.remove("events", next(iter(self.events)))
        if len(self.places) > MOST_PLACES:
            self.remove("places", next(iter(self.places)))


def _cell(coordinate: float) -> int:
    return math.floor(coordinate / CELL)


def _cell_of(thing: MappedThing) -> tuple[object, ...]:
    return thing.last.space, *map(_cell, thing.position or ())
