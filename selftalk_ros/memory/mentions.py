"""Things that the robot has talked of but perception has not established, as things of the map.

A preset with no detector remembers nothing else. Such a thing is known by its noun and its view.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import IT, NOTHING, Lesson
from selftalk_ros.language import nouns, numbers
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.inference import QUALITIES, name_in
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception.tracks import Moment, Space

DETAILS = (*QUALITIES, "count", "action", "holding", "wearing")
UNNAMED = ""
"""The label of what a person has named. The name stays in the lesson, to be deleted with it."""


def sighted(exchange: Exchange) -> list[str]:
    """What the question took for granted and what the answer named, unless the answer denies it."""
    query, fact = exchange.query, exchange.fact
    if not (query and fact) or query.past or fact.certainty not in ("sure", "unsure"):
        return []
    things = list(query.presumed)
    if fact.attribute == "presence":
        things += [query.subject] * (fact.value == "yes")
    elif fact.attribute == "count":
        things += [query.subject] * (numbers.number(fact.value) != 0)
    elif fact.attribute in ("identity", "holding", "place") and fact.source != "scene":
        things += map(str.lower, fact.named or nouns.items(fact.value))
    named = (e for e in things if e not in ("", IT, NOTHING) and not nouns.is_abstract(e))
    return list(dict.fromkeys(named))


def mistaken(wrong: Exchange, right: Exchange, behind: Sequence[Lesson]) -> list[str]:
    """The things of a wrong answer or, if a lesson was `behind` it, of the one before that.

    "No" to "Is the door open?" leaves the door where it is.
    """
    kept = {*sighted(right), *(wrong.query.presumed if wrong.query else ())}
    said = wrong.fact.named if wrong.fact else ()
    if wrong.fact and wrong.fact.attribute in ("kind", "other", "color", "material"):
        said = nouns.items(wrong.fact.value)
    alone = said * (len(said) == 1)
    named = (
        [e for lesson in behind for e in lesson.mistaken] if behind else [*sighted(wrong), *alone]
    )
    return [each for each in dict.fromkeys(named) if each not in kept]


def mention_id(noun: str, view: int) -> int:
    """It is below any id that the clock gives."""
    name = f"{nouns.canonical(noun)} {view}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(name, digest_size=6).digest(), "big")


def subject_id(lesson: Lesson) -> int:
    """The id of the record for what a lesson is about, where perception has no thing for that."""
    if name_in(lesson):
        return mention_id(UNNAMED, lesson.id)
    return mention_id(lesson.subject, lesson.view) if lesson.subject not in ("", IT) else 0


def mentions(
    entry: Entry,
    named: Iterable[str],
    used: Sequence[Lesson],
    space: Space | None,
    known: Mapping[int, MappedThing],
) -> list[MappedThing]:
    """The records, new or added to, of the nouns that an exchange `named`.

    They have no word of the lessons that it `used`.
    """
    exchange, lesson = entry.exchange, entry.lesson
    query, fact = exchange.query, exchange.fact
    if not (query and fact):
        return []
    taught = {word for each in used for word in nouns.canonical(each.value).split()}
    named = [each for each in named if taught.isdisjoint(nouns.canonical(each).split())]
    detail = {str(fact.attribute): fact.value} if fact.attribute in DETAILS and not used else {}
    boxed = [each.label for each in exchange.things]
    ids = {
        noun: mention_id(noun, exchange.view)
        for noun in named
        if not nouns.best_match(noun, boxed) or (detail and noun == query.subject)
    }
    if lesson and lesson.object_id == mention_id(UNNAMED, lesson.id):
        ids[UNNAMED] = lesson.object_id
    if ids and query.ground in named:
        ids[query.ground] = mention_id(query.ground, exchange.view)
    source = exchange.source, exchange.stamp_ns, exchange.view
    moment = Moment(entry.time_ns, entry.run, *source, space, entry.pose)
    things = []
    for noun, thing_id in ids.items():
        new = MappedThing(thing_id, moment, labels={noun: 1.0}, first_ns=entry.time_ns)
        thing = known.get(thing_id, new)
        thing = replace(
            thing,
            last=moment if entry.pose or not thing.last.pose else thing.last,
            said="sure" if "sure" in (thing.said, exchange.certainty) else "unsure",
            confidence=exchange.confidence or 0.0,
            pinned=thing.pinned or bool(lesson and lesson.object_id == thing_id),
        )
        if detail and noun == query.subject:
            doubted = () if exchange.certainty == "sure" else (fact.attribute,)
            kept = (each for each in thing.doubted if each != fact.attribute)
            thing = replace(thing, details={**thing.details, **detail}, doubted=(*kept, *doubted))
        if query.ground and query.ground in ids and noun != query.ground:
            relation = "grounds" if query.relation in ("on", "in") else "neighbours"
            thing = replace(thing, **{relation: {ids[query.ground]: 1.0}})  # type: ignore[arg-type]
        things.append(thing)
    return things


def outdated(new: Sequence[MappedThing], known: Mapping[int, MappedThing]) -> list[int]:
    """The ids of the earlier mentions of these nouns that make room for them."""
    dropped = []
    for thing in (each for each in new if each.id not in known):
        same = [e for e in known.values() if e.said and e.label == thing.label and not e.pinned]
        same.sort(key=lambda each: each.last.time_ns, reverse=True)
        dropped += [each.id for each in same[PARAMETERS.mentions - 1 :]]
    return dropped
