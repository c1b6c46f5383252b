"""The topics that carry the scene: its things, and what happens to them."""

from __future__ import annotations

from typing import Any

from rclpy.lifecycle import LifecycleNodeMixin
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from selftalk_ros.core import scene as core
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.geometry.rotation import rotate_box
from selftalk_ros.msg import Event
from selftalk_ros.ros import messages


class ScenePublisher:
    def __init__(self, node: LifecycleNodeMixin) -> None:
        self._detections = node.create_lifecycle_publisher(Detection2DArray, "~/detections", 10)
        self._events = node.create_lifecycle_publisher(Event, "~/events", 50)

    def events(self, scene: core.Scene) -> None:
        for event in scene.events:
            self._events.publish(event_message(event, scene.frame))

    def distress(self, exchange: Exchange) -> None:
        """It was heard and not seen, so it has no id, box or position."""
        header = messages.header(exchange.source, exchange.stamp_ns)
        chance = float(exchange.confidence or 0.0)
        self._events.publish(
            Event(header=header, kind=exchange.cause, label=core.PERSON, confidence=chance)
        )

    def detections(self, scene: core.Scene, degrees: int) -> None:
        """`degrees` are those by which the camera's picture was turned upright."""
        if self._detections.get_subscription_count():
            self._detections.publish(detections_message(scene, degrees))


def detections_message(scene: core.Scene, degrees: int) -> Any:
    """In the pixels of the camera's own picture, which its header names."""
    frame = scene.frame
    message = Detection2DArray(header=messages.header(frame.source, frame.stamp_ns))
    height, width = frame.pixels.shape[:2][:: -1 if degrees % 180 else 1]
    for thing in scene.things:
        if not thing.box:
            continue
        left, top, right, bottom = rotate_box(thing.box, -degrees)
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = thing.label, float(thing.confidence)
        detection = Detection2D(header=message.header, id=str(thing.id), results=[result])
        box = detection.bbox
        box.center.position.x = float(width * (left + right) / 2)
        box.center.position.y = float(height * (top + bottom) / 2)
        box.size_x, box.size_y = float(width * (right - left)), float(height * (bottom - top))
        message.detections.append(detection)
    return message


def event_message(event: core.Event, frame: Frame) -> Any:
    thing = event.thing
    message = Event(
        header=messages.header(frame.source, frame.stamp_ns),
        kind=event.kind,
        id=thing.id,
        label=event.activity or thing.label,
        name=thing.name,
        confidence=float(thing.confidence),
        box=[float(each) for each in thing.box or ()],
        by_person=bool(event.by_person),
        since_last_visit=event.since_last_visit,
    )
    if thing.position and (camera := frame.geometry.camera):
        message.has_position = True
        message.position.header = messages.header(camera.frame_id, frame.stamp_ns)
        message.position.point = messages.point(thing.position)
    return message
