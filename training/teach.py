"""Fine-tunes a preset's answerer on corrections, and writes the result as a new preset."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from tqdm import tqdm

from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.fast.blip import Blip
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.models.papers.trained import TrainedAnswerer
from selftalk_ros.models.presets import copy_preset, read_preset
from selftalk_ros.sources.decode import read_image
from training import command
from training.data.load import read_samples
from training.data.samples import DataError, Sample, by_image, draw
from training.files import replacing, write_json
from training.scores.replies import is_right
from training.teaching.blip import teach_blip
from training.teaching.papers import teach_vis_lstm

MOST = 2000  # corrections at a time
HELD_OUT = 5  # without --held-out, one in so many of the corrections' pictures


def accuracy(models: Models, samples: Sequence[Sample]) -> float:
    """Of the answerer alone."""
    right = 0
    for image, group in tqdm(by_image(samples).items(), desc="scoring", unit="image"):
        answers = models.answerer.look(read_image(image)).answer([each.question for each in group])
        right += sum(is_right(a.text, sample) for a, sample in zip(answers, group, strict=True))
    return right / len(samples)


def write_taught(
    model: str, models: Models, samples: Sequence[Sample], out: Path, seed: int
) -> None:
    answerer, part = models.answerer, models.preset.answerer
    copy_preset(model, out)
    if isinstance(answerer, Blip):
        section = teach_blip(answerer, part, samples, out, seed)
    else:
        assert isinstance(answerer, TrainedAnswerer)
        section = teach_vis_lstm(answerer, part, samples, out, seed)
    copy_preset(str(out), out, answerer=section)


def latest(samples: Sequence[Sample]) -> list[Sample]:
    """Of several corrections of one question, the last counts."""
    lower = [replace(each, answers=(each.answers[0].lower(),)) for each in samples]
    return list({(each.image, each.question.lower()): each for each in lower}.values())


@click.command(help=__doc__)
@click.option("--corrections", type=command.PATH, required=True, help="image,question,answer rows.")
@click.option("--held-out", type=command.PATH, help="Other questions; of DAQUAR, the test split.")
@click.option("--questions", type=click.IntRange(1), default=1000, help="How many of those.")
@command.images_option
@command.preset_options
def main(
    corrections: Path,
    held_out: Path | None,
    questions: int,
    images: Path | None,
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    def load(name: object) -> Models:
        return load_models(Settings(model=str(name), device=device), command.say)

    if out.exists():
        raise SelfTalkError(f"{out} exists. Name a new folder.")
    if (kind := read_preset(model).answerer.kind) not in ("blip", "papers"):
        raise ModelError(f"An answerer of the kind {kind} cannot be taught; blip and papers can.")
    samples = latest(read_samples(corrections, "train", images))
    if len(samples) > MOST:
        raise DataError(f"{corrections} has {len(samples)} corrections; the limit is {MOST}.")
    pictures = by_image(samples)
    if held_out:
        apart = [each for each in read_samples(held_out, "test") if each.image not in pictures]
        apart = [each for group in draw(apart, questions, seed).values() for each in group]
    else:
        chosen = set(random.Random(seed).sample(list(pictures), len(pictures) // HELD_OUT))
        apart = [each for each in samples if each.image in chosen]

    models = load(model)
    sets = {"corrections": samples, **({"held out": apart} if apart else {})}
    before = {name: accuracy(models, each) for name, each in sets.items()}
    after = {}
    if apart and not held_out:  # measured on a trial model, so that no correction goes unlearnt
        with TemporaryDirectory() as trial:
            write_taught(model, models, [s for s in samples if s not in apart], Path(trial), seed)
            after["held out"] = accuracy(load(trial), apart)
    with replacing(out) as draft:
        write_taught(model, models, samples, draft, seed)
        del models
        taught = load(draft)
        after |= {name: accuracy(taught, each) for name, each in sets.items() if name not in after}
        report = {
            n: {"questions": len(sets[n]), "before": before[n], "after": after[n]} for n in sets
        }
        write_json(draft / "teaching.json", {"format": 1, **report})
    for name, each in sets.items():
        click.echo(
            f"{name} ({len(each)}): {before[name]:.1%} right before, {after[name]:.1%} after"
        )
    if not apart:
        click.echo(
            f"Nothing was held out: that takes {HELD_OUT} pictures, or --held-out with others."
        )
    click.echo(f"Wrote {out}. Use it with --model or model:=.")


if __name__ == "__main__":
    command.run(main)
