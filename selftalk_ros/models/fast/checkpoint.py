"""Makes layers from a folder of safetensors files, reading one tensor at a time."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.fast.int8 import BLOCK, Int8Linear

Layer: TypeAlias = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Checkpoint:
    """The tensors whose names begin with `prefix`. `checkpoint / "encoder"` goes a level down."""

    files: dict[str, Path]
    device: torch.device
    dtype: torch.dtype
    int8: type[Int8Linear] | None
    prefix: str = ""
    deferred: list[Int8Linear] = field(default_factory=list)
    """The layers made so far that read their weights at their first use, or their `prepare`."""
    readers: dict[Path, Any] = field(default_factory=dict)

    @staticmethod
    def index(folder: Path) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for file in sorted(folder.glob("*.safetensors")):
            with safe_open(file, "pt") as opened:
                files |= dict.fromkeys(opened.keys(), file)
        return files

    @property
    def stored(self) -> torch.dtype:
        """For large tensors that are kept. Beside 8-bit layers, 16 bits are precise enough."""
        return torch.float16 if self.int8 and self.dtype == torch.float32 else self.dtype

    def __truediv__(self, name: str) -> Checkpoint:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.files

    def tensor(self, name: str, dtype: torch.dtype | None = None) -> Tensor:
        tensor: Tensor = self._reader(name).get_tensor(self.prefix + name)
        return tensor.to(self.device, dtype or self.dtype, copy=True)

    def table(self, name: str) -> Layer:
        """Word vectors. For the CPU they stay in their file, of which few pages are ever read."""
        vectors = self.mapped(f"{name}.weight")
        if self.device.type != "cpu":
            vectors = vectors.to(self.device, self.dtype)
        dtype = self.dtype
        return lambda tokens: vectors[tokens].to(dtype)

    def norm(self, name: str, epsilon: float) -> Layer:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return lambda states: functional.layer_norm(states, weight.shape, weight, bias, epsilon)

    def linear(self, *names: str, rows: Tensor | None = None) -> Layer:
        """One layer that gives the outputs of all the named ones side by side, or these `rows`."""
        wanted = slice(None) if rows is None else rows.cpu()

        def joined(each: list[Tensor]) -> Tensor:
            return (torch.cat(each) if len(each) > 1 else each[0])[wanted]

        def read_weight() -> Tensor:
            return joined([self.mapped(f"{name}.weight") for name in names]).flatten(1)

        biased = f"{names[0]}.bias" in self
        bias = joined([self.tensor(f"{name}.bias") for name in names]) if biased else None
        widths = [math.prod(self._shape(f"{name}.weight")[1:]) for name in names]
        if self.int8 and widths[0] % BLOCK == 0:
            self.deferred.append(layer := self.int8(read_weight, bias))
            return layer
        weight = read_weight().to(self.device, self.dtype, copy=True)
        return partial(functional.linear, weight=weight, bias=bias)

    def _shape(self, name: str) -> list[int]:
        return list(self._reader(name).get_slice(self.prefix + name).get_shape())

    def _reader(self, name: str) -> Any:
        """It stays open: reading a file's index takes far longer than reading a small tensor."""
        if (file := self.files[self.prefix + name]) not in self.readers:
            self.readers[file] = safe_open(file, "pt", backend="pread")
        return self.readers[file]

    def mapped(self, name: str) -> Tensor:
        """The file is opened anew, as all that was read of it stays in memory while it is open."""
        file = self.files[self.prefix + name]
        try:
            with safe_open(file, "pt") as opened:
                tensor: Tensor = opened.get_tensor(self.prefix + name)
        except (OSError, SafetensorError) as error:
            raise ModelError(f"The weights in {file} cannot be loaded: {error}") from error
        return tensor
