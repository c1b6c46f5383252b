"""What the object map remembers of a thing and of an event. The records never change in place."""

from __future__ import annotations

import io
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Lesson
from selftalk_ros.core.scene import Point

Array: TypeAlias = NDArray[Any]
_K = TypeVar("_K")
_R = TypeVar("_R")

FADING = 0.9  # of the earlier votes, at each new one
MOST_VOTES = 5
LARGE = 1.0  # metres from which a thing is known by its extent, and its position is its middle


@dataclass(frozen=True)
class Taught:
    """A lesson that still stands. `object_id` is the remembered thing that it is about, if any."""

    lesson: Lesson
    time_ns: int
    object_id: int = 0


@dataclass(frozen=True)
class Space:
    """Coordinates that can be compared with each other."""

    frame_id: str
    map_name: str = ""
    run: int = 0
    """0 in a named map, whose coordinates outlast the run."""
    jumps: int = field(default=-1, compare=False)
    """The localiser's count of jumps, or -1 for what was stored before this run."""
    up: Point = field(default=(0.0, 0.0, 1.0), compare=False)

    def continues(self, earlier: Space | None) -> bool:
        """Whether the coordinates are the same, with no jump since."""
        return earlier is not None and self == earlier and earlier.jumps in (-1, self.jumps)


@dataclass(frozen=True)
class Moment:
    """When and from where something was seen. `time_ns` is the wall clock's."""

    time_ns: int
    run: int = 0
    source: str = ""
    stamp_ns: int = 0
    view: int = 0
    space: Space | None = None
    pose: Pose | None = None
    scene_time: float = -math.inf
    """`Scene.time`, which means nothing after a restart."""


@dataclass(frozen=True, eq=False)
class MappedThing:
    """One individual. Each mapping holds votes, and the most votes win."""

    id: int
    first_ns: int
    since_ns: int
    """Since when it has been where it is."""
    last: Moment
    labels: Mapping[str, float] = field(default_factory=dict)
    colors: Mapping[str, float] = field(default_factory=dict)
    rooms: Mapping[str, float] = field(default_factory=dict)
    grounds: Mapping[int, float] = field(default_factory=dict)
    """The ids of what it is on or in, and 0 for nothing."""
    neighbours: Mapping[int, float] = field(default_factory=dict)
    apart: tuple[int, ...] = ()
    """The ids of its like that were seen beside it, and so are others."""
    aliases: tuple[int, ...] = ()
    """The ids of records that turned out to be this thing."""

    present: bool = True
    detected: bool = False
    """It has had a tight box."""
    sightings: int = 0
    evidence: float = 0.0
    """What its sightings weigh together."""
    misses: int = 0
    """How often it was overlooked while in plain view."""
    confidence: float = 0.0
    listed: bool = False
    """There is evidence enough to tell of it."""
    announced: bool = False
    """Its coming has been told of."""

    position: Point | None = None
    low: Point | None = None
    high: Point | None = None
    reach: float = 0.0
    """The greatest distance at which it was recognised."""
    points: Array | None = None
    """On its surface, once that has been seen whole."""
    ray: Array | None = None
    """Without depth: the camera's position, the direction of the thing, and its angular size."""
    looks: Array | None = None
    """A row for each side from which it looks different."""
    place: int = 0
    """The place from which it was last seen."""

    pinned: bool = False
    """A person has pointed it out."""
    name: str = ""
    denied: bool = False

    @cached_property
    def label(self) -> str:
        return winner(self.labels) or ""

    @cached_property
    def room(self) -> str:
        return winner(self.rooms) or ""

    @property
    def color(self) -> str:
        return winner(self.colors) or ""

    @cached_property
    def shown(self) -> bool:
        return (self.listed or bool(self.name)) and not self.denied

    @cached_property
    def size(self) -> float:
        """Its longest side in metres, or 0 if that is not known."""
        sides = zip(self.low or (), self.high or (), strict=True)
        return max((high - low for low, high in sides), default=0.0)


Lookup: TypeAlias = Callable[[int], MappedThing | None]


@dataclass(frozen=True)
class MappedEvent:
    """A person's has no `object_id`, so nothing links one visit to another."""

    id: int
    kind: Literal["appeared", "gone", "moved"]
    label: str
    last: Moment
    object_id: int = 0
    room: str = ""
    where: str = ""
    """Where the thing is or, once it has gone, where it was: "on the table"."""
    by_person: bool = False
    again: bool = False
    since_last_visit: bool = False


def vote(votes: Mapping[_K, float], new: Mapping[_K, float]) -> Mapping[_K, float]:
    if not new:
        return votes
    summed = {key: FADING * votes.get(key, 0.0) + new.get(key, 0.0) for key in {**votes, **new}}
    best = sorted(summed, key=summed.__getitem__, reverse=True)[:MOST_VOTES]
    return {key: round(summed[key], 3) for key in best}


def winner(votes: Mapping[_K, float]) -> _K | None:
    return max(votes, key=votes.__getitem__, default=None)


def encode(record: Any) -> tuple[str, bytes]:
    """A record as JSON, and the bytes of its arrays. Lessons are stored elsewhere."""
    arrays = io.BytesIO()

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            place = {"dtype": value.dtype.str, "shape": value.shape, "offset": arrays.tell()}
            arrays.write(value.tobytes())
            return place
        return {f.name: getattr(value, f.name) for f in fields(value) if f.name not in _UNSTORED}

    return json.dumps(record, default=plain, separators=(",", ":")), arrays.getvalue()


def decode(kind: type[_R], text: str, arrays: bytes) -> _R:
    def restore(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(value)
        if not isinstance(value, dict):
            return value
        if name in _NESTED:
            return build(_NESTED[name], value)
        if name in _BY_ID:
            return {int(key): restore("", each) for key, each in value.items()}
        if "dtype" in value:
            count, offset = math.prod(value["shape"]), value["offset"]
            return np.frombuffer(arrays, value["dtype"], count, offset).reshape(value["shape"])
        return value

    def build(cls: Any, values: dict[str, Any]) -> Any:
        return cls(**{name: restore(name, value) for name, value in values.items()})

    record: _R = build(kind, json.loads(text))
    return record


_UNSTORED = frozenset(["name", "denied", "jumps", "scene_time"])
_NESTED = {"last": Moment, "space": Space, "pose": Pose, "camera": Pose}
_BY_ID = frozenset(["grounds", "neighbours", "boxes"])
