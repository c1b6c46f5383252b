"""Words in and out of the networks."""

from __future__ import annotations

import re
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

PAD, START, END, UNKNOWN = range(4)
SPECIALS = ("<pad>", "<start>", "<end>", "<unknown>")

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def as_question(words: Sequence[str]) -> str:
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}?" if text else ""


class WordIndex:
    """Numbers words. The special tokens come first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.tokens = [*SPECIALS, *words]
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, text: str) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words_of(text)]


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    """Rows of word numbers as one batch, padded on the right."""
    tensors = [torch.tensor(row or [UNKNOWN]) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=PAD)
