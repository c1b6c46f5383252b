"""Reads serialised ROS messages without ROS, from topics and bags alike."""

from __future__ import annotations

import struct
import zlib
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from selftalk_ros.core.errors import ImageError
from selftalk_ros.sources.decode import check_size
from selftalk_ros.sources.faults import naming_memory

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
ODOMETRY = "nav_msgs/msg/Odometry"
POSE_TYPES = (
    ODOMETRY,
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
)
_FOXGLOVE = "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
# The fields of the types that ROS does not come with, for bags that carry no definitions.
VIDEO_TYPES = {
    "foxglove_msgs/msg/CompressedVideo": _FOXGLOVE,
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data"
    ),
}
_OTHER_TYPES = {
    **VIDEO_TYPES,
    "foxglove_msgs/msg/CompressedImage": _FOXGLOVE,
    "tf/msg/tfMessage": "geometry_msgs/TransformStamped[] transforms",
}
PICTURE_TYPES = (IMAGE, COMPRESSED, *VIDEO_TYPES, "foxglove_msgs/msg/CompressedImage")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, byte order, step, the encoding's length


class Channel(NamedTuple):
    """A topic, its type, and how its messages are serialised."""

    topic: str
    kind: str
    encoding: str = "cdr"
    definition: str = ""

    @property
    def types(self) -> Typestore:
        """The stock definitions, so that an odd one in a bag cannot get in the way."""
        return _types(self.kind, self.definition) if self.kind in _OTHER_TYPES else _types()


class Record:
    """One message, and when it was recorded, or 0. It is unpacked only if it is needed."""

    def __init__(self, channel: Channel, time_ns: int, stored: bytes) -> None:
        self.channel, self.time_ns, self._stored = channel, time_ns, stored
        self.topic, self.kind = channel.topic, channel.kind

    @cached_property
    def data(self) -> bytes:
        """As ROS 2 would serialise it. Empty if it is damaged."""
        with suppress(SerdeError, zstandard.ZstdError), naming_memory(f"A message on {self.topic}"):
            if self.channel.encoding == "ros1":
                return bytes(self.channel.types.ros1_to_cdr(self._stored, self.kind))
            if self._stored[:4] == ZSTD_MAGIC:  # No CDR begins so.
                return zstandard.ZstdDecompressor().decompressobj().decompress(self._stored)
            return bytes(self._stored)
        return b""

    @cached_property
    def header(self) -> tuple[str, int]:
        """The frame id and the stamp of a message that begins with them."""
        # CDR: four bytes that give the byte order, then the stamp, then the length of the frame id.
        start = self.data[:16].ljust(16, b"\0")
        seconds, nanoseconds, length = struct.unpack("<4xiII" if start[1] & 1 else ">4xiII", start)
        frame_id = self.data[16 : 16 + length].rstrip(b"\0").decode(errors="replace")
        return frame_id, seconds * 10**9 + nanoseconds

    @property
    def stamp_ns(self) -> int:
        """The header's or, if that was left at zero, the recorder's."""
        return self.header[1] or self.time_ns

    def message(self) -> Any:
        """One of image_transport's zstd plug-in is given as the Image that it holds."""
        try:
            with naming_memory(f"A message on {self.topic}"):
                message: Any = self.channel.types.deserialize_cdr(self.data, self.kind)
                packed = self.kind == COMPRESSED and message.format == "zstd"
                return _unpacked(message) if packed else message
        except (SerdeError, struct.error, zlib.error, zstandard.ZstdError) as error:
            raise ImageError("damaged", f"A message on {self.topic} is damaged.") from error


@cache
def _types(kind: str = "", definition: str = "") -> Typestore:
    """A bag's own definition goes first, since the video types have changed over the years."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for text in (definition, _OTHER_TYPES.get(kind)):
        if text and kind not in store.types:
            with suppress(TypesysError):
                store.register({kind: get_types_from_msg(text, kind)[kind]})
    return store


def _unpacked(message: Any) -> Any:
    """Jazzy's plug-in writes gzip, despite its name. Later ones write zstd."""
    height, width, big_endian, step, length = _ZSTD_HEADER.unpack_from(message.data)
    check_size(width, height)
    rest, most = bytes(message.data[_ZSTD_HEADER.size :]), 16 * (width + 64) * height
    encoding, packed = rest[:length].decode(errors="replace"), rest[length:]
    if packed.startswith(ZSTD_MAGIC):
        data = zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    else:
        data = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(packed, most)
    fields = height, width, encoding, big_endian, step, np.frombuffer(data, np.uint8)
    return _types().types[IMAGE](message.header, *fields)
