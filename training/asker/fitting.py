"""Trains the adapter on SmolVLM's language model, with PEFT."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from tqdm import tqdm
from transformers import AutoModelForImageTextToText, get_cosine_schedule_with_warmup

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.device import precision
from selftalk_ros.models.fast.smolvlm import SmolVlm
from training.asker.examples import Example, sequence
from training.asker.recipe import Recipe
from training.checkpoint import Checkpoint
from training.command import say

PREFIX = "model.text_model."
LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
ROUND = 16  # lengths are multiples of this: in bfloat16, a CPU compiles a kernel for each shape


class Learner:
    """The language model, frozen, with an adapter that learns."""

    def __init__(self, asker: SmolVlm, recipe: Recipe) -> None:
        self._asker, self._recipe, self._device = asker, recipe, asker.device
        # Gradients underflow in float16.
        self._half = precision(asker.device) == torch.bfloat16
        whole = AutoModelForImageTextToText.from_pretrained(
            asker.folder, dtype=torch.bfloat16 if self._half else torch.float32
        ).requires_grad_(False)
        config = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules=LAYERS)
        self._text = inject_adapter_in_model(config, whole.model.text_model).to(asker.device)
        self._embed = whole.get_input_embeddings()
        self._head = whole.lm_head.to(asker.device)
        self._factors = {
            PREFIX + name.removesuffix(".default.weight"): weight
            for name, weight in self._text.named_parameters()
            if weight.requires_grad
        }
        for weight in self._factors.values():
            weight.data = weight.data.float()
        self.adapter = nn.ParameterList(self._factors.values())

    def loss(self, examples: Sequence[Example], chance: random.Random) -> Tensor:
        rows = [self._row(example, chance) for example in examples]
        length = ROUND * math.ceil(max(len(tokens) for _, tokens, _ in rows) / ROUND)
        vectors = torch.stack([pad(each, (0, 0, 0, length - len(each))) for each, _, _ in rows])
        tokens, weights = (
            torch.stack([pad(row[at], (0, length - len(row[at]))) for row in rows])[:, 1:]
            for at in (1, 2)
        )
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._half):
            # Padding comes last, where no token that counts can see it.
            states = self._text(inputs_embeds=vectors, use_cache=False).last_hidden_state
            counted = weights > 0
            logits = self._head(states[:, :-1][counted])
        losses = cross_entropy(logits.float(), tokens[counted], reduction="none")
        return (losses * weights[counted]).sum() / weights.sum()

    def save(self, file: Path) -> None:
        """As `Checkpoint.with_lora` reads it, with the scale folded in."""
        factors = {
            name: (weight.detach() * self._scale(name)).half().cpu()
            for name, weight in self._factors.items()
        }
        file.write_bytes(save(factors))  # not save_file, whose files only their owner may read

    def load(self, file: Path) -> None:
        stored = load_file(file)
        for name, weight in self._factors.items():
            if name not in stored or stored[name].shape != weight.shape:
                raise ModelError(f"{file} is for another model, or has another rank.")
            weight.data.copy_(stored[name].float() / self._scale(name))

    def _scale(self, name: str) -> float:
        return self._recipe.alpha / self._recipe.rank if name.endswith("lora_B") else 1.0

    def _row(self, example: Example, chance: random.Random) -> tuple[Tensor, Tensor, Tensor]:
        """A sequence's vectors, its tokens, and their weights in the loss."""
        runs = list(sequence(example, self._asker, self._recipe, chance))
        tokens = self._asker.tensor([token for run, _ in runs for token in run])
        weights = self._asker.tensor([weight for run, weight in runs for _ in run])
        words, before = self._embed(tokens), (len(example.vectors), 0)
        vectors = torch.cat([example.vectors.to(words), words])
        return vectors, pad(tokens, before), pad(weights, before)


def fit(
    learner: Learner, examples: Sequence[Example], recipe: Recipe, seed: int, file: Path
) -> None:
    """Goes on from the checkpoint in `file`, which it writes after each epoch."""
    shuffled = random.Random(0).sample(examples, len(examples))
    held = math.ceil(recipe.validation * len(examples)) if len(examples) > 1 else 0
    validation, training = shuffled[:held], shuffled[held:]
    optimiser = torch.optim.AdamW(learner.adapter.parameters(), recipe.learning_rate, fused=True)
    each_epoch = math.ceil(len(training) / recipe.batch)
    steps = recipe.epochs * each_epoch
    schedule = get_cosine_schedule_with_warmup(optimiser, round(recipe.warm_up * steps), steps)
    checkpoint = Checkpoint(file, {"adapter": learner.adapter}, [optimiser])
    history = checkpoint.restore(recipe.epochs)
    schedule.last_epoch = len(history) * each_epoch
    if not history and validation:
        say(f"before training: validation loss {_mean_loss(learner, validation, recipe):.3f}")
    for epoch in range(len(history), recipe.epochs):
        chance = random.Random(seed + epoch)
        for batch in tqdm(_batches(training, recipe.batch, chance), leave=False, mininterval=5):
            learner.loss(batch, chance).backward()
            nn.utils.clip_grad_norm_(learner.adapter.parameters(), 1.0, foreach=True)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        history.append({"validation": _mean_loss(learner, validation, recipe)})
        checkpoint.save(history)
        say(f"epoch {epoch + 1}: validation loss {history[-1]['validation']:.3f}")


@torch.no_grad()
def _mean_loss(learner: Learner, examples: Sequence[Example], recipe: Recipe) -> float:
    chance = random.Random(0)
    losses = [float(learner.loss(b, chance)) for b in _batches(examples, recipe.batch, chance)]
    return sum(losses) / max(len(losses), 1)


def _batches(examples: Sequence[Example], size: int, chance: random.Random) -> list[list[Example]]:
    """Of about one length, so that little is padding."""
    ordered = sorted(examples, key=lambda each: (len(each.answerable), chance.random()))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return chance.sample(batches, len(batches))
