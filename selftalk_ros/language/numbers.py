"""Numbers, from words and into words."""

from __future__ import annotations

import re

from text_to_num import alpha2digit

from selftalk_ros.language.inflection import ENGLISH

MOST_SPELT = 20  # larger numbers are written in digits
_QUANTITIES = {"none": 0, "no": 0, "single": 1, "couple": 2, "pair": 2, "dozen": 12}


def in_digits(text: str) -> str:
    """ "twenty five chairs" becomes "25 chairs"."""
    return str(alpha2digit(text.encode(errors="replace").decode(), "en", 0))


def number(text: str, vague: bool = True) -> int | None:
    """The one number in "three", "3 chairs" or, if it may be `vague`, "a couple"."""
    words = re.findall(r"\w+(?:\.\d+)?", in_digits(text.lower()))
    found = [int(word) for word in words if word.isdecimal()]
    found += [_QUANTITIES[word] for word in words if vague and word in _QUANTITIES]
    return found[0] if len(found) == 1 else None


def number_word(count: int) -> str:
    return str(ENGLISH.number_to_words(str(count))) if 0 <= count <= MOST_SPELT else str(count)
