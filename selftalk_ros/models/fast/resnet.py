"""A ResNet of bottleneck blocks, with each batch norm folded into its convolution."""

from __future__ import annotations

from itertools import count, takewhile

import torch
from torch import Tensor
from torch.nn.functional import conv2d, max_pool2d

from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.int8 import Layer

EPSILON = 1e-5


class ResNet:
    def __init__(self, weights: Checkpoint) -> None:
        self._stem = _convolution(weights, "conv1", "bn1", stride=2)
        self._blocks: list[Layer] = []
        for stage in (1, 2, 3, 4):
            blocks = (weights / f"layer{stage}.{number}" for number in count())
            for number, block in enumerate(takewhile(lambda each: "conv1.weight" in each, blocks)):
                self._blocks.append(
                    _bottleneck(block, stride=2 if stage > 1 and number == 0 else 1)
                )

    def __call__(self, picture: Tensor) -> Tensor:
        """From height x width x 3 to a 32nd of the height x a 32nd of the width x features."""
        states = max_pool2d(self._stem(picture[None].permute(0, 3, 1, 2)).relu_(), 3, 2, 1)
        for block in self._blocks:
            states = block(states)
        return states[0].permute(1, 2, 0)


def _bottleneck(weights: Checkpoint, stride: int) -> Layer:
    narrow, widen = _convolution(weights, "conv1", "bn1"), _convolution(weights, "conv3", "bn3")
    mix = _convolution(weights, "conv2", "bn2", stride)
    shortcut: Layer = torch.nn.Identity()
    if "downsample.0.weight" in weights:
        shortcut = _convolution(weights, "downsample.0", "downsample.1", stride)
    return lambda states: widen(mix(narrow(states).relu_()).relu_()).add_(shortcut(states)).relu_()


def _convolution(weights: Checkpoint, name: str, norm: str, stride: int = 1) -> Layer:
    gain, shift, mean, variance = (
        weights.tensor(f"{norm}.{each}", torch.float32)
        for each in ("weight", "bias", "running_mean", "running_var")
    )
    gain *= (variance + EPSILON).rsqrt()
    kernel = weights.tensor(f"{name}.weight", torch.float32).mul_(gain[:, None, None, None])
    kernel = kernel.to(weights.stored).contiguous(memory_format=torch.channels_last)
    bias, padding = (shift - mean * gain).to(weights.dtype), kernel.shape[-1] // 2
    return lambda states: conv2d(states, kernel.to(states.dtype), bias, stride, padding)
