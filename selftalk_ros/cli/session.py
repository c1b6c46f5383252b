"""The work of `selftalk chat`: words in from stdin, a microphone or files, and replies out."""

from __future__ import annotations

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

import click

from selftalk_ros.audio.calling import without_call
from selftalk_ros.audio.gate import GREETING, Gate, Heard
from selftalk_ros.cli.output import Output, note, progress, warn
from selftalk_ros.cli.signals import patience
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import LONGEST
from selftalk_ros.geometry.rotation import upright
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.runtime import loading
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.recording import scenes_of
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.sources.streams import Source
from selftalk_ros.talk.chatting import Audience
from selftalk_ros.talk.conversation import Conversation
from selftalk_ros.talk.request import Request, Turn, reply_to

if TYPE_CHECKING:
    from selftalk_ros.audio.listener import Listener
    from selftalk_ros.models.transcriber import Transcriber

WAITING = 100  # lines that are read ahead
FIRST_FRAME = 30.0  # seconds to wait for a camera's first picture


class Session:
    """About one scene that stays as it is, or about none."""

    _conversation: Conversation

    def __init__(self, settings: Settings, output: Output) -> None:
        self.failures = 0
        """Sentences that it could not reply to, as when a server is down."""
        self._settings = settings
        self._output = output
        self._gate = Gate(settings)
        self._scene: Scene | None = None
        self._settle: Callable[[], None] = lambda: None
        self._listener: Listener | None = None
        self._quiet = False
        # The main thread acts for the others, so that a fault or a closed pipe ends the command.
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue(WAITING)

    def open(self, store: MemoryStore, source: Source | None) -> None:
        if source is None:
            self._conversation = Conversation(None, store, load_parser())
        else:
            pipeline = loading.load_pipeline(self._settings, store, warn, note, asker=False)
            self._conversation, self._settle = pipeline.conversation, pipeline.settle
            self._look(pipeline, source)
        self._conversation.settings = self._settings

    def close(self) -> None:
        if self._listener:
            self._listener.close()

    def hear_files(self, paths: Iterable[str]) -> None:
        from selftalk_ros.audio.files import hear_file

        transcriber = self._transcriber()
        for path in paths:
            for heard in hear_file(path, transcriber, self._settings):
                self._reply(heard)

    def run(self) -> None:
        """Until stdin ends or, while it listens, until it is interrupted."""
        if self._settings.listen:
            self._listen()
            note(f'Listening. Call it "{self._settings.name}". Ctrl-C ends the chat.')
        elif sys.stdin.isatty():
            note("Say something. Ctrl-D ends the chat.")
        if self._listener or isinstance(self, LiveSession):
            threading.Thread(target=self._read_ahead, name="stdin", daemon=True).start()
            for job in iter(self._jobs.get, None):
                job()
        else:
            with click.open_file("-", encoding="utf-8-sig", errors="replace") as lines:
                for heard in self._typed(lines):
                    self._reply(heard)

    def _look(self, pipeline: Pipeline, source: Source) -> None:
        """A recording is watched in silence, and the talk is about the last that could be seen."""
        with closing(source.frames()) as frames:
            if source.kind == "image":
                self._scene = pipeline.look(upright(next(frames), self._settings.rotate))
                return
            counted = progress(frames, source.count, "frame")
            for scene in scenes_of(pipeline, counted, self._settings, warn):
                if self._scene is None or not scene.flaw:
                    self._scene = scene

    def _reply(self, heard: Heard) -> None:
        if not heard.called and not self._conversation.understands(heard.words):
            return
        request = None
        try:
            turn = self._tell(request := Request(heard.words))
        except SelfTalkError as error:
            self.failures += request is not None  # to refuse a bad line is to reply to it
            turn = Turn(reply_to(heard.words[:LONGEST], str(error), None), "other")
        if turn.failure not in ("", turn.exchange.utterance):
            self.failures += turn.stock
            warn(turn.failure)
        self._output.show(turn.exchange, heard=heard.text[:LONGEST], intent=turn.intent)
        self._speak(turn)

    def _tell(self, request: Request) -> Turn:
        turn = self._conversation.reply(request, self._scene, Audience(self._say))
        self._settle()
        return turn

    def _speak(self, turn: Turn) -> None:
        self._quiet = turn.intent == "quiet" or (self._quiet and turn.intent != "resume")
        self._gate.said(turn.exchange.utterance, turn.invites)
        if not (turn.stock and turn.exchange.answer):  # a chat model's has been said already
            self._say(turn.exchange.utterance, turn.intent == "distress")
        if self._output.speaker:
            self._output.speaker.wait()

    def _say(self, text: str, urgent: bool = False) -> None:
        if self._output.speaker and (urgent or not self._quiet):
            self._output.speaker.say(text)

    def _typed(self, lines: Iterable[str]) -> Iterator[Heard]:
        for line in filter(None, map(str.strip, lines)):
            words = without_call(line, self._settings.name) if len(line) <= LONGEST else None
            yield Heard(line if words is None else words or GREETING, line, called=True)

    def _read_ahead(self) -> None:
        # Python aborts at its exit if a thread is still reading sys.stdin itself.
        with open(os.dup(0), encoding="utf-8-sig", errors="replace") as lines:
            for heard in self._typed(lines):
                self._hear(heard)
        if not self._listener:
            self._jobs.put(None)

    def _hear(self, heard: Heard) -> None:
        self._jobs.put(partial(self._reply, heard))

    def _listen(self) -> None:
        from selftalk_ros.audio.listener import Listener

        speaker = self._output.speaker
        self._listener = Listener(
            self._settings,
            self._transcriber(),
            self._gate,
            self._hear,
            lambda: bool(speaker and speaker.busy),
            warn,
        )
        self._listener.start()

    def _transcriber(self) -> Transcriber:
        from selftalk_ros.models.device import choose_device
        from selftalk_ros.models.transcriber import load_transcriber

        return load_transcriber(choose_device(self._settings.device, warn))


class LiveSession(Session):
    """About a camera, with the node's own companion. At a terminal it also talks to itself."""

    _companion: Companion | None = None
    _camera: threading.Thread | None = None

    def close(self) -> None:
        super().close()
        if self._companion:
            self._companion.stop(patience())
        if self._camera:
            self._camera.join(patience())

    def _look(self, pipeline: Pipeline, source: Source) -> None:
        companion = Companion(pipeline, self._settings, self._output.speaker, self._said, warn)
        companion.self_talk = sys.stdin.isatty()
        self._companion, self._gate = companion, companion.announcer.gate
        companion.start()
        camera = threading.Thread(target=self._film, args=(source, companion), daemon=True)
        camera.start()
        self._camera = camera
        deadline = time.monotonic() + FIRST_FRAME
        while companion.frame is None and camera.is_alive() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _film(self, source: Source, companion: Companion) -> None:
        try:
            with closing(source.frames()) as frames:
                for frame in takewhile(lambda _: not companion.announcer.closed, frames):
                    companion.offer(Capture(frame.pixels.view, frame.source, frame.stamp_ns))
        except SelfTalkError as error:
            self._jobs.put(partial(_raise, error))

    def _said(self, exchange: Exchange, _: Frame | None) -> None:
        if exchange.cause not in ("person", "distress"):
            self._jobs.put(partial(self._output.show, exchange))

    def _tell(self, request: Request) -> Turn:
        return (
            self._companion.submit(request).result() if self._companion else super()._tell(request)
        )

    def _speak(self, turn: Turn) -> None:
        """The companion has begun to."""
        if self._output.speaker:
            self._output.speaker.wait()

    def _listen(self) -> None:
        super()._listen()
        if self._companion:
            self._companion.listener = self._listener


def _raise(error: Exception) -> None:
    raise error
