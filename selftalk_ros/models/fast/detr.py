"""DETR as a detector, without transformers and timm, whose imports take longer than a start may."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from selftalk_ros.core.frame import Detection, Pixels
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.pretrained import Pretrained
from selftalk_ros.models.fast.resnet import ResNet
from selftalk_ros.models.fast.transformer import BART, CrossAttention, FeedForward, Style
from selftalk_ros.models.interfaces import LEAST_SCORE
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import DetrSection

STYLE = replace(BART, norm_first=False, activation=torch.relu_)
WAVES = 10_000  # the longest wave of the position vectors over the shortest


class Detr(Pretrained):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        if config.get("dilation") or config["position_embedding_type"] != "sine":
            raise ValueError("this variant of DETR needs the kind transformers")
        if self.dtype == torch.bfloat16:  # which is too coarse for boxes
            self.dtype = torch.float32
        weights = replace(weights, dtype=self.dtype)
        exact, model = replace(weights, int8=None), weights / "model"
        self._side = part.checked(DetrSection).side
        self._names = {int(number): name for number, name in config["id2label"].items()}
        self.labels = tuple(self._names.values())
        self._resnet = ResNet(model / "backbone.conv_encoder.model")
        self._project = exact.linear("model.input_projection")
        self._encoder, self._decoder = (
            [
                _Block(layer, replace(STYLE, heads=config[f"{stack}_attention_heads"]))
                for layer in model.numbered(f"{stack}.layers", config[f"{stack}_layers"])
            ]
            for stack in ("encoder", "decoder")
        )
        self._queries = model.tensor("query_position_embeddings.weight")[None]
        self._norm = model.norm("decoder.layernorm", STYLE.epsilon)
        self._classes = exact.linear("class_labels_classifier")
        self._box = [exact.linear(f"bbox_predictor.layers.{number}") for number in range(3)]
        self._predict = self.replayed(self._forward)

    def _warm_up(self, pixels: Pixels) -> None:
        self.detect(pixels, ())

    def size_for(self, pixels: Pixels) -> list[int]:
        """Width and height: the shorter is `side`, unless the longer would pass twice that."""
        sides = pixels.shape[1], pixels.shape[0]
        shorter = max(min(sides), max(sides) / 2)
        return [max(1, int(each * self._side / shorter)) for each in sides]

    @torch.inference_mode()
    def predict(self, pixels: Pixels) -> tuple[Tensor, Tensor]:
        """For each query: the classes' logits, and the box's middle and size."""
        logits, boxes = self._predict(self.picture(pixels, *self.size_for(pixels)))
        return logits.cpu(), boxes.cpu()

    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        """All that may be there, overlaps too. Its classes are fixed, so `nouns` is not read."""
        logits, boxes = self.predict(pixels)
        scores, classes = logits.softmax(1)[:, :-1].max(1)  # the last class is "nothing"
        middles, sizes = boxes.chunk(2, 1)
        corners = torch.cat([middles - sizes / 2, middles + sizes / 2], 1).clamp(0, 1)
        found = zip(classes.tolist(), scores.tolist(), corners.tolist(), strict=True)
        return [
            Detection(self._names[number], score, tuple(box))
            for number, score, box in found
            if score > LEAST_SCORE
        ]

    def _forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        grid = self._project(self._resnet(picture))
        memory, places = (each.flatten(0, 1)[None] for each in (grid, _positions(grid)))
        for block in self._encoder:
            memory = block(memory, places)
        states = torch.zeros_like(self._queries)
        for block in self._decoder:
            states = block(states, self._queries, (memory, places))
        states = self._norm(states[0])
        boxes = self._box[2](self._box[1](self._box[0](states).relu_()).relu_())
        return self._classes(states).float(), boxes.float().sigmoid()


def _positions(grid: Tensor) -> Tensor:
    """Sines and cosines of each cell's place: half the features for down, and half for across."""
    rows, columns, features = grid.shape
    rates = (torch.arange(0, features, 4, device=grid.device) / -features * math.log(WAVES)).exp()

    def waves(cells: int) -> Tensor:
        angles = torch.arange(1, cells + 1, device=grid.device)[:, None] / cells * math.tau * rates
        return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)

    halves = torch.broadcast_tensors(waves(rows)[:, None], waves(columns))
    return torch.cat(halves, 2).to(grid.dtype)


class _Block:
    """Positions are added to the queries and the keys, and not to the values.

    So the three have no common input, and a token attends to its fellows as to any other memory.
    """

    def __init__(self, weights: Checkpoint, style: Style) -> None:
        self._attentions = [
            CrossAttention(replace(weights, int8=None), names, style)
            for names in (style.attention, style.cross_attention)
            if f"{names[0]}.weight" in weights
        ]
        self._feed_forward = FeedForward(weights, style.feed_forward, style)

    def __call__(self, states: Tensor, places: Tensor, *encoded: tuple[Tensor, Tensor]) -> Tensor:
        """A decoder's block also gets the encoder's states with their positions."""
        for attend, (others, theirs) in zip(
            self._attentions, [(states, places), *encoded], strict=True
        ):
            states = attend(states, attend.memorise(others + theirs, others), places=places)
        return self._feed_forward(states)
