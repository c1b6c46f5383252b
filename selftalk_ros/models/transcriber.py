"""English speech to text, with Whisper."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.device import precision
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.int8 import for_this_cpu
from selftalk_ros.models.fast.whisper import Decoder, Encoder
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


class Whisper:
    """The networks alone."""

    def __init__(self, folder: Path, device: torch.device, int8: bool = True) -> None:
        config = _read(folder, "config")
        linear = for_this_cpu() if int8 and device.type == "cpu" else None
        weights = Checkpoint(Checkpoint.index(folder), device, precision(device), linear) / "model"
        with torch.inference_mode():
            self.encode = Encoder(weights, config)
            # One token at a time is bound by memory, and 16 bits is quicker at that than our 8.
            self.decode = Decoder(replace(weights, dtype=torch.float16, int8=None), config)


class Transcriber:
    def __init__(self, folder: Path, device: torch.device, int8: bool = True) -> None:
        self._device = device
        self._whisper = Whisper(folder, device, int8)
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._features = _read(folder, "preprocessor_config")
        self._filters = torch.tensor(self._features["mel_filters"], device=device)
        rules = _read(folder, "generation_config")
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
        decode, memory = self._whisper.decode, self._whisper.encode(spectrogram)

        def after(token: int, past: list[Tensor]) -> Tensor:
            logits = decode.logits(decode(token, memory, past))[: self._end + 1].float()
            logits[self._suppressed] = -torch.inf
            return logits.log_softmax(0)

        past: list[Tensor] = []
        for token in self._start[:-1]:
            decode(token, memory, past)
        scores = after(self._start[-1], past)

        trial, trial_past, taken = scores, list(past), []
        for token in self._tokens(name):
            taken.append((token, float(trial[token])))
            if sum(score for _, score in taken) < math.log(NAME_PROBABILITY):
                break
            trial = after(token, trial_past)
        else:
            yield from taken
            scores, past = trial, trial_past

        while True:
            token = int(scores.argmax())
            yield token, float(scores[token])
            scores = after(token, past)

    def _tokens(self, name: str) -> list[int]:
        """Of the name as the first word of a sentence."""
        written = "".join(f" {word[0].upper()}{word[1:]}" for word in name.split())
        ids = self._tokenizer.encode(written, add_special_tokens=False).ids
        return [token for token in ids if token < self._end]


def load_transcriber(device: torch.device) -> Transcriber:
    """The default model, fetched if it is not cached, and run once to make the next run quick."""
    folder = WEIGHTS.fetch()
    try:
        transcriber = Transcriber(folder, device)
    except (OSError, KeyError, ValueError, SafetensorError) as error:
        raise ModelError(f"The weights in {folder} cannot be loaded: {error}") from error
    transcriber.transcribe(np.zeros(RATE // 10, np.float32))
    return transcriber


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / f"{name}.json").read_bytes())
