"""The one table of lessons. Every question, recall and listing reads what was taught from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.memory import clock, inference
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.inference import QUALITIES, lasts, name_in
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot

Test = Callable[[Lesson], bool]


class LessonTable:
    """It never changes. Iterating gives the lessons that stand, oldest first."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        entries = list(entries)
        lessons = [replace(each.lesson, time_ns=each.time_ns) for each in entries if each.lesson]
        self.rests_on = {each.exchange.id: each.exchange.lessons for each in entries}
        """By the id of each lesson, standing or not: itself, and those that its question used."""
        self.replaced = {each for lesson in lessons for each in lesson.replaces}
        self.standing = {each.id: each for each in lessons if each.id not in self.replaced}

    def __iter__(self) -> Iterator[Lesson]:
        return iter(self.standing.values())

    def __len__(self) -> int:
        return len(self.standing)

    def answer(self, query: Query, is_about: Test, holds: Test) -> Fact | None:
        """What the newest lesson that bears on it says. With no value, the answer was withdrawn.

        `is_about` tells a lesson on the very thing that is meant, and `holds` one whose view is the
        one in question.
        """
        for lesson in reversed(self.standing.values()):
            about = lasts(lesson) and is_about(lesson)
            value = inference.answer(lesson, query, about)
            if value is not None and (about or holds(lesson)):
                return taught(query, value, lesson.id)
        return None

    def presence(self, noun: str, holds: Test) -> Fact | None:
        """Whether a lesson on the view in question shows that such a thing is there, or is not."""
        for lesson in reversed(self.standing.values()):
            denied = lesson.missing and nouns.same_thing(lesson.missing, noun)
            if (denied or any(nouns.fully_names(noun, e) for e in _shows(lesson))) and holds(
                lesson
            ):
                fact = taught(Query("", "presence", noun), "" if denied else "yes", lesson.id)
                return replace(fact, certainty="absent") if denied else fact
        return None

    def used_by(self, exchange: Exchange) -> tuple[int, ...]:
        """The lessons behind its fact, its things' names, and the nouns that it asked about."""
        used = _cited(exchange)
        if query := exchange.query:
            phrases = (f"{query.owner} {query.subject}", query.ground, *query.presumed)
            used.update(e.id for e in self if any(_picks_out(e, each) for each in phrases))
        return tuple(sorted(used.union(*(self.rests_on.get(each, ()) for each in used))))

    def bears_out(self, exchange: Exchange) -> bool:
        """False once a lesson that it rests on has been deleted."""
        return all(each in self.rests_on for each in _cited(exchange))

    def over_map(self, snapshot: MapSnapshot) -> MapSnapshot:
        """The map with the names and colours that were taught, and without what was denied."""
        if not self:
            return snapshot
        records = dict(snapshot.records)
        mistaken = {(e.view, nouns.concept(noun)) for e in self for noun in e.mistaken}
        views = {view for view, _ in mistaken}
        for thing in (each for each in records.values() if each.said and each.last.view in views):
            if (thing.last.view, nouns.concept(thing.label)) in mistaken:
                records[thing.id] = replace(thing, denied=True)
        for lesson in self:
            if known := snapshot.get(lesson.object_id):
                records[known.id] = _with_lesson(records[known.id], lesson)
        taught = replace(snapshot, records=records)
        real = [e for e in snapshot.events if not ((t := taught.get(e.object_id)) and t.denied)]
        return replace(taught, events=real)

    def over_scene(self, scene: Scene, lasting_id: Callable[[int], int]) -> Scene:
        """The same for a scene. A candidate that a person has named is established."""
        telling = (each for each in self if name_in(each) or each.missing)
        latest = {lasting_id(each.object_id) or None: each for each in telling}

        def named(things: Iterable[Thing]) -> Iterator[Thing]:
            for thing in things:
                if not (lesson := latest.get(lasting_id(thing.id))):
                    yield replace(thing, name="", lessons=()) if thing.lessons else thing
                elif name := name_in(lesson):
                    yield replace(thing, name=name, lessons=(lesson.id,))

        candidates = list(named(scene.candidates))
        return replace(
            scene,
            things=(*named(scene.things), *(each for each in candidates if each.name)),
            candidates=tuple(each for each in candidates if not each.name),
            events=tuple(replace(e, thing=t) for e in scene.events for t in named([e.thing])),
        )


def taught(query: Query, value: str, lesson_id: int) -> Fact:
    fact = Fact(query.subject or query.ground, query.attribute, value, 1.0, "sure", "person")
    fact = replace(fact, lessons=(lesson_id,))
    return fact if value else replace(fact, confidence=None, certainty="unknown")


def is_another_kind(name: str, label: str) -> bool:
    """ "It's a plate" denies the saucer, but "it's called Rex" leaves the dog."""
    common = name.islower() and nouns.concept(name) in ontology.current().known
    return common and not nouns.same_thing(label, name) and not nouns.same_thing(name, label)


def as_json(lesson: Lesson) -> dict[str, object]:
    described = {"question": lesson.query.text, "description": recollections.lesson(lesson)}
    return {"id": lesson.id, "time": clock.date(lesson.time_ns), **lesson.as_json(), **described}


def _cited(exchange: Exchange) -> set[int]:
    parts = (exchange, exchange.fact, *exchange.things)
    return {each for part in parts if part for each in part.lessons}


def _shows(lesson: Lesson) -> list[str]:
    """The things that must be in its view for it to be true."""
    query, there = lesson.query, [name_in(lesson)]
    if lesson.kind == "name" and lesson.subject != lesson.missing:
        there.append(lesson.subject)
    if lesson.kind == "answer":
        counted = query.attribute in ("presence", "count") and lesson.value not in ("no", "0")
        there += [*query.presumed, query.subject * counted]
    return [each for each in there if each]


def _picks_out(lesson: Lesson, phrase: str) -> bool:
    """Whether a noun phrase calls a thing by what was taught: "Felix", or "the blue bike"."""
    said = phrase.lower().split()
    if name := name_in(lesson):
        owned = lesson.owner not in name or lesson.owner.lower() in phrase.lower()
        return owned and nouns.canonical(phrase) == nouns.canonical(name)
    described = lesson.query.attribute in QUALITIES and set(said[:-1]) & {*lesson.value.split()}
    return bool(described) and nouns.same_thing(phrase, lesson.subject)


def _with_lesson(thing: MappedThing, lesson: Lesson) -> MappedThing:
    if name := name_in(lesson):
        relabelled = not thing.label or is_another_kind(name, thing.label)
        labels = {name: 1.0} if relabelled else thing.labels
        return replace(thing, name=name, labels=labels, denied=False, lessons=(lesson.id,))
    if lesson.query.attribute == "color":
        thing = replace(thing, colors={lesson.value: 1.0} if lesson.value else {})
    established = thing.listed or not thing.said  # by a person's word
    return replace(thing, listed=established, denied=thing.denied or bool(lesson.missing))
