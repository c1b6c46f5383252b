"""When the companion may next work and speak. Times are passed in, as steady seconds."""

from __future__ import annotations

import math
import threading

from selftalk_ros.core.settings import Settings
from selftalk_ros.runtime.parameters import PACE


class Pacer:
    """The watching and the thinking thread share it, and so share one duty cycle."""

    def __init__(self) -> None:
        self._quiet_since = self._rested_at = self._attended_at = -math.inf
        self.has_company = False
        """Someone is in view, so that what they do matters more than the furniture."""
        self._lock = threading.Lock()

    def worked(self, settings: Settings, start: float, end: float) -> None:
        with self._lock:
            self._rested_at = max(self._rested_at, start) + (end - start) / settings.duty_cycle

    def may_work(self, now: float, credit: float) -> bool:
        return now >= self._rested_at - credit

    def heard(self, now: float) -> None:
        """A remark was made, or someone is still talking, at this time."""
        self._quiet_since = now

    def attend(self, now: float) -> None:
        """It has just replied or asked, or someone is typing, so more words may be on their way."""
        self._attended_at = now

    def speak_at(self, settings: Settings, news: bool) -> float:
        return self._quiet_since + settings.min_gap * (PACE.news_gap if news else 1)

    def muse_at(self, settings: Settings) -> float:
        wait = min(PACE.reply_gaps * settings.min_gap, PACE.longest_wait)
        pause = max(settings.min_gap, self.has_company * wait / 2)
        return max(self._quiet_since + pause, self._attended_at + wait)
