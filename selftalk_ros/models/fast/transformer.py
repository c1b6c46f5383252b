"""The one transformer block of all the default models. A `Style` says how each of them builds it.

Heads are shaped batch x heads x tokens x features. Keys and values are kept together, as one
tensor with twice the heads.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.int8 import Layer
from selftalk_ros.models.interruption import give_way

MOST_SCORES = 800_000
HIDDEN = -30_000.0  # within float16


@dataclass(frozen=True)
class Style:
    """A sublayer is given by a checkpoint's names for its norm, its inputs and its output."""

    attention: Sequence[str]
    feed_forward: Sequence[str]
    cross_attention: Sequence[str] = ()
    norm_first: bool = True
    activation: Layer = torch.ops.aten.gelu_
    heads: int = 0
    epsilon: float = 1e-5

    def sized(self, config: Mapping[str, Any]) -> Style:
        return replace(self, heads=config["num_attention_heads"], epsilon=config["layer_norm_eps"])


def projections(norm: str, attention: str, output: str = "out_proj") -> list[str]:
    """The names that most of transformers' models give to an attention sublayer."""
    return [norm, *(f"{attention}.{each}" for each in ("q_proj", "k_proj", "v_proj", output))]


BART = Style(  # whose names DETR and Whisper have
    attention=projections("self_attn_layer_norm", "self_attn"),
    cross_attention=projections("encoder_attn_layer_norm", "encoder_attn"),
    feed_forward=("final_layer_norm", "fc1", "fc2"),
)


def as_bias(visible: Tensor, dtype: torch.dtype) -> Tensor:
    """A mask to add to the scores. It is finite, so that padding that sees nothing is no NaN."""
    return torch.where(visible, 0.0, HIDDEN).to(dtype)


def split_heads(states: Tensor, heads: int) -> Tensor:
    return torch.unflatten(states, -1, (heads, -1)).transpose(-3, -2)


def attend(queries: Tensor, memory: Tensor, mask: Tensor | None) -> Tensor:
    """Returns batch x tokens x features, with the heads joined again."""
    given = queries.dtype  # if only one side is in float16, the other's type is the quicker
    queries = queries.to(memory.dtype if given == torch.float16 else given)
    keys, values = memory.to(queries.dtype).chunk(2, 1)
    if mask is None and queries.is_cpu and queries.dtype == torch.bfloat16:
        # torch's fused kernel is half as fast here. A few heads at a time stay in the CPU's cache.
        scaled = queries * queries.shape[-1] ** -0.5
        at_a_time = max(1, MOST_SCORES // (queries.shape[2] * keys.shape[2]))
        groups = zip(*(each.split(at_a_time, 1) for each in (scaled, keys, values)), strict=True)
        mixed = torch.cat([(q @ k.mT).softmax(-1) @ v for q, k, v in groups], 1)
    else:
        mixed = scaled_dot_product_attention(queries, keys, values, mask)
    return mixed.transpose(-3, -2).flatten(-2).to(given)


class Sublayer:
    """A residual branch. Its work lies between `enter` and `leave`."""

    def __init__(self, weights: Checkpoint, names: Sequence[str], style: Style) -> None:
        norm, *inputs, output = names
        self.style, self._norm = style, weights.norm(norm, style.epsilon)
        self._inputs, self._output = weights.linear(*inputs), weights.linear(output)

    def enter(self, states: Tensor) -> Tensor:
        if states.is_cpu:  # a GPU's pass is short, and may be being captured as a graph
            give_way()
        return self._inputs(self._norm(states) if self.style.norm_first else states)

    def leave(self, states: Tensor, results: Tensor) -> Tensor:
        states = states + self._output(results)
        return states if self.style.norm_first else self._norm(states)


class FeedForward(Sublayer):
    def __call__(self, states: Tensor) -> Tensor:
        return self.leave(states, self.style.activation(self.enter(states)))


class SelfAttention(Sublayer):
    def __call__(
        self, states: Tensor, mask: Tensor | None = None, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the tokens' keys and values. `past` has those of earlier tokens."""
        heads = self.style.heads
        queries, own = split_heads(self.enter(states), 3 * heads).split([heads, 2 * heads], 1)
        seen = own if past is None else torch.cat([past, own], 2)
        return self.leave(states, attend(queries, seen, mask)), own


class CrossAttention(Sublayer):
    """Attends to a memory, whose keys and values are projected once for all later calls."""

    def __init__(self, weights: Checkpoint, names: Sequence[str], style: Style) -> None:
        norm, query, key, value, output = names
        super().__init__(weights, (norm, query, output), style)
        self._key, self._value = weights.linear(key), weights.linear(value)

    def memorise(self, keys: Tensor, values: Tensor) -> Tensor:
        both = self._key(keys), self._value(values)
        return torch.cat([split_heads(each, self.style.heads) for each in both], 1)

    def __call__(
        self,
        states: Tensor,
        memory: Tensor,
        mask: Tensor | None = None,
        places: Tensor | None = None,
    ) -> Tensor:
        """`places` are position vectors for the queries alone."""
        queries = self.enter(states if places is None else states + places)
        return self.leave(states, attend(split_heads(queries, self.style.heads), memory, mask))


class Block:
    def __init__(self, weights: Checkpoint, style: Style) -> None:
        self.attend = SelfAttention(weights, style.attention, style)
        if style.cross_attention:
            self.cross_attend = CrossAttention(weights, style.cross_attention, style)
        self.feed_forward = FeedForward(weights, style.feed_forward, style)

    def __call__(self, states: Tensor) -> Tensor:
        """As an encoder's block, in which every token sees all."""
        return self.feed_forward(self.attend(states)[0])


class Decoder:
    """Blocks that attend to a memory. Keys and values have one more dimension, the layer."""

    def __init__(self, layers: Sequence[Checkpoint], style: Style) -> None:
        self._blocks, self._stored = [Block(each, style) for each in layers], layers[0].stored

    def memorise(self, states: Tensor) -> Tensor:
        layers = (block.cross_attend.memorise(states, states) for block in self._blocks)
        return torch.stack([each.to(self._stored) for each in layers])

    def __call__(
        self,
        states: Tensor,
        mask: Tensor | None,
        memory: Tensor,
        memory_mask: Tensor | None = None,
        past: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """The new states, and each layer's keys and values. In `mask`, the `past` comes first."""
        present = []
        for number, block in enumerate(self._blocks):
            states, own = block.attend(states, mask, None if past is None else past[number])
            states = block.feed_forward(block.cross_attend(states, memory[number], memory_mask))
            present.append(own)
        return states, present
