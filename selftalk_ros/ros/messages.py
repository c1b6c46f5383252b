"""Between ROS messages and the package's records."""

from __future__ import annotations

import array
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PointStamped, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Pose
from selftalk_ros.geometry.projection import line_of_sight
from selftalk_ros.memory.recall import answers as recall
from selftalk_ros.msg import Observation, QuestionAnswer


def header(frame_id: str, stamp_ns: int) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(frame_id=frame_id, stamp=Time(sec=seconds, nanosec=nanoseconds))


def question_answer(exchange: Exchange) -> Any:
    about = header(exchange.source, exchange.stamp_ns)
    return QuestionAnswer(header=about, **exchange.message_fields())


def point(position: Sequence[float]) -> Any:
    """Humble refuses an int or a NumPy float32 where a message has a float."""
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def pose(place: Pose) -> Any:
    x, y, z, w = map(float, place.orientation)
    return PoseMessage(position=point(place.position), orientation=Quaternion(x=x, y=y, z=z, w=w))


def gaze(exchange: Exchange, frame: Frame, degrees: int) -> Any:
    """Where the first thing of the exchange is, in the world or else before the camera, if known.

    `degrees` are those by which the camera's picture was turned upright.
    """
    geometry = frame.geometry
    for thing in exchange.things:
        if thing.position and geometry.camera:
            frame_id, (x, y, z) = geometry.camera.frame_id, thing.position
        elif thing.box and geometry.intrinsics:
            frame_id, (x, y, z) = frame.source, line_of_sight(thing.box, geometry)
            for _ in range(degrees // 90):
                x, y = y, -x
        else:
            continue
        return PointStamped(header=header(frame_id, frame.stamp_ns), point=point((x, y, z)))
    return None


def observation(found: recall.Observation) -> Any:
    entry = found.entry
    message = Observation(
        thing=found.thing,
        similarity=float(found.similarity),
        time=header("", entry.time_ns).stamp,
        run=entry.run,
        corrected=found.corrected,
        exchange=question_answer(entry.exchange),
        has_pose=entry.pose is not None,
        object_id=found.object_id,
        has_position=found.position is not None,
    )
    if found.position:
        message.position.header = header(found.frame_id, entry.exchange.stamp_ns)
        message.position.point = point(found.position)
    if entry.pose:
        message.pose.header = header(entry.pose.frame_id, entry.exchange.stamp_ns)
        message.pose.pose = pose(entry.pose)
    return message


def image(frame: Frame) -> Any:
    height, width = frame.pixels.shape[:2]
    return Image(
        header=header(frame.source, frame.stamp_ns),
        height=height,
        width=width,
        encoding="rgb8",
        step=3 * width,
        data=array.array("B", frame.pixels.tobytes()),  # any other type is checked byte by byte
    )
