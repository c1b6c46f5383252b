"""Replays a function of tensors as a CUDA graph, so that its many small kernels start as one."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

Outputs = TypeVar("Outputs")

# A graph has one set of inputs and outputs, and a process can capture only one graph at a time.
_IN_USE = threading.Lock()


@cache
def _capturing_stream() -> torch.cuda.Stream:
    """One for all graphs, because cuBLAS keeps a workspace for each stream."""
    return torch.cuda.Stream()


class Graphed(Generic[Outputs]):
    """Captures a graph for each set of input shapes, so callers pad their inputs to a few.

    The function must not wait for the GPU, nor branch on a tensor's values.
    """

    def __init__(self, function: Callable[..., Outputs]) -> None:
        self._function = function
        self._pool = torch.cuda.graph_pool_handle()
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, list[Tensor], Outputs]] = {}

    @torch.inference_mode()
    def __call__(self, *inputs: Tensor) -> Outputs:
        shapes = tuple(each.shape for each in inputs)
        with _IN_USE:
            if shapes not in self._graphs:
                self._graphs[shapes] = self._capture([each.clone() for each in inputs])
            graph, fixed, outputs = self._graphs[shapes]
            for target, source in zip(fixed, inputs, strict=True):
                target.copy_(source)
            graph.replay()
            copies: Outputs = tree_map(torch.clone, outputs)
        return copies

    def _capture(self, inputs: list[Tensor]) -> tuple[torch.cuda.CUDAGraph, list[Tensor], Any]:
        # Libraries set themselves up at their first call, which must not be captured.
        aside = _capturing_stream()
        aside.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(aside):
            self._function(*inputs)
        torch.cuda.current_stream().wait_stream(aside)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, aside, capture_error_mode="thread_local"):
            outputs = self._function(*inputs)
        return graph, inputs, outputs
