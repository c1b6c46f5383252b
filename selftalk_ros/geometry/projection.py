"""Between a picture and the world: where a box's thing is, and where a point falls in a frame."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selftalk_ros.core.frame import Box
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.scene import Point

Array: TypeAlias = NDArray[np.float64]

SAMPLES = 16  # depth readings along each side of a box
LEAST_VALID = 0.2  # share of the readings that must be valid
NEAR_SIDE = 0.3  # the quantile of the readings that is taken for the thing's
THICKNESS = 0.6  # how far a thing reaches before and behind its middle, as a share of its size
FLATNESS = 0.01  # of its depth, by which a flat surface may leave its plane
TILT = 0.35  # radians that a camera is expected to look down


def locate(box: Box, geometry: Geometry) -> Point | None:
    """The middle of the thing's visible surface, in the frame of the camera's pose."""
    if geometry.camera is None or (depth := depth_of(box, geometry)) is None:
        return None
    if geometry.intrinsics is None:
        return None
    x, y, z = to_world(_middle(box), depth, geometry).tolist()
    return x, y, z


def distance(box: Box, geometry: Geometry) -> float | None:
    """Metres from the camera. It needs depth, but no pose."""
    if (depth := depth_of(box, geometry)) is None or geometry.intrinsics is None:
        return depth
    return depth * float(np.linalg.norm(_rays(_middle(box), geometry)))


def line_of_sight(box: Box, geometry: Geometry) -> Point:
    """The box's middle in the optical frame, 1 m deep if there is no depth. It needs intrinsics."""
    x, y, z = (_rays(_middle(box), geometry) * (depth_of(box, geometry) or 1.0)).tolist()
    return x, y, z


def depth_of(box: Box, geometry: Geometry) -> float | None:
    """By the nearer part of the box's middle half: a wall shows through a chair's back."""
    depths = depths_at(_grid(box, 0.25), geometry)
    valid = np.sort(depths[np.isfinite(depths)])
    return (
        float(valid[int(NEAR_SIDE * len(valid))])
        if len(valid) >= LEAST_VALID * len(depths)
        else None
    )


def surface(box: Box, geometry: Geometry) -> Array | None:
    """Points on the thing, in the world, without those far before or behind it."""
    if not geometry.camera or not geometry.intrinsics or not (depth := depth_of(box, geometry)):
        return None
    spots = _grid(box, 0.04)
    depths = depths_at(spots, geometry)
    size = depth * np.ptp(_rays(spots, geometry), axis=0).max()
    near = np.abs(depths - depth) <= THICKNESS * size
    return to_world(spots[near], depths[near], geometry) if near.any() else None


def is_flat(box: Box, geometry: Geometry) -> bool:
    """Whether the depth shows one plane in all of the box, as it does for a poster or a screen."""
    spots = _grid(box, 0.1)
    depths = depths_at(spots, geometry)
    if (valid := np.isfinite(depths)).mean() < 0.5:
        return False
    # On a plane, the inverse of the depth is linear in the picture's coordinates.
    terms = np.column_stack([spots[valid], np.ones(valid.sum())])
    fitted = terms @ np.linalg.lstsq(terms, 1 / depths[valid], rcond=None)[0]
    return bool(np.percentile(np.abs(fitted * depths[valid] - 1), 85) < FLATNESS)


def depths_at(spots: Array, geometry: Geometry) -> Array:
    """The depth at each x and y, given as fractions of the picture. NaN where there is none."""
    if geometry.depth is None:
        return np.full(len(spots), np.nan)
    size = np.array(geometry.depth.shape[::-1])
    columns, rows = np.clip(spots * size, 0, size - 1).astype(int).T
    depths = geometry.depth[rows, columns].astype(float)
    return np.where(np.isfinite(depths) & (depths > 0), depths, np.nan)


def to_world(spots: ArrayLike, depths: ArrayLike, geometry: Geometry) -> Array:
    """The geometry must have a camera pose and intrinsics, as for `project`."""
    assert geometry.camera
    points = _rays(spots, geometry) * np.asarray(depths)[..., None]
    return np.asarray(points @ rotation(geometry.camera).T + geometry.camera.position)


def project(points: ArrayLike, geometry: Geometry) -> tuple[Array, Array]:
    """Where each point falls, as fractions of the picture, and its depth: 0 or less if behind."""
    assert geometry.camera and geometry.intrinsics
    local = (np.asarray(points) - geometry.camera.position) @ rotation(geometry.camera)
    depths = local[..., 2]
    flat = local[..., :2] / np.maximum(depths, 1e-6)[..., None]
    return flat * geometry.intrinsics[:2] + geometry.intrinsics[2:], depths


def upward(camera: Pose) -> Array:
    """Roughly which way is up, by an upright camera. Not every world has z up."""
    return np.asarray(rotation(camera) @ np.array([0.0, -np.cos(TILT), -np.sin(TILT)]))


def rotation(pose: Pose) -> Array:
    """Its columns are the pose's axes."""
    x, y, z, w = np.array(pose.orientation) / np.linalg.norm(pose.orientation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


def _rays(spots: ArrayLike, geometry: Geometry) -> Array:
    """In the optical frame, at a depth of 1."""
    assert geometry.intrinsics
    flat = (np.asarray(spots) - geometry.intrinsics[2:]) / geometry.intrinsics[:2]
    return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)


def _middle(box: Box) -> Array:
    return np.asarray(np.reshape(box, (2, 2)).mean(axis=0))


def _grid(box: Box, margin: float) -> Array:
    left, top, right, bottom = box
    steps = np.linspace(margin, 1 - margin, SAMPLES)
    xs, ys = np.meshgrid(left + steps * (right - left), top + steps * (bottom - top))
    return np.column_stack([xs.ravel(), ys.ravel()])
