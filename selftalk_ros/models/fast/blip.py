"""BLIP-VQA as an answerer and a checker.

The picture's keys are projected once, for all questions. The questions are read side by side in one
row of tokens, and their rival answers are written so too, each attending to its own tokens.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, pad

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.fast.adapter import Adapter
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.pretrained import Pretrained, side_of
from selftalk_ros.models.fast.transformer import Decoder, Style, as_bias
from selftalk_ros.models.fast.vit import Vit
from selftalk_ros.models.presets import Part

CANDIDATES = 3
HOPELESS = math.log(0.1)  # a rival that falls this far behind a finished answer is not waited for
LONGEST_ANSWER = 12  # tokens
LONGEST_TEXT = 128  # tokens of a question that are read
BATCH = 16  # questions at a time


def _sublayer(name: str) -> list[str]:
    layers = "output.LayerNorm", "self.query", "self.key", "self.value", "output.dense"
    return [f"{name}.{each}" for each in layers]


BERT = Style(
    attention=_sublayer("attention"),
    cross_attention=_sublayer("crossattention"),
    feed_forward=("output.LayerNorm", "intermediate.dense", "output.dense"),
    norm_first=False,
)


class Bert(Decoder):
    """BLIP has two: one reads questions beside a picture, and one writes their answers."""

    def __init__(self, weights: Checkpoint, config: Mapping[str, Any]) -> None:
        layers = weights.numbered("encoder.layer", config["num_hidden_layers"])
        super().__init__(layers, BERT.sized(config))
        self._words = weights.table("embeddings.word_embeddings")
        self._positions = weights.tensor("embeddings.position_embeddings.weight")
        self._norm = weights.norm("embeddings.LayerNorm", config["layer_norm_eps"])

    def embed(self, table: Tensor) -> Tensor:
        return self._norm(self._words(table[0]) + self._positions[table[1]])[None]


class RowToken(NamedTuple):
    id: int
    position: int
    question: int
    rival: int = 0


PADDING = RowToken(0, 0, -1)


class Picture(NamedTuple):
    memory: Tensor
    bias: Tensor
    summary: Tensor


@dataclass(frozen=True)
class Reading:
    """Questions that were encoded against a picture, for the decoder to attend to."""

    memory: Tensor
    owners: Tensor
    """The question that each token of the memory is from."""
    gist: Tensor
    """Questions x 2 x features: each one's mean state, and the picture's summary."""


class Blip(Pretrained):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        vision, text = config["vision_config"], config["text_config"]
        self.start, self.end = text["bos_token_id"], text["sep_token_id"]
        self.side = side_of(part, vision["image_size"], vision["patch_size"])
        self._merge = part.options.get("merge", 0)
        most = (self.side // vision["patch_size"]) ** 2 // (vision["num_hidden_layers"] + 2)
        if self._merge > most:
            raise ModelError(f"{part.file}: blip's merge must be at most {most}.")
        self.yes, self.no = self.tokens("yes no")
        self._vit = Vit(weights / "vision_model", vision, self.side)
        self._encoder = Bert(weights / "text_encoder", text)
        self._decoder = Bert(weights / "text_decoder.bert", text)
        heads = text["num_attention_heads"]
        shape = text["num_hidden_layers"], 1, 2 * heads, 0, text["hidden_size"] // heads
        self.no_past = torch.empty(shape, dtype=self.dtype, device=self.device)
        self._see = self.replayed(self._encode_picture)
        self._read = self.replayed(self._encode_questions)
        self._write = self.replayed(self._decode)
        head = weights / "text_decoder.cls.predictions"
        self._transform = head.linear("transform.dense")
        self._norm = head.norm("transform.LayerNorm", text["layer_norm_eps"])
        self._words, self._bias = head.linear("decoder"), head.tensor("bias", torch.float32)
        if "decoder.bias" in head:  # the same numbers under a second name
            self._bias.zero_()
        self._adapters = [
            Adapter.load(part.folder / file).to(self.device)
            for file in part.options.get("adapters", ())
        ]

    @torch.inference_mode()
    def look(self, pixels: Pixels) -> BlipImage:
        return BlipImage(self, self._see(self.picture(pixels, self.side)))

    def _warm_up(self, pixels: Pixels) -> None:
        image = self.look(pixels)
        for count in (1, BATCH):
            image.answer(["What is next to the big red chair?"] * count)

    def read(self, questions: Sequence[str], picture: Picture) -> Reading:
        row = [
            RowToken(id_, position, number)
            for number, question in enumerate(questions)
            for position, id_ in enumerate(self.tokenizer.encode(question).ids[:LONGEST_TEXT])
        ]
        table = self._table(row, 128)
        states, memory = self._read(table, picture.memory, picture.bias)
        own = table[2] == torch.arange(len(questions), device=self.device)[:, None]
        means = (own / own.sum(1, keepdim=True)).to(self.dtype) @ states
        return Reading(memory, table[2], torch.stack([means, picture.summary.expand_as(means)], 1))

    def write(
        self, row: Sequence[RowToken], reading: Reading, earlier: Sequence[RowToken], past: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each token: the next one's logits, what an adapter reads, and its keys and values.

        `past` holds those of the `earlier` tokens.
        """
        table, before = self._table(row, 64), self._table(earlier, 128)
        past = pad(past, (0, 0, 0, before.shape[1] - len(earlier)))
        *outputs, present = self._write(table, before, past, reading.memory, reading.owners)
        logits, states = (each[: len(row)] for each in outputs)
        thoughts = torch.cat([states[:, None], reading.gist[table[2, : len(row)]]], 1)
        for adapter in self._adapters:
            logits = adapter(thoughts, logits)
        return logits, thoughts, present[..., : len(row), :]

    def _table(self, row: Sequence[RowToken], least: int) -> Tensor:
        """A token's fields x tokens."""
        padding = [PADDING] * (self.padded(len(row), least) - len(row))
        return self.tensor(np.array([*row, *padding], np.int64).reshape(-1, len(PADDING)).T)

    def _encode_picture(self, picture: Tensor) -> Picture:
        patches, bias = self._vit.merging(picture, self._merge)
        return Picture(self._encoder.memorise(patches), bias, patches[0, 0].clone())

    def _encode_questions(
        self, table: Tensor, picture: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        mask = as_bias(table[2, :, None] == table[2], self.dtype)
        states, _ = self._encoder(self._encoder.embed(table), mask, picture, bias)
        return states[0], self._decoder.memorise(states)

    def _decode(
        self, table: Tensor, before: Tensor, past: Tensor, memory: Tensor, owners: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A token sees its question, the start that the rivals share, and its own answer so far."""
        _, position, question, rival = table[..., None]
        _, positions, questions, rivals = torch.cat([before, table], 1)
        seen = (questions == question) & (positions <= position)
        seen &= (rivals == rival) | (positions == 0)
        mask, memory_mask = as_bias(seen, self.dtype), as_bias(owners == question, self.dtype)
        states, present = self._decoder(self._decoder.embed(table), mask, memory, memory_mask, past)
        states = self._norm(gelu(self._transform(states[0])))
        return self._words(states).float().add_(self._bias), states, torch.stack(present)


class BlipImage:
    def __init__(self, blip: Blip, picture: Picture) -> None:
        self._blip = blip
        self._picture = picture

    @torch.inference_mode()
    def answer(self, questions: Sequence[str]) -> list[Answer]:
        return [
            replace(found[0], rivals=tuple(found[1:])) if found else Answer("", 0.0)
            for batch in _batches(questions)
            for found in self._candidates(batch)
        ]

    @torch.inference_mode()
    def affirm(self, questions: Sequence[str]) -> list[float]:
        """For each question, the log-odds of yes against no."""
        blip, odds = self._blip, []
        for batch in _batches(questions):
            logits, _, _ = blip.write(self._starts(batch), self._read(batch), [], blip.no_past)
            odds += (logits[:, blip.yes] - logits[:, blip.no]).tolist()
        return odds

    @torch.inference_mode()
    def follow(self, questions: Sequence[str], answers: Sequence[str]) -> list[tuple[Tensor, ...]]:
        """For training an adapter: each answer's tokens, with logits and thoughts before each."""
        blip = self._blip
        followed: list[tuple[Tensor, ...]] = []
        for batch, texts in zip(_batches(questions), _batches(answers), strict=True):
            spelt = [blip.tokens(text)[:LONGEST_ANSWER] for text in texts]
            row = [
                RowToken(id_, position, number)
                for number, ids in enumerate(spelt)
                for position, id_ in enumerate([blip.start, *ids])
            ]
            logits, thoughts, _ = blip.write(row, self._read(batch), [], blip.no_past)
            wanted = [blip.tensor([*ids, blip.end]) for ids in spelt]
            sizes = list(map(len, wanted))
            followed += zip(wanted, logits.split(sizes), thoughts.split(sizes), strict=True)
        return followed

    def _candidates(self, questions: Sequence[str]) -> list[list[Answer]]:
        """For each question, the likeliest first tokens, each finished greedily; best first.

        An answer that is cut off is left out.
        """
        blip, reading = self._blip, self._read(questions)
        finished: list[list[tuple[float, list[int]]]] = [[] for _ in questions]
        going: dict[RowToken, tuple[float, list[int]]] = {
            start: (0.0, []) for start in self._starts(questions)
        }
        earlier: list[RowToken] = []
        past = blip.no_past
        for position in range(1, LONGEST_ANSWER + 2):
            logits, _, present = blip.write(list(going), reading, earlier, past)
            earlier, past = [*earlier, *going], torch.cat([past, present], -2)
            best = logits.log_softmax(-1).topk(CANDIDATES if position == 1 else 1)
            tips, going = going.items(), {}
            for (tip, (score, text)), gains, ids in zip(
                tips, best.values.tolist(), best.indices.tolist(), strict=True
            ):
                for rival, (gain, id_) in enumerate(zip(gains, ids, strict=True), tip.rival):
                    if id_ == blip.end:
                        finished[tip.question].append((score + gain, text))
                    else:
                        token = RowToken(id_, position, tip.question, rival)
                        going[token] = score + gain, [*text, id_]
            going = {
                tip: (score, text)
                for tip, (score, text) in going.items()
                if all(score >= other + HOPELESS for other, _ in finished[tip.question])
            }
            if not going:
                break
        return [
            [
                Answer(_joined(blip.tokenizer.decode(text)), math.exp(score))
                for score, text in sorted(each, reverse=True)
            ]
            for each in finished
        ]

    def _read(self, questions: Sequence[str]) -> Reading:
        return self._blip.read(questions, self._picture)

    def _starts(self, questions: Sequence[str]) -> list[RowToken]:
        return [RowToken(self._blip.start, 0, number) for number in range(len(questions))]


def _joined(text: str) -> str:
    """The tokenizer sets marks apart: "t - shirt", "10 : 30"."""
    return re.sub(r" ([-':/]) ", r"\1", text)


def _batches(questions: Sequence[str]) -> Iterator[Sequence[str]]:
    return (questions[start : start + BATCH] for start in range(0, len(questions), BATCH))
