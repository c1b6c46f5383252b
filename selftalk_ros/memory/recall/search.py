"""Finds what a query may mean: things in the map, told facts, and things that were talked of."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from selftalk_ros.core.query import Certainty, Fact, Query
from selftalk_ros.language import nouns
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal.journal import Journal, colourless
from selftalk_ros.memory.map.records import MappedEvent, MappedThing, Taught
from selftalk_ros.memory.map.snapshot import MapSnapshot, ground_of, is_beside, neighbours_of
from selftalk_ros.memory.recall.observations import (
    Observation,
    Recollection,
    certainty_of,
    of_thing,
)

_R = TypeVar("_R", MappedThing, MappedEvent)

SAME, SAME_KIND = 1.0, 0.9
"""The similarity of "mug" to a "cup" or a "red mug", and of "red mug" to any other mug."""
ALIKE = 0.68  # cosine from which two names count as meaning the same
NAMES = 20  # the closest names whose sightings are read
SHARE = 0.25  # of the votes, from which a thing may be called by a label or a colour
LATELY = 16 * 3600.0  # seconds that a summary, or a count of visits, looks back


@dataclass(frozen=True)
class Search:
    query: Query
    map: MapSnapshot
    journal: Journal | None
    limit: int

    @cached_property
    def found(self) -> list[tuple[MappedThing, float]]:
        """What the subject may mean, with similarities: the closest, then the latest still there.

        If any are at the query's ground, it is those alone.
        """
        if (thing := self.map.get(self.query.thing)) and thing.shown:
            return [(thing, SAME)]
        found = self._by_name() or self._by_meaning()
        found.sort(
            key=lambda each: (-each[1], not each[0].present, certainty_of(each[0]) != "sure")
        )
        return [each for each in found if self.is_there(each[0])] or found

    @cached_property
    def observations(self) -> list[Observation]:
        found = [of_thing(thing, self.map, score) for thing, score in self.found[: self.limit]]
        if len(found) < self.limit:
            views = {each.entry.exchange.view for each in found}
            found += [each for each in self.mentions() if each.entry.exchange.view not in views]
        return sorted(found, key=lambda each: -each.similarity)

    def is_there(self, thing: MappedThing) -> bool:
        return not self.query.ground or thing.id in self._at_the_ground

    def at(self, relation: str, ground: str) -> list[MappedThing]:
        """Those that are, say, "on" the "table". Any relation but on and in is taken as "near"."""
        things, get = self.map.things, self.map.get
        if nouns.is_room(ground):
            return [t for t in things if (room := self.map.room(t)) and similarity(ground, room)]
        labels = {label for label in {each.label for each in things} if similarity(ground, label)}
        grounds = [
            t for t in things if t.label in labels or (t.name and similarity(ground, t.name))
        ]
        ids = {each for thing in grounds for each in (thing.id, *thing.aliases)}
        if relation in ("on", "in"):
            carried = (each for each in things if not ids.isdisjoint(each.grounds))
            return [each for each in carried if (on := ground_of(each, get)) and on.id in ids]
        near = {other.id for each in grounds for other in neighbours_of(each, get)}
        for each in things:
            for other in map(get, ids.intersection(each.neighbours)):
                if other and is_beside(other, each):
                    near.add(each.id)
        return [each for each in things if each.id in near]

    def lately(self, records: list[_R]) -> list[_R]:
        """Of records that have the latest first: the period's, or the latest day's that has any."""
        if self.query.period or not records:
            return records
        since_ns = records[0].last.time_ns - LATELY * 1e9
        return [each for each in records if each.last.time_ns >= since_ns]

    def events(self, ids: Collection[int]) -> list[MappedEvent]:
        """Of these things, the latest first."""
        events, aliases = reversed(self.map.events), self.map.aliases
        return [each for each in events if aliases.get(each.object_id, each.object_id) in ids]

    def told(self) -> Taught | None:
        """The latest fact that a person has told of the subject."""
        for each in reversed(self.map.told):
            owners = {_plain(each.lesson.owner), _plain(self.query.owner)} - {""}
            if similarity(self.query.subject, each.lesson.subject) == SAME and len(owners) <= 1:
                return each
        return None

    def mentions(self, subject: str = "", views: bool = True) -> list[Observation]:
        """Exchanges that show the thing: the closest in meaning, then the newest.

        With `views`, there is one for each view. Without, there are all those of the latest views.
        """
        if not self.journal:
            return []
        scores = _similar(self.journal, subject) if subject else self._names
        found = self.journal.sightings(scores, self.limit, self.map.span)
        found.sort(key=lambda each: (scores[each[1]], each[0]), reverse=True)
        by_view: dict[int, Observation] = {}
        for _, name, entry in found:
            if len(by_view) < self.limit and entry.exchange.view not in by_view:
                by_view[entry.exchange.view] = self._observed(name, scores[name], entry)
        if views:
            return list(by_view.values())
        sighted = self.journal.sighted_in(list(by_view))
        return [self._observed(name, scores[name], e) for name, e in sighted if name in scores]

    def talked_of(self, ground: str) -> list[Observation]:
        """The other things in the views that showed the ground, or else in the latest views."""
        if not self.journal:
            return []
        views = None
        if ground:
            views = [o.entry.exchange.view for o in self.mentions(ground) if o.similarity == SAME]
        found: dict[str, Observation] = {}
        for name, entry in self.journal.sighted_in(views, self.map.span):
            if not (similarity(ground, name) or nouns.is_room(name)):
                found.setdefault(nouns.concept(name), self._observed(name, SAME, entry))
        return list(found.values())

    def reply(
        self,
        message: str,
        value: str,
        certainty: Certainty,
        observations: Sequence[Observation] = (),
    ) -> Recollection:
        query, shown = self.query, list(observations[: self.limit])
        confidence = shown[0].entry.exchange.confidence if shown and certainty == "sure" else None
        thing = query.subject or query.ground
        fact = Fact(thing, query.attribute, value, confidence, certainty, "memory")
        return Recollection(message, shown, fact)

    @cached_property
    def _names(self) -> dict[str, float]:
        return _similar(self.journal, self.query.subject) if self.journal else {}

    @cached_property
    def _at_the_ground(self) -> set[int]:
        return {each.id for each in self.at(self.query.relation, self.query.ground)}

    def _by_name(self) -> list[tuple[MappedThing, float]]:
        """If a taught name has the query's owner, no other thing is meant."""
        subject, owner = self.query.subject, _plain(self.query.owner)
        modifiers, found = set(nouns.parts(subject)[0]), []
        for thing in self.map.things:
            score = max(similarity(subject, each) for each in _leading(thing.labels))
            if score == SAME_KIND and modifiers <= _leading(thing.colors):
                score = SAME
            if thing.name:
                score = max(score, similarity(subject, thing.name))
            if score:
                found.append((thing, score))
        owned = [each for each in found if owner and _plain(each[0].name).startswith(f"{owner} ")]
        return owned or found

    def _by_meaning(self) -> list[tuple[MappedThing, float]]:
        """For a word that the ontology lacks."""
        labels = list({each.label for each in self.map.things})
        if not (self.journal and (embedder := self.journal.meaning) and labels):
            return []
        wanted, *vectors = embedder.cached_vectors(
            [colourless(each) for each in (self.query.subject, *labels)]
        )
        scores = _alike(self.query.subject, labels, np.array(vectors) @ wanted)
        return [(each, scores[each.label]) for each in self.map.things if each.label in scores]

    def _observed(self, name: str, score: float, entry: Entry) -> Observation:
        offered = entry.pose and self.map.offers(entry.pose, entry.run)
        return Observation(name, score, entry if offered else replace(entry, pose=None))


@lru_cache(maxsize=50_000)
def similarity(phrase: str, name: str) -> float:
    (said, wanted), (written, concept) = nouns.parts(phrase), nouns.parts(name)
    if not _includes(wanted, concept) or not nouns.same_thing(phrase, name):
        return 0.0
    return SAME if set(said) <= set(written) else SAME_KIND


def _similar(journal: Journal, subject: str) -> dict[str, float]:
    """The names in the journal that may mean the thing."""
    names, vectors = journal.things()
    scores = {}
    if journal.meaning and vectors is not None:
        [meant] = journal.meaning.cached_vectors([colourless(subject)])
        scores = _alike(subject, names, vectors @ meant)
    wanted = nouns.concept(subject)
    for name in names:
        if _includes(wanted, nouns.parts(name)[1]) and (score := similarity(subject, name)):
            scores[name] = score
    return {
        name: scores[name] for name in sorted(scores, key=lambda n: (-scores[n], len(n)))[:NAMES]
    }


def _alike(subject: str, names: list[str], cosines: Iterable[float]) -> dict[str, float]:
    # A computer mouse resembles a computer monitor in words only.
    modifiers = set(colourless(subject).split()[:-1])
    return {
        name: round(min(float(cosine), SAME_KIND - 0.01), 2)
        for name, cosine in zip(names, cosines, strict=True)
        if cosine >= ALIKE and modifiers.isdisjoint(name.split()[:-1])
    }


@lru_cache(maxsize=50_000)
def _includes(wanted: str, concept: str) -> bool:
    return nouns.same_thing(wanted, concept)


def _leading(votes: Mapping[str, float]) -> Set[str]:
    if len(votes) == 1:
        return votes.keys()
    least = min(SHARE * sum(votes.values()), max(votes.values(), default=0.0))
    return {key for key, count in votes.items() if count >= least}


def _plain(owner: str) -> str:
    return re.sub(r"^our\b", "my", owner.lower().removeprefix("the "))
