"""Depth as another camera would have seen it, and whether it can be in metres at all."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.geometry.calibration import Intrinsics
from selftalk_ros.geometry.projection import Array, project, to_world
from selftalk_ros.geometry.transforms import IDENTITY, Transform, pose_of

Depth: TypeAlias = NDArray[np.float32]

REPROJECTED_WIDTH = 320  # most columns of a depth image that are moved
POINTS_A_PIXEL = 1.5  # along each side, so that the moved points leave no holes

NEAREST, FARTHEST = 0.02, 50.0  # metres; any other reading is a hole
# In a room, a tenth of the readings are beyond CRAMPED metres, and a fiftieth within VAST. Whole
# numbers come in many units. Floats are metres or far from it, so they get more room.
CRAMPED, VAST, VAST_FLOATS = 0.5, 3.0, 10.0
FACTORS = (1, 0.1, 0.25, 0.5, 2, 10)  # by which a unit may be wrong
BASELINE = 0.1  # metres that the camera moves between two frames that are compared
FITS = 0.03  # share by which their depths differ, at most, in the right unit
NOISE = 0.004  # smaller shares count as equal: along a corridor, every unit fits
COMPARED_WIDTH, LEAST_COMPARED = 32, 100  # columns; readings that both frames must have
RANGE_MEMORY, MOTION_MEMORY = 25, 3  # votes that count


def reproject(depth: Depth, own: Intrinsics, move: Transform, wanted: Intrinsics) -> Depth:
    """The depth as a camera with the `wanted` intrinsics sees it. `move` takes points there."""
    step = math.ceil(depth.shape[1] / REPROJECTED_WIDTH)
    source = Geometry(None, pose_of(move, ""), own, depth)
    spots, depths = _seen_from(Geometry(None, pose_of(IDENTITY, ""), wanted), source, step)
    size = np.array(depth.shape[::-1]) / step / POINTS_A_PIXEL * own[:2] / wanted[:2]
    size = size.clip(1, 2 * REPROJECTED_WIDTH).astype(int)
    columns, rows = (spots * size).astype(int).T
    nearest = np.full(size[::-1], np.nan, np.float32)
    np.fmin.at(nearest, (rows, columns), depths.astype(np.float32))
    return nearest


class UnitCheck:
    """Judges the unit in which one stream's depth was read, since no message states it.

    Only in the right unit do two frames agree on how far the camera has moved between them. Until
    it has moved, the distances must be those of a room. No single frame decides for long.
    """

    def __init__(self, scale: float) -> None:
        """A `scale` that the user has given is not doubted."""
        self._trusted = bool(scale)
        self._by_range = self._by_motion = 0  # votes for the unit, less those against
        self._earlier: Geometry | None = None

    def checked(self, geometry: Geometry, floats: bool) -> Depth:
        """Its depth without impossible readings, or an ImageError."""
        depth = geometry.depth
        assert depth is not None
        if not (readings := depth[::2, ::2][np.isfinite(depth[::2, ::2])]).size:
            raise ImageError("empty", "It has only holes. Is the sensor covered, or too close?")
        near, middle, far = np.percentile(readings, (2, 50, 90))
        roomlike = far >= CRAMPED and near <= (VAST_FLOATS if floats else VAST)
        self._by_range = _tally(self._by_range, 1 if roomlike else -1, RANGE_MEMORY)
        if not self._trusted and geometry.camera and geometry.intrinsics:
            self._by_motion = _tally(self._by_motion, self._compare(geometry), MOTION_MEMORY)
        doubted = not self._trusted and (self._by_motion or self._by_range) < 0
        if doubted or near > FARTHEST or far < NEAREST:
            why = "does not fit the camera's motion" if self._by_motion < 0 else "is not likely"
            raise ImageError(
                "unit",
                f"It would put the scene {middle:.4g} m away, which {why}. Set depth_scale to the "
                "metres in its unit: 1, or 0.001 for millimetres, or 0.00025 for quarters of one.",
            )
        return np.where((depth >= NEAREST) & (depth <= FARTHEST), depth, np.float32("nan"))

    def _compare(self, now: Geometry) -> int:
        """1 if the motion since an earlier frame bears the unit out, -1 if another, or else 0."""
        then = self._earlier = self._earlier or now
        assert then.camera and now.camera
        if math.dist(then.camera.position, now.camera.position) < BASELINE:
            return 0
        self._earlier = now
        own, *others = (_misfit(then, now, factor) for factor in FACTORS)
        if then.jumps != now.jumps or not min(own, *others) < FITS or math.isinf(own):
            return 0
        return 1 if own < min(others) / 1.5 else -1 if min(others) < own / 2 else 0


def _tally(votes: int, vote: int, memory: int) -> int:
    return max(-memory, min(votes + vote, memory))


def _misfit(then: Geometry, now: Geometry, factor: float) -> float:
    """The share by which two frames' depths typically disagree, if both are scaled so."""
    assert then.depth is not None and now.depth is not None
    step = math.ceil(then.depth.shape[1] / COMPARED_WIDTH)
    spots, depths = _seen_from(now, replace(then, depth=then.depth * np.float32(factor)), step)
    # Between the pixels of a plane, it is the inverse of the depth that is linear.
    at = (spots[:, ::-1] * now.depth.shape - 0.5).T
    errors = np.abs(
        depths * scipy.ndimage.map_coordinates(1 / now.depth, at, order=1, cval=np.nan) / factor - 1
    )
    errors = errors[np.isfinite(errors)]
    return max(float(np.median(errors)), NOISE) if len(errors) >= LEAST_COMPARED else math.inf


def _seen_from(target: Geometry, source: Geometry, step: int) -> tuple[Array, Array]:
    """Where every `step`th reading of `source` falls in the picture of `target`, and how deep."""
    depth = source.depth
    assert depth is not None
    rows, columns = step * np.array(np.nonzero(np.isfinite(depth[::step, ::step])))
    spots = (np.column_stack([columns, rows]) + 0.5) / depth.shape[::-1]
    spots, depths = project(to_world(spots, depth[rows, columns], source), target)
    inside = (depths > 0) & ((spots >= 0) & (spots < 1)).all(axis=1)
    return spots[inside], depths[inside]
