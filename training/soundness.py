"""Fits a preset's confidence to how often its own questions turn out sound.

With --data it writes a sheet of them for a judge. With the judge's --labels it writes a new preset.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click
from tqdm import tqdm

from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.calibration import AnswerEvidence
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.sources.decode import read_image
from selftalk_ros.talk.reply import Reply
from training import command
from training.asking import new_pipeline
from training.calibrate import also_option, read_outcomes, write_fitted
from training.data.load import read_samples
from training.data.samples import draw_pictures
from training.files import write_json
from training.judging import GUIDE, is_sound, labelled

EACH = 14  # pairs a picture: more than it would say, so that the doubtful ones are judged too


def own_replies(models: Models, image: Path, seed: int) -> Iterator[Reply]:
    """What it would say about the picture, if it had said nothing before."""
    pipeline = new_pipeline(models, seed)
    scene = pipeline.look(Frame(read_image(image)))
    for exchange in pipeline.talker.talk(scene, EACH):
        assert exchange.query
        yield from pipeline.talker.replies(scene, [exchange.query])


def write_sheet(models: Models, images: Sequence[Path], seed: int, out: Path) -> None:
    if models.checker is None:
        raise ModelError("This preset has no checker, so it has no checked questions to judge.")
    thresholds = models.preset.thresholds
    lenient = replace(thresholds, worth_saying=thresholds.worth_saying / 2)
    models = replace(models, preset=replace(models.preset, thresholds=lenient))
    found = [
        (image, reply, reply.evidence)
        for number, image in enumerate(tqdm(images, unit="image"))
        for reply in own_replies(models, image, seed + number)
        if reply.evidence
    ]
    if not found:
        raise ModelError("This preset said nothing that comes with a probability.")
    pairs = [
        {"item": item, "image": str(image), "question": r.query.text, "answer": r.fact.value}
        for item, (image, r, _) in enumerate(found)
    ]
    write_json(out / "key.json", [{"section": "pairs", "evidence": asdict(e)} for *_, e in found])
    write_json(out / "sheet.json", {"guide": {"pairs": GUIDE["pairs"]}, "pairs": pairs})
    click.echo(f"Wrote {len(pairs)} pairs to {out / 'sheet.json'}")


@click.command(help=__doc__)
@click.option("--data", type=command.PATH, help="Of DAQUAR, the training split.")
@click.option("--pictures", type=click.IntRange(1), default=120, help="How many to talk about.")
@click.option("--labels", type=command.PATH, help="A judge's labels for the sheet in --out.")
@also_option
@command.images_option
@command.preset_options
def main(
    data: Path | None,
    pictures: int,
    labels: Path | None,
    also: Sequence[Path],
    images: Path | None,
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    if (written := out / ("preset" if labels else "sheet.json")).exists():
        raise SelfTalkError(f"{written} exists. Move it away first.")
    if labels and not data:
        judged = [
            (AnswerEvidence(**item["evidence"]), is_sound(item)) for item in labelled(out, labels)
        ]
        write_fitted(model, read_outcomes(also) + judged, out / "preset")
    elif data and not labels:
        chosen = draw_pictures(read_samples(data, "train", images), pictures, seed)
        models = load_models(Settings(model=model, device=device), command.say)
        write_sheet(models, chosen, seed, out)
    else:
        raise click.UsageError("Give --data first, and --labels in a second run.")


if __name__ == "__main__":
    command.run(main)
