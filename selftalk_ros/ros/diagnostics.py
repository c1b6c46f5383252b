"""The health of the camera, the model, the speaker and the other parts, on /diagnostics."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.ros.camera import PATIENCE
from selftalk_ros.ros.parameters import simulated

OK, WARN, ERROR, STALE = (getattr(DiagnosticStatus, n) for n in ("OK", "WARN", "ERROR", "STALE"))


@dataclass(frozen=True)
class Health:
    level: bytes
    message: str
    values: Mapping[str, object] = field(default_factory=dict)


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._clock_heard_at = time.monotonic()
        self._clock_missing = False

    def publish(self, parts: Mapping[str, Health], active: bool) -> None:
        if simulated(self._node):
            parts = {**parts, "clock": self._clock(active)}
        name = self._node.get_fully_qualified_name()
        report = DiagnosticArray()
        report.header.stamp = self._node.get_clock().now().to_msg()
        report.status = [
            DiagnosticStatus(
                level=health.level,
                name=f"{name.lstrip('/')}: {part}",
                message=health.message,
                hardware_id=name,
                values=[KeyValue(key=key, value=str(each)) for key, each in health.values.items()],
            )
            for part, health in parts.items()
        ]
        self._publisher.publish(report)

    def _clock(self, active: bool) -> Health:
        ticking = self._node.count_publishers("/clock") and self._node.get_clock().now().nanoseconds
        if ticking or not active:  # a simulator takes about as long to start as the models do
            self._clock_heard_at, self._clock_missing = time.monotonic(), False
        if time.monotonic() - self._clock_heard_at <= PATIENCE:
            return Health(OK, "Simulated time")
        message = (
            "use_sim_time is true, but no time arrives on /clock. The talk goes on. Start the "
            "simulator, play the bag with --clock, or use use_sim_time:=false."
        )
        if not self._clock_missing:
            self._clock_missing = True
            self._node.get_logger().warning(message)
        return Health(WARN, message)


def journal_health(store: MemoryStore) -> Health:
    if not (writer := store.writer):
        return Health(OK, "Off")
    values = {
        "path": writer.journal.path,
        "megabytes": f"{writer.journal.size / 1e6:.2f}",
        "unsaved": len(writer.backlog),
        "run": store.run,
    }
    if writer.fault:
        return Health(ERROR, writer.fault, values)
    return Health(OK, "Recording", values)
