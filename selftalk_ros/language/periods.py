"""The period that a question is about, such as "yesterday evening" or "in the last two hours"."""

from __future__ import annotations

import math
import re
from datetime import datetime, timedelta

from selftalk_ros.language.numbers import in_digits, number
from selftalk_ros.language.parameters import LANGUAGE

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PARTS = {"morning": (4, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (20, 30)}
"""Hours from the midnight with which the day began."""
_UNITS = {"second": 1 / 60, "sec": 1 / 60, "minute": 1, "min": 1, "hour": 60, "hr": 60}
_UNITS |= {"day": 1440, "week": 10_080, "fortnight": 20_160, "month": 43_830, "year": 525_960}
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "quarters": 0.25}
_LONGEST = 100 * 365 * 24 * 60  # minutes

_PART = f"(?P<part>{'|'.join(_PARTS)})"
_DAY = f"(?P<day>today|yesterday|{'|'.join(_WEEKDAYS)})"
_UNIT = rf"({'|'.join(_UNITS)})s?\b"
_WORD = rf"(?:\d+(?:[.,/]\d+)?|(?:an?|and|of|few|several|couple|dozen|{'|'.join(_FRACTIONS)})\b)"
# "25 minutes", "an hour and a half", "1 hour 20 minutes"
_LENGTH = rf"(?P<length>(?:(?:{_WORD}[ -]?){{0,6}}{_UNIT} ?){{1,3}}(?:and a (?:half|quarter) ?)?)"
_FORMS = [
    re.compile(rf"\b(?P<since>since )?{form}\b(?!['’]s)")
    for form in (
        rf"(?:(?:in|within|over|during|for) )?(?:the (?:last|past)|(?:last|past)(?= \d)) {_LENGTH}",
        rf"{_LENGTH}(?P<ago>ago)",
        rf"(?:on |last )?{_DAY}(?: {_PART})?",
        rf"(?:this |(?P<last>last )|to(?=night)){_PART}",
        r"(?:this|(?P<last>last)) (?P<week>week)",
    )
]


def find(text: str) -> str:
    """The words that name a period, in lower case, or ""."""

    def named(words: list[str]) -> str:
        return match[0].strip() if (match := _search(" ".join(words))) else ""

    words = re.findall(r"\w+(?:[.,/'’-]\w+)*", text.lower())
    if not (period := named(words)):
        return ""
    while named(words[1:]) == period:
        del words[0]
    while named(words[:-1]) == period:
        del words[-1]
    return " ".join(words)


def limits(period: str, now: datetime) -> tuple[datetime, datetime] | None:
    """When it began and ended, in local time. What is still going on ends `now`."""
    if not (match := _search(period)):
        return None
    said = match.groupdict()
    start, end = _counted(said, now) if "length" in said else _by_calendar(said, now)
    return start, now if said["since"] else min(end, now)


def _search(text: str) -> re.Match[str] | None:
    # To text2num, the unit "second" is an ordinal.
    text = in_digits(re.sub(r"\bsecond(?=s?\b)", "sec", " ".join(text.lower().split())))
    return next(filter(None, (form.search(text) for form in _FORMS)), None)


def _counted(said: dict[str, str], now: datetime) -> tuple[datetime, datetime]:
    *parts, rest = re.split(rf"(?<![a-z]){_UNIT}", said["length"])
    counts, units = parts[::2], [_UNITS[unit] for unit in parts[1::2]]
    minutes = sum(_count(count) * unit for count, unit in zip(counts, units, strict=True))
    minutes += _count(rest) * units[-1] if rest.strip() else 0
    length = timedelta(minutes=min(minutes, _LONGEST))
    if "ago" not in said:
        return now - length, now
    return now - length * (1 + LANGUAGE.roughly), now - length * (1 - LANGUAGE.roughly)


def _count(words: str) -> float:
    """ "2 and a half", "3 quarters of an" or "a few". No words at all are one."""
    terms = [each for each in words.split("and") if each.strip()]
    return sum(math.prod(map(_factor, re.findall(_WORD, term))) for term in terms) if terms else 1


def _factor(word: str) -> float:
    if word[0].isdigit():
        above, _, below = re.sub(r",(?=\d{3}$)", "", word).replace(",", ".").partition("/")
        return min(float(above), _LONGEST) / (min(float(below or 1), _LONGEST) or 1)
    vague = word in ("few", "several")
    return LANGUAGE.few if vague else _FRACTIONS.get(word) or number(word) or 1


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
