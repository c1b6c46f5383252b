"""Makes layers from a folder of safetensors files, reading one tensor at a time."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.fast.int8 import BLOCK, Int8Linear, Kernel, Layer

_ALL = slice(None)


@dataclass(frozen=True)
class Checkpoint:
    """The tensors whose names begin with `prefix`. `checkpoint / "encoder"` goes a level down."""

    files: dict[str, tuple[Path, Any]]
    """For each tensor, its file and a reader of it, which stays open: opening is the slow part."""
    device: torch.device
    dtype: torch.dtype
    int8: Kernel | None
    prefix: str = ""
    deferred: list[Int8Linear] = field(default_factory=list)
    """The layers made so far that read their weights at their first use, or their `prepare`."""
    lora: Mapping[str, Tensor] = field(default_factory=dict)
    """A low-rank adapter: a layer's weight gains its `lora_B` times its `lora_A`."""

    @staticmethod
    def index(folder: Path) -> dict[str, tuple[Path, Any]]:
        readers = [
            (f, safe_open(f, "pt", backend="pread")) for f in sorted(folder.glob("*.safetensors"))
        ]
        return {name: each for each in readers for name in each[1].offset_keys()}

    @property
    def stored(self) -> torch.dtype:
        """For large tensors that are kept. Beside 8-bit layers, 16 bits are precise enough."""
        return torch.float16 if self.int8 and self.dtype == torch.float32 else self.dtype

    def __truediv__(self, name: str) -> Checkpoint:
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.files

    def numbered(self, name: str, count: int) -> list[Checkpoint]:
        return [self / f"{name}.{number}" for number in range(count)]

    def tensor(self, name: str, dtype: torch.dtype | None = None) -> Tensor:
        return self._read(name).to(self.device, dtype or self.dtype, copy=True)

    def table(self, name: str) -> Layer:
        """Word vectors. For the CPU they stay in their file, of which few pages are ever read."""
        key, dtype = f"{self.prefix}{name}.weight", self.dtype
        with safe_open(self.files[key][0], "pt") as mapped:
            vectors: Tensor = mapped.get_tensor(key)
        if self.device.type != "cpu":
            vectors = vectors.to(self.device, dtype)
        return lambda tokens: vectors[tokens].to(dtype)

    def norm(self, name: str, epsilon: float) -> Layer:
        """A layer norm or, if it has no bias, a root-mean-square norm of states in float32."""
        if f"{name}.bias" not in self:
            gain, dtype = self.tensor(f"{name}.weight", torch.float32), self.dtype
            return lambda states: functional.rms_norm(states, [len(gain)], gain, epsilon).to(dtype)
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return lambda states: functional.layer_norm(states, weight.shape, weight, bias, epsilon)

    def linear(self, *names: str, rows: Tensor | slice = _ALL) -> Layer:
        """One layer that gives the outputs of all the named ones side by side, or these `rows`."""

        def read_weight() -> Tensor:
            weights = [self._read(f"{name}.weight") for name in names]
            return (torch.cat(weights) if len(names) > 1 else weights[0])[rows].flatten(1)

        keys = [f"{self.prefix}{name}.weight" for name in names]
        shapes = [self.files[key][1].get_slice(key).get_shape() for key in keys]
        bias = None
        if f"{names[0]}.bias" in self:  # Whisper's keys have none, beside its queries
            zeros = self.tensor(f"{names[0]}.bias").zero_()
            biases = [f"{name}.bias" for name in names]
            bias = torch.cat([self.tensor(it) if it in self else zeros for it in biases])[rows]
        if self.int8 and math.prod(shapes[0][1:]) % BLOCK == 0:
            self.deferred.append(layer := Int8Linear(self.int8, read_weight, bias))
            return layer
        weight = read_weight().to(self.device, self.dtype, copy=True)
        return partial(functional.linear, weight=weight, bias=bias)

    def with_lora(self, file: Path) -> Checkpoint:
        lora = load_file(file)
        for name in {name.rpartition(".")[0] for name in lora}:
            shape, key = (
                [len(lora[f"{name}.lora_B"]), lora[f"{name}.lora_A"].shape[-1]],
                f"{name}.weight",
            )
            if key not in self or shape != self.files[key][1].get_slice(key).get_shape():
                raise ValueError(f"{file} was trained on another model")
        return replace(self, lora=lora)

    def _read(self, name: str) -> Tensor:
        file, reader = self.files[self.prefix + name]
        try:
            tensor: Tensor = reader.get_tensor(self.prefix + name)
        except (OSError, SafetensorError) as error:
            raise ModelError(f"The weights in {file} cannot be loaded: {error}") from error
        layer = self.prefix + name.removesuffix(".weight")
        if (up := self.lora.get(f"{layer}.lora_B")) is None:
            return tensor
        return tensor.float().addmm(up.float(), self.lora[f"{layer}.lora_A"].float())
