"""Which thing a person means by a noun, a name, "it" or "that"."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.language.understanding.people import TOLD
from selftalk_ros.talk.parameters import CONVERSING

_ELLIPTIC = ("location", "count", "color")  # Where exactly? How many?
_PRONOUN = re.compile(
    r"\b(?:it|them|they|(?:that|this|those|these)(?: ones?| things?)?)\b(?! an? )", re.IGNORECASE
)


@dataclass(frozen=True)
class Focus:
    """What the talk is about. `thing` is it in the scene, if it has been picked out there."""

    noun: str
    thing: Thing | None = None
    owner: str = ""

    @property
    def is_an_animal(self) -> bool:
        return nouns.same_thing("animal", self.noun)


class UnclearError(SelfTalkError):
    """Any of several things may be meant. `choices` has the likeliest, from left to right."""

    def __init__(self, things: Iterable[Thing]) -> None:
        super().__init__("It is not clear which thing is meant.")
        likeliest = sorted(things, key=_prominence)[-CONVERSING.choices :]
        self.choices = tuple(sorted(likeliest, key=lambda e: e.box[0] + e.box[2] if e.box else 1))


def is_person(phrase: str) -> bool:
    return nouns.head(phrase) == PERSON


def called(phrase: str, things: Iterable[Thing]) -> list[Thing]:
    """The things that a noun or a taught name may mean. Those with a fitting name come first."""
    things = list(things)
    named = [each for each in things if each.name and nouns.same_thing(phrase, each.name)]
    return named + [e for e in things if e not in named and nouns.same_thing(phrase, e.label)]


def meant(query: Query, scene: Scene) -> Thing | None:
    """The one thing that the query's subject is, if that is clear."""
    if query.subject and query.thing:
        everything = (*scene.things, *scene.candidates)
        return next((each for each in everything if each.id == query.thing), None)
    found = called(query.subject, scene.things) if query.subject not in ("", IT) else []
    return found[0] if len(found) == 1 else None


def prominent(things: Iterable[Thing]) -> Thing | None:
    """What a person who says "that" most likely means: something large and in the middle."""
    return max((each for each in things if each.label != PERSON), key=_prominence, default=None)


def singled_out(things: Sequence[Thing]) -> Thing | None:
    """As `prominent`, but it raises UnclearError if a second stands out nearly as much."""
    first = prominent(things)
    rivals = [
        e
        for e in things
        if first and e.detected and _prominence(e) >= CONVERSING.rival * _prominence(first)
    ]
    if len(rivals) > 1:
        raise UnclearError(rivals)
    return first


def chosen(words: str, choices: Sequence[Thing]) -> Thing | None:
    """The thing that a reply to "Which do you mean?" names, by its noun or its side."""
    said = re.findall(r"\w+", words.lower())
    named = {each for word in (*said, " ".join(said)) for each in called(word, choices)}
    places = {"left": 0, "first": 0, "middle": 1, "second": 1, "right": -1, "last": -1}
    sided = (
        choices[places[each]] for each in said if places.get(each, len(choices)) < len(choices)
    )
    return named.pop() if len(named) == 1 else next(sided, None)


def _prominence(thing: Thing) -> float:
    left, top, right, bottom = thing.box or (0.0, 0.0, 1.0, 1.0)
    off_centre = math.hypot(left + right - 1, top + bottom - 1) / math.sqrt(2)
    support = thing.label in ontology.current().supports
    weight = CONVERSING.furniture if support and not thing.name else 1.0
    return weight * thing.confidence * math.sqrt(thing.area) * (1 - off_centre) ** 2


def topic(exchange: Exchange) -> Focus | None:
    """What "it" means after an exchange: the thing that it named, or else asked about."""
    query, fact = exchange.query, exchange.fact
    if query is None:
        return None
    named = (
        fact
        and fact.attribute in ("identity", "holding", "wearing")
        and fact.certainty in ("sure", "unsure")
    )
    if query.subject and query.thing and not is_person(query.subject):
        thing = next((each for each in exchange.things if each.id == query.thing), None)
        if thing:
            return Focus(thing.label if query.subject == IT else query.subject, thing, query.owner)
    if fact and named and fact.value:
        asked = query.subject if is_person(query.subject) else query.ground
        others = [each for each in exchange.things if not called(asked, [each])]
        first = fact.value.partition(", ")[0]  # of a list
        if thing := next(iter(called(first, others) or others), None):
            return Focus(thing.label, thing)
        return Focus(first)
    noun = query.subject or query.ground
    if is_person(noun) and (query.ground or exchange.certainty == "absent"):  # who is no "it"
        noun = "" if nouns.is_room(query.ground) else query.ground
    if noun in ("", IT):
        return Focus(thing.label, thing) if (thing := prominent(exchange.things)) else None
    return Focus(noun, prominent(called(noun, exchange.things)), query.owner)


def focus(last: Exchange | None, scene: Scene | None) -> Focus | None:
    """The last exchange's topic, or else the most prominent thing.

    A topic of the robot's own counts only while it is in view.
    """
    found = topic(last) if last else None
    if scene is None:
        return found and replace(found, thing=None)
    if last and found:
        same = [
            e for e in (*scene.things, *scene.candidates) if found.thing and e.id == found.thing.id
        ]
        if thing := next(iter(same), None) or prominent(called(found.noun, scene.things)):
            return replace(found, thing=thing)
        if last.origin == "person" or (scene.view and scene.view.id == last.view):
            return replace(found, thing=None)
    return Focus(thing.label, thing) if (thing := prominent(scene.things)) else None


def resolve(query: Query, last: Exchange | None, scene: Scene | None) -> Query:
    """The query with "it" replaced, also in its text, and with the id of the thing meant."""
    found = focus(last, scene)
    query = _without_the_room(query, scene.room) if scene and not query.past else query
    unnamed = query.attribute in _ELLIPTIC and not (query.subject or query.ground)
    if unnamed and last and last.origin == "person":
        query = replace(query, subject=IT)
    if query.subject == IT and query.attribute == "identity":  # naming it would answer it
        thing = found and found.thing
        if scene and not (thing and last and scene.view and scene.view.id == last.view):
            thing = prominent(scene.things)
        return replace(query, thing=thing.id if thing else 0)
    whose = query.attribute == "owner" and not query.subject
    # The "it" of "is it asleep" can pass for that of "is it raining".
    unplaced = query.attribute == "state" and not query.subject and _PRONOUN.search(query.text)
    if (unplaced and found and (is_person(found.noun) or found.is_an_animal)) or whose:
        query = replace(query, subject=IT)
    if found and IT in (query.subject, query.ground):
        text, replaced = _PRONOUN.subn(lambda _: f"the {found.noun}", query.text, count=1)
        if not replaced and query.subject == IT and query.attribute in _ELLIPTIC:
            text, replaced = recollections.question(replace(query, subject=found.noun)), 1
        query = replace(query, text=text)
        if replaced and query.attribute not in ("presence", "count"):
            query = replace(query, presumed=(*query.presumed, found.noun))
        if query.subject != IT:
            return replace(query, ground=found.noun)
        if is_person(found.noun) and query.attribute not in TOLD:
            query = replace(query, attribute="personal", past=False)
        thing_id = found.thing.id if found.thing else 0
        return replace(query, subject=found.noun, owner=query.owner or found.owner, thing=thing_id)
    if scene and query.subject not in ("", IT) and query.attribute != "count" and not query.ground:
        things = called(query.subject, scene.things)
        by_name = [each for each in things if not nouns.same_thing(query.subject, each.label)]
        if query.attribute == "owner" and found and found.thing in things:
            by_name = [found.thing]
        if len(by_name) == 1:
            return replace(query, thing=by_name[0].id)
    return query


def _without_the_room(query: Query, room: str) -> Query:
    """The room that it may be in is nothing to look for: "Is anyone in the kitchen?"."""
    if nouns.is_room(query.ground) and (not room or nouns.same_thing(query.ground, room)):
        room, query = query.ground, replace(query, relation="", ground="")
        if query.attribute == "identity" and not query.subject:
            query = replace(query, attribute="description")
    presumed = tuple(each for each in query.presumed if not nouns.same_thing(each, room))
    return replace(query, presumed=presumed)
