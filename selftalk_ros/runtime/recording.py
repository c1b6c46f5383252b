"""Self-talk on pictures and recordings, at full speed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.rotation import upright
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.views import INTERVAL
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.talk.parameters import WATCHING

# Seconds between the frames that are asked of a source, and that are examined. Stamps jitter.
SPACING, LEAST_SPACING = 0.96 * INTERVAL, 0.95 * INTERVAL


def talk_about_pictures(
    pipeline: Pipeline, frames: Iterable[Frame], settings: Settings, warn: Warn = lambda _: None
) -> Iterator[Exchange]:
    """Each frame is a view of its own."""
    for frame in frames:
        if flaw := Thumbnail(frame.pixels).flaw:
            warn(f"{frame.source} is too {flaw} to talk about.")
            continue
        scene = pipeline.look(upright(frame, settings.rotate))
        for _ in range(WATCHING.looks):  # a lone picture has to stand for several frames
            pipeline.keep_watch(scene)
        talk = _talk(pipeline, scene, settings.questions)
        if first := next(talk, None):
            yield first
            yield from talk
        else:
            warn(f"There is nothing new in {frame.source} that is clear enough to talk about.")


def talk_about_recording(
    pipeline: Pipeline, frames: Iterable[Frame], settings: Settings, warn: Warn = lambda _: None
) -> Iterator[Exchange]:
    view_id = 0
    for scene in scenes_of(pipeline, frames, settings, warn):
        count = 0
        if scene.view and scene.view.id != view_id:
            view_id, count = scene.view.id, scene.view.allowance(settings.questions)
        yield from _talk(pipeline, scene, count)


def scenes_of(
    pipeline: Pipeline, frames: Iterable[Frame], settings: Settings, warn: Warn
) -> Iterator[Scene]:
    pipeline.restart()
    flaws: Counter[str | None] = Counter()
    for now, frame in _at_intervals(frames):
        if due := pipeline.poll(now):
            yield due
        scene = pipeline.update(upright(frame, settings.rotate), now)
        flaws[scene.flaw] += 1
        if pipeline.conversation.watches.is_due(now):
            pipeline.keep_watch(scene)
        yield scene
    if last := pipeline.finish():
        yield last
    if flaws and None not in flaws:
        warn(f"There is nothing to talk about: every frame is too {' or '.join(map(str, flaws))}.")


def _talk(pipeline: Pipeline, scene: Scene, count: int) -> Iterator[Exchange]:
    """Events go first."""
    yield from _news(pipeline)
    for exchange in pipeline.talker.talk(scene, count):
        pipeline.note(exchange, scene.frame)
        yield exchange
    pipeline.settle()


def _news(pipeline: Pipeline) -> Iterator[Exchange]:
    while told := pipeline.talker.tell_news():
        pipeline.note(*told)
        yield told[0]


def _at_intervals(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame]]:
    """The frames worth examining, with a time that goes on when stamps stand still or jump back."""
    now, examined, last_ns = 0.0, -math.inf, None
    for frame in frames:
        advancing = last_ns is not None and frame.stamp_ns > last_ns
        now += (frame.stamp_ns - (last_ns or 0)) / 1e9 if advancing else INTERVAL
        last_ns = frame.stamp_ns
        if now - examined >= LEAST_SPACING:
            examined = now
            yield now, frame
