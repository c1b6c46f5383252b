"""The geometry of a bag's frames, from the messages that were recorded around each."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.settings import Settings
from selftalk_ros.sources.geometry_topics import AUTO, KINDS, NONE, SETTINGS, Role, find_topics
from selftalk_ros.sources.locator import Locator
from selftalk_ros.sources.messages import ODOMETRY, MessageTypes, read_header
from selftalk_ros.sources.streams import SourceError

if TYPE_CHECKING:
    from selftalk_ros.sources.bags.bag import Record, Shot

LOOK_AHEAD_NS = 15 * 10**8  # how much later than its frame a message may have been recorded
DEPTHS_KEPT = 150
PERSISTENT = 5  # frames running that must have a fault before it is worth a warning


def geometry_topics(
    bag: Path, image: str, types: Mapping[str, str], depths: Sequence[str], settings: Settings
) -> dict[Role, str]:
    named: dict[Role, str] = {}
    for role, setting in SETTINGS.items():
        name = getattr(settings, setting)
        named[role] = name if name in (AUTO, *NONE) else f"/{name.strip('/')}"
    topics = find_topics(image, types, named, depths)
    for role, setting in SETTINGS.items():
        choices = [name for name, kind in types.items() if kind in KINDS[role]]
        if role in topics and topics[role] not in choices:
            what = "poses" if role == "pose" else role
            raise SourceError(
                f"The bag {bag} has no {what} on {getattr(settings, setting)}. "
                f"It has: {', '.join(choices) or 'none'}."
            )
    return topics


class BagGeometry:
    """For one reading of the bag."""

    def __init__(
        self,
        topics: Mapping[Role, str],
        lasting: Sequence[Record],
        types: MessageTypes,
        map_frame: str,
        warn: Warn,
    ) -> None:
        """`lasting` are messages that are sent once, and hold also for the frames before them."""
        self._locator = Locator(map_frame, types, DEPTHS_KEPT)
        self._locator.topics = topics
        self._warn = warn
        self._read_ns = self._frames = 0
        self._runs: Counter[str] = Counter()
        self._told: set[str] = set()
        for record in reversed(lasting):  # Of two values for one frame, the first holds first.
            self._take(record)

    def pictures(self, records: Iterable[Record]) -> Iterator[Record]:
        """Passes on the camera's records, and takes in the others."""
        for record in records:
            self._read_ns = record.time_ns
            if record.topic == self._locator.topics["image"]:
                yield record
            else:
                self._take(record)

    def delayed(self, shots: Iterable[Shot]) -> Iterator[Shot]:
        """Holds each back until the bag has been read a little beyond it."""
        held: deque[Shot] = deque()
        for shot in shots:
            held.append(shot)
            while held and abs(self._read_ns - held[0].record.time_ns) >= LOOK_AHEAD_NS:
                yield held.popleft()
        yield from held

    def locate(self, picture: Record, size: tuple[int, int]) -> Geometry:
        frame_id, stamp_ns = read_header(picture.data)
        geometry = self._locator.locate(frame_id, stamp_ns or picture.time_ns, size)
        self._frames += 1
        self._runs = Counter({part: self._runs[part] + 1 for part in self._locator.faults})
        self._tell(PERSISTENT)
        return geometry

    def finish(self) -> None:
        self._tell(self._frames)

    def _take(self, record: Record) -> None:
        for role, topic in self._locator.topics.items():
            if topic == record.topic:
                self._locator.add(role, record.kind, record.data, record.time_ns)
                if role == "pose":
                    self._locator.placement.holds_pose = record.kind != ODOMETRY

    def _tell(self, frames: int) -> None:
        for part, fault in self._locator.faults.items():
            if self._runs[part] >= frames and part not in self._told:
                self._told.add(part)
                self._warn(f"{fault} Things get no position meanwhile.")
