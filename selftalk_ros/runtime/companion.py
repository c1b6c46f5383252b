"""The running companion: its two threads, and whose turn it is to speak."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core.errors import Warn
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import PERSON, URGENT, Scene, Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.models.interruption import Interruption, interrupted_if
from selftalk_ros.perception.views import INTERVAL
from selftalk_ros.runtime.announcer import Announcer
from selftalk_ros.runtime.musing import Musing
from selftalk_ros.runtime.pacing import Pacer
from selftalk_ros.runtime.parameters import PACE
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.replying import Replier
from selftalk_ros.runtime.throttling import ThrottledWarnings
from selftalk_ros.runtime.watcher import Watcher

if TYPE_CHECKING:
    from selftalk_ros.audio.listener import Listener


@dataclass(frozen=True)
class Status:
    frames: int
    frame_rate: float
    frame_age: float | None
    skipped: dict[str, int]
    views: int
    exchanges: int
    dropped_views: int
    model_fault: str | None
    seconds: dict[str, float]
    """Spent so far on each stage."""
    device: str


class Companion:
    """One thread watches the camera and another thinks, so neither holds up the caller.

    `watch` and `step` are the two threads' rounds, and can be called by hand with a made-up clock.
    A person goes first, then events, and then the robot's musing.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        settings: Settings,
        speaker: Speaker | None,
        publish: Callable[[Exchange, Frame | None], None],
        warn: Warn,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.listener: Listener | None = None
        self.self_talk = True
        """False leaves only replies, watches and what is urgent."""
        self._pipeline, self._speaker, self._clock = pipeline, speaker, clock
        self._warn = ThrottledWarnings(warn, clock)
        self._pacer = pacer = Pacer()
        self._watcher = watcher = Watcher(pipeline, pacer, clock, self._warn)
        self._musing = Musing(pipeline, watcher, pacer, clock, self._warn)
        self.announcer = Announcer(pipeline.store, settings, speaker, publish, pacer, clock)
        self._replier = replier = Replier(
            pipeline, watcher, self._musing, self.announcer, self._warn
        )
        self.offer, self.submit, self.hear = watcher.offer, replier.submit, replier.hear
        """The ways in, for any thread: a frame, a typed request and spoken words."""
        self.settings = settings
        self._queue = replier.queue
        self._replying = False
        self._watching_rests_until = -math.inf
        self._floor = threading.Lock()  # held by the thread that is about to say something
        self._stopping = threading.Event()
        rounds = {self.watch: INTERVAL, self.step: PACE.tick, release_free_memory: PACE.trimming}
        self._threads = [
            threading.Thread(target=self._repeat, args=job, name=job[0].__name__, daemon=True)
            for job in rounds.items()
        ]

    @property
    def settings(self) -> Settings:
        return self.announcer.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.announcer.settings = self._pipeline.conversation.settings = settings

    @property
    def frame(self) -> Frame | None:
        """What the camera shows, unless that is older than `max_age`."""
        snapshot = self._watcher.fresh(self.settings)
        return snapshot.frame if snapshot else None

    @property
    def scene(self) -> Scene | None:
        return self._watcher.scene

    @property
    def activity(self) -> str:
        if self._replying or self._queue.waiting:
            return "thinking"
        if self.announcer.speaking:
            return "speaking"
        if self._hearing:
            return "listening"
        return "thinking" if self._musing.thinking else "idle"

    def in_view(self, exchange: Exchange) -> list[Thing]:
        """Where the things of an exchange are now, while its view lasts."""
        scene, meant = self._watcher.scene, {thing.id for thing in exchange.things}
        if not (scene and scene.view and scene.view.id == exchange.view):
            return []
        return self._watcher.carried(
            [e for e in (*scene.things, *scene.candidates) if e.id in meant]
        )

    def start(self) -> None:
        if self._speaker and self.settings.speak:
            self._speaker.warm_up()
        if self.listener:
            self.listener.start()
        for thread in self._threads:
            thread.start()

    def stop(self, timeout: float) -> bool:
        """False if a model call is still running. Its result will not be published."""
        self._stopping.set()
        self.announcer.closed = True
        self._queue.close()
        if self.listener:
            self.listener.close()
        deadline = time.monotonic() + timeout
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads)

    def status(self) -> Status:
        watcher, musing = self._watcher, self._musing
        stages = self._pipeline.talker.seconds
        return Status(
            frames=watcher.frames,
            frame_rate=watcher.frame_rate,
            frame_age=watcher.frame_age,
            skipped=watcher.skipped,
            views=watcher.views,
            exchanges=self.announcer.exchanges,
            dropped_views=musing.dropped_views,
            model_fault=musing.fault or watcher.fault,
            seconds={"watch": watcher.seconds, "think": musing.seconds, **stages},
            device=str(self._pipeline.models.device),
        )

    def watch(self) -> None:
        """An event is told and a command obeyed from here, so as not to wait for a slow thought."""
        self._watcher.examine(self.settings)
        scene = self._watcher.scene
        self._pacer.has_company = bool(scene and any(t.label == PERSON for t in scene.things))
        if self._pipeline.talker.news.urgent:
            self._replier.interrupt()
            self._tell_news()
        if self._floor.acquire(blocking=False):
            try:
                if self._replier.command_is_next:
                    self._serve()
                elif self._may_speak(news=True):
                    self._tell_news()
            finally:
                self._floor.release()

    def step(self) -> None:
        """Serves a person's request, or thinks of one remark or says it, if it is time to."""
        if self._queue.waiting:
            with self._floor:
                self._serve()
            return
        with interrupted_if(lambda: self._queue.waiting), suppress(Interruption):
            self._keep_watch()
        self._speak()
        if self.self_talk and not self._hearing:
            interruptions, last_event = self._replier.interruptions, self._watcher.last_event

            def pointless() -> bool:
                outdated = self._watcher.last_event != last_event
                return bool(outdated or self._queue.waiting or self._stopping.is_set())

            with interrupted_if(pointless):
                self._musing.think(self.settings)
            if self._replier.interruptions != interruptions:  # a lesson may have been undone
                self._musing.forget()
            self._speak()

    @property
    def _hearing(self) -> bool:
        return bool(self.listener and self.listener.hearing)

    def _keep_watch(self) -> None:
        start, scene = self._clock(), self._watcher.scene
        rested = start >= self._watching_rests_until
        rested &= self._pacer.may_work(start, PACE.thinking_credit)
        watches = self._pipeline.conversation.watches
        if scene and rested and self.frame and watches.is_due(scene.time):
            try:
                self._pipeline.keep_watch(scene)
            except Exception as error:  # whatever a model does, it rests and tries again
                self._warn("watch", f"Could not test a watch: {error}")
                self._watching_rests_until = self._clock() + PACE.first_pause
            self._pacer.worked(self.settings, start, self._clock())

    def _serve(self) -> None:
        self._musing.forget()
        start, self._replying = self._clock(), True
        self._queue.run_next()
        self._replying = False
        self._pacer.worked(self.settings, start, self._clock())
        self._musing.seconds += self._clock() - start

    def _may_speak(self, news: bool = False) -> bool:
        if self.announcer.speaking or self._hearing:
            self._pacer.heard(self._clock())
            return False
        waiting = self._queue.waiting or self._stopping.is_set()
        due = self._clock() >= self._pacer.speak_at(self.settings, news)
        return due and not waiting

    def _speak(self) -> None:
        with self._floor:
            if not self._may_speak(news=True) or self._tell_news():
                return
            if not (self.self_talk and self._may_speak()) or self._ask_for_help():
                return
            if remark := self._musing.take(self.settings):
                self._pipeline.note(*remark)
                self.announcer.announce(*remark)

    def _tell_news(self) -> bool:
        now = self._clock()
        since = now - self.settings.max_age if self.self_talk else math.inf
        if told := self._pipeline.talker.tell_news(since, now - PACE.present):
            self._pipeline.note(*told)
            self.announcer.announce(*told, invites=told[0].cause in URGENT)
        return told is not None

    def _ask_for_help(self) -> bool:
        scene = self._watcher.scene
        if not (
            self.settings.ask_for_help and self.announcer.is_aloud("view") and scene and self.frame
        ):
            return False
        if plea := self._pipeline.conversation.request_help(scene):
            self.announcer.announce(plea, scene.frame, invites=True)
        return plea is not None

    def _repeat(self, job: Callable[[], None], interval: float) -> None:
        while not self._stopping.wait(interval):
            try:
                job()
            except Exception as error:  # a dead thread would leave a node that looks alive
                if not self._stopping.is_set():
                    self._warn(job.__name__, f"Carrying on after {type(error).__name__}: {error}")
