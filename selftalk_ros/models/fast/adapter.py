"""A small network that bends BLIP's answers towards what people have taught it."""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import normalize

FORMAT = "1"


class Adapter(nn.Module):
    """One hidden layer, from what BLIP has in mind to a change in the logits of some tokens.

    A unit that does not fire changes nothing, so unrelated questions keep their answers.
    """

    tokens: Tensor

    def __init__(self, features: int, units: int, tokens: int) -> None:
        super().__init__()
        self.register_buffer("tokens", torch.zeros(tokens, dtype=torch.long))
        self.hidden = nn.Linear(features, units)
        self.output = nn.Linear(units, tokens, bias=False)

    @staticmethod
    def directions(thoughts: Tensor) -> Tensor:
        """From ... x parts x features to unit vectors, in which every part counts the same."""
        return normalize(normalize(thoughts.float(), dim=-1).flatten(-2), dim=-1)

    def change(self, thoughts: Tensor) -> Tensor:
        changes: Tensor = self.output(self.hidden(self.directions(thoughts)).relu())
        return changes

    def forward(self, thoughts: Tensor, logits: Tensor) -> Tensor:
        return logits.index_add(-1, self.tokens, self.change(thoughts))

    def save(self, file: Path) -> None:
        # Not save_file, whose files only their owner may read: the node may run as another user.
        file.write_bytes(save(self.state_dict(), {"format": FORMAT}))

    @classmethod
    def load(cls, file: Path) -> Adapter:
        with safe_open(file, "pt") as opened:
            if (found := (opened.metadata() or {}).get("format")) != FORMAT:
                raise ValueError(f"{file} has format {found}, and this release reads {FORMAT}")
        tensors = load_file(file)
        units, features = tensors["hidden.weight"].shape
        adapter = cls(features, units, len(tensors["tokens"]))
        adapter.load_state_dict(tensors)
        return adapter
