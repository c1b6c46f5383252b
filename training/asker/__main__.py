"""Trains the asker on labelled talk, and lets it practise."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click
import torch
from pydantic import ValidationError
from tqdm import tqdm

from selftalk_ros.core.errors import ModelError, SettingError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.device import choose_device
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.presets import copy_preset, read_preset
from training import command
from training.asker.examples import Preparer
from training.asker.fitting import Learner, fit
from training.asker.labels import BUILT_IN, find_picture, read_labels
from training.asker.practice import own_talk
from training.asker.recipe import Recipe
from training.data.samples import DataError
from training.files import replacing

ADAPTER = "asker.safetensors"

images_option = click.option(
    "--images", type=command.PATH, multiple=True, required=True, help="A folder. May be repeated."
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(help="Writes the preset OUT/preset. Run it again to go on after a kill.")
@click.option("--labels", type=command.PATH, multiple=True, help="By default, the project's own.")
@images_option
@click.option("--afresh", is_flag=True, help="Do not start from the model's own adapter.")
@click.option("--cache", type=command.PATH, help="For the pictures' vectors: OUT/pictures.")
@command.changes_option
@command.preset_options
def train(
    labels: Sequence[Path],
    images: Sequence[Path],
    afresh: bool,
    cache: Path | None,
    changes: Sequence[str],
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    try:
        recipe = Recipe.model_validate(dict(each.partition("=")[::2] for each in changes))
    except ValidationError as error:
        faults = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise SettingError(f"The recipe cannot be used. {faults}.") from error
    preset = read_preset(model)
    if (preset.asker.kind, preset.answerer.kind) != ("smolvlm", "blip"):
        raise ModelError("Only a preset whose asker is SmolVLM and answerer BLIP can be trained.")
    labelled = list(read_labels(labels or sorted(BUILT_IN.glob("*.jsonl"))))
    pictures = [find_picture(each, images) for each in labelled]
    chosen = choose_device(device, command.say)
    preparer = Preparer(preset, recipe, chosen, cache or out / "pictures")
    prepared = map(preparer.example, tqdm(labelled, unit="image", mininterval=5), pictures)
    if not (examples := [each for each in prepared if each.answerable]):
        raise DataError("The answerer gets none of these questions right: nothing can be learnt.")
    learnt, given = sum(len(e.answerable) for e in examples), sum(len(e.talk) for e in labelled)
    command.say(f"Learning {learnt} of {given} questions, about {len(examples)} pictures")
    torch.manual_seed(seed)
    learner = Learner(preparer.asker, recipe)
    if (lora := preset.asker.options.get("lora")) and not afresh:
        learner.load(preset.asker.folder / lora)
    fit(learner, examples, recipe, seed, out / "checkpoint.safetensors")
    with replacing(out / "preset") as draft:
        options = {name: each for name, each in preset.asker.options.items() if name != "openers"}
        copy_preset(model, draft, asker=options | {"lora": ADAPTER})
        learner.save(draft / ADAPTER)
    click.echo(f"Wrote {out / 'preset'}")


@main.command(help="Writes the talk that the checks bear out as labels, to OUT/practice.jsonl.")
@click.argument("pictures", type=command.PATH, nargs=-1, required=True)
@click.option("--exchanges", type=click.IntRange(1), default=8, help="At most, for a picture.")
@command.preset_options
def practise(
    pictures: Sequence[Path], exchanges: int, model: str, device: str, seed: int, out: Path
) -> None:
    models = load_models(Settings(model=model, device=device), command.say)
    if models.checker is None:
        raise ModelError("This preset has no checker, so nothing would bear its talk out.")
    file = out / "practice.jsonl"
    out.mkdir(parents=True, exist_ok=True)
    done = {each.image for each in read_labels([file])} if file.exists() else set()
    for number, picture in enumerate(tqdm(pictures, unit="image", mininterval=5)):
        if picture.name not in done and (
            talk := own_talk(models, picture, exchanges, seed + number)
        ):
            with file.open("a", encoding="utf-8") as lines:
                print(talk.model_dump_json(), file=lines)
    click.echo(f"Wrote {file}")


if __name__ == "__main__":
    command.run(main)
