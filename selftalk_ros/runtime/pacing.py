"""When the companion may next work and speak. Times are passed in, as steady seconds."""

from __future__ import annotations

import math
import threading

from selftalk_ros.core.settings import Settings

PRESENT = 3.5  # seconds for which a frame or an event may be spoken of in the present tense
FIRST_PAUSE = 20.0  # seconds before the first further question about a still view; then it doubles
REPLY_GAPS, LONGEST_WAIT = 8, 15.0  # times min_gap, and seconds, left for a person to go on
THINK_AHEAD = 3.0  # seconds before a remark is due that a slow thought for it may begin
# Seconds of rest that may be owed to the duty cycle. Thinking may owe more, or the detector of a
# moving robot would never leave it any time.
WATCHING_CREDIT, THINKING_CREDIT = 2.0, 4.0


def max_age(settings: Settings) -> float:
    return settings.max_age or Settings.max_age


def retry_pause(failures: int) -> float:
    """Seconds before a view that has not changed is tried again, after so many faults in a row."""
    return FIRST_PAUSE * 2.0 ** min(failures - 1, 4)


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

    def speak_at(self, settings: Settings) -> float:
        return self._quiet_since + settings.min_gap

    def muse_at(self, settings: Settings) -> float:
        wait = min(REPLY_GAPS * settings.min_gap, LONGEST_WAIT)
        pause = max(settings.min_gap, self.has_company * wait / 2)
        return max(self._quiet_since + pause, self._attended_at + wait)
