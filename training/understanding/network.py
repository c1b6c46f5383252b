"""The tagger's network in torch, and its training. The package runs the same in NumPy."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from selftalk_ros.language.understanding.tagger import ACTS, ATTRIBUTES, CLASSES, METADATA, TAGS
from selftalk_ros.models.text_embedder import Array, batches
from training.understanding.examples import Example

WIDTH, MEMORY = 160, 96
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 8, 48, 3e-3, 0.1
FEATURE_DROPOUT, WORD_DROPOUT, HIDDEN_DROPOUT, SMOOTHING = 0.25, 0.04, 0.15, 0.02
_IGNORED = -100


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.project = nn.Linear(features, WIDTH)
        self.gru = nn.GRU(WIDTH, MEMORY, batch_first=True, bidirectional=True)
        self.act = nn.Linear(WIDTH + 4 * MEMORY, len(ACTS))
        self.attribute = nn.Linear(WIDTH + 4 * MEMORY, len(ATTRIBUTES))
        self.tag = nn.Linear(WIDTH + 2 * MEMORY, len(TAGS))
        self.classes = nn.Linear(WIDTH + 2 * MEMORY, len(CLASSES))

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        states = functional.dropout1d(states.mT, FEATURE_DROPOUT, self.training).mT
        inputs = torch.tanh(self.project(states))
        context = self.gru(functional.dropout1d(inputs, WORD_DROPOUT, self.training))[0]
        words = torch.cat([inputs, context], dim=-1)
        sentence = torch.cat([words.mean(dim=1), context.amax(dim=1)], dim=-1)
        sentence = functional.dropout(sentence, HIDDEN_DROPOUT, self.training)
        return self.act(sentence), self.attribute(sentence), self.tag(words), self.classes(words)

    def save(self, file: Path) -> None:
        save_file({name: each.half() for name, each in self.state_dict().items()}, file, METADATA)


def _targets(example: Example) -> tuple[Tensor, ...]:
    classes = [[name in (each or ()) for name in CLASSES] for each in example.classes]
    return (
        torch.tensor(ACTS.index(example.act)),
        torch.tensor(ATTRIBUTES.index(example.attribute) if example.attribute else _IGNORED),
        torch.tensor([TAGS.index(tag) for tag in example.tags]),
        torch.tensor(classes, dtype=torch.float32),
        torch.tensor([each is not None for each in example.classes]),
    )


def _loss(scores: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """Summed over sentences, so that a small batch counts for little."""
    act, attribute, tags, classes, known = targets
    sentence = sum(
        functional.cross_entropy(logits, right, reduction="sum", label_smoothing=SMOOTHING)
        for logits, right in ((scores[0], act), (scores[1], attribute))
    )
    words = functional.cross_entropy(scores[2].mT, tags, reduction="sum")
    words += functional.binary_cross_entropy_with_logits(
        scores[3][known], classes[known], reduction="sum"
    )
    return (sentence + words / float(np.sqrt(tags.shape[1]))) / BATCH


def fit(
    examples: Sequence[Example], states: Sequence[Array], seed: int, report: Callable[[str], None]
) -> Network:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    network = Network(states[0].shape[1])
    data = [(torch.from_numpy(s), *_targets(e)) for s, e in zip(states, examples, strict=True)]
    steps = EPOCHS * len(list(batches(states, BATCH)))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        chance.shuffle(data)
        groups = list(batches([each[0] for each in data], BATCH))
        chance.shuffle(groups)
        total = 0.0
        for rows in groups:
            inputs, *targets = map(torch.stack, zip(*(data[row] for row in rows), strict=True))
            loss = _loss(network(inputs.float()), targets)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        report(f"Epoch {epoch + 1}: loss {total / len(groups):.3f}")
    return network.eval()
