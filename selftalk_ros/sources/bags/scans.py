"""Reads a bag's file from its start, with no index: a recorder that is killed writes none.

Each scan gives the messages that are whole, and raises where the file is cut off or damaged.
"""

from __future__ import annotations

import io
import sqlite3
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, TypeAlias

from mcap.reader import NonSeekingReader
from rosbags.rosbag1 import reader as ros1
from rosbags.typesys.msg import normalize_msgtype

from selftalk_ros.sources.messages import Channel, Record

Scan: TypeAlias = Generator[Record, None, None]


def scan_mcap(path: Path) -> Scan:
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        messages = NonSeekingReader(file, validate_crcs=True).iter_messages(log_time_order=False)
        for schema, own, message in messages:
            if own.id not in channels:
                kind, fields = (schema.name, schema.data) if schema else ("", b"")
                kind = normalize_msgtype(kind) if "/" in kind else kind
                channels[own.id] = Channel(
                    own.topic, kind, own.message_encoding, fields.decode(errors="replace")
                )
            yield Record(channels[own.id], message.log_time, message.data)


def scan_sqlite(path: Path) -> Scan:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or it refuses a file that is too short
        topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
        channels = {number: Channel(*fields) for number, *fields in topics}
        messages = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
        for number, time_ns, data in messages:
            yield Record(channels[number], time_ns, data)


def scan_ros1(path: Path) -> Scan:
    with path.open("rb") as file:
        if file.readline(20) != b"#ROSBAG V2.0\n":
            raise ValueError("it does not begin as a bag does")
        yield from _ros1_records(file, path.stat().st_size, {})
    raise EOFError("it has no sound index")


def _ros1_records(file: BinaryIO, size: int, channels: dict[int, Channel]) -> Scan:
    while file.tell() < size:
        header, length = ros1.Header.read(file), ros1.read_uint32(file)
        kind = header.get_uint8("op")
        if kind == ros1.RecordType.CHUNK and header.get_string("compression") == "none":
            continue  # Its records follow, also where it was never given its length.
        data = ros1.read_bytes(file, length)
        if kind == ros1.RecordType.CHUNK:
            data = ros1.decompressors[header.get_string("compression")](data)
            yield from _ros1_records(io.BytesIO(data), len(data), channels)
        elif kind == ros1.RecordType.CONNECTION:
            fields = ros1.Header.read(io.BytesIO(length.to_bytes(4, "little") + data))
            channels[header.get_uint32("conn")] = Channel(
                ros1.normalize(header.get_string("topic")),
                normalize_msgtype(fields.get_string("type")),
                "ros1",
                fields.get_string("message_definition"),
            )
        elif kind == ros1.RecordType.MSGDATA:
            yield Record(channels[header.get_uint32("conn")], header.get_time("time"), data)
