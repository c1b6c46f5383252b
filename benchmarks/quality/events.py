"""What the robot says has happened, against what happens in the recordings."""

from __future__ import annotations

import csv
import math
import re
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
PROMPT = {"activity": 4.0, "on_floor": 5.0}  # seconds from its start in which each must be told
# The words of a happening's description that bear out each activity.
ACTIVITIES = {
    "having a drink": "drink|sip",
    "pouring a drink": "pour",
    "eating": r"\beat|bite",
    "opening the fridge": "fridge",
    "using the oven": "oven",
    "talking on the phone": "phone",
    "looking at a phone": "phone",
    "reading": r"\bread",
    "using the whiteboard": "whiteboard",
    "cleaning the floor": "mop|sweep",
    "wiping a surface": "wipe",
    "emptying the bin": "rubbish bag",
    "folding clothes": "fold",
    "packing a bag": "packs",
    "waving": "wave",
    "exercising": "exercis|push-up",
    "having a lie-down": r"\b(lies|lying)\b.* (bed|sofa)",
}
POSTURES = r"\b(walk|sit|stand|fall|lie)s?\b"
HARDER = ["mpfdd_fall_one dim", "mpfdd_fall_one shaken", "mpfdd_fall_one sparse"]
HARDER += ["whirl_hat dim", "whirl_obj shaken", "whirl_fridge shaken", "whirl_obj sparse"]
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
    description: str = ""

    def shows(self, activity: str) -> bool:
        return bool(re.search(ACTIVITIES.get(activity, activity), self.description))

    @property
    def is_activity(self) -> bool:
        """Whether it is something that a person does, and more than a posture."""
        more = any(map(self.shows, ACTIVITIES)) or not re.search(POSTURES, self.description)
        return self.kind == "activity" and self.thing == "person" and more

    def bears_out(self, cause: str, label: str, seconds: float) -> bool:
        named = label in (self.thing, *NAMES.get(self.thing, ()))
        timely = self.start - EARLY <= seconds <= self.end + LATE
        return cause in CAUSES.get(self.kind, ()) and named and timely


def _at(kind: str, thing: str, *seconds: float) -> list[Happening]:
    return [Happening(kind, thing, each - 1, each) for each in seconds]


# Model-labelled.
BOTTLES = _at("taken", "bottle", 7, 18, 18, 32) + _at("put_down", "bottle", 12, 23, 28, 35)
ARRIVALS = _at("arrived", "person", 7, 24, 52, 76, 94, 124)
ARRIVALS += _at("left", "person", 20, 45, 70, 87, 120, 136)


def score(trial: Trial) -> Iterator[Figure]:
    tuning = {"bottles": BOTTLES, "pan": [], "walk": [], "tv": []}
    others = trial.pick(tuning, {"arrivals": ARRIVALS, "corridor": []})
    homes = homes_of(trial)
    harder = {each: homes[each.split()[0]] for each in HARDER if not trial.held_out}
    sets = {"homes": homes, "harder": harder, **{n: {n: h} for n, h in others.items()}}
    for name, clips in sets.items():
        wanted = {clip: each for clip, each in clips.items() if trial.wants(clip)}
        said = {clip: trial.watch(clip).said for clip in wanted}
        yield from score_clips(name, wanted, said)
        yield from score_people(name, wanted, said)
    stories = (_story(trial, clip, homes[clip]) for clip in homes if trial.wants(clip))
    sheet = trial.cache / f"happened-{trial.pick('tuning', 'held-out')}.md"
    sheet.write_text("\n".join(stories), "utf-8")


def _story(trial: Trial, clip: str, happenings: Sequence[Happening]) -> str:
    """For a judge: what happened in a clip, and what the robot says did."""
    lines = (f"- {each.thing}, {each.kind}: {each.description}\n" for each in happenings)
    return f"## {clip}\n\n{''.join(lines)}\n> What happened? {trial.watch(clip).story}\n"


def homes_of(trial: Trial) -> dict[str, list[Happening]]:
    homes: dict[str, list[Happening]] = {}
    with (trial.data / "homes/happenings.csv").open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            start, end = (float(row[each]) + LEAD_IN for each in ("start", "end"))
            happening = Happening(row["kind"], row["thing"], start, end, row["description"])
            homes.setdefault(row["clip"], []).append(happening)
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
        untold = [each for each in happenings if each.kind in CAUSES]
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


def score_people(
    name: str, clips: Mapping[str, Sequence[Happening]], said: Mapping[str, Sequence[Json]]
) -> list[Figure]:
    """What people do, and that they lie on the floor. A second alarm about one fall is false."""
    told, true = Figure(f"{name}: activities told in time"), Figure(f"{name}: activities true")
    found, alarms = Figure(f"{name}: on the floor, told in time"), faults(f"{name}: false on_floor")
    left = faults(f"{name}: on the floor, said to have left")
    for clip, happenings in clips.items():
        remarks = [(each["cause"], each["answer"], each["stamp"]) for each in said[clip]]
        doings = [(what, at) for cause, what, at in remarks if cause == "activity"]
        for what, at in doings:
            timely = (e for e in happenings if e.start - EARLY <= at <= e.end + LATE)
            true.check(clip, any(e.shows(what) for e in timely), f"{what} at {at:.1f} s")
        for each in (e for e in happenings if e.is_activity):
            right = any(each.shows(what) for what, at in doings if _is_prompt(each, "activity", at))
            told.check(clip, right, f"missed: {each.description}")
        raised = [at for cause, _, at in remarks if cause == "on_floor"]
        gone = [e["stamp"] for e, t in events_in(said[clip]) if _is_leaving(e, t)]
        for each in (e for e in happenings if e.kind == "lying_on_floor"):
            first = next((at for at in raised if at >= each.start - EARLY), math.inf)
            found.check(clip, _is_prompt(each, "on_floor", first), f"missed: {each.description}")
            raised = [at for at in raised if at != first]
            left.count(clip, [f"at {at:.1f} s" for at in gone if at >= each.start - EARLY])
        alarms.count(clip, [f"at {at:.1f} s" for at in raised])
    return [each for each in (told, true, found, left, alarms) if each.cases]


def _is_prompt(happening: Happening, cause: str, seconds: float) -> bool:
    return happening.start - EARLY <= seconds <= happening.start + PROMPT[cause]


def _is_leaving(exchange: Json, thing: Json) -> bool:
    return bool(exchange["cause"] == "gone" and thing["label"] == "person")
