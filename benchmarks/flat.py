"""Records the simulated robot's patrol, for the scorecard: `python -m benchmarks.flat`."""

from __future__ import annotations

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import yaml
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from rosgraph_msgs.msg import Clock
from std_msgs.msg import UInt32

from benchmarks.quality.recordings import CACHE, FLATS, bag_of
from selftalk_ros.demo.patrol import LATCHED
from selftalk_ros.demo.simulation import topics
from selftalk_ros.ros import programs
from selftalk_ros.ros.running import message_class, running
from training import command

LAPS, PAUSE = 2, 4.0  # seconds for each look
QUEUE = 100  # messages of a topic that may wait while a frame is compressed


class Recorder:
    """Keeps what comes from the start of the first lap, at the simulation's time."""

    def __init__(self, writer: Writer, types: dict[str, str]) -> None:
        store = get_typestore(Stores.ROS2_JAZZY)
        self.lap = self._time_ns = 0
        self._writer = writer
        self._connections = {
            topic: writer.add_connection(topic, kind, typestore=store)
            for topic, kind in types.items()
        }

    def tick(self, message: Clock) -> None:
        self._time_ns = message.clock.sec * 10**9 + message.clock.nanosec

    def keep(self, topic: str, data: bytes) -> None:
        if topic == topics.LAP:
            self.lap = deserialize_message(data, UInt32).data
            click.echo(f"Lap {self.lap} is due at {self._time_ns / 1e9:.0f} s.", err=True)
        if self.lap:
            self._writer.write(self._connections[topic], self._time_ns, data)


def record(worlds: Path, bag: Path, laps: int, pause: float) -> None:
    """The bag appears only once it is whole."""
    bridged = yaml.safe_load((worlds / "bridge.yaml").read_bytes())
    types = {it.get("topic_name") or it["ros_topic_name"]: it["ros_type_name"] for it in bridged}
    types = {name: kind for name, kind in types.items() if name not in ("/clock", topics.DRIVE)}
    types[topics.LAP] = "std_msgs/msg/UInt32"
    with TemporaryDirectory(prefix="unfinished-", dir=bag.parent) as scratch:
        writer = Writer(Path(scratch, bag.name), version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer, running("recorder", arguments=[]) as (node, spin), ExitStack() as stack:
            recorder = Recorder(writer, types)
            node.create_subscription(Clock, "/clock", recorder.tick, 1)
            for topic, kind in types.items():
                keep, qos = partial(recorder.keep, topic), LATCHED if topic == topics.LAP else QUEUE
                node.create_subscription(message_class(kind), topic, keep, qos, raw=True)
            commands = programs.simulation(worlds, Path(scratch), headless=True, patrol=True)
            commands["patrol"].append(f"--pause={pause}")
            started = {
                name: stack.enter_context(programs.started(it)) for name, it in commands.items()
            }
            while recorder.lap <= laps:
                if not spin(0.25):
                    raise click.Abort
                if ended := [name for name, each in started.items() if each.poll() is not None]:
                    raise click.ClickException(f"The recording is over, because {ended[0]} ended.")
        writer.path.rename(bag)


@click.command()
@click.option("--cache", type=command.PATH, default=CACHE, help="The scorecard's folder.")
def main(cache: Path) -> None:
    """Records two laps of each flat in Gazebo, unless that has been done."""
    for name, worlds in FLATS.items():
        if not (bag := bag_of(name, cache)).exists():
            bag.parent.mkdir(parents=True, exist_ok=True)
            record(worlds, bag, LAPS, PAUSE)
        click.echo(f"{worlds} is recorded in {bag}.")


if __name__ == "__main__":
    command.run(main)
