"""The object map at one moment: where each thing is, and the map as JSON."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter

from selftalk_ros.core.recollection import Happened, Whereabouts
from selftalk_ros.core.scene import Point, Thing
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.memory import clock
from selftalk_ros.memory.map.floor import from_above, heading
from selftalk_ros.memory.map.records import ANY_MAP, Lookup, MappedEvent, MappedThing
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception.tracks import Moment, Space

MOST_SHOWN = 500  # things on the page and in RViz


@dataclass(frozen=True)
class MapSnapshot:
    records: Mapping[int, MappedThing]
    aliases: Mapping[int, int]
    events: list[MappedEvent]
    """The oldest first."""
    map_name: str
    run: int
    latest: Moment | None
    """Of the latest frame."""
    revision: int = 0
    running: Callable[[int], bool] = lambda run: False
    """Whether another process's run goes on, so that its coordinates hold."""
    span: range = clock.EVER

    def beside(self, running: Callable[[int], bool]) -> MapSnapshot:
        return replace(self, running=cache(running))

    def during(self, span: range) -> MapSnapshot:
        """With the events of that time, and the things that were known before and seen since."""
        return replace(self, span=span, events=[e for e in self.events if e.last.time_ns in span])

    def get(self, object_id: int) -> MappedThing | None:
        return self.records.get(self.aliases.get(object_id, object_id))

    @cached_property
    def remembered(self) -> list[MappedThing]:
        """All that recall may find, the latest seen first."""
        start, stop = self.span.start, self.span.stop
        found = [
            each
            for each in self.records.values()
            if each.recallable and each.first_ns < stop and each.last.time_ns >= start
        ]
        return sorted(found, key=attrgetter("last.time_ns"))[::-1]

    @cached_property
    def things(self) -> list[MappedThing]:
        """Those that it lists. One that was only talked of gives way to its like that was seen."""
        shown = [each for each in self.remembered if each.shown]
        seen = set(map(nouns.concept, {each.label for each in shown if not each.said}))
        return [each for each in shown if not (each.said and nouns.concept(each.label) in seen)]

    def holds(self, space: Space | None) -> bool:
        """Whether coordinates in that space are places now."""
        if not space:
            return False
        if space.map_name:
            return bool(self.map_name) and space.map_name in (self.map_name, ANY_MAP)
        return space.run == self.run or self.running(space.run)

    def as_left(self) -> MapSnapshot:
        """As the latest run left it, for a command that reads the journal."""
        last = max(
            (each.last for each in self.records.values()), key=lambda m: m.time_ns, default=None
        )
        return (
            replace(self, run=last.run, map_name=last.space.map_name if last.space else "")
            if last
            else self
        )

    def position(self, thing: MappedThing) -> Point | None:
        return thing.position if self.holds(thing.last.space) else None

    def placed(self) -> Iterator[MappedThing]:
        """The latest seen of the things that are still at a known position."""
        return itertools.islice(
            (t for t in self.things if t.present and self.position(t)), MOST_SHOWN
        )

    def room(self, thing: MappedThing) -> str:
        """Seen close up or from afar a room is not clear, so that of its neighbours will do."""
        if thing.room:
            return thing.room
        around = filter(None, (ground_of(thing, self.get), *neighbours_of(thing, self.get)))
        rooms = Counter(each.room for each in around if each.room).most_common(1)
        return rooms[0][0] if rooms and rooms[0][1] >= PARAMETERS.agreeing else ""

    def whereabouts(self, thing: MappedThing) -> Whereabouts:
        relation, landmark = placement(thing, self.get)
        return Whereabouts(relation, landmark.as_thing() if landmark else None, self.room(thing))

    def happened(self, event: MappedEvent) -> Happened:
        known = self.get(event.object_id)
        thing = known.as_thing() if known else Thing(0, event.label, 1.0)
        how = event.by_person, event.again, event.since_last_visit, event.activity
        return Happened(event.kind, thing, event.whereabouts, clock.age(event.last.time_ns), *how)

    def listing(self) -> list[dict[str, object]]:
        """For an export: all coordinates, with the map or the run in which they held."""
        return [
            {
                **self.as_json(thing),
                "position": thing.position and list(thing.position),
                "frame": space.frame_id if (space := thing.last.space) else None,
                "map_name": space.map_name if space else "",
                "run": thing.last.run,
                "extent": thing.low and thing.high and [list(thing.low), list(thing.high)],
                "pose": thing.last.pose and vars(thing.last.pose),
            }
            for thing in self.things
        ]

    def as_json(self, thing: MappedThing) -> dict[str, object]:
        position, space = self.position(thing), thing.last.space
        return {
            "id": thing.id,
            "label": thing.label,
            "name": thing.name,
            "present": thing.present,
            "first_seen": clock.date(thing.first_ns),
            "last_seen": clock.date(thing.last.time_ns),
            "position": [round(each, 3) for each in position] if position else None,
            "frame": space.frame_id if position and space else None,
            "room": self.room(thing),
            "color": thing.color,
            "where": recollections.where(self.whereabouts(thing)),
        }

    def history(self, latest: int = 0) -> list[dict[str, object]]:
        """The timeline: all events, or so many of the latest."""
        names = (
            "id",
            "kind",
            "label",
            "activity",
            "room",
            "by_person",
            "again",
            "since_last_visit",
        )
        return [
            {
                "time": clock.date(event.last.time_ns),
                "text": recollections.sentence(recollections.happening(self.happened(event), "")),
                "thing": known.id if (known := self.get(event.object_id)) else None,
                "where": recollections.where(replace(event.whereabouts, room="")),
                **{name: getattr(event, name) for name in names},
            }
            for event in self.events[-latest:]
        ]

    def plan(self) -> dict[str, object]:
        """For the page: the latest things and the robot, in metres as seen from above."""
        here = self.latest.space if self.latest else None
        space = here or next((each.last.space for each in self.placed()), None)
        things, robot = [], None
        for thing in self.things[:MOST_SHOWN]:
            xy = size = None
            if space and thing.last.space == space and thing.position and thing.low and thing.high:
                xy = from_above(thing.position, space.up)
                sides = [high - low for low, high in zip(thing.low, thing.high, strict=True)]
                size = [abs(each) for each in from_above(sides, space.up)]
            age = clock.age(thing.last.time_ns)
            things.append({**self.as_json(thing), "age": age, "xy": xy and list(xy), "size": size})
        if here and self.latest and (pose := self.latest.pose):
            robot = {
                "xy": list(from_above(pose.position, here.up)),
                "heading": heading(pose, here.up),
            }
        frame = space.frame_id if space else None
        return {"revision": self.revision, "frame": frame, "robot": robot, "things": things}


def ground_of(thing: MappedThing, get: Lookup) -> MappedThing | None:
    """What it is on or in, by most of its sightings."""
    for object_id in itertools.takewhile(bool, thing.grounds):
        if (ground := get(object_id)) and ground.recallable and ground.id != thing.id:
            return ground
    return None


def is_beside(thing: MappedThing, other: MappedThing) -> bool:
    """Of two neighbours: whether both are there, and neither is on the other."""
    stacked = other.id == next(iter(thing.grounds), 0) or thing.id == next(iter(other.grounds), 0)
    return other.present and not stacked and other.recallable and other is not thing


def neighbours_of(thing: MappedThing, get: Lookup) -> Iterator[MappedThing]:
    """The one that was seen with it most comes first."""
    return (each for each in map(get, thing.neighbours) if each and is_beside(thing, each))


def placement(thing: MappedThing, get: Lookup) -> tuple[str, MappedThing | None]:
    """What it is "on", "in" or "by"."""
    if ground := ground_of(thing, get):
        return ontology.current().supports.get(ground.label, "on"), ground
    neighbour = next(neighbours_of(thing, get), None)
    return "by" if neighbour else "", neighbour
