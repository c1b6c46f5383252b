"""Measures the installed node: peak memory, idle CPU share, and lag at 640x480 and 1080p.

This process is the camera. It shows each of the IMAGES (by default four photographs) as a still
30 Hz stream until the talk about it ends. Lag runs from a picture's first frame to its first
exchange. Each size gets a new node, with the same seed, no pauses, no speech and no lingering.
The start is timed with a further node for each picture.

1080p at 30 Hz is 190 MB a second, so keep it off your network:

\b
    scripts/run unshare --net --map-root-user sh -c \\
        'ip link set lo up && python -m benchmarks.node'
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from PIL import Image as Picture
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from tqdm import tqdm

from benchmarks import measuring
from benchmarks.measuring import Spread
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.msg import QuestionAnswer
from selftalk_ros.ros import messages, programs
from selftalk_ros.sources.decode import read_image
from training.command import run

SIZES = {"640x480": (640, 480), "1080p": (1920, 1080)}
RATE = 30
QUESTIONS = 5
PATIENCE = 180.0  # seconds for the models to load, or for a first exchange
SILENCE = 15.0  # seconds after which a talk of fewer than QUESTIONS exchanges counts as over
NAMESPACE = f"/benchmark{os.getpid()}"


@dataclass(frozen=True)
class Visit:
    """One node, from its start to its end."""

    lags: list[float]
    idle_percent: float
    camera_percent: float
    frame_rate: float
    frame_ages: list[float]
    """While it idles. A node that got no frames would be cheap too."""
    gigabytes: float


class Camera:
    def __init__(self, companion: subprocess.Popen[bytes], size: tuple[int, int]) -> None:
        self.frames = 0
        self.frame_ages: list[float] = []
        self.node = rclpy.create_node("camera", namespace=NAMESPACE)
        self.publisher = self.node.create_publisher(Image, "image", 1)
        self._companion = companion
        self._size = size
        self._frame = b""
        self._heard: Counter[str] = Counter()
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.node.create_subscription(QuestionAnswer, "selftalk/qa", self._hear, 50)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._note_age, 1)
        self.node.create_timer(1 / RATE, self._send)

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            if self._companion.poll() is not None:
                raise SelfTalkError(f"The node ended with status {self._companion.returncode}.")
            self._executor.spin_once(timeout_sec=0.1)
        return bool(condition())

    def begin(self, image: Path, name: str) -> float:
        """Streams the picture until its first exchange, and returns the lag."""
        pixels = np.asarray(Picture.fromarray(read_image(image)).resize(self._size))
        # Serialised once, so that the camera takes as little as it can from the node's cores.
        self._frame = serialize_message(messages.image(Frame(pixels, name)))
        began = time.monotonic()
        self._send()
        if not self.wait(lambda: self._heard[name], PATIENCE):
            raise SelfTalkError(f"The node said nothing about {image} in {PATIENCE:.0f} s.")
        return time.monotonic() - began

    def show(self, image: Path, name: str) -> float:
        """The same, until its talk is over."""
        lag = self.begin(image, name)
        while self._heard[name] < QUESTIONS and self._hears_more(name):
            pass
        return lag

    def _hears_more(self, name: str) -> bool:
        so_far = self._heard[name]
        return self.wait(lambda: self._heard[name] > so_far, SILENCE)

    def _hear(self, exchange: Any) -> None:
        self._heard[exchange.header.frame_id] += 1

    def _note_age(self, report: Any) -> None:
        ages = (e.value for part in report.status for e in part.values if e.key == "frame_age")
        self.frame_ages += [float(each) for each in ages if each != "none"]

    def _send(self) -> None:
        if self._frame:
            self.publisher.publish(self._frame)
            self.frames += 1


@contextmanager
def running(settings: Mapping[str, object]) -> Iterator[subprocess.Popen[bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"journal": f"{folder}/journal.db", **settings}
        command = programs.companion(settings, f"__ns:={NAMESPACE}")
        with subprocess.Popen(command) as companion:
            try:
                yield companion
            finally:
                companion.terminate()


def start(settings: Mapping[str, object], size: tuple[int, int], image: Path) -> float:
    """Seconds from a new node's start to its first exchange about the picture."""
    began = time.monotonic()
    with running(settings) as companion:
        camera = Camera(companion, size)
        try:
            camera.begin(image, "first")
            return time.monotonic() - began
        finally:
            camera.node.destroy_node()


def visit(
    settings: Mapping[str, object], size: tuple[int, int], images: Sequence[Path], idle: float
) -> Visit:
    with running(settings) as companion:
        camera = Camera(companion, size)
        try:
            camera.show(measuring.photograph(measuring.WARM_UP), "warm-up")
            lags = [camera.show(image, f"picture{i}") for i, image in enumerate(images)]
            camera.wait(bool, 2.0)  # the journal and torch's threads come to rest
            node, own, frames = psutil.Process(companion.pid), psutil.Process(), camera.frames
            node.cpu_percent(), own.cpu_percent()  # each call reports the time since the last
            camera.frame_ages.clear()
            camera.wait(bool, idle)
            rate, peak = (camera.frames - frames) / idle, measuring.peak_gigabytes(companion.pid)
            return Visit(lags, node.cpu_percent(), own.cpu_percent(), rate, camera.frame_ages, peak)
        finally:
            camera.node.destroy_node()


def summary(visits: Sequence[Visit], starts: Sequence[float]) -> dict[str, Spread]:
    return {
        "start to first exchange, s": Spread.of(starts),
        "frame to first exchange, s": Spread.of([lag for each in visits for lag in each.lags]),
        "peak memory, GB": Spread.of([each.gigabytes for each in visits]),
        "idle, % of one core": Spread.of([each.idle_percent for each in visits]),
        "the camera's own % of one core": Spread.of([each.camera_percent for each in visits]),
        "frames sent a second": Spread.of([each.frame_rate for each in visits]),
        "age of the node's frame, s": Spread.of([age for e in visits for age in e.frame_ages]),
    }


@click.command(help=__doc__)
@measuring.images_argument
@measuring.model_option
@measuring.device_option
@measuring.threads_option
@measuring.avx2_option
@click.option("--rounds", type=click.IntRange(1), default=2, help="Each has a seed of its own.")
@click.option("--idle", type=click.FloatRange(1), default=15.0, help="Seconds of idling to watch.")
@measuring.json_option
def main(images: Sequence[Path], rounds: int, idle: float, json_file: Any, **chosen: Any) -> None:
    pictures = measuring.pictures(images)
    settings = chosen | {"questions": QUESTIONS, "speak": False, "linger": False}
    settings |= {"min_gap": 0.0, "duty_cycle": 1.0, "max_age": PATIENCE}
    visits: dict[str, list[Visit]] = {name: [] for name in SIZES}
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    turns = [(seed, name) for seed in range(rounds) for name in SIZES]
    for seed, name in tqdm(turns, unit="node", disable=None):
        visits[name].append(visit(settings | {"seed": seed}, SIZES[name], pictures, idle))
    starts = {
        name: [start(settings, size, each) for each in tqdm(pictures, unit="start", disable=None)]
        for name, size in SIZES.items()
    }
    rclpy.shutdown()
    figures = {name: summary(each, starts[name]) for name, each in visits.items()}
    click.echo(
        f"{measuring.limited_processor()}, {chosen['device']}; threads: {chosen['threads']}, "
        f"images: {len(pictures)}, rounds: {rounds}\n"
    )
    click.echo(measuring.table(figures))
    measuring.write_json(
        json_file, settings=settings, figures=figures, visits=visits, starts=starts
    )


if __name__ == "__main__":
    run(main)
