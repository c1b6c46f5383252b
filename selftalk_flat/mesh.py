"""The few shapes that the flat is built from, as triangle meshes. Lengths are metres."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = Sequence[float]

SIDES = 16  # of anything round
CREASE = 0.6  # cosine of the bend in a profile that is still shaded as a curve


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Array
    normals: Array
    uv: Array
    triangles: Array

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of the box around it."""
        return self.points.min(axis=0), self.points.max(axis=0)

    def moved(self, offset: Vector) -> Mesh:
        return replace(self, points=self.points + offset)

    def turned(self, degrees: Vector) -> Mesh:
        """About x, then y, then z."""
        mesh = self
        for axis in np.diag(np.radians(degrees)):
            mesh = mesh.mapped(cv2.Rodrigues(axis)[0])
        return mesh

    def scaled(self, factors: Vector) -> Mesh:
        return self.mapped(np.diag(factors))

    def mapped(self, matrix: Array) -> Mesh:
        normals = _unit(self.normals @ np.linalg.inv(matrix))
        triangles = self.triangles if np.linalg.det(matrix) > 0 else self.triangles[:, ::-1]
        return Mesh(self.points @ matrix.T, normals, self.uv, triangles)

    def as_obj(self) -> str:
        lines = [
            f"{key} " + " ".join(f"{value:.4f}" for value in row)
            for key, rows in (("v", self.points), ("vn", self.normals), ("vt", self.uv))
            for row in rows.tolist()
        ]
        corners = (self.triangles + 1).tolist()
        lines += ["f " + " ".join(f"{n}/{n}/{n}" for n in triangle) for triangle in corners]
        return "\n".join(lines) + "\n"


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = itertools.accumulate((len(mesh.points) for mesh in meshes), initial=0)
    return Mesh(
        np.vstack([mesh.points for mesh in meshes]),
        np.vstack([mesh.normals for mesh in meshes]),
        np.vstack([mesh.uv for mesh in meshes]),
        np.vstack([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
    )


def box(size: Vector, radius: float = 0.0) -> Mesh:
    """Stands on the origin, with its edges rounded. A texture repeats every metre."""
    half = np.array(size) / 2
    radius = min(radius, half.min())
    inset = np.array([0, radius / 2, radius] if radius else [0])
    ticks = [np.concatenate([inset - each, each - inset[::-1]]) for each in half]
    faces = []
    for axis, sign in itertools.product(range(3), (1, -1)):
        across, up = (other for other in range(3) if other != axis)
        uv = np.stack(np.meshgrid(ticks[across], ticks[up]), axis=-1)
        points = np.insert(uv, axis, sign * half[axis], axis=-1)
        normals = np.broadcast_to(sign * np.eye(3)[axis], points.shape)
        if radius:
            core = np.clip(points, radius - half, half - radius)
            normals = _unit(points - core)
            points = core + radius * normals
        faces.append(_grid(points, normals, uv))
    return joined(faces).moved((0, 0, half[2]))


def panel(size: Vector) -> Mesh:
    """An upright picture on the origin, seen from +y only. A texture covers it once."""
    uv = np.stack(np.meshgrid([0.0, 1.0], [0.0, 1.0]), axis=-1)
    points = np.insert((uv - (0.5, 0)) * (-size[0], size[1]), 1, 0, axis=-1)
    return _grid(points, np.broadcast_to((0.0, 1.0, 0.0), points.shape), uv)


def disc(diameter: float) -> Mesh:
    """A round picture about the origin, seen from +y only."""
    face = lathe([(0.5, 0), (0, 0)]).turned((-90, 0, 0))
    return replace(face, uv=face.points[:, ::2] * (-1, 1) + 0.5).scaled([diameter] * 3)


def lathe(profile: Sequence[Vector]) -> Mesh:
    """Spins (radius, height) points about z. They run up the outside and down the inside."""
    line = np.array(profile, float)
    outward = _unit(np.diff(line, axis=0)[:, ::-1] * (1, -1))
    angles = np.linspace(0, 2 * np.pi, SIDES + 1)

    def spun(pairs: Array) -> Array:
        radii, heights = pairs[:, :1], pairs[:, 1:]
        return np.stack([radii * np.cos(angles), radii * np.sin(angles), heights + 0 * angles], -1)

    bands = []
    for index, own in enumerate(outward):
        beside = outward[np.clip([index - 1, index + 1], 0, len(outward) - 1)]
        normals = _unit(own + beside * (beside @ own > CREASE)[:, None])
        points = spun(line[index : index + 2])
        bands.append(_grid(points, spun(normals), points[..., ::2]))
    return joined(bands)


def ball(size: Vector) -> Mesh:
    """An ellipsoid that stands on the origin."""
    angles = np.linspace(0, np.pi, 9)
    return lathe((np.stack([np.sin(angles), 1 - np.cos(angles)], -1) / 2).tolist()).scaled(size)


def rod(path: Sequence[Vector], radius: float) -> Mesh:
    """A tube through the points."""
    lengths = []
    for start, end in itertools.pairwise(path):
        x, y, z = np.subtract(end, start)
        length = np.linalg.norm((x, y, z)).item()
        tube = lathe([(0, -radius / 2), (radius, 0), (radius, length), (0, length + radius / 2)])
        tilt, heading = np.degrees([np.arccos(z / length), np.arctan2(y, x)])
        lengths.append(tube.turned((0, tilt, heading)).moved(start))
    return joined(lengths)


def _grid(points: Array, normals: Array, uv: Array) -> Mesh:
    """Two triangles a cell, each wound to face the way of its normals."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    points, normals = points.reshape(-1, 3), normals.reshape(-1, 3)
    first, second, third = points[triangles.T]
    facing = np.sum(np.cross(second - first, third - first) * normals[triangles[:, 0]], axis=1)
    triangles = np.where(facing[:, None] > 0, triangles, triangles[:, ::-1])
    return Mesh(points, normals, uv.reshape(-1, 2), triangles[np.abs(facing) > 1e-12])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
