"""Answers a question about the past, from the object map and from what was said."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.query import IT, Certainty, Query
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.understanding.tagger import split
from selftalk_ros.memory.clock import EVER, age, ago, span
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.map.object_map import ObjectMap
from selftalk_ros.memory.recall import events as recall_events
from selftalk_ros.memory.recall import things as recall_things
from selftalk_ros.memory.recall import wording
from selftalk_ros.memory.recall.observations import (
    Observation,
    Recollection,
    of_thing,
    sentence,
)
from selftalk_ros.memory.recall.search import LATELY, Search

__all__ = ["Observation", "Recollection", "recall"]

LIMIT, MOST = 10, 100  # observations: by default, and at most
MOST_ROOMS = 3  # in a summary

_OF_EVERYTHING = ("description", "identity", "presence", "count", "place")


def recall(
    query: Query,
    objects: ObjectMap,
    journal: Journal | None = None,
    *,
    limit: int = 0,
    scene: Scene | None = None,
    running: Callable[[int], bool] = lambda run: False,
) -> Recollection:
    """Directions are from the scene's pose. `running` tells the other runs that still go on."""
    snapshot = objects.snapshot(scene).beside(running)
    query = replace(query, thing=objects.lasting_id(query.thing))
    if query.subject == IT or nouns.is_abstract(query.subject):
        thing = snapshot.get(query.thing)
        query = replace(query, subject=thing.label if thing else "")
    if query.attribute in ("state", "other") and nouns.COLORS.intersection(_words(query)):
        query = replace(query, attribute="color")  # "Was it red or blue?"
    search = Search(query, snapshot, journal, min(limit or LIMIT, MOST))
    during = span(query.period)
    return _answer(search) if during == EVER else _answer_for(during, search)


def _answer_for(during: range, search: Search) -> Recollection:
    """What the period holds or, if that is nothing, what it remembers of any time."""
    query = search.query
    found = _answer(replace(search, map=search.map.during(during)))
    if found.observations:
        # Of a thing it keeps only the first sighting and the last.
        if found.fact.certainty == "sure" and found.observations[0].entry.time_ns not in during:
            return replace(found, fact=replace(found.fact, certainty="unsure", confidence=None))
        return found
    latest = _answer(replace(search, query=replace(query, period="")))
    if not latest.observations:
        return latest
    listed = not query.subject or query.attribute == "change"
    denial = sentence("nothing" if listed else "not", f"{query.period},", "that I remember")
    value = "no" if query.attribute == "presence" else "nothing" if listed else ""
    certainty: Certainty = "unsure" if value else "unknown"
    when = ago(latest.observations[0].entry.time_ns)
    sentences = [
        denial,
        latest.message,
        *[sentence("that was", when)] * (when not in latest.message),
    ]
    return search.reply(" ".join(sentences), value, certainty, latest.observations)


def _answer(search: Search) -> Recollection:
    query = search.query
    if query.subject and nouns.same_thing(PERSON, query.subject):
        return recall_events.people(search)
    if query.attribute == "change":
        return recall_events.changes(search)
    if query.attribute == "time" and nouns.is_room(room := query.subject or query.ground):
        return _visit(search, room)
    if nouns.is_room(query.subject) and search.at("in", query.subject):
        return _contents(search, "in", query.subject)
    if query.subject:
        return recall_things.answer(search)
    if query.ground:
        return _contents(search, query.relation, query.ground)
    if query.attribute in _OF_EVERYTHING:
        return _summary(search)
    raise SelfTalkError('Name a thing to look for, as in "where did you see my mug?"')


def _words(query: Query) -> set[str]:
    """Those that are no part of a thing's name."""
    return {word for word, _, _ in split(query.text)} - {*f"{query.subject} {query.ground}".split()}


def _visit(search: Search, room: str) -> Recollection:
    """When it was in a room, by the things that it saw there."""
    if not (things := search.at("in", room)):
        return search.reply(f"I don't remember being in the {room}.", "", "absent")
    when, observations = ago(things[0].last.time_ns), [of_thing(things[0], search.map)]
    return search.reply(sentence("I last saw the", room, when), when, "unsure", observations)


def _contents(search: Search, relation: str, ground: str) -> Recollection:
    """What was on, in or by something. A list is never sure: it may lack one, or have a stray.

    The map does not know left from right, or under.
    """
    exact = relation in ("on", "in") or nouns.is_room(ground)
    where = f"{relation if exact and relation else 'by'} the {ground}"
    if not (things := search.at(relation, ground)):
        return _on_another_top(search, ground) or _talked_of(search, ground, where)
    things = [each for each in things if each.present] or things
    listed, when = wording.inventory(things), things[0].last.time_ns
    message = sentence(where, "I saw", listed, ago(when) if (age(when) or 0) > LATELY else "")
    observations = [of_thing(each, search.map) for each in things[: search.limit]]
    return search.reply(message, listed, "unsure", observations)


def _on_another_top(search: Search, ground: str) -> Recollection | None:
    """What a person calls the table, the map may have as its only counter."""
    tops = [each.label for each in search.map.things if each.label in ontology.current().tops]
    if (
        nouns.concept(ground) not in ontology.current().tops
        or len(tops) != 1
        or nouns.same_thing(ground, tops[0])
    ):
        return None
    relation = next((each for each in ("on", "near") if search.at(each, tops[0])), None)
    return _contents(search, relation, tops[0]) if relation else None


def _summary(search: Search) -> Recollection:
    if not (things := search.lately(search.map.things)):
        return _talked_of(search, "", "")
    listed, when = wording.inventory(things), things[0].last.time_ns
    rooms = Counter(filter(None, map(search.map.room, things))).most_common(MOST_ROOMS)
    sentences = [sentence("I saw", listed)]
    if rooms:
        sentences.append(sentence("I was in", wording.joined([f"the {room}" for room, _ in rooms])))
    if when not in search.map.span:
        sentences.append(sentence("I last saw them", ago(when)))
    elif (age(when) or 0) > LATELY:
        sentences.append(sentence("that was", ago(when)))
    elif (visits := recall_events.visits(search)) and (age(visits[0].last.time_ns) or 0) <= LATELY:
        sentences.append(sentence("someone was here", ago(visits[0].last.time_ns)))
    observations = [of_thing(each, search.map) for each in things[: search.limit]]
    return search.reply(" ".join(sentences), listed, "unsure", observations)


def _talked_of(search: Search, ground: str, where: str) -> Recollection:
    """The map has nothing, but the talk may, as in a journal from before there was a map."""
    if not (said := search.talked_of(ground)):
        if search.map.things and f"your {ground}" in search.query.text.lower():
            return _summary(search)  # "on your round" is no place
        return search.reply(sentence("I don't remember seeing anything", where), "", "absent")
    listed = wording.joined([nouns.with_article(each.thing) for each in said[: wording.MOST_NAMED]])
    message = sentence(ground and f"when I saw the {ground},", "I talked of", listed)
    return search.reply(message, listed, "unsure", said)
