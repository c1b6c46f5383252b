"""`python -m training.perception fit`."""

from __future__ import annotations

from pathlib import Path

import click

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.presets import copy_preset
from selftalk_ros.perception.evidence import FILE_NAME, read_weights
from selftalk_ros.perception.perception import Perception
from training import command
from training.perception import fitting
from training.perception.pictures import read_set

data_option = click.option(
    "--data",
    "folders",
    type=command.PATH,
    multiple=True,
    required=True,
    help="A folder of boxed pictures. May be repeated.",
)


@click.group()
def main() -> None:
    """Fit perception on two thirds of some boxed pictures. The scorecard has the rest."""


@main.command()
@data_option
@command.model_option
@command.device_option
@command.out_option
def fit(folders: tuple[Path, ...], model: str, device: str, out: Path) -> None:
    """Write a copy of the preset, with weights that fit its models."""
    models = load_models(Settings(model=model, device=device), command.say)
    if not (models.detector and models.embedder and models.checker):
        raise ModelError("Fitting needs a preset with a detector, an embedder and a checker.")
    vocabulary = Perception(models).vocabulary
    sets = [read_set(folder, vocabulary) for folder in folders]
    weights = fitting.fit(
        models, vocabulary, sets, read_weights(models.preset.data_file(FILE_NAME))
    )
    copy_preset(model, out)
    weights.write(out / FILE_NAME)
    command.say(f"Wrote {out / FILE_NAME}.")


if __name__ == "__main__":
    command.run(main)
