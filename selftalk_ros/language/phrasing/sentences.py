"""Writes what the robot says, from a query and its fact or from an event."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import PERSON, Thing
from selftalk_ros.language import nouns, numbers, owners

HEDGES = ("Hmm, {}, maybe?", "{}, I think.", "Maybe {}?", "{}, perhaps.")
CANNOT_TELL = "I can't tell."
CANNOT_SEE = "I can't make anything out."
NO_COLORS = "I can't tell colours: my picture has none."
WHY_NOT = {
    "personal": "I don't guess at that about people, and I keep no notes on them.",
    "hidden": "I can't tell that by looking.",
    "distance": "I have no depth for that, so I can't tell how far it is.",
    "owner": "I haven't been told whose it is.",
    "text": "I can't make out any words.",
}
NAMING = ("identity", "description", "holding", "wearing", "place")
"""The attributes whose value is a noun phrase, or several with commas."""

_BARE_PLACE = re.compile(r"((?:\w+ )?\w+ (?:of|to)|on|in|at|by|under|above|behind|near) (.+)")
_PAST = {"is": "was", "are": "were", "do": "did", "does": "did", "am": "was"}
_VERB = re.compile(rf"\b({'|'.join(_PAST)})\b", re.I)


def question(text: str) -> str:
    return _capital(text) + ("" if text[-1] in "?.!" else "?")


def has_a_verb(text: str) -> bool:
    """Unlike "What kind of chair?"."""
    return bool(_VERB.search(text))


def has_a_preposition(place: str) -> bool:
    """Unlike "desk", which may mean on it or beside it."""
    return bool(_BARE_PLACE.fullmatch(place))


def in_the_past(exchange: Exchange) -> Exchange | None:
    """The remark as one about a moment ago, or None if its question has no verb that can say so."""
    past, found = _VERB.subn(lambda verb: _PAST[verb[0].lower()], exchange.question, count=1)
    utterance = exchange.utterance.replace(question(exchange.question), question(past), 1)
    return replace(exchange, question=_capital(past), utterance=utterance) if found else None


def answer(query: Query, fact: Fact, chance: random.Random, where: str = "") -> str:
    """A sure answer is stated, and an unsure one is a guess. `where` places what it names."""
    if fact.certainty == "absent":
        return not_seen(fact.thing)
    if not fact.value:
        return WHY_NOT.get(query.attribute, CANNOT_TELL)
    sure = fact.certainty == "sure"
    words = spoken(query, fact)
    if query.attribute == "presence" and fact.value == "yes" and fact.thing:
        be = "are" if nouns.is_plural(fact.thing) else "is"
        there = f"there {be} {nouns.with_article(fact.thing)} {where}".strip()
        return _capital(f"yes, {there}." if sure else f"I think {there}.")
    return _capital(("{}." if sure else chance.choice(HEDGES)).format(words))


def bare(fact: Fact) -> str:
    """The value in the robot's words. A person's is kept as they said it, and turned only here."""
    if fact.source != "person" or fact.attribute == "text":
        return fact.value
    return owners.whose(fact.value) if fact.attribute == "owner" else owners.turned(fact.value)


def description(fact: Fact, room: str) -> str:
    """A whole sentence, for a person who asks what there is to see."""
    seen = (
        f"I see {listed(fact.value.split(', '))}{f' in {nouns.with_article(room)}' * bool(room)}."
    )
    return _capital(seen if fact.certainty == "sure" else f"I think {seen}")


def not_seen(thing: str) -> str:
    if nouns.singular(thing) == PERSON:
        return "I don't see anyone."
    if not thing:
        return "I was told that there is no such thing here."
    phrase = nouns.with_article(thing)
    return _capital(f"I don't see {'any ' if phrase == thing else ''}{phrase}.")


def listed(phrases: Sequence[str]) -> str:
    *rest, last = map(nouns.with_article, phrases)
    return f"{', '.join(rest)} and {last}" if rest else last


def called(thing: Thing) -> str:
    """What was taught as "my backpack" is "your backpack"."""
    return owners.turned(thing.name) or thing.label


def the(thing: Thing, count: int = 1) -> str:
    """ "the mug", "the two mugs", "the lab's backpack"."""
    if count > 1:
        return f"the {numbers.number_word(count)} {nouns.plural(thing.label)}"
    name = called(thing)
    return name if name.split()[0] in ("the", "my", "your") or "'s" in name else f"the {name}"


def spoken(query: Query, fact: Fact) -> str:
    value = bare(fact)
    if query.attribute == "count":
        return re.sub(
            r"\d+", lambda n: numbers.number_word(int(n[0])) if int(n[0]) else "none", value
        )
    if query.attribute in NAMING or (query.attribute == "kind" and _names_a_member(query, value)):
        return listed([each.strip() for each in value.split(",") if each.strip()] or [value])
    if query.attribute == "location":
        place = _BARE_PLACE.fullmatch(value)
        if place and nouns.with_article(nouns.singular(place[2])) != nouns.singular(place[2]):
            return f"{place[1]} the {place[2]}"
        if not place and nouns.is_room(value):
            return f"in the {value}"
    return value


def _names_a_member(query: Query, value: str) -> bool:
    """ "What animal is this?" takes "a cat", and "What kind of pizza is it?" takes "pepperoni"."""
    return bool(query.subject) and nouns.same_thing(query.subject, value)


def _capital(sentence: str) -> str:
    return re.sub(r"\btv(?=s?\b)", "TV", sentence[0].upper() + sentence[1:]).replace("Tv", "TV")
