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
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import pad

from selftalk_ros.models.device import held_to_avx2
from selftalk_ros.models.sharing import POOL

Layer: TypeAlias = Callable[[Tensor], Tensor]
Kernel: TypeAlias = Callable[[Tensor], Layer]
"""Packs a weight for one kind of CPU. What it returns multiplies turned rows by that weight."""

BLOCK = 64  # channels that are mixed
LARGEST_IN_AVX2 = 63  # it adds pairs of products in 16 bits, which 8-bit weights would overflow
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

    def __init__(self, kernel: Kernel, read_weight: Callable[[], Tensor], bias: Tensor | None):
        self._kernel, self._read_weight, self._bias = kernel, read_weight, bias
        self._multiply: Layer | None = None
        self._packing = threading.Lock()

    @torch.inference_mode()
    def prepare(self) -> Layer:
        with self._packing:
            self._multiply = self._multiply or self._kernel(self._read_weight())
        return self._multiply

    def __call__(self, inputs: Tensor) -> Tensor:
        rows, steps = _turned(inputs, 126)  # not 127: a step in bfloat16 may be a little short
        outputs = (self._multiply or self.prepare())(rows)
        if self._bias is None:
            outputs *= steps
        else:
            torch.addcmul(self._bias, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


def onednn(weight: Tensor) -> Layer:
    """For x86 with VNNI. These are the operators that torch's own compiler emits."""
    vnni = has_vnni()
    whole, steps = _quantised(weight, 127 if vnni else LARGEST_IN_AVX2)
    packed = torch.ops.onednn.qlinear_prepack(whole, None), steps, torch.zeros(len(steps)).long()

    def multiply(rows: Tensor) -> Tensor:
        # With VNNI, kernels are compiled for each number of rows, and kept: megabytes each time.
        count = len(rows)
        extra = -count % (4 if count <= 24 else 8 if count <= 48 else 16)
        if extra and count <= 512 and vnni:
            rows = pad(rows, (0, 0, 0, extra))
        # Unsigned, because oneDNN has only its slow reference kernel for signed rows here.
        # By way of int16, because the direct cast is not vectorised.
        unsigned = rows.round_().add_(128).to(torch.int16).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, *packed, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        return outputs[:count]

    return multiply


def _on_engine(engine: str, weight: Tensor, largest: int) -> tuple[Layer, Tensor]:
    """On one of torch's engines, which round the rows themselves. Also the 8-bit weights."""
    whole, steps = _quantised(weight, largest)
    torch.backends.quantized.engine = engine
    zeros = torch.zeros(len(steps)).long()
    quantised = torch._make_per_channel_quantized_tensor(whole, steps.double(), zeros, 0)
    packed = torch.ops.quantized.linear_prepack(quantised, None)
    return lambda rows: torch.ops.quantized.linear_dynamic(rows.float(), packed).to(rows), quantised


def fbgemm(weight: Tensor) -> Layer:
    """For plain AVX2, where oneDNN rearranges the weights at every call.

    FBGEMM pads rows to a multiple of 512, which would nearly double SmolVLM's of 576. So a last
    block on its own stays out, in 16 bits.
    """
    if weight.shape[1] % 512 != BLOCK or weight.shape[1] == BLOCK:
        return _on_engine("fbgemm", weight, LARGEST_IN_AVX2)[0]
    head = fbgemm(weight[:, :-BLOCK])
    tail = (weight[:, -BLOCK:].float() @ _hadamard(torch.float32)).half()
    return lambda rows: head(rows[:, :-BLOCK]).addmm_(rows[:, -BLOCK:], tail.to(rows).T)


def qnnpack(weight: Tensor) -> Layer:
    """For Arm."""
    unlocked, quantised = _on_engine("qnnpack", weight, 127)

    def multiply(rows: Tensor) -> Tensor:
        with POOL:
            return unlocked(rows)

    # It packs the weights at its first call and never reads them again, but frees them only in
    # torch's builds for phones.
    multiply(torch.ones(1, weight.shape[1]))
    quantised.untyped_storage().resize_(0)
    return multiply


def for_many_rows(kernel: Kernel | None) -> Kernel | None:
    """For a picture's patches, over which oneDNN's rearranging is spread.

    It is then as quick as FBGEMM, which pads each row of weights to a multiple of 512.
    """
    return onednn if kernel is fbgemm and torch.backends.mkldnn.is_available() else kernel


def has_vnni() -> bool:
    """Whether the CPU has the instructions for 8-bit dot products, in AVX-512 or beside AVX2."""
    # An older torch can be asked only about the first kind.
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    has = torch.cpu._is_vnni_supported() or capabilities.get("avx_vnni")
    return bool(has) and not held_to_avx2()


def for_this_cpu() -> Kernel | None:
    """None where this build of torch has no fast 8-bit product."""
    usable = hasattr(torch, "_make_per_channel_quantized_tensor")
    engines = torch.backends.quantized.supported_engines if usable else []
    if platform.machine() not in ("x86_64", "AMD64"):
        return qnnpack if "qnnpack" in engines else None
    if not torch.cpu._is_avx2_supported():
        return None
    if "fbgemm" in engines and not has_vnni():
        return fbgemm
    return onednn if torch.backends.mkldnn.is_available() else None
