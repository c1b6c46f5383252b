"""Finds the stretches of speech in a stream of sound, with the Silero voice-activity detector."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from importlib.metadata import distribution
from typing import TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy import signal

Sound: TypeAlias = NDArray[np.float32]
"""One channel at `RATE`, from -1 to 1."""

RATE = 16_000
CHUNK = 512
"""The samples that the detector takes at a time."""
CHUNK_SECONDS = CHUNK / RATE

BEGINS, GOES_ON = 0.5, 0.35  # probabilities of speech
LEAD_IN = 0.4  # seconds, as are the rest
PAUSE = 0.6
"""The silence that ends an utterance."""
SHORTEST, LONGEST = 0.19, 15.0
LOWEST_VOICE = 60  # hertz


class HighPass:
    """Call it on each chunk in turn. It removes a microphone's DC offset, and its drift.

    Beside a quiet voice, either would leave the detector and the recogniser deaf.
    """

    def __init__(self) -> None:
        self._sections = signal.butter(4, LOWEST_VOICE, "highpass", fs=RATE, output="sos")
        self._state: NDArray[np.float64] | None = None

    def __call__(self, chunk: Sound) -> Sound:
        if self._state is None:  # as if the offset had always been there, or it would be a click
            self._state = signal.sosfilt_zi(self._sections) * chunk[0]
        filtered, self._state = signal.sosfilt(self._sections, chunk, zi=self._state)
        return np.asarray(filtered, np.float32)


class VoiceDetector:
    """Call it on each chunk in turn for the probability that it is speech."""

    def __init__(self) -> None:
        # The package is not imported, because that sets torch to one thread for everyone.
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        options = onnxruntime.SessionOptions()
        options.inter_op_num_threads = options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
        self._state = np.zeros((2, 1, 128), np.float32)
        self._context = np.zeros(64, np.float32)

    def __call__(self, chunk: Sound) -> float:
        samples = np.concatenate([self._context, chunk])
        self._context = samples[-len(self._context) :]
        inputs = {"input": samples[None], "state": self._state, "sr": np.array(RATE, np.int64)}
        probability, self._state = self._session.run(None, inputs)
        return float(probability.item())


@dataclass(frozen=True, eq=False)
class Utterance:
    """`began` and `ended` are those of the speech, on the clock that `Segmenter.feed` was given."""

    sound: Sound
    began: float
    ended: float


class Segmenter:
    """Keeps the utterance in progress, and otherwise only the last moment of sound."""

    def __init__(self) -> None:
        self._filter, self._detector = HighPass(), VoiceDetector()
        self._before: deque[Sound] = deque(maxlen=round(LEAD_IN / CHUNK_SECONDS))
        self._chunks: list[Sound] = []
        self._began = self._voiced = self._pause = 0.0
        self.ended = 0.0
        """When the latest speech was."""
        self.in_speech = False
        """Whether the latest chunk was speech."""

    @property
    def in_utterance(self) -> bool:
        return bool(self._chunks)

    def feed(self, chunk: Sound, now: float) -> Utterance | None:
        """Takes the next chunk, and returns the utterance that it completes."""
        chunk = self._filter(chunk)
        speech = self.in_speech = self._detector(chunk) >= (GOES_ON if self.in_speech else BEGINS)
        self._pause = 0.0 if speech else self._pause + CHUNK_SECONDS
        if not self._chunks:
            if not speech:
                self._before.append(chunk)
                return None
            self._chunks, self._began, self._voiced = list(self._before), now, 0.0
            self._before.clear()
        self._chunks.append(chunk)
        if speech:
            self.ended = now
            self._voiced += CHUNK_SECONDS
        over = self._pause >= PAUSE or len(self._chunks) * CHUNK_SECONDS >= LONGEST
        return self.finish() if over else None

    def finish(self) -> Utterance | None:
        """Ends the utterance in progress, and returns it unless it is too short for a word."""
        chunks, self._chunks = self._chunks, []
        if not chunks or self._voiced < SHORTEST:
            return None
        return Utterance(np.concatenate(chunks), self._began, self.ended)
