"""What the robot says has come, gone or moved, against what happens in the recordings."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.quality.figures import Figure, faults
from benchmarks.quality.recordings import LEAD_IN
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import Trial

HELD_OUT_HOMES = ("gmdcsa", "orion", "xrf55")  # clips with one prefix share a room or a camera
EARLY, LATE = 1.5, 5.0  # seconds before and after a happening, within which it may be told
# For each kind of happening, the causes of the remarks that tell it truly.
CAUSES = {
    "arrived": ("appeared",),
    "left": ("gone",),
    "put_down": ("appeared", "moved"),
    "taken": ("gone", "moved"),
    "moved": ("moved",),
}
# What else a thing of happenings.csv may fairly be called.
NAMES = {
    "bottle": ("can", "jar", "soap"),
    "box": ("book", "tissue box"),
    "can": ("bottle", "cup", "jar"),
    "cap": ("hat",),
    "chair": ("stool",),
    "cup": ("glass",),
    "mug": ("cup",),
    "paper bag": ("bag", "handbag"),
    "rubbish bag": ("bag",),
    "shirt": ("jacket",),
    "snack packet": ("bag", "box"),
}


@dataclass(frozen=True)
class Happening:
    kind: str
    thing: str
    start: float
    end: float

    def bears_out(self, cause: str, label: str, seconds: float) -> bool:
        named = label in (self.thing, *NAMES.get(self.thing, ()))
        timely = self.start - EARLY <= seconds <= self.end + LATE
        return cause in CAUSES[self.kind] and named and timely


def _at(kind: str, thing: str, *seconds: float) -> list[Happening]:
    return [Happening(kind, thing, each - 1, each) for each in seconds]


# Model-labelled.
BOTTLES = _at("taken", "bottle", 7, 18, 18, 32) + _at("put_down", "bottle", 12, 23, 28, 35)
ARRIVALS = _at("arrived", "person", 7, 24, 52, 76, 94, 124)
ARRIVALS += _at("left", "person", 20, 45, 70, 87, 120, 136)


def score(trial: Trial) -> Iterator[Figure]:
    tuning = {"bottles": BOTTLES, "pan": [], "walk": [], "tv": []}
    others = trial.pick(tuning, {"arrivals": ARRIVALS, "corridor": []})
    for name, clips in {"homes": homes_of(trial), **{n: {n: h} for n, h in others.items()}}.items():
        wanted = {clip: each for clip, each in clips.items() if trial.wants(clip)}
        yield from score_clips(name, wanted, {clip: trial.watch(clip).said for clip in wanted})


def homes_of(trial: Trial) -> dict[str, list[Happening]]:
    """What people do, and that they lie on the floor, is left out: the robot has no such event."""
    homes: dict[str, list[Happening]] = {}
    with (trial.data / "homes/happenings.csv").open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            start, end = (float(row[each]) + LEAD_IN for each in ("start", "end"))
            clip = homes.setdefault(row["clip"], [])
            if row["kind"] in CAUSES:
                clip.append(Happening(row["kind"], row["thing"], start, end))
    return {c: h for c, h in homes.items() if c.startswith(HELD_OUT_HOMES) == trial.held_out}


def events_in(said: Iterable[Json]) -> Iterator[tuple[Json, Json]]:
    """Each remark on an event, once for each of its things."""
    for exchange in said:
        if exchange["cause"] in ("appeared", "gone", "moved"):
            yield from ((exchange, thing) for thing in exchange["things"])


def score_clips(
    name: str, clips: Mapping[str, Sequence[Happening]], said: Mapping[str, Sequence[Json]]
) -> list[Figure]:
    """A happening bears out one event, so a second one about it is false."""
    figures = {
        human: (
            Figure(f"{name}: {happenings} noticed"),
            faults(f"{name}: false events of {subjects}"),
        )
        for human, happenings, subjects in (
            (True, "comings and goings of people", "people"),
            (False, "changes to things", "things"),
        )
    }
    for clip, happenings in clips.items():
        untold = list(happenings)
        false: dict[bool, list[str]] = {True: [], False: []}
        for exchange, thing in events_in(said[clip]):
            told = exchange["cause"], thing["label"], exchange["stamp"]
            if true := next((each for each in untold if each.bears_out(*told)), None):
                untold.remove(true)
                figures[true.thing == "person"][0].add(clip, True)
            else:
                false[thing["label"] == "person"].append("{1} {0} at {2:.1f} s".format(*told))
        for each in untold:
            missed = f"missed {each.thing} {each.kind} by {each.end:.1f} s"
            figures[each.thing == "person"][0].check(clip, False, missed)
        for human, found in false.items():
            figures[human][1].count(clip, found)
    return [each for pair in figures.values() for each in pair if each.cases]
