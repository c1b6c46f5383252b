"""The answerer of "Neural Self Talk", section 3.2.2: VIS+LSTM (Ren et al., 2015)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from selftalk_ros.models.papers.image_input import ImageInput
from selftalk_ros.models.papers.words import PAD
from selftalk_ros.models.sections import Shape


class VisLstm(nn.Module):
    """Reads the question with the picture as its last word, and classifies the final state."""

    def __init__(self, shape: Shape, words: int, answers: int) -> None:
        super().__init__()
        self.image = ImageInput(shape)
        self.x = nn.Embedding(words, shape.word_size)
        self.as_word = nn.Linear(shape.features, shape.word_size)
        self.lstm = nn.LSTM(shape.word_size, shape.hidden, batch_first=True)
        self.output = nn.Linear(shape.hidden, answers)
        self.dropout = nn.Dropout(shape.dropout)
        # An open forget gate lets "how many" last until the end of the question.
        nn.init.ones_(self.lstm.get_parameter("bias_hh_l0").data.chunk(4)[1])

    def forward(self, features: Tensor, questions: Tensor) -> Tensor:
        """A score for each answer. The questions are padded on the right."""
        last = (torch.arange(len(questions), device=questions.device), (questions != PAD).sum(1))
        inputs = self.dropout(self.x(nn.functional.pad(questions, (0, 1), value=PAD)))
        inputs = inputs.index_put(last, self.as_word(self.image(features)).to(inputs.dtype))
        hidden, _ = self.lstm(inputs)
        scores: Tensor = self.output(self.dropout(hidden[last]))
        return scores
