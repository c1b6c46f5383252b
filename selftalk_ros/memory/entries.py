"""What is remembered of an exchange."""

from __future__ import annotations

import hashlib
from collections.abc import Container
from dataclasses import asdict, dataclass, field
from functools import cached_property

import cv2
import numpy as np

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Lesson
from selftalk_ros.memory import clock
from selftalk_ros.memory.parameters import PARAMETERS


class JournalError(SelfTalkError):
    """The journal cannot be read or written."""


@dataclass(frozen=True)
class Entry:
    """An exchange, with when and where it was said. `time_ns` is the wall clock's.

    One that reads back a `lesson` about an earlier exchange has the time and the pose of that.
    """

    exchange: Exchange
    time_ns: int
    run: int
    pose: Pose | None = None
    jpeg: bytes | None = field(default=None, repr=False)
    lesson: Lesson | None = None

    @cached_property
    def picture(self) -> str | None:
        """A name for the frame, which the entries of one frame share."""
        return hashlib.sha256(self.jpeg).hexdigest()[:24] if self.jpeg else None

    def frame(self) -> Frame:
        data = np.frombuffer(self.jpeg or b"", np.uint8)
        pixels = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if pixels is None:
            raise JournalError(f"The frame of exchange {self.exchange.id} is no longer at hand.")
        rgb = np.ascontiguousarray(pixels[..., ::-1], np.uint8)
        return Frame(rgb, self.exchange.source, self.exchange.stamp_ns)

    def as_json(self, replaced: Container[int] = ()) -> dict[str, object]:
        """`replaced` has the ids of the exchanges that lessons have taken the place of."""
        exchange, lesson = self.exchange, self.lesson
        return {
            **exchange.as_json(),
            "query": asdict(exchange.query) if exchange.query else None,
            "fact": asdict(exchange.fact) if exchange.fact else None,
            "time": clock.date(self.time_ns),
            "run": self.run,
            "pose": vars(self.pose) if self.pose else None,
            "corrected": lesson is not None,
            "replaced": exchange.id in replaced,
            "missing": lesson.missing if lesson else "",
            "instead": lesson.instead if lesson else "",
            "lesson": lesson.as_json() if lesson else None,
            "lessons": list(exchange.lessons),
        }


def to_jpeg(pixels: Pixels) -> bytes:
    picture = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    scale = PARAMETERS.longest_side / max(pixels.shape[:2])
    if scale < 1:
        height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    quality = [cv2.IMWRITE_JPEG_QUALITY, PARAMETERS.jpeg_quality]
    return cv2.imencode(".jpg", picture, quality)[1].tobytes()
