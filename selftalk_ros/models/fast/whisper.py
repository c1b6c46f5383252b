"""Whisper's encoder and decoder. Unlike transformers', the encoder takes less than 30 s."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv1d, gelu, linear

from selftalk_ros.models.fast.attention import attend, split_heads
from selftalk_ros.models.fast.checkpoint import Checkpoint, Layer

_EPSILON = 1e-5


class Encoder:
    def __init__(self, model: Checkpoint, config: Mapping[str, Any]) -> None:
        weights = model / "encoder"
        self._convolutions = [
            (weights.tensor(f"conv{n}.weight"), weights.tensor(f"conv{n}.bias")) for n in (1, 2)
        ]
        self._positions = weights.tensor("embed_positions.weight")
        self._blocks = [
            _Block(weights / f"layers.{number}", config["encoder_attention_heads"])
            for number in range(config["encoder_layers"])
        ]
        self._norm = weights.norm("layer_norm", _EPSILON)
        heads = config["decoder_attention_heads"]
        self._recalls = [
            _keys_and_values(model / f"decoder.layers.{number}.encoder_attn", heads)
            for number in range(config["decoder_layers"])
        ]

    def __call__(self, spectrogram: Tensor) -> list[Tensor]:
        """From 1 x bands x frames to the keys and values that each decoder layer attends to."""
        states = spectrogram.to(self._positions.dtype)
        for stride, (weight, bias) in enumerate(self._convolutions, 1):
            states = gelu(conv1d(states, weight, bias, stride, padding=1))
        states = states.mT.contiguous() + self._positions[: states.shape[-1]]
        for block in self._blocks:
            states = block.feed_forward(block.attend(states, block.memorise(states)))
        states = self._norm(states)
        return [recall(states) for recall in self._recalls]


class Decoder:
    def __init__(self, model: Checkpoint, config: Mapping[str, Any]) -> None:
        weights, heads = model / "decoder", config["decoder_attention_heads"]
        layers = [weights / f"layers.{number}" for number in range(config["decoder_layers"])]
        self._words = weights.tensor("embed_tokens.weight")
        self._positions = weights.tensor("embed_positions.weight")
        self._blocks = [_Block(layer, heads) for layer in layers]
        self._crossings = [_Attention(layer, "encoder_attn", heads) for layer in layers]
        self._norm = weights.norm("layer_norm", _EPSILON)

    def __call__(self, token: int, memory: list[Tensor], past: list[Tensor]) -> Tensor:
        """Takes one token. `past` is empty at first, and gets each layer's keys and values."""
        position = past[0].shape[-2] if past else 0
        states = (self._words[token] + self._positions[position])[None, None]
        for number, (block, crossing) in enumerate(zip(self._blocks, self._crossings, strict=True)):
            own = torch.cat([*past[number : number + 1], block.memorise(states)], -2)
            past[number : number + 1] = [own]
            states = block.feed_forward(crossing(block.attend(states, own), memory[number]))
        return self._norm(states)[0]

    def logits(self, state: Tensor) -> Tensor:
        return linear(state, self._words)[0]


def _keys_and_values(attention: Checkpoint, heads: int) -> Layer:
    key, value = attention.linear("k_proj"), attention.linear("v_proj")
    return lambda states: torch.stack([split_heads(each(states), heads) for each in (key, value)])


class _Attention:
    def __init__(self, layer: Checkpoint, name: str, heads: int) -> None:
        self._heads = heads
        self.norm = layer.norm(f"{name}_layer_norm", _EPSILON)
        self._query, self._merge = layer.linear(f"{name}.q_proj"), layer.linear(f"{name}.out_proj")

    def __call__(self, states: Tensor, memory: Tensor) -> Tensor:
        queries = split_heads(self._query(self.norm(states)), self._heads).to(memory.dtype)
        return states + self._merge(attend(queries, memory[0], memory[1]).to(states.dtype))


class _Block:
    def __init__(self, weights: Checkpoint, heads: int) -> None:
        self.attend = _Attention(weights, "self_attn", heads)
        self._project = _keys_and_values(weights / "self_attn", heads)
        self._norm = weights.norm("final_layer_norm", _EPSILON)
        self._up, self._down = weights.linear("fc1"), weights.linear("fc2")

    def memorise(self, states: Tensor) -> Tensor:
        return self._project(self.attend.norm(states))

    def feed_forward(self, states: Tensor) -> Tensor:
        return states + self._down(gelu(self._up(self._norm(states))))
