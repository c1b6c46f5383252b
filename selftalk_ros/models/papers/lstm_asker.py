"""The three question generators of the note "Visual Question Generation"."""

from __future__ import annotations

from typing import Literal

import torch
from torch import Tensor, nn

from selftalk_ros.models.papers.image_input import ImageInput
from selftalk_ros.models.sections import Shape

FUSED = 1024


class LstmAsker(nn.Module):
    """A two-layer LSTM whose first input is the picture, fused with the question's first word.

    image_only    tanh(W_i CNN(I))
    one_hot       tanh(W [CNN(I), one-hot first word])
    word_vector   tanh(W_i CNN(I)) * tanh(W_w vector(first word))

    It reads forwards only: a backward pass over the question would see the word to be predicted.
    """

    def __init__(
        self, shape: Shape, words: int, fusion: Literal["image_only", "one_hot", "word_vector"]
    ) -> None:
        super().__init__()
        self.fusion = fusion
        self.steerable = fusion != "image_only"
        self.image = ImageInput(shape)
        self.x = nn.Embedding(words, shape.word_size)
        self.w_i = nn.Linear(shape.features, FUSED)
        if fusion == "one_hot":
            self.w_one_hot = nn.Embedding(words, FUSED)  # a matrix times a one-hot is its column
        if fusion == "word_vector":
            self.w_w = nn.Linear(shape.word_size, FUSED)
        self.as_input = nn.Linear(FUSED, shape.word_size)
        self.lstm = nn.LSTM(shape.word_size, shape.hidden, num_layers=2, batch_first=True)
        self.output = nn.Linear(shape.hidden, words)
        self.dropout = nn.Dropout(shape.dropout)

    def fuse(self, features: Tensor, first_words: Tensor) -> Tensor:
        image = self.w_i(self.image(features))
        if self.fusion == "one_hot":
            return torch.tanh(image + self.w_one_hot(first_words))
        if self.fusion == "word_vector":
            return torch.tanh(image) * torch.tanh(self.w_w(self.x(first_words)))
        return torch.tanh(image)

    def begin(self, features: Tensor, first_words: Tensor) -> tuple[Tensor, ...]:
        """The LSTM's hidden and cell states once it has read the fused vector."""
        fused = self.as_input(self.fuse(features, first_words))
        nothing = features.new_zeros(self.lstm.num_layers, len(fused), self.lstm.hidden_size)
        return self._read(fused[:, None], (nothing, nothing))[1]

    def forward(
        self, words: Tensor, state: tuple[Tensor, ...]
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Scores for the word after each of `words` (batch, time), and the state after them."""
        hidden, state = self._read(self.dropout(self.x(words)), state)
        return self.output(self.dropout(hidden)), state

    def _read(self, inputs: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, ...]]:
        if self.training or inputs.shape[1] > 1:
            hidden, state = self.lstm(inputs, state)
            return hidden, state
        # On a CPU, nn.LSTM repacks its weights at every call, which takes longer than one step.
        hidden, layers = inputs[:, 0], []
        for weights, *before in zip(self.lstm.all_weights, *state, strict=True):
            hidden, cell = torch.lstm_cell(hidden, before, *weights)
            layers.append((hidden, cell))
        return hidden[:, None], tuple(torch.stack(part) for part in zip(*layers, strict=True))
