"""Turns the evidence for an answer into the probability that it is right."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

CLEAR = 4.0  # log-odds of a thing's presence from which more of them say nothing more
SHORT = 6  # words of a question up to which its length does not count
CONFIDENT = 0.95  # DETR's score for a thing that is as likely there as at another's `confident`
STEEPNESS = 2.0  # of DETR's log-odds, against those of a detector that scores classes one by one


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def on_detrs_scale(score: float, confident: float = 0.5) -> float:
    """DETR's classes compete with each other and with "nothing"; most score each on its own."""
    return 1 / (1 + math.exp(-STEEPNESS * (logit(score) - logit(confident)) - logit(CONFIDENT)))


def asks_for_several(question: str) -> bool:
    """ "What are on the table?": one word is seldom the whole answer."""
    return bool(
        re.match(r"what (are (?!the .* (made|doing))|.*\b(objects|things)\b)", question, re.I)
    )


@dataclass(frozen=True)
class AnswerEvidence:
    """What speaks for one answer."""

    probability: float
    """The answerer's own or, for an answer `from_scene`, that all of its things are there."""
    kind: str = ""
    """What the question asks for, such as "color"."""
    from_scene: bool = False
    referee: float = 0.5
    """A second model's probability for the same answer."""
    several: bool = False
    rival: float = 0.0
    """The answerer's probability for its likeliest other answer."""
    premise: float = 1.0
    """That the least clearly seen thing in the question is there."""
    named: float = 1.0
    """That the thing in the answer is there."""
    boxed: bool = False
    """The scene has the thing in the answer."""
    seen: bool = False
    """The scene and the answerer agree on it."""
    words: int = 0
    own: bool = False
    """The robot wrote the question. People ask about smaller things, and want one exact answer."""

    @property
    def group(self) -> str:
        return f"{'own ' * self.own}{'scene ' * self.from_scene}{self.kind}"

    @property
    def inputs(self) -> dict[str, float]:
        """By the name of the weight that each meets."""
        if self.from_scene:
            return {"scene": logit(self.probability), "agreed": self.seen, "own": self.own}
        return {
            "slope": logit(self.probability),
            "intercept": 1.0,
            "referee": logit(self.referee),
            "several": self.several,
            "rival": min(self.rival / max(self.probability, 1e-4), 2.0),
            "premise": min(logit(self.premise) - CLEAR, 0.0),
            "named": min(logit(self.named) - CLEAR, 0.0),
            "boxed": self.boxed,
            "seen": self.seen,
            "own": self.own,
            "length": math.log(max(self.words, SHORT) / SHORT),
        }


@dataclass(frozen=True)
class Calibration:
    """Logistic regression. The defaults leave a probability as it is."""

    slope: float = 1.0
    intercept: float = 0.0
    referee: float = 0.0
    several: float = 0.0
    rival: float = 0.0
    premise: float = 0.0
    named: float = 0.0
    boxed: float = 0.0
    seen: float = 0.0
    length: float = 0.0
    own: float = 0.0
    scene: float = 1.0
    agreed: float = 0.0
    kinds: Mapping[str, float] = field(default_factory=dict)
    """Added to the log-odds, by `AnswerEvidence.group`."""

    def __call__(self, evidence: AnswerEvidence) -> float:
        odds = sum(getattr(self, name) * value for name, value in evidence.inputs.items())
        # Weights that were fitted without the robot's own questions hold for those too.
        kind = self.kinds.get(
            evidence.group, self.kinds.get(evidence.group.removeprefix("own "), 0)
        )
        return 0.5 + 0.5 * math.tanh((odds + kind) / 2)

    @classmethod
    def fit(cls, evidence: Sequence[AnswerEvidence], right: Sequence[bool]) -> Calibration:
        """By Newton's method. A weak pull to the defaults keeps a one-sided sample finite."""
        defaults = {name: value for name, value in vars(cls()).items() if name != "kinds"}
        groups = sorted({each.group for each in evidence} - {""})
        inputs = np.array(
            [
                [each.inputs.get(name, 0.0) for name in defaults]
                + [each.group == group for group in groups]
                for each in evidence
            ],
            float,
        )
        prior = np.array([*defaults.values(), *[0.0] * len(groups)])
        weights = np.zeros(len(prior))
        for _ in range(50):
            predicted = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
            gradient = inputs.T @ (predicted - np.asarray(right)) + weights - prior
            curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + np.eye(len(weights))
            weights -= np.linalg.solve(curvature, gradient)
        fitted = (round(float(weight), 4) + 0.0 for weight in weights)
        named = dict(zip(defaults, fitted, strict=False))
        return cls(**named, kinds=dict(zip(groups, fitted, strict=True)))
