"""Loops a VIDEO in real time into the installed node, with default settings and speech on.

It counts what is spoken, how late each sentence begins, and whether any is cut off. A reaction is
the remark on an event, or the first on a view, where the robot was silent when the frame was taken.
The sound goes through the real player to a PulseAudio null sink of its own. Run it like
benchmarks.node, in a network namespace.
"""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import rclpy
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions

from benchmarks import measuring
from benchmarks.node import PATIENCE, Camera, running
from benchmarks.sound import sound_server
from selftalk_ros.core.frame import Frame
from selftalk_ros.msg import Event, QuestionAnswer
from selftalk_ros.ros import messages
from selftalk_ros.sources.opening import open_source
from training.command import run

LAST_WORDS = 8.0  # seconds for the last sentence to end
SETTLING = 15.0  # seconds for the weights to be converted, before the video begins
LATE = 4.0  # seconds after which a remark should not be in the present tense


def log_the_player(folder: Path) -> Path:
    """A file that gets a line when the player starts, and another if it plays to the end."""
    player, log = shlex.quote(str(shutil.which("paplay"))), folder / "played"
    log.touch()
    note = f"date +'{{}} %s.%N' >>{shlex.quote(str(log))}".format
    (folder / "paplay").write_text(f'#!/bin/sh\n{note("start")}\n{player} "$@" && {note("end")}\n')
    (folder / "paplay").chmod(0o700)
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
    return log


def playings(log: str) -> list[list[float]]:
    """When each sentence began and, unless it was cut off, ended."""
    return [list(map(float, each.split("end"))) for each in log.split("start")[1:]]


def seconds_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def play(camera: Camera, video: str, seconds: float) -> None:
    start = time.monotonic()
    while True:
        lap = time.monotonic()
        for frame in open_source(video, None, click.echo).frames():
            camera.wait(bool, 0.001)
            time.sleep(max(0.0, lap + frame.stamp_ns / 1e9 - time.monotonic()))
            if time.monotonic() - start >= seconds:
                return
            stamped = Frame(frame.pixels, "camera", time.time_ns())
            camera.publisher.publish(serialize_message(messages.image(stamped)))


@click.command(help=__doc__)
@click.argument("video")
@click.option("--seconds", type=click.FloatRange(1), default=120.0, help="How long it plays.")
@measuring.model_option
@measuring.device_option
@measuring.avx2_option
def main(video: str, seconds: float, **settings: Any) -> None:
    heard: list[Any] = []
    events: list[Any] = []
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with tempfile.TemporaryDirectory() as folder, sound_server(Path(folder)):
        log = log_the_player(Path(folder))
        with running(settings) as companion:
            camera = Camera(companion, (0, 0))
            camera.node.create_subscription(QuestionAnswer, "selftalk/qa", heard.append, 50)
            camera.node.create_subscription(Event, "selftalk/events", events.append, 50)
            camera.wait(camera.publisher.get_subscription_count, PATIENCE)
            camera.wait(bool, SETTLING)
            began = time.time()
            play(camera, video, seconds)
            camera.wait(bool, LAST_WORDS)
        played = playings(log.read_text())
    rclpy.shutdown()

    lags, reactions, views, silent_since, cut = [], [], set(), 0.0, 0
    for times, exchange in zip(played, heard, strict=False):
        if times[0] - began > seconds:
            break
        taken, whole = seconds_of(exchange), len(times) == 2
        lags.append(times[0] - taken)
        news = exchange.view not in views or taken in map(seconds_of, events)
        reactions += lags[-1:] if news and silent_since <= taken else []
        views.add(exchange.view)
        silent_since, cut = times[-1], cut + (not whole)
        click.echo(
            f"{times[0] - began:4.0f} s, {lags[-1]:3.1f} s after its frame"
            f"{'' if whole else ', CUT'}: {exchange.utterance}"
        )
    click.echo(
        f"\n{len(events)} events, {len(heard)} exchanges and {len(played)} played in all. "
        f"In the {seconds:.0f} s: {60 * len(lags) / seconds:.1f} spoken a minute, {cut} cut off, "
        f"{sum(lag > LATE for lag in lags)} begun more than {LATE:.0f} s after their frame."
    )
    if reactions:
        click.echo(f"{len(reactions)} reactions, after {measuring.Spread.of(reactions)} s.")


if __name__ == "__main__":
    run(main)
