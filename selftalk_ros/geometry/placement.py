"""Where the robot and its camera were at a stamp, by the transforms and by `pose_topic`."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from selftalk_ros.core.geometry import Pose, is_odometry
from selftalk_ros.geometry.transforms import (
    Link,
    Lookup,
    Sample,
    Transform,
    TransformBuffer,
    pose_of,
)

SIMULTANEOUS_NS = 6 * 10**7  # stamps so close count as one moment
NEAR_NS = 5 * 10**8  # a pose so close in time still says where the robot was
ALONG = 0.7  # the cosine from which an axis points along another

_BASE = re.compile(r"(^|[/_])base_(link|footprint)$")
_ROBOT_PART = re.compile(r"_(link|footprint|optical|optical_frame)$")
_WORLD = re.compile(r"(^|[/_])(world|map|earth|utm)($|_)")
_FORWARD = Sample(0, (0, 0, 0), (0.5, -0.5, 0.5, 0.5)).transform()  # x along the optical frame's z


class Poses(NamedTuple):
    robot: Pose | None = None
    camera: Pose | None = None
    fault: str | None = None


class Placement:
    def __init__(self, map_frame: str) -> None:
        self.transforms = TransformBuffer()
        self.jumps = 0
        self.holds_pose = False
        """The pose's source is silent while the robot stands, as AMCL and slam_toolbox are."""
        self.map_frame = None if map_frame in ("auto", "") else map_frame.lstrip("/")
        self._poses = Link("")
        self._posed_frame = ""
        self._pose_restarts = 0
        self._restarts_of: Counter[str] = Counter()
        self._own_frame = ""
        self._world = ""
        self._jumps_of: dict[str, int] = {}

    @property
    def restarts(self) -> int:
        """How often this robot's odometry has started afresh. Others may share its transforms."""
        own = self.transforms.ancestry(self._base(self._own_frame) or self._own_frame)
        return self._pose_restarts + sum(self._restarts_of[frame] for frame in own)

    def add_transforms(self, message: Any, static: bool, received_ns: int) -> None:
        for each in message.transforms:
            stamp_ns, transform = _stamp_ns(each) or received_ns, each.transform
            sample = Sample.of(stamp_ns, transform.translation, transform.rotation)
            parent, child = each.header.frame_id, each.child_frame_id.lstrip("/")
            if sample and self.transforms.add(parent, child, sample, static):
                self._restarts_of[child] += 1

    def add_pose(self, message: Any, received_ns: int) -> None:
        pose, parent = getattr(message.pose, "pose", message.pose), message.header.frame_id
        sample = Sample.of(_stamp_ns(message) or received_ns, pose.position, pose.orientation)
        if sample and (parent := parent.lstrip("/")):
            if parent != self._poses.parent:
                self._poses = Link(parent, jumps=self._poses.jumps + 1)
            self._posed_frame = getattr(message, "child_frame_id", "").lstrip("/")
            self._pose_restarts += self._poses.add(sample)

    def restart_poses(self) -> None:
        self._poses = Link("", jumps=self._poses.jumps)
        self._pose_restarts += 1

    def at(self, frame: str, stamp_ns: int) -> Poses:
        """Both poses are in one frame. The pose topic's wins, unless the transforms reach a map."""
        self._own_frame, optical = frame, self._optical(frame, stamp_ns)
        poses, jumps = self._by_transforms(optical, frame, stamp_ns)
        source, known = "transforms", poses.robot
        mapped = known and (known.lasting or self.map_frame or known.frame_id == self._poses.parent)
        if not mapped and (posed := self._by_pose(optical, stamp_ns, poses.fault)):
            source, (poses, jumps) = "poses", posed
        if poses.robot:
            moved = self._world not in ("", poses.robot.frame_id)
            self.jumps += moved or self._jumps_of.get(source, jumps) != jumps
            self._world, self._jumps_of[source] = poses.robot.frame_id, jumps
        return poses

    def is_late(self, frame: str, stamp_ns: int) -> bool:
        """Whether a transform or a pose for that time is still to be expected."""
        world, poses = self._world_of(self._base(frame) or frame), self._poses.samples
        if self.transforms.connects(world, frame):
            return self.transforms.is_behind(world, frame, stamp_ns)
        return bool(poses) and not self.holds_pose and poses[-1][0] < stamp_ns - SIMULTANEOUS_NS

    def move(self, source: str, then_ns: int, target: str, now_ns: int) -> Transform | None:
        """What takes points from one camera at its own time to another camera at another."""
        source, target = (self._optical(each, now_ns) or each for each in (source, target))
        if abs(then_ns - now_ns) <= SIMULTANEOUS_NS:
            found = self.transforms.lookup(target, source, now_ns)
            return found.transform if found else None
        world = self._world_of(target)
        then = self.transforms.lookup(world, source, then_ns)
        now = self.transforms.lookup(world, target, now_ns)
        if now and then and now.jumps == then.jumps:
            return np.asarray(np.linalg.inv(now.transform) @ then.transform)
        return None

    def _optical(self, frame: str, stamp_ns: int) -> str | None:
        """The frame whose z looks out of the lens. Simulators often name its parent instead."""
        if "optical" in frame:
            return frame
        transforms, lenses = self.transforms, {}
        for name in transforms.parents:
            below = "optical" in name and frame in transforms.ancestry(name)
            found = transforms.lookup(frame, name, stamp_ns) if below else None
            if found and found.transform[0, 2] > ALONG:
                lenses[name] = math.hypot(*found.transform[:3, 3])
        if lenses:
            return min(lenses, key=lenses.__getitem__)
        mount = transforms.lookup(base, frame, stamp_ns) if (base := self._base(frame)) else None
        return None if mount and mount.transform[2, 2] > ALONG else frame

    def _world_of(self, frame: str) -> str:
        """The frame that positions are given in. It need not be known."""
        if self.map_frame:
            return self.map_frame
        ancestry = self.transforms.ancestry(frame)
        frames = (*ancestry, *self.transforms.parents, *self.transforms.parents.values())
        for each in frames:
            if each.rpartition("/")[2] == "map" and self.transforms.connects(each, frame):
                return each
        root = ancestry[-1]
        # A driver's own tree is rigid, and goes wherever the camera is carried.
        carried = _ROBOT_PART.search(root) or (
            self.transforms.is_rigid(frame) and not (_WORLD.search(root) or is_odometry(root))
        )
        return "map" if "map" in frames or root == frame or carried else root

    def _by_transforms(self, optical: str | None, frame: str, stamp_ns: int) -> tuple[Poses, int]:
        base = self._base(frame)
        world = self._world_of(base or frame)
        robot = self.transforms.lookup(world, base, stamp_ns) if base else None
        camera = self.transforms.lookup(world, optical, stamp_ns) if optical else None
        if camera and not robot:  # A camera on its own.
            robot = Lookup(camera.transform @ _FORWARD, camera.jumps)
        poses = Poses(
            pose_of(robot.transform, world) if robot else None,
            pose_of(camera.transform, world) if camera else None,
            None if camera else self._why_not(world, frame, optical),
        )
        return poses, robot.jumps if robot else 0

    def _by_pose(
        self, optical: str | None, stamp_ns: int, fault: str | None
    ) -> tuple[Poses, int] | None:
        world, exact = self._poses.parent, self._poses.at(stamp_ns, SIMULTANEOUS_NS)
        robot = exact or self._poses.at(stamp_ns, NEAR_NS)
        if not robot and self.holds_pose and self._poses.samples:
            robot = self._poses.at(max(stamp_ns, self._poses.samples[0].stamp_ns), math.inf)
        if not robot or self.map_frame not in (None, world):
            return None
        base = self._posed_frame or self._base(optical or "")
        mount = self.transforms.lookup(base, optical, stamp_ns) if base and optical else None
        # A pose that is merely held is too rough to place a thing by.
        camera = pose_of(robot.transform @ mount.transform, world) if mount and exact else None
        return Poses(
            pose_of(robot.transform, world), camera, None if camera else fault
        ), robot.jumps

    def _base(self, frame: str) -> str | None:
        """The robot's own frame: above the camera or, failing that, the only one that there is."""
        parents, ancestry = self.transforms.parents, self.transforms.ancestry(frame)
        bases = [
            each
            for each in ancestry
            if _BASE.search(each)
            or (each != frame and is_odometry(parents.get(each, "")) and not is_odometry(each))
        ]
        if bases:  # camera_base_link is a part of the robot whose frame is base_link
            return next(each for each in bases if _robot(each) == _robot(bases[-1]))
        bases = sorted(filter(_BASE.search, parents), key=len)
        # A camera that hangs in the world by itself is no robot's.
        placed = self.transforms.connects(self._world_of(frame), frame)
        return bases[0] if len(set(map(_robot, bases))) == 1 and not placed else None

    def _why_not(self, world: str, frame: str, optical: str | None) -> str:
        if not optical:
            return (
                f"The picture's frame {frame} has z up, so it is not the camera's optical frame. "
                f"Publish a child of it, such as {frame}_optical, whose z looks forward."
            )
        if self.transforms.connects(world, optical):
            return (
                f"No transform from {world} to {optical} is stamped at the picture's time. "
                "Has one stopped, or does the camera have another clock?"
            )
        root = self.transforms.ancestry(optical)[-1]
        return (
            f"No transform leads from {world} to the picture's frame {optical or '(empty)'}, whose "
            f"tree ends at {root}. Publish one or, if {root} never moves, set map_frame to it."
        )


def _robot(base: str) -> str:
    return base.rpartition("base_")[0]


def _stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)
