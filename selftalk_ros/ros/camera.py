"""The image subscription. It follows the publishers' QoS, and leaves frames undecoded."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage, Image

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.silence import TRANSPORTS, explain_silence
from selftalk_ros.ros.subscriptions import ThreadedSubscription
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.sources.decode import decode_message
from selftalk_ros.sources.messages import read_header
from selftalk_ros.sources.topics import names_infrared

Locate: TypeAlias = Callable[[str, int, tuple[int, int]], Geometry]
"""Gives the geometry for a frame id, a stamp and a picture's size."""

IMAGE_TYPES = {"raw": Image, "compressed": CompressedImage}
PATIENCE = 3.0  # seconds without a frame before the camera counts as silent
SLOW_PATIENCE = 30.0  # the most that a slow camera's own rhythm stretches this to


class Camera:
    """Use it on the executor's thread only, and call `check` a few times a second."""

    def __init__(
        self, node: Node, settings: Settings, offer: Callable[[Capture], None], locate: Locate
    ) -> None:
        self.fault: str | None = None
        self._node = node
        self._settings = settings
        self._offer = offer
        self._locate = locate
        self._type = IMAGE_TYPES[settings.image_transport]
        self._heard_at = time.monotonic()
        self._patience = PATIENCE
        self._frames = 0
        self._name, self.qos = self._match()
        self._subscribe()

    @property
    def topic(self) -> str:
        return self._subscription.resolved_topic

    def check(self) -> None:
        match = self._match()
        if match != (self._name, self.qos):
            self.close()
            self._name, self.qos = match
            self._subscribe()
        silence = time.monotonic() - self._heard_at
        if silence > self._patience:
            fault = explain_silence(self._node, self.topic, self._settings, silence, self._frames)
            if self.fault is None:
                self._node.get_logger().warning(fault)
            self.fault = fault

    def close(self) -> None:
        self._subscription.close()

    def _match(self) -> tuple[str, QoSProfile]:
        """The name to subscribe to, and the QoS."""
        name = "image"
        if self._settings.image_transport == "compressed" and not self._offers(name):
            # A remapping of `image` does not reach `image/compressed` by itself.
            name = self._node.resolve_topic_name(name).removesuffix("/compressed") + "/compressed"
        return name, match_qos(self._offers(name), self._settings.reliability)

    def _offers(self, name: str) -> list[QoSProfile]:
        return [
            publisher.qos_profile
            for publisher in self._node.get_publishers_info_by_topic(name)
            if TRANSPORTS.get(publisher.topic_type) == self._settings.image_transport
        ]

    def _subscribe(self) -> None:
        kind = f"sensor_msgs/msg/{self._type.__name__}"
        self._subscription = ThreadedSubscription(
            self._node, self._name, kind, self.qos, self._receive
        )
        self._subscription.start()

    def _receive(self, serialized: bytes) -> None:
        now = time.monotonic()
        if self._frames:
            self._patience = min(max(PATIENCE, 2.5 * (now - self._heard_at)), SLOW_PATIENCE)
        self._heard_at = now
        self._frames += 1
        if self.fault:
            self.fault = None
            self._node.get_logger().info(f"Frames are arriving on {self.topic}.")
        self._offer(capture(serialized, self._type, self.topic, self._locate))


def capture(
    serialized: bytes, kind: type, topic: str = "", locate: Locate = lambda *_: Geometry()
) -> Capture:
    """Reads the header alone. Most frames are overtaken before anyone needs their pixels."""

    def decode() -> Pixels:
        try:
            message = deserialize_message(serialized, kind)
        except (RuntimeError, ValueError) as error:
            raise ImageError("damaged", f"the message cannot be deserialised: {error}") from error
        return decode_message(message, names_infrared(topic))

    frame_id, stamp_ns = read_header(serialized)
    return Capture(decode, frame_id, stamp_ns, partial(locate, frame_id, stamp_ns))


def match_qos(offers: Sequence[QoSProfile], reliability: str) -> QoSProfile:
    """The strongest QoS that every publisher can meet. Best effort loses most large frames.

    With no publisher yet it is reliable, so that a late one's first frame is not lost either.
    """
    reliable = reliability == "reliable" or (
        reliability == "auto"
        and all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
    )
    latched = {offer.durability for offer in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
    return QoSProfile(
        depth=1,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )
