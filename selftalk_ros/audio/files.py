"""Listens to a sound file as if it came from the microphone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile
from scipy.signal import resample_poly

from selftalk_ros.audio.activity import CHUNK, CHUNK_SECONDS, RATE, Segmenter, Sound, Utterance
from selftalk_ros.audio.gate import Gate, Heard
from selftalk_ros.audio.recognition import recognise
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings

if TYPE_CHECKING:
    from selftalk_ros.models.transcriber import Transcriber

RATES = (4_000, 384_000)
BLOCK_SECONDS = 4  # a whole number of chunks


def check_file(path: str | Path) -> None:
    """Raises if it is no sound file."""
    with _opened(path):
        pass


def hear_file(path: str | Path, transcriber: Transcriber, settings: Settings) -> Iterator[Heard]:
    """What is said to the robot in the file. Each is taken to be answered at once."""
    now, greeting = 0.0, None
    gate = Gate(settings, lambda: now)
    for utterance in _utterances(path):
        now = utterance.ended
        if heard := recognise(utterance, transcriber, gate):
            greeting = heard if heard.name_only else None
            if not greeting:
                yield heard
                gate.said("", invites=not heard.cry)
    if greeting:
        yield greeting


def read_chunks(path: str | Path) -> Iterator[Sound]:
    """The file's sound at 16 kHz, its channels mixed."""
    with _opened(path) as file:
        while len(block := file.read(BLOCK_SECONDS * file.samplerate, "float32", always_2d=True)):
            # Padded with zeros, or with SciPy's usual window, a DC offset would click or whistle.
            mixed = np.nan_to_num(block).mean(axis=1)
            sound = resample_poly(
                mixed, RATE, file.samplerate, window=("kaiser", 10), padtype="edge"
            )
            sound = np.pad(sound, (0, -len(sound) % CHUNK), "edge").astype(np.float32)
            yield from sound.reshape(-1, CHUNK)


def _utterances(path: str | Path) -> Iterator[Utterance]:
    segmenter = Segmenter()
    for index, chunk in enumerate(read_chunks(path)):
        if utterance := segmenter.feed(chunk, index * CHUNK_SECONDS):
            yield utterance
    if utterance := segmenter.finish():
        yield utterance


@contextmanager
def _opened(path: str | Path) -> Iterator[soundfile.SoundFile]:
    try:
        # By descriptor, so that the format is told from the content and not from the name.
        with open(path, "rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            if not RATES[0] <= file.samplerate <= RATES[1]:
                raise SelfTalkError(
                    f"{path} has {file.samplerate} samples a second; "
                    f"the limits are {RATES[0]} and {RATES[1]}."
                )
            yield file
    except OSError as error:
        raise SelfTalkError(f"{path} cannot be read: {error.strerror}.") from error
    except soundfile.LibsndfileError as error:
        raise SelfTalkError(
            f"{path} cannot be read as WAV, FLAC, Ogg or MP3: {error.error_string} "
            "Convert it with `ffmpeg -i FILE sound.wav`."
        ) from error
