"""A stretch of each day, as people type it: "22:00-07:00", "22-7" or "10pm to 7am"."""

from __future__ import annotations

import re
from datetime import time

from selftalk_ros.core.errors import SettingError

_TIME = r"(\d\d?)(?:[:.h]?([0-5]\d))? *(am|pm)?"
_HOURS = re.compile(rf" *{_TIME} *(?:[-\u2013]|to) *{_TIME} *", re.IGNORECASE)


def parse(hours: str) -> tuple[time, time]:
    """Its start and its end."""
    groups = match.groups("") if (match := _HOURS.fullmatch(hours)) else ()
    ends = [groups[:3], groups[3:]] if groups else []
    # In "10-7am" the start may be in the morning or at night.
    if len({bool(half) for _, _, half in ends}) != 1 or any(
        int(hour) > (12 if half else 24) for hour, _, half in ends
    ):
        raise SettingError(f"quiet_hours must look like 22:00-07:00 or 10pm-7am, not {hours!r}")
    start, end = (
        time(int(hour) % (12 if half else 24) + 12 * (half.lower() == "pm"), int(minute or 0))
        for hour, minute, half in ends
    )
    return start, end


def include(hours: str, now: time) -> bool:
    """They may reach past midnight. Empty ones include no time."""
    if not hours:
        return False
    start, end = parse(hours)
    return start <= now < end if start <= end else not end <= now < start
