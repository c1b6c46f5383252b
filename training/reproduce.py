"""The two papers' experiments, each as one command."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click
import torch

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.papers.trained import AnswererView, AskerView, TrainedAsker
from selftalk_ros.sources.decode import read_image
from training import plots
from training.command import PATH, changes_option, device_option, out_option, run, say
from training.data.load import read_samples
from training.data.samples import Sample
from training.data.split import refuse_shared_images, split_by_image
from training.distributed import join_process_group
from training.evaluate import examine
from training.evaluation.outputs import Exam, Questions, answers_to, progress, some_images
from training.evaluation.report import SHOWN, Report
from training.features import Features
from training.folder import refuse_foreign_folder
from training.lessons import Lessons
from training.recipe import read_recipe
from training.scores.questions import require_java
from training.scores.wups import wordnet
from training.train import train_pair

NOTE_ASKERS = ("image_only", "one_hot", "word_vector")
TEST_SHARE = 0.2


@click.group()
def reproduce() -> None:
    """Repeat the papers' experiments."""


@reproduce.command()
@click.option("--data", type=PATH, required=True, help="DAQUAR's folder.")
@out_option
@changes_option
@device_option
def daquar(data: Path, out: Path, changes: Sequence[str], device: str) -> None:
    """Train the pair of "Neural Self Talk" and a blind twin; score them on the official test."""
    recipe = read_recipe("default", changes)
    exam = _exam(data, recipe.seed)
    refuse_foreign_folder(out / "model")
    wordnet()
    with join_process_group(device) as group:
        lessons = Lessons(exam.train, recipe, out, group)
        train_pair(lessons)
        twin = lessons.teach_answerer(blind=True).model
    if group.leads:
        blind = AnswererView(twin, torch.zeros(1, lessons.features.width, device=group.device))
        rivals: dict[str, dict[Sample, Answer]] = {"blind twin": answers_to(exam.test, blind)}
        models = load_models(Settings(model=str(out.resolve() / "model"), device=device), say)
        examine(models, exam, out, rivals)


@reproduce.command()
@click.option("--data", type=PATH, required=True, help="DAQUAR's folder, or a file to split.")
@out_option
@changes_option
@device_option
def note(data: Path, out: Path, changes: Sequence[str], device: str) -> None:
    """Train and compare the three askers of the note "Visual Question Generation"."""
    recipes = {n: read_recipe("note", [*changes, f"asker.network={n}"]) for n in NOTE_ASKERS}
    recipe = recipes["image_only"]
    exam = _exam(data, recipe.seed)
    with join_process_group(device) as group:
        lessons = Lessons(exam.train, recipe, out, group)
        learnt = {name: lessons.teach_asker(each.asker) for name, each in recipes.items()}
        features = Features(out / "features", lessons.eye.cnn, exam.images, group)
    if not group.leads:
        return

    def ask_all(asker: TrainedAsker) -> Questions:
        questions = Questions(exam.openers(asker.openers), exam.seed)
        for image in progress(exam.images, "asking"):
            if asker.eye is lessons.eye:
                questions.add(image, AskerView(asker, features.read([image]).to(group.device)))
            else:
                questions.add(image, asker.look(read_image(image)))
        return questions

    (out / "curves.png").write_bytes(plots.curves({n: each.history for n, each in learnt.items()}))
    askers = {f"{name}: ": ask_all(each.model) for name, each in learnt.items()}
    talk = {
        image: [name + questions.sampled[image] for name, questions in askers.items()]
        for image in some_images(exam.images, SHOWN, exam.seed)
    }
    Report("The note's three askers", exam, askers, talk).write(out)


def _exam(data: Path, seed: int) -> Exam:
    require_java()
    train = read_samples(data, "train")
    if data.is_dir():
        test = read_samples(data, "test")
        refuse_shared_images(train, test)
    else:
        train, test = split_by_image(train, TEST_SHARE, seed)
    return Exam(train, test, seed)


if __name__ == "__main__":
    run(reproduce)
