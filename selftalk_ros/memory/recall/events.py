"""Recalls what has happened: who came, and what went, came or moved."""

from __future__ import annotations

from dataclasses import replace

from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns
from selftalk_ros.memory.clock import ago
from selftalk_ros.memory.map.records import MappedEvent
from selftalk_ros.memory.map.snapshot import in_room
from selftalk_ros.memory.recall import wording
from selftalk_ros.memory.recall.observations import (
    Observation,
    Recollection,
    entry_at,
    of_thing,
    sentence,
)
from selftalk_ros.memory.recall.search import SAME, SAME_KIND, Search, similarity
from selftalk_ros.memory.recall.things import answer, whereabouts

MOST_CHANGES = 3  # in one reply


def visits(search: Search) -> list[MappedEvent]:
    """People's comings and goings, the latest first."""
    return [each for each in reversed(search.map.events) if each.label == PERSON]


def people(search: Search) -> Recollection:
    query, events = search.query, visits(search)
    room = query.ground if nouns.is_room(query.ground) else ""
    if room:
        events = [each for each in events if each.room and similarity(room, each.room)]
    handled = [] if events or room else [e for e in reversed(search.map.events) if e.by_person]
    if query.attribute in ("action", "holding", "wearing") or not (events or room or handled):
        said = answer(search)
        if said.fact.certainty != "absent":
            return said
    if handled:
        words = sentence("I saw no one clearly, but", wording.happening(handled[0], search.map))
        value = "yes" if query.attribute == "presence" else "a person"
        return search.reply(words, value, "unsure", _observed(search, handled))
    if not events:
        return search.reply(sentence("I don't remember seeing anyone", in_room(room)), "", "absent")
    when, where = ago(events[0].last.time_ns), in_room(events[0].room)
    arrivals = [each for each in search.lately(events) if each.kind == "appeared"]
    message = sentence("I saw someone", where, when)
    if len(arrivals) > 1:
        times, first = wording.counted(len(arrivals), "time"), ago(arrivals[-1].last.time_ns)
        message += f" People came {times}{f', first {first}' * (first != when)}."
        message += " I don't tell them apart."
    values = {"presence": "yes", "time": when, "location": where, "count": str(len(arrivals))}
    sure = query.attribute in ("presence", "time") and query.ground == room
    value, observations = (
        values.get(query.attribute) or "a person",
        _observed(search, arrivals or events),
    )
    return search.reply(message, value, "sure" if sure else "unsure", observations)


def changes(search: Search) -> Recollection:
    events = _of_the_subject(search) if search.query.subject else _of_everything(search)
    if not events:
        if not search.query.subject:
            came = [] if search.query.ground else search.lately(visits(search))
            message = "I haven't noticed any change."
            message += f" {sentence('someone was here', ago(came[0].last.time_ns))}" if came else ""
            return search.reply(message, "nothing", "unsure", _observed(search, came))
        if not (seen := whereabouts(search)).observations:
            return seen
        message = f"I didn't see anything happen to it. {seen.message}"
        return search.reply(message, "nothing", "unsure", seen.observations)
    told = [wording.happening(each, search.map) for each in events[:MOST_CHANGES]]
    told = list(dict.fromkeys(told))
    if (more := len(events) - MOST_CHANGES) > 0:
        told.append(f"{wording.counted(more, 'more thing')} changed")
    message, sure = " ".join(map(sentence, told)), search.query.subject or len(events) == 1
    return search.reply(message, told[0], "sure" if sure else "unsure", _observed(search, events))


def _of_the_subject(search: Search) -> list[MappedEvent]:
    """What last took it from its place, and the latest that has happened to it since."""
    events = search.events({each.id for each, score in search.found if score >= SAME_KIND})
    if not (went := next((each for each in events if each.kind != "appeared"), None)):
        return events[:1]
    latest = next(each for each in events if each.object_id == went.object_id)
    return [went] if latest is went else [went, latest]


def _of_everything(search: Search) -> list[MappedEvent]:
    """The latest event of each thing."""
    query = search.query
    events = [each for each in reversed(search.map.events) if each.label != PERSON]
    if query.ground:
        itself = [each for each in search.map.things if similarity(query.ground, each.label)]
        around = search.at(query.relation, query.ground)
        events = search.events({each.id for each in (*itself, *around)})
    latest: dict[int, MappedEvent] = {}
    for each in search.lately(events):
        latest.setdefault(each.object_id or each.id, each)
    return list(latest.values())


def _observed(search: Search, events: list[MappedEvent]) -> list[Observation]:
    found = []
    for event in events[: search.limit]:
        words = wording.happening(event, search.map)
        entry = entry_at(event.last, search.map, event.id, "What happened?", words)
        thing = search.map.get(event.object_id)
        seen = of_thing(thing, search.map) if thing else Observation(event.label, SAME, entry)
        found.append(replace(seen, entry=entry))
    return found
