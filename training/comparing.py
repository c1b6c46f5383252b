"""Has a judge compare two versions' talk about the same pictures, without knowing which is which.

OLD and NEW are what `selftalk talk PICTURES --jsonl` printed. With --sheet it writes a sheet for
the judge, and with the judge's --labels it prints the scores. Give both runs the same --seed.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import click

from selftalk_ros.language.nouns import COLORS
from training import command
from training.data.samples import DataError
from training.files import write_json
from training.judging import GUIDE, is_sound

Said: TypeAlias = Mapping[str, Any]
Talk: TypeAlias = dict[str, list[Said]]
"""The exchanges, by picture."""

_HEADER = ["", "Old", "New"]


def read_talk(file: Path) -> Talk:
    talk: Talk = {}
    try:
        for said in map(json.loads, file.read_bytes().splitlines()):
            talk.setdefault(said["source"], []).append(said)
    except (ValueError, TypeError, KeyError) as error:
        raise DataError(f"{file} is not what `selftalk talk --jsonl` prints.") from error
    return talk


def is_a_list(answer: str) -> bool:
    """Several things, or a bare side. "Black and white" and "someone, cooking" are neither."""
    *_, last = parts = re.split(", | and ", answer)
    several = len(parts) > 1 and last not in COLORS and not answer.startswith("some")
    return several or answer in ("on the left", "on the right")


def counts(talk: Talk, pictures: int) -> dict[str, str]:
    said = [each for exchanges in talk.values() for each in exchanges]
    words = [word for each in said for word in each["answer"].split()]
    bare = [word for word in words if word not in ("a", "an", "the")]
    distinct, total = {each["question"].lower() for each in said}, max(len(said), 1)
    return {
        "Exchanges a picture": f"{len(said) / pictures:.1f}",
        "Questions that the asker wrote": _share(each["origin"] == "asker" for each in said),
        "Distinct questions": _share(number < len(distinct) for number in range(len(said))),
        "Lists, and sides": _share(is_a_list(each["answer"]) for each in said),
        "Words an answer": f"{len(words) / total:.1f}",
        "The same, without articles": f"{len(bare) / total:.1f}",
    }


def judged(exchanges: Sequence[tuple[Said, Mapping[str, bool]]], won: list[bool]) -> dict[str, str]:
    return {
        "Pictures on which it is preferred": _share(won),
        "Well formed": _share(label["well_formed"] for _, label in exchanges),
        "Sound": _share(is_sound(label) for _, label in exchanges),
        "Sound, of the sure": _share(
            is_sound(label) for said, label in exchanges if said["certainty"] == "sure"
        ),
    }


def scores(
    talks: Sequence[Talk], letters: Mapping[str, Sequence[str]], labels: Path
) -> list[dict[str, str]]:
    try:
        verdicts = {each["picture"]: each for each in json.loads(labels.read_bytes())}
        return [
            judged(
                [
                    pair
                    for picture, sides in letters.items()
                    for pair in zip(
                        talk.get(picture, []), verdicts[picture][sides[at]], strict=True
                    )
                ],
                [verdicts[picture]["preferred"] == sides[at] for picture, sides in letters.items()],
            )
            for at, talk in enumerate(talks)
        ]
    except (ValueError, TypeError, KeyError) as error:
        raise DataError(f"{labels} does not label the sheet's every exchange: {error}") from error


def _share(truths: Iterable[bool]) -> str:
    each = list(truths)
    return f"{sum(each)} of {len(each)} ({sum(each) / max(len(each), 1):.0%})"


@click.command(help=__doc__)
@click.argument("old", type=command.PATH)
@click.argument("new", type=command.PATH)
@click.option("--sheet", type=command.PATH, help="The JSON file to write.")
@click.option("--labels", type=command.PATH, help="The judge's JSON file.")
@command.seed_option
def main(old: Path, new: Path, sheet: Path | None, labels: Path | None, seed: int) -> None:
    talks, chance = [read_talk(old), read_talk(new)], random.Random(seed)
    letters = {picture: chance.sample("AB", 2) for picture in sorted({*talks[0], *talks[1]})}
    if not letters:
        raise DataError("Neither file has any talk.")
    if sheet:
        guide = {
            "preferred": "A, B or neither: the talk that you would rather hear from a home robot.",
            "A, B": ["For each exchange, in order, these three as true or false:", GUIDE["pairs"]],
        }
        rows = [
            {"picture": picture}
            | {
                letter: [each["utterance"] for each in talks[sides.index(letter)].get(picture, [])]
                for letter in "AB"
            }
            for picture, sides in letters.items()
        ]
        write_json(sheet, {"labels": guide, "pictures": rows})
    columns = [counts(talk, len(letters)) for talk in talks]
    if labels:
        columns = [a | b for a, b in zip(scores(talks, letters, labels), columns, strict=True)]
    table = [[name, *(column[name] for column in columns)] for name in columns[0]]
    click.echo(command.markdown_table([_HEADER, *table]))


if __name__ == "__main__":
    command.run(main)
