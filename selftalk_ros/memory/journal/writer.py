"""Writes to the journal in a way that never stops the talk, and owns up to what it loses."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from selftalk_ros.core.errors import Warn
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.journal.database import DamageError, set_aside, verify
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.map.tables import Row
from selftalk_ros.memory.parameters import PARAMETERS


class JournalWriter:
    """The caller does the locking. `fault` is why the latest write failed, or None."""

    def __init__(self, journal: Journal, most_bytes: int, warn: Warn) -> None:
        self.journal = journal
        self.fault: str | None = None
        self.backlog: tuple[Entry, ...] = ()
        """What waits for room on the disk."""
        self._dropped = 0
        self._most_bytes = most_bytes
        self._warn = warn
        self._state: dict[str, object] = {}
        self._steps: Counter[int] = Counter()

    def open(self) -> None:
        """Checks the file, or makes it. Raises JournalError if it may not be written.

        A sound one is left as it is, until there is something to add.
        """
        path = self.journal.path
        self._unless_damaged(lambda: verify(path))
        if not self.journal.size:
            self.journal.add((), self._most_bytes)
        elif not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise JournalError(f"The journal {path} cannot be written: it is read-only.")
        if (size := self.journal.size) > self._most_bytes:
            limit = f"{self._most_bytes / 1e6:g}"
            self._warn(
                f"The journal {path} holds {size / 1e6:.1f} MB, more than journal_megabytes "
                f"({limit}). What it held is kept, and the limit applies to what is added. To cut "
                f"it down: selftalk journal trim --megabytes {limit} "
                f"--journal {shlex.quote(str(path))}"
            )

    def write(self, *entries: Entry, rows: Sequence[Row] = (), **state: object) -> bool:
        """Whether it is on the disk now. If not, all but the map's `rows` is tried again."""
        self.backlog += entries
        self._state |= state
        changes = self.backlog, self._most_bytes, rows, self._state, self._steps
        try:
            self._unless_damaged(lambda: self.journal.add(*changes))
        except JournalError as error:
            self.report(error)
            self._bound_backlog()
            return False
        self.backlog, self._state, self._steps, self.fault = (), {}, Counter(), None
        return True

    def shift(self, runs: Collection[int], step_ns: int) -> None:
        """The clock has been set. The next write moves the times of these runs with it."""
        self._steps.update(dict.fromkeys(runs, step_ns))
        self.backlog = shifted(self.backlog, runs, step_ns)

    def forget(self, lesson_id: int) -> None:
        """Raises JournalError if the lesson is in the file and cannot be deleted."""
        if all(each.exchange.id != lesson_id for each in self.backlog):
            self.journal.forget(lesson_id)
        self.backlog = tuple(e for e in self.backlog if lesson_id not in e.exchange.lessons)

    def report(self, error: JournalError) -> None:
        if str(error) != self.fault:
            self.fault = str(error)
            self._warn(f"{error} The talk goes on.")

    def loss(self, map_changed: bool) -> str | None:
        """A sentence that says what is lost if the program ends now, if anything."""
        lessons = sum(each.lesson is not None for each in self.backlog)
        counts = {"exchange": self._dropped + len(self.backlog) - lessons, "lesson": lessons}
        lost = [f"{count} {unit}{'s' * (count > 1)}" for unit, count in counts.items() if count]
        lost += ["the latest changes to the map of things"] * bool(self.fault and map_changed)
        cause = self.fault or "The journal could not be written for too long."
        return f"{cause} Lost: {', '.join(lost)}." if lost else None

    def _bound_backlog(self) -> None:
        talk, most = [e.exchange.id for e in self.backlog if not e.lesson], PARAMETERS.backlog
        if oldest := set(talk[:-most]):
            if not self._dropped:
                self._warn(f"{most} exchanges wait for the journal. Older ones are now lost.")
            self._dropped += len(oldest)
            self.backlog = tuple(each for each in self.backlog if each.exchange.id not in oldest)

    def _unless_damaged(self, job: Callable[[], None]) -> None:
        try:
            job()
        except DamageError as error:
            aside = set_aside(self.journal.path)
            self._warn(f"{error} It is kept as {aside}, and a new journal begins.")
            job()


def shifted(entries: Sequence[Entry], runs: Collection[int], step_ns: int) -> tuple[Entry, ...]:
    return tuple(replace(e, time_ns=e.time_ns + step_ns) if e.run in runs else e for e in entries)
