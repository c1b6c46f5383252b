"""A person's words as the robot must say them back: "my keys" are "your keys"."""

from __future__ import annotations

from selftalk_ros.core.query import Lesson
from selftalk_ros.language import nouns

_TURNED = {"my": "your", "our": "your", "your": "my", "mine": "yours", "yours": "mine", "me": "you"}
_STANDING_ALONE = {"my": "mine", "our": "mine", "your": "yours"}


def turned(phrase: str) -> str:
    return " ".join(_TURNED.get(word.lower(), word) for word in phrase.split())


def whose(owner: str) -> str:
    """The answer to "whose is it?" for an owner such as "my" or "the lab's"."""
    return turned(_STANDING_ALONE.get(owner, owner))


def told(fact: Lesson) -> str:
    """Such as "your keys are in the basket"."""
    verb = nouns.be(fact.subject)
    return f"{turned(fact.owner) or 'the'} {fact.subject} {verb} {turned(fact.value)}"
