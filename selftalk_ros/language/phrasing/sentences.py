"""Writes what the robot says, from a query and its fact or from an event."""

from __future__ import annotations

import random
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import PERSON, Thing
from selftalk_ros.language import nouns, numbers, ontology, owners

HEDGES = ("{}, I think.", "Hmm, {}, maybe?", "Maybe {}?", "{}, perhaps.")
"""A person's question gets the first."""
ROOM_OVERVIEWS = (
    *("What room have I found?", "What room is this?", "What kind of room am I in?"),
    *("What sort of room is this?", "What have I walked into?", "What is this place?"),
)
OVERVIEWS = (
    *("What's in front of me?", "What have we here?", "What catches my eye?"),
    *("What am I looking at?", "What have I come across?"),
)
TELLING_MATERIALS = {"wood": "wooden", "leather": "leather", "wicker": "wicker", "glass": "glass"}
CANNOT_TELL = "I can't tell."
CANNOT_SEE = "I can't make anything out."
NO_COLORS = "I can't tell colours: my picture has none."
WHY_NOT = {
    "personal": "I don't recognise people or guess at that about them, and keep no notes on them.",
    "hidden": "I can't tell that by looking.",
    "distance": "I have no depth for that, so I can't tell how far it is.",
    "owner": "I haven't been told whose it is.",
    "text": "I can't make out any words.",
}
NAMING = ("identity", "description", "holding", "wearing", "place")
"""The attributes whose value is a noun phrase, or several with commas."""

_GUESSES = {"yes": "Yes, I think so.", "no": "No, I don't think so."}
_BARE_PLACE = re.compile(r"((?:\w+ )?\w+ (?:of|to)|on|in|at|by|under|above|behind|near) (.+)")
ALWAYS_THERE = ("floor", "wall", "ceiling", "ground", "sky")
_PAST = {"is": "was", "are": "were", "do": "did", "does": "did", "am": "was", "have": "had"}
_PAST |= {"has": "had"}
_PERFECT = ("been", "caught", "come", "got")  # after these, "'s" is "has"


def question(text: str) -> str:
    return _capital(text) + ("" if text[-1] in "?.!" else "?")


def overview(in_a_room: bool, chance: random.Random) -> str:
    return chance.choice(ROOM_OVERVIEWS if in_a_room else OVERVIEWS)


def adjective(attribute: str, value: str) -> str:
    """Empty for a material that goes without saying, and for what is no plain colour."""
    if attribute == "material":
        return TELLING_MATERIALS.get(value, "")
    return value if set(value.split()) <= {*nouns.COLORS, "and"} else ""


def has_a_preposition(place: str) -> bool:
    """Unlike "desk", which may mean on it or beside it."""
    return bool(_BARE_PLACE.fullmatch(place))


def remark(query: Query, fact: Fact) -> str:
    """A question of the robot's own, and its answer."""
    return f"{question(query.text)} {answer(query, fact)}"


def in_the_past(exchange: Exchange) -> Exchange | None:
    """The remark, written anew as one about a moment ago. None if its verb cannot say so."""
    query, fact = exchange.query, exchange.fact
    if not (query and fact and (past := _past_tense(query.text))):
        return None
    return replace(exchange, question=past, utterance=remark(replace(query, text=past), fact))


def answer(query: Query, fact: Fact) -> str:
    """A sure answer is stated, and an unsure one is a guess."""
    if fact.certainty == "absent":
        return not_seen(fact.thing)
    if not fact.value:
        if query.attribute == "presence" and _is_one_kind(query):
            return f"I can't make out {nouns.with_article(query.subject)} for sure."
        return WHY_NOT.get(query.attribute, CANNOT_TELL)
    sure = fact.certainty == "sure"
    if query.attribute == "presence" and fact.value == "yes" and fact.thing:
        if nouns.head(fact.thing) == PERSON:
            return _someone(query, fact)
        if _is_one_kind(query):
            there = f"there {nouns.be(fact.thing)} {nouns.with_article(fact.thing)}"
            return _capital(
                f"yes, {'I think ' * (not sure)}{there} {fact.details.place}".strip() + "."
            )
    if sure:
        return _capital(f"{phrase(query, fact)}.")
    if query.attribute == "text":
        return f'I think it says "{fact.value}".'
    hedge = HEDGES[zlib.crc32(fact.value.encode(errors="replace")) % len(HEDGES) * query.own]
    return _GUESSES.get(fact.value) or _capital(hedge.format(phrase(query, fact)))


def _is_one_kind(query: Query) -> bool:
    """Unlike "Is there anything to eat?", "Is Felix here?" and "Is the cat on the mat?"."""
    vague = not query.subject or nouns.is_abstract(query.subject)
    return not (vague or query.ground or query.thing)


def _someone(query: Query, fact: Fact) -> str:
    """With no "yes", since the question may be whether it is someone in particular."""
    place = query.ground and f"{query.relation or 'at'} the {query.ground}"
    who = "some people" if nouns.is_plural(fact.thing) else "someone"
    seen = f"{'I think ' * (fact.certainty != 'sure')}I can see {who} {place or fact.details.place}"
    particular = query.owner or re.search(r"(?i)\b(who|my|our)", query.text)
    return f"{seen.strip()}{', but I cannot tell who' * bool(particular)}."


def bare(fact: Fact) -> str:
    """The value in the robot's words. A person's is kept as they said it, and turned only here."""
    if fact.source != "person" or fact.attribute == "text":
        return fact.value
    return owners.whose(fact.value) if fact.attribute == "owner" else owners.turned(fact.value)


def phrase(query: Query, fact: Fact) -> str:
    """The value with its articles and details: "someone in a blue jacket, skating"."""
    details = fact.details
    looks = dict(details.looks)

    def described(*things: str) -> str:
        return listed([f"{looks.get(each, '')} {each}".strip() for each in things])

    if query.own and nouns.singular(fact.value) == PERSON:
        who = "someone" if fact.value == PERSON else "some people"
        dressed = f" in {described(details.wearing)}" if details.wearing else ""
        doing = f"{',' * bool(dressed)} {_doing(details.action)}" if details.action else ""
        return who + dressed + doing
    words = described(*fact.named) if fact.named else spoken(query, fact)
    if query.attribute == "location" and fact.named and "where" in query.text.lower():
        supports = ontology.current().supports | dict.fromkeys(("floor", "wall", "carpet"), "on")
        words = f"{supports.get(nouns.concept(fact.value), 'by')} the {fact.value}"
    elif query.own and query.attribute == "place" and query.text.startswith("Where"):
        words = f"in {words}" if not has_a_preposition(words) else words
    elif query.own and has_a_preposition(words) and query.text.endswith(f" {words.split()[0]}?"):
        words = words.partition(" ")[2]  # "What is the cat lying on? The bed."
    having = f"with {listed(details.having)}" if details.having else ""
    return " ".join(filter(None, [words, having, details.place]))


def description(fact: Fact, room: str) -> str:
    """A whole sentence, for a person who asks what there is to see."""
    things = listed(fact.named or nouns.items(fact.value))
    seen = f"I see {things}{f' in {nouns.with_article(room)}' * bool(room)}."
    return _capital(seen if fact.certainty == "sure" else f"I think {seen}")


def not_seen(thing: str) -> str:
    if nouns.singular(thing) == PERSON:
        return "I don't see anyone."
    if not thing:
        return "I was told that there is no such thing here."
    phrase = nouns.with_article(thing)
    return _capital(f"I don't see {'any ' if phrase == thing else ''}{phrase}.")


def listed(phrases: Sequence[str]) -> str:
    *rest, last = (f"the {e}" if e in ALWAYS_THERE else nouns.with_article(e) for e in phrases)
    return f"{', '.join(rest)} and {last}" if rest else last


def called(thing: Thing) -> str:
    """What was taught as "my backpack" is "your backpack"."""
    return owners.turned(thing.name) or thing.label


def the(thing: Thing) -> str:
    """ "the sofa", "the lab's backpack", "your mug" or "Felix"."""
    name = called(thing)
    determined = nouns.is_name(name) or name.partition(" ")[0] in nouns.DETERMINERS
    return name if thing.name and (determined or "'s " in name) else f"the {name}"


def spoken(query: Query, fact: Fact) -> str:
    if (value := bare(fact)) in _GUESSES:
        return value
    if query.attribute == "count":
        return re.sub(
            r"\d+", lambda n: numbers.number_word(int(n[0])) if int(n[0]) else "none", value
        )
    if query.attribute in NAMING or (query.attribute == "kind" and _names_a_member(query, value)):
        return listed(fact.named or nouns.items(value) or [value])
    if query.attribute == "location":
        return (
            _placed(value) if has_a_preposition(value) else "in the " * nouns.is_room(value) + value
        )
    return _doing(value) if query.attribute == "action" else value


def _placed(place: str) -> str:
    """The answerer leaves out articles: "on table"."""
    parts = _BARE_PLACE.fullmatch(place)
    if parts and nouns.with_article(nouns.singular(parts[2])) != nouns.singular(parts[2]):
        return f"{parts[1]} the {parts[2]}"
    return place


def _doing(action: str) -> str:
    """ "riding a horse" and "talking on the phone", but "playing frisbee" and "watching tv"."""
    verb, _, rest = action.partition(" ")
    if rest in ontology.current().nouns and verb not in ("playing", "watching"):
        return f"{verb} {nouns.with_article(rest)}"
    return f"{verb} {_placed(rest)}".strip()


def _past_tense(text: str) -> str:
    """Of a question that the asker wrote. Empty if it has no "is", "do" or "have"."""
    first, *rest = text.split()
    if first.endswith("'s") and rest:
        rest.insert(0, "have" if rest[0] in _PERFECT else "is")
    words = [first.removesuffix("'s"), *rest]
    for at, word in enumerate(words):
        if past := _PAST.get(word.lower()):
            return _capital(" ".join([*words[:at], past, *words[at + 1 :]]))
    return ""


def _names_a_member(query: Query, value: str) -> bool:
    """ "What animal is this?" takes "a cat", and "What kind of pizza is it?" takes "pepperoni"."""
    return bool(query.subject) and nouns.same_thing(query.subject, value)


def _capital(sentence: str) -> str:
    return re.sub(r"\btv(?=s?\b)", "TV", sentence[0].upper() + sentence[1:]).replace("Tv", "TV")
