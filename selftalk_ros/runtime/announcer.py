"""The way out for a live companion's words: all are published, and some are said aloud."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from selftalk_ros.audio.gate import Gate
from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core import hours
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Cause, Exchange, is_wanted
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import Intent
from selftalk_ros.core.scene import URGENT
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.runtime.pacing import Pacer
from selftalk_ros.runtime.request_queue import STOPPED


class Announcer:
    """Any thread may use it. Once it is `closed`, it refuses every exchange."""

    def __init__(
        self,
        store: MemoryStore,
        settings: Settings,
        speaker: Speaker | None,
        publish: Callable[[Exchange, Frame | None], None],
        pacer: Pacer,
        clock: Callable[[], float],
    ) -> None:
        self.gate = Gate(settings)
        """It is told each sentence, so that the microphone's echo of it is not replied to."""
        self.on_utterance: Callable[[str], None] = lambda text: None
        """Is given what is to be said aloud, for another node's voice."""
        self.on_chatter: Callable[[str], object] = lambda chatter: None
        """Is told when a person has changed that setting."""
        self.exchanges = 0
        self.closed = False
        self._store, self._speaker, self._publish = store, speaker, publish
        self._pacer, self._clock = pacer, clock
        self._cried = False  # since the voice was last silent

    @property
    def settings(self) -> Settings:
        return self.gate.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.gate.settings = settings
        if self._speaker:
            self._speaker.settings = settings

    @property
    def speaking(self) -> bool:
        return bool(self._speaker and self._speaker.busy)

    @property
    def answering_a_cry(self) -> bool:
        return self._cried and self.speaking

    def announce(
        self, exchange: Exchange, frame: Frame | None, invites: bool = False, spoken: bool = False
    ) -> None:
        """After one that `invites` a reply, the musing waits. A `spoken` one is only published."""
        if self.closed:
            raise SelfTalkError(STOPPED)
        self.exchanges += 1
        self._pacer.heard(self._clock())
        if invites:
            self.attend()
        self.gate.said(exchange.utterance, invites)
        self._publish(exchange, frame)
        if not spoken:
            self.say(exchange.utterance, exchange.cause)

    def say(self, text: str, cause: Cause) -> None:
        if self.is_aloud(cause):
            self._cried = cause == "distress" or self.answering_a_cry
            self.on_utterance(text)
            if self._speaker and self.settings.speak:
                self._speaker.say(text)

    def is_aloud(self, cause: Cause) -> bool:
        if cause in URGENT or self._store.muted:
            return cause in URGENT
        night = hours.include(self.settings.quiet_hours, datetime.now().time())
        return is_wanted(cause, "off" if night else self.settings.chatter)

    def obey(self, intent: Intent) -> None:
        """To "talk again" a muted robot goes back to how it was, and another to all its talk."""
        if intent == "fewer" or (intent == "resume" and not self._store.muted):
            self.settings = replace(self.settings, chatter="events" if intent == "fewer" else "all")
            self.on_chatter(self.settings.chatter)
        if intent in ("quiet", "fewer", "resume"):
            self._store.muted = intent == "quiet"
            self.hush()

    def attend(self, waiting: bool = True) -> None:
        """A person is typing or may be about to reply, so the musing waits; or no longer."""
        self._pacer.attend(self._clock() if waiting else -math.inf)

    def hush(self) -> None:
        if self._speaker:
            self._speaker.hush()
