"""How every network here takes in the CNN's features."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from selftalk_ros.models.sections import Shape


class ImageInput(nn.Module):
    """Brings any CNN's features to one root-mean-square size, and drops some in training."""

    usual: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.scale = shape.image_scale
        self.dropout = nn.Dropout(shape.image_dropout)
        self.register_buffer("usual", torch.zeros(shape.features))

    def centre(self, pictures: Iterable[Tensor]) -> None:
        """From now on, passes on only how a picture's features differ from the mean of these."""
        for count, features in enumerate(pictures, start=1):
            self.usual.lerp_(_unit(features).to(self.usual.device), 1 / count)

    def forward(self, features: Tensor) -> Tensor:
        seen: Tensor = self.dropout(self.scale * _unit(_unit(features) - self.usual))
        return seen


def _unit(features: Tensor) -> Tensor:
    return nn.functional.rms_norm(features.float(), features.shape[-1:])
