"""Fine-tunes the paper's answerer, with a new class for each answer that it did not know."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from tqdm import tqdm

from selftalk_ros.models.papers.trained import TrainedAnswerer
from selftalk_ros.models.papers.words import padded
from selftalk_ros.models.presets import Part
from selftalk_ros.sources.decode import read_image
from training.checkpoint import storable
from training.data.samples import Sample, by_image
from training.files import write_json
from training.teaching.rehearsal import other_questions

REHEARSED = 64  # other questions for each picture
BATCH = 32
PASSES = 30
LEAST_STEPS = 100
WEIGHTS, LISTS = "answerer.safetensors", "taught_vocabulary.json"


def teach_vis_lstm(
    answerer: TrainedAnswerer, part: Part, corrections: Sequence[Sample], folder: Path, seed: int
) -> dict[str, Any]:
    """Writes the tuned network into the folder. Returns the answerer's new section."""
    torch.manual_seed(seed)
    groups = by_image(corrections)
    features = {i: answerer.eye.features(read_image(i)) for i in tqdm(groups, unit="image")}
    answers = list(dict.fromkeys([*answerer.answers, *(s.answers[0] for s in corrections)]))
    old, network = answerer.network, deepcopy(answerer.network)
    device, added = old.output.weight.device, len(answers) - len(answerer.answers)
    network.output.weight = nn.Parameter(pad(old.output.weight.data, (0, 0, 0, added)))
    network.output.bias = nn.Parameter(pad(old.output.bias.data, (0, added)))
    network.lstm.train()  # cuDNN needs it; dropout stays off

    def inputs(pairs: Sequence[tuple[Path, str]]) -> tuple[Tensor, Tensor]:
        words = padded([answerer.vocabulary.encode(question) for _, question in pairs])
        return torch.cat([features[image] for image, _ in pairs]), words.to(device)

    taught = [(sample.image, sample.question) for sample in corrections]
    targets = torch.tensor([answers.index(s.answers[0]) for s in corrections], device=device)
    rehearsed = [
        (image, question)
        for image, group in groups.items()
        for question in other_questions(group, corrections, REHEARSED, seed)
    ]
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    steps = max(LEAST_STEPS, PASSES * len(taught) // BATCH)
    for _ in tqdm(range(steps), desc="training", unit="step"):
        new, kept = (torch.randint(len(each), (BATCH,)).tolist() for each in (taught, rehearsed))
        unchanged = inputs([rehearsed[i] for i in kept])
        with torch.no_grad():
            before = pad(old(*unchanged).softmax(1), (0, added))
        learning = cross_entropy(network(*inputs([taught[i] for i in new])), targets[new])
        optimiser.zero_grad()
        (learning + cross_entropy(network(*unchanged), before)).backward()
        optimiser.step()

    # Not under the old preset's names, which may be paths that lead to the old model's own files.
    (folder / WEIGHTS).write_bytes(save(storable(network.state_dict())))
    write_json(folder / LISTS, {"words": answerer.vocabulary.words, "answers": answers})
    return {**part.options, "weights": WEIGHTS, "vocabulary": LISTS}
