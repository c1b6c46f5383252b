"""The tagger in torch, and its training. The package runs the same network in NumPy."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import BertModel

from selftalk_ros.language.understanding import tagger
from selftalk_ros.language.understanding.tagger import ACTS, ATTRIBUTES, CLASSES, TAGS
from training.understanding.grammar import Example

RANK = 16
MASKED, SHORT = 0.04, 8
"""So that no one word decides, this share is hidden of a sentence with more pieces than that."""
BATCH, LEARNING_RATE, WEIGHT_DECAY, DROPOUT, SMOOTHING = 48, 2e-3, 0.02, 0.1, 0.01
FURTHER_RATE = 2e-4
_IGNORED = -100


class LowRank(nn.Module):
    """A frozen linear layer, plus a product of two thin matrices that starts at zero."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, states: Tensor) -> Tensor:
        return torch.add(self.frozen(states), states @ self.down.T @ self.up.T)


class Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._mask = self._tokenizer.get_vocab()["[MASK]"]
        self.bert = BertModel.from_pretrained(
            folder, add_pooling_layer=False, hidden_dropout_prob=0, attention_probs_dropout_prob=0
        ).requires_grad_(False)
        for name, module in list(self.bert.named_modules()):
            if isinstance(module, nn.Linear):
                self.bert.set_submodule(name, LowRank(module))
        width = len(tagger.LAYERS) * self.bert.config.hidden_size
        self.act, self.attribute = nn.Linear(width, len(ACTS)), nn.Linear(width, len(ATTRIBUTES))
        self.tag, self.classes = nn.Linear(width, len(TAGS)), nn.Linear(width, len(CLASSES))

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, ...]:
        encoded = self._tokenizer.encode_batch([*map(list, sentences)], is_pretokenized=True)
        owners = torch.tensor([[-1 if w is None else w for w in e.word_ids] for e in encoded])
        ids = torch.tensor([each.ids for each in encoded])
        if self.training and ids.shape[1] > SHORT:
            hidden = (torch.rand(ids.shape) < MASKED) & (owners >= 0)
            ids[hidden] = self._mask
        states = self.bert(
            ids,
            torch.tensor([each.attention_mask for each in encoded]),
            output_hidden_states=True,
        ).hidden_states
        shares = (torch.arange(max(map(len, sentences)))[:, None] == owners[:, None]).float()
        pieces = torch.cat([states[layer] for layer in tagger.LAYERS], dim=-1)
        words = functional.normalize(shares, p=1, dim=-1) @ pieces
        whole = words.sum(dim=1) / torch.tensor([*map(len, sentences)])[:, None]
        whole = functional.dropout(whole, DROPOUT, self.training)
        return self.act(whole), self.attribute(whole), self.tag(words), self.classes(words)

    def load(self, file: Path) -> None:
        stored = load_file(file)
        for name, each in self.named_parameters():
            if each.requires_grad:
                each.data.copy_(stored[name.removeprefix("bert.")])

    def save(self, file: Path) -> None:
        trained = {
            name.removeprefix("bert."): each.detach().half()
            for name, each in self.named_parameters()
            if each.requires_grad
        }
        save_file(trained, file, tagger.METADATA)


def _targets(batch: Sequence[Example]) -> tuple[Tensor, ...]:
    def padded(rows: Sequence[Sequence[object]], padding: int = 0) -> Tensor:
        return pad_sequence([*map(torch.tensor, rows)], batch_first=True, padding_value=padding)

    def index(names: Sequence[str], name: str | None) -> int:
        return names.index(name) if name in names else _IGNORED

    return (
        torch.tensor([ACTS.index(each.act) for each in batch]),
        torch.tensor([index(ATTRIBUTES, each.attribute) for each in batch]),
        padded([[index(TAGS, tag) for tag in each.tags] for each in batch], _IGNORED),
        padded([[[float(c in (of or ())) for c in CLASSES] for of in e.classes] for e in batch]),
        padded([[of is not None for of in each.classes] for each in batch]),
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
    return torch.as_tensor(sentence + words / tags.shape[1] ** 0.5) / BATCH


def _batches(examples: Sequence[Example], chance: random.Random) -> list[list[Example]]:
    """Sentences of about one length go together, so that little is padded."""
    ordered = sorted(examples, key=lambda each: len(each.words) + 2 * chance.random())
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return chance.sample(batches, len(batches))


def fit(
    folder: Path,
    epochs: Sequence[Sequence[Example]],
    seed: int,
    report: Callable[[str], None],
    start: Path | None = None,
) -> Network:
    """Each epoch has examples of its own. From the weights of a `start`, it learns more gently."""
    torch.manual_seed(seed)
    chance = random.Random(seed)
    network = Network(folder).train()
    if start:
        network.load(start)
    batches = [_batches(examples, chance) for examples in epochs]
    trained = [each for each in network.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, weight_decay=WEIGHT_DECAY, fused=True)
    steps = sum(map(len, batches))
    rate = FURTHER_RATE if start else LEARNING_RATE
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, steps, pct_start=0.1)
    quicker = torch.cpu._is_avx512_bf16_supported()
    for number, epoch in enumerate(batches, 1):
        total = 0.0
        for batch in epoch:
            with torch.autocast("cpu", torch.bfloat16, enabled=quicker):
                scores = network([each.words for each in batch])
            loss = _loss([each.float() for each in scores], _targets(batch))
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(trained, 2.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        report(f"Epoch {number}: loss {total / len(epoch):.3f}")
    return network.eval()
