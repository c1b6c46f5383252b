"""The one transform buffer, for topics and bags. It follows tf2, on SciPy's rotations."""

from __future__ import annotations

import math
from bisect import bisect_left
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy  # which imports `spatial` at its first use: a robot with no pose starts sooner
from numpy.typing import ArrayLike, NDArray

from selftalk_ros.core.geometry import Pose, is_odometry

Vector: TypeAlias = tuple[float, ...]
Transform: TypeAlias = NDArray[np.float64]
"""The 4x4 matrix that takes points from a child frame to its parent."""

KEPT_NS = 20 * 10**9
MOST_KEPT = 10_000  # samples of one frame
GAP_NS = 25 * 10**8  # longest silence that is bridged while a frame moves
REWIND_NS = 10**9  # stamps that go further back mean a new start


class Limits(NamedTuple):
    """A step between two samples that goes beyond these is a jump."""

    metres: float
    degrees: float
    metres_a_second: float = 0.0
    degrees_a_second: float = 0.0


MOTION = Limits(0.25, 20.0, 3.0, 360.0)
CORRECTION = Limits(0.15, 3.0)  # of odometry, by a localiser


IDENTITY: Transform = np.eye(4)


def transform_of(position: ArrayLike, rotation: scipy.spatial.transform.Rotation) -> Transform:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = rotation.as_matrix(), position
    return transform


def pose_of(transform: Transform, frame_id: str) -> Pose:
    orientation = scipy.spatial.transform.Rotation.from_matrix(transform[:3, :3]).as_quat()
    return Pose(frame_id, tuple(transform[:3, 3].tolist()), tuple(orientation.tolist()))


class Sample(NamedTuple):
    """Plain numbers: most of a 100 Hz topic's samples are never looked at."""

    stamp_ns: int
    position: Vector
    orientation: Vector
    jumps: int = 0

    @classmethod
    def of(cls, stamp_ns: int, at: Any, turn: Any) -> Sample | None:
        """From a message's point and quaternion. None unless they make a pose."""
        length = math.hypot(turn.x, turn.y, turn.z, turn.w)
        if not (length > 0.1 and math.isfinite(length + at.x + at.y + at.z)):
            return None
        orientation = turn.x / length, turn.y / length, turn.z / length, turn.w / length
        return cls(stamp_ns, (at.x, at.y, at.z), orientation)

    def transform(self) -> Transform:
        return transform_of(
            self.position, scipy.spatial.transform.Rotation.from_quat(self.orientation)
        )

    def toward(self, other: Sample, share: float) -> Transform:
        """Along a straight line and the shortest turn."""
        ends = scipy.spatial.transform.Rotation.from_quat([self.orientation, other.orientation])
        turn = scipy.spatial.transform.Slerp((0, 1), ends)
        shift = share * np.subtract(other.position, self.position)
        return transform_of(shift + self.position, turn(share))


class Lookup(NamedTuple):
    transform: Transform
    jumps: int
    """How often anything that it rests on had jumped by then."""


class Link:
    """Where one frame has lately been in its parent."""

    def __init__(self, parent: str, limits: Limits = MOTION, jumps: int = 0) -> None:
        self.parent = parent
        self.jumps = jumps
        self.samples: list[Sample] = []
        self._limits = limits

    def add(self, sample: Sample, pivot: Vector = (0, 0, 0)) -> bool:
        """True if time has gone back. A jump is measured at `pivot`, a point of the child frame."""
        samples = self.samples
        rewound = bool(samples) and sample.stamp_ns < samples[-1].stamp_ns - REWIND_NS
        if rewound:
            samples.clear()
            self.jumps += 1
        if samples and sample.stamp_ns < samples[-1].stamp_ns:
            index = bisect_left(samples, sample.stamp_ns, key=attrgetter("stamp_ns"))
            samples.insert(index, sample._replace(jumps=samples[index].jumps))
        else:
            if samples and self._is_jump(samples[-1], sample, pivot):
                self.jumps += 1
            if samples and sample.stamp_ns == samples[-1].stamp_ns:
                samples.pop()
            samples.append(Sample(*sample[:3], self.jumps))
        if len(samples) > MOST_KEPT or samples[len(samples) // 2][0] < sample.stamp_ns - KEPT_NS:
            del samples[: len(samples) // 2]
        return rewound

    def at(self, stamp_ns: int, slack_ns: float = 0) -> Lookup | None:
        """Between two samples; or else a sample within `slack_ns`, the earlier by choice."""
        index = bisect_left(self.samples, stamp_ns, key=attrgetter("stamp_ns"))
        around = self.samples[max(0, index - 1) : index + 1]
        if around and around[-1].stamp_ns == stamp_ns:
            around = around[-1:]
        elif len(around) == 2:
            first, second = around
            share = (stamp_ns - first.stamp_ns) / (second.stamp_ns - first.stamp_ns)
            if second.stamp_ns - first.stamp_ns <= GAP_NS or first[1:] == second[1:]:
                if first.jumps == second.jumps:
                    return Lookup(first.toward(second, share), first.jumps)
                around, slack_ns = [around[round(share)]], GAP_NS  # It was never in between.
        near = [each for each in around if abs(each.stamp_ns - stamp_ns) <= slack_ns]
        return Lookup(near[0].transform(), near[0].jumps) if near else None

    def _is_jump(self, last: Sample, new: Sample, pivot: Vector) -> bool:
        if last[1:3] == new[1:3]:
            return False
        limits, seconds = self._limits, min((new.stamp_ns - last.stamp_ns) / 1e9, 1.0)
        cosine = abs(sum(a * b for a, b in zip(last.orientation, new.orientation, strict=True)))
        degrees = math.degrees(2 * math.acos(min(cosine, 1.0)))
        metres = math.dist(last.position, new.position)
        if any(pivot):
            metres = math.hypot(*(new.transform() - last.transform()) @ (*pivot, 1))
        return (
            metres > limits.metres + seconds * limits.metres_a_second
            or degrees > limits.degrees + seconds * limits.degrees_a_second
        )


class TransformBuffer:
    """Unlike tf2 it holds a localiser's last correction, and bridges no jump and no long gap."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self._static: dict[str, Lookup] = {}
        self._links: dict[str, Link] = {}

    def add(self, parent: str, child: str, sample: Sample, static: bool = False) -> bool:
        """True if it is odometry that has started afresh."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if not parent or not child or parent == child:
            return False
        self.parents[child] = parent
        if static:
            self._static[child] = Lookup(sample.transform(), 0)
            return False
        self._static.pop(child, None)
        link = self._links.get(child)
        if not link or link.parent != parent:
            limits = CORRECTION if is_odometry(child) else MOTION
            link = self._links[child] = Link(parent, limits, link.jumps + 1 if link else 0)
        jumps = link.jumps
        rewound = link.add(sample, self._robot_in(child) if is_odometry(child) else (0, 0, 0))
        at_origin = math.hypot(*sample.position) < MOTION.metres
        return link.jumps > jumps and is_odometry(parent) and (rewound or at_origin)

    def is_rigid(self, frame: str) -> bool:
        """Whether every link up to the root of its tree is static."""
        return all(each in self._static for each in self.ancestry(frame)[:-1])

    def ancestry(self, frame: str) -> list[str]:
        """From the frame itself to the root of its tree."""
        frames = [frame]
        while (parent := self.parents.get(frames[-1])) and parent not in frames:
            frames.append(parent)
        return frames

    def connects(self, one: str, other: str) -> bool:
        return self.ancestry(one)[-1] == self.ancestry(other)[-1]

    def is_behind(self, one: str, other: str, stamp_ns: int) -> bool:
        """Whether a link between two connected frames has not been heard of up to that time."""
        path = set(self.ancestry(one)) ^ set(self.ancestry(other))
        moving = (frame for frame in path if frame not in self._static and not is_odometry(frame))
        return any(self._links[frame].samples[-1].stamp_ns < stamp_ns for frame in moving)

    def lookup(self, target: str, source: str, stamp_ns: int) -> Lookup | None:
        """What takes points from `source` to `target` at that time, if it is known."""
        up, down = self.ancestry(source), self.ancestry(target)
        if up[-1] != down[-1]:
            return None
        ahead = self._chain([frame for frame in up if frame not in down], stamp_ns)
        back = self._chain([frame for frame in down if frame not in up], stamp_ns)
        if not ahead or not back:
            return None
        return Lookup(np.linalg.inv(back.transform) @ ahead.transform, ahead.jumps + back.jumps)

    def _chain(self, frames: list[str], stamp_ns: int) -> Lookup | None:
        transform, jumps = IDENTITY, 0
        for frame in frames:
            slack_ns = math.inf if is_odometry(frame) else 0
            if not (step := self._static.get(frame) or self._links[frame].at(stamp_ns, slack_ns)):
                return None
            transform, jumps = step.transform @ transform, jumps + step.jumps
        return Lookup(transform, jumps)

    def _robot_in(self, odometry: str) -> Vector:
        """Far from odometry's origin, a slight turn of the correction comes with a long shift."""
        links = (link for link in self._links.values() if link.parent == odometry)
        return next((link.samples[-1].position for link in links), (0, 0, 0))
