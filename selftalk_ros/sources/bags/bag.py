"""Frames from a ROS 1, sqlite3 or MCAP bag, read as a stream and without ROS."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from rosbags.serde import SerdeError

from selftalk_ros.core.errors import ImageError, Warn
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.sources.bags.files import BagFile
from selftalk_ros.sources.bags.geometry import BagGeometry, geometry_topics
from selftalk_ros.sources.bags.scans import Channel
from selftalk_ros.sources.bags.video import VideoDecoder
from selftalk_ros.sources.decode import decode_message, naming_memory, video_codec
from selftalk_ros.sources.geometry_topics import names_depth
from selftalk_ros.sources.messages import CAMERA_INFO, PICTURE_TYPES, TF_TYPES, MessageTypes
from selftalk_ros.sources.streams import Frames, Kind, Skips, SourceError
from selftalk_ros.sources.topics import ImageTopic, choose_topic, classify, names_infrared

TRIAL_FRAMES = 30
MOST_STATIC = 200  # messages of /tf_static that are read ahead
ENCODINGS = ("cdr", "ros1")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Record:
    """One message, and when it was recorded. It is unpacked only if it is needed."""

    def __init__(self, types: MessageTypes, channel: Channel, time_ns: int, stored: bytes) -> None:
        self.topic, self.kind, self.time_ns = channel.topic, channel.kind, time_ns
        self._types, self._encoding, self._stored = types, channel.encoding, stored

    @cached_property
    def data(self) -> bytes:
        """As ROS 2 would serialise it. Empty if it is damaged."""
        try:
            with naming_memory(f"A message on {self.topic}"):
                if self._encoding == "ros1":
                    return bytes(self._types.store.ros1_to_cdr(self._stored, self.kind))
                if self._stored[:4] == ZSTD_MAGIC:  # No CDR begins so.
                    return zstandard.ZstdDecompressor().decompressobj().decompress(self._stored)
                return bytes(self._stored)
        except (SerdeError, zstandard.ZstdError):
            return b""

    def message(self) -> Any:
        with naming_memory(f"A message on {self.topic}"):
            return self._types.read(self.data, self.kind)


class Shot(NamedTuple):
    """A picture that has not been decoded yet, and its message."""

    record: Record
    decode: Callable[[], Pixels]


class Bag:
    """Stamps are the recorder's, from the bag's start: a camera's own clock may be anything."""

    kind: Kind = "bag"

    def __init__(
        self,
        path: Path,
        files: Sequence[Path],
        topic: str | None,
        warn: Warn,
        interval: float,
        settings: Settings,
    ) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        """The message type of each topic."""
        self.message_types = MessageTypes()
        self.lasting: list[Record] = []
        """The first static transforms and calibrations, which hold from the bag's start."""
        self._warn = warn
        self._map_frame = settings.map_frame
        self._interval_ns = round(interval * 1e9)
        self._files = [BagFile(file) for file in files]
        self._contents: dict[str, str] = {}
        self._codecs: dict[str, str | None] = {}
        self._trials: Counter[str] = Counter()
        self._damage_told: set[BagFile] = set()

        chosen = choose_topic(path, self._survey(), topic)
        self.topic, self.count = chosen.name, chosen.frames
        self.codec = self._codecs.get(self.topic)
        """None unless the topic carries video."""
        # To name a 16UC1 topic is to say that it is a camera's, unless its own name denies that.
        self._infrared = names_infrared(self.topic) or "depth" not in self.topic.lower()
        times = [time_ns for file in self._files for time_ns in file.times]
        self.start_ns = min(times)
        if interval:
            self.count = min(self.count, (max(times) - self.start_ns) // self._interval_ns + 1)
        self._try_a_frame()
        depths = [
            name
            for name, content in self._contents.items()
            if content == "depth" or (content == "grey" and names_depth(name, self.topic))
        ]
        self.topics = geometry_topics(path, self.topic, self.types, depths, settings)
        """The camera's, and those that give its frames their geometry."""

    def frames(self) -> Frames:
        skips = Skips(self.path, self._warn)
        geometry = BagGeometry(
            self.topics, self.lasting, self.message_types, self._map_frame, self._warn
        )
        with closing(self.records(self.topics.values())) as records:
            shots = self._spaced(self.shots(geometry.pictures(records), skips.add))
            for record, decode in geometry.delayed(shots) if len(self.topics) > 1 else shots:
                try:
                    pixels = decode()
                except ImageError as error:
                    skips.add(error)
                    continue
                located = geometry.locate(record, (pixels.shape[1], pixels.shape[0]))
                yield Frame(pixels, str(self.path), record.time_ns - self.start_ns, located)
        geometry.finish()
        skips.summarise()

    def records(self, topics: Collection[str]) -> Generator[Record, None, None]:
        for file in self._files:
            channels = {
                each
                for each in file.counts
                if each.topic in topics and each.kind == self.types.get(each.topic)
            }
            with closing(file.messages(channels)) as messages:
                yield from (Record(self.message_types, *message) for message in messages)
            self._tell_damage(file)

    def shots(
        self, records: Iterable[Record], skip: Callable[[ImageError], None]
    ) -> Iterator[Shot]:
        """The pictures in the camera's records. `skip` hears of damaged video."""
        if not self.codec:
            yield from (Shot(record, partial(self._pixels, record)) for record in records)
            return
        decoder = VideoDecoder[Record](self.codec)
        for record in records:
            try:
                yield from map(Shot._make, decoder.decode(bytes(record.message().data), record))
            except ImageError as error:
                skip(error)
        try:
            yield from map(Shot._make, decoder.finish())
        except ImageError as error:
            skip(error)

    def _pixels(self, record: Record) -> Pixels:
        return decode_message(record.message(), self._infrared)

    def _spaced(self, shots: Iterable[Shot]) -> Iterator[Shot]:
        last_ns = -math.inf
        for shot in shots:
            # Video may be recorded a little out of the order in which it is shown.
            if not 0 < abs(shot.record.time_ns - last_ns) < self._interval_ns:
                last_ns = shot.record.time_ns
                yield shot

    def _survey(self) -> list[ImageTopic]:
        counts: Counter[str] = Counter()
        foreign = set()
        for file in self._files:
            file.survey((*PICTURE_TYPES, *TF_TYPES, CAMERA_INFO), self._sample)
            for (topic, kind, encoding, _), count in file.counts.items():
                if encoding not in ENCODINGS:
                    foreign.add(encoding)
                elif self.types.setdefault(topic, kind) == kind and kind in PICTURE_TYPES:
                    counts[topic] += count
        if not counts and (damage := next((it.damage for it in self._files if it.damage), None)):
            raise SourceError(damage)
        if not counts and foreign:
            raise SourceError(f"{self.path} holds {' and '.join(foreign)} messages, not ROS's.")
        for file in self._files:
            self._tell_damage(file)
        return sorted(
            ImageTopic(topic, self._contents.get(topic, "damaged"), count)
            for topic, count in counts.items()
        )

    def _sample(self, channel: Channel, time_ns: int, stored: bytes) -> bool:
        """Learns what a topic holds from its first sound message, and keeps what lasts."""
        topic = channel.topic
        if topic in self._contents or channel.encoding not in ENCODINGS:
            return False
        self.message_types.learn(channel.kind, channel.definition)
        record = Record(self.message_types, channel, time_ns, stored)
        if channel.kind not in PICTURE_TYPES:
            most = MOST_STATIC if topic.endswith("/tf_static") else int(channel.kind == CAMERA_INFO)
            self._trials[topic] += 1
            if self._trials[topic] <= most:
                self.lasting.append(record)
            return self._trials[topic] < most
        try:
            message = record.message()
        except ImageError as error:
            if error.cause == "memory":
                raise SourceError(str(error)) from error
            self._trials[topic] += 1
            return self._trials[topic] < TRIAL_FRAMES
        self._contents[topic], self._codecs[topic] = classify(topic, message), video_codec(message)
        return False

    def _try_a_frame(self) -> None:
        reasons = ["Its video has no key frame." if self.codec else "Its messages are not there."]
        with closing(self.records([self.topic])) as records:
            for shot in self.shots(records, lambda error: reasons.append(str(error))):
                try:
                    shot.decode()
                    return
                except ImageError as error:
                    reasons.append(str(error))
                if len(reasons) > TRIAL_FRAMES:
                    break
        raise SourceError(f"{self.topic} in {self.path} gives no frames. {reasons[-1]}")

    def _tell_damage(self, file: BagFile) -> None:
        if file.damage and file not in self._damage_told:
            self._damage_told.add(file)
            self._warn(f"{file.damage} Meanwhile, only what is whole is read.")
