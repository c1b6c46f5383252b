"""Whisper's networks. Unlike transformers', the encoder takes less than 30 s."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv1d, gelu, linear

from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.pretrained import Pretrained
from selftalk_ros.models.fast.transformer import BART, Block, CrossAttention, Decoder
from selftalk_ros.models.presets import Part


class Whisper(Pretrained):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        encoder, decoder = weights / "model.encoder", weights / "model.decoder"
        self._convolutions = [
            (encoder.tensor(f"conv{n}.weight"), encoder.tensor(f"conv{n}.bias")) for n in (1, 2)
        ]
        self._frames = encoder.tensor("embed_positions.weight")
        style = replace(BART, heads=config["encoder_attention_heads"], cross_attention=())
        layers = encoder.numbered("layers", config["encoder_layers"])
        self._encoder = [Block(layer, style) for layer in layers]
        self._encoder_norm = encoder.norm("layer_norm", BART.epsilon)

        style, count = (
            replace(BART, heads=config["decoder_attention_heads"]),
            config["decoder_layers"],
        )
        layers = decoder.numbered("layers", count)
        self._recalls = [CrossAttention(each, style.cross_attention, style) for each in layers]
        # The rest takes one token at a time, for which 8 bits are no quicker, and less exact.
        decoder = replace(decoder, dtype=torch.float16, int8=None)
        self._decoder = Decoder(decoder.numbered("layers", count), style)
        self._norm = decoder.norm("layer_norm", BART.epsilon)
        self._words = decoder.tensor("embed_tokens.weight")
        self._positions = decoder.tensor("embed_positions.weight")

    def encode(self, spectrogram: Tensor) -> Tensor:
        """From 1 x bands x frames to the memory that the decoder attends to."""
        states = spectrogram.to(self.dtype)
        for stride, (weight, bias) in enumerate(self._convolutions, 1):
            states = gelu(conv1d(states, weight, bias, stride, padding=1))
        states = states.mT.contiguous() + self._frames[: states.shape[-1]]
        for block in self._encoder:
            states = block(states)
        states = self._encoder_norm(states)
        return torch.stack([each.memorise(states, states) for each in self._recalls])

    def decode(
        self, tokens: Sequence[int], memory: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The logits of the token after these, and the `past` from which to go on."""
        past = memory[..., :0, :].half() if past is None else past
        known = torch.arange(past.shape[-2] + len(tokens), device=self.device)
        new = known[-len(tokens) :]
        states = self._words[list(tokens)] + self._positions[new]
        states, present = self._decoder(states[None], known <= new[:, None], memory, past=past)
        logits = linear(self._norm(states[0, -1:]), self._words)[0].float()
        return logits, torch.cat([past, torch.stack(present)], -2)
