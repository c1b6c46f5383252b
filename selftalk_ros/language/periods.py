"""The period that a question is about, such as "yesterday evening" or "in the last two hours"."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from selftalk_ros.language import nouns

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PARTS = {"morning": (4, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (20, 30)}
"""Hours from the midnight with which the day began."""
_UNITS = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_VAGUE = 3  # "a few"
_ROUGHLY = 0.5  # "an hour ago" may be so much more or less
_LONGEST = 100 * 365 * 24 * 60  # minutes

_PART, _UNIT = f"(?P<part>{'|'.join(_PARTS)})", f"(?P<unit>{'|'.join(_UNITS)})s?"
_COUNT = r"(?P<count>half an|(?:a )?couple of|a few|\w+)"
_DAY = f"(?P<day>today|yesterday|{'|'.join(_WEEKDAYS)})"
_FORMS = [
    re.compile(rf"\b(?P<since>since )?{form}\b(?!['’]s)", re.IGNORECASE)
    for form in (
        rf"(?:(?:in|within|over|during|for) )?the (?:last|past) (?:{_COUNT} )?{_UNIT}",
        rf"{_COUNT} {_UNIT} (?P<ago>ago)",
        rf"(?:on |last )?{_DAY}(?: {_PART})?",
        rf"(?:this |(?P<last>last )|to(?=night)){_PART}",
        r"(?:this|(?P<last>last)) (?P<week>week)",
    )
]


def find(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.search(text) for form in _FORMS)), None)


def limits(period: str, now: datetime) -> tuple[datetime, datetime] | None:
    """When it began and ended, in local time. What is still going on ends `now`."""
    if not (match := find(period.lower())):
        return None
    said = match.groupdict()
    start, end = _counted(said, now) if "unit" in said else _by_calendar(said, now)
    return start, now if said["since"] else min(end, now)


def _counted(said: dict[str, str], now: datetime) -> tuple[datetime, datetime]:
    words = (said["count"] or "one").removeprefix("a ")
    count = {"a": 1, "an": 1, "half an": 0.5}.get(words) or nouns.number(words[:12]) or _VAGUE
    length = timedelta(minutes=min(count * _UNITS[said["unit"]], _LONGEST))
    if "ago" not in said:
        return now - length, now
    return now - length * (1 + _ROUGHLY), now - length * (1 - _ROUGHLY)


def _by_calendar(said: dict[str, str], now: datetime) -> tuple[datetime, datetime]:
    today, day = now.replace(hour=0, minute=0, second=0, microsecond=0), said.get("day", "")
    if "week" in said:
        monday = today - timedelta(days=now.weekday() + 7 * bool(said["last"]))
        return monday, monday + timedelta(days=7)
    if day in _WEEKDAYS:
        back = (now.weekday() - _WEEKDAYS.index(day) - 1) % 7 + 1
    else:
        back = day == "yesterday" or bool(said.get("last"))
    midnight = today - timedelta(days=back)
    start, end = (midnight + timedelta(hours=h) for h in _PARTS.get(said["part"], (0, 24)))
    if start > now:  # "tonight", asked after midnight
        return start - timedelta(days=1), end - timedelta(days=1)
    return start, end
