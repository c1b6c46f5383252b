"""The frame of a small ROS program, which Ctrl-C and SIGTERM end quietly."""

from __future__ import annotations

import importlib
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from selftalk_ros.ros.stopping import StopSignal


@contextmanager
def running(
    name: str, arguments: list[str] | None = None
) -> Iterator[tuple[Node, Callable[[float], bool]]]:
    """Gives a node, and a `spin(seconds)` that runs one callback and says whether to go on."""
    stop = StopSignal()
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    node, executor = Node(name), SingleThreadedExecutor()
    executor.add_node(node)

    def spin(seconds: float) -> bool:
        executor.spin_once(timeout_sec=seconds)
        return not stop.requested

    try:
        yield node, spin
    finally:
        # launch sends Ctrl-C a second time, which would kill a Python that is shutting down.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()


def message_class(name: str) -> Any:
    """The class of a type such as sensor_msgs/msg/Image."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)
