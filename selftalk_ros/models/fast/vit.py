"""The vision transformer of BLIP, SmolVLM and SigLIP."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate, normalize

from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.int8 import for_many_rows
from selftalk_ros.models.fast.transformer import Block, Style, projections

# SmolVLM and SigLIP were trained with GELU's tanh form, which is within 0.001 of ours and slower.
SIGLIP = Style(projections("layer_norm1", "self_attn"), ("layer_norm2", "mlp.fc1", "mlp.fc2"))
BLIP = replace(SIGLIP, attention=("layer_norm1", "self_attn.qkv", "self_attn.projection"))


class Vit:
    def __init__(self, weights: Checkpoint, config: Mapping[str, Any], side: int = 0) -> None:
        """It takes pictures of the side that it was trained on, and of this `side`, in pixels."""
        weights = replace(weights, int8=for_many_rows(weights.int8))
        self._patch = config["patch_size"]
        inputs = weights / "embeddings"
        self._embed = replace(inputs, int8=None).linear("patch_embedding")
        if "class_embedding" in inputs:
            style, self._summary = BLIP, inputs.tensor("class_embedding")
            positions, resize = inputs.tensor("position_embedding")[0], _interpolated
        else:
            positions, resize = inputs.tensor("position_embedding.weight"), _sampled
            style, self._summary = SIGLIP, positions[None, :0]
        own, grid = positions.tensor_split([self._summary.shape[1]])
        grid = grid.unflatten(0, (math.isqrt(len(grid)), -1))
        grids = [grid, resize(grid, side // self._patch)] if side else [grid]
        self._positions = {len(each): torch.cat([own, each.flatten(0, 1)]) for each in grids[::-1]}
        layers = weights.numbered("encoder.layers", config["num_hidden_layers"])
        self._blocks = [Block(each, style.sized(config)) for each in layers]
        self._norm = weights.norm("post_layernorm", config["layer_norm_eps"])

    def __call__(self, picture: Tensor) -> Tensor:
        """From side x side x 3 to 1 x patches x features."""
        states = self._embedded(picture)
        for block in self._blocks:
            states = block(states)
        return self._norm(states)

    def merging(self, picture: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The same, but each layer joins so many tokens to their likes: "Token Merging" (ToMe).

        The bias that it also returns makes attention count a token for all the patches in it.
        """
        if not count:
            states = self(picture)
            return states, states.new_zeros(states.shape[:2])
        states = self._embedded(picture)
        sizes = torch.ones_like(states[0, :, :1], dtype=torch.float32)
        for block in self._blocks:
            states, memory = block.attend(states, sizes.log().T.to(states.dtype))
            states, sizes = _merged(states, sizes, memory[0].chunk(2)[0].mean(0), count)
            states = block.feed_forward(states)
        return self._norm(states), sizes.log().T.to(states.dtype)

    def _embedded(self, picture: Tensor) -> Tensor:
        patches = picture.unfold(0, self._patch, self._patch).unfold(1, self._patch, self._patch)
        states = self._embed(patches.flatten(2).flatten(0, 1)[None])
        return torch.cat([self._summary, states], 1) + self._positions[len(patches)]


def _merged(states: Tensor, sizes: Tensor, keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The even tokens that are most like an odd one join it. The first, the summary, stays."""
    keys = normalize(keys.float(), dim=1)
    likeness, partners = (keys[2::2] @ keys[1::2].T).max(1)
    order = likeness.argsort(descending=True, stable=True)
    joining, staying = order[:count], order[count:].sort().values
    sums = torch.cat([states[0] * sizes, sizes], 1)
    even, odd = sums[2::2], sums[1::2]
    sums = torch.cat([sums[:1], even[staying], odd.index_add(0, partners[joining], even[joining])])
    return (sums[None, :, :-1] / sums[:, -1:]).to(states.dtype), sums[:, -1:]


def _interpolated(grid: Tensor, across: int) -> Tensor:
    """BLIP's position vectors for another number of patches."""
    planes = interpolate(grid.permute(2, 0, 1)[None].float(), (across, across), mode="bicubic")
    resized: Tensor = planes[0].permute(1, 2, 0).to(grid.dtype)
    return resized


def _sampled(grid: Tensor, across: int) -> Tensor:
    """SmolVLM's: each patch takes the vector of the place where its corner lies."""
    places = torch.arange(across) * len(grid) // across
    return grid[places][:, places]
