"""The object map at one moment: where each thing is in words, and the map as JSON."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from operator import attrgetter

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.scene import Point
from selftalk_ros.language import nouns, ontology, owners
from selftalk_ros.memory import clock
from selftalk_ros.memory.map.floor import from_above, heading
from selftalk_ros.memory.map.records import Lookup, MappedEvent, MappedThing, Taught
from selftalk_ros.perception.tracks import Moment, Space

MOST_SHOWN = 500  # things on the page and in RViz
AGREEING = 2  # neighbours that must be in one room for a thing to be taken to be in it


@dataclass(frozen=True)
class MapSnapshot:
    records: Mapping[int, MappedThing]
    aliases: Mapping[int, int]
    events: list[MappedEvent]
    """The oldest first."""
    told: list[Taught]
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
    def things(self) -> list[MappedThing]:
        """Those that it will tell of, the latest seen first."""
        start, stop = self.span.start, self.span.stop
        shown = [
            each
            for each in self.records.values()
            if each.shown and each.first_ns < stop and each.last.time_ns >= start
        ]
        return sorted(shown, key=attrgetter("last.time_ns"))[::-1]

    def holds(self, space: Space | None) -> bool:
        """Whether coordinates in that space are places now."""
        if not space:
            return False
        if space.map_name:
            return space.map_name == self.map_name
        return space.run == self.run or self.running(space.run)

    def offers(self, pose: Pose, run: int) -> bool:
        """Whether the pose of an exchange from that run is a place now."""
        return run == self.run or self.running(run) or (run, pose.frame_id) in self._in_this_map

    @cached_property
    def _in_this_map(self) -> set[tuple[int, str]]:
        moments = (thing.last for thing in self.records.values())
        return {
            (m.run, m.space.frame_id)
            for m in moments
            if m.space and m.space.map_name == self.map_name != ""
        }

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
        return rooms[0][0] if rooms and rooms[0][1] >= AGREEING else ""

    def where(self, thing: MappedThing) -> str:
        """Such as "on the sofa in the living room". Empty if nothing is known."""
        return " ".join(filter(None, [placement(thing, self.get), in_room(self.room(thing))]))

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
            "first_seen": _date(thing.first_ns),
            "last_seen": _date(thing.last.time_ns),
            "position": [round(each, 3) for each in position] if position else None,
            "frame": space.frame_id if position and space else None,
            "room": self.room(thing),
            "color": thing.color,
            "where": self.where(thing),
        }

    def history(self) -> list[dict[str, object]]:
        names = ("kind", "label", "room", "where", "by_person", "again", "since_last_visit")
        return [
            {
                "time": _date(event.last.time_ns),
                "thing": known.id if (known := self.get(event.object_id)) else None,
                **{name: getattr(event, name) for name in names},
            }
            for event in self.events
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
        if (ground := get(object_id)) and ground.shown and ground.id != thing.id:
            return ground
    return None


def is_beside(thing: MappedThing, other: MappedThing) -> bool:
    """Of two neighbours: whether both are there, and neither is on the other."""
    stacked = other.id == next(iter(thing.grounds), 0) or thing.id == next(iter(other.grounds), 0)
    return other.present and not stacked and other.shown and other is not thing


def neighbours_of(thing: MappedThing, get: Lookup) -> Iterator[MappedThing]:
    """The one that was seen with it most comes first."""
    return (each for each in map(get, thing.neighbours) if each and is_beside(thing, each))


def landmark_of(thing: MappedThing, get: Lookup) -> MappedThing | None:
    return ground_of(thing, get) or next(neighbours_of(thing, get), None)


def placement(thing: MappedThing, get: Lookup) -> str:
    """ "on the sofa", or "by the plant"."""
    landmark = landmark_of(thing, get)
    if not landmark:
        return ""
    relation = (
        ontology.current().supports.get(landmark.label, "on")
        if landmark is ground_of(thing, get)
        else "by"
    )
    return f"{relation} {definite(landmark)}"


def in_room(room: str) -> str:
    return f"in the {room}" if room else ""


def definite(thing: MappedThing) -> str:
    """ "the sofa", "the lab's backpack" or "your mug"."""
    phrase = owners.turned(thing.name) or thing.label
    return f"the {phrase}" if nouns.with_article(phrase) != phrase or not thing.name else phrase


def indefinite(thing: MappedThing) -> str:
    return definite(thing) if thing.name else nouns.with_article(thing.label)


def _date(time_ns: int) -> str | None:
    when = datetime.fromtimestamp(time_ns / 1e9).astimezone()
    return when.isoformat(timespec="seconds") if clock.known(time_ns) else None
