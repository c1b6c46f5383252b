"""Trains the tagger that understands what people say, or measures it."""

from __future__ import annotations

from pathlib import Path

import click
import numpy as np

from selftalk_ros.language.understanding import load_parser, tagger
from selftalk_ros.models.text_embedder import WEIGHTS, TextEmbedder, batches
from training import command
from training.understanding import measuring
from training.understanding.examples import examples

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--out", type=command.PATH, default=tagger.FILE, help="The file for the weights.")
@click.option("--scale", default=1.0, help="Multiplies the number of sentences.")
@command.seed_option
def train(out: Path, scale: float, seed: int) -> None:
    """Fits the tagger to sentences made from the templates, leaving out the held-out ones."""
    from training.understanding.network import fit

    def plain(text: str) -> tuple[str, ...]:
        return tuple(word for word, _, _ in tagger.split(text) if word not in ",?")

    held_out = {
        plain(case.text) for case in measuring.read_cases(measuring.HELD_OUT.read_text("utf-8"))
    }
    kept = [
        each
        for each in examples(seed, scale)
        if tuple(word for word in each.words if word not in ",?") not in held_out
    ]
    click.echo(f"Embedding {len(kept)} sentences")
    embedder = TextEmbedder(WEIGHTS.fetch())
    sentences = sorted({each.words for each in kept})
    states = {}
    for rows in batches(sentences):
        batch = [sentences[row] for row in rows]
        for words, each in zip(batch, embedder.word_states(batch, tagger.LAYERS), strict=True):
            states[words] = each.astype(np.float16)
    fit(kept, [states[each.words] for each in kept], seed, click.echo).save(out)


@main.command()
@click.option("--cases", type=FILE, default=measuring.HELD_OUT, help="Labelled sentences.")
@click.option("--everyday", type=FILE, help="CLINC150 as a CSV file: text, label, split.")
@click.option("--split", default="val", help="The rows of --everyday to use.")
def measure(cases: Path, everyday: Path | None, split: str) -> None:
    """Prints the misses and the scores of the installed tagger."""
    parser = load_parser()
    lines = [
        *measuring.score_cases(
            parser, measuring.read_cases(cases.read_text("utf-8-sig", "replace"))
        )
    ]
    if everyday:
        lines += measuring.score_everyday(parser, everyday, split)
    click.echo("\n".join(lines))


if __name__ == "__main__":
    command.run(main)
