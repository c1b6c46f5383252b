"""The `companion` executable."""

from __future__ import annotations

import os
import sys
import traceback
from typing import TYPE_CHECKING, NoReturn

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.shortage import report_shortages, warn_of_a_tight_limit
from selftalk_ros.models.heap import share_one_heap
from selftalk_ros.ros.libraries import needing_libraries
from selftalk_ros.ros.stopping import StopSignal
from selftalk_ros.runtime.loading import load_pipeline

if TYPE_CHECKING:
    from selftalk_ros.ros.node import Loader


def main(load: Loader = load_pipeline) -> NoReturn:
    share_one_heap()  # before any thread has one of its own
    report_shortages()
    warn_of_a_tight_limit(lambda text: print(f"[WARN] [selftalk]: {text}", file=sys.stderr))
    try:
        with needing_libraries():
            status = _run(load, StopSignal())
    except Exception as error:
        cause = error if isinstance(error, SelfTalkError) else traceback.format_exc()
        print(f"[FATAL] [selftalk]: {cause}", file=sys.stderr)
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    # A thread inside torch cannot be stopped, and Python aborts if it shuts down around one.
    os._exit(status)


def _run(load: Loader, stop: StopSignal) -> int:
    import rclpy
    from rclpy.exceptions import ParameterException
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from selftalk_ros.ros.node import CompanionNode

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = CompanionNode(load)
    except (RuntimeError, ParameterException) as error:  # bad arguments, or a bad parameter file
        raise SelfTalkError(f"Cannot start: {error}") from error
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    if node.settings.autostart:
        executor.create_task(node.autostart)
    try:
        while not stop.requested and not node.failed_to_start:
            executor.spin_once(timeout_sec=0.25)
    finally:
        node.fall_silent()
        saved = node.close_memory()
        node.destroy_node()
        rclpy.shutdown()
    return int(node.failed_to_start or not saved)
