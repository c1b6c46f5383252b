"""What a recall finds. An `age` is in seconds, or None if the clock had not been set."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from selftalk_ros.core.query import Fact, Lesson
from selftalk_ros.core.scene import EventKind, Thing


@dataclass(frozen=True)
class Whereabouts:
    """Such as on the sofa, in the living room. Any part may be unknown."""

    relation: str = ""
    landmark: Thing | None = None
    room: str = ""


@dataclass(frozen=True)
class Seen:
    thing: Thing
    where: Whereabouts
    age: float | None
    first_age: float | None
    sure: bool
    fit: Literal["same", "closest", "elsewhere"]
    """Whether it is what was asked for, only like that, or not at the place that was named."""
    bearing: tuple[float, float] | None = None
    """Metres, and degrees to the left: to its position, or else to where it was seen from."""
    in_view: bool = False


@dataclass(frozen=True)
class Happened:
    kind: EventKind
    thing: Thing
    where: Whereabouts
    age: float | None
    by_person: bool = False
    again: bool = False
    since_last_visit: bool = False
    activity: str = ""


@dataclass(frozen=True)
class Episode:
    """What one person did, in order, or a single event."""

    events: tuple[Happened, ...]
    began: datetime | None
    """By the wall clock, if that was set."""

    @property
    def age(self) -> float | None:
        return self.events[0].age


@dataclass(frozen=True)
class Listed:
    kinds: tuple[tuple[Thing, int | None], ...]
    """One of each kind, with their number. None is too many to be sure of."""
    more: bool


@dataclass(frozen=True)
class Counted:
    noun: str
    count: int
    rough: bool


@dataclass(frozen=True)
class Detail:
    """A thing's colour, material or the like, as it was said or measured."""

    value: str
    source: Literal["sure", "unsure", "measured"]
    thing: Thing | None = None
    where: Whereabouts = Whereabouts()


@dataclass(frozen=True)
class Told:
    """Where a person said that a thing is."""

    lesson: Lesson
    age: float | None


@dataclass(frozen=True)
class Visited:
    """When it last saw someone, and how often people came."""

    room: str
    age: float | None
    count: int


@dataclass(frozen=True)
class Dated:
    """When the findings before it were seen."""

    age: float | None


@dataclass(frozen=True)
class Lacking:
    """What it does not remember, or so many changes that it leaves untold."""

    what: Literal[
        "thing", "person", "face", "room", "contents", "detail", "change", "deed", "period"
    ]
    untold: int = 0


Finding: TypeAlias = (
    Seen | Happened | Episode | Listed | Counted | Detail | Fact | Told | Visited | Dated | Lacking
)
"""A `Fact` is one that a lesson gives."""
