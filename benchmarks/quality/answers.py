"""Answers to a person: about what is in view, what is not, and what the robot has seen."""

from __future__ import annotations

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.quality.figures import Figure
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import BOXED_SETS, Trial, progress
from training.data.load import read_samples
from training.data.samples import DataError, Sample, draw
from training.scores.replies import is_right

DAQUAR_QUESTIONS = 300
RECALLED = 2  # present things of each picture that it is asked about afterwards, and absent ones


def score(trial: Trial) -> Iterator[Figure]:
    samples = read_samples(trial.data / "daquar", "test" if trial.held_out else "train")
    groups = draw(samples, DAQUAR_QUESTIONS, seed=0)
    replies = [
        reply
        for image, group in progress(groups.items(), "DAQUAR")
        for reply in trial.robot.answer(image, [sample.question for sample in group])
    ]
    yield from score_daquar(replies, [sample for group in groups.values() for sample in group])
    yield from _pope(trial)
    yield from _recall(trial)


def score_daquar(replies: Sequence[Json], samples: Sequence[Sample]) -> list[Figure]:
    answered, right = Figure("DAQUAR: answered", better="neither"), Figure("DAQUAR: right")
    absent = Figure("DAQUAR: wrongly called absent", better="lower")
    stated, sure = Figure("DAQUAR: sure", better="neither"), Figure("DAQUAR: right, of the sure")
    error = Figure("DAQUAR: squared error of the confidence", "mean", "lower")
    for reply, sample in zip(replies, samples, strict=True):
        case, answer = sample.image.stem, reply["answer"]
        correct = bool(answer) and is_right(answer, sample)
        answered.add(case, bool(answer))
        right.check(case, correct, f"{sample.question} {answer!r} for {sample.answers[0]!r}")
        absent.add(case, reply["certainty"] == "absent")
        stated.add(case, reply["certainty"] == "sure")
        if reply["certainty"] == "sure":
            sure.add(case, correct)
        if answer and reply["confidence"] is not None:
            error.add(case, (reply["confidence"] - correct) ** 2)
    return [answered, absent, right, stated, sure, error]


def read_pope(path: Path) -> dict[Path, list[tuple[str, bool]]]:
    """Each picture's things, and whether they are in it. Pictures are in `images/` beside it."""
    pictures = defaultdict(list)
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                row = json.loads(line)
                [thing] = re.findall(r"Is there an? (.+) in the im\w+\?", row["text"])
                present = {"yes": True, "no": False}[row["label"]]
                pictures[path.parent / "images" / row["image"]].append((thing, present))
        except (ValueError, KeyError, TypeError) as error:
            raise DataError(f"{path}, line {number}: not a POPE question.") from error
    return pictures


def _pope(trial: Trial) -> list[Figure]:
    """It is asked "What color is the X?". POPE's files share their pictures, so one is halved."""
    pictures = sorted(read_pope(trial.data / "coco/pope_adversarial.jsonl").items())
    refused, accepted = Figure("POPE: absent things refused"), Figure("POPE: present things taken")
    invented = Figure("POPE: absent things given a colour", better="lower")
    for image, things in progress(pictures[trial.held_out :: 2], "POPE"):
        replies = trial.robot.answer(image, [f"What color is the {name}?" for name, _ in things])
        for (name, present), reply in zip(things, replies, strict=True):
            right = present != (reply["certainty"] == "absent")
            (accepted if present else refused).check(image.stem[-6:], right, name)
            if not present:
                invented.add(image.stem[-6:], bool(reply["answer"]))
    return [refused, accepted, invented]


def _recall(trial: Trial) -> list[Figure]:
    """It is shown a boxed picture, and asked once that is out of view."""
    seen = Figure("recall: yes, of what was there")
    unseen = Figure("recall: no yes, of what was not")
    for name in BOXED_SETS:
        boxed, pictures = trial.boxed(name)
        labels = sorted({names[0] for names in boxed.labels.values()})
        for picture in progress(pictures, name):
            shuffled = random.Random(picture.path.name).sample(labels, len(labels))
            present = [each for each in shuffled if boxed.true_boxes(picture, each)]
            absent = [each for each in shuffled if each not in present]
            asked = present[:RECALLED] + absent[:RECALLED]
            questions = [f"Have you seen the {label}?" for label in asked]
            for label, reply in zip(
                asked, trial.robot.recall(picture.path, questions), strict=True
            ):
                right = (reply["answer"] == "yes") == (label in present)
                fault = f"{label}: {reply['utterance']}"
                (seen if label in present else unseen).check(picture.path.stem, right, fault)
    return [seen, unseen]
