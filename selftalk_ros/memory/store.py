"""A running companion's memory: the latest exchanges, the lessons, the map and the journal."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TextIO

from selftalk_ros.core.errors import SelfTalkError, Warn
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Lesson, Query, Watch
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.memory import mentions
from selftalk_ros.memory.clock import StepDetector
from selftalk_ros.memory.entries import Entry, JournalError, to_jpeg
from selftalk_ros.memory.journal.database import signature
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.journal.location import announce_run, is_running
from selftalk_ros.memory.journal.writer import JournalWriter, shifted
from selftalk_ros.memory.lessons import LessonTable
from selftalk_ros.memory.map.object_map import ObjectMap
from selftalk_ros.memory.map.snapshot import MapSnapshot
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.memory.recall.answers import Recollection, recall


class MemoryStore:
    """Any thread may use it. Once it is open, a fault of the journal never stops it.

    A `strict` one refuses to open a journal that it may not write. A `read_only` one never writes.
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
        self.unread = ""
        """Why it could not read what the journal held at the start."""
        self._runs = [new_id()]
        self.objects = ObjectMap(settings.map_name, self.run)
        """What perception has settled. `snapshot` gives it with what people have taught."""
        self._keep_frames = settings.keep_frames
        self._lock = threading.RLock()
        self._clock = StepDetector()
        self._written_at = time.monotonic()
        self._announcement: TextIO | None = None
        self._muted = False
        self._watches: tuple[Watch, ...] = ()
        self._taught: tuple[Entry, ...] = ()  # the journal's lessons or, without one, all of them
        self._lessons = LessonTable()
        self._signature: tuple[int, ...] | None = None
        self._identity: int | None = None
        if self.journal and not read_only:
            self.writer = JournalWriter(self.journal, settings.journal_megabytes * 10**6, warn)
            try:
                self.writer.open()
            except JournalError as error:
                if strict:
                    raise
                self.writer.report(error)
        try:  # what a journal holds is read even if nothing can be added to it
            self._load()
        except JournalError as error:
            if strict or not self.writer:
                raise
            self.unread = str(error)
            self.writer.report(error)

    @property
    def run(self) -> int:
        return self._runs[-1]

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

    @property
    def watches(self) -> tuple[Watch, ...]:
        """Oldest first. They outlast a restart, and another process may set or cancel them."""
        self._refresh()
        return self._watches

    def add_watch(self, watch: Watch) -> None:
        with self._lock:
            self._keep_watches(*self.watches, watch)

    def end_watches(self, ids: Collection[int]) -> list[Watch]:
        """Returns those that had not ended already."""
        with self._lock:
            if ended := [each for each in self.watches if each.id in ids]:
                self._keep_watches(*(each for each in self._watches if each not in ended))
            return ended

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
            if self.writer and (self.writer.fault or self.writer.backlog or self.objects.dirty):
                self._write()
            return self.writer.loss(self.objects.dirty) if self.writer else None

    def observe(self, scene: Scene) -> Scene:
        """Enters the scene in the map. It comes back with what people have taught."""
        self._refresh()
        scene = self.objects.observe(scene)
        if scene.frame.geometry.robot or scene.frame.geometry.camera:
            self._announce_run()
        if self.objects.dirty and time.monotonic() - self._written_at >= PARAMETERS.save_seconds:
            self._write()
        return self.named(scene)

    def named(self, scene: Scene) -> Scene:
        """The scene with the names that people have taught, and without what they have denied."""
        return self.lessons().over_scene(scene, self.objects.lasting_id)

    def snapshot(self, scene: Scene | None = None) -> MapSnapshot:
        """The map, with what people have taught. The robot is where the scene has it."""
        snapshot = self.lessons().over_map(self.objects.snapshot(scene))
        if journal := self.journal:
            snapshot = snapshot.beside(lambda run: is_running(journal.path, run))
        return replace(snapshot, revision=self.revision)

    @property
    def revision(self) -> int:
        """It changes whenever the snapshot would."""
        return hash((self.objects.revision, *self._lessons.standing)) % 2**53

    def recall(self, query: Query, limit: int = 0, scene: Scene | None = None) -> Recollection:
        in_view = {self.objects.lasting_id(each.id): each for each in scene.things} if scene else {}
        query = replace(query, thing=self.objects.lasting_id(query.thing))
        return recall(query, self.snapshot(scene), self.lessons(), limit, in_view, scene)

    def entry(self, exchange: Exchange, frame: Frame | None) -> Entry:
        """The exchange with the present time and place, and all the lessons that it rests on."""
        exchange = replace(exchange, lessons=self.lessons().used_by(exchange))
        if exchange.query and exchange.query.attribute == "personal":  # its words may be a secret
            query = Query(recollections.PERSONAL, "personal", PERSON)
            exchange = replace(exchange, question=query.text, query=query)
        if frame is None:
            return Entry(exchange, time.time_ns(), self.run)
        pose = None if self.objects.predates_run(frame.geometry) else frame.geometry.robot
        if pose:
            self._announce_run()
        return Entry(exchange, time.time_ns(), self.run, pose, to_jpeg(frame.pixels))

    def note(self, exchange: Exchange, frame: Frame | None) -> Entry:
        """Keeps the exchange, unless a lesson that it rests on has just been deleted."""
        with self._lock:
            entry = self.entry(exchange, frame)
            if self._lessons.bears_out(entry.exchange):
                self._enter_mentions(entry)
                if exchange.cause == "distress":
                    self.objects.heard(exchange.cause)
                self._write(entry if self._keep_frames else replace(entry, jpeg=None))
                self.recent = (*self.recent, entry)[-PARAMETERS.recent :]
            return entry

    def find(self, exchange_id: int) -> Entry:
        """An exchange whose frame is at hand. 0 means the latest since the start."""
        self._refresh()
        for entry in reversed(self.recent):
            if exchange_id in (0, entry.exchange.id) and entry.run in self._runs:
                return entry
        if not exchange_id:
            raise SelfTalkError("Nothing has been said yet.")
        held = (each for each in self._held() if each.exchange.id == exchange_id and each.jpeg)
        kept = next(held, None) or (self.journal and self.journal.find(exchange_id))
        if kept and kept.jpeg:
            return kept
        raise SelfTalkError(
            f"Exchange {exchange_id} is not among the latest {PARAMETERS.recent} since the start, "
            "and its frame was not kept."
        )

    def lessons(self) -> LessonTable:
        """One that another process has deleted is gone at once, and so is what rested on it."""
        self._refresh()
        return self._lessons

    def learn(self, entry: Entry) -> str | None:
        """Keeps an entry with a lesson, which holds at once. Returns why it is not saved, if so."""
        with self._lock:
            self._enter_mentions(entry)
            self._taught += () if self.writer else (entry,)
            self._write(entry)
            self.recent = (*self.recent, entry)[-PARAMETERS.recent :]
            self._refresh(force=True)
            return self.writer.fault if self.writer else None

    def forget(self, lesson_id: int) -> Lesson:
        """Deletes a lesson and all that rests on it. What it had replaced holds again."""
        with self._lock:
            if not (lesson := self.lessons().standing.get(lesson_id)):
                raise SelfTalkError(f"There is no lesson {lesson_id}.")
            if self.writer:
                self.writer.forget(lesson_id)
            self._taught = tuple(e for e in self._taught if lesson_id not in e.exchange.lessons)
            self._refresh(force=True)
            return lesson

    def _keep_watches(self, *watches: Watch) -> None:
        self._watches = watches
        self._write(watches=[*map(asdict, watches)])

    def _load(self) -> None:
        if self.journal:
            self.recent = tuple(self.journal.latest(PARAMETERS.recent))
            self._muted = bool(self.journal.state().get("muted"))
            self._refresh()
            self.objects.load(self.journal.map_rows())

    def _enter_mentions(self, entry: Entry) -> None:
        used = [each for each in self._lessons if each.id in entry.exchange.lessons]
        used += [entry.lesson] if entry.lesson else []
        space = self.objects.space_of(entry.pose, entry.run) if entry.pose else None
        known = self.objects.snapshot().records
        things = mentions.mentions(entry, mentions.sighted(entry.exchange), used, space, known)
        self.objects.enter(things, mentions.outdated(things, known))

    def _announce_run(self) -> None:
        """Tells the commands that this run's odometry still means something."""
        with self._lock:
            if self.writer and not self._announcement:
                self._announcement = announce_run(self.writer.journal.path, self.run)

    def _end_run(self) -> None:
        if self._announcement:
            self._announcement.close()
            self._announcement = None

    def _write(self, *entries: Entry, **state: object) -> None:
        """The map's changes go with every write."""
        with self._lock:
            self._written_at, rows = time.monotonic(), self.objects.unsaved()
            if not self.writer or self.writer.write(*entries, rows=rows, **state):
                self.objects.saved(rows)

    def _held(self) -> tuple[Entry, ...]:
        return *self._taught, *(self.writer.backlog if self.writer else ())

    def _refresh(self, force: bool = False) -> None:
        """Catches up with the clock, and with what other processes have done to the file."""
        with self._lock:
            if step := self._clock.step_ns():
                self.recent = shifted(self.recent, self._runs, step)
                self._taught = shifted(self._taught, self._runs, step)
                if self.writer:
                    self.writer.shift(self._runs, step)
                    self._write()
            now = signature(self.journal.path) if self.journal else ()
            if not (force or step) and now == self._signature:
                return
            if self.journal:
                with suppress(JournalError):  # the next write reports it
                    self._reread(self.journal, exists=bool(now))
            self._signature = now
            self._lessons = LessonTable(each for each in self._held() if each.lesson)
            self.recent = tuple(e for e in self.recent if self._lessons.bears_out(e.exchange))

    def _reread(self, journal: Journal, exists: bool) -> None:
        state = journal.state() if exists else {}
        identity = state.get("identity")
        if not (self.writer and self.writer.fault):
            self._watches = tuple(Watch(**each) for each in state.get("watches", ()))
        if self._identity not in (None, identity):  # erased, or damaged and set aside
            self.recent = tuple(journal.latest(PARAMETERS.recent))
            self.objects.clear()
        self._identity, self._taught = identity, tuple(journal.lessons())
