"""Trains the tagger that understands what people say, or measures it."""

from __future__ import annotations

import random
from collections.abc import Iterable
from pathlib import Path

import click

from selftalk_ros.language.understanding import load_parser, tagger
from selftalk_ros.models.text_embedder import WEIGHTS
from training import command
from training.understanding import measuring, natural
from training.understanding.grammar import Example, Grammar, from_templates

STOCK = 3  # words of a phrase, such as "be quiet", that anyone would use and so is never held out
EPOCHS = 7
TEMPLATES = 0.3
"""An epoch has this share of the templates' sentences, and every natural one."""
REPEATS = 6  # of each new sentence, in the epoch that adds it
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--out", type=command.PATH, default=tagger.FILE, help="The file for the weights.")
@click.option("--scale", default=1.0, help="Multiplies the number of sentences.")
@click.option(
    "--after",
    type=FILE,
    multiple=True,
    help="New sentences, in sentences/. Trains the installed tagger for one short epoch with them.",
)
@command.seed_option
def train(out: Path, scale: float, after: tuple[Path, ...], seed: int) -> None:
    """Fits the tagger to the natural sentences and the templates, but for the held-out ones."""
    from training.understanding.network import fit

    def plain(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(word for word in words if word not in ",?")

    cases = measuring.read_cases(measuring.SLOTS.read_text("utf-8"))
    texts = [case.text for case in cases]
    texts += [text for file in measuring.SCORING.glob("*.tsv") for _, text in measuring.acts(file)]
    held_out = {plain(word for word, _, _ in tagger.split(text)) for text in texts}
    held_out = {each for each in held_out if len(each) > STOCK}
    grammar, chance, sentences = Grammar(), random.Random(seed), list(natural.read_sentences())

    new = list(natural.read_sentences(after)) if after else []

    def epoch(number: int) -> list[Example]:
        drawn = [each for each in sentences if chance.random() < scale] + new * REPEATS
        examples = from_templates(EPOCHS * seed + number, TEMPLATES * scale)
        chatty = natural.with_asides(drawn, chance)
        examples += [natural.example(each, grammar, chance) for each in chatty]
        return [each for each in examples if each.words and plain(each.words) not in held_out]

    epochs = [epoch(number) for number in range(1 if after else EPOCHS)]
    click.echo(f"{len(epochs)} epochs of about {len(epochs[0])} sentences")
    fit(WEIGHTS.fetch(), epochs, seed, click.echo, tagger.FILE if after else None).save(out)


@main.command()
@click.option("--cases", type=FILE, default=measuring.SLOTS, help="Sentences with their parts.")
@click.option(
    "--acts", type=FILE, default=measuring.SCORING / "tuning.tsv", help="Sentences with their acts."
)
@click.option("--everyday", type=FILE, help="CLINC150 as a CSV file: text, label, split.")
@click.option("--split", default="val", help="The rows of --everyday to use.")
def measure(cases: Path, acts: Path, everyday: Path | None, split: str) -> None:
    """Prints the misses and the scores of the installed tagger."""
    parser = load_parser()
    lines = [
        *measuring.score_cases(
            parser, measuring.read_cases(cases.read_text("utf-8-sig", "replace"))
        )
    ]
    read = measuring.read_acts(parser, acts)
    lines += [f"  {text!r}: {got}, not {act}" for act, got, text in read if got != act]
    lines += [f"{name}: {k} of {n}" for name, (k, n) in measuring.count_acts(read).items()]
    if everyday:
        lines += measuring.score_everyday(parser, everyday, split)
    click.echo("\n".join(lines))


if __name__ == "__main__":
    command.run(main)
