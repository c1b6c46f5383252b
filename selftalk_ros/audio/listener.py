"""Listens on the microphone, and passes on the words that are meant for the robot."""

from __future__ import annotations

import atexit
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from selftalk_ros.audio.activity import CHUNK_SECONDS, Segmenter, Utterance
from selftalk_ros.audio.errors import MicrophoneError
from selftalk_ros.audio.gate import Gate, Heard
from selftalk_ros.audio.microphone import Microphone
from selftalk_ros.audio.recognition import NAME_PAUSE, recognise
from selftalk_ros.core.errors import SelfTalkError, Warn
from selftalk_ros.core.settings import Settings

if TYPE_CHECKING:
    from selftalk_ros.models.transcriber import Transcriber

MOST_WAITING = 3  # utterances; the oldest is dropped
RETRY_SECONDS = 1.0
STEADY_SECONDS = 1.0
"""A microphone that has worked for so long has recovered, and its next fault is warned of."""
ONSET_SECONDS = 1.5
"""Its own voice is heard this soon after the speaker has been given a sentence."""
REVERBERATION_SECONDS = 0.3
BACKGROUND_SECONDS, BACKGROUND_MEMORY = 15.0, 60.0
"""So much speech for others, within so long, is a television: the robot stops waiting for it."""


class Listener:
    """`on_heard` is called on a thread of its own. `speaking` says whether the robot is.

    `fault` is why it cannot hear, or None. It warns once of a fault, and keeps trying.
    """

    def __init__(
        self,
        settings: Settings,
        transcriber: Transcriber,
        gate: Gate,
        on_heard: Callable[[Heard], object],
        speaking: Callable[[], bool],
        warn: Warn,
    ) -> None:
        self.fault: str | None = None
        self._device, self._transcriber, self._gate = settings.microphone, transcriber, gate
        self._on_heard, self._speaking, self._warn = on_heard, speaking, warn
        self._segmenter = Segmenter()
        self._closed = threading.Event()
        self._changed = threading.Condition()
        self._waiting: deque[tuple[Utterance, bool]] = deque(maxlen=MOST_WAITING)
        self._talking = self._working = False
        self._spoke_from = self._spoke_until = -math.inf
        self._overheard: deque[tuple[float, float]] = deque(maxlen=64)  # when, and how long
        self._threads = [
            threading.Thread(target=job, name=name, daemon=True)
            for name, job in (("microphone", self._record), ("transcriber", self._transcribe))
        ]

    @property
    def hearing(self) -> bool:
        """Whether someone who may be addressing the robot is talking, or being transcribed."""
        with self._changed:
            if not (self._talking or self._working or self._waiting):
                return False
            since = time.monotonic() - BACKGROUND_MEMORY
            background = sum(seconds for ended, seconds in self._overheard if ended > since)
        return background < BACKGROUND_SECONDS or self._gate.open

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._waiting.clear()
            self._changed.notify_all()
        for thread in self._threads:
            if thread.is_alive():
                thread.join(2)
            if thread.is_alive():  # Python aborts if it exits in the midst of a transcription.
                atexit.register(thread.join, 30)

    def _record(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(Microphone(self._device)) as microphone:
                    self._follow(microphone)
            except (MicrophoneError, OSError) as error:
                self._report(str(error))
                self._take(self._segmenter.finish())
                self._closed.wait(RETRY_SECONDS)

    def _follow(self, microphone: Microphone) -> None:
        opened, spoke, own_voice = time.monotonic(), False, False
        while not self._closed.is_set():
            chunks = microphone.read(0.5)
            now, speaks = time.monotonic(), self._speaking()
            if speaks and not spoke:
                self._spoke_from = now
            if speaks or spoke:
                self._spoke_until = now
            spoke = speaks
            if not chunks and now > self._segmenter.ended + 1:  # a source that sends no silence
                self._take(self._segmenter.finish())
            for behind, chunk in enumerate(chunks, 1 - len(chunks)):
                stamp = now + behind * CHUNK_SECONDS
                was_own, own_voice = own_voice, stamp < self._spoke_until + REVERBERATION_SECONDS
                if was_own and not own_voice and not self._segmenter.in_speech:
                    self._take(self._segmenter.finish())  # or a quick reply would be joined to it
                self._take(self._segmenter.feed(chunk, stamp))
            if chunks and now > opened + STEADY_SECONDS:
                self._report(microphone.doubt)

    def _take(self, utterance: Utterance | None) -> None:
        """Queues an utterance, unless it began and ended with the robot's own."""
        silent_from = self._spoke_until + REVERBERATION_SECONDS
        with self._changed:
            self._talking = self._segmenter.in_utterance and self._segmenter.ended > silent_from
            if utterance:
                onset = utterance.began - self._spoke_from
                if not (0 <= onset <= ONSET_SECONDS and utterance.ended <= silent_from):
                    overlaps = utterance.began < silent_from and utterance.ended > self._spoke_from
                    self._waiting.append((utterance, overlaps))
                    self._changed.notify_all()

    def _transcribe(self) -> None:
        greeting, failed = None, False
        while True:
            with self._changed:
                self._working = greeting is not None
                self._changed.wait_for(
                    lambda: self._waiting or self._closed.is_set(), NAME_PAUSE if greeting else None
                )
                if self._closed.is_set():
                    return
                if greeting and self._talking and not self._waiting:
                    continue
                waiting, self._working = self._waiting.popleft() if self._waiting else None, True
            try:
                heard, greeting = self._recognise(*waiting) if waiting else greeting, None
                if heard and heard.name_only and waiting:
                    greeting = heard
                elif heard and not self._closed.is_set():
                    self._on_heard(heard)
                failed = False
            except Exception as error:  # The next utterance may fare better.
                if not failed:
                    known = isinstance(error, SelfTalkError | RuntimeError)
                    self._warn(f"An utterance was lost: {error if known else type(error).__name__}")
                failed = True

    def _recognise(self, utterance: Utterance, over_own_voice: bool) -> Heard | None:
        heard = recognise(utterance, self._transcriber, self._gate, over_own_voice)
        with self._changed:
            if heard and heard.called:
                self._overheard.clear()
            elif not heard and not over_own_voice:
                self._overheard.append((utterance.ended, utterance.ended - utterance.began))
        return heard

    def _report(self, fault: str | None) -> None:
        new, self.fault = not self.fault, fault
        if fault and new and not self._closed.is_set():
            self._warn(fault)
