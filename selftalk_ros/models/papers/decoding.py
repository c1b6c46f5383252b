"""q = QuestionSampling(I): the paper's MAX and SAMPLE."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import torch
from torch import Tensor

from selftalk_ros.models.papers.lstm_asker import LstmAsker
from selftalk_ros.models.papers.multimodal_rnn import MultimodalRnn
from selftalk_ros.models.papers.words import END, PAD, START, UNKNOWN
from selftalk_ros.models.sections import AskerName, Shape

AskerNetwork: TypeAlias = MultimodalRnn | LstmAsker
State: TypeAlias = tuple[Tensor, ...]
"""In every part, the batch is the last dimension but one."""
MAX_WORDS = 32
BEAM = 3


def asker_network(name: AskerName, shape: Shape, words: int) -> AskerNetwork:
    if name == "multimodal_rnn":
        return MultimodalRnn(shape, words)
    return LstmAsker(shape, words, name)


@torch.inference_mode()
def likeliest(network: AskerNetwork, features: Tensor, prefix: Sequence[int]) -> list[int] | None:
    """MAX: the words after the prefix with the highest mean log-probability, by beam search.

    By the sum, the shortest stock question would win. None where END never came.
    """
    state = _begin(network, features, [prefix])
    for word in [START, *prefix]:
        scores, state = _step(network, torch.tensor([word]), state)
    rows: list[list[int]] = [[]]
    sums = torch.zeros(1)
    best, best_mean = None, -torch.inf
    for length in range(1, MAX_WORDS + 1):
        totals = sums[:, None] + scores.log_softmax(1)
        ended = totals[:, END].clone()
        totals[:, END] = -torch.inf
        sums, places = totals.flatten().topk(BEAM)
        end, mean = int(ended.argmax()), float(ended.max()) / length
        if length > 1 and ended[end] >= sums[-1] and mean > best_mean:
            best, best_mean = rows[end], mean
        if sums[0] / MAX_WORDS <= best_mean:
            break
        sources, words = torch.unravel_index(places, totals.shape)
        rows = [[*rows[at], w] for at, w in zip(sources.tolist(), words.tolist(), strict=True)]
        scores, state = _step(network, words, tuple(part[..., sources, :] for part in state))
    return best


@torch.inference_mode()
def sample(
    network: AskerNetwork,
    features: Tensor,
    prefixes: Sequence[Sequence[int]],
    generator: torch.Generator,
    temperature: float = 1.0,
) -> list[list[int] | None]:
    """SAMPLE: the words after each prefix, drawn one by one. None where END never came."""
    state = _begin(network, features, prefixes)
    rows: list[list[int]] = [[] for _ in prefixes]
    words = torch.full((len(rows),), START)
    for step in range(MAX_WORDS):
        scores, state = _step(network, words, state)
        scores[[step <= len(prefix) for prefix in prefixes], END] = -torch.inf
        words = torch.multinomial((scores / temperature).softmax(1), 1, generator=generator)[:, 0]
        for at, (row, prefix) in enumerate(zip(rows, prefixes, strict=True)):
            if step < len(prefix):
                words[at] = prefix[step]
            else:
                row.append(int(words[at]))
        if all(END in row for row in rows):
            break
    return [row[: row.index(END)] if END in row else None for row in rows]


def _begin(network: AskerNetwork, features: Tensor, prefixes: Sequence[Sequence[int]]) -> State:
    first_words = torch.tensor([prefix[0] if prefix else PAD for prefix in prefixes])
    return network.begin(features.expand(len(prefixes), -1), first_words.to(features.device))


def _step(network: AskerNetwork, words: Tensor, state: State) -> tuple[Tensor, State]:
    """Scores, on the CPU, for the word after each of `words`."""
    scores, state = network(words[:, None].to(state[0].device), state)
    scores = scores[:, 0].float().cpu()
    scores[:, [PAD, START, UNKNOWN]] = -torch.inf
    return scores, state
