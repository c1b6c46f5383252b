"""Trains an asker and an answerer, and writes them as a preset."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from selftalk_ros.models.calibration import AnswerEvidence, Calibration
from selftalk_ros.models.papers.trained import AnswererView, TrainedAnswerer
from training import plots
from training.command import PATH, changes_option, device_option, images_option, out_option, run
from training.data.load import read_samples
from training.data.samples import by_image
from training.distributed import join_process_group
from training.files import write_json
from training.folder import refuse_foreign_folder, write_folder
from training.lessons import Lessons
from training.recipe import read_recipe
from training.scores.answers import exact_match


@click.command()
@click.argument("data", type=PATH)
@out_option
@click.option("--recipe", default="default", help="A name in training/recipes, or a file.")
@changes_option
@images_option
@device_option
def train(
    data: Path, out: Path, recipe: str, changes: Sequence[str], images: Path | None, device: str
) -> None:
    """Train an asker and an answerer into OUT/model. The same command resumes a killed run.

    DATA is a CSV or JSON Lines file of image, question and answer, VQA's questions file, or
    DAQUAR's folder or one of its text files.
    """
    chosen = read_recipe(recipe, changes)
    refuse_foreign_folder(out / "model")
    samples = read_samples(data, "train", images)
    with join_process_group(device) as group:
        train_pair(Lessons(samples, chosen, out, group))
        if group.leads:
            print(f"The model is in {out / 'model'}")


def train_pair(lessons: Lessons) -> None:
    asker, answerer = lessons.teach_asker(lessons.recipe.asker), lessons.teach_answerer()
    if lessons.group.leads:
        out = lessons.out
        write_folder(out / "model", lessons, asker, answerer, _calibrate(answerer.model, lessons))
        histories = {"asker": asker.history, "answerer": answerer.history}
        write_json(out / "curves.json", {"format": 1, **histories})
        (out / "curves.png").write_bytes(plots.curves(histories))


def _calibrate(answerer: TrainedAnswerer, lessons: Lessons) -> Calibration:
    evidence, right = [], []
    for image, samples in by_image(lessons.validation).items():
        answering = AnswererView(answerer, lessons.features.read([image]).to(lessons.group.device))
        answers = answering.answer([sample.question for sample in samples])
        for sample, answer in zip(samples, answers, strict=True):
            evidence.append(AnswerEvidence(answer.confidence or 0.0))
            right.append(exact_match(answer.text, sample.answers))
    return Calibration.fit(evidence, right)


if __name__ == "__main__":
    run(train)
