"""BLIP's two text stacks: BERT with cross-attention."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu

from selftalk_ros.models.fast.attention import attend, split_heads
from selftalk_ros.models.fast.checkpoint import Checkpoint


class Bert:
    """All texts stand in one row of tokens, so that none is padded to the length of another.

    Keys and values are kept as layers x 1 x twice the heads x tokens x features.
    """

    def __init__(self, weights: Checkpoint, config: Mapping[str, Any]) -> None:
        self._heads = config["num_attention_heads"]
        self._stored = weights.stored
        inputs = weights / "embeddings"
        self._words = inputs.table("word_embeddings")
        self._positions = inputs.table("position_embeddings")
        self._norm = inputs.norm("LayerNorm", config["layer_norm_eps"])
        self._blocks = [
            _Block(weights / f"encoder.layer.{number}", config)
            for number in range(config["num_hidden_layers"])
        ]

    def memorise(self, states: Tensor) -> Tensor:
        """What each layer cross-attends to."""
        recalled = self._blocks[0].recall(states)
        memory = recalled.new_empty(len(self._blocks), *recalled.shape, dtype=self._stored)
        memory[0] = recalled
        for number, block in enumerate(self._blocks[1:], 1):
            memory[number] = block.recall(states)
        return memory

    def __call__(
        self,
        tokens: Tensor,
        positions: Tensor,
        mask: Tensor,
        memory: Tensor,
        memory_mask: Tensor | None = None,
        past: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """The tokens' states, and each layer's keys and values for them.

        `past` holds those of earlier tokens, which come first in `mask`. Without it, none are kept.
        """
        states = self._norm(self._words(tokens) + self._positions(positions))[None]
        present = []
        for number, block in enumerate(self._blocks):
            heads = split_heads(block.project(states), 3 * self._heads)
            queries, own = heads[:, : self._heads], heads[:, self._heads :]
            if past is not None:
                present.append(own.clone())
                own = torch.cat([past[number], own], 2)
            keys, values = own.chunk(2, 1)
            states = block.merge(attend(queries, keys, values, mask), states)
            queries = split_heads(block.query(states), self._heads)
            keys, values = memory[number].to(states.dtype).chunk(2, 1)
            states = block.cross_merge(attend(queries, keys, values, memory_mask), states)
            states = block.down(gelu(block.up(states)), states)
        return states, present


class _Output:
    def __init__(self, weights: Checkpoint, epsilon: float) -> None:
        self._dense, self._norm = weights.linear("dense"), weights.norm("LayerNorm", epsilon)

    def __call__(self, inputs: Tensor, residual: Tensor) -> Tensor:
        return self._norm(self._dense(inputs) + residual)


class _Block:
    def __init__(self, weights: Checkpoint, config: Mapping[str, Any]) -> None:
        self._heads = config["num_attention_heads"]
        self.project = (weights / "attention.self").linear("query", "key", "value")
        self.query = weights.linear("crossattention.self.query")
        self._recall = (weights / "crossattention.self").linear("key", "value")
        self.up = weights.linear("intermediate.dense")
        self.merge, self.cross_merge, self.down = (
            _Output(weights / name, config["layer_norm_eps"])
            for name in ("attention.output", "crossattention.output", "output")
        )

    def recall(self, states: Tensor) -> Tensor:
        return split_heads(self._recall(states), 2 * self._heads)
