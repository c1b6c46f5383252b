"""Scores what the robot remembered and said of the simulated flat against the flat's own files."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.quality.events import events_in
from benchmarks.quality.figures import Figure, faults
from benchmarks.quality.recordings import FLATS, bag_of
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import Trial
from selftalk_flat.flat import Flat, TrueThing
from selftalk_flat.mesh import Array, Mesh
from selftalk_ros.core.frame import Frame
from selftalk_ros.demo.simulation import topics
from selftalk_ros.geometry.projection import depths_at, project, to_world
from selftalk_ros.sources.bags.bag import Bag
from selftalk_ros.sources.opening import open_source
from training.command import say
from training.files import write_json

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
    errors: list[tuple[TrueThing, float]]
    """For each remembered thing that is real: the true one, and metres to the middle of its box."""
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


def score(trial: Trial) -> Iterator[Figure]:
    """The map is held against the flat as it stands at the end."""
    name = trial.pick(*FLATS)
    if not trial.wants(name):
        return
    if not (bag := bag_of(name, trial.cache)).exists():
        say(f"The {name} is left out. `python -m benchmarks.flat` records it.")
        return
    things = list(Flat(FLATS[name]).things())
    cases = {thing: f"{thing.piece} {number}" for number, thing in enumerate(things)}
    plain, second_lap = _survey(bag, things)
    watched = trial.watch(name)
    present = [each for each in watched.remembered if each["present"]]
    mapped = score_map([it for it in things if it.lap != 1], plain, present)
    told, invented = score_remarks(staged_changes(things), watched.said, second_lap)

    found, real = Figure("in plain view, and mapped"), Figure("mapped, and real")
    for thing in (*mapped.found, *mapped.missed):
        found.check(cases[thing], thing in mapped.found, f"missed in the {thing.room}")
    error = Figure("metres from the middle of the true thing", "mean", "lower")
    for thing, metres in mapped.errors:
        real.add(name, True)
        error.add(cases[thing], metres)
    for each in mapped.false:
        real.check(name, False, f"{each['label']} at {each['position']}")
    noticed, false = Figure("changes noticed"), faults("false events")
    for change, remarks in told.items():
        noticed.check(name, bool(remarks), f"missed {change}")
    false.count(name, invented)
    yield from (found, real, error, noticed, false)


def _survey(path: Path, things: Sequence[TrueThing]) -> tuple[set[TrueThing], float]:
    """What came into plain view and stands at the end, and when the second lap began."""
    if not (file := path.with_suffix(".json")).exists():
        bag = open_source(str(path))
        assert isinstance(bag, Bag)
        laps = {each.message().data: each.time_ns for each in bag.records([topics.LAP])}
        plain = in_plain_view([each for each in things if each.lap != 1], bag.frames())
        write_json(file, [sorted(map(things.index, plain)), (laps[2] - bag.start_ns) / 1e9])
    numbers, second_lap = json.loads(file.read_bytes())
    return {things[number] for number in numbers}, second_lap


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
        [(places[column], float(costs[row, column])) for row, column in pairs.items()],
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
    for exchange, told in events_in(exchanges):
        possible = changes if exchange["stamp"] >= second_lap else ()
        true = next((each for each in possible if each.bears_out(exchange["cause"], told)), None)
        words = f"{exchange['stamp']:.0f} s: {exchange['utterance']}"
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
