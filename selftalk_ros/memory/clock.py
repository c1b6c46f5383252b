"""Times of day on a robot that may boot in 1970 and have its clock set later."""

from __future__ import annotations

import time
from datetime import datetime

from selftalk_ros.language import periods

EARLIEST_NS = 1_577_836_800 * 10**9  # 2020: a clock that shows less has not been set
STEP_NS = 5 * 10**9  # the wall clock has been set if it gains or loses this much at once
AHEAD = 60.0  # seconds by which two computers' clocks may differ
EVER = range(-(2**63), 2**63 - 1)  # all the nanoseconds that SQLite can hold

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def known(time_ns: int) -> bool:
    """Whether the clock had been set by then."""
    return time_ns >= EARLIEST_NS


def age(time_ns: int) -> float | None:
    """Seconds since then, or None if either clock was wrong."""
    seconds = (time.time_ns() - time_ns) / 1e9
    return max(seconds, 0.0) if known(time_ns) and seconds >= -AHEAD else None


def ago(time_ns: int) -> str:
    """Such as "5 minutes ago", or "earlier" if there is no telling."""
    if (seconds := age(time_ns)) is None:
        return "earlier"
    for unit, length in _UNITS:
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def span(period: str) -> range:
    """The nanoseconds of "yesterday", say. All time if no period is named or the clock is unset."""
    now_ns = time.time_ns()
    now = datetime.fromtimestamp(now_ns / 1e9)
    if not (known(now_ns) and (limits := periods.limits(period, now))):
        return EVER
    start, end = (max(int(each.timestamp() * 1e9), EARLIEST_NS) for each in limits)
    return range(start, EVER.stop if limits[1] == now else end)


class StepDetector:
    """Notices when the wall clock is set, by holding it against the time since the boot."""

    def __init__(self) -> None:
        self._boot_ns = _boot_ns()

    def step_ns(self) -> int:
        """By how much the clock has been set forward since the last call."""
        before, self._boot_ns = self._boot_ns, _boot_ns()
        return self._boot_ns - before if abs(self._boot_ns - before) >= STEP_NS else 0


def _boot_ns() -> int:
    return time.time_ns() - time.clock_gettime_ns(time.CLOCK_BOOTTIME)  # which counts a suspension
