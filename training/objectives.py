"""What each network is trained to do. Each gives three sums: loss, right guesses and guesses."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from selftalk_ros.models.papers.cnn import Cnn
from selftalk_ros.models.papers.decoding import AskerNetwork
from selftalk_ros.models.papers.vis_lstm import VisLstm
from selftalk_ros.models.papers.words import PAD, UNKNOWN


class NextWord(nn.Module):
    """Predicts each word of START ... END from those before it. With a CNN, that learns too."""

    def __init__(self, network: AskerNetwork, cnn: Cnn | None) -> None:
        super().__init__()
        self.network = network
        self.cnn = cnn

    def forward(self, pictures: Tensor, words: Tensor) -> Tensor:
        # In eval mode, since a few rooms make poor batch statistics.
        features = self.cnn.eval()(pictures) if self.cnn else pictures
        targets = words[:, 1:]
        scores, _ = self.network(words[:, :-1], self.network.begin(features, targets[:, 0]))
        # It never says UNKNOWN, and a loss that grew with each new word would stop it too early.
        real = (targets != PAD) & (targets != UNKNOWN)
        return _sums(scores[real], targets[real], scores[real].argmax(1) == targets[real])


class Classify(nn.Module):
    """Predicts the answer. A target is a share for each answer that was given."""

    def __init__(self, network: VisLstm) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, questions: Tensor, targets: Tensor) -> Tensor:
        scores = self.network(features, questions)
        return _sums(scores, targets, targets.gather(1, scores.argmax(1, keepdim=True)))


def _sums(scores: Tensor, targets: Tensor, right: Tensor) -> Tensor:
    loss = cross_entropy(scores.float(), targets, reduction="sum")
    return torch.stack([loss, right.float().sum(), loss.new_tensor(len(scores))])
