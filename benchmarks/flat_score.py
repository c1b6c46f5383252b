"""Scores what the robot remembered and said of the simulated flat against the flat's own files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from selftalk_flat.flat import TrueThing
from selftalk_flat.mesh import Array, Mesh
from selftalk_ros.core.frame import Frame
from selftalk_ros.geometry.projection import depths_at, project, to_world

Json: TypeAlias = Mapping[str, Any]

# A thing came into plain view if, in so many frames, so much of it showed, at such a size.
PLAIN_FRAMES = 4
PLAIN_SHARE = 0.5
PLAIN_PIXELS = 32  # the side of a square as large as its box: COCO calls anything less small
SAMPLES = 300  # points on each thing's surface
SURFACE = 0.04  # metres by which a depth reading may miss the thing's box
NEAR = 0.3  # metres from a thing's box within which a position is taken to mean it
NEVER = 1e6  # the cost of pairing things that are not the same


@dataclass(frozen=True)
class MapScore:
    found: list[TrueThing]
    missed: list[TrueThing]
    """Both are of the things that came into plain view."""
    errors: list[float]
    """For each remembered thing that is real, metres to the middle of the true one's box."""
    false: list[Json]
    """With nothing of that name at that place, with no place, or a second record of one thing."""


@dataclass(frozen=True)
class Change:
    before: TrueThing | None
    after: TrueThing | None

    def __str__(self) -> str:
        thing = self.before or self.after
        assert thing
        kind = "moved" if self.before and self.after else "gone" if self.before else "appeared"
        return f"{thing.labels[0]} {kind}"

    def bears_out(self, cause: str, told: Json) -> bool:
        """A thing that has moved has also gone from one place, and appeared in another."""
        moved = self.after if self.before else None
        thing = {"gone": self.before, "appeared": self.after, "moved": moved}[cause]
        if not thing or told["label"] not in thing.labels:
            return False
        return told["position"] is None or _outside(thing, told["position"]) <= NEAR


def in_plain_view(things: Sequence[TrueThing], frames: Iterable[Frame]) -> set[TrueThing]:
    points = {thing: _surface_points(thing.mesh) for thing in things}
    seen = Counter(
        thing
        for frame in frames
        if frame.geometry.camera and frame.geometry.intrinsics
        for thing in things
        if _shows(thing, points[thing], frame)
    )
    return {thing for thing, count in seen.items() if count >= PLAIN_FRAMES}


def score_map(
    things: Sequence[TrueThing], plain: set[TrueThing], remembered: Sequence[Json]
) -> MapScore:
    """Pairs each true thing with at most one remembered thing, and a heap with any number."""
    places = [each for thing in things for each in [thing] * (len(remembered) if thing.heap else 1)]
    costs = np.full((len(remembered), len(places)), NEVER)
    for row, told in enumerate(remembered):
        for column, thing in enumerate(places):
            named = told["label"] in thing.labels and told["position"]
            if named and _outside(thing, told["position"]) <= NEAR:
                middle = np.mean(thing.mesh.bounds, axis=0)
                costs[row, column] = np.linalg.norm(middle - told["position"])
    pairs = {
        r: c for r, c in zip(*linear_sum_assignment(costs), strict=True) if costs[r, c] < NEVER
    }
    paired = {places[column] for column in pairs.values()}
    return MapScore(
        [thing for thing in things if thing in plain & paired],
        [thing for thing in things if thing in plain - paired],
        [float(costs[pair]) for pair in pairs.items()],
        [told for row, told in enumerate(remembered) if row not in pairs],
    )


def staged_changes(things: Sequence[TrueThing]) -> list[Change]:
    """From the first lap to the second."""
    changes, new = [], [thing for thing in things if thing.lap == 2]
    for thing in (thing for thing in things if thing.lap == 1):
        after = next((each for each in new if each.piece == thing.piece), None)
        new = [each for each in new if each is not after]
        changes.append(Change(thing, after))
    return changes + [Change(None, thing) for thing in new]


def score_remarks(
    changes: Sequence[Change], exchanges: Iterable[Json], second_lap: float
) -> tuple[dict[Change, list[str]], list[str]]:
    """What was said of each change, and the remarks on changes that never were."""
    said: dict[Change, list[str]] = {change: [] for change in changes}
    invented: list[str] = []
    for exchange in exchanges:
        if (cause := exchange["cause"]) in ("appeared", "gone", "moved"):
            words = f"{exchange['stamp']:.0f} s: {exchange['utterance']}"
            possible = changes if exchange["stamp"] >= second_lap else ()
            for told in exchange["things"]:
                true = next((each for each in possible if each.bears_out(cause, told)), None)
                (said[true] if true else invented).append(words)
    return said, invented


def _outside(thing: TrueThing, position: Sequence[float]) -> float:
    return float(np.linalg.norm(np.clip(position, *thing.mesh.bounds) - position))


def _surface_points(shape: Mesh) -> Array:
    corners, chance = shape.points[shape.triangles], np.random.default_rng(0)
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    chosen = corners[chance.choice(len(areas), SAMPLES, p=areas / areas.sum())]
    return np.asarray(np.einsum("nc,ncx->nx", chance.dirichlet([1] * 3, SAMPLES), chosen))


def _shows(thing: TrueThing, points: Array, frame: Frame) -> bool:
    """A point shows if what the depth camera meets in its direction is within the thing's box."""
    spots, depths = project(points, frame.geometry)
    spots = spots[(depths > 0) & ((spots > 0) & (spots < 1)).all(axis=1)]
    if len(spots) < PLAIN_SHARE * SAMPLES:
        return False
    met, (low, high) = (
        to_world(spots, depths_at(spots, frame.geometry), frame.geometry),
        thing.mesh.bounds,
    )
    spots = spots[((met > low - SURFACE) & (met < high + SURFACE)).all(axis=1)]
    if len(spots) < PLAIN_SHARE * SAMPLES:
        return False
    height, width = frame.pixels.shape[:2]
    return bool(np.ptp(spots, axis=0).prod() * width * height >= PLAIN_PIXELS**2)
