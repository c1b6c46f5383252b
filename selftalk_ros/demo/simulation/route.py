"""Steers the robot round the flat's route, for ever. Times are the simulation's, in seconds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import yaml

from selftalk_ros.core.tables import read_text

SPEED, TURN_RATE = 0.6, 1.2  # metres and radians a second
NEAR, ALIGNED = 0.08, 0.05  # metres and radians
AHEAD = 0.3  # radians off course beyond which it turns on the spot


class Pose(NamedTuple):
    time: float
    x: float
    y: float
    yaw: float


class Motion(NamedTuple):
    forward: float = 0.0
    turn: float = 0.0


Pilot: TypeAlias = Generator[Motion, Pose, Any]
"""Is sent each pose, and answers with the motion to make."""


def read_plan(worlds: Path) -> dict[str, Any]:
    return dict(yaml.safe_load(read_text(worlds / "flat.yaml")))


def room_at(plan: Mapping[str, Any], pose: Pose) -> str:
    for name, room in plan["rooms"].items():
        if room["x"][0] <= pose.x <= room["x"][1] and room["y"][0] <= pose.y <= room["y"][1]:
            return str(name).replace("_", " ")
    return "open"


def patrol(
    route: Sequence[Mapping[str, Any]], pause: float, begin: Callable[[int], None] = lambda _: None
) -> Pilot:
    """Drives to each stop, and looks in each of its directions for `pause` seconds.

    `begin` is given the number of each lap, from 1, while the robot stands still before it.
    """
    for lap in itertools.count(1):
        begin(lap)
        for stop in route:
            yield from _drive(*stop["at"])
            for degrees in stop["look"]:
                pose = yield from _face(math.radians(degrees))
                until = pose.time + pause
                while pose.time < until:
                    pose = yield Motion()


def _drive(x: float, y: float) -> Pilot:
    pose = yield Motion()
    while (distance := math.hypot(x - pose.x, y - pose.y)) > NEAR:
        error = _off_course(math.atan2(y - pose.y, x - pose.x), pose)
        forward = min(SPEED, 1.5 * distance) if abs(error) < AHEAD else 0.0
        pose = yield Motion(forward, _steering(error))


def _face(yaw: float) -> Pilot:
    pose = yield Motion()
    while abs(error := _off_course(yaw, pose)) > ALIGNED:
        pose = yield Motion(0.0, _steering(error))
    return pose


def _off_course(yaw: float, pose: Pose) -> float:
    return math.remainder(yaw - pose.yaw, math.tau)


def _steering(error: float) -> float:
    return max(-TURN_RATE, min(TURN_RATE, 2.5 * error))
