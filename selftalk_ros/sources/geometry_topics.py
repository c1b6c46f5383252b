"""Finds the topics that say where a camera's picture is, in a bag or in the ROS graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from itertools import takewhile
from typing import Literal, TypeAlias

from selftalk_ros.core.settings import Settings
from selftalk_ros.sources.messages import CAMERA_INFO, COMPRESSED, IMAGE, POSE_TYPES, TF_TYPES
from selftalk_ros.sources.topics import base_name, is_copy, names_infrared

Role: TypeAlias = Literal["image", "depth", "camera_info", "depth_info", "tf", "tf_static", "pose"]

KINDS: dict[Role, tuple[str, ...]] = {
    "depth": (IMAGE, COMPRESSED),
    "camera_info": (CAMERA_INFO,),
    "depth_info": (CAMERA_INFO,),
    "tf": TF_TYPES,
    "tf_static": TF_TYPES,
    "pose": POSE_TYPES,
}
SETTINGS: dict[Role, str] = {
    "depth": "depth_topic",
    "camera_info": "camera_info_topic",
    "pose": "pose_topic",
}
DEPTH_PLUGINS = {"": 0, "/compressedDepth": 1, "/zstd": 2}  # the others may be lossy
AUTO, NONE = "auto", ("none", "")


def named_topics(settings: Settings, resolve: Callable[[str], str]) -> dict[Role, str]:
    """The topics that the settings do not leave to be found. One that is turned off is empty."""
    names = {role: getattr(settings, setting) for role, setting in SETTINGS.items()}
    return {role: "" if it in NONE else resolve(it) for role, it in names.items() if it != AUTO}


def find_topics(
    image: str,
    types: Mapping[str, str],
    named: Mapping[Role, str],
    depths: Collection[str],
    home: str = "",
) -> dict[Role, str]:
    """Each role's topic: the one that is `named`, or the one of `types` that belongs to `image`.

    `depths` are the topics that may hold depth. `home` is the namespace of the node, if any.
    """
    pictures = [name for name, kind in types.items() if kind in KINDS["depth"]]
    cameras = [
        name
        for name in pictures
        if not (name in depths or names_depth(name, image) or "annotated_image" in name)
        and not is_copy(name, types)
        and names_infrared(name) <= names_infrared(image)
    ]
    found: dict[Role, str | None] = {"image": image}
    found["depth"] = _depth(image, [name for name in pictures if name in depths], cameras)
    if (depth := named.get("depth")) is not None:
        carriers = [name for name in pictures if depth in (name, base_name(name))]
        found["depth"] = depth and min(carriers, key=_transport_rank, default=depth)

    calibrations = [name for name, kind in types.items() if kind == CAMERA_INFO]
    found["camera_info"] = _calibration(image, calibrations, pictures)
    if found["depth"]:
        own = (name for name in _calibrations_of(found["depth"]) if name in calibrations)
        found["depth_info"] = next(own, None)
    for role in ("tf", "tf_static"):
        names = [name for name, kind in types.items() if kind in TF_TYPES]
        found[role] = _transforms(role, names, (image, f"{home}/"), cameras)
    found |= {role: name for role, name in named.items() if role != "depth"}
    return {role: name for role, name in found.items() if name}


def names_depth(topic: str, image: str) -> bool:
    """By the part of the name that the camera's own lacks: a camera may be called depth_camera."""
    own = "/".join(part for part in _parts(topic) if part not in _parts(image)[:-1])
    return bool(re.search(r"depth|^stereo/image_raw$", own.lower())) and not names_infrared(own)


def _depth(image: str, depths: list[str], cameras: list[str]) -> str | None:
    """The closest by name, but none that is closer to another camera."""

    def rank(name: str) -> tuple[int, ...]:
        # Drivers put other maps beside the distances, such as their confidence.
        plain = bool(re.search("image|depth", _parts(name)[-1]))
        registered = bool(re.search(r"[/_](align|regist|to_)", name))
        shared, alike = _closeness(name, image)
        return shared, plain, registered, alike, -_transport_rank(name)

    own = [
        name
        for name in sorted(depths)
        if base_name(name) != base_name(image)
        and all(_closeness(name, other) <= _closeness(name, image) for other in cameras)
    ]
    return max(own, key=rank, default=None)


def _transport_rank(topic: str) -> int:
    """Raw depth goes first: a driver that has to compress it gets slower for everyone."""
    return DEPTH_PLUGINS.get(topic.removeprefix(base_name(topic)), len(DEPTH_PLUGINS))


def _calibrations_of(picture: str) -> tuple[str, str]:
    base = base_name(picture)
    return f"{base}/camera_info", f"{base.rpartition('/')[0]}/camera_info"


def _calibration(image: str, calibrations: list[str], pictures: list[str]) -> str | None:
    """The picture's own or, failing that, the closest that is no other picture's."""
    if own := next((name for name in _calibrations_of(image) if name in calibrations), None):
        return own
    taken = {name for picture in pictures for name in _calibrations_of(picture)}
    free = [name for name in sorted(calibrations) if name not in taken]
    best = max(free, key=lambda name: _closeness(name, image), default=None)
    return best if best and (_closeness(best, image)[0] or len(calibrations) == 1) else None


def _transforms(
    leaf: str, names: list[str], insiders: tuple[str, ...], cameras: list[str]
) -> str | None:
    """That of the innermost namespace around us. Another robot's has the same frame names."""
    spaces = [name.removesuffix(leaf) for name in names if name.endswith(f"/{leaf}")]
    around = [space for space in spaces if any(name.startswith(space) for name in insiders)]
    if not around and len(spaces) == 1 and not any(it.startswith(spaces[0]) for it in cameras):
        around = spaces
    return max(around, key=len) + leaf if around else None


def _parts(topic: str) -> list[str]:
    return base_name(topic).strip("/").split("/")


def _closeness(one: str, other: str) -> tuple[int, int]:
    """How many namespaces two topics share: from the start, and anywhere."""
    ours, theirs = _parts(one)[:-1], _parts(other)[:-1]
    leading = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    return len(list(leading)), len(set(ours) & set(theirs))
