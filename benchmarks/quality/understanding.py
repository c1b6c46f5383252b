"""What the robot takes a sentence to mean: one said at home, or one meant for another assistant."""

from __future__ import annotations

import csv
from collections.abc import Iterator

from benchmarks.quality.figures import Figure
from benchmarks.quality.trial import Trial, progress
from selftalk_ros.language.understanding import load_parser
from training.understanding import measuring

WANTED = ("right act", "cries for help heard")  # of the other figures, fewer is better
HARMFUL = ("raises an alarm", "mutes", "teaches")
MAY_MUTE = "cancel"  # the label of "stop talking" and the like


def score(trial: Trial) -> Iterator[Figure]:
    parser = load_parser()
    read = measuring.read_acts(parser, measuring.SCORING / trial.pick("tuning.tsv", "held_out.tsv"))
    for name, counts in measuring.count_acts(read).items():
        figure = Figure(f"household: {name}", better="higher" if name in WANTED else "lower")
        figure.add("household", *counts)
        if name == WANTED[0]:
            figure.faults = [f"{got} for {act}: {text}" for act, got, text in read if act != got]
        yield figure

    with (trial.data / "speech/sentences.csv").open(newline="", encoding="utf-8-sig") as file:
        split = trial.pick("train", "val")
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    texts = [row["text"] for row in rows if row["label"] != MAY_MUTE]
    last = parser.query(measuring.ORDINARY[0])
    taken = [measuring.outcome(parser.understand(it, last)) for it in progress(texts, "CLINC150")]
    for harm in HARMFUL:
        harmed = [text for text, outcome in zip(texts, taken, strict=True) if outcome == harm]
        cases = {"CLINC150": (float(len(harmed)), len(texts))}
        yield Figure(f"CLINC150: {harm}", better="lower", cases=cases, faults=harmed)
