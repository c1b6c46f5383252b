"""The frames that the models have examined, kept so that a later one can be held against them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.ids import new_id
from selftalk_ros.geometry.projection import rotation
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import Alignment, Landmarked
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.parameters import ALIGNING, CHANGING, OVERLAP, TRACKING
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.tracks import Moment, Track

GRID = (80, 60)  # of the depth that is kept


@dataclass(frozen=True, eq=False)
class Keyframe:
    """A later one has a greater id."""

    id: int
    last: Moment
    corners: Array
    descriptors: Array
    embedding: Array | None = None
    camera: Pose | None = None
    intrinsics: tuple[float, float, float, float] | None = None
    depth: Array | None = None
    boxes: dict[int, Box] = field(default_factory=dict)
    """Of the things that are in their places, by track."""
    movables: tuple[Box, ...] = ()
    """Of all that the detector found, and that might come or go."""
    people: list[Box] = field(default_factory=list)
    thumbnail: Thumbnail | None = None
    """Only the latest keyframes have pixels."""

    @classmethod
    def of(cls, frame: Frame, thumbnail: Thumbnail, moment: Moment, after: int) -> Keyframe:
        geometry, depth = frame.geometry, None
        if geometry.depth is not None:  # the nearest in each cell, so that what looks free is free
            size = 3 * GRID[0], 3 * GRID[1]
            fine = cv2.resize(geometry.depth, size, interpolation=cv2.INTER_NEAREST)
            fine = np.where((fine > 0) & (fine < np.finfo(np.float16).max), fine, np.nan)
            cells = np.fmin.reduce(fine.reshape(GRID[1], 3, GRID[0], 3), axis=(1, 3))
            depth = cells.astype(np.float16)
        bare = cls(max(new_id(), after + 1), moment, *thumbnail.landmarks, thumbnail=thumbnail)
        return replace(bare, camera=geometry.camera, intrinsics=geometry.intrinsics, depth=depth)

    @property
    def landmarks(self) -> tuple[Array, Array]:
        return self.corners, self.descriptors

    @property
    def picture(self) -> Landmarked:
        return self.thumbnail or self

    @property
    def loose(self) -> list[Box]:
        return [*self.people, *self.movables]

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(None, self.camera, self.intrinsics, self.depth)

    def places(self, moment: Moment) -> bool:
        """Whether it can tell where in its picture a point lies that was measured then."""
        return bool(self.camera and self.intrinsics) and self.last.shares_space(moment)

    def box_of(self, track: Track) -> Box | None:
        """Where it shows the thing, unless that has moved since."""
        found = (self.boxes.get(each) for each in (track.id, *track.aliases))
        return next(filter(None, found), None) if self.id >= track.since else None

    def impersonal(self) -> Keyframe:
        """Without its pixels, and without the corners and the depth of people."""
        kept, depth = np.ones(len(self.corners), bool), self.depth
        for box in self.people:
            kept &= ~boxes.contains(box, self.corners)
        if depth is not None:
            depth = np.where(boxes.mask(self.people, depth.shape), np.float16("nan"), depth)
        corners, descriptors = self.corners[kept], self.descriptors[kept]
        return replace(self, corners=corners, descriptors=descriptors, depth=depth, thumbnail=None)


class Overlay:
    """A new keyframe, with the earlier ones laid over it."""

    def __init__(self, here: Keyframe, recent: list[Keyframe], stored: list[Keyframe]) -> None:
        self.here, self.stored = here, stored
        self.earlier = sorted({k.id: k for k in (*stored, *recent)}.values(), key=lambda k: -k.id)
        """All of them, the latest first."""
        self._alignments: dict[int, Alignment] = {}
        others = [each for each in self.earlier if not each.thumbnail]
        likely = (*recent, *sorted(others, key=self._likeness, reverse=True)[: ALIGNING.shortlist])
        self.aligned = sorted(
            (each for each in likely if self.since(each).overlap),
            key=lambda each: (not self.since(each).still, -each.id),
        )
        """Those that show the same place: first those from the same spot, and the latest."""

    def since(self, earlier: Keyframe) -> Alignment:
        assert self.here.thumbnail
        if earlier.id not in self._alignments:
            loose = [*earlier.loose, *self.here.loose]
            self._alignments[earlier.id] = Alignment(earlier.picture, self.here.thumbnail, loose)
        return self._alignments[earlier.id]

    def home(self, track: Track) -> tuple[Keyframe, Box] | None:
        """The best keyframe that shows a thing in its place, and where that place is now."""
        for each in self.aligned:
            if box := each.box_of(track):
                return each, self.since(each).carry(box)
        return None

    def rests(self, box: Box, earlier: Keyframe) -> bool:
        """Whether a place is seen to be as it was."""
        differs = self.since(earlier).differs
        return differs is not None and boxes.share(differs, box) < CHANGING.stir

    def same_viewpoint(self, earlier: Keyframe) -> bool:
        """By the poses if there are any, which also know a bare wall again."""
        here, there = self.here.camera, earlier.camera
        if not (here and there and self.here.last.shares_space(earlier.last)):
            return earlier in self.aligned and self.since(earlier).overlap >= OVERLAP.closely
        near = math.dist(here.position, there.position) <= TRACKING.viewpoint
        return near and bool(rotation(here)[:, 2] @ rotation(there)[:, 2] >= TRACKING.same_way)

    def _likeness(self, earlier: Keyframe) -> float:
        old, new = earlier.embedding, self.here.embedding
        if old is None or new is None or old.shape != new.shape:
            return 0.0
        return float(old.astype(np.float32) @ new.astype(np.float32))
