"""The image subscription. It follows the publishers' QoS, and leaves frames undecoded."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from rclpy.node import Node

from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.silence import explain_silence
from selftalk_ros.ros.subscriptions import ThreadedSubscription, match_qos, publishers
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.sources.decode import decode_message
from selftalk_ros.sources.messages import COMPRESSED, IMAGE, Record
from selftalk_ros.sources.topics import names_infrared

Locate: TypeAlias = Callable[[Record, tuple[int, int]], Geometry]
"""Gives the geometry for a picture's message and its size."""

PATIENCE = 3.0  # seconds without a frame before the camera counts as silent
SLOW_PATIENCE = 30.0  # the most that a slow camera's own rhythm stretches this to


class CameraInput:
    """Call `check` a few times a second, on the executor's thread. The first call subscribes."""

    def __init__(
        self, node: Node, settings: Settings, offer: Callable[[Capture], None], locate: Locate
    ) -> None:
        self.fault: str | None = None
        self.subscription: ThreadedSubscription | None = None
        self._node, self._settings, self._offer, self._locate = node, settings, offer, locate
        self._heard_at = time.monotonic()
        self._patience = PATIENCE
        self._frames = 0

    def check(self) -> None:
        node, topic = self._node, self._node.resolve_topic_name("image")
        kind = IMAGE if self._settings.image_transport == "raw" else COMPRESSED
        if kind == COMPRESSED and not publishers(node, topic, [kind]):
            # A remapping of `image` does not reach `image/compressed` by itself.
            topic = topic.removesuffix("/compressed") + "/compressed"
        qos = match_qos(publishers(node, topic, [kind]), self._settings.reliability)
        if not (present := self.subscription) or (present.topic, present.qos) != (topic, qos):
            self.close()
            self.subscription = ThreadedSubscription(node, topic, kind, qos, self._receive)
            if not present:
                node.get_logger().info(f"Watching {topic}.")
        if (silence := time.monotonic() - self._heard_at) > self._patience:
            fault = explain_silence(node, topic, self._settings, silence, self._frames)
            if self.fault is None:
                node.get_logger().warning(fault)
            self.fault = fault

    def close(self) -> None:
        if self.subscription:
            self.subscription.close()

    def _receive(self, record: Record) -> None:
        now = time.monotonic()
        if self._frames:
            self._patience = min(max(PATIENCE, 2.5 * (now - self._heard_at)), SLOW_PATIENCE)
        self._heard_at = now
        self._frames += 1
        if self.fault:
            self.fault = None
            self._node.get_logger().info(f"Frames are arriving on {record.topic}.")
        passed = self.subscription.overwritten if self.subscription else 0
        self._offer(replace(capture(record, self._locate), frames=1 + passed))


def capture(record: Record, locate: Locate = lambda *_: Geometry()) -> Capture:
    """Reads the header alone. Most frames are overtaken before anyone needs their pixels."""
    return Capture(
        lambda: decode_message(record.message(), names_infrared(record.topic)),
        *record.header,
        partial(locate, record),
    )
