"""The `player` executable: plays a bag's camera, with its geometry and clock, to the companion.

Unlike `ros2 bag play`, it reads ROS 1 and MCAP bags on every distribution, waits for the models to
load, and publishes nothing that could move a robot.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.running import message_class, running
from selftalk_ros.ros.silence import TRANSPORTS
from selftalk_ros.sources.bags.bag import MOST_STATIC, Bag
from selftalk_ros.sources.geometry_topics import Role
from selftalk_ros.sources.messages import TF_TYPES, Record
from selftalk_ros.sources.opening import open_source

LATCHED = DurabilityPolicy.TRANSIENT_LOCAL
# Named so that the node finds them beside its camera, and a real robot's /tf is left alone.
OUTPUTS: dict[Role, tuple[str, QoSProfile]] = {
    "image": ("replay/image", QoSProfile(depth=5)),
    "depth": ("replay/depth/image", QoSProfile(depth=5)),
    "camera_info": ("replay/camera_info", QoSProfile(depth=1, durability=LATCHED)),
    "depth_info": ("replay/depth/camera_info", QoSProfile(depth=1, durability=LATCHED)),
    "tf": ("replay/tf", QoSProfile(depth=100)),
    "tf_static": ("replay/tf_static", QoSProfile(depth=MOST_STATIC, durability=LATCHED)),
    "pose": ("replay/pose", QoSProfile(depth=5)),
}
PROFILE = Path(__file__).with_name("fast_dds.xml")
TICK = 0.05  # seconds between readings of the clock
MATCHING = 0.5  # seconds for a subscriber that we can see to see us too
LAST_WORDS = 10.0  # seconds left for talk about the last frame


class Player:
    def __init__(self, node: Node, spin: Callable[[float], bool], bag: Bag) -> None:
        self._node, self._spin, self._bag = node, spin, bag
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._publishers = {}
        for role, topic in bag.topics.items():
            kind = TF_TYPES[0] if bag.types[topic] in TF_TYPES else bag.types[topic]
            self._publishers[role] = node.create_publisher(message_class(kind), *OUTPUTS[role])
        self._time_ns = bag.start_ns

    def run(self, rate: float, loop: bool) -> None:
        for record in reversed(self._bag.lasting):
            self._publish(record)
        while not self._publishers["image"].get_subscription_count():
            self._tell_time(self._bag.start_ns)
            if not self._wait(TICK):
                return
        self._wait(MATCHING)
        self._node.get_logger().info(f"Playing {self._bag.topic} from {self._bag.path}.")
        while self._lap(rate):
            if not loop:
                self._node.get_logger().info("The bag has ended.")
                self._wait(LAST_WORDS)
                return

    def _lap(self, rate: float) -> bool:
        """False if it was interrupted."""
        self._time_ns, due = self._bag.start_ns, time.monotonic()
        with closing(self._bag.records(self._bag.topics.values())) as records:
            for record in records:
                # What a stall has lost is not made up for in a burst.
                due = max(due + (record.time_ns - self._time_ns) / 1e9 / rate, time.monotonic())
                if not self._wait(due - time.monotonic(), rate):
                    return False
                self._tell_time(record.time_ns)
                self._publish(record)
        return self._wait(2 * TICK)

    def _publish(self, record: Record) -> None:
        for role, topic in self._bag.topics.items():
            if topic == record.topic and record.data:
                self._publishers[role].publish(record.data)

    def _wait(self, seconds: float, rate: float = 0.0) -> bool:
        """Lets the clock run at `rate` meanwhile. False if it was interrupted."""
        began, began_ns = time.monotonic(), self._time_ns
        while self._spin(max(0.0, min(TICK, began + seconds - time.monotonic()))):
            if (passed := time.monotonic() - began) >= seconds:
                return True
            self._tell_time(began_ns + int(passed * rate * 1e9))
        return False

    def _tell_time(self, time_ns: int) -> None:
        self._time_ns = time_ns
        self._clock.publish(Clock(clock=Time(nanoseconds=time_ns).to_msg()))


def _open(path: Path, topic: str, settings: Settings) -> Bag:
    bag = open_source(str(path.absolute()), topic, settings=settings)
    if not isinstance(bag, Bag):
        raise SelfTalkError(f"{path} is not a bag. `selftalk talk` reads videos and pictures.")
    if bag.codec or bag.types[bag.topic] not in TRANSPORTS:
        raise SelfTalkError(
            f"The node cannot decode {bag.topic} ({bag.codec or bag.types[bag.topic]}). "
            "`selftalk talk` reads this bag."
        )
    return bag


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("bag", type=click.Path(path_type=Path))
@click.option("--topic", default="", help="The camera, if there are several. Sent to replay/image.")
@click.option("--pose-topic", default="", help="Sent to replay/pose.")
@click.option("--depth-topic", default="auto", help="Sent to replay/depth/image.")
@click.option("--camera-info-topic", default="auto", help="Sent to replay/camera_info.")
@click.option("--rate", default=1.0, help="Speed, from 0.01 to 100.")
@click.option("--loop", default=False, type=bool, help="Start again at the end.")
@click.option("--check", is_flag=True, help="Only check, and print the camera's image transport.")
def main(bag: Path, topic: str, rate: float, loop: bool, check: bool, **topics: Any) -> None:
    """Plays BAG as soon as something subscribes to replay/image."""
    if not 0.01 <= rate <= 100:
        raise click.ClickException(f"rate must be from 0.01 to 100, not {rate:g}.")
    try:
        opened = _open(bag, topic, Settings(**topics))
        if check:
            click.echo(TRANSPORTS[opened.types[opened.topic]])
            return
        os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(PROFILE))
        with running("player") as (node, spin):
            Player(node, spin, opened).run(rate, loop)
    except SelfTalkError as error:
        raise click.ClickException(str(error)) from error
