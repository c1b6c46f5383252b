"""Assembles a frame's geometry from the messages around it, for topics and bags alike."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.geometry import Geometry, is_odometry
from selftalk_ros.geometry.placement import NEAR_NS, SIMULTANEOUS_NS, Place, Placement
from selftalk_ros.geometry.transforms import REWIND_NS, Transform
from selftalk_ros.sources.depth import Depth, Intrinsics, decode_depth, reproject
from selftalk_ros.sources.geometry_topics import Role
from selftalk_ros.sources.messages import MessageTypes, read_header
from selftalk_ros.sources.topics import base_name

SAME_SHAPE = 0.02  # share by which two pictures' proportions may differ


class _Packed(NamedTuple):
    """A depth image. Most are never decoded."""

    frame_id: str
    stamp_ns: int
    kind: str
    data: bytes


class Locator:
    """Give it each message with `add`, in any order, then ask for a frame's geometry."""

    def __init__(self, map_frame: str, types: MessageTypes, depths_kept: int) -> None:
        self.topics: Mapping[Role, str] = {}
        """Those that its messages come from."""
        self.faults: dict[str, str] = {}
        """Why the last frame lacks a part of its geometry, by the part."""
        self.depth_is_wrong = False
        """The depth topic has turned out to carry something else."""
        self.placement = Placement(map_frame)
        self._wants_map = map_frame not in ("auto", "")
        self._types = types
        self._depths: deque[_Packed] = deque(maxlen=depths_kept)
        self._calibrations: dict[Role, tuple[str, bytes]] = {}

    def add(self, role: Role, kind: str, data: bytes, received_ns: int = 0) -> None:
        """`received_ns` stands in for a stamp that was left at zero."""
        if role == "depth":
            frame_id, stamp_ns = read_header(data)
            packed = _Packed(frame_id.lstrip("/"), stamp_ns or received_ns, kind, data)
            if self._depths and packed.stamp_ns < self._depths[-1].stamp_ns - REWIND_NS:
                self._depths.clear()
            self._depths.append(packed)
        elif role in ("camera_info", "depth_info"):
            self._calibrations[role] = kind, data
        else:
            with suppress(ImageError):
                message = self._types.read(data, kind)
                if role == "pose":
                    self.placement.add_pose(message, received_ns)
                else:
                    self.placement.add_transforms(message, role == "tf_static", received_ns)

    def forget(self, role: Role) -> None:
        """Its topic has changed."""
        self._calibrations.pop(role, None)
        if role == "depth":
            self._depths.clear()
            self.depth_is_wrong = False

    def awaited(self, frame_id: str, stamp_ns: int) -> set[str]:
        """What has not come for this frame yet, but may."""
        awaited = set()
        behind = not self._depths or self._depths[-1].stamp_ns < stamp_ns - SIMULTANEOUS_NS / 4
        if "depth" in self.topics and behind:
            awaited.add("depth")
        if self.placement.is_late(frame_id.lstrip("/"), stamp_ns):
            awaited.add("pose")
        return awaited

    def locate(self, frame_id: str, stamp_ns: int, size: tuple[int, int]) -> Geometry:
        """For a picture of this width and height, as the camera sent it."""
        self.faults, frame = {}, frame_id.lstrip("/")
        place = self.placement.at(frame, stamp_ns)
        self._note_place(place)
        intrinsics = depth = None
        try:
            intrinsics = self._intrinsics("camera_info", "image", size)
        except ImageError as error:
            if "depth" in self.topics:
                self.faults["camera_info"] = str(error)
        if "depth" in self.topics:
            try:
                depth = self._depth(frame, stamp_ns, size, intrinsics)
            except ImageError as error:
                self.depth_is_wrong = error.cause == "not depth"
                if error.cause != "unregistered" or intrinsics:  # One cause, one warning.
                    self.faults["depth"] = f"The depth on {self.topics['depth']} is unused. {error}"
        counts = self.placement.jumps, self.placement.restarts
        return Geometry(place.robot, place.camera, intrinsics, depth, *counts)

    def _note_place(self, place: Place) -> None:
        """With no depth, transforms are missed only on a robot that has odometry in them."""
        adrift = not place.robot and any(
            map(is_odometry, self.placement.transforms.parents.values())
        )
        if place.fault and ("depth" in self.topics or self._wants_map or adrift):
            self.faults["transform"] = place.fault
        if "pose" in self.topics and not place.robot:
            self.faults["pose"] = (
                f"No pose on {self.topics['pose']} was stamped near the picture. "
                "Do the two share a clock?"
            )

    def _intrinsics(self, role: Role, picture: Role, size: tuple[int, int]) -> Intrinsics:
        topic = self.topics.get(role)
        if role not in self._calibrations:
            where = f"has come on {topic}" if topic else "was found"
            raise ImageError("missing", f"No camera_info {where}. Set camera_info_topic.")
        kind, data = self._calibrations[role]
        rectified = "rect" in base_name(self.topics.get(picture, "")).rpartition("/")[2]
        return _intrinsics(self._types.read(data, kind), topic or role, size, rectified)

    def _depth(
        self, frame: str, stamp_ns: int, size: tuple[int, int], intrinsics: Intrinsics | None
    ) -> Depth:
        packed = min(
            reversed(self._depths), key=lambda it: abs(it.stamp_ns - stamp_ns), default=None
        )
        if not packed:
            raise ImageError("missing", "None has come.")
        while self._depths[0] is not packed:  # No later frame has a use for these.
            self._depths.popleft()
        gap_ns = abs(packed.stamp_ns - stamp_ns)
        late = ImageError(
            "late",
            f"The nearest is stamped {gap_ns / 1e9:.1f} s from the picture: it has stopped, "
            "comes late or has another clock.",
        )
        if gap_ns > NEAR_NS:
            raise late
        depth = decode_depth(self._types.read(packed.data, packed.kind))
        shape, own, source = (depth.shape[1], depth.shape[0]), None, packed.frame_id or frame
        with suppress(ImageError):
            own = self._intrinsics("depth_info", "depth", shape)

        move = self._move(frame, stamp_ns, source, packed.stamp_ns)
        if not move and gap_ns > SIMULTANEOUS_NS:
            raise late
        same_view = _alike(shape, size)
        if own and intrinsics:
            same_view = math.dist(own, intrinsics) < SAME_SHAPE / 2
        if move and same_view and _is_identity(move):
            return depth
        own = own or (intrinsics if same_view and source == frame else None)
        if move and own and intrinsics:
            return reproject(depth, own, move, intrinsics)
        raise ImageError(
            "unregistered",
            f"It is not registered to the picture ({shape[0]}x{shape[1]} in {source}, against "
            f"{size[0]}x{size[1]} in {frame}). Have the driver align it, or publish its "
            "camera_info and a transform between the two frames.",
        )

    def _move(self, frame: str, stamp_ns: int, source: str, source_ns: int) -> Transform | None:
        """From the depth camera at its own time to the colour camera at the picture's."""
        placement, lookup = self.placement, self.placement.transforms.lookup
        frame = placement.optical(frame, stamp_ns) or frame
        source = placement.optical(source, stamp_ns) or source
        if abs(source_ns - stamp_ns) <= SIMULTANEOUS_NS:
            found = lookup(frame, source, stamp_ns)
            return found.transform if found else None
        world = placement.world(frame)
        now, then = lookup(world, frame, stamp_ns), lookup(world, source, source_ns)
        if now and then and now.jumps == then.jumps:
            return now.transform.inverse() @ then.transform
        return None


def _intrinsics(info: Any, topic: str, size: tuple[int, int], rectified: bool) -> Intrinsics:
    """As fractions, so that they also fit a picture that was scaled or binned."""
    raw, projected = info.k[[0, 4, 2, 5]], info.p[[0, 5, 2, 6]]
    choices = (projected, raw) if rectified else (raw, projected)
    sound = [each for each in choices if min(each[:2]) > 0 and math.isfinite(each.sum())]
    if not sound:
        raise ImageError("zeros", f"The camera_info on {topic} is empty. Calibrate the camera.")
    fx, fy, cx, cy = sound[0].tolist()
    width, height = info.roi.width or info.width, info.roi.height or info.height
    if not (width and height):
        width, height = size
    if not _alike((width, height), size):
        raise ImageError(
            "shape",
            f"The camera_info on {topic} is for {width}x{height} pixels, but the picture has "
            f"{size[0]}x{size[1]}. Calibrate the camera at that size.",
        )
    # ROS counts from the middle of the first pixel; a fraction counts from its edge.
    cx, cy = cx - info.roi.x_offset + 0.5, cy - info.roi.y_offset + 0.5
    return fx / width, fy / height, cx / width, cy / height


def _alike(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return math.isclose(one[0] * other[1], one[1] * other[0], rel_tol=SAME_SHAPE)


def _is_identity(move: Transform) -> bool:
    return bool(math.hypot(*move.translation) < 0.002 and move.rotation.magnitude() < 0.002)
