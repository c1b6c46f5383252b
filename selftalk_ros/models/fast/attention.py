"""Attention over tensors shaped batch x heads x tokens x features."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

MOST_SCORES = 800_000
HIDDEN = -30_000.0  # within float16


def split_heads(states: Tensor, heads: int) -> Tensor:
    return torch.unflatten(states, -1, (heads, -1)).transpose(-3, -2)


def as_bias(visible: Tensor, dtype: torch.dtype) -> Tensor:
    """A mask to add to the scores. It is finite, so that padding that sees nothing is no NaN."""
    return torch.where(visible, 0.0, HIDDEN).to(dtype)


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    """Returns batch x tokens x features, with the heads joined again."""
    if mask is None and queries.is_cpu and queries.dtype == torch.bfloat16:
        # torch's fused kernel is half as fast here. A few heads at a time stay in the CPU's cache.
        scaled = queries * queries.shape[-1] ** -0.5
        at_a_time = max(1, MOST_SCORES // (queries.shape[2] * keys.shape[2]))
        groups = zip(*(each.split(at_a_time, 1) for each in (scaled, keys, values)), strict=True)
        mixed = torch.cat([(q @ k.mT).softmax(-1) @ v for q, k, v in groups], 1)
    else:
        mixed = scaled_dot_product_attention(queries, keys, values, mask)
    return mixed.transpose(-3, -2).flatten(-2)
