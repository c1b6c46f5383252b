"""What the robot remembers of a recording, against what is in it."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from benchmarks.quality.events import homes_of
from benchmarks.quality.figures import Figure, faults
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import Trial

# Model-labelled: how many of each thing the demo's photographs show, by the names that fit it.
PHOTOGRAPHS = {
    "coffee": {"cup": 1, "plate, bowl": 1, "spoon": 1, "table, desk, counter": 1},
    "motorcycle": {
        "motorcycle": 1,
        "cup": 1,
        "bench, chair": 1,
        "shelf": 1,
        "door": 1,
        "bicycle": 1,
        "box": 7,
        "can, bottle": 2,
    },
    "cat": {"cat": 1},
    "rocket": {"rocket": 1, "tower": 4, "street light, lamp": 6},
}
ON_THE_SCREEN = {"elephant", "bottle", "tie", "baseball glove", "helmet", "hat", "jacket"}
BACKPACK, NEAR = (1.54, -0.94, -0.43), 0.2  # where the walk's is, and metres that it may be off
CROWDED = 0.3  # metres within which two records of one label are taken to be of one thing


def score(trial: Trial) -> Iterator[Figure]:
    for name, scorer in {"demo": score_demo, "walk": score_walk, "tv": score_tv}.items():
        if trial.wants(name) and not trial.held_out:
            yield from scorer(trial.watch(name).remembered)
    homes = filter(trial.wants, homes_of(trial))
    yield from score_homes({clip: trial.watch(clip).remembered for clip in homes})


def score_demo(remembered: Sequence[Json]) -> list[Figure]:
    known = Figure("demo: kinds of thing remembered")
    second, unreal = faults("demo: second records of one thing"), faults("demo: things not there")
    astray = faults("demo: things by something in another photograph")
    labels = Counter(each["label"] for each in remembered)
    true = sum(map(Counter[str], PHOTOGRAPHS.values()), Counter[str]())
    for names, number in true.items():
        records = sum(labels[name] for name in names.split(", "))
        known.check("demo", records > 0, f"missed {names}")
        second.count("demo", [names] * (records - number))
    unreal.count("demo", (label for label in labels.elements() if not _photographs_of(label)))
    for each in remembered:
        here, there = _photographs_of(each["label"]), _photographs_of(_landmark(each))
        apart = bool(here and there and not here & there)
        astray.count("demo", [f"{each['label']} {each['where']}"] * apart)
    return [known, second, unreal, astray]


def score_walk(remembered: Sequence[Json]) -> list[Figure]:
    """Only its one sofa and one backpack are labelled."""
    things, placed = Figure("walk: things", "count", "neither"), Figure("walk: things placed")
    things.add("walk", len(remembered))
    for each in remembered:
        placed.check("walk", bool(each["position"]), f"{each['label']} has no position")
    crowded = faults(f"walk: pairs of one label within {CROWDED} m")
    pairs = combinations([each for each in remembered if each["position"]], 2)
    close = [(a, b) for a, b in pairs if math.dist(a["position"], b["position"]) < CROWDED]
    crowded.count("walk", (a["label"] for a, b in close if a["label"] == b["label"]))
    sofas, bags = ([e for e in remembered if e["label"] == it] for it in ("sofa", "backpack"))
    right = Figure("walk: one sofa; one backpack, on it, in its place")
    right.check("walk", len(sofas) == 1, f"{len(sofas)} sofas")
    right.check("walk", len(bags) == 1, f"{len(bags)} backpacks")
    right.check("walk", any(it["where"].startswith("on the sofa") for it in bags), "not on it")
    errors = [math.dist(it["position"], BACKPACK) for it in bags if it["position"]]
    right.check("walk", min(errors, default=math.inf) <= NEAR, "the backpack is elsewhere")
    return [things, placed, crowded, right]


def score_tv(remembered: Sequence[Json]) -> list[Figure]:
    shown = faults("tv: things from the screen")
    shown.count("tv", (each["label"] for each in remembered if each["label"] in ON_THE_SCREEN))
    return [shown]


def score_homes(remembered: dict[str, list[Json]]) -> list[Figure]:
    """Their things are not labelled, so these figures only show that something has changed."""
    kinds = Figure("homes: kinds of thing remembered a clip", "mean", "neither")
    records = Figure("homes: records a kind", "mean", "neither")
    for clip, things in remembered.items():
        labels = {each["label"] for each in things}
        kinds.add(clip, len(labels))
        records.add(clip, len(things), len(labels))
    return [kinds, records] if remembered else []


def _photographs_of(label: str) -> set[str]:
    return {
        photograph
        for photograph, things in PHOTOGRAPHS.items()
        if any(label in names.split(", ") for names in things)
    }


def _landmark(thing: Json) -> str:
    """The sofa, in "on the sofa in the living room"."""
    found = re.fullmatch(r"\w+ the (.+?)(?: in the .+)?", thing["where"])
    return found[1] if found else ""
