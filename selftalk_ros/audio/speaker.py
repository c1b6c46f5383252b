"""Says sentences in order, without ever making its caller wait or fail."""

from __future__ import annotations

import threading
import time
from collections import deque

from selftalk_ros.audio.errors import SpeechError, StuckError
from selftalk_ros.audio.process import SpeechProcess
from selftalk_ros.core.errors import Warn
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import one_line

MAX_WAITING = 8
MAX_CHARACTERS = 1000
REST_SECONDS = 60.0
"""Sentences are dropped for so long after it sticks twice running, so talk keeps its pace."""


class Speaker:
    """Safe to use from any thread. New `settings` apply from the next sentence.

    `fault` is why the latest sentence was not heard, or None. Each new fault is warned of once.
    """

    def __init__(self, settings: Settings, warn: Warn) -> None:
        self.settings = settings
        self.fault: str | None = None
        self._warn = warn
        self._changed = threading.Condition()
        self._waiting: deque[str] = deque(maxlen=MAX_WAITING)
        self._speaking = self._hushed = self._closed = self._was_stuck = False
        self._rest_until = 0.0
        self._process: SpeechProcess | None = None
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        """True from `say` until the last sound has ended."""
        with self._changed:
            return self._speaking or bool(self._waiting)

    def warm_up(self) -> None:
        """Starts the speech process ahead of the first sentence."""
        with self._changed:
            if not self._thread and not self._closed:
                self._thread = threading.Thread(target=self._run, name="speaker", daemon=True)
                self._thread.start()

    def say(self, text: str) -> None:
        """Queues a sentence. When too many wait, the oldest is dropped."""
        # espeak takes control characters as commands, and stops at a NUL.
        text = one_line(text[:MAX_CHARACTERS])
        with self._changed:
            if text and not self._closed and time.monotonic() >= self._rest_until:
                self._waiting.append(text)
                self.warm_up()
                self._changed.notify_all()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for silence. False if the time ran out first."""
        with self._changed:
            return self._changed.wait_for(lambda: not self.busy, timeout)

    def hush(self) -> None:
        """Cuts off the sentence being said and drops those that wait."""
        with self._changed:
            self._waiting.clear()
            if self._speaking:
                self._hushed = True
                if self._process:
                    self._process.kill()
            self._changed.notify_all()

    def close(self) -> None:
        """Falls silent for good, and ends the speech process."""
        with self._changed:
            self._closed = True
            self.hush()
        if self._thread:
            self._thread.join(2)

    def _run(self) -> None:
        self._attempt("")
        while text := self._next():
            self._attempt(text)
        if self._process:
            self._process.close()

    def _next(self) -> str | None:
        with self._changed:
            self._speaking = self._hushed = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._waiting or self._closed)
            self._speaking = not self._closed
            return None if self._closed else self._waiting.popleft()

    def _attempt(self, text: str) -> None:
        """Says the text, in a new process if need be. With no text it only starts the process."""
        try:
            with self._changed:
                if not (self._process and self._process.alive):
                    ended, self._process = self._process, SpeechProcess()
                    if ended:
                        ended.close()
                if self._hushed or not text:
                    return
            self._process.say(text, self.settings)
            self.fault, self._was_stuck = None, False
        except (SpeechError, OSError) as error:
            if not self._hushed:
                self._report(error)

    def _report(self, error: Exception) -> None:
        stuck = isinstance(error, StuckError)
        if stuck and self._was_stuck:
            with self._changed:
                self._rest_until = time.monotonic() + REST_SECONDS
                self._waiting.clear()
        self._was_stuck = stuck
        known = isinstance(error, SpeechError)
        fault = str(error) if known else f"The speech process does not start: {error}."
        if fault != self.fault:
            self.fault = fault
            self._warn(fault)
