"""Times of day on a robot that may boot in 1970 and have its clock set later."""

from __future__ import annotations

import time
from datetime import datetime

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.text import validate_text
from selftalk_ros.language import periods
from selftalk_ros.memory.parameters import PARAMETERS

EARLIEST_NS = 1_577_836_800 * 10**9  # 2020: a clock that shows less has not been set
EVER = range(-(2**63), 2**63 - 1)  # all the nanoseconds that SQLite can hold


def known(time_ns: int) -> bool:
    """Whether the clock had been set by then."""
    return time_ns >= EARLIEST_NS


def age(time_ns: int) -> float | None:
    """Seconds since then, or None if either clock was wrong."""
    seconds = (time.time_ns() - time_ns) / 1e9
    return max(seconds, 0.0) if known(time_ns) and seconds >= -PARAMETERS.clock_skew else None


def local(time_ns: int) -> datetime | None:
    return datetime.fromtimestamp(time_ns / 1e9).astimezone() if known(time_ns) else None


def date(time_ns: int) -> str | None:
    """In ISO 8601 and local time, or None if the clock had not been set."""
    return when.isoformat(timespec="seconds") if (when := local(time_ns)) else None


def span(period: str) -> range:
    """The nanoseconds of "yesterday", say. All time if no period is named or the clock is unset."""
    now_ns = time.time_ns()
    now = datetime.fromtimestamp(now_ns / 1e9)
    if not (known(now_ns) and (limits := periods.limits(period, now))):
        return EVER
    start, end = (max(int(each.timestamp() * 1e9), EARLIEST_NS) for each in limits)
    return range(start, EVER.stop if limits[1] == now else end)


def span_named(words: str) -> range:
    """As `span`, for what a user has typed. It refuses words that name no period."""
    if not (period := words and periods.find(validate_text(words, "period"))) and words:
        raise SelfTalkError(
            f'{words!r} is no period. Try "today", "yesterday evening" or "the last two hours".'
        )
    return span(period)


class StepDetector:
    """Notices when the wall clock is set, by holding it against the time since the boot."""

    def __init__(self) -> None:
        self._boot_ns = _boot_ns()

    def step_ns(self) -> int:
        """By how much the clock has been set forward since the last call."""
        before, self._boot_ns = self._boot_ns, _boot_ns()
        step_ns = self._boot_ns - before
        return step_ns if abs(step_ns) >= PARAMETERS.clock_step * 1e9 else 0


def _boot_ns() -> int:
    return time.time_ns() - time.clock_gettime_ns(time.CLOCK_BOOTTIME)  # which counts a suspension
