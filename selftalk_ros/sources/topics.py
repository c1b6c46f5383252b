"""What the names of image topics say, and which one is a bag's camera."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from selftalk_ros.sources.decode import encoding_of, is_depth
from selftalk_ros.sources.messages import IMAGE, PICTURE_TYPES
from selftalk_ros.sources.streams import SourceError

PLUGINS = ("compressed", "compressedDepth", "zstd", "ffmpeg", "foxglove")
"""What image_transport adds to a topic's name, for the plug-ins that can be decoded."""


def base_name(topic: str) -> str:
    base, _, last = topic.rpartition("/")
    return base if base and last in PLUGINS else topic


def is_copy(topic: str, types: Mapping[str, str]) -> bool:
    """Whether some other plug-in of image_transport has put it below a camera's topic."""
    cameras = {base_name(name) for name, kind in types.items() if kind in PICTURE_TYPES}
    parent, _, plugin = topic.rpartition("/")
    return types[topic] != IMAGE and plugin not in PLUGINS and parent in cameras


def names_infrared(topic: str) -> bool:
    """Infrared and thermal cameras use 16UC1 as depth cameras do. Only the name tells which."""
    return bool(re.search(r"(?<![a-z])(ir(?![a-z])|infra|therm)", topic.lower()))


def classify(topic: str, message: Any) -> str:
    """`colour`, `grey`, `infrared` or `depth`, by the encoding that the message declares."""
    if encoding_of(message) == "16uc1" and names_infrared(topic):
        return "infrared"
    if is_depth(message):
        return "depth"
    return "grey" if encoding_of(message).startswith("mono") else "colour"


def choose_topic(
    bag: Path,
    frames: Mapping[str, int],
    contents: Mapping[str, str],
    types: Mapping[str, str],
    wanted: str | None,
) -> str:
    """The wanted topic; else the one colour camera; else, with no colour, the one grey camera."""
    if not frames:
        raise SourceError(f"The bag {bag} has no Image or CompressedImage messages, and no video.")
    held = {name: contents.get(name, "damaged") for name in sorted(frames)}
    listing = "".join(f"\n  {name} ({held[name]}, frames: {frames[name]})" for name in held)
    if wanted:
        for name in held:
            if wanted.strip("/") in (name.strip("/"), base_name(name).strip("/")):
                return name
        raise SourceError(f"The bag {bag} has no images on {wanted}. It has:{listing}")

    # Recording everything stores a camera several times: raw, and each transport below it. It
    # also stores the companion's own drawings.
    cameras: dict[str, str] = {}
    for name, content in held.items():
        drawing = name.endswith("selftalk/annotated_image") and len(held) > 1
        if content != "damaged" and not drawing and not is_copy(name, types):
            cameras.setdefault(base_name(name), name)
    for content in ("colour", "grey"):
        candidates = [name for name in cameras.values() if held[name] == content]
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            raise SourceError(f"The bag {bag} has several cameras. Choose with --topic:{listing}")
    raise SourceError(
        f"The bag {bag} has only {' or '.join(sorted(set(held.values())))} images. If one is an "
        f"infrared or thermal camera's, name it with --topic:{listing}"
    )
