"""Linear layers with 8-bit weights and inputs, for the CPU.

A few channels of a transformer's activations are far larger than the rest, and would use up all
eight bits. So inputs and weights are both turned by a Hadamard matrix, which leaves their product
alone and spreads such a channel over its neighbours. Each row then gets a scale of its own.
"""

from __future__ import annotations

import platform
import threading
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from selftalk_ros.models.sharing import POOL

BLOCK = 64  # channels that are mixed
WEIGHTS_AT_A_TIME = 100_000  # so that their float copy stays in the CPU's cache

# Quantised tensors are deprecated. In a torch without them, `for_this_cpu` chooses otherwise.
warnings.filterwarnings("ignore", r"torch\.quantize_per_tensor.*deprecated")


@cache
def _hadamard(dtype: torch.dtype) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < BLOCK:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
    return matrix.div(BLOCK**0.5).to(dtype)


def _turned(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """The turned rows in steps that bring each within plus and minus `largest`, and the steps."""
    turned = (rows.reshape(-1, BLOCK) @ _hadamard(rows.dtype)).view(-1, rows.shape[-1])
    steps = turned.abs().amax(1, keepdim=True).div_(largest).clamp_(min=1e-12)
    return turned.div_(steps), steps


def _quantised(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    whole, steps = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
    at_a_time = max(1, WEIGHTS_AT_A_TIME // weight.shape[1])
    for start in range(0, len(weight), at_a_time):
        rows = slice(start, start + at_a_time)
        turned, step = _turned(weight[rows].float(), largest)
        whole[rows], steps[rows] = turned.round_(), step[:, 0]
    return whole, steps


class Int8Linear:
    """Converting the weights is most of a model's loading, so it waits until they are needed."""

    def __init__(self, read_weight: Callable[[], Tensor], bias: Tensor | None) -> None:
        self._read_weight, self._bias = read_weight, bias
        self._packed: Any = None
        self._packing = threading.Lock()

    @torch.inference_mode()
    def prepare(self) -> None:
        with self._packing:
            if self._packed is None:
                self._packed = self._pack(self._read_weight())

    def __call__(self, inputs: Tensor) -> Tensor:
        if self._packed is None:
            self.prepare()
        # Not 127: a step in bfloat16 may be a little short.
        rows, steps = _turned(inputs, 126)
        outputs = self._multiply(rows)
        if self._bias is None:
            outputs *= steps
        else:
            torch.addcmul(self._bias, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)

    def _pack(self, weight: Tensor) -> Any:
        raise NotImplementedError

    def _multiply(self, rows: Tensor) -> Tensor:
        raise NotImplementedError


class OneDnnLinear(Int8Linear):
    """For x86 with VNNI. These are the operators that torch's own compiler emits."""

    def _pack(self, weight: Tensor) -> Any:
        self._compiles = has_vnni()
        whole, steps = _quantised(weight, 127 if has_vnni() else FbgemmLinear.largest)
        zeros = torch.zeros(len(weight), dtype=torch.long)
        return torch.ops.onednn.qlinear_prepack(whole, None), steps, zeros

    def _multiply(self, rows: Tensor) -> Tensor:
        # With VNNI, kernels are compiled for each number of rows, and kept: megabytes each time.
        count = len(rows)
        extra = -count % (4 if count <= 24 else 8 if count <= 48 else 16)
        if extra and count <= 512 and self._compiles:
            rows = pad(rows, (0, 0, 0, extra))
        # Unsigned, because oneDNN has only its slow reference kernel for signed rows here.
        # By way of int16, because the direct cast is not vectorised.
        unsigned = rows.round_().add_(128).to(torch.int16).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, *self._packed, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        return outputs[:count]


class _EngineLinear(Int8Linear):
    """On one of torch's quantised engines, which round the rows themselves."""

    engine: str
    largest: int

    def _pack(self, weight: Tensor) -> Any:
        whole, steps = _quantised(weight, self.largest)
        torch.backends.quantized.engine = self.engine
        quantised = torch._make_per_channel_quantized_tensor(
            whole, steps.double(), torch.zeros(len(weight), dtype=torch.long), 0
        )
        return torch.ops.quantized.linear_prepack(quantised, None)

    def _multiply(self, rows: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.quantized.linear_dynamic(rows.float(), self._packed)
        return outputs.to(rows.dtype)


class FbgemmLinear(_EngineLinear):
    """For plain AVX2, where oneDNN rearranges the weights at every call."""

    engine = "fbgemm"
    largest = 63  # pairs of products are added in 16 bits, which 8-bit weights would overflow

    def _pack(self, weight: Tensor) -> Any:
        """FBGEMM pads rows to a multiple of 512, which would nearly double SmolVLM's of 576.

        So a last block on its own stays out, in 16 bits.
        """
        if weight.shape[1] % 512 != BLOCK or weight.shape[1] == BLOCK:
            self._tail = None
            return super()._pack(weight)
        self._tail = (weight[:, -BLOCK:].float() @ _hadamard(torch.float32)).half()
        return super()._pack(weight[:, :-BLOCK])

    def _multiply(self, rows: Tensor) -> Tensor:
        if self._tail is None:
            return super()._multiply(rows)
        return super()._multiply(rows[:, :-BLOCK]).addmm_(rows[:, -BLOCK:], self._tail.to(rows).T)


class QnnpackLinear(_EngineLinear):
    """For Arm."""

    engine, largest = "qnnpack", 127

    def _multiply(self, rows: Tensor) -> Tensor:
        with POOL:
            return super()._multiply(rows)


def for_many_rows(kind: type[Int8Linear] | None) -> type[Int8Linear] | None:
    """For a picture's patches, over which oneDNN's rearranging is spread.

    It is then as quick as FBGEMM, which pads each row of weights to a multiple of 512.
    """
    return OneDnnLinear if kind is FbgemmLinear and torch.backends.mkldnn.is_available() else kind


def has_vnni() -> bool:
    """Whether the CPU has the instructions for 8-bit dot products, in AVX-512 or beside AVX2."""
    # An older torch can be asked only about the first kind.
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(torch.cpu._is_vnni_supported() or capabilities.get("avx_vnni"))


def for_this_cpu() -> type[Int8Linear] | None:
    """None where this build of torch has no fast 8-bit product."""
    usable = hasattr(torch, "_make_per_channel_quantized_tensor")
    engines = torch.backends.quantized.supported_engines if usable else []
    if platform.machine() not in ("x86_64", "AMD64"):
        return QnnpackLinear if QnnpackLinear.engine in engines else None
    if not torch.cpu._is_avx2_supported():
        return None
    if FbgemmLinear.engine in engines and not has_vnni():
        return FbgemmLinear
    return OneDnnLinear if torch.backends.mkldnn.is_available() else None
