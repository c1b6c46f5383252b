"""Fits the weights of `evidence.yaml`."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from tqdm import tqdm

from selftalk_ros.core.frame import Frame
from selftalk_ros.language.ontology import Ontology
from selftalk_ros.models.loading import Models
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.crops import presence_question
from selftalk_ros.perception.evidence import FEATURES, Evidence, Weights, sources
from selftalk_ros.perception.glance import Glance
from selftalk_ros.perception.parameters import BELIEVING
from selftalk_ros.sources.decode import read_image
from training.perception.pictures import BoxedSet, Picture

LIKELIEST = 5  # absent nouns of a picture, by the embedder, that the checker is asked about
TEMPTING = 3  # those that most often go with what is there
AT_RANDOM = 3  # those that stand for all the others
RIGHT_BOX = 0.4  # overlap with a true box
REFUSED = 0.94  # share of the absent things that questions name, which `asked` is set to refuse
PRIOR = 0.3  # keeps a one-sided sample's weights finite


@dataclass(frozen=True)
class Case:
    evidence: Evidence
    true: bool
    stands_for: float = 1.0
    """How many cases, where the checker was asked about a sample."""
    premise: bool = False
    """An absent thing that a question might well name."""


def fit(models: Models, vocabulary: Vocabulary, sets: Sequence[BoxedSet], old: Weights) -> Weights:
    nouns: list[Case] = []
    boxed: list[Case] = []
    for each in sets:
        for picture in tqdm([it for it in each.pictures if not it.held_out], each.name):
            frame = Frame(read_image(picture.path))
            glance = Glance(frame, models, Ontology(vocabulary))
            nouns += _noun_cases(models, frame, glance, each, picture)
            boxed += _box_cases(glance, each, picture)
    every = [names for count in (1, 2, 3) for names in combinations(FEATURES, count)]
    weights = replace(
        old,
        noun={" ".join(names): _regression(nouns, names) for names in every},
        box={
            " ".join(names): _regression(boxed, names)
            for names in (("detector",), ("detector", "embedder"))
        },
    )
    absent = [weights.of_noun(case.evidence) for case in nouns if case.premise]
    return replace(weights, asked=-round(float(np.quantile(absent, REFUSED)), 3))


def _noun_cases(
    models: Models, frame: Frame, glance: Glance, boxed: BoxedSet, picture: Picture
) -> Iterator[Case]:
    labels = sorted({names[0] for names in boxed.labels.values()})
    evidence = {label: glance.evidence(label) for label in labels}
    absent = [label for label in labels if not boxed.true_boxes(picture, label)]
    company = Counter(
        boxed.labels[name][0]
        for other in boxed.pictures
        if not other.held_out
        for _ in other.boxes.keys() & picture.boxes.keys()
        for name in other.boxes
    )
    tempting = sorted(absent, key=lambda label: -company[label])[:TEMPTING]
    likeliest = sorted(absent, key=lambda label: -evidence[label].get("share", -np.inf))[:LIKELIEST]
    likeliest += [label for label in absent if evidence[label].get("score", -np.inf) > 0]
    others = [label for label in absent if label not in (*tempting, *likeliest)]
    drawn = random.Random(picture.path.name).sample(others, min(AT_RANDOM, len(others)))
    asked = [label for label in labels if label not in others or label in drawn]
    odds = models.look(frame.pixels).affirm([*map(presence_question, asked)])
    for label, yes in zip(asked, odds, strict=True):
        yield Case(
            {**evidence[label], "yes": yes},
            label not in absent,
            len(others) / len(drawn) if label in drawn else 1.0,
            label in (*tempting, *drawn[:1]),
        )


def _box_cases(glance: Glance, boxed: BoxedSet, picture: Picture) -> Iterator[Case]:
    unclaimed = {
        each.label: boxed.true_boxes(picture, each.label) or [] for each in glance.detections
    }
    for each in glance.detections:
        if each.score >= BELIEVING.credible and boxed.true_boxes(picture, each.label):
            hits = [box for box in unclaimed[each.label] if boxes.iou(box, each.box) >= RIGHT_BOX]
            if hits:
                unclaimed[each.label].remove(max(hits, key=lambda box: boxes.iou(box, each.box)))
            yield Case(glance.box_evidence(each), bool(hits))


def _regression(cases: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    """Logistic regression on the cases in which all these sources had their say."""
    features = [feature for name in names for feature in FEATURES[name]]
    cases = [case for case in cases if set(names) <= set(sources(case.evidence))]
    inputs = np.array([[1.0, *(case.evidence[each] for each in features)] for case in cases])
    signs = np.array([1 if case.true else -1 for case in cases])
    counts = np.array([case.stands_for for case in cases])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (inputs @ weights)
        gradient = PRIOR * weights - inputs.T @ (counts * signs * expit(-margins))
        return PRIOR * weights @ weights / 2 - counts @ log_expit(margins), gradient

    fitted = minimize(loss, np.zeros(len(features) + 1), jac=True).x.round(3).tolist()
    return dict(zip(["intercept", *features], fitted, strict=True))
