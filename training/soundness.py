"""Fits the critic: how often the robot's own remarks turn out sound, and worth hearing.

With PICTURES or --data it writes a sheet of remarks for a judge. With the judge's --labels, or the
--judged file of an earlier fit, it writes a new preset.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from pydantic import BaseModel, ValidationError
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from tqdm import tqdm

from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.tables import read_text
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.models.presets import CRITIC, copy_preset
from selftalk_ros.models.text_embedder import Array
from selftalk_ros.sources.decode import read_image
from selftalk_ros.talk import critic
from training import command
from training.asking import new_pipeline
from training.data.load import read_samples
from training.data.samples import DataError, draw_pictures
from training.files import replacing, write_json
from training.judging import GUIDE, is_sound, labelled

TELLING = "A listener would be glad to hear it. It is no filler, and no one would guess it unseen."
PULL, PULL_OF_WORDING = 2.0, 1.0  # towards zero, on the squares of the weights
FOLDS = 5


class Judged(BaseModel):
    image: str
    words: str
    features: dict[str, float]
    sound: bool
    telling: bool


def write_sheet(models: Models, images: Sequence[Path], seed: int, out: Path) -> None:
    if models.checker is None:
        raise ModelError("This preset has no checker, so it has no checked questions to judge.")
    found = []
    for number, image in enumerate(tqdm(images, unit="image", mininterval=5)):
        pipeline = new_pipeline(models, seed + number)
        scene = pipeline.look(Frame(read_image(image)))
        found += [(image, each) for each in pipeline.talker.candidates(scene)]
    if not found:
        raise ModelError("This preset said nothing that comes with a probability.")
    key = [
        {"section": "pairs", "image": image.name, "words": critic.wording(reply)}
        | {"features": {name: round(it, 2) for name, it in critic.features(reply).items()}}
        for image, reply in found
    ]
    pairs = [
        {"item": item, "image": str(image), "words": critic.wording(reply)}
        for item, (image, reply) in enumerate(found)
    ]
    write_json(out / "key.json", key)
    guide = {"pairs": GUIDE["pairs"] | {"telling": TELLING}}
    write_json(out / "sheet.json", {"guide": guide, "pairs": pairs})
    click.echo(f"Wrote {len(pairs)} pairs to {out / 'sheet.json'}")


def read_labels(out: Path, file: Path) -> list[Judged]:
    """A remark that has no `telling` counts as worth hearing."""
    items = labelled(out, file)
    telling = {each["item"]: each.get("telling", True) for each in json.loads(file.read_bytes())}
    return [Judged(**it, sound=is_sound(it), telling=telling[at]) for at, it in enumerate(items)]


def read_judged(file: Path) -> list[Judged]:
    try:
        return [Judged.model_validate_json(e) for e in read_text(file).splitlines() if e.strip()]
    except ValidationError as error:
        raise DataError(f"{file} is not the judged.jsonl of a fit.") from error


def fit(judged: Sequence[Judged], vectors: Array, truths: Sequence[bool]) -> critic.Regression:
    names = sorted({name for each in judged for name in each.features})
    table = [[each.features.get(name, 0.0) for name in names] for each in judged]
    inputs, signs = np.hstack([table, vectors]), 2 * np.array(truths) - 1
    pull = np.repeat([PULL, PULL_OF_WORDING], [len(names), vectors.shape[1]])

    def loss(weights: Array) -> tuple[float, Array]:
        margins = signs * (inputs @ weights)
        slope = pull * weights - inputs.T @ (signs * expit(-margins))
        return pull @ weights**2 / 2 - log_expit(margins).sum(), slope

    best = minimize(loss, np.zeros(len(pull)), jac=True, method="L-BFGS-B").x.round(3).tolist()
    return critic.Regression(
        weights=dict(zip(names, best, strict=False)), wording=best[len(names) :]
    )


def cross_validated(judged: Sequence[Judged], vectors: Array, truths: Sequence[bool]) -> Array:
    """Each remark's chance, by a fit that has seen none of its picture."""
    folds = np.array([zlib.crc32(each.image.encode()) % FOLDS for each in judged])
    chances = np.full(len(judged), np.nan)
    for fold in set(folds) if len(set(folds)) > 1 else ():
        rows = np.flatnonzero(folds != fold).tolist()
        fitted = fit([judged[i] for i in rows], vectors[rows], [truths[i] for i in rows])
        for i in np.flatnonzero(folds == fold).tolist():
            chances[i] = fitted(judged[i].features, vectors[i])
    return chances


def write_fitted(model: str, judged: Sequence[Judged], out: Path) -> None:
    """Also prints what each value of `worth_saying` would let through."""
    vectors = load_parser().embedder.sentence_vectors([each.words for each in judged])
    sound = [each.sound for each in judged]
    if not (true := np.flatnonzero(sound).tolist()):
        raise DataError("The judge found no remark sound, so there is nothing to learn.")
    telling = fit([judged[i] for i in true], vectors[true], [judged[i].telling for i in true])
    weights = critic.Weights(sound=fit(judged, vectors, sound), telling=telling)
    with replacing(out / "preset") as draft:
        copy_preset(model, draft)
        (draft / CRITIC).write_text(weights.model_dump_json() + "\n", "utf-8")
    lines = "".join(f"{each.model_dump_json()}\n" for each in judged)
    (out / "judged.jsonl").write_text(lines, "utf-8")
    click.echo(f"{len(judged)} remarks, {np.mean(sound):.1%} sound")
    chances = cross_validated(judged, vectors, sound)
    for level in (0.5, 0.6, 0.7, 0.8, 0.85, 0.9):
        if (kept := np.array(sound)[chances >= level]).size:
            share = len(kept) / len(judged)
            click.echo(f"{level} keeps {share:.1%} on unseen pictures, {kept.mean():.1%} sound")
    click.echo(f"Wrote {out / 'preset'}")


@click.command(help=__doc__)
@click.argument("files", metavar="[PICTURES]...", type=command.PATH, nargs=-1)
@click.option("--data", type=command.PATH, help="Of DAQUAR, the training split.")
@click.option("--pictures", type=click.IntRange(1), default=120, help="How many of --data.")
@click.option("--labels", type=command.PATH, help="A judge's labels for the sheet in --out.")
@click.option("--judged", type=command.PATH, multiple=True, help="May be repeated.")
@command.images_option
@command.preset_options
def main(
    files: Sequence[Path],
    data: Path | None,
    pictures: int,
    labels: Path | None,
    judged: Sequence[Path],
    images: Path | None,
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    if (fitting := bool(labels or judged)) == bool(files or data):
        raise click.UsageError("Give pictures or --data first, and --labels in a second run.")
    if (written := out / ("preset" if fitting else "sheet.json")).exists():
        raise SelfTalkError(f"{written} exists. Move it away first.")
    if fitting:
        earlier = [each for file in judged for each in read_judged(file)]
        write_fitted(model, earlier + (read_labels(out, labels) if labels else []), out)
    else:
        drawn = draw_pictures(read_samples(data, "train", images), pictures, seed) if data else []
        models = load_models(Settings(model=model, device=device), command.say)
        write_sheet(models, [*files, *drawn], seed, out)


if __name__ == "__main__":
    command.run(main)
