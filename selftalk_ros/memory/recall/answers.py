"""Answers a question about the past, from the object map and the lessons."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass, replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import IT, Certainty, Fact, Query
from selftalk_ros.core.recollection import Counted, Dated, Episode, Finding, Lacking, Listed, Seen
from selftalk_ros.core.scene import Point, Scene, Thing
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.memory.clock import EVER, age, span
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.lessons import LessonTable
from selftalk_ros.memory.map.records import MappedEvent, MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.memory.recall.findings import Result, find
from selftalk_ros.memory.recall.search import SAME, Search


@dataclass(frozen=True)
class Observation:
    """A thing of the map, as `msg/Observation.msg` has it.

    The entry's exchange says where it is or what happened to it, and was never said aloud. There is
    a pose or a position only if that is still a place.
    """

    thing: str
    similarity: float
    entry: Entry
    corrected: bool = False
    object_id: int = 0
    position: Point | None = None
    frame_id: str = ""

    def as_json(self) -> dict[str, object]:
        return {
            "thing": self.thing,
            "similarity": self.similarity,
            "object_id": self.object_id or None,
            "position": [round(each, 3) for each in self.position] if self.position else None,
            "frame": self.frame_id or None,
            **self.entry.as_json(),
            "corrected": self.corrected,
        }


@dataclass(frozen=True)
class Recollection:
    message: str
    observations: list[Observation]
    fact: Fact
    findings: tuple[Finding, ...] = ()
    """What the message says."""
    thing: int = 0
    """The map's id of the thing that it tells of, if that is just one."""

    @property
    def has_a_place(self) -> bool:
        places = (each.where.landmark for each in self.findings if isinstance(each, Seen))
        return self.fact.source == "person" or any(places)


def recall(
    query: Query,
    snapshot: MapSnapshot,
    lessons: LessonTable,
    limit: int = 0,
    in_view: Mapping[int, Thing] | None = None,
    scene: Scene | None = None,
) -> Recollection:
    """`in_view` has the things of the `scene`, by their ids in the map."""
    if query.subject == IT or nouns.is_abstract(query.subject):
        thing = snapshot.get(query.thing)
        query = replace(query, subject=thing.label if thing else "")
    search = Search(query, snapshot, lessons, in_view or {}, scene)
    result = find(search) if (during := span(query.period)) == EVER else _within(during, search)

    if nouns.is_room(query.subject) and any(isinstance(each, Listed) for each in result.findings):
        query = replace(query, relation="in", ground=query.subject)
    value, message = recollections.reply(query, result.findings)
    most = min(limit or PARAMETERS.observations, PARAMETERS.most_observations)
    observations = [_observation(search, each) for each in result.records[:most]]
    sure = observations and result.certainty == "sure" and not result.taught
    fact = Fact(
        *(query.subject or query.ground, query.attribute, value),
        confidence=observations[0].entry.exchange.confidence if sure else None,
        certainty=result.certainty,
        source="person" if result.taught else "memory",
        lessons=tuple({*_lessons_in((result.findings, result.taught))}),
    )
    return Recollection(message, observations, fact, result.findings, _told_of(result))


def _told_of(result: Result) -> int:
    several = any(isinstance(each, Listed | Counted | Episode) for each in result.findings)
    if result.taught or not result.records or (several and len(result.records) > 1):
        return 0
    first = result.records[0]
    return first.object_id if isinstance(first, MappedEvent) else first.id


def _within(during: range, search: Search) -> Result:
    """What the period holds or, if that is nothing, what it remembers of any time."""
    result = find(replace(search, map=search.map.during(during)))
    if Lacking("deed") in result.findings:
        return result
    if result.records:  # of a thing it keeps only the first sighting and the last
        between = result.certainty == "sure" and result.records[0].last.time_ns not in during
        return replace(result, certainty="unsure") if between else result
    result = find(replace(search, query=replace(search.query, period="")))
    if not result.records:
        return result
    if not any(hasattr(each, "age") for each in result.findings):
        dated = Dated(age(result.records[0].last.time_ns))
        result = replace(result, findings=(*result.findings, dated))
    query = search.query
    denies = not query.subject or query.attribute in ("presence", "change")
    return result.after(Lacking("period"), "unsure" if denies else "unknown")


def _lessons_in(value: object) -> Iterator[int]:
    """The ids of the lessons behind every thing and fact that a finding has."""
    yield from getattr(value, "lessons", ())
    parts = tuple(vars(value).values()) if is_dataclass(value) else value
    for each in parts if isinstance(parts, tuple) else ():
        yield from _lessons_in(each)


def _observation(search: Search, record: MappedThing | MappedEvent) -> Observation:
    snapshot, moment, confidence = search.map, record.last, None
    certainty: Certainty = "sure"
    if isinstance(record, MappedEvent):
        thing = snapshot.get(record.object_id)
        asked, answer = "What happened?", recollections.happening(search.map.happened(record))
    else:
        thing, confidence, certainty = (
            record,
            record.confidence,
            "sure" if record.sure else "unsure",
        )
        where = search.where(record)
        asked, answer = recollections.whereabouts(record.as_thing(), where, record.present)
    said = asked, answer, confidence, certainty, f"{asked} {recollections.sentence(answer)}"
    exchange = Exchange(moment.source, moment.stamp_ns, record.id, moment.view, 0, *said)
    pose = moment.pose if snapshot.holds(moment.space) else None
    entry = Entry(replace(exchange, origin="scene"), moment.time_ns, moment.run, pose)
    if not thing:
        return Observation(record.label, SAME, entry)
    similarity = search.found.get(thing, SAME) if search.query.subject else SAME
    position, space = snapshot.position(thing), thing.last.space
    place = thing.id * thing.shown, position, space.frame_id if space and position else ""
    return Observation(thing.name or thing.label, similarity, entry, bool(thing.name), *place)
