"""The question generator of "Neural Self Talk", section 3.2.1."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from selftalk_ros.models.papers.image_input import ImageInput
from selftalk_ros.models.sections import Shape


class MultimodalRnn(nn.Module):
    """Equations 1 to 3.

    b_v = W_hi CNN(I)                                        (1)
    h_t = f(W_hx x_t + W_hh h_{t-1} + b_h + 1(t = 1) b_v)     (2), with f a rectifier
    y_t = softmax(W_ho h_t + b_o)                             (3)
    """

    steerable = False

    def __init__(self, shape: Shape, words: int) -> None:
        super().__init__()
        self.image = ImageInput(shape)
        self.x = nn.Embedding(words, shape.word_size)
        self.w_hi = nn.Linear(shape.features, shape.hidden, bias=False)
        self.w_hx = nn.Linear(shape.word_size, shape.hidden)
        self.w_hh = nn.Linear(shape.hidden, shape.hidden, bias=False)
        self.w_ho = nn.Linear(shape.hidden, words)
        self.dropout = nn.Dropout(shape.dropout)
        # The picture comes in at t = 1 only. From a random W_hh it fades before the first noun.
        nn.init.eye_(self.w_hh.weight)

    def begin(self, features: Tensor, first_words: Tensor) -> tuple[Tensor, ...]:
        """The state is what the past adds inside (2). At t = 1 that is b_v alone, as h_0 = 0."""
        return (self.w_hi(self.image(features)),)

    def forward(
        self, words: Tensor, state: tuple[Tensor, ...]
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Scores for the word after each of `words` (batch, time), and the state after them."""
        (past,) = state
        hidden = []
        for present in self.w_hx(self.dropout(self.x(words))).unbind(1):
            hidden.append(torch.relu(present + past))
            past = self.w_hh(hidden[-1])
        return self.w_ho(self.dropout(torch.stack(hidden, 1))), (past,)
