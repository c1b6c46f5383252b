"""English speech to text, with Whisper."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from selftalk_ros.models.fast.whisper import Whisper
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sharing import free_cores
from selftalk_ros.models.weights import HubWeights

WEIGHTS = HubWeights("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb")

RATE = 16_000
WINDOWS = (10, 15, 20, 30)
"""Seconds that the encoder may be given. It was trained on 30, and its cost falls with fewer."""
SILENCE_AFTER = 3.0
"""Seconds of the window that are left empty, or it does not notice that the speech has ended."""
TOKENS_A_SECOND = 7
"""Nobody speaks faster. Past this it is repeating itself."""
NAME_PROBABILITY = 0.03
"""Speech is taken to begin with the expected name if that is this likely, though not likeliest."""


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float
    """The geometric mean of its tokens' probabilities."""


class Transcriber:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._device = device
        self._whisper = Whisper(Part("whisper", {"folder": "."}, folder), device)
        self._tokenizer, self._features = self._whisper.tokenizer, self._whisper.preprocessing
        self._filters = torch.tensor(self._features["mel_filters"], device=device)
        rules = json.loads((folder / "generation_config.json").read_bytes())
        english = []
        if rules["is_multilingual"]:
            english = [rules["lang_to_id"]["<|en|>"], rules["task_to_id"]["transcribe"]]
        self._start = [rules["decoder_start_token_id"], *english, rules["no_timestamps_token_id"]]
        self._end = rules["eos_token_id"]  # all tokens after it are for control
        self._suppressed = [token for token in rules["suppress_tokens"] if token < self._end]

    @free_cores()
    @torch.inference_mode()
    def transcribe(self, sound: NDArray[np.float32], name: str = "") -> Transcript:
        """Up to 30 s of sound at 16 kHz. Give it only speech: it invents words for noise."""
        seconds = len(sound) / RATE
        window = next((each for each in WINDOWS if each >= seconds + SILENCE_AFTER), WINDOWS[-1])
        transcript, ended = self._attempt(sound, window, name)
        if not ended and window < WINDOWS[-1]:
            transcript, ended = self._attempt(sound, WINDOWS[-1], name)
        return transcript if ended else Transcript("", 0.0)

    def spectrogram(self, sound: NDArray[np.float32], seconds: int) -> Tensor:
        """Log-mel, as in training, of the sound and the silence that makes up the seconds."""
        samples = torch.zeros(seconds * RATE, device=self._device)
        samples[: len(sound)] = torch.tensor(sound[: len(samples)])
        size, hop = self._features["n_fft"], self._features["hop_length"]
        taper = torch.hann_window(size, device=self._device)
        power = torch.stft(samples, size, hop, window=taper, return_complex=True)[:, :-1].abs() ** 2
        levels = (self._filters @ power).clamp(min=1e-10).log10()
        return ((levels.clamp(min=levels.max() - 8) + 4) / 4)[None]

    def _attempt(
        self, sound: NDArray[np.float32], window: int, name: str
    ) -> tuple[Transcript, bool]:
        """The transcript, and whether it came to an end by itself."""
        most = 8 + round(TOKENS_A_SECOND * len(sound) / RATE)
        tokens, total = [], 0.0
        for token, log_probability in self._greedy(self.spectrogram(sound, window), name):
            tokens.append(token)
            total += log_probability
            if token == self._end or len(tokens) > most:
                break
        text = self._tokenizer.decode([each for each in tokens if each != self._end]).strip()
        return Transcript(text, math.exp(total / len(tokens))), tokens[-1] == self._end

    def _greedy(self, spectrogram: Tensor, name: str) -> Iterator[tuple[int, float]]:
        """Each token with its log-probability."""
        memory = self._whisper.encode(spectrogram)

        def after(tokens: list[int], past: Tensor | None) -> tuple[Tensor, Tensor]:
            logits, past = self._whisper.decode(tokens, memory, past)
            logits[self._suppressed] = -torch.inf
            return logits[: self._end + 1].log_softmax(0), past

        scores, past = trial = after(self._start, None)
        taken = []
        for token in self._tokens(name):
            taken.append((token, float(trial[0][token])))
            if sum(score for _, score in taken) < math.log(NAME_PROBABILITY):
                break
            trial = after([token], trial[1])
        else:
            yield from taken
            scores, past = trial

        while True:
            token = int(scores.argmax())
            yield token, float(scores[token])
            scores, past = after([token], past)

    def _tokens(self, name: str) -> list[int]:
        """Of the name as the first word of a sentence."""
        written = "".join(f" {word[0].upper()}{word[1:]}" for word in name.split())
        return [token for token in self._whisper.tokens(written) if token < self._end]


def load_transcriber(device: torch.device) -> Transcriber:
    """The default model, fetched if it is not cached, and run once to make the next run quick."""
    transcriber = Transcriber(WEIGHTS.fetch(), device)
    transcriber.transcribe(np.zeros(RATE // 10, np.float32))
    return transcriber
