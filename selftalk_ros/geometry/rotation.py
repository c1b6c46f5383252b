"""Turns a frame upright, with all that is known of its geometry."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from selftalk_ros.core.frame import Box, Frame, Pixels
from selftalk_ros.core.geometry import Geometry


def rotate(pixels: Pixels, degrees: int) -> Pixels:
    """Turns clockwise by a multiple of 90 degrees."""
    return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))


def upright(frame: Frame, degrees: int) -> Frame:
    """As `rotate`, and each thing keeps its place in the world."""
    geometry = frame.geometry
    for _ in range(degrees // 90 % 4):
        geometry = _quarter_turn(geometry)
    if given := frame.detections:
        found = tuple(replace(each, box=rotate_box(each.box, degrees)) for each in given.found)
        frame = replace(frame, detections=replace(given, found=found))
    return replace(frame, pixels=rotate(frame.pixels, degrees), geometry=geometry)


def rotate_box(box: Box, degrees: int) -> Box:
    for _ in range(degrees // 90 % 4):
        left, top, right, bottom = box
        box = 1 - bottom, left, 1 - top, right
    return box


def _quarter_turn(geometry: Geometry) -> Geometry:
    """What was up is now to the right: the new x axis is the old -y, and the new y the old x."""
    camera, intrinsics, depth = geometry.camera, geometry.intrinsics, geometry.depth
    if camera:
        x, y, z, w = (math.sqrt(0.5) * part for part in camera.orientation)
        camera = replace(camera, orientation=(x - y, y + x, z - w, w + z))
    if intrinsics:
        fx, fy, cx, cy = intrinsics
        intrinsics = fy, fx, 1 - cy, cx
    if depth is not None:
        depth = np.ascontiguousarray(np.rot90(depth, -1))
    return replace(geometry, camera=camera, intrinsics=intrinsics, depth=depth)
