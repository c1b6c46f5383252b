"""Has a judge label the talk, without knowing whether the checks were on or off.

With --data it writes a sheet for the judge. With the judge's --labels it prints the scores.
"""

from __future__ import annotations

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.runtime.recording import talk_about_pictures
from selftalk_ros.sources.decode import read_image
from training import command
from training.asking import new_pipeline
from training.data.load import read_samples
from training.data.samples import DataError, draw_pictures
from training.files import write_json

CHECKS = ("on", "off")
GUIDE = {
    "pairs": {
        "well_formed": "The question is grammatical, natural and complete.",
        "true_premise": "Everything that the question takes for granted is in the picture.",
        "right": "A person who looks at the picture would accept the answer.",
    },
    "follow_ups": {"builds": "The later question is about what the earlier answer brought in."},
}


def talk_about(models: Models, images: Sequence[Path], seed: int, checks: bool) -> list[Exchange]:
    """The answered exchanges, as `selftalk talk` gives them for these files."""
    frames = (Frame(read_image(path), str(path)) for path in tqdm(images, unit="image"))
    talk = talk_about_pictures(new_pipeline(models, seed, checks), frames, Settings())
    return [each for each in talk if each.answer]


def write_sheet(talk: Mapping[str, Sequence[Exchange]], images: Sequence[Path], out: Path) -> None:
    """sheet.json is for the judge. key.json, which the judge must not see, says who spoke."""
    chance = random.Random(0)
    sheet: dict[str, Any] = {"guide": GUIDE, "pairs": [], "follow_ups": []}
    key: list[dict[str, Any]] = []

    def add(section: str, checks: str, exchange: Exchange, **shown: str) -> None:
        sheet[section].append({"item": len(key), **shown})
        key.append({"section": section, "checks": checks, "sure": exchange.certainty == "sure"})

    spoken = [(checks, each) for checks, exchanges in talk.items() for each in exchanges]
    chance.shuffle(spoken)
    by_id = {each.id: each for _, each in spoken}
    chosen = [pair for image in images for pair in spoken if pair[1].source == str(image)]
    for checks, each in chosen:
        add("pairs", checks, each, image=each.source, question=each.question, answer=each.answer)
    for checks, each in chosen:
        if lead := by_id.get(each.follows):
            add(
                "follow_ups",
                checks,
                each,
                earlier=f"{lead.question} {lead.answer}",
                later=each.question,
            )
    write_json(out / "sheet.json", sheet)
    write_json(out / "key.json", key)


def labelled(out: Path, labels_file: Path) -> list[dict[str, Any]]:
    """The key's entries with their labels, from a JSON list of `item` and the guide's booleans."""
    key = json.loads((out / "key.json").read_bytes())
    try:
        labels = {label["item"]: label for label in json.loads(labels_file.read_bytes())}
        return [
            {**entry, **{name: labels[item][name] is True for name in GUIDE[entry["section"]]}}
            for item, entry in enumerate(key)
        ]
    except (ValueError, TypeError) as error:
        raise DataError(f"{labels_file} is not a JSON list of labels: {error}") from error
    except KeyError as error:
        raise DataError(f"{labels_file} lacks the item or label {error}.") from error


def is_sound(item: Mapping[str, Any]) -> bool:
    return all(item[name] for name in GUIDE["pairs"])


def scores(items: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    pairs = [item for item in items if item["section"] == "pairs"]
    truths = {
        "Well formed": [item["well_formed"] for item in pairs],
        "True premise": [item["true_premise"] for item in pairs],
        "Sound throughout": list(map(is_sound, pairs)),
        "Right, of the sure": [item["right"] for item in pairs if item["sure"]],
        "Follow-ups that build": [it["builds"] for it in items if it["section"] == "follow_ups"],
    }
    return {name: f"{sum(each)} of {len(each)}" for name, each in truths.items()}


@click.command(help=__doc__)
@click.option("--data", type=command.PATH, help="Of DAQUAR, the test split.")
@click.option("--pictures", type=click.IntRange(1), default=20, help="How many to talk about.")
@click.option("--labels", type=command.PATH, help="A judge's labels for the sheet in --out.")
@command.preset_options
def main(
    data: Path | None,
    pictures: int,
    labels: Path | None,
    model: str,
    device: str,
    seed: int,
    out: Path,
) -> None:
    if labels and not data:
        items = labelled(out, labels)
        on, off = (scores([it for it in items if it["checks"] == each]) for each in CHECKS)
        rows = [[name, on[name], off[name]] for name in on]
        click.echo(command.markdown_table([["", "Checks on", "Checks off"], *rows]))
    elif data and not labels:
        images = draw_pictures(read_samples(data, "test"), pictures, seed)
        models = load_models(Settings(model=model, device=device), command.say)
        talk = {each: talk_about(models, images, seed, each == "on") for each in CHECKS}
        write_sheet(talk, images, out)
        click.echo(f"Wrote {out / 'sheet.json'}")
    else:
        raise click.UsageError("Give --data first, and --labels in a second run.")


if __name__ == "__main__":
    command.run(main)
