"""What the object map remembers of a thing and of an event. The records never change in place."""

from __future__ import annotations

import io
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.recollection import Whereabouts
from selftalk_ros.core.scene import EventKind, Thing
from selftalk_ros.perception.parameters import BELIEVING
from selftalk_ros.perception.tracks import Moment, Space, Track

_R = TypeVar("_R")

ANY_MAP = "*"
"""The name of a map that was stored without one, and is taken for whichever is named."""


@dataclass(frozen=True, eq=False)
class MappedThing(Track):
    """A track that perception has settled, or a thing that was pointed out or talked of."""

    first_ns: int = 0
    said: Literal["", "sure", "unsure"] = ""
    """If it was only talked of, how sure the robot was. Perception never sees such a record."""
    details: Mapping[str, str] = field(default_factory=dict)
    """By attribute, what was said of it."""
    doubted: tuple[str, ...] = ()
    """The attributes of the details that were guesses."""

    # The lessons lay these three over a snapshot. The map neither sets nor stores them.
    name: str = ""
    denied: bool = False
    lessons: tuple[int, ...] = ()

    @property
    def shown(self) -> bool:
        return (self.listed or (bool(self.name) and not self.said)) and not self.denied

    @property
    def recallable(self) -> bool:
        return self.shown or (bool(self.said and self.label) and not self.denied)

    @property
    def sure(self) -> bool:
        if self.name or self.said:
            return bool(self.name) or self.said == "sure"
        return self.sightings > 1 and self.belief >= BELIEVING.beyond_doubt

    def as_thing(self) -> Thing:
        thing = Thing(self.id, self.label, self.confidence, None, self.position, self.name)
        return replace(thing, lessons=self.lessons)


Lookup: TypeAlias = Callable[[int], MappedThing | None]


@dataclass(frozen=True)
class MappedEvent:
    """A person's has no `object_id`, so nothing links one visit to another."""

    id: int
    kind: EventKind
    label: str
    last: Moment
    object_id: int = 0
    room: str = ""
    relation: str = ""
    landmark: str = ""
    """Where the thing is or, once it has gone, where it was: "on" and "table"."""
    by_person: bool = False
    again: bool = False
    since_last_visit: bool = False
    activity: str = ""

    @property
    def whereabouts(self) -> Whereabouts:
        if self.landmark:
            return Whereabouts(self.relation, Thing(0, self.landmark, 1.0))
        return Whereabouts(room=self.room)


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
            return tuple(restore("", each) for each in value)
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
        names = {each.name for each in fields(cls)}  # format 2 had others besides
        return cls(**{name: restore(name, values[name]) for name in names & values.keys()})

    record: _R = build(kind, json.loads(text))
    return record


_UNSTORED = frozenset(["name", "denied", "lessons", "jumps", "scene_time", "thumbnail"])
_NESTED = {"last": Moment, "space": Space, "pose": Pose, "camera": Pose}
_BY_ID = frozenset(["grounds", "neighbours", "boxes"])
