"""The papers' human studies as a kit: export a page for raters, and import their files."""

from __future__ import annotations

import random
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.papers.words import as_question, words_of
from selftalk_ros.models.presets import read_preset
from training.command import PATH, device_option, images_option, out_option, run, say, seed_option
from training.data.load import read_samples
from training.data.samples import by_image
from training.evaluation.outputs import progress, some_images
from training.evaluation.talk import QUESTIONS, talk_about
from training.files import write_json
from training.pages import inline_picture, render
from training.rating.forms import SCALES, Feeling, Item, Key, read_form
from training.rating.results import read_raters, summary


@click.group()
def study() -> None:
    """Have people rate presets, blind to which one spoke."""


@study.command()
@click.argument("data", type=PATH)
@out_option
@click.option("--model", multiple=True, required=True, help="A preset to rate. May be repeated.")
@click.option("--talks", type=click.IntRange(0, 1000), default=10, help="Pictures with talk.")
@click.option(
    "--questions", type=click.IntRange(0, 1000), default=10, help="Pictures with one question."
)
@images_option
@seed_option
@device_option
def export(
    data: Path,
    out: Path,
    model: Sequence[str],
    talks: int,
    questions: int,
    images: Path | None,
    seed: int,
    device: str,
) -> None:
    """Write OUT/study.html for the raters, and OUT/key.json, which they must not see."""
    if (out / "key.json").exists():
        raise SettingError(
            f"{out} holds a study, whose ratings need its key. Choose another --out."
        )
    if not talks + questions:
        raise SettingError("With no talks and no questions, there is nothing to rate.")
    for name in model:
        read_preset(name)
    groups = by_image(read_samples(data, "test", images))
    chance = random.Random(seed)
    # Other pictures for the single questions, or a rater would know people's from the robot's.
    chosen = some_images(groups, talks + questions, seed)
    chance.shuffle(chosen)
    cut = round(len(chosen) * talks / (talks + questions))
    items = [
        _single("people", image, chance.choice(groups[image]).question) for image in chosen[cut:]
    ]
    for name in dict.fromkeys(model):
        items += _items_of(name, device, chosen[:cut], chosen[cut:], seed)
    chance.shuffle(items)
    write_study(out, sorted(items, key=lambda item: item.kind != "talk"))
    print(f"Send {out / 'study.html'} to the raters, and keep {out / 'key.json'} to yourself.")


@study.command("import")
@click.argument("key", type=PATH)
@click.argument("files", type=PATH, nargs=-1, required=True)
def import_ratings(key: Path, files: Sequence[Path]) -> None:
    """Print the paper's Table 2, the feelings, the plausible questions and the comments."""
    form = read_form(Key, key)
    print(summary(form, read_raters(form, files)))


def write_study(out: Path, items: Sequence[Item]) -> None:
    key = Key(study=secrets.token_hex(8), items={str(n): item for n, item in enumerate(items, 1)})
    images = list(dict.fromkeys(item.image for item in items))
    render(
        "study.html",
        out / "study.html",
        title="Rate a robot's self-talk",
        study=key.study,
        items=[(n, i.kind, images.index(i.image), i.lines) for n, i in key.items.items()],
        pictures=[inline_picture(image) for image in images],
        scales=SCALES,
        feelings=get_args(Feeling),
    )
    write_json(out / "key.json", key.model_dump(mode="json"))


def _items_of(
    name: str, device: str, for_talk: Sequence[Path], for_question: Sequence[Path], seed: int
) -> list[Item]:
    models = load_models(Settings(model=name, device=device), say)
    items = []
    for image in progress([*for_talk, *for_question], name):
        exchanges = talk_about(models, image, seed, QUESTIONS if image in for_talk else 1)
        if not exchanges:
            say(f"{name} has nothing to say about {image}, which is left out for it.")
        elif image in for_talk:
            lines = [exchange.utterance for exchange in exchanges]
            items.append(Item(kind="talk", source=name, image=image, lines=lines))
        else:
            items.append(_single(name, image, exchanges[0].question))
    return items


def _single(source: str, image: Path, question: str) -> Item:
    """All in one spelling, so that capitals and commas give no source away."""
    return Item(
        kind="question", source=source, image=image, lines=[as_question(words_of(question))]
    )


if __name__ == "__main__":
    run(study)
