"""The places that the camera has seen, kept so that it can tell what has changed on its return.

A place is no picture. It holds corners, the boxes of its things and, with a depth camera, a coarse
grid of distances. People are left out of all three.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.geometry.projection import rotation
from selftalk_ros.memory.map.records import Array, Moment
from selftalk_ros.perception.boxes import FRAME, iou, mask

PICTURE = (384, 288)  # the size at which corners are found
CORNERS = 400
LEAST_MATCHES = 20
TIGHT = 0.25  # share of a place's corners that match from nearly the same spot
SLACK = 0.015  # of the frame, by which a matched corner may lie off its expected spot
GRID = (80, 60)
EDGE = 0.01  # of the frame: a box that comes this near the edge may be cut off
SHORTLIST = 4  # places whose corners are compared with a frame's
SAME_VIEW = 0.7  # overlap
SAME_SPOT, SAME_WAY = 0.4, 0.96  # metres, and the cosine of 16 degrees


@dataclass(frozen=True, eq=False)
class Place:
    id: int
    last: Moment
    corners: Array
    descriptors: Array
    embedding: Array | None = None
    camera: Pose | None = None
    intrinsics: tuple[float, float, float, float] | None = None
    depth: Array | None = None
    boxes: Mapping[int, Box] = field(default_factory=dict)
    """Of all that the detector found, by id in the map. A person's has a negative number."""

    @property
    def taken_ns(self) -> int:
        return self.last.time_ns

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(None, self.camera, self.intrinsics, self.depth)

    @property
    def measured(self) -> bool:
        """Whether points in the world can be compared with its depth."""
        return bool(self.camera and self.intrinsics) and self.depth is not None


@dataclass(frozen=True, eq=False)
class Alignment:
    """How a known place lies in the present frame."""

    place: Place
    homography: Array
    then: Array
    now: Array
    """The indices of the corners that match, in the place and in the frame."""

    def forward(self, box: Box) -> Box:
        return _carry(box, self.homography)

    def backward(self, box: Box) -> Box:
        return _carry(box, np.linalg.inv(self.homography))

    @property
    def tight(self) -> bool:
        """Whether the viewpoint is so nearly the same that boxes can be carried across."""
        return len(self.then) >= TIGHT * len(self.place.corners)

    @cached_property
    def overlap(self) -> float:
        return iou(self.forward(FRAME), FRAME)


def survey(scene: Scene, place_id: int, moment: Moment) -> Place:
    """The place that a scene shows, as yet without its things."""
    frame, geometry = scene.frame, scene.frame.geometry
    people = [t.box for t in (*scene.things, *scene.candidates) if t.box and t.label == PERSON]
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, PICTURE, interpolation=cv2.INTER_AREA)
    finder = cv2.ORB.create(CORNERS, nlevels=4, edgeThreshold=16, fastThreshold=7)
    found, descriptors = finder.detectAndCompute(
        grey, (~mask(people, grey.shape)).view(np.uint8) * 255
    )
    corners = np.array([each.pt for each in found]).reshape(-1, 2) / PICTURE
    depth = None if geometry.depth is None else _coarse(geometry.depth, people)
    return Place(
        place_id,
        moment,
        corners.astype(np.float16),
        descriptors if found else np.empty((0, 32), np.uint8),
        None if scene.embedding is None else scene.embedding.astype(np.float16),
        geometry.camera,
        geometry.intrinsics,
        depth,
        {-number: box for number, box in enumerate(people, 1)},
    )


def recognise(here: Place, known: list[Place]) -> list[Alignment]:
    """The known places that are in view, the best aligned first. `known` is oldest first."""
    shortlist = known[-SHORTLIST:]
    if here.embedding is not None:
        alike = [
            p
            for p in known
            if p.embedding is not None and p.embedding.shape == here.embedding.shape
        ]
        if alike:
            vectors = np.array([place.embedding for place in alike], np.float32)
            order = np.argsort(vectors @ here.embedding.astype(np.float32))
            shortlist = [alike[row] for row in order[-SHORTLIST:]]
    found = filter(None, (align(place, here) for place in shortlist))
    return sorted(found, key=lambda each: -len(each.now))


def align(place: Place, here: Place) -> Alignment | None:
    if min(len(place.corners), len(here.corners)) < LEAST_MATCHES:
        return None
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(place.descriptors, here.descriptors, 2)
    matches = {a.trainIdx: a.queryIdx for a, b in pairs if a.distance < 0.8 * b.distance}
    if len(matches) < LEAST_MATCHES:
        return None
    then, now = list(matches.values()), list(matches)
    before, after = place.corners[then].astype(np.float32), here.corners[now].astype(np.float32)
    homography, agreeing = cv2.findHomography(before, after, cv2.RANSAC, SLACK, maxIters=300)
    if homography is None or agreeing.sum() < LEAST_MATCHES or np.linalg.det(homography) < 0.1:
        return None
    return Alignment(place, homography, np.array(then), np.array(now))


def same_view(place: Place, here: Place) -> bool:
    if place.camera and here.camera:
        return same_viewpoint(place, here)
    alignment = align(place, here)
    return bool(alignment and alignment.overlap >= SAME_VIEW)


def same_viewpoint(place: Place, here: Place) -> bool:
    """By the poses, which also know a bare wall again."""
    space = here.last.space
    if not (place.camera and here.camera and space and space.continues(place.last.space)):
        return False
    if math.dist(place.camera.position, here.camera.position) > SAME_SPOT:
        return False
    return bool(rotation(place.camera)[:, 2] @ rotation(here.camera)[:, 2] >= SAME_WAY)


def is_cut(box: Box) -> bool:
    return min(box[:2]) < EDGE or max(box[2:]) > 1 - EDGE


def bounding(spots: Array) -> Box:
    (left, top), (right, bottom) = spots.min(axis=0).tolist(), spots.max(axis=0).tolist()
    return left, top, right, bottom


def _carry(box: Box, homography: Array) -> Box:
    corners = np.array([[(x, y) for x in box[::2] for y in box[1::2]]], np.float64)
    return bounding(cv2.perspectiveTransform(corners, homography)[0])


def _coarse(depth: Array, people: Iterable[Box]) -> Array:
    """The nearest depth in each cell, so that what looks free is free."""
    fine = cv2.resize(depth, (3 * GRID[0], 3 * GRID[1]), interpolation=cv2.INTER_NEAREST)
    fine = np.where(np.isfinite(fine) & (fine > 0), fine, np.nan)
    cells = np.fmin.reduce(fine.reshape(GRID[1], 3, GRID[0], 3), axis=(1, 3))
    cells[mask(people, cells.shape)] = np.nan
    return np.asarray(np.minimum(cells, 1000), np.float16)
