"""Boxes from the user's own detector, each paired with the frame that it looked at."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from vision_msgs.msg import Detection2DArray

from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.frame import Detection, Detections
from selftalk_ros.models.calibration import on_detrs_scale
from selftalk_ros.ros.subscriptions import ThreadedSubscription, publishers
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.sources.messages import Record

KIND = "vision_msgs/msg/Detection2DArray"
FRAMES_KEPT = 30  # by which the detector may lag
SILENCE = 2.0  # seconds without a message, after which frames go on without boxes
ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class DetectorInput:
    """Stands between the camera and `offer`, and passes a frame on when its boxes have come."""

    def __init__(self, node: Node, topic: str, offer: Callable[[Capture], None]) -> None:
        self._node, self._offer = node, offer
        self._lock = threading.Lock()
        self._frames: deque[Capture] = deque(maxlen=FRAMES_KEPT)
        self._labels: frozenset[str] = frozenset()
        self._numbered = False
        self._fault: str | None = None
        self._heard_at = time.monotonic()
        try:
            self._input = ThreadedSubscription(node, topic, KIND, ANY_PUBLISHER, self._receive)
        except InvalidTopicNameException:
            raise SettingError(f"detections_topic {topic!r} is not a topic name.") from None

    def check(self) -> str | None:
        """Its fault, which is logged once. Some detectors send nothing when they find nothing."""
        topic, fault = self._node.resolve_topic_name(self._input.topic), None
        if self._silent and not publishers(self._node, topic, [KIND]):
            fault = f"Nothing publishes {KIND} on detections_topic {topic}."
        elif self._numbered:
            fault = f"The class_id on {topic} is a number. Have the detector publish names."
        if fault and fault != self._fault:
            self._node.get_logger().warning(fault)
        self._fault = fault
        return fault

    @property
    def _silent(self) -> bool:
        return time.monotonic() - self._heard_at > SILENCE

    def offer(self, capture: Capture) -> None:
        with self._lock:
            self._frames.append(capture)
            if self._silent:
                self._offer(replace(capture, detect=partial(_detections, [], self._labels)))

    def close(self) -> None:
        self._input.close()

    def _receive(self, record: Record) -> None:
        message: Any = deserialize_message(record.data, Detection2DArray)
        found = [
            (max((r.hypothesis for r in each.results), key=lambda h: h.score), each.bbox)
            for each in message.detections
            if each.results
        ]
        named = [each for each in found if any(map(str.isalpha, each[0].class_id))]
        stamp = record.header[1]
        with self._lock:
            self._heard_at = time.monotonic()
            self._numbered = len(named) < len(found) if found else self._numbered
            self._labels |= {hypothesis.class_id for hypothesis, _ in named}
            if self._frames:  # with no stamp to go by, the newest
                frames = reversed(self._frames)
                capture = min(frames, key=lambda each: abs(each.stamp_ns - stamp) if stamp else 0)
                self._offer(replace(capture, detect=partial(_detections, named, self._labels)))


def _detections(
    found: list[tuple[Any, Any]], labels: frozenset[str], size: tuple[int, int]
) -> Detections | None:
    boxes = []
    for hypothesis, box in found:
        middle = np.array([box.center.position.x, box.center.position.y])
        half = np.array([box.size_x, box.size_y]) / 2
        corners = (np.array([middle - half, middle + half]) / size).clip(0, 1).ravel()
        if np.isfinite([*corners, hypothesis.score]).all():
            score = on_detrs_scale(hypothesis.score)
            boxes.append(Detection(hypothesis.class_id, score, tuple(corners.tolist())))
    return Detections(tuple(boxes), labels) if labels else None
