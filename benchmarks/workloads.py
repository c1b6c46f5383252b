"""What a new view asks of each model, on our layers and on transformers, for benchmarks.gpu.

Random weights never end a sentence, so both sides write a fixed number of tokens.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.fast import blip, smolvlm
from selftalk_ros.models.fast.detr import Detr
from selftalk_ros.models.fast.siglip import SiglipEmbedder
from selftalk_ros.models.fast.whisper import Whisper
from selftalk_ros.models.presets import Part

THINGS = ("cup", "sofa", "lamp", "door", "table", "plant")
CHECKS = [f"Is there a {thing}{where}?" for thing in THINGS for where in ("", " on the floor")]
QUESTIONS = [f"{start} the {it}?" for it in THINGS for start in ("What color is", "What is on")]
BATCHES = (QUESTIONS[:4], QUESTIONS[4:8], QUESTIONS[8:])
OPENERS = [
    *("What is on the", "What is next to the", "What color is the", "What kind of"),
    *("Where is the", "How many", "Is the", "What is the"),
]
LISTING = f"{smolvlm.INSTRUCTION} <end_of_utterance> Assistant: 1. What time of day is it?\n2."
TEXTS = (*CHECKS, *QUESTIONS, *OPENERS, LISTING, smolvlm.BRIEFLY, "User: yes no Yes No")
ANSWER_TOKENS = 2  # and the end
BOXES = [
    (left / 8, top / 8, left / 8 + 0.5, top / 8 + 0.5) for left in range(5) for top in range(5)
]
HEARD_SECONDS, HEARD_TOKENS = 10, 12


class Workload:
    """`ours` and `stock` yield the name of each stage as they finish it."""

    architecture: Any

    def __init__(self, folder: Path, device: torch.device, options: Mapping[str, Any]) -> None:
        self.model = self.architecture(Part("", {**options, "folder": "."}, folder), device)

    def outputs(self, pixels: Pixels) -> Tensor:
        """Numbers that have passed through every network, to compare between devices."""
        raise NotImplementedError

    def ours(self, pixels: Pixels) -> Iterator[str]:
        raise NotImplementedError

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        raise NotImplementedError

    def pixel_values(self, pixels: Pixels, *sides: int) -> Tensor:
        """Our own resizing serves transformers too."""
        picture: Tensor = self.model.picture(pixels, *sides)
        return picture.permute(2, 0, 1)[None]

    def padded(self, rows: list[list[int]], side: str) -> dict[str, Tensor]:
        ids = pad_sequence(list(map(torch.tensor, rows)), True, -1, side).to(self.model.device)
        return {"input_ids": ids.clamp(min=0), "attention_mask": (ids >= 0).long()}


class Detecting(Workload):
    architecture = Detr

    def outputs(self, pixels: Pixels) -> Tensor:
        return torch.cat(self.model.predict(pixels), 1)

    def ours(self, pixels: Pixels) -> Iterator[str]:
        self.model.detect(pixels, ())
        yield "DETR"

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        model(self.pixel_values(pixels, *self.model.size_for(pixels))).logits.cpu()
        yield "DETR"


class Embedding(Workload):
    architecture = SiglipEmbedder

    def outputs(self, pixels: Pixels) -> Tensor:
        return torch.from_numpy(self.model.embed(pixels, BOXES))

    def ours(self, pixels: Pixels) -> Iterator[str]:
        self.model.embed(pixels, BOXES)
        yield "SigLIP 2"

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        """It gives one vector for the whole picture, and none for the boxes."""
        side = model.config.vision_config.image_size
        model.vision_model(self.pixel_values(pixels, side)).pooler_output.cpu()
        yield "SigLIP 2"


class Answering(Workload):
    architecture = blip.Blip

    def outputs(self, pixels: Pixels) -> Tensor:
        followed = self.model.look(pixels).follow(QUESTIONS[:6], THINGS)
        return torch.cat([logits for _, logits, _ in followed])

    def ours(self, pixels: Pixels) -> Iterator[str]:
        image = self.model.look(pixels)
        yield "BLIP, encode"
        image.affirm(CHECKS)
        yield "BLIP, 12 checks"
        with patch.object(blip, "LONGEST_ANSWER", ANSWER_TOKENS):
            for batch in BATCHES:
                image.answer(batch)
        yield "BLIP, 12 answers"

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        """It encodes the picture anew in each call, and writes no rival answers."""
        picture = self.pixel_values(pixels, self.model.side)

        def generate(questions: list[str], tokens: int) -> None:
            rows = [self.model.tokenizer.encode(question).ids for question in questions]
            model.generate(
                **self.padded(rows, "right"),
                pixel_values=picture.expand(len(rows), -1, -1, -1),
                interpolate_pos_encoding=True,
                max_new_tokens=tokens,
            ).cpu()

        generate(CHECKS, 1)
        yield "BLIP, 12 checks"
        for batch in BATCHES:
            generate(batch, ANSWER_TOKENS + 1)
        yield "BLIP, 12 answers"


class Asking(Workload):
    architecture = smolvlm.SmolVlm

    def outputs(self, pixels: Pixels) -> Tensor:
        return torch.tensor(self.model.look(pixels).rate(QUESTIONS, [THINGS] * 12)).log()

    def ours(self, pixels: Pixels) -> Iterator[str]:
        image = self.model.look(pixels)
        yield "SmolVLM, encode"
        image.ask(OPENERS, 0)
        yield "SmolVLM, 8 questions"

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        side = self.model.side
        picture = [model.config.image_token_id] * (side // 64) ** 2
        rows = [picture + self.model.tokens(f"User: {LISTING} {opener}") for opener in OPENERS]
        model.generate(
            **self.padded(rows, "left"),
            pixel_values=self.pixel_values(pixels, side).expand(len(rows), 1, -1, -1, -1),
            max_new_tokens=smolvlm.LONGEST_ENDING,
            do_sample=True,
            top_k=smolvlm.TOP_K,
        ).cpu()
        yield "SmolVLM, 8 questions"


class Listening(Workload):
    """A piece of the picture stands in for the spectrogram."""

    architecture = Whisper

    def outputs(self, pixels: Pixels) -> Tensor:
        return torch.stack(list(self._logits(pixels)))

    def ours(self, pixels: Pixels) -> Iterator[str]:
        for logits in self._logits(pixels):
            int(logits.argmax())
        yield "Whisper, a sentence"

    def stock(self, model: Any, pixels: Pixels) -> Iterator[str]:
        """It takes no less than 30 seconds."""
        spectrogram = self._spectrogram(pixels, 30).to(model.dtype)
        inputs = {"encoder_outputs": model.model.encoder(spectrogram)}
        token = 0
        for _ in range(HEARD_TOKENS):
            step = model(
                **inputs, decoder_input_ids=torch.tensor([[token]], device=self.model.device)
            )
            token, inputs["past_key_values"] = int(step.logits.argmax()), step.past_key_values
        yield "Whisper, a sentence"

    def _logits(self, pixels: Pixels) -> Iterator[Tensor]:
        memory, past = self.model.encode(self._spectrogram(pixels, HEARD_SECONDS)), None
        for token in range(HEARD_TOKENS):
            logits, past = self.model.decode([token], memory, past)
            yield logits

    def _spectrogram(self, pixels: Pixels, seconds: int) -> Tensor:
        levels = np.resize(pixels, (1, 80, 100 * seconds))
        return torch.tensor(levels, device=self.model.device) / 128 - 1


WORKLOADS = {
    "detr": Detecting,
    "siglip": Embedding,
    "blip": Answering,
    "smolvlm": Asking,
    "whisper": Listening,
}
