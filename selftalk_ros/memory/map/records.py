"""What the object map remembers of a thing and of an event. The records never change in place."""

from __future__ import annotations

import io
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias, TypeVar

import numpy as np

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Lesson
from selftalk_ros.core.scene import EventKind
from selftalk_ros.perception.tracks import BELIEVING, Moment, Space, Track

_R = TypeVar("_R")


@dataclass(frozen=True)
class Taught:
    """A lesson that still stands. `object_id` is the remembered thing that it is about, if any."""

    lesson: Lesson
    time_ns: int
    object_id: int = 0


@dataclass(frozen=True, eq=False)
class MappedThing(Track):
    """A track that perception has settled, or that a person has pointed out."""

    first_ns: int = 0
    name: str = ""
    denied: bool = False

    @property
    def shown(self) -> bool:
        return (self.listed or bool(self.name)) and not self.denied

    @property
    def sure(self) -> bool:
        return bool(self.name) or (self.sightings > 1 and self.belief >= BELIEVING.beyond_doubt)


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
    where: str = ""
    """Where the thing is or, once it has gone, where it was: "on the table"."""
    by_person: bool = False
    again: bool = False
    since_last_visit: bool = False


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


_UNSTORED = frozenset(["name", "denied", "jumps", "scene_time", "thumbnail"])
_NESTED = {"last": Moment, "space": Space, "pose": Pose, "camera": Pose}
_BY_ID = frozenset(["grounds", "neighbours", "boxes"])
