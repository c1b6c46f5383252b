"""Lists, directions and events in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, numbers
from selftalk_ros.memory.clock import ago
from selftalk_ros.memory.map.floor import bearing
from selftalk_ros.memory.map.records import MappedEvent, MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot, definite, in_room, indefinite
from selftalk_ros.perception.tracks import Moment

MOST_NAMED = 6  # kinds of thing in one list
EXACT = 3  # more than this of one kind are "some"
HERE = 0.75  # metres


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, label: str) -> str:
    noun = nouns.singular(label) if count == 1 else nouns.plural(label)
    return f"{numbers.number_word(count)} {noun}"


def inventory(things: Sequence[MappedThing]) -> str:
    """ "a sofa, two tables and some chairs": named things, then the kinds seen best."""
    ranked = sorted(things, key=lambda t: (bool(t.name), t.sightings * t.belief), reverse=True)
    counts = Counter(definite(each) if each.name else each.label for each in ranked)

    def phrase(kind: str) -> str:
        if counts[kind] == 1:
            return nouns.with_article(kind)
        return (
            counted(counts[kind], kind) if counts[kind] <= EXACT else f"some {nouns.plural(kind)}"
        )

    phrases = [phrase(kind) for kind in list(counts)[:MOST_NAMED]]
    return joined(phrases + ["more"] * (len(counts) > MOST_NAMED))


def way(thing: MappedThing, snapshot: MapSnapshot) -> str:
    """How far and which way from the robot the thing is, or else the spot that it was seen from."""
    return way_to(thing.last, snapshot, thing.position)


def way_to(seen: Moment, snapshot: MapSnapshot, position: Sequence[float] | None = None) -> str:
    now = snapshot.latest
    if not (now and now.pose and now.space and seen.pose and now.space == seen.space):
        return ""
    metres, degrees = bearing(now.pose, position or seen.pose.position, now.space.up)
    if metres < HERE:
        return "right by me" if position else "seen from here"
    count = round(metres)
    far = "a metre" if count == 1 else f"{numbers.number_word(count)} metres"
    side = "left" if degrees > 0 else "right"
    turn = abs(degrees)
    direction = "ahead of me" if turn <= 45 else "behind me" if turn >= 135 else f"to my {side}"
    return f"{'' if position else 'seen from '}about {far} {direction}"


def happening(event: MappedEvent, snapshot: MapSnapshot) -> str:
    """ "someone took the bottle that was on the table 5 minutes ago"."""
    when = ago(event.last.time_ns)
    if event.label == PERSON:
        return f"someone {'left' if event.kind == 'gone' else 'came'} {when}"
    thing = snapshot.get(event.object_id)
    the = definite(thing) if thing else f"the {event.label}"
    where = event.where or in_room(event.room)
    if event.kind == "gone":
        the += f" that was {where}" if where else ""
        if event.since_last_visit:
            return f"{the} had gone when I looked {when}"
        return f"someone took {the} {when}" if event.by_person else f"{the} went {when}"
    if event.kind == "moved":
        now = f", and it is now {where}" if where else ""
        if event.since_last_visit:
            return f"{the} had been moved when I looked {when}{now}"
        return f"someone moved {the} {when}{now}" if event.by_person else f"{the} moved {when}{now}"
    new = indefinite(thing) if thing else nouns.with_article(event.label)
    if event.since_last_visit:
        parts = [
            f"{the} was back" if event.again else f"there was {new}",
            where,
            "when I looked",
            when,
        ]
    elif event.by_person:
        parts = [
            "someone put",
            f"{the} back" if event.again else new,
            where or ("" if event.again else "down"),
            when,
        ]
    else:
        parts = [f"{the} came back" if event.again else f"{new} turned up", where, when]
    return " ".join(filter(None, parts))
