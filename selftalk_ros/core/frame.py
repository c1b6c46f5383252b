"""A picture from a camera or a file, and the views that a stream of them falls into."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.geometry import Geometry

Pixels: TypeAlias = NDArray[np.uint8]
"""An upright RGB picture, height x width x 3."""

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the frame."""


@dataclass(frozen=True)
class Detection:
    label: str
    """The detector's own name for the class."""
    score: float
    """On DETR's scale, where most true things score above 0.9."""
    box: Box


@dataclass(frozen=True)
class Detections:
    """What the user's own detector found in a frame, and the labels that it is known to have."""

    found: tuple[Detection, ...]
    labels: frozenset[str]


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. `source` is a ROS frame id or a file; `stamp_ns` is the picture's own time."""

    pixels: Pixels
    source: str = ""
    stamp_ns: int = 0
    geometry: Geometry = field(default_factory=Geometry)
    detections: Detections | None = None


@dataclass(frozen=True, eq=False)
class View:
    """A stretch of frames that show much the same, and the frame that began it.

    `place` is the id of the first view of the same place, which is `id` for a new one. `focus` is
    the part of the frame that changed while the camera stood still. `hereabouts` says that the
    robot has been near here before.
    """

    id: int
    frame: Frame
    place: int
    focus: Box | None = None
    hereabouts: bool = False

    def allowance(self, questions: int) -> int:
        """How many of a new view's questions this one gets: a known place gets two at most."""
        return questions if self.place == self.id else min(questions, 2)
