"""What the robot tells of a person, whom it only ever calls "a person".

It tells whether anyone is there, how many, where, and what they are doing, holding or wearing.
Whatever else is asked about a person is declined, so no list of forbidden words is needed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.understanding import values
from selftalk_ros.language.understanding.tagger import Reading, Word

TOLD = frozenset(
    [
        *("presence", "count", "location", "distance", "time", "change"),
        *("action", "holding", "wearing", "activity", "involving"),
    ]
)
_PRONOUNS = {"he": "the person", "she": "the person", "him": "the person", "his": "the person's"}
# For text that has not been through the tagger, which knows "nurse" and "pensioner" too.
_PLAIN_LABELS = re.compile(
    r"\b(?:(?:old|young|elderly|little) )*"
    r"(?:(?P<many>(?:wo)?men|boys|girls|ladies|guys|children|kids)"
    r"|(?:wo)?man|boy|girl|lady|guy|child|kid)\b",
    re.I,
)


def neutral(text: str) -> str:
    """ "an old man" becomes "a person", and "she" becomes "the person"."""
    text = _PLAIN_LABELS.sub(lambda match: "people" if match["many"] else "person", text)
    return _without_pronouns(text)


def _without_pronouns(text: str) -> str:
    text = re.sub(r"\b([Aa])n person", r"\1 person", text)
    text = re.sub(r"\bher\b(?= \w)", "his", text, flags=re.I)
    return re.sub(
        r"\b(?:he|she|him|his|her)\b",
        lambda match: _PRONOUNS.get(match[0].lower(), "the person"),
        text,
        flags=re.I,
    )


def reworded(reading: Reading) -> str:
    """The sentence with "person" or "people" for each label."""
    text = reading.text
    runs = [list(run) for is_label, run in groupby(reading.words, _is_label) if is_label]
    for run in filter(is_person, reversed(runs)):
        following = [word for word in reading.words if word.start >= run[-1].end][:1]
        if following and run[-1].tag == following[0].tag != "" and "thing" in following[0].classes:
            continue  # a baby monitor
        name = "people" if nouns.is_plural(run[-1].text) else "person"
        text = f"{text[: run[0].start]}{name}{text[run[-1].end :]}"
    return _without_pronouns(text)


def is_person(span: Sequence[Word]) -> bool:
    words = [word for word in span if word.text != "'s"]
    name = nouns.concept(" ".join(word.text for word in words))
    if name in ontology.current().known and name != PERSON and len(words) > 1:  # a vacuum cleaner
        return False
    return bool(words) and "person" in values.head(words).classes


def is_prying(reading: Reading) -> bool:
    """Whether a question asks more about a person than the robot tells."""
    attribute, subject, owner = reading.attribute, reading.span("subject"), reading.span("owner")
    if attribute == "personal":
        return True
    of_a_thing = not is_person(owner) and any("thing" in word.classes for word in owner)
    if not of_a_thing and any(map(_is_part, reading.spans("subject", "ground"))):
        return attribute not in ("holding", "wearing")
    if is_person(subject):
        head = values.head(subject)
        anyone = nouns.same_thing(head.text, PERSON)  # to be a visitor takes no judgement
        judged = attribute in ("presence", "count") and _is_label(head) and not anyone
        return judged or attribute not in TOLD
    # "Is that a nurse?"
    return attribute == "state" and any(_is_label(word) and not word.tag for word in reading.words)


def tactful_answer(query: Query, answer: Reading) -> str | None:
    """The answer as the robot may give it, or None if it says too much about a person."""
    about_a_person = query.subject in ("person", "people")
    # A state or "other" gets this far only if it asks what the person is doing.
    told = query.attribute in {*TOLD, "state", "other"}
    if query.attribute == "personal" or (about_a_person and not told):
        return None
    if query.attribute == "text":
        return answer.text
    words = answer.words
    if is_person(words) and not values.is_position(words) and "action" not in words[0].classes:
        return "people" if nouns.is_plural(values.head(words).text) else "person"
    if about_a_person:
        wanted = "identity" if query.attribute == "other" else query.attribute
        if values.head(words).classes & {"part", "trait"} or not values.fits(wanted, words):
            return None
    elif _is_part(words) and query.attribute == "identity":
        return None
    return reworded(answer)


def _is_label(word: Word) -> bool:
    return "label" in word.classes


def _is_part(span: Sequence[Word]) -> bool:
    """Whether it names a part of the body or a fact of a life, as "skin color" and "age" do."""
    words = [word for word in span if word.text not in ("color", "colour")]
    return bool(words) and "part" in values.head(words).classes
