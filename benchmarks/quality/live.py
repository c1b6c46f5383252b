"""The events of the homes once more, played in real time into the installed node, with its voice.

A remark is dated when it is published, so time lost to slow models or to other talk counts.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rclpy
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions

from benchmarks.node import PATIENCE, Camera, running
from benchmarks.quality.events import homes_of, score_clips, score_people
from benchmarks.quality.figures import Figure
from benchmarks.quality.recordings import INTERVAL, frames_of
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import Trial, progress
from benchmarks.sound import sound_server
from selftalk_ros.core.frame import Frame
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.msg import Event, QuestionAnswer
from selftalk_ros.ros import messages

SETTLING = 8.0  # further seconds of the first frame, in which the node prepares its slow models
LAST_WORDS = 4.0  # further seconds of the last


def score(trial: Trial) -> Iterator[Figure]:
    homes = {clip: each for clip, each in homes_of(trial).items() if trial.wants(clip)}
    said: dict[str, list[Json]] = {}
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with TemporaryDirectory() as folder, sound_server(Path(folder)):
        for clip in progress(homes, "live"):
            frames = list(frames_of(clip, trial.data, trial.cache))
            said[clip] = watch(frames, Path(folder, f"{clip}.db"), trial.robot.settings.model)
    rclpy.shutdown()
    yield from score_clips("homes", homes, said)
    yield from score_people("homes", homes, said)
    for since in ("frame", "event"):
        lag = Figure(f"seconds from the {since} to the remark", "mean", "lower")
        for clip, exchanges in said.items():
            for each in (each for each in exchanges if each["cause"] != "view"):
                lag.add(clip, each["stamp"] - each[since])
        yield lag


def watch(frames: list[Frame], journal: Path, model: str) -> list[Json]:
    """A new node's exchanges, with the clip's times of each, of its `frame` and of its `event`."""
    published: dict[int, float] = {}
    noticed: dict[int, float] = {}

    def note_event(event: Any) -> None:
        noticed.setdefault(event.header.stamp.sec * 10**9 + event.header.stamp.nanosec, time.time())

    def note_exchange(exchange: Any) -> None:
        published[exchange.id] = time.time()

    before, after = (round(seconds / INTERVAL) for seconds in (SETTLING, LAST_WORDS))
    with running({"journal": str(journal), "model": model}) as companion:
        camera = Camera(companion, (0, 0))
        camera.node.create_subscription(QuestionAnswer, "selftalk/qa", note_exchange, 50)
        camera.node.create_subscription(Event, "selftalk/events", note_event, 50)
        camera.wait(camera.publisher.get_subscription_count, PATIENCE)
        start = time.time() + SETTLING
        for number, frame in enumerate([*frames[:1] * before, *frames, *frames[-1:] * after]):
            camera.wait(bool, start + (number - before) * INTERVAL - time.time())
            stamped = replace(frame, source="camera", stamp_ns=time.time_ns())
            camera.publisher.publish(serialize_message(messages.image(stamped)))
        camera.node.destroy_node()
    exchanges = (entry.exchange for entry in Journal(journal).entries())
    return [
        each.as_json()
        | {
            "stamp": published[each.id] - start,
            "frame": each.stamp_ns / 1e9 - start,
            "event": noticed.get(each.stamp_ns, published[each.id]) - start,
        }
        for each in exchanges
        if each.id in published
    ]
