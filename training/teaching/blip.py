"""Trains an adapter for BLIP. BLIP itself only runs forwards, once for each picture."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot
from tqdm import tqdm

from selftalk_ros.models.fast.adapter import Adapter
from selftalk_ros.models.fast.blip import Blip
from selftalk_ros.models.presets import Part
from selftalk_ros.sources.decode import read_image
from training.data.samples import Sample, by_image
from training.teaching.rehearsal import other_questions

REHEARSED = 6  # other questions for each picture
ALIKE = 0.9  # the cosine from which a new unit fires
STEPS = 150


def teach_blip(
    blip: Blip, part: Part, corrections: Sequence[Sample], folder: Path, seed: int
) -> dict[str, Any]:
    """Writes one more adapter into the folder. Returns the answerer's new section."""
    taught: list[tuple[Tensor, ...]] = []
    rehearsed: list[tuple[Tensor, ...]] = []
    for image, group in tqdm(by_image(corrections).items(), desc="looking", unit="image"):
        sight = blip.look(read_image(image))
        taught += sight.follow([s.question for s in group], [s.answers[0] for s in group])
        others = other_questions(group, corrections, REHEARSED, seed)
        rehearsed += sight.follow(others, [answer.text for answer in sight.answer(others)])
    tokens, logits, thoughts = (torch.cat(each) for each in zip(*taught, strict=True))
    adapter = _fit(tokens, logits, thoughts, torch.cat([each[2] for each in rehearsed]))
    earlier = list(part.options.get("adapters", ()))
    name = f"adapter{len(earlier) + 1}.safetensors"
    adapter.save(folder / name)
    return {**part.options, "adapters": [*earlier, name]}


def _fit(tokens: Tensor, logits: Tensor, thoughts: Tensor, rehearsed: Tensor) -> Adapter:
    """Each token of a right answer gets a unit, which starts out firing for that thought alone."""
    vocabulary, targets = tokens.unique(return_inverse=True)
    adapter = Adapter(thoughts[0].numel(), len(tokens), len(vocabulary)).to(tokens.device)
    gain = 1 / (1 - ALIKE)
    with torch.no_grad():
        adapter.tokens.copy_(vocabulary)
        adapter.hidden.weight.copy_(gain * adapter.directions(thoughts))
        adapter.hidden.bias.fill_(-gain * ALIKE)
        shortfall = logits.amax(1) - logits.gather(1, tokens[:, None])[:, 0]
        adapter.output.weight.copy_(one_hot(targets).T * shortfall)
    # The tokens that the adapter cannot change count as one.
    others = logits.index_fill(1, vocabulary, -torch.inf).logsumexp(1, keepdim=True)
    own = logits[:, vocabulary]
    optimiser = torch.optim.Adam(
        [
            {"params": adapter.hidden.parameters(), "lr": 1e-3},
            {"params": adapter.output.parameters(), "lr": 0.05},
        ]
    )
    for _ in tqdm(range(STEPS), desc="training", unit="step"):
        learning = cross_entropy(torch.cat([own + adapter.change(thoughts), others], 1), targets)
        keeping = adapter.change(rehearsed).square().sum(1).mean()
        optimiser.zero_grad()
        (learning + keeping).backward()
        optimiser.step()
    return adapter
