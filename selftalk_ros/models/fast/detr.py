"""DETR as a detector, without transformers and timm, whose imports take longer than a start may."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.fast.attention import attend, split_heads
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.pretrained import Pretrained
from selftalk_ros.models.fast.resnet import ResNet
from selftalk_ros.models.interfaces import LEAST_SCORE, Detection
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import DetrSection

EPSILON = 1e-5
WAVES = 10_000  # the longest wave of the position vectors over the shortest


class Detr(Pretrained):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        if config.get("dilation") or config["position_embedding_type"] != "sine":
            raise ValueError("this variant of DETR needs the kind transformers")
        if self.device.type == "cpu":  # bfloat16 is too coarse for boxes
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
                _Block(model / f"{stack}.layers.{number}", config[f"{stack}_attention_heads"])
                for number in range(config[f"{stack}_layers"])
            ]
            for stack in ("encoder", "decoder")
        )
        self._queries = model.tensor("query_position_embeddings.weight")[None]
        self._norm = model.norm("decoder.layernorm", EPSILON)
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
            states = block(states, self._queries, memory, places)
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


class _Attention:
    """Positions are added to the queries and the keys, and not to the values."""

    def __init__(self, weights: Checkpoint, name: str, heads: int) -> None:
        self._heads = heads
        self._inputs = [weights.linear(f"{name}.{each}_proj") for each in "qkv"]
        self._merge = weights.linear(f"{name}.out_proj")
        self._norm = weights.norm(f"{name}_layer_norm", EPSILON)

    def __call__(self, states: Tensor, places: Tensor, others: Tensor, theirs: Tensor) -> Tensor:
        inputs = zip(self._inputs, (states + places, others + theirs, others), strict=True)
        queries, keys, values = (split_heads(layer(each), self._heads) for layer, each in inputs)
        return self._norm(states + self._merge(attend(queries, keys, values)))


class _Block:
    def __init__(self, weights: Checkpoint, heads: int) -> None:
        exact = replace(weights, int8=None)
        self._own = _Attention(exact, "self_attn", heads)
        if "encoder_attn.q_proj.weight" in weights:
            self._cross = _Attention(exact, "encoder_attn", heads)
        self._up, self._down = weights.linear("fc1"), weights.linear("fc2")
        self._norm = weights.norm("final_layer_norm", EPSILON)

    def __call__(self, states: Tensor, places: Tensor, *memory: Tensor) -> Tensor:
        """A decoder's block also gets the encoder's states and their positions."""
        states = self._own(states, places, states, places)
        if memory:
            states = self._cross(states, places, *memory)
        return self._norm(states + self._down(self._up(states).relu_()))
