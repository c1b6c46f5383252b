"""Measures how well it hears: replies and word errors, on recordings in FOLDER.

\b
    addressed/   speech that calls it by its name, and transcripts.tsv with `file` and `text`
    overheard/   speech that is not meant for it
    noise/       no speech; the longest is also mixed into the addressed speech

Word errors are counted after Whisper's usual normalisation of English.
"""

from __future__ import annotations

import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile
import torch
from rapidfuzz.distance import Levenshtein
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks import measuring
from selftalk_ros.audio.activity import RATE, Sound
from selftalk_ros.audio.files import hear_file, read_chunks
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.tables import read_table
from selftalk_ros.models.transcriber import WEIGHTS, Transcriber, Transcript
from training.command import run

DECIBELS = 10
_normalised = EnglishTextNormalizer({})


class Witness(Transcriber):
    """Keeps every transcript, which the product never does."""

    texts: list[str]

    def transcribe(self, sound: Sound, name: str = "") -> Transcript:
        transcript = super().transcribe(sound, name)
        self.texts.append(transcript.text)
        return transcript


def mixed(speech: Sound, noise: Sound, seed: int) -> Sound:
    """The speech, `DECIBELS` above a random stretch of the noise, by their mean power."""
    start = np.random.default_rng(seed).integers(len(noise))
    part = np.resize(np.roll(noise, -start), len(speech))
    gain = np.sqrt(np.mean(speech**2) / np.mean(part**2) / 10 ** (DECIBELS / 10))
    return np.asarray(speech + gain * part, np.float32)


def score(files: dict[Path, str], witness: Witness, name: str, verbose: bool) -> dict[str, str]:
    replies = errors = words = 0
    for file, script in files.items():
        witness.texts = []
        replied = bool(list(hear_file(file, witness, Settings(name=name))))
        said, heard = _normalised(script).split(), _normalised(" ".join(witness.texts)).split()
        replies += replied
        errors += Levenshtein.distance(said, heard)
        words += len(said)
        if verbose and (replied != bool(script) or (script and said != heard)):
            click.echo(f"{file.name}: {script!r} as {witness.texts}, reply: {replied}", err=True)
    figures = {"get a reply": f"{replies} of {len(files)}"}
    return figures | ({"word errors": f"{errors / words:.1%} of {words}"} if words else {})


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--name", default="robot", help="What the recordings call it.")
@click.option("--verbose", is_flag=True, help="Show each mistake.")
def main(folder: Path, name: str, verbose: bool) -> None:
    rows = read_table(folder / "addressed/transcripts.tsv", ("file", "text"))
    addressed = {folder / "addressed" / row["file"]: row["text"] for _, row in rows}
    overheard, noises = (
        {file: "" for file in sorted((folder / part).iterdir()) if file.suffix != ".txt"}
        for part in ("overheard", "noise")
    )
    longest = max(noises, key=lambda file: soundfile.info(file).duration)
    noise = np.concatenate(list(read_chunks(longest)))
    witness = Witness(WEIGHTS.fetch(), torch.device("cpu"))
    with tempfile.TemporaryDirectory() as scratch:
        noisy = {Path(scratch, f"{file.stem}.wav"): text for file, text in addressed.items()}
        for seed, (clean, file) in enumerate(zip(addressed, noisy, strict=True)):
            speech = np.concatenate(list(read_chunks(clean)))
            soundfile.write(file, mixed(speech, noise, seed), RATE, "FLOAT")
        sets = {"addressed": addressed, f"at {DECIBELS} dB": noisy}
        sets |= {"overheard": overheard, "noise": noises}
        figures = {title: score(files, witness, name, verbose) for title, files in sets.items()}
    click.echo(measuring.table(figures).replace("median (least to most)", ""))


if __name__ == "__main__":
    run(main)
