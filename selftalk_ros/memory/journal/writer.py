"""Writes to the journal in a way that never stops the talk, and owns up to what it loses."""

from __future__ import annotations

import shlex
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from selftalk_ros.core.errors import Warn
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.journal.database import DamageError, set_aside, verify
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.map.tables import Row

BACKLOG = 200  # exchanges that wait in memory while the disk is full; lessons wait besides


class JournalWriter:
    """Any thread may write. `fault` is why the latest write failed, or None."""

    def __init__(self, journal: Journal, most_bytes: int, warn: Warn) -> None:
        self.journal = journal
        self.fault: str | None = None
        self.dropped = 0
        """Exchanges that the backlog had no room for."""
        self._most_bytes = most_bytes
        self._warn = warn
        self._state: dict[str, object] = {}
        self._steps: Counter[int] = Counter()
        self._lock = threading.Lock()

    @property
    def backlog(self) -> tuple[Entry, ...]:
        return self.journal.unsaved

    @property
    def size(self) -> int:
        return self.journal.size

    def open(self) -> None:
        """Checks, makes or migrates the file. Raises JournalError if it cannot be written."""
        self._save(check=True)
        if self.size > self._most_bytes:
            limit, path = f"{self._most_bytes / 1e6:g}", self.journal.path
            self._warn(
                f"The journal {path} holds {self.size / 1e6:.1f} MB, more than journal_megabytes "
                f"({limit}). What it held is kept, and the limit applies to what is added. To cut "
                f"it down: selftalk journal trim --megabytes {limit} "
                f"--journal {shlex.quote(str(path))}"
            )

    def write(self, *entries: Entry, rows: Sequence[Row] = (), **state: object) -> bool:
        """Whether it is on the disk now. If not, all but the map's `rows` is tried again."""
        with self._lock:
            self.journal.unsaved += entries
            self._state |= state
            try:
                self._save(check=False, rows=rows)
            except JournalError as error:
                self.report(error)
                self._bound_backlog()
                return False
            self.fault = None
            return True

    def shift(self, runs: Collection[int], step_ns: int) -> None:
        """The clock has been set. The next write moves the times of these runs with it."""
        with self._lock:
            self._steps.update(dict.fromkeys(runs, step_ns))
            self.journal.unsaved = shifted(self.backlog, runs, step_ns)

    def forget(self, lesson_id: int) -> None:
        """Raises JournalError if the lesson is in the file and cannot be deleted."""
        with self._lock:
            others = tuple(each for each in self.backlog if each.exchange.id != lesson_id)
            if len(others) == len(self.backlog):
                self.journal.forget(lesson_id)
            self.journal.unsaved = others

    def report(self, error: JournalError) -> None:
        if str(error) != self.fault:
            self.fault = str(error)
            self._warn(f"{error} The talk goes on.")

    def _bound_backlog(self) -> None:
        talk = [each.exchange.id for each in self.backlog if not each.corrected]
        if oldest := set(talk[:-BACKLOG]):
            if not self.dropped:
                self._warn(f"{BACKLOG} exchanges wait for the journal. Older ones are now lost.")
            self.dropped += len(oldest)
            self.journal.unsaved = tuple(e for e in self.backlog if e.exchange.id not in oldest)

    def _save(self, check: bool, rows: Sequence[Row] = ()) -> None:
        changes = self.backlog, self._most_bytes, rows, self._state, self._steps
        try:
            if check:
                verify(self.journal.path)
            self.journal.add(*changes)
        except DamageError as error:
            aside = set_aside(self.journal.path)
            self._warn(f"{error} It is kept as {aside}, and a new journal begins.")
            self.journal.add(*changes)
        self.journal.unsaved, self._state, self._steps = (), {}, Counter()


def shifted(entries: Sequence[Entry], runs: Collection[int], step_ns: int) -> tuple[Entry, ...]:
    return tuple(
        replace(each, time_ns=each.time_ns + step_ns) if each.run in runs else each
        for each in entries
    )
