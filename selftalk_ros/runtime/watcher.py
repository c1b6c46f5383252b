"""Keeps the newest frame and the present scene up to date, also while the models are thinking."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Detections, Frame, Pixels
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.rotation import upright
from selftalk_ros.perception.alignment import Alignment, changed
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.runtime.pacing import Pacer
from selftalk_ros.runtime.parameters import PACE
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.throttling import ThrottledWarnings


@dataclass(frozen=True)
class Capture:
    """A frame as it arrived. Most are overtaken by a newer one and never decoded."""

    decode: Callable[[], Pixels]
    source: str
    stamp_ns: int
    locate: Callable[[tuple[int, int]], Geometry] = lambda size: Geometry()
    """Its geometry, given the decoded picture's width and height."""
    frames: int = 1
    """That have come since the last capture, this one included."""
    detect: Callable[[tuple[int, int]], Detections | None] = lambda size: None


@dataclass(eq=False)
class TimedFrame:
    """A decoded frame, and when it arrived."""

    frame: Frame
    time: float

    @cached_property
    def thumbnail(self) -> Thumbnail:
        return Thumbnail(self.frame.pixels)

    def difference(self, other: TimedFrame) -> float:
        """The share of the picture that has changed; all of it if the camera has moved."""
        if self.frame is other.frame:
            return 0.0
        patches = changed(other.thumbnail, self.thumbnail)
        return 1.0 if patches is None else float(patches.mean())


class Watcher:
    """One thread calls `examine`; any other may call `offer` and read the attributes."""

    def __init__(
        self, pipeline: Pipeline, pacer: Pacer, clock: Callable[[], float], warn: ThrottledWarnings
    ) -> None:
        self.latest: TimedFrame | None = None
        """The last frame that could be decoded, usable or not."""
        self.scene: Scene | None = None
        self.examined: TimedFrame | None = None
        """The frame in which the scene's boxes were found."""
        self.opening: Scene | None = None
        """The scene that began the latest view."""
        self.last_event = -math.inf
        """The time of the latest scene in which something happened."""
        self.fault: str | None = None
        self.frames = self.views = 0
        self.seconds = 0.0
        self._pipeline = pipeline
        self._pacer, self._own_pacer = pacer, Pacer()
        self._clock = clock
        self._warn = warn
        self._slot: deque[tuple[Capture, float]] = deque(maxlen=1)
        self._arrivals: deque[float] = deque(maxlen=PACE.most_arrivals)
        self._skipped: Counter[str] = Counter()
        self._unseen: TimedFrame | None = None
        self._earlier: TimedFrame | None = None
        self._blind_since: float | None = None
        self._perceiving = False
        pipeline.restart()

    def offer(self, capture: Capture) -> None:
        now = self._clock()
        self.frames += capture.frames
        self._arrivals.extend(repeat(now, min(capture.frames, PACE.most_arrivals)))
        self._slot.append((capture, now))

    def examine(self, settings: Settings) -> None:
        """Decodes the newest frame, if there is one, and perceives it if the duty cycle allows."""
        start = self._clock()
        if self._slot:
            self._decode(*self._slot.pop(), settings.rotate)
        if self._may_perceive(start):
            began, self._perceiving = self._clock(), True
            try:
                scene = self._perceive(start)
            except Exception as error:  # whatever a model does, the next frame gets its chance
                self.fault = f"{type(error).__name__}: {error}"
                self._warn("perception", f"Skipped a frame, because a model failed. {self.fault}")
                self._worked(settings, began)
            else:
                if scene and scene.examined:
                    self.fault = None
                    self._worked(settings, began)
            self._perceiving = False
        self.seconds += self._clock() - start

    def fresh(self, settings: Settings) -> TimedFrame | None:
        """The latest frame, unless it is older than `max_age`."""
        latest = self.latest
        return latest if latest and self._clock() - latest.time <= settings.max_age else None

    def carried(self, things: Sequence[Thing]) -> list[Thing]:
        """The scene's things, with their boxes where the latest frame has them."""
        if not (things and self.examined and self.latest):
            return []
        since = Alignment(self.examined.thumbnail, self.latest.thumbnail)
        return [replace(e, box=since.carry(e.box)) for e in things if e.box and since.overlap]

    @property
    def suspects_news(self) -> bool:
        """Whether it is examining what has changed before a still camera."""
        return self._perceiving and self._is_still()

    @property
    def skipped(self) -> dict[str, int]:
        return dict(self._skipped)

    @property
    def frame_age(self) -> float | None:
        return self._clock() - self._arrivals[-1] if self._arrivals else None

    @property
    def frame_rate(self) -> float:
        since = self._clock() - PACE.rate_window
        return sum(arrival > since for arrival in self._arrivals.copy()) / PACE.rate_window

    def _may_perceive(self, now: float) -> bool:
        """Before a still camera an event could pass unseen, so there thinking owes all the rest."""
        if self._pacer.may_work(now, PACE.watching_credit):
            return True
        return self._is_still() and self._own_pacer.may_work(now, PACE.watching_credit)

    def _is_still(self) -> bool:
        return not (self.latest and self._earlier) or self.latest.difference(self._earlier) < 1

    def _worked(self, settings: Settings, since: float) -> None:
        for pacer in (self._pacer, self._own_pacer):
            pacer.worked(settings, since, self._clock())

    def _decode(self, capture: Capture, arrival: float, degrees: int) -> None:
        try:
            pixels = capture.decode()
        except ImageError as error:
            self._skipped[error.cause] += 1
            self._warn(error.cause, f"Skipped a frame: {error}")
            return
        size = pixels.shape[1], pixels.shape[0]
        known = capture.locate(size), capture.detect(size)
        frame = upright(Frame(pixels, capture.source, capture.stamp_ns, *known), degrees)
        self._earlier = self.latest
        self.latest = self._unseen = TimedFrame(frame, arrival)

    def _perceive(self, now: float) -> Scene | None:
        unseen, self._unseen = self._unseen, None
        if unseen:
            scene: Scene | None = self._pipeline.update(unseen.frame, unseen.time)
        else:
            self._pipeline.settle()
            scene = self._pipeline.poll(now)
        if scene:
            if scene.view and not (self.opening and self.opening.view is scene.view):
                self.opening = scene
                self.views += 1
            self.scene = scene
            self.examined = TimedFrame(scene.frame, scene.time) if scene.examined else self.examined
            if scene.events:
                self.last_event = scene.time
            self._count_flaw(scene)
        return scene

    def _count_flaw(self, scene: Scene) -> None:
        if not (flaw := scene.flaw):
            self._blind_since = None
            return
        self._skipped[flaw] += 1
        if self._blind_since is None:
            self._blind_since = scene.time
        elif scene.time - self._blind_since > PACE.blind_after:
            self._warn(flaw, f"The picture is too {flaw} to talk about; waiting for a better one.")
            self._blind_since = math.inf
