"""Enlarges a data set, as the note proposes: many generated questions for each picture."""

from __future__ import annotations

import csv
import json
import os
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import click

from selftalk_ros.core.errors import ImageError, SettingError
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.tables import as_text
from selftalk_ros.models.interfaces import Asking
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.models.papers.words import words_of
from selftalk_ros.sources.decode import read_image
from selftalk_ros.sources.pictures import SUFFIXES
from selftalk_ros.sources.streams import files_in
from training.command import PATH, device_option, model_option, run, say, seed_option
from training.data.own import COLUMNS
from training.data.samples import DataError
from training.evaluation.outputs import progress
from training.files import replacing

ROUNDS = 5
"""How often it samples again, to make up for repeats."""
Row = dict[str, str | float | None]


@click.command()
@click.argument("pictures", type=click.Path(path_type=Path, exists=True), nargs=-1, required=True)
@click.option("--out", type=PATH, required=True, help="A new .csv or .jsonl file.")
@model_option
@click.option("--questions", type=click.IntRange(1, 200), default=10, help="At most, a picture.")
@click.option("--first-word", multiple=True, help="Begin questions so. May be repeated.")
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0, help="Drop the less sure."
)
@seed_option
@device_option
def augment(
    pictures: Sequence[Path],
    out: Path,
    model: str,
    questions: int,
    first_word: Sequence[str],
    min_confidence: float,
    seed: int,
    device: str,
) -> None:
    """Write questions, answers and confidence for PICTURES (files or folders) as training data."""
    if out.suffix.lower() not in (".csv", ".jsonl") or out.exists():
        raise SettingError(f"--out must be a .csv or .jsonl file that does not exist yet: {out}")
    images = [
        i for path in pictures for i in (files_in(path, SUFFIXES) if path.is_dir() else [path])
    ]
    models = load_models(Settings(model=model, device=device), say)
    openers = _openers(models, first_word)
    chance = random.Random(seed)

    def rows() -> Iterator[Row]:
        for image in progress(list(dict.fromkeys(images)), "asking"):
            try:
                sight = models.look(read_image(image))
            except ImageError as error:
                say(f"Skipped: {error}")
                continue
            asked = _distinct_questions(sight, openers, questions, chance)
            name = "./" + os.path.relpath(image.resolve(), out.resolve().parent)
            for question, answer in zip(asked, sight.answer(asked) if asked else [], strict=True):
                confidence = answer.confidence and round(answer.confidence, 4)
                if answer.text and (confidence or 0) >= min_confidence:
                    yield dict(zip(COLUMNS, (name, question, answer.text), strict=True)) | {
                        "confidence": confidence
                    }

    with replacing(out) as draft:
        count = write_rows(draft, rows(), as_csv=out.suffix.lower() == ".csv")
        if not count:
            raise DataError("No question came of it. Check the pictures and --min-confidence.")
    print(f"Wrote {count} questions to {out}")


def write_rows(path: Path, rows: Iterable[Row], *, as_csv: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        if as_csv:
            table.writerow([*COLUMNS, "confidence"])
        for row in rows:
            if as_csv:
                table.writerow(as_text(c) if isinstance(c, str) else c for c in row.values())
            else:
                print(json.dumps(row), file=file)
            count += 1
    return count


def _openers(models: Models, wanted: Sequence[str]) -> Sequence[str]:
    offered = models.asker.openers
    known = sorted({word for opener in offered for word in words_of(opener)[:1]})
    # SmolVLM goes on from any words, though a trained one needs none.
    for opener in wanted if models.preset.asker.kind != "smolvlm" else ():
        if "".join(words_of(opener)[:1]) not in known:
            can = f"It knows {', '.join(known)}." if known else "It cannot be steered."
            raise SettingError(f"This asker cannot begin with {opener!r}. {can}")
    return [opener.strip().capitalize() for opener in wanted] or offered or [""]


def _distinct_questions(
    asking: Asking, openers: Sequence[str], count: int, chance: random.Random
) -> list[str]:
    turns = cycle(chance.sample(openers, len(openers)))
    found: dict[str, None] = {}
    for _ in range(ROUNDS):
        if missing := count - len(found):
            asked = asking.ask(list(islice(turns, missing)), chance.getrandbits(31))
            found |= dict.fromkeys(filter(None, asked))
    return list(found)


if __name__ == "__main__":
    run(augment)
