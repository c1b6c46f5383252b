"""The object map on `~/objects`, and as markers for RViz and Foxglove on `~/observations`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from geometry_msgs.msg import Pose, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import ColorRGBA, Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose
from visualization_msgs.msg import Marker, MarkerArray

from selftalk_ros.core import geometry
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.map.snapshot import MOST_SHOWN, MapSnapshot
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.ros import messages

THINNEST = 0.03  # metres: RViz refuses a marker with a side of 0
LINE = 0.12  # metres
SPACE = LINE / 2  # RViz reads a label's scale.x as the width of a space, and else makes it huge
SPOT = 1.0  # metres within which things that have no position share an arrow
MOST_NAMES = 5  # at one arrow


class ObjectPublisher:
    def __init__(self, node: Node) -> None:
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._objects = node.create_publisher(Detection3DArray, "~/objects", latched)
        self._markers = node.create_publisher(MarkerArray, "~/observations", latched)
        self._clock = node.get_clock()
        self._shown: tuple[int, int] | None = None

    def update(self, store: MemoryStore) -> None:
        """Publishes the map anew if it has changed."""
        if (version := (id(store), store.revision)) != self._shown:
            self._shown, snapshot = version, store.snapshot()
            self._objects.publish(detections(snapshot, self._clock.now().nanoseconds))
            self._markers.publish(markers(snapshot))


def detections(snapshot: MapSnapshot, stamp_ns: int) -> Any:
    found = [_detection(thing) for thing in snapshot.placed()]
    frame_id = found[0].header.frame_id if found else ""
    found = [each for each in found if each.header.frame_id == frame_id]
    return Detection3DArray(header=messages.header(frame_id, stamp_ns), detections=found)


def markers(snapshot: MapSnapshot) -> Any:
    """A box and a label at each placed thing. The others label the poses they were seen from."""
    found = [Marker(action=Marker.DELETEALL)]
    for thing in snapshot.placed():
        found += _box(thing, len(found))
    spots: dict[tuple[object, ...], tuple[geometry.Pose, dict[str, None]]] = {}
    for thing in snapshot.things[:MOST_SHOWN]:
        pose = thing.last.pose
        if pose and thing.present and not thing.position and snapshot.holds(thing.last.space):
            spot = (pose.frame_id, *(round(each / SPOT) for each in pose.position))
            spots.setdefault(spot, (pose, {}))[1].setdefault(thing.name or thing.label)
    for pose, names in spots.values():
        found += _arrow(pose, list(names)[:MOST_NAMES], len(found))
    return MarkerArray(markers=found)


def _detection(thing: MappedThing) -> Any:
    assert thing.last.space and thing.position and thing.low and thing.high
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = thing.label, float(thing.confidence)
    result.pose.pose = _at(thing.position)
    header = messages.header(thing.last.space.frame_id, thing.last.stamp_ns)
    detection = Detection3D(header=header, results=[result], id=str(thing.id))
    sides = list(zip(thing.low, thing.high, strict=True))
    x, y, z = (max(high - low, THINNEST) for low, high in sides)
    detection.bbox.center = _at([(low + high) / 2 for low, high in sides])
    detection.bbox.size = Vector3(x=x, y=y, z=z)
    return detection


def _box(thing: MappedThing, number: int) -> Iterator[Any]:
    assert thing.last.space
    box, frame_id, up = _detection(thing).bbox, thing.last.space.frame_id, thing.last.space.up
    color = ColorRGBA(r=1.0, g=0.7, a=0.6) if thing.name else ColorRGBA(r=0.2, g=0.6, b=1.0, a=0.35)
    yield _marker("boxes", number, Marker.CUBE, frame_id, box.center, box.size, color)
    top = [
        getattr(box.center.position, axis) + way * (getattr(box.size, axis) / 2 + LINE)
        for axis, way in zip("xyz", up, strict=True)
    ]
    yield _label([thing.name or thing.label], number, frame_id, top)


def _arrow(pose: geometry.Pose, names: list[str], number: int) -> Iterator[Any]:
    size, color = Vector3(x=0.4, y=0.05, z=0.05), ColorRGBA(r=1.0, g=0.7, a=1.0)
    yield _marker("poses", number, Marker.ARROW, pose.frame_id, messages.pose(pose), size, color)
    x, y, z = pose.position
    yield _label(names, number, pose.frame_id, (x, y, z + LINE * (MOST_NAMES + 1) / 2))


def _label(lines: list[str], number: int, frame_id: str, position: Sequence[float]) -> Any:
    size, white = Vector3(x=SPACE, z=LINE), ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
    label = _marker("things", number, Marker.TEXT_VIEW_FACING, frame_id, _at(position), size, white)
    label.text = "\n".join(lines)
    return label


def _marker(
    namespace: str, number: int, shape: int, frame_id: str, pose: Any, size: Any, color: Any
) -> Any:
    header = Header(frame_id=frame_id)  # with no stamp, so that the latest transform applies
    return Marker(
        header=header, ns=namespace, id=number, type=shape, pose=pose, scale=size, color=color
    )


def _at(position: Sequence[float]) -> Any:
    return Pose(position=messages.point(position))
