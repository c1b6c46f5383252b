"""Subscriptions that leave rclpy's executor asleep. Their messages stay serialised.

The executor goes through all of the node's services, timers and publishers each time that it wakes.
For a 30 Hz camera or a 100 Hz /tf, that costs more than everything else that an idle node does.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

from selftalk_ros.ros.running import message_class

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

WAIT_NS = 50_000_000  # the longest that `close` waits for the thread to notice


class _Unwatched(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class PolledSubscription:
    """Its messages wait in DDS's queue until they are taken.

    Make and close it on the executor's thread. Any thread may `take`, but not meanwhile.
    """

    def __init__(self, node: Node, topic: str, kind: str, qos: QoSProfile) -> None:
        self.topic, self.kind, self.qos = topic, kind, qos
        self._node = node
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
        self.resolved_topic = str(self._subscription.topic_name)

    def take(self) -> list[bytes]:
        """The messages since the last call."""
        subscription, messages = self._subscription, []
        with subscription.handle:
            for _ in range(self.qos.depth):
                if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
                    break
                messages.append(taken[0])
        return messages

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class ThreadedSubscription(PolledSubscription):
    """After `start`, a thread of its own hands each message to `receive`."""

    def __init__(
        self, node: Node, topic: str, kind: str, qos: QoSProfile, receive: Callable[[bytes], None]
    ) -> None:
        super().__init__(node, topic, kind, qos)
        self._closing = False
        self._thread = threading.Thread(target=self._wait, args=[receive], name=topic, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        super().close()

    def _wait(self, receive: Callable[[bytes], None]) -> None:
        wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, self._node.context.handle)
        while not self._closing:
            wait_set.clear_entities()
            wait_set.add_subscription(self._subscription.handle)
            wait_set.wait(WAIT_NS)
            for message in self.take():
                receive(message)
