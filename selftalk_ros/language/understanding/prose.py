"""Holds a chat model's sentences to the rules about people.

A sentence may say where someone is and what they are doing. One that says what they are is dropped.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from selftalk_ros.language import nouns
from selftalk_ros.language.understanding import people
from selftalk_ros.language.understanding.tagger import LONGEST, Reading, Word

_HEDGE = r"(?:\w+ly|not|'t|also|still|now|just|like|to|be|been) "
_LINK = r"(?:is|are|was|were|'s|'re|be|isn|aren|looks?|seems?|appears?|sounds?|has|have)"
_COMPLEMENT = re.compile(rf"(?<!\w){_LINK} (?:{_HEDGE})*(\S+)")
_CLAUSE_END = re.compile(r" , (?:and|but|so|while) ")
_AGE = re.compile(
    r"\b(?:years?.old|aged?|(?:their|his|her|your) (?:\w+ )?(?:\w+ties|\d0s|teens))\b"
)
_LOOKS = re.compile(r"\byou (?:don 't )?(?:look|seem|appear|sound)\b(?! (?:at|for|in|on|under)\b)")
_YOU_ARE = re.compile(r"(?<!if )(?<!when )\byou (?:are|'re|\w+ be) ")
_NAMING = re.compile(r"(?i:\b(?:that|this|it)(?: is|'s| \w+ be| looks like)) [A-Z]\w+(?! [a-z])\b")
_ADVICE = re.compile(r"(?<!is )(?<!'s )(?<!be )(?<!like )(?<!i see )(?<!are )\b(?:an?|your) $")
_ADVISERS = ("doctor", "nurse", "pharmacist", "dentist", "vet", "plumber", "electrician", "expert")
_PLACES = nouns.PREPOSITIONS - {"around", "from", "of", "over", "under"}  # "over forty"
_TOLD = _PLACES | {"here", "there", "gone", "left", "come", "back", "seen", "visible", "seated"}


def tactful(reading: Reading, company: bool) -> str | None:
    """The sentence as the robot may say it, or None. With `company`, someone is in view."""
    if reading.likeliest() == "foreign" or not reading.words:
        return reading.text
    words = [
        replace(word, classes=frozenset()) if _is_an_adviser(word, reading.text) else word
        for word in reading.words
    ]
    if len(words) >= LONGEST - 1:  # the rest has not been read
        reading = replace(reading, text=reading.text[: words[-1].end])
    named = company and _NAMING.search(reading.text)
    if named or _judges_the_listener(words) or _describes_someone(words, reading.text, company):
        return None
    text = people.reworded(replace(reading, words=words))
    return text[:1].upper() + text[1:]


def _judges_the_listener(words: Sequence[Word]) -> bool:
    plain = _joined(words)
    telling = any(word.classes & {"trait", "label", "number"} for word in words)
    return bool(
        _LOOKS.search(plain) or (_YOU_ARE.search(plain) and (telling or _AGE.search(plain)))
    )


def _describes_someone(words: Sequence[Word], text: str, company: bool) -> bool:
    for at, word in enumerate(words):
        vague = word.text in ("they", "them", "their")
        if vague and (not company or any("thing" in each.classes for each in words[:at])):
            continue
        if vague or word.classes & {"person", "label"}:
            clause = _CLAUSE_END.split(_joined(words[at:]))[0]
            told = all(e in _TOLD or e.endswith("ing") for e in _COMPLEMENT.findall(clause))
            bodily = any(e.classes & {"trait", "part"} and "hand" not in e.text for e in words)
            origin = at and "label" in word.classes and text[word.start].isupper()
            if bodily or origin or not told or _AGE.search(_joined(words)):
                return True
    return False


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _is_an_adviser(word: Word, text: str) -> bool:
    """To send someone to a doctor is no guess at who is there."""
    return word.text in _ADVISERS and _ADVICE.search(text[: word.start].lower()) is not None
