"""Many continuations of one prompt, run through a language model as a single packed row.

A branch is named by its path in a tree: (2, 0) continues (2,), which continues the prompt, ().
Each token attends to the earlier tokens on its own path. So the prompt's cache is not repeated
for each branch, and no branch is padded to the length of another.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from selftalk_ros.models.fast.llama import SLOTS, Llama
from selftalk_ros.models.fast.pretrained import Pretrained

Branch: TypeAlias = tuple[int, ...]


class WithLlama(Pretrained):
    llama: Llama
    run: Callable[..., Tensor]
    """The llama's pass, as a graph where there are graphs."""


class Branches:
    """Takes over the model's one cache, so a tree is of no use once another has been made."""

    def __init__(self, model: WithLlama, prompt: Tensor | None = None) -> None:
        self._model = model
        self._length = 0 if prompt is None else prompt.shape[2]
        if prompt is not None:
            model.llama.cache[:, :, : self._length] = prompt
        self._paths: dict[Branch, list[int]] = {(): list(range(self._length))}

    def extend(self, tokens: Mapping[Branch, Sequence[int]]) -> dict[Branch, Tensor]:
        """Appends tokens to branches, parents first. Returns the states of each one's tokens."""
        row = self._model.tensor([token for more in tokens.values() for token in more])
        return self.read(self._model.llama.embed(row), {b: len(t) for b, t in tokens.items()})

    def read(self, vectors: Tensor, counts: Mapping[Branch, int]) -> dict[Branch, Tensor]:
        """The same for token vectors, of which each branch takes so many."""
        model, first, count = self._model, self._length, len(vectors)
        self._length += count
        rows, width = model.padded(count, 32), min(model.padded(self._length, 256), SLOTS)
        # Rows of padding see nothing, and are written to the last slot, which nobody sees.
        seen = np.zeros((rows, width), bool)
        positions, slots = np.zeros(rows, np.int64), np.full(rows, SLOTS - 1)
        row = 0
        for branch, more in counts.items():
            path = self._paths.setdefault(branch, self._paths[branch[:-1]].copy())
            for _ in range(more):
                positions[row], slots[row] = len(path), first + row
                path.append(first + row)
                seen[row, path] = True
                row += 1
        # A masked slot is still multiplied, so it must hold no NaN.
        model.llama.cache[:, :, self._length : width].zero_()
        places = model.tensor(np.stack([positions, slots]))
        states = model.run(pad(vectors, (0, 0, 0, rows - count)), *places, model.tensor(seen))
        return dict(zip(counts, states[:count].split(list(counts.values())), strict=True))

    def begin(self, starts: Sequence[Sequence[int]]) -> Tensor:
        """Each start's last state. Tokens with which several of them begin are read once."""
        states = self.extend(
            {tuple(s[: i + 1]): s[i : i + 1] for s in starts for i in range(len(s))}
        )
        return torch.cat([states[tuple(start)] for start in starts])

    def as_prompt(self) -> Tensor:
        """The keys and values of the tree's root, for other trees to start from."""
        return self._model.llama.cache[:, :, : len(self._paths[()])].clone()
