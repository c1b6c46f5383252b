"""Assembles a frame's geometry from the messages around it, for topics and bags alike."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from selftalk_ros.core.errors import ImageError, Warn
from selftalk_ros.core.geometry import Geometry, is_odometry
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.calibration import SAME_SHAPE, Intrinsics, intrinsics_of, same_shape
from selftalk_ros.geometry.depth import Depth, UnitCheck, reproject
from selftalk_ros.geometry.placement import NEAR_NS, SIMULTANEOUS_NS, Placement, Poses
from selftalk_ros.geometry.transforms import IDENTITY, REWIND_NS
from selftalk_ros.sources.decode import encoding_of
from selftalk_ros.sources.depth import decode_depth
from selftalk_ros.sources.geometry_topics import Role
from selftalk_ros.sources.messages import Record
from selftalk_ros.sources.topics import base_name

SAME_PLACE = 0.002  # metres and radians
QUIET = 600  # seconds, or frames of a bag, before a fault that came back is warned of again


class Locator:
    """Give it each message with `add`, in any order, then ask for a frame's geometry."""

    def __init__(self, settings: Settings, kept: int, unit: UnitCheck | None = None) -> None:
        """Of depth and camera_info, the latest `kept` messages wait for their frame."""
        self.topics: Mapping[Role, str] = {}
        self.counts: Counter[Role] = Counter()
        self.faults: dict[str, str] = {}
        """Why the last frame lacks a part of its geometry, by the part."""
        self.not_depth: set[str] = set()
        """Topics that were taken for depth, and have turned out to carry something else."""
        self.placement = Placement(settings.map_frame)
        self._scale, self._unit = settings.depth_scale, unit or UnitCheck(settings.depth_scale)
        self._recent: dict[Role, deque[Record]] = defaultdict(lambda: deque(maxlen=kept))

    def use(self, topics: Mapping[Role, str]) -> None:
        """What came on any other topic no longer counts."""
        for role, _ in self.topics.items() - topics.items():
            self._recent.pop(role, None)
            self._unit = UnitCheck(self._scale) if role == "depth" else self._unit
        self.topics = topics

    def add(self, role: Role, record: Record) -> None:
        self.counts[role] += 1
        with suppress(ImageError):
            if role == "pose":
                self.placement.add_pose(record.message(), record.time_ns)
            elif role in ("tf", "tf_static"):
                self.placement.add_transforms(record.message(), role != "tf", record.time_ns)
            else:
                stamp_ns, recent = record.stamp_ns, self._recent[role]
                if recent and stamp_ns < recent[-1].stamp_ns - REWIND_NS:
                    recent.clear()
                recent.append(record)

    def awaited(self, picture: Record) -> set[str]:
        """What has not come for this picture yet, but may."""
        depths, stamp_ns = self._recent["depth"], picture.stamp_ns
        behind = not depths or depths[-1].stamp_ns < stamp_ns - SIMULTANEOUS_NS / 4
        late = self.placement.is_late(_frame_of(picture), stamp_ns)
        return {*["depth"] * ("depth" in self.topics and behind), *["pose"] * late}

    def locate(self, picture: Record, size: tuple[int, int]) -> Geometry:
        """For a picture of this width and height, as the camera sent it."""
        placement, intrinsics = self.placement, None
        poses = placement.at(_frame_of(picture), picture.stamp_ns)
        self.faults = self._faults_of(poses)
        try:
            intrinsics = self._intrinsics("camera_info", picture, size)
        except ImageError as error:
            if "depth" in self.topics:
                self.faults["camera_info"] = str(error)
        geometry = Geometry(*poses[:2], intrinsics, None, placement.jumps, placement.restarts)
        if topic := self.topics.get("depth"):
            try:
                return replace(geometry, depth=self._depth(picture, size, geometry))
            except ImageError as error:
                if error.cause == "not depth":
                    self.not_depth.add(topic)
                if error.cause != "unregistered" or intrinsics:  # One cause, one warning.
                    self.faults["depth"] = f"The depth on {topic} is unused. {error}"
        return geometry

    def _faults_of(self, poses: Poses) -> dict[str, str]:
        """With no depth, transforms are missed only on a robot that has odometry in them."""
        faults, frames = {}, self.placement.transforms.parents.values()
        adrift = not poses.robot and any(map(is_odometry, frames))
        if poses.fault and ("depth" in self.topics or self.placement.map_frame or adrift):
            faults["transform"] = poses.fault
        if "pose" in self.topics and not poses.robot:
            faults["pose"] = (
                f"No pose on {self.topics['pose']} was stamped near the picture. "
                "Do the two share a clock?"
            )
        return faults

    def _nearest(self, role: Role, stamp_ns: int) -> Record | None:
        """It drops the older ones, for which no later frame has a use."""
        recent = self._recent[role]
        nearest = min(reversed(recent), key=lambda it: abs(it.stamp_ns - stamp_ns), default=None)
        while recent and recent[0] is not nearest:
            recent.popleft()
        return nearest

    def _intrinsics(self, role: Role, picture: Record, size: tuple[int, int]) -> Intrinsics:
        if not (info := self._nearest(role, picture.stamp_ns)):
            where = f"has come on {self.topics[role]}" if role in self.topics else "was found"
            raise ImageError("missing", f"No camera_info {where}. Set camera_info_topic.")
        rectified = "rect" in base_name(picture.topic).rpartition("/")[2]
        return intrinsics_of(info.message(), info.topic, size, rectified)

    def _depth(self, picture: Record, size: tuple[int, int], geometry: Geometry) -> Depth:
        if not (record := self._nearest("depth", picture.stamp_ns)):
            raise ImageError("missing", "None has come.")
        frame, wanted = _frame_of(picture), geometry.intrinsics
        source, gap_ns = _frame_of(record) or frame, abs(record.stamp_ns - picture.stamp_ns)
        move = self.placement.move(source, record.stamp_ns, frame, picture.stamp_ns)
        if gap_ns > (SIMULTANEOUS_NS if move is None else NEAR_NS):
            raise ImageError(
                "late",
                f"The nearest is stamped {gap_ns / 1e9:.1f} s from the picture: it has stopped, "
                "comes late or has another clock.",
            )
        depth = decode_depth(message := record.message(), self._scale)
        shape, own = (depth.shape[1], depth.shape[0]), None
        in_place = move is not None and np.allclose(move, IDENTITY, atol=SAME_PLACE)
        if in_place or source == frame:  # Then the picture's calibration may serve for both.
            with suppress(ImageError):
                own = self._intrinsics("camera_info", picture, shape)
        with suppress(ImageError):
            own = self._intrinsics("depth_info", record, shape)
        same_view = own and wanted and math.dist(own, wanted) < SAME_SHAPE / 2
        if not (in_place and (same_view if wanted else same_shape(shape, size))):
            if move is None or not own or not wanted:
                raise ImageError(
                    "unregistered",
                    f"It is not registered to the picture ({shape[0]}x{shape[1]} in {source}, "
                    f"against {size[0]}x{size[1]} in {frame}). Have the driver align it, or "
                    "publish its camera_info and a transform between the two frames.",
                )
            depth = reproject(depth, own, move, wanted)
        return self._unit.checked(replace(geometry, depth=depth), "fc" in encoding_of(message))


class FaultWarnings:
    """Warns once of each fault that lasts."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._since: dict[str, float] = {}
        self._warned: dict[str, float] = {}

    def update(self, faults: Mapping[str, str], now: float, patience: float) -> None:
        self._since = {part: self._since.get(part, now) for part in faults}
        for part, since in self._since.items():
            if now - since >= patience:
                if now - self._warned.get(part, -math.inf) >= QUIET:
                    self._warn(f"{faults[part]} Things get no position meanwhile.")
                self._warned[part] = now


def _frame_of(record: Record) -> str:
    return record.header[0].lstrip("/")
