"""Writes a new MCAP bag: a bag's images, with the talk beside them on the node's own topics."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypeAlias

from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.scene import Thing
from selftalk_ros.geometry.rotation import rotate
from selftalk_ros.sources.annotation import DRAWN, annotate
from selftalk_ros.sources.bags.bag import Bag
from selftalk_ros.sources.messages import Record

QA, UTTERANCE, ANNOTATED = (f"/selftalk/{name}" for name in ("qa", "utterance", "annotated_image"))
TYPES = {
    QA: "selftalk_ros/msg/QuestionAnswer",
    UTTERANCE: "std_msgs/msg/String",
    ANNOTATED: "sensor_msgs/msg/Image",
}
# The fields of msg/QuestionAnswer.msg, which an install without ROS does not have.
DEFINITION = """
std_msgs/Header header
uint64 id
uint64 view
uint64 follows
string question
string answer
float64 confidence
string certainty
string utterance
"""

Keep: TypeAlias = Callable[[Exchange], None]


@contextmanager
def writing_talk(bag: Bag, path: Path, degrees: int) -> Iterator[Keep]:
    """Gives what takes each exchange. Nothing is written until the talk is over.

    So a run that is interrupted, even killed, while it loads or talks leaves nothing behind.
    """
    _check(bag, path)
    with _explained(path):
        TemporaryFile(dir=path.parent).close()
    talk: dict[int, list[Exchange]] = defaultdict(list)  # by the time their frame was recorded
    yield lambda exchange: talk[bag.start_ns + exchange.stamp_ns].append(exchange)
    prefix = f"{path.name}.unfinished-"
    with _explained(path), TemporaryDirectory(prefix=prefix, dir=path.parent) as scratch:
        writer = Writer(Path(scratch, path.stem), version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            _write(bag, writer, talk, degrees)
        _check(bag, path)
        (next(writer.path.glob("*.mcap")) if path.suffix == ".mcap" else writer.path).rename(path)


def _write(bag: Bag, writer: Writer, talk: dict[int, list[Exchange]], degrees: int) -> None:
    store = bag.channels[bag.topic].types
    store.register(get_types_from_msg(DEFINITION, TYPES[QA]))
    connections = {
        topic: writer.add_connection(topic, kind, typestore=store)
        for topic, kind in {bag.topic: bag.types[bag.topic], **TYPES}.items()
    }

    def copy(record: Record) -> Record:
        writer.write(connections[record.topic], record.time_ns, record.data)
        return record

    def add(topic: str, time_ns: int, *values: Any, **fields: Any) -> None:
        message = store.types[TYPES[topic]](*values, **fields)
        writer.write(connections[topic], time_ns, store.serialize_cdr(message, TYPES[topic]))

    recent: list[Exchange] = []
    with closing(bag.records([bag.topic])) as records:
        for record, decode in bag.shots(map(copy, records)):
            things: list[Thing] = []  # The boxes of earlier frames would be out of place.
            for exchange in talk.pop(time_ns := record.time_ns, ()):
                stamp = store.types["builtin_interfaces/msg/Time"](*divmod(record.header[1], 10**9))
                header = store.types["std_msgs/msg/Header"](stamp, record.header[0])
                add(QA, time_ns, header=header, **exchange.message_fields())
                add(UTTERANCE, time_ns, exchange.utterance)
                things += exchange.things
                recent = [each for each in (*recent, exchange) if each.view == exchange.view]
                drawn = annotate(rotate(decode(), degrees), recent[-DRAWN:], things)
                height, width = drawn.shape[:2]
                add(ANNOTATED, time_ns, header, height, width, "rgb8", 0, 3 * width, drawn.ravel())


def _check(bag: Bag, path: Path) -> None:
    if os.path.lexists(path):
        raise SelfTalkError(f"{path} exists, and is never overwritten. Give --out a new name.")
    if path.suffix.lower() in (".bag", ".db3"):
        raise SelfTalkError(f"The new bag is MCAP. Name a folder or an .mcap file, not {path}.")
    if bag.path.resolve() in path.resolve().parents:
        raise SelfTalkError(f"{path} is inside the bag {bag.path}, which is never altered.")
    if bag.topic in TYPES:
        raise SelfTalkError(f"The talk goes on {bag.topic}. Choose the camera with --topic.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SelfTalkError(f"{path} cannot be written: {error.strerror}.") from error
