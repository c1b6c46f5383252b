"""The recordings that the robot is shown, by name."""

from __future__ import annotations

import hashlib
import os
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.demo.photographs import Panorama
from selftalk_ros.sources.decode import read_image
from selftalk_ros.sources.opening import open_source

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "selftalk_ros/scorecard"
WORLDS = Path(__file__).parents[2] / "worlds"
FLATS = {"flat": WORLDS, "other flat": WORLDS / "other"}
FILES = {
    "bottles": "footage/bottles.mp4",
    "arrivals": "footage/still_camera_people.mp4",
    "pan": "footage/office_pan.mp4",
    "corridor": "footage/corridor_loop",
    "tv": "inputs/tv_large.mp4",
}
INTERVAL = 0.2  # seconds between the frames of a video
# A clip of a home starts and ends with its happening. A robot would watch before and after it.
LEAD_IN, LEAD_OUT = 2.0, 4.0
DEMO_SECONDS = 720
DEMO_GAPS = (2, 2, 3, 5, 9)  # tenths of a second: the live node skips frames while its models work


def frames_of(name: str, data: Path, cache: Path) -> Iterator[Frame]:
    if name == "demo":
        return _demo()
    if name == "walk":
        return _walk(data / "rgbd_walk")
    if name in FLATS:
        return open_source(str(bag_of(name, cache))).frames()
    if name in FILES:
        return _file(data / FILES[name])
    clip, _, hardship = name.partition(" ")
    frames = _held(list(_file(data / "homes" / f"{clip}.mp4")))
    return _harder(frames, hardship) if hardship else frames


def bag_of(flat: str, cache: Path) -> Path:
    """Where `benchmarks.flat` keeps its recording. A changed flat needs a new one."""
    files = FLATS[flat] / "flat.yaml", FLATS[flat] / "furniture.yaml"
    digest = hashlib.sha256(repr([yaml.safe_load(it.read_bytes()) for it in files]).encode())
    return cache.absolute() / f"flat-{digest.hexdigest()[:12]}"


def _file(path: Path) -> Iterator[Frame]:
    return open_source(str(path), interval=0.96 * INTERVAL).frames()


def _held(frames: list[Frame]) -> Iterator[Frame]:
    before, after = (round(seconds / INTERVAL) for seconds in (LEAD_IN, LEAD_OUT))
    for number, frame in enumerate([*frames[:1] * before, *frames, *frames[-1:] * after]):
        yield replace(frame, stamp_ns=round(number * INTERVAL * 1e9))


def _harder(frames: Iterator[Frame], hardship: str) -> Iterator[Frame]:
    """`dim` and grainy, `shaken` as in a hand, or `sparse` as when the live node is busy."""
    chance, sway = np.random.default_rng(0), np.zeros(3)
    for number, frame in enumerate(frames):
        pixels, (height, width) = frame.pixels, frame.pixels.shape[:2]
        if hardship == "dim":
            grainy = 0.3 * pixels + chance.normal(0, 3, pixels.shape)
            pixels = grainy.clip(0, 255).astype(np.uint8)
        elif hardship == "shaken":
            sway = 0.8 * sway + chance.normal(0, [0.4, 3, 3])  # degrees, and pixels each way
            motion = cv2.getRotationMatrix2D((width / 2, height / 2), sway[0], 1.08)
            shifted = motion + np.outer(sway[1:], [0, 0, 1])
            pixels = np.asarray(cv2.warpAffine(pixels, shifted, (width, height)), np.uint8)
        elif number % 7 > 1:
            continue
        yield replace(frame, pixels=pixels)


def _demo() -> Iterator[Frame]:
    panorama, chance, tenths = Panorama(), random.Random(0), 0
    while tenths < 10 * DEMO_SECONDS:
        yield Frame(np.ascontiguousarray(panorama.at(tenths / 10)[1]), "demo", tenths * 10**8)
        tenths += chance.choice(DEMO_GAPS)


def _walk(folder: Path) -> Iterator[Frame]:
    """At one frame a second."""
    k = np.loadtxt(folder / "K.txt").tolist()
    for second, line in enumerate((folder / "poses.txt").read_text().splitlines()):
        name, *numbers = line.split()
        matrix = np.array(numbers, float).reshape(4, 4)
        turn = Rotation.from_matrix(matrix[:3, :3]).as_quat()
        camera = Pose("map", tuple(matrix[:3, 3].tolist()), tuple(turn.tolist()))
        pixels = read_image(folder / "color" / f"{name}.jpg")
        height, width = pixels.shape[:2]
        lens = k[0][0] / width, k[1][1] / height, (k[0][2] + 0.5) / width, (k[1][2] + 0.5) / height
        millimetres = np.asarray(cv2.imread(str(folder / f"depth/{name}.png"), cv2.IMREAD_ANYDEPTH))
        depth = np.where(millimetres, millimetres / 1000, np.nan).astype(np.float32)
        geometry = Geometry(camera=camera, intrinsics=lens, depth=depth)
        yield Frame(pixels, "walk", second * 10**9, geometry)
