"""Whether a value is the kind of answer that a question calls for."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from selftalk_ros.core.query import Attribute
from selftalk_ros.language import numbers
from selftalk_ros.language.understanding.tagger import Word

YES_OR_NO: tuple[Attribute, ...] = ("presence", "state")
# Any words may answer these, so nothing shows whether a remark was meant as an answer.
UNCHECKED: tuple[Attribute, ...] = ("text", "description", "owner", "time", "change", "other")
# There is no end to things and their kinds, so words of no known class may answer these.
OPEN: tuple[Attribute, ...] = ("identity", "kind")
_CLASSES: dict[Attribute, set[str]] = {
    "color": {"color"},
    "material": {"material"},
    "place": {"room"},
    "location": {"room", "thing"},
    "identity": {"thing", "person", "room"},
    "kind": {"thing", "material", "room"},
    "holding": {"thing", "person"},
    "wearing": {"thing"},
    "action": {"action"},
}


def head(words: Sequence[Word]) -> Word:
    """The word that a phrase is about: the last one before any "of" or other preposition."""
    content = [word for word in words if word.text not in (",", "?")] or list(words)
    for before, word in pairwise(content):
        if word.text in ("of", "with") or "position" in word.classes:
            return before
    return content[-1]


def is_position(words: Sequence[Word]) -> bool:
    return "position" in words[0].classes


def fits(attribute: Attribute, words: Sequence[Word]) -> bool:
    text = " ".join(word.text for word in words)
    if attribute in YES_OR_NO:
        return words[0].text in ("yes", "no")
    if attribute == "count":
        return numbers.number(text) is not None
    if attribute not in _CLASSES:
        return attribute in UNCHECKED and any(map(str.isalnum, text))
    if is_position(words):
        return attribute == "location" or (attribute == "place" and "room" in words[-1].classes)
    if "action" in words[0].classes and attribute == "action":
        return True
    return not _CLASSES[attribute].isdisjoint(head(words).classes)
