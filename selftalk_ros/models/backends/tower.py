"""Keeps a model's vision tower from encoding one picture for each row of each batch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

Seen: TypeAlias = tuple[list[Any], Any]
"""A tower's inputs for one picture, and its output."""


@contextmanager
def encoding_once(tower: nn.Module, rows: int, seen: list[Seen]) -> Iterator[None]:
    """While this lasts, inputs that repeat `rows` times are encoded once and kept in `seen`.

    Towers take a batch of pictures, or their patches end to end. Either way the first dimension of
    every input and output repeats with the picture. A call where it does not is passed on whole.
    """
    forward = tower.forward

    def repeats(tensor: Tensor) -> bool:
        if not tensor.dim() or len(tensor) % rows:
            return False
        blocks = tensor.unflatten(0, (rows, -1))
        return bool((blocks == blocks[0]).all())

    def once(*args: Any, **kwargs: Any) -> Any:
        if not all(repeats(x) for x in tree_leaves((args, kwargs)) if isinstance(x, Tensor)):
            return forward(*args, **kwargs)
        args, kwargs = tree_map_only(Tensor, lambda x: x[: len(x) // rows].clone(), (args, kwargs))
        inputs = tree_leaves((args, kwargs))
        if not seen or not _same(seen[0][0], inputs):
            seen[:] = [(inputs, forward(*args, **kwargs))]
        return tree_map_only(Tensor, lambda x: torch.cat([x] * rows), seen[0][1])

    tower.forward = once
    try:
        yield
    finally:
        del tower.forward


def _same(these: list[Any], those: list[Any]) -> bool:
    return len(these) == len(those) and all(
        type(a) is type(b) and (torch.equal(a, b) if isinstance(a, Tensor) else a == b)
        for a, b in zip(these, those, strict=True)
    )
