"""What the models on our layers share: their files, their precision, and pictures as tensors."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.device import precision
from selftalk_ros.models.fast import int8
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.graphs import Graphed, Outputs
from selftalk_ros.models.presets import Part


def side_of(part: Part, trained: int, step: int) -> int:
    """The side in pixels of the square that a picture is shrunk to."""
    if (side := part.options.get("side", trained)) not in range(step, trained + 1, step):
        raise ModelError(
            f"{part.file}: {part.kind}'s side must be a multiple of {step}, up to {trained}."
        )
    return int(side)


class Pretrained:
    """A model with its tokenizer, from the part's `hub` weights or its `folder`."""

    def __init__(self, part: Part, device: torch.device) -> None:
        self.folder = folder = part.weights_folder()
        self.device, self.dtype = device, precision(device)
        self.static = bool(part.options.get("cuda_graphs"))
        """Inputs are padded to a few fixed shapes, as graphs need."""
        small = device.type == "cpu" and part.options.get("int8", True)
        try:
            self.preprocessing = json.loads((folder / "preprocessor_config.json").read_bytes())
            config = json.loads((folder / "config.json").read_bytes())
            linear = int8.for_this_cpu() if small else None
            weights = Checkpoint(Checkpoint.index(folder), device, self.dtype, linear)
            with torch.inference_mode():
                self._build(weights, config, part)
        except KeyError as error:
            raise ModelError(f"{folder} holds no {part.kind} model: it lacks {error}.") from error
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelError(f"The weights in {folder} cannot be loaded: {error}") from error
        self.deferred = weights.deferred
        if device.type == "cuda":  # kernels load and memory is reserved at the first use
            self._warm_up(np.zeros((480, 640, 3), np.uint8))

    def _warm_up(self, pixels: Pixels) -> None:
        """Runs what a view would, on a blank picture."""

    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        raise NotImplementedError

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer((self.folder / "tokenizer.json").read_bytes())
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # text that looks like a control token stays text
        return tokenizer

    def replayed(self, function: Callable[..., Outputs]) -> Callable[..., Outputs]:
        return Graphed(function) if self.static and self.device.type == "cuda" else function

    def padded(self, size: int, least: int) -> int:
        """Each new shape costs a graph on a GPU, and a compiled kernel in bfloat16 on a CPU.

        Up to `least`, a GPU takes no longer for more.
        """
        if self.static:
            return max(least, 1 << (size - 1).bit_length())
        return size + -size % (least // 8 if self.dtype == torch.bfloat16 else 1)

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, device=self.device)

    def picture(self, pixels: Pixels, width: int, height: int = 0) -> Tensor:
        """Resized, by default to a square, and normalised as in the model's training."""
        resample = self.preprocessing.get("resample", Image.Resampling.BILINEAR)
        resized = Image.fromarray(pixels).resize((width, height or width), resample)
        scaled = torch.from_numpy(np.array(resized)).to(self.device) / 255
        mean, spread = (self.tensor(self.preprocessing[key]) for key in ("image_mean", "image_std"))
        return ((scaled - mean) / spread).to(self.dtype)
