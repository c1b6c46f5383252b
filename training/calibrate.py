"""Fits a preset's confidence to how often it is right, and writes it as a new preset."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeAlias

import click
from tqdm import tqdm

from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.language import numbers
from selftalk_ros.models.calibration import AnswerEvidence, Calibration
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.models.presets import copy_preset
from selftalk_ros.talk.reply import Reply
from training import command
from training.asking import new_pipeline, replies_about
from training.data.load import read_samples
from training.data.samples import DataError, Sample, draw
from training.files import replacing, write_json
from training.scores.replies import calibration_error, is_listed, is_right

Outcomes: TypeAlias = list[tuple[AnswerEvidence, bool]]
"""What spoke for each answer, and whether it was right."""

OUTCOMES = "outcomes.json"


def outcomes_of(models: Models, groups: dict[Path, list[Sample]]) -> Outcomes:
    """Also the answers that are too doubtful to be given."""
    thresholds = replace(models.preset.thresholds, unknown=0.0)
    pipeline = new_pipeline(replace(models, preset=replace(models.preset, thresholds=thresholds)))
    return [
        (reply.evidence, _is_right(reply, sample))
        for image, group in tqdm(groups.items(), unit="image")
        for sample, reply in zip(
            group, replies_about(pipeline, image, [s.question for s in group]), strict=True
        )
        if reply.evidence
    ]


def _is_right(reply: Reply, sample: Sample) -> bool:
    """The scene's answers need not be complete: "a cup" for a cup and a bowl, "at least five"."""
    value = reply.fact.value
    if reply.fact.source != "scene":
        return is_right(value, sample)
    if value.startswith("at least"):
        return (numbers.number(sample.answers[0]) or 0) >= (numbers.number(value) or 0)
    return all(is_listed(each, sample) for each in value.split(", "))


def read_outcomes(presets: Sequence[Path]) -> Outcomes:
    try:
        return [
            (AnswerEvidence(**evidence), right)
            for preset in presets
            for evidence, right in json.loads((preset / OUTCOMES).read_bytes())["outcomes"]
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(f"--also needs a preset with the {OUTCOMES} of a fit: {error}") from error


def write_fitted(model: str, outcomes: Outcomes, out: Path) -> None:
    """Writes the preset, and prints what each value of a threshold would let through."""
    calibration = Calibration.fit(*zip(*outcomes, strict=True))
    with replacing(out) as draft:
        copy_preset(model, draft, calibration=asdict(calibration))
        rows = [[asdict(evidence), right] for evidence, right in outcomes]
        write_json(draft / OUTCOMES, {"format": 1, "outcomes": rows})
    before = calibration_error([(evidence.probability, right) for evidence, right in outcomes])
    rated = [(calibration(evidence), right) for evidence, right in outcomes]
    click.echo(f"{len(rated)} answers, {sum(right for _, right in rated) / len(rated):.1%} right")
    click.echo(
        f"calibration error on them: {before:.3f} raw, {calibration_error(rated):.3f} fitted"
    )
    for level in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        if kept := [right for confidence, right in rated if confidence >= level]:
            click.echo(
                f"a threshold of {level} would keep {len(kept) / len(rated):.1%}, "
                f"with {sum(kept) / len(kept):.1%} right"
            )
    click.echo(f"Wrote {out}")


@click.command(help=__doc__)
@click.option("--data", type=command.PATH, required=True, help="Of DAQUAR, the training split.")
@click.option("--questions", type=click.IntRange(1), default=4000, help="How many to use.")
@click.option(
    "--also",
    type=command.PATH,
    multiple=True,
    help=f"A preset that an earlier fit wrote, whose {OUTCOMES} counts too. May be repeated.",
)
@command.images_option
@command.preset_options
def main(
    data: Path,
    questions: int,
    also: Sequence[Path],
    images: Path | None,
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    if out.exists():
        raise SelfTalkError(f"{out} exists. Name a new folder.")
    earlier = read_outcomes(also)
    groups = draw(read_samples(data, "train", images), questions, seed)
    models = load_models(Settings(model=model, device=device), command.say)
    if not (found := outcomes_of(models, groups)):
        raise ModelError("This preset's answers come with no probability to calibrate.")
    write_fitted(model, earlier + found, out)


if __name__ == "__main__":
    command.run(main)
