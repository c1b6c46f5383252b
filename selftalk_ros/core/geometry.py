"""Where the robot and its camera were when a frame was captured."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LASTING_FRAMES = ("map", "earth", "utm")


def is_odometry(frame_id: str) -> bool:
    """Whether odometry gives this frame, which so starts from wherever the robot is switched on.

    `odom`, `r2/odom_wheel` and `visual_odometry` are such frames. `odom/base` is not, and nor is
    a part of the robot, such as `odometer_link`.
    """
    name = frame_id.rpartition("/")[2].lower()
    return "odom" in name and not name.endswith(("link", "footprint"))


@dataclass(frozen=True)
class Pose:
    """x, y and z in metres, and a quaternion as x, y, z, w."""

    frame_id: str
    position: tuple[float, ...]
    orientation: tuple[float, ...]

    @property
    def lasting(self) -> bool:
        """Whether it means the same after a restart. Odometry starts from wherever the robot is."""
        return self.frame_id.rpartition("/")[2].rpartition("_")[2] in LASTING_FRAMES

    @property
    def heading(self) -> float:
        """Degrees anticlockwise from the x axis."""
        x, y, z, w = self.orientation
        return math.degrees(math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z))


@dataclass(frozen=True, eq=False)
class Geometry:
    """What is known of a frame's place in the world. All of it fits the upright picture."""

    robot: Pose | None = None
    camera: Pose | None = None
    """Of the optical frame: x to the picture's right, y down, z forward."""
    intrinsics: tuple[float, float, float, float] | None = None
    """fx, fy, cx and cy, as fractions of the picture's width (fx, cx) and height (fy, cy)."""
    depth: NDArray[np.float32] | None = None
    """Metres along z, NaN where unknown. It covers the picture, at any resolution."""
    jumps: int = 0
    """How often the localiser has jumped. A thing has not moved because its coordinates have."""
    restarts: int = 0
    """How often odometry had started afresh when the frame was taken."""
