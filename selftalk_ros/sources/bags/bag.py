"""Frames from a bag, each with the geometry that was recorded around it."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from selftalk_ros.core.errors import ImageError, Warn
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.depth import UnitCheck
from selftalk_ros.sources.bags.files import BagFile
from selftalk_ros.sources.bags.video import Shot, video_shots
from selftalk_ros.sources.decode import decode_message, video_codec
from selftalk_ros.sources.geometry_topics import (
    KINDS,
    SETTINGS,
    find_topics,
    named_topics,
    names_depth,
)
from selftalk_ros.sources.locator import FaultWarnings, Locator
from selftalk_ros.sources.messages import (
    CAMERA_INFO,
    ODOMETRY,
    PICTURE_TYPES,
    TF_TYPES,
    Channel,
    Record,
)
from selftalk_ros.sources.streams import Frames, Kind, Skips, SourceError, require_a_frame
from selftalk_ros.sources.topics import choose_topic, classify, names_infrared

TRIAL_FRAMES = 30
MOST_STATIC = 200  # messages of /tf_static that are read ahead
ENCODINGS = ("cdr", "ros1")
LOOK_AHEAD_NS = 15 * 10**8  # how much later than its frame a message may have been recorded
DEPTHS_KEPT = 150
PERSISTENT = 5  # frames running that must have a fault before it is worth a warning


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
        self.lasting: list[Record] = []
        """The first static transforms and calibrations, which hold from the bag's start."""
        self._warn, self._settings, self._interval_ns = warn, settings, round(interval * 1e9)
        self._files = [BagFile(file) for file in files]
        self._contents: dict[str, str] = {}
        self._codecs: dict[str, str | None] = {}
        self._trials: Counter[str] = Counter()

        counts = self._survey()
        self.channels = {each.topic: each for each in reversed(counts)}
        self.types = {name: each.kind for name, each in self.channels.items()}
        frames: Counter[str] = Counter()
        for channel, count in counts.items():
            if channel.kind in PICTURE_TYPES and channel.kind == self.types[channel.topic]:
                frames[channel.topic] += count
        self.topic = choose_topic(path, frames, self._contents, self.types, topic)
        self.codec = self._codecs.get(self.topic)
        """None unless the topic carries video."""
        times = [time_ns for file in self._files for time_ns in file.times]
        self.start_ns, self.count = min(times), frames[self.topic]
        if interval:
            self.count = min(self.count, (max(times) - self.start_ns) // self._interval_ns + 1)
        with closing(self.records([self.topic])) as records:
            require_a_frame(
                f"{self.topic} in {path}",
                (decode for _, decode in islice(self.shots(records), TRIAL_FRAMES)),
                "Its video has no key frame." if self.codec else "Its messages are not there.",
            )

        depths = [
            name
            for name, content in self._contents.items()
            if content == "depth" or (content == "grey" and names_depth(name, self.topic))
        ]
        named = named_topics(settings, lambda name: f"/{name.strip('/')}")
        self.topics = find_topics(self.topic, self.types, named, depths)
        """The camera's, and those that give its frames their geometry."""
        for role, setting in SETTINGS.items():
            choices = [name for name, kind in self.types.items() if kind in KINDS[role]]
            if role in self.topics and self.topics[role] not in choices:
                what = "poses" if role == "pose" else role
                raise SourceError(
                    f"The bag {path} has no {what} on {getattr(settings, setting)}. "
                    f"It has: {', '.join(sorted(choices)) or 'none'}."
                )

    def frames(self) -> Frames:
        unit = UnitCheck(scale := self._settings.depth_scale)
        if "depth" in self.topics and not scale:
            # A trial, so that a wrong unit which only the camera's motion shows spoils no frame.
            deque(islice(self._frames(unit, lambda _: None), TRIAL_FRAMES), maxlen=0)
        yield from self._frames(unit, self._warn)

    def _frames(self, unit: UnitCheck, warn: Warn) -> Frames:
        skips, warnings, number = Skips(self.path, warn), FaultWarnings(warn), 0
        locator = Locator(self._settings, DEPTHS_KEPT, unit)
        locator.use(self.topics)
        locator.placement.holds_pose = self.types.get(self.topics.get("pose", "")) != ODOMETRY
        with closing(self.records(self.topics.values())) as records:
            for record, decode in self._read_ahead(records, locator):
                with skips.counting():
                    pixels = decode()
                    geometry = locator.locate(record, (pixels.shape[1], pixels.shape[0]))
                    warnings.update(locator.faults, number := number + 1, PERSISTENT - 1)
                    yield Frame(pixels, str(self.path), record.time_ns - self.start_ns, geometry)
        warnings.update(locator.faults, number, number - 1)  # of a short bag's every frame
        skips.summarise()

    def records(self, topics: Collection[str]) -> Generator[Record, None, None]:
        for file in self._files:
            wanted = {(topic, self.types.get(topic)) for topic in topics}
            yield from file.records({each for each in file.counts if each[:2] in wanted})
            file.warn_of_damage(self._warn)

    def shots(self, records: Iterable[Record]) -> Iterator[Shot]:
        """The pictures in the camera's records."""
        if self.codec:
            return video_shots(self.codec, records)
        return ((record, partial(self._pixels, record)) for record in records)

    def _pixels(self, record: Record) -> Pixels:
        # To name a 16UC1 topic is to say that it is a camera's, unless its own name denies that.
        infrared = names_infrared(self.topic) or "depth" not in self.topic.lower()
        return decode_message(record.message(), infrared)

    def _read_ahead(self, records: Iterable[Record], locator: Locator) -> Iterator[Shot]:
        """The shots that are `interval` apart, each once the locator has read a little beyond."""
        read_ns, last_ns, ahead_ns = 0, -math.inf, LOOK_AHEAD_NS * (len(self.topics) > 1)

        def take(record: Record) -> bool:
            nonlocal read_ns
            read_ns = record.time_ns
            for role, topic in self.topics.items():
                if topic == record.topic and role != "image":
                    locator.add(role, record)
            return record.topic == self.topic

        for record in reversed(self.lasting):  # Of two values for one frame, the first holds first.
            take(record)
        held: deque[Shot] = deque()
        for record, decode in self.shots(filter(take, records)):
            # Video may be recorded a little out of the order in which it is shown.
            if not 0 < abs(record.time_ns - last_ns) < self._interval_ns:
                last_ns = record.time_ns
                held.append((record, decode))
            while held and abs(read_ns - held[0][0].time_ns) >= ahead_ns:
                yield held.popleft()
        yield from held

    def _survey(self) -> Counter[Channel]:
        """How many messages each of ROS's channels has."""
        counts: Counter[Channel] = Counter()
        for file in self._files:
            file.survey((*PICTURE_TYPES, *TF_TYPES, CAMERA_INFO), self._sample)
            counts += file.counts
        ours = Counter({each: n for each, n in counts.items() if each.encoding in ENCODINGS})
        if not any(each.kind in PICTURE_TYPES for each in ours):
            if damage := next((file.damage for file in self._files if file.damage), None):
                raise SourceError(damage)
            if foreign := " and ".join({each.encoding for each in counts - ours}):
                raise SourceError(f"{self.path} holds {foreign} messages, not ROS's.")
        for file in self._files:
            file.warn_of_damage(self._warn)
        return ours

    def _sample(self, record: Record) -> bool:
        """Learns what a topic holds from its first sound message, and keeps what lasts."""
        topic = record.topic
        if topic in self._contents or record.channel.encoding not in ENCODINGS:
            return False
        self._trials[topic] += 1
        if record.kind not in PICTURE_TYPES:
            most = MOST_STATIC if topic.endswith("/tf_static") else int(record.kind == CAMERA_INFO)
            if self._trials[topic] <= most:
                self.lasting.append(record)
            return self._trials[topic] < most
        try:
            message = record.message()
        except ImageError as error:
            if error.cause == "memory":
                raise SourceError(str(error)) from error
            return self._trials[topic] < TRIAL_FRAMES
        self._contents[topic], self._codecs[topic] = classify(topic, message), video_codec(message)
        return False
