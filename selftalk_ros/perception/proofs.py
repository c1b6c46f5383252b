"""Whether a thing of one keyframe is in its place in another: by pixels, depth or corners."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Literal, TypeAlias

import cv2
import numpy as np

from selftalk_ros.core.frame import Box
from selftalk_ros.geometry.projection import depths_at, project, to_world
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import Alignment, excess, warp
from selftalk_ros.perception.boxes import FRAME, Array
from selftalk_ros.perception.keyframes import GRID, Keyframe
from selftalk_ros.perception.parameters import ALIGNING, CHANGING, OVERLAP, TRACKING
from selftalk_ros.perception.thumbnail import Thumbnail, log_tones, smooth
from selftalk_ros.perception.tracks import Track

Verdict: TypeAlias = Literal["there", "empty"] | None
"""None if there is no telling."""


def by_pixels(box: Box, since: Alignment, strays: Sequence[Box] = ()) -> Verdict:
    """A place is empty if it has changed, and it alone. The boxes are the later frame's.

    What passes before a thing reaches beyond it, and so does a change of light: both show in the
    border. What is known to have come there, the `strays`, is left out of that.
    """
    if since.differs is None or since.motion is None or not isinstance(since.earlier, Thumbnail):
        return None
    shared = boxes.intersection(FRAME, since.carry(FRAME))
    if boxes.area(box) < CHANGING.smallest or boxes.within(box, shared) < OVERLAP.wholly:
        return None
    later = since.later.small
    around = boxes.region(boxes.grown(box), later.shape)
    earlier = warp(since.earlier.small, since.motion, later)
    old, new = (log_tones(smooth(each[around].astype(np.float32))) for each in (earlier, later))
    inside, own, others = (
        boxes.mask([boxes.grown(each, margin) for each in these], later.shape)[around]
        for these, margin in (([box], 0.0), ([box], OVERLAP.edge), (strays, OVERLAP.edge))
    )
    if (border := ~own & ~others).sum() <= OVERLAP.partly * (~own).sum():
        return None
    old += np.median((new - old)[border], axis=0)
    change = np.maximum(excess(old, new), excess(new, old))
    if np.mean(change[inside] > CHANGING.contrast) < CHANGING.changed:
        return "there"
    left, top, across, down = cv2.boundingRect(inside.view(np.uint8))
    pattern = old[top : top + down, left : left + across]
    patterned = pattern.std(axis=(0, 1)).max() > CHANGING.contrast / 4
    if (
        patterned
        and cv2.matchTemplate(new, pattern, cv2.TM_CCOEFF_NORMED).max() >= CHANGING.pattern
    ):
        return "there"
    return "empty" if np.mean(change[border] > ALIGNING.contrast) <= OVERLAP.partly else None


def by_corners(box: Box, since: Alignment, later: bool) -> Verdict:
    """Empty if the corners match everywhere but in the box, which is the earlier frame's or not."""
    corners = (since.later if later else since.earlier).landmarks[0]
    inside = boxes.contains(box, corners)
    if boxes.is_cut(box) or inside.sum() < CHANGING.corners or inside.mean() > OVERLAP.closely:
        return None
    matched = np.isin(range(len(corners)), since.unmoved[:, int(later)])
    if (around := matched[~inside].mean()) < OVERLAP.partly:
        return None
    return "empty" if matched[inside].mean() <= CHANGING.clashing * around else "there"


def by_depth(track: Track, with_it: Keyframe, other: Keyframe) -> Verdict:
    """Empty if the camera sees through the thing, as it did not while that was there."""
    if track.points is None or not (measures(track, with_it) and in_sight(track, other)):
        return None
    spots = project(track.points, other.geometry)[0]
    if boxes.is_cut(boxes.bounding(spots)) or (np.ptp(spots, axis=0) * GRID).min() < 2:
        return None
    if not _is_seen_through(track, other):
        return "there"
    solid = not _is_seen_through(track, with_it)
    return "empty" if solid and _agree(with_it, other) and _agree(other, with_it) else None


def measures(track: Track, keyframe: Keyframe) -> bool:
    return bool(track.position) and keyframe.depth is not None and keyframe.places(track.last)


def in_sight(track: Track, keyframe: Keyframe) -> Box | None:
    """The box in which a keyframe would show a thing that has a position, if nothing hides it."""
    if not (track.low and track.high and measures(track, keyframe)):
        return None
    corners = list(itertools.product(*zip(track.low, track.high, strict=True)))
    spots, depths = project(corners if track.points is None else track.points, keyframe.geometry)
    box = boxes.bounding(spots)
    if (
        depths.min() <= 0
        or depths.mean() > CHANGING.farthest
        or boxes.within(box, FRAME) < OVERLAP.wholly
    ):
        return None
    nearer = depths_at(spots, keyframe.geometry) < depths - TRACKING.padding - track.size / 2
    return box if nearer.mean() <= OVERLAP.partly else None


def _is_seen_through(track: Track, keyframe: Keyframe) -> bool:
    """Whether the depth lies behind the thing, also if the poses are a little off."""
    assert track.points is not None and track.last.space
    steps = np.array(list(itertools.product([-1, -0.5, 0, 0.5, 1], repeat=3)))
    offsets = steps[steps @ track.last.space.up == 0] * TRACKING.padding
    spots, depths = project((track.points + offsets[:, None]).reshape(-1, 3), keyframe.geometry)
    behind = depths_at(spots, keyframe.geometry) > depths * (1 + CHANGING.noise)
    return bool(behind.reshape(len(offsets), -1).mean(axis=1).min() >= OVERLAP.mostly)


def _agree(one: Keyframe, other: Keyframe) -> bool:
    """Whether two visits agree on the surroundings, as they do not if the robot is lost."""
    spots: Array = (np.indices((20, 20)).reshape(2, -1).T + 0.5) / 20
    near = (depths := depths_at(spots, one.geometry)) <= CHANGING.farthest
    spots, depths = project(to_world(spots[near], depths[near], one.geometry), other.geometry)
    errors = (depths_at(spots, other.geometry) - depths) / (
        TRACKING.padding + CHANGING.noise * depths
    )
    errors = errors[(depths > 0) & boxes.contains(FRAME, spots) & np.isfinite(errors)]
    if len(errors) < 2 * ALIGNING.matches:
        return False
    return bool(
        np.mean(abs(errors) <= 1) >= OVERLAP.mostly and np.mean(errors > 1) <= CHANGING.clashing
    )
