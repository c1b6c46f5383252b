"""Finds the things of the map that a query may mean, and what is remembered of each."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TypeVar

from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.recollection import Whereabouts
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.language import nouns
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.inference import lasts
from selftalk_ros.memory.lessons import LessonTable
from selftalk_ros.memory.map.records import MappedEvent, MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot, ground_of, is_beside, neighbours_of
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception import relations

_R = TypeVar("_R", MappedThing, MappedEvent)

SAME = 1.0
"""The similarity of "mug" to a "cup" or a "red mug"."""


@dataclass(frozen=True)
class Search:
    query: Query
    map: MapSnapshot
    lessons: LessonTable
    in_view: Mapping[int, Thing]
    """The things of the `scene`, by their ids in the map."""
    scene: Scene | None

    @cached_property
    def found(self) -> dict[MappedThing, float]:
        """What the subject may mean, with similarities, the likeliest first.

        If any are at the query's ground, it is those alone.
        """
        if (thing := self.map.get(self.query.thing)) and thing.shown:
            return {thing: SAME}
        scores = self._by_name() or self._by_meaning()

        def rank(each: MappedThing) -> tuple[float, ...]:
            doubtful = not (each.sure or each.said)
            out_of_view = each.id not in self.in_view
            return -scores[each], bool(each.said), out_of_view, not each.present, doubtful

        ranked = sorted(scores, key=rank)
        return {each: scores[each] for each in [*filter(self.is_there, ranked)] or ranked}

    @property
    def of_its_kind(self) -> list[MappedThing]:
        return [each for each, score in self.found.items() if score >= PARAMETERS.same_kind]

    def is_there(self, thing: MappedThing) -> bool:
        return not self.query.ground or thing in self.at_the_ground

    @cached_property
    def at_the_ground(self) -> dict[MappedThing, None]:
        """Those that are, say, "on" the "table". Any relation but on and in is taken as "near"."""
        things, get, ground = self.map.remembered, self.map.get, self.query.ground
        names = cache(partial(nouns.same_thing, ground))
        if nouns.is_room(ground):
            return {each: None for each in things if names(self.map.room(each))}
        grounds = [each for each in things if names(each.label) or names(each.name)]
        ids = {each for thing in grounds for each in (thing.id, *thing.aliases)}
        if self.query.relation in ("on", "in"):
            carried = (each for each in things if not ids.isdisjoint(each.grounds))
            return {e: None for e in carried if (on := ground_of(e, get)) and on.id in ids}
        near = {other.id for each in grounds for other in neighbours_of(each, get)}
        for each in things:
            others = filter(None, map(get, ids.intersection(each.neighbours)))
            near.update(each.id for other in others if is_beside(other, each))
        return {each: None for each in things if each.id in near}

    def taught(self, query: Query) -> Fact | None:
        """What the lessons say. One on a view holds until its thing is seen in another."""
        best = next(iter(self.of_its_kind), None)

        def is_about(lesson: Lesson) -> bool:
            return bool(best) and self.map.get(lesson.object_id) is best

        def holds(lesson: Lesson) -> bool:
            if lesson.kind == "fact":  # someone's keys are not any keys that it has seen since
                same = (e for e in self.of_its_kind if not e.said and (e.name or not lesson.owner))
                in_view = any(each.id in self.in_view for each in self.of_its_kind)
                return not in_view and all(e.last.time_ns < lesson.time_ns for e in same)
            if not query.subject:
                return bool(self.map.latest and lesson.view == self.map.latest.view)
            thing = self.map.get(lesson.object_id)
            unboxed = lasts(lesson) and thing and thing.said
            return bool(best and (unboxed or lesson.view == best.last.view))

        return self.lessons.answer(query, is_about, holds)

    def where(self, thing: MappedThing) -> Whereabouts:
        """Of a thing in view it is what a question about the view would get."""
        where, seen = self.map.whereabouts(thing), self.in_view.get(thing.id)
        resting = seen and self.scene and relations.ground_of(seen, self.scene)
        return Whereabouts(*resting, where.room) if resting else where

    def lately(self, records: Sequence[_R]) -> list[_R]:
        """Of records that have the latest first: the period's, or the latest day's that has any."""
        if self.query.period or not records:
            return list(records)
        since_ns = records[0].last.time_ns - PARAMETERS.lately * 1e9
        return [each for each in records if each.last.time_ns >= since_ns]

    def events(self, things: Collection[MappedThing]) -> list[MappedEvent]:
        """Of these things, the latest first."""
        return [e for e in reversed(self.map.events) if self.map.get(e.object_id) in things]

    def _by_name(self) -> dict[MappedThing, float]:
        """If a taught name has the query's owner, no other thing is meant."""
        subject, owner = self.query.subject, self.query.owner.lower().removeprefix("the ")
        modifiers, found = set(nouns.parts(subject)[0]), {}

        @cache
        def similarity(name: str) -> float:
            if nouns.fully_names(subject, name):
                return SAME
            return PARAMETERS.same_kind * nouns.same_thing(subject, name)

        for thing in self.map.remembered:
            if score := max(map(similarity, (thing.name, *_leading(thing.labels)))):
                colors = {word for each in _leading(thing.colors) for word in each.split()}
                found[thing] = SAME if modifiers and modifiers <= colors else score
        owned = [e for e in found if owner and f"{owner} " in e.name.lower() and not e.said]
        return {each: found[each] for each in owned or found}

    def _by_meaning(self) -> dict[MappedThing, float]:
        """For a word that the ontology lacks."""
        subject = _colorless(self.query.subject)
        # A computer mouse resembles a computer monitor in words only.
        labels = {each.label for each in self.map.remembered}
        names = [each for each in labels if set(subject.split()[:-1]).isdisjoint(each.split()[:-1])]
        wanted, *vectors = load_parser().embedder.cached_vectors([subject, *map(_colorless, names)])
        scores = {
            name: round(min(cosine, PARAMETERS.same_kind - 0.01), 2)
            for name, vector in zip(names, vectors, strict=True)
            if (cosine := float(vector @ wanted)) >= PARAMETERS.alike
        }
        return {each: scores[each.label] for each in self.map.remembered if each.label in scores}


def _colorless(name: str) -> str:
    """A white giraffe is nothing like a white wall."""
    words = name.split()
    return " ".join([*(word for word in words[:-1] if word not in nouns.COLORS), *words[-1:]])


def _leading(votes: Mapping[str, float]) -> list[str]:
    least = min(PARAMETERS.share * sum(votes.values()), max(votes.values(), default=0.0))
    return [key for key, count in votes.items() if count >= least]
