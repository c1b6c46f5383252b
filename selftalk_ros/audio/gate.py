"""Decides which heard words are meant for the robot. Those that are not leave no trace."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from selftalk_ros.audio.calling import mentions, plain, without_call
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import LONGEST
from selftalk_ros.language.understanding import load_parser

FOLLOW_UP_SECONDS = 8.0
MOST_FOLLOW_UPS = 4
"""In a row without the name, so that a television cannot hold a conversation with it."""
RECOGNISER_SECONDS = 1.5
"""How long after a sentence has ended another recogniser delivers it."""
ECHO_SECONDS, ECHO_LIKENESS = 0.5, 0.75
"""Words that begin so soon after its own end are their echo if the letters are this alike."""
LATE_ECHO_SECONDS, LATE_ECHO_LIKENESS = 5.0, 0.81
"""And later, as through a slow link, if this share of them are its very words."""
CRY_SECONDS = 60.0
"""Between two cries for help that it takes without its name, as a television may repeat them."""
GREETING = "hello"


@dataclass(frozen=True)
class Heard:
    words: str
    """What to answer: the text less the name."""
    text: str
    called: bool
    """By its name, or by a cry for help. Other words may be meant for someone else."""
    name_only: bool = False
    """Nothing but the name was said, and `words` is a greeting."""
    cry: bool = False
    """It is a cry for help, and came without the name."""


class Gate:
    """Safe to use from any thread. New `settings` apply at once."""

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.monotonic) -> None:
        self.settings = settings
        self._clock = clock
        self._lock = threading.Lock()
        self._said: deque[tuple[str, float]] = deque(maxlen=16)  # each with when it ends
        self._open_from = self._open_until = -math.inf
        self._follow_ups = 0
        self._summoned = False
        self._cried_at = -math.inf

    @property
    def open(self) -> bool:
        """Whether words without the name would be taken now."""
        return self._clock() < self._open_until

    def said(self, text: str, invites: bool = False) -> None:
        """Tells it of a sentence that the robot begins. One that `invites` needs no name in reply.

        Its end is reckoned from the speaking rate, because another node may be the one to say it.
        """
        with self._lock:
            now = self._clock()
            ends = now + self._seconds_to_say(text)
            self._said.append((text, ends))
            if now > self._open_until + 4 * FOLLOW_UP_SECONDS:  # a new conversation
                self._follow_ups, self._summoned = 0, False
            if invites and self._follow_ups < MOST_FOLLOW_UPS:
                self._open_from = self._open_from if self.open else now
                self._open_until = ends + FOLLOW_UP_SECONDS

    def admit(
        self, text: str, began: float | None = None, over_own_voice: bool = False
    ) -> Heard | None:
        """The words, if they are for the robot. `began` is when the speech did, if known."""
        text = " ".join(text.split())
        if len(text) > LONGEST or not plain(text):
            return None
        with self._lock:
            now, name = self._clock(), self.settings.name
            if began is None:
                began, earliest = now, now - self._seconds_to_say(text) - RECOGNISER_SECONDS
            else:
                earliest = began
            own, earlier = (
                " ".join(each for each, ends in self._said if earliest < ends + seconds)
                for seconds in (ECHO_SECONDS, LATE_ECHO_SECONDS)
            )
            echo = _resembles(text, own) or _repeats(text, earlier)
            words = without_call(text, name)
            if words is not None:
                # An echo alone is not enough: a person may put its own question to it, by name.
                said_name = mentions(earlier, name)
                if (echo and said_name) or (over_own_voice and (echo or said_name)):
                    return None
                self._follow_ups, self._summoned = 0, not words
                self._open_from = began
                self._open_until = began if words else now + FOLLOW_UP_SECONDS
                return Heard(words or GREETING, text, called=True, name_only=not words)
            if echo:
                return None
            if over_own_voice or not self._open_from <= began < self._open_until:
                if now < self._cried_at + CRY_SECONDS or not load_parser().cries_for_help(text):
                    return None
                self._cried_at = now
                return Heard(text, text, called=True, cry=True)
            called, self._summoned = self._summoned, False
            self._follow_ups += 1
            self._open_until = began  # until it has replied
            return Heard(text, text, called)

    def _seconds_to_say(self, text: str) -> float:
        return 60 * len(text.split()) / self.settings.rate


def _resembles(text: str, own: str) -> bool:
    heard, said = plain(text), plain(own)
    if len(heard.split()) <= 2:  # "no" is no echo of "I don't know"
        return f" {heard} " in f" {said} "
    # "No, a red mug" is no echo of "A mug".
    compare = fuzz.partial_ratio if len(heard) < len(said) else fuzz.ratio
    return compare(heard, said) >= 100 * ECHO_LIKENESS


def _repeats(text: str, own: str) -> bool:
    heard = plain(text).split()
    same = LCSseq.similarity(heard, plain(own).split())
    return len(heard) > 2 and same >= LATE_ECHO_LIKENESS * len(heard)
