"""The world from above: which way is up, where the robot stands, and which way a thing lies."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.scene import Point
from selftalk_ros.geometry.projection import rotation
from selftalk_ros.perception.boxes import Array


def nearest_axis(direction: Array) -> Point:
    axis = int(np.abs(direction).argmax())
    x, y, z = (math.copysign(1.0, direction[axis]) if each == axis else 0.0 for each in range(3))
    return x, y, z


def from_above(vector: Sequence[float] | Array, up: Point) -> tuple[float, float]:
    """Its coordinates on a plan. With z up they are x and y."""
    x, y, z = map(float, vector)
    if up[0]:
        return y, up[0] * z
    return (x, -up[1] * z) if up[1] else (x, up[2] * y)


def standpoint(geometry: Geometry, up: Point) -> Pose | None:
    """The robot's pose, or else a level one at the camera whose x axis points where that looks."""
    if geometry.robot or not geometry.camera:
        return geometry.robot
    half = _angle(rotation(geometry.camera)[:, 2], up) / 2
    orientation = (*(math.sin(half) * each for each in up), math.cos(half))
    return Pose(geometry.camera.frame_id, geometry.camera.position, orientation)


def heading(pose: Pose, up: Point) -> float:
    """Degrees anticlockwise from the plan's x axis."""
    return math.degrees(_angle(rotation(pose)[:, 0], up))


def bearing(pose: Pose, point: Sequence[float], up: Point) -> tuple[float, float]:
    """The metres over the floor to a point, and the degrees by which it lies to the left."""
    offset = np.subtract(point, pose.position)
    turn = math.degrees(_angle(offset, up)) - heading(pose, up)
    return math.hypot(*from_above(offset, up)), (turn + 180) % 360 - 180


def _angle(vector: Array, up: Point) -> float:
    x, y = from_above(vector, up)
    return math.atan2(y, x)
