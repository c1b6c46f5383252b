"""The soak's camera and clock: 30 frames a second with depth and a pose, and faults to order."""

from __future__ import annotations

import array
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from selftalk_ros.core.frame import Frame
from selftalk_ros.demo.photographs import with_cup
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.ros import messages
from selftalk_ros.sources.decode import read_image
from selftalk_ros.sources.opening import open_source

TOPIC, DEPTH, INFO = "/soak/image", "/soak/depth", "/soak/camera_info"
FOCAL_LENGTH = 525.0  # pixels
RATE = 30
WIDTH, HEIGHT = 640, 480
WALL = array.array("B", np.full(WIDTH * HEIGHT, 2000, np.uint16).tobytes())  # millimetres away
MARGIN = 160  # pixels that the camera can pan across
CUP_CORNER = (MARGIN + 100, 335)  # in view, however far it has panned
SETTLING = 4.0  # seconds for which a clip's first and last frames are held
BAD_FRAMES: tuple[dict[str, Any], ...] = (
    {"width": 0},
    {"data": array.array("B", b"short")},
    {"encoding": "martian8"},
    {"encoding": "32FC1", "width": 480},
    {"width": 100_000, "height": 100_000},
    {"data": array.array("B", bytes(WIDTH * HEIGHT * 3))},
)


class Camera:
    """A frame's id is the number of its scene. Faults are set through the attributes."""

    def __init__(self, node: Node, pictures: Sequence[Path]) -> None:
        self.scene = self.frames = 0
        self.time_ns = 1000 * 10**9
        self.ticking = True
        self.panning = False
        self.damage: dict[str, Any] = {}
        self._node = node
        self._chance = random.Random(0)
        self._pictures = self._chance.sample(pictures, len(pictures))
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._depth = node.create_publisher(Image, DEPTH, 1)
        self._info = node.create_publisher(CameraInfo, INFO, 1)
        self._tf = node.create_publisher(TFMessage, "/tf", 10)
        self._publisher: Any = None
        self.cut()
        self.start(reliable=True)
        node.create_timer(1 / RATE, self._film)

    def start(self, reliable: bool) -> None:
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=1, reliability=policy)
        self._publisher = self._node.create_publisher(Image, TOPIC, qos)

    def stop(self) -> None:
        self._node.destroy_publisher(self._publisher)
        self._publisher = None

    def cut(self) -> None:
        """To the next picture that is fit to talk about, framed afresh."""
        self._flat = True
        for _ in range(10 * len(self._pictures)):
            self.scene += 1
            pixels = read_image(self._pictures[self.scene % len(self._pictures)])
            top, left = (self._chance.randrange(side // 5 + 1) for side in pixels.shape[:2])
            framed = pixels[top:, left:][:, :: self._chance.choice((1, -1))]
            self._strip = np.asarray(cv2.resize(framed, (WIDTH + MARGIN, HEIGHT)), np.uint8)
            self._left = 0
            if not Thumbnail(self._strip[:, :WIDTH]).flaw:
                return
        raise SystemExit("None of the pictures is fit to talk about.")

    def play(self, clip: Path) -> Iterator[float]:
        """A new scene. Shows each frame in turn, and yields the seconds until the next is due."""
        self.scene, self._left, self.panning, self._flat = self.scene + 1, 0, False, False
        began = time.monotonic() + SETTLING
        for number, frame in enumerate(open_source(str(clip), None, click.echo).frames()):
            wait = began + frame.stamp_ns / 1e9 - time.monotonic()
            if number:
                yield wait
            self._strip = np.asarray(cv2.resize(frame.pixels, (WIDTH, HEIGHT)), np.uint8)
        yield SETTLING

    def put_down_a_cup(self) -> None:
        """An event, if the camera is still."""
        self._strip = with_cup(self._strip, CUP_CORNER)

    def _locate(self, header: Any) -> None:
        """Each scene is a step further along. A clip gets no wall, on which people are posters."""
        if self._flat:
            size = {"height": HEIGHT, "width": WIDTH, "step": 2 * WIDTH}
            self._depth.publish(Image(header=header, encoding="16UC1", data=WALL, **size))
        intrinsics = [FOCAL_LENGTH, 0.0, WIDTH / 2, 0.0, FOCAL_LENGTH, HEIGHT / 2, 0.0, 0.0, 1.0]
        self._info.publish(CameraInfo(header=header, height=HEIGHT, width=WIDTH, k=intrinsics))
        pose = TransformStamped(
            header=messages.header("map", self.time_ns), child_frame_id=header.frame_id
        )
        pose.transform.translation.x = float(self.scene % 20) + self._left / FOCAL_LENGTH
        pose.transform.rotation.w = 1.0
        self._tf.publish(TFMessage(transforms=[pose]))

    def _film(self) -> None:
        if self.panning:
            self._left = min(self._left + 1, MARGIN)
        self.time_ns += self.ticking * 10**9 // RATE
        pixels = self._strip[:, self._left : self._left + WIDTH]
        message = messages.image(Frame(pixels, str(self.scene), self.time_ns))
        if self.ticking:
            self._clock.publish(Clock(clock=message.header.stamp))
        for name, value in self.damage.items():
            setattr(message, name, value)
        if self._publisher:
            self._locate(message.header)
            self._publisher.publish(message)
            self.frames += 1
