"""A running companion's memory: the latest exchanges, the lessons, the map and the journal."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from selftalk_ros.core.errors import ModelError, SelfTalkError, Warn
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.clock import StepDetector
from selftalk_ros.memory.entries import Entry, JournalError, StoredLesson, to_jpeg
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.journal.location import RunLock, is_running
from selftalk_ros.memory.journal.writer import JournalWriter, shifted
from selftalk_ros.memory.map.object_map import ObjectMap
from selftalk_ros.memory.map.records import Taught
from selftalk_ros.memory.recall.answers import Recollection, recall

RECENT = 100  # exchanges whose frames are at hand, to be shown and corrected
SAVE_SECONDS = 10.0  # between two writes of the map while nothing is said


class MemoryStore:
    """Any thread may use it. Once it is open, a fault of the journal never stops it.

    A `strict` one refuses to open a journal that it cannot write. A `read_only` one never writes.
    """

    def __init__(
        self,
        path: Path | None,
        settings: Settings,
        warn: Warn,
        strict: bool = False,
        read_only: bool = False,
    ) -> None:
        self.recent: tuple[Entry, ...] = ()
        self.journal = Journal(path) if path else None
        self.writer: JournalWriter | None = None
        self._settings = settings
        self._lock = threading.RLock()
        self._clock = StepDetector()
        self._runs = [new_id()]
        self.objects = ObjectMap(settings.map_name, self.run)
        self._written_at = time.monotonic()
        self._run_lock: RunLock | None = None
        self._restored: set[int] = set()
        self._muted = False
        self._saved_lessons: list[Entry] = []
        self._passing_lessons: list[Entry] = []  # with no journal to write them to
        self._lessons: tuple[StoredLesson, ...] = ()
        self._file_version: tuple[int, ...] | None = None
        self._identity: int | None = None
        if self.journal and not read_only:
            self.writer = JournalWriter(self.journal, settings.journal_megabytes * 10**6, warn)
        try:
            self._open()
        except JournalError as error:
            if strict or not self.writer:
                raise
            self.writer.report(error)
        if self.journal:
            try:
                self.journal.meaning = load_parser().embedder
            except ModelError as error:
                warn(f"Recall will match names only, not meanings. {error}")

    @property
    def run(self) -> int:
        return self._runs[-1]

    @property
    def fault(self) -> str | None:
        """Why the journal cannot be written at present."""
        return self.writer.fault if self.writer else None

    @property
    def muted(self) -> bool:
        """It outlasts a restart."""
        return self._muted

    @muted.setter
    def muted(self, muted: bool) -> None:
        with self._lock:
            if muted != self._muted:
                self._muted = muted
                self._refresh()
                self._write(muted=muted)

    def new_run(self, restarts: int) -> None:
        """Odometry has started afresh, so what it said before is no place any more."""
        with self._lock:
            self._end_run()
            self._runs.append(new_id())
            self.objects.new_run(self.run, restarts)

    def close(self) -> str | None:
        """A last try at saving. Returns a sentence that says what has been lost, if anything."""
        with self._lock:
            self._end_run()
            self._refresh()
            if not self.writer:
                return None
            if self.writer.fault or self.writer.backlog or self.objects.dirty:
                self._write()
            lessons = sum(each.corrected for each in self.writer.backlog)
            exchanges = self.writer.dropped + len(self.writer.backlog) - lessons
            counts = {"exchange": exchanges, "lesson": lessons}
            lost = [f"{n} {unit}{'s' * (n > 1)}" for unit, n in counts.items() if n]
            if self.writer.fault and self.objects.dirty:
                lost.append("the latest changes to the map of things")
            cause = self.writer.fault or "The journal could not be written for too long."
            return f"{cause} Lost: {', '.join(lost)}." if lost else None

    def observe(self, scene: Scene) -> Scene:
        """Enters the scene in the map. It comes back with taught names, and changes since then."""
        self._refresh()
        scene = self.objects.observe(scene)
        if scene.frame.geometry.robot or scene.frame.geometry.camera:
            self._hold_run()
        if self.objects.dirty and time.monotonic() - self._written_at >= SAVE_SECONDS:
            self._write()
        return scene

    def entry(self, exchange: Exchange, frame: Frame | None) -> Entry:
        """The exchange with the present time and place."""
        self._refresh()
        if frame is None:
            return Entry(exchange, time.time_ns(), self.run)
        pose = None if self.objects.predates_run(frame.geometry) else frame.geometry.robot
        if pose:
            self._hold_run()
        return Entry(exchange, time.time_ns(), self.run, pose, jpeg=to_jpeg(frame.pixels))

    def note(self, exchange: Exchange, frame: Frame | None) -> None:
        with self._lock:
            entry = self.entry(exchange, frame)
            self._write(entry if self._settings.keep_frames else replace(entry, jpeg=None))
            self.recent = (*self.recent, entry)[-RECENT:]

    def find(self, exchange_id: int) -> Entry:
        """An exchange whose frame is at hand. 0 means the latest since the start."""
        for entry in reversed(self.recent):
            if exchange_id in (0, entry.exchange.id) and entry.exchange.id not in self._restored:
                return entry
        if not exchange_id:
            raise SelfTalkError("Nothing has been said yet.")
        if self.journal and (kept := self.journal.find(exchange_id)) and kept.jpeg:
            return kept
        raise SelfTalkError(
            f"Exchange {exchange_id} is not among the latest {RECENT} since the start, and its "
            "frame was not kept."
        )

    def lessons(self) -> tuple[StoredLesson, ...]:
        """Those that stand, oldest first. One that another process has deleted is gone at once."""
        self._refresh()
        return self._lessons

    def lesson_frame(self, stored: StoredLesson) -> Frame:
        """Raises JournalError if it is not at hand."""
        jpeg = stored.entry.jpeg or (self.journal and self.journal.lesson_frame(stored.id))
        return replace(stored.entry, jpeg=jpeg or None).frame()

    def learn(self, entry: Entry) -> str | None:
        """Keeps an entry with a lesson, which holds at once. Returns why it is not saved, if so."""
        with self._lock:
            same = {
                each.exchange.id
                for each in (*self.recent, *(stored.entry for stored in self.lessons()))
                if entry.overrules(each) and not each.replaced
            }
            replaces = tuple(sorted({*same, *entry.replaces}))
            entry = replace(entry, corrected=True, replaced=False, replaces=replaces)
            if not self.writer:
                self._passing_lessons.append(entry)
            saved = self._write(entry)
            self.recent = (*self._marked(replaces, replaced=True), entry)[-RECENT:]
            self._refresh(force=True)
            return None if saved else self.fault

    def forget(self, lesson_id: int) -> StoredLesson:
        """Deletes a lesson. What it had replaced holds again."""
        with self._lock:
            stored = next((each for each in self.lessons() if each.id == lesson_id), None)
            if not stored:
                raise SelfTalkError(f"There is no lesson {lesson_id}.")
            if self.writer:
                self.writer.forget(lesson_id)
            self._passing_lessons = [e for e in self._passing_lessons if e is not stored.entry]
            self._refresh(force=True)
            return stored

    def recall(self, query: Query, limit: int = 0, scene: Scene | None = None) -> Recollection:
        self._refresh()
        return recall(
            query, self.objects, self.journal, limit=limit, scene=scene, running=self._is_running
        )

    def _is_running(self, run: int) -> bool:
        if run == self.run or not self.journal or self._run_lock:  # a look would undo our own lock
            return run == self.run
        return is_running(self.journal.path, run)

    def _open(self) -> None:
        """What a journal holds is read even if nothing can be added to it."""
        try:
            if self.writer:
                self.writer.open()
        except JournalError:
            with suppress(JournalError):
                self._load()
            raise
        self._load()

    def _load(self) -> None:
        if self.journal:
            self.recent = tuple(self.journal.latest(RECENT))
            self._restored = {each.exchange.id for each in self.recent}
            self._muted = bool(self.journal.state().get("muted"))
            self.objects.load(self.journal.object_rows())
            self._refresh()

    def _end_run(self) -> None:
        if self._run_lock:
            self._run_lock.close()
            self._run_lock = None

    def _hold_run(self) -> None:
        """Tells the commands that this run's odometry still means something."""
        with self._lock:
            if self.writer and not self._run_lock:
                self._run_lock = RunLock(self.writer.journal.path, self.run)

    def _write(self, *entries: Entry, **state: object) -> bool:
        """The map's changes go with every write."""
        with self._lock:
            self._written_at, rows = time.monotonic(), self.objects.unsaved()
            if written := not self.writer or self.writer.write(*entries, rows=rows, **state):
                self.objects.saved(rows)
            return written

    def _refresh(self, force: bool = False) -> None:
        """Catches up with the clock, and with what other processes have done to the file."""
        with self._lock:
            if step := self._clock.step_ns():
                self.recent = shifted(self.recent, self._runs, step)
                self._passing_lessons = list(shifted(self._passing_lessons, self._runs, step))
                force = True
                if self.writer:
                    self.writer.shift(self._runs, step)
                    self._write()
            version = _version(self.journal.path) if self.journal else ()
            if not force and version == self._file_version:
                return
            if self.journal:
                with suppress(JournalError):  # the next write reports it
                    self._reread(self.journal, bool(version))
            self._file_version = version
            self._list_lessons()

    def _reread(self, journal: Journal, exists: bool) -> None:
        identity = journal.state().get("identity") if exists else None
        if self._identity not in (None, identity):  # erased, or damaged and set aside
            self.recent = (*journal.latest(RECENT), *journal.unsaved)[-RECENT:]
            self.objects.clear()
        self._identity = identity
        self._saved_lessons = journal.lessons()

    def _list_lessons(self) -> None:
        unsaved = self.journal.unsaved if self.journal else ()
        entries = [*self._saved_lessons, *unsaved, *self._passing_lessons]
        replaced = {each for entry in entries for each in entry.replaces}
        before = self._lessons
        self._lessons = tuple(
            StoredLesson(entry.lesson, entry)
            for entry in entries
            if entry.lesson and entry.exchange.id not in replaced
        )
        standing = {each.id for each in self._lessons}
        if {e.id: e.entry.time_ns for e in self._lessons} != {
            e.id: e.entry.time_ns for e in before
        }:
            self.objects.teach(
                Taught(each.about_its_thing, each.entry.time_ns, each.entry.object_id)
                for each in self._lessons
            )
        for deleted in before:
            if deleted.id not in standing and deleted.id not in replaced:
                recent = self._marked(deleted.entry.replaces, replaced=False)
                self.recent = tuple(each for each in recent if each.exchange.id != deleted.id)

    def _marked(self, ids: tuple[int, ...], replaced: bool) -> list[Entry]:
        return [replace(e, replaced=replaced) if e.exchange.id in ids else e for e in self.recent]


def _version(path: Path) -> tuple[int, ...]:
    """It changes with every write. A missing or empty file has none."""
    with suppress(OSError):
        if (status := path.stat()).st_size:
            return status.st_ino, status.st_size, status.st_mtime_ns
    return ()
