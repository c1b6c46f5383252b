"""Subscriptions that leave rclpy's executor asleep. Their messages stay serialised.

The executor goes through all of the node's services, timers and publishers each time that it wakes.
For a 30 Hz camera or a 100 Hz /tf, that costs more than everything else that an idle node does.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from selftalk_ros.ros.running import message_class
from selftalk_ros.sources.messages import Channel, Record

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

WAIT_NS = 50_000_000  # the longest that `close` waits for the thread to notice
BYTES_A_SECOND = 40e6  # that a camera's thread copies out of DDS. 640x480 at 30 Hz is less


def publishers(node: Node, topic: str, kinds: Collection[str]) -> list[Any]:
    return [each for each in node.get_publishers_info_by_topic(topic) if each.topic_type in kinds]


def published(node: Node, kinds: Collection[str]) -> dict[str, str]:
    """The topics on which one of these types is published, each with its type."""
    return {
        topic: each.topic_type
        for topic, types in sorted(node.get_topic_names_and_types())
        if any(kind in kinds for kind in types)
        for each in publishers(node, topic, kinds)
    }


def match_qos(offers: Sequence[Any], reliability: str, depth: int = 1) -> QoSProfile:
    """The strongest QoS that every publisher can meet. Best effort loses most large frames.

    With no publisher yet it is reliable, so that a late one's first frame is not lost either.
    """
    lossy = any(each.qos_profile.reliability != ReliabilityPolicy.RELIABLE for each in offers)
    reliable = not lossy if reliability == "auto" else reliability == "reliable"
    latched = {each.qos_profile.durability for each in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class _Unwatched(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class PolledSubscription:
    """Its messages wait in DDS's queue. Any thread may `take` or `close`, but one at a time."""

    def __init__(self, node: Node, topic: str, kind: str, qos: QoSProfile) -> None:
        self.topic, self.kind, self.qos = topic, kind, qos
        self.overwritten = 0
        """Messages that DDS dropped for a newer one, before the last that was taken."""
        self._node, self._number = node, 0
        self._subscription: Any = node.create_subscription(
            message_class(kind),
            topic,
            lambda _: None,
            qos,
            raw=True,
            callback_group=_Unwatched(),
            # rclpy's warning about QoS would say that no messages will come, just before they do.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def take(self) -> list[Record]:
        """The messages since the last call."""
        subscription, messages = self._subscription, []
        with subscription.handle:
            for _ in range(self.qos.depth):
                if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
                    break
                number = taken[1].get("publication_sequence_number")  # which Humble lacks
                self.overwritten = (
                    max(0, number - self._number - 1) if number and self._number else 0
                )
                self._number = number or 0
                messages.append(Record(Channel(self.topic, self.kind), 0, taken[0]))
        return messages

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class ThreadedSubscription(PolledSubscription):
    """A thread of its own hands each message to `receive`.

    To copy every large frame would cost a fifth of a core, so after one it lets some go by.
    """

    def __init__(
        self, node: Node, topic: str, kind: str, qos: QoSProfile, receive: Callable[[Record], None]
    ) -> None:
        super().__init__(node, topic, kind, qos)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._wait, args=[receive], name=topic, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        super().close()

    def _wait(self, receive: Callable[[Record], None]) -> None:
        wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, self._node.context.handle)
        while not self._closing.is_set():
            wait_set.clear_entities()
            wait_set.add_subscription(self._subscription.handle)
            wait_set.wait(WAIT_NS)
            for message in self.take():
                receive(message)
                self._closing.wait(len(message.data) / BYTES_A_SECOND)
