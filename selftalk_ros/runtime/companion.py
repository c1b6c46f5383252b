"""The running companion: newest frame in, exchanges out."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from selftalk_ros.audio.gate import Gate, Heard
from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core import hours
from selftalk_ros.core.errors import SelfTalkError, Warn
from selftalk_ros.core.exchange import Cause, Exchange, is_wanted
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import Intent
from selftalk_ros.core.scene import PERSON, URGENT, Scene, Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.models.interruption import Interruption, interrupted_if
from selftalk_ros.perception.views import INTERVAL
from selftalk_ros.runtime.musing import Musing
from selftalk_ros.runtime.pacing import FIRST_PAUSE, PRESENT, THINKING_CREDIT, Pacer, max_age
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.request_queue import STOPPED, RequestQueue
from selftalk_ros.runtime.throttling import ThrottledWarnings
from selftalk_ros.runtime.watcher import Capture, TimedFrame, Watcher
from selftalk_ros.talk.chatting import Audience
from selftalk_ros.talk.request import Request, Turn

if TYPE_CHECKING:
    from selftalk_ros.audio.listener import Listener

TICK = 0.05  # seconds between looks at the clock and the speaker
TRIMMING = 5.0  # seconds between returns of freed memory, of which the heap would keep ever more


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
        self.gate = Gate(settings)
        self.listener: Listener | None = None
        self.on_utterance: Callable[[str], None] = lambda text: None
        """Is given what is to be said aloud, for another node's voice."""
        self.on_chatter: Callable[[str], object] = lambda chatter: None
        """Is told when a person has changed that setting."""
        self.self_talk = True
        """False leaves only replies, watches and what is urgent."""
        self._pipeline = pipeline
        self._speaker = speaker
        self._publish = publish
        self._clock = clock
        self._warn = ThrottledWarnings(warn, clock)
        self.settings = settings
        self._queue = RequestQueue()
        self._pacer = Pacer()
        self._watcher = Watcher(pipeline, self._pacer, clock, self._warn)
        self._musing = Musing(pipeline, self._watcher, self._pacer, clock, self._warn)
        self._exchanges = 0
        self._replying = False
        self._watching_rests_until = -math.inf
        self._interruptions = 0  # each ends the replies that a chat model owes
        self._command: Future[Turn] | None = None  # the latest such, which needs no model
        self._floor = threading.Lock()  # held by the thread that is about to say something
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=job, name=job[0].__name__, daemon=True)
            for job in ((self.watch, INTERVAL), (self.step, TICK), (release_free_memory, TRIMMING))
        ]

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = self.gate.settings = self._pipeline.conversation.settings = settings
        if self._speaker:
            self._speaker.settings = settings

    @property
    def frame(self) -> Frame | None:
        """What the camera shows, unless that is older than `max_age`."""
        snapshot = self._snapshot()
        return snapshot.frame if snapshot else None

    @property
    def scene(self) -> Scene | None:
        return self._watcher.scene

    @property
    def activity(self) -> str:
        if self._replying or self._queue.waiting:
            return "thinking"
        if self._speaker and self._speaker.busy:
            return "speaking"
        if self.listener and self.listener.hearing:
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

    def offer(self, capture: Capture) -> None:
        self._watcher.offer(capture)

    def attend(self) -> None:
        """A person is typing, so the musing waits."""
        self._pacer.attend(self._clock())

    def hush(self) -> None:
        if self._speaker:
            self._speaker.hush()

    def submit(self, request: Request) -> Future[Turn]:
        """Has a person's words replied to next, whatever the pacing. A cry for help is, at once."""
        told = request.kind != "watch"  # "someone falls" is a condition, and no cry
        if told and (emergency := self._pipeline.conversation.emergency(request.text)):
            return self._raise_the_alarm(emergency)
        # It is about what is in view now, and was said last, however long it has to wait.
        snapshot, then = self._snapshot(), self._watcher.scene
        if request.kind == "correct":
            about = request.about or self._pipeline.store.find(0).exchange.id
            request, snapshot = replace(request, about=about), None
        elif request.kind == "ask" and snapshot is None:
            raise SelfTalkError(
                f"There is nothing to look at: no frame has come in the last "
                f"{max_age(self.settings):g} s (max_age)."
            )
        if told and self._pipeline.conversation.interrupts(request.text):
            self._interruptions += 1
            self._command = self._queue.add(lambda: self._reply(request, None, None, -1))
            return self._command
        count = self._interruptions
        return self._queue.add(lambda: self._reply(request, snapshot, then, count))

    def hear(self, heard: Heard) -> None:
        """Spoken words. Those that came without its name may have been meant for someone else."""
        try:
            if heard.called or self._pipeline.conversation.understands(heard.words):
                self.submit(Request(heard.words)).add_done_callback(self._report_failure)
        except SelfTalkError as error:
            self._warn("heard", f"Could not reply to what was heard: {error}")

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
            exchanges=self._exchanges,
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
        if self._pipeline.talker.news.urgent:  # it waits for no one
            self._interruptions += 1
            self.hush()
            self._tell_news()
        if self._floor.acquire(blocking=False):
            try:
                if self._queue.next is self._command is not None:
                    self._serve()
                elif self._may_speak():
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
        if self.self_talk and not (self.listener and self.listener.hearing):
            interruptions = self._interruptions
            with interrupted_if(lambda: self._queue.waiting or self._stopping.is_set()):
                self._musing.think(self.settings)
            if self._interruptions != interruptions:  # a lesson may have been undone meanwhile
                self._musing.forget()
            self._speak()

    def _keep_watch(self) -> None:
        start, scene = self._clock(), self._watcher.scene
        rested = (
            self._pacer.may_work(start, THINKING_CREDIT) and start >= self._watching_rests_until
        )
        if (
            scene
            and rested
            and self.frame
            and self._pipeline.conversation.watches.is_due(scene.time)
        ):
            try:
                self._pipeline.keep_watch(scene)
            except Exception as error:  # whatever a model does, it rests and tries again
                self._warn("watch", f"Could not test a watch: {error}")
                self._watching_rests_until = self._clock() + FIRST_PAUSE
            self._pacer.worked(self.settings, start, self._clock())

    def _snapshot(self) -> TimedFrame | None:
        latest = self._watcher.latest
        return latest if latest and self._clock() - latest.time <= max_age(self.settings) else None

    def _reply(
        self, request: Request, snapshot: TimedFrame | None, then: Scene | None, interruptions: int
    ) -> Turn:
        spoken: list[str] = []

        def say(sentence: str) -> None:
            spoken.append(sentence)
            self.gate.said(" ".join(spoken))
            self._say(sentence, "person")

        def interrupted() -> bool:
            return self._interruptions != interruptions or self._stopping.is_set()

        scene = self._musing.scene_of(snapshot, then) if snapshot else None
        turn = self._pipeline.conversation.reply(request, scene, Audience(say, interrupted))
        self._obey(turn.intent)
        frame = snapshot.frame if snapshot else None
        if scene and frame and turn.exchange.stamp_ns in (0, scene.frame.stamp_ns):
            # The models may have had an earlier frame that shows just the same.
            stamped = replace(turn.exchange, source=frame.source, stamp_ns=frame.stamp_ns)
            turn = replace(turn, exchange=stamped)
        self._announce(turn.exchange, frame, turn.invites, spoken=bool(spoken))
        if turn.intent == "resume":
            self._pacer.attend(-math.inf)
        return turn

    def _obey(self, intent: Intent) -> None:
        """To "talk again" a muted robot goes back to how it was, and another to all its talk."""
        store = self._pipeline.store
        if intent == "fewer" or (intent == "resume" and not store.muted):
            self.settings = replace(self.settings, chatter="events" if intent == "fewer" else "all")
            self.on_chatter(self.settings.chatter)
        if intent in ("quiet", "fewer", "resume"):
            store.muted = intent == "quiet"
            self.hush()

    def _raise_the_alarm(self, turn: Turn) -> Future[Turn]:
        """On the caller's thread, so that it waits for no thought, no queue and no disk."""
        if frame := self.frame:
            stamped = replace(turn.exchange, source=frame.source, stamp_ns=frame.stamp_ns)
            turn = replace(turn, exchange=stamped)
        self._interruptions += 1
        self.hush()
        self._announce(turn.exchange, None)
        self.attend()
        self._pipeline.store.note(turn.exchange, None)
        done: Future[Turn] = Future()
        done.set_result(turn)
        return done

    def _serve(self) -> None:
        self._musing.forget()
        start, self._replying = self._clock(), True
        self._queue.run_next()
        self._replying = False
        self._pacer.worked(self.settings, start, self._clock())
        self._musing.seconds += self._clock() - start

    def _may_speak(self) -> bool:
        if (self._speaker and self._speaker.busy) or (self.listener and self.listener.hearing):
            self._pacer.heard(self._clock())
            return False
        waiting = self._queue.waiting or self._stopping.is_set()
        due = self._clock() >= self._pacer.speak_at(self.settings)
        return due and not waiting

    def _speak(self) -> None:
        with self._floor:
            if not self._may_speak() or self._tell_news() or not self.self_talk:
                return
            if self._ask_for_help():
                return
            if remark := self._musing.take(self.settings):
                self._pipeline.note(*remark)
                self._announce(*remark)

    def _tell_news(self) -> bool:
        now = self._clock()
        since = now - max_age(self.settings) if self.self_talk else math.inf
        if told := self._pipeline.talker.tell_news(since, now - PRESENT):
            self._pipeline.note(*told)
            self._announce(*told, invites=told[0].cause in URGENT)
        return told is not None

    def _ask_for_help(self) -> bool:
        scene = self._watcher.scene
        if not (self.settings.ask_for_help and self._is_aloud("view") and scene and self.frame):
            return False
        if plea := self._pipeline.conversation.request_help(scene):
            self._announce(plea, scene.frame, invites=True)
        return plea is not None

    def _announce(
        self, exchange: Exchange, frame: Frame | None, invites: bool = False, spoken: bool = False
    ) -> None:
        if self._stopping.is_set():
            raise SelfTalkError(STOPPED)
        self._exchanges += 1
        self._pacer.heard(self._clock())
        if invites:
            self.attend()
        self.gate.said(exchange.utterance, invites)
        self._publish(exchange, frame)
        if not spoken:
            self._say(exchange.utterance, exchange.cause)

    def _say(self, text: str, cause: Cause) -> None:
        if self._is_aloud(cause):
            self.on_utterance(text)
            if self._speaker and self.settings.speak:
                self._speaker.say(text)

    def _is_aloud(self, cause: Cause) -> bool:
        if cause in URGENT or self._pipeline.store.muted:
            return cause in URGENT
        night = hours.include(self.settings.quiet_hours, datetime.now().time())
        return is_wanted(cause, "off" if night else self.settings.chatter)

    def _report_failure(self, outcome: Future[Turn]) -> None:
        if error := outcome.exception():
            self._warn("heard", f"Could not reply to what was heard: {error}")

    def _repeat(self, job: Callable[[], None], interval: float) -> None:
        while not self._stopping.wait(interval):
            try:
                job()
            except Exception as error:  # a dead thread would leave a node that looks alive
                if not self._stopping.is_set():
                    self._warn(job.__name__, f"Carrying on after {type(error).__name__}: {error}")
