"""The things in a frame, and what has happened to them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.frame import Box, Frame, View

Point: TypeAlias = tuple[float, float, float]
EventKind: TypeAlias = Literal[
    "appeared", "gone", "moved", "activity", "on_floor", "distress", "watch"
]
URGENT = ("on_floor", "distress")
"""These are told before anything else, and aloud even when the robot is muted."""

PERSON = "person"


@dataclass(frozen=True)
class Thing:
    """One object or person. Its `id` holds from frame to frame; `label` is a singular noun."""

    id: int
    label: str
    confidence: float
    """The probability that such a thing is there."""
    box: Box | None = None
    position: Point | None = None
    """Metres, in the frame of the camera's pose."""
    name: str = ""
    """What a person has called it: "the lab's backpack"."""
    detected: bool = False
    """The detector drew its box, which is then tight and round one thing. Others are rough."""
    lessons: tuple[int, ...] = ()
    """The id of the lesson that gave it its name."""

    @property
    def area(self) -> float:
        """Its share of the frame."""
        left, top, right, bottom = self.box or (0.0, 0.0, 0.0, 0.0)
        return (right - left) * (bottom - top)

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "label": self.label,
            "confidence": round(self.confidence, 3),
            "box": [round(each, 4) for each in self.box] if self.box else None,
            "position": [round(each, 3) for each in self.position] if self.position else None,
        }


@dataclass(frozen=True)
class Event:
    """`thing` is as it is now or, once it has gone, as it last was."""

    kind: EventKind
    thing: Thing
    time: float
    """When it was noticed, on the clock of `Scene.time`."""
    by_person: bool = False
    """A person was at the thing when it happened."""
    again: bool = False
    """What has appeared had been here before."""
    since_last_visit: bool = False
    """It happened while the robot was not looking."""
    ground: str = ""
    """The label of what the thing is on, or was on."""
    activity: str = ""
    """What a person has begun to do, as in "having a drink", or a watch's condition."""
    watch: int = 0
    """The id of the watch that it fulfils."""


@dataclass(frozen=True, eq=False)
class Scene:
    """What the robot makes of one frame."""

    frame: Frame
    time: float = 0.0
    """Seconds that never fall: the steady clock's, or a recording's."""
    view: View | None = None
    """None while nothing can be seen, and between two views."""
    things: tuple[Thing, ...] = ()
    """Those on which models or frames agree."""
    candidates: tuple[Thing, ...] = ()
    """Those that may be there."""
    events: tuple[Event, ...] = ()
    """Since the scene before."""
    room: str = ""
    """The kind of place, such as "kitchen", where that is clear."""
    flaw: str | None = None
    """Why the frame cannot be used: tiny, dark, blank, noisy or blurred."""
    monochrome: bool = False
    """The picture is grey, infrared or in one tint, so it shows no thing's colour."""
    examined: bool = False
    """The detector has seen this very frame. Otherwise its things are those of an earlier one."""
    confirmed: bool = False
    """The checker has given its opinion on the things and the candidates."""
    embedding: NDArray[np.float32] | None = field(default=None, repr=False)
    """The whole picture, as a vector of length 1."""
