"""Writes a new MCAP bag: a bag's images, with the talk beside them on the node's own topics."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypeAlias

from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import MESSAGE_FIELDS, Exchange
from selftalk_ros.core.scene import Thing
from selftalk_ros.geometry.rotation import rotate
from selftalk_ros.sources.annotation import DRAWN, annotate
from selftalk_ros.sources.bags.bag import Bag, Record, Shot
from selftalk_ros.sources.messages import read_header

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
            _Copy(bag, writer, degrees).write(talk)
        _check(bag, path)
        (next(writer.path.glob("*.mcap")) if path.suffix == ".mcap" else writer.path).rename(path)


class _Copy:
    def __init__(self, bag: Bag, writer: Writer, degrees: int) -> None:
        self._bag, self._writer, self._degrees = bag, writer, degrees
        self._recent: list[Exchange] = []
        self._store = bag.message_types.store
        self._store.register(get_types_from_msg(DEFINITION, TYPES[QA]))
        self._connections = {
            topic: writer.add_connection(topic, kind, typestore=self._store)
            for topic, kind in {bag.topic: bag.types[bag.topic], **TYPES}.items()
        }

    def write(self, talk: dict[int, list[Exchange]]) -> None:
        with closing(self._bag.records([self._bag.topic])) as records:
            for shot in self._bag.shots(map(self._copy, records), lambda _: None):
                things: list[Thing] = []  # The boxes of earlier frames would be out of place.
                for exchange in talk.pop(shot.record.time_ns, ()):
                    things += exchange.things
                    self._add(shot, exchange, things)

    def _copy(self, record: Record) -> Record:
        self._writer.write(self._connections[record.topic], record.time_ns, record.data)
        return record

    def _add(self, shot: Shot, exchange: Exchange, things: Sequence[Thing]) -> None:
        def write(topic: str, *values: Any, **fields: Any) -> None:
            message = self._store.types[TYPES[topic]](*values, **fields)
            data = self._store.serialize_cdr(message, TYPES[topic])
            self._writer.write(self._connections[topic], shot.record.time_ns, data)

        frame_id, stamp_ns = read_header(shot.record.data)
        stamp = self._store.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
        header = self._store.types["std_msgs/msg/Header"](stamp, frame_id)
        fields = {name: getattr(exchange, name) for name in MESSAGE_FIELDS} | {"header": header}
        del fields["source"], fields["stamp_ns"]
        if exchange.confidence is None:
            fields["confidence"] = math.nan
        write(QA, **fields)
        write(UTTERANCE, exchange.utterance)
        self._recent = [it for it in (*self._recent, exchange) if it.view == exchange.view][-DRAWN:]
        drawn = annotate(rotate(shot.decode(), self._degrees), self._recent, things)
        height, width = drawn.shape[:2]
        write(ANNOTATED, header, height, width, "rgb8", 0, 3 * width, drawn.ravel())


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
