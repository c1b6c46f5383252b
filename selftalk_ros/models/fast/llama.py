"""SmolVLM's language model, with a cache that is allocated once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention, silu

from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.transformer import Block, Style, as_bias, projections

SLOTS = 1024  # tokens that the cache holds
STYLE = Style(
    attention=projections("input_layernorm", "self_attn", "o_proj"),
    feed_forward=("post_attention_layernorm", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"),
    activation=lambda both: silu(both.chunk(2, 1)[0]).mul_(both.chunk(2, 1)[1]),
)


class Llama:
    def __init__(self, weights: Checkpoint, config: Mapping[str, Any]) -> None:
        self.embed = weights.table("embed_tokens")
        self._heads, self._shared = config["num_attention_heads"], config["num_key_value_heads"]
        style = replace(STYLE, epsilon=config["rms_norm_eps"])
        layers = weights.numbered("layers", config["num_hidden_layers"])
        self._blocks = [Block(each, style) for each in layers]
        self._norm = weights.norm("norm", style.epsilon)
        size = config["hidden_size"] // self._heads
        shape = len(self._blocks), 2 * self._shared, SLOTS, size
        self.cache = torch.empty(shape, dtype=weights.dtype, device=weights.device)
        """Layers x keys' heads and then values' x slots x features. Unused slots take no RAM."""
        base = config.get("rope_parameters", config)["rope_theta"]
        rates = base ** -(torch.arange(0, size, 2) / size)
        angles = torch.arange(SLOTS)[:, None] * rates
        self._cos = torch.cat([angles.cos(), angles.cos()], 1).to(self.cache)
        self._sin = torch.cat([-angles.sin(), angles.sin()], 1).to(self.cache)

    def __call__(self, inputs: Tensor, positions: Tensor, slots: Tensor, mask: Tensor) -> Tensor:
        """Runs token vectors, which go into `slots` and see the slots that `mask` allows."""
        count, seen = mask.shape
        cos, sin = self._cos[positions], self._sin[positions]
        # The heads that share their keys are run as one head with more tokens.
        bias = as_bias(mask, cos.dtype).repeat(self._heads // self._shared, 1)
        # The sum stays in float32: a few of its channels pass what float16 can hold.
        states = inputs.float()
        for block, cache in zip(self._blocks, self.cache, strict=True):
            heads = block.attend.enter(states)
            heads = heads.view(count, self._heads + 2 * self._shared, -1).transpose(0, 1)
            turning = heads[: -self._shared]
            torch.addcmul(turning * cos, turning.roll(cos.shape[1] // 2, -1), sin, out=turning)
            cache.index_copy_(1, slots, heads[self._heads :])
            queries = heads[: self._heads].reshape(1, self._shared, len(bias), -1)
            keys, values = cache[None, :, :seen].chunk(2, 1)
            mixed = scaled_dot_product_attention(queries, keys, values, bias)
            mixed = mixed.reshape(self._heads, count, -1).transpose(0, 1).flatten(1)
            states = block.feed_forward(block.attend.leave(states, mixed))
        return self._norm(states)
