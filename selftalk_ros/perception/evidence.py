"""What the models say for a thing, and the fitted weights that turn that into a probability."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeAlias

import yaml
from scipy.special import expit

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.tables import read_text

Evidence: TypeAlias = Mapping[str, float]
"""By the names in `FEATURES`. A model that is missing, or does not know the noun, gives none."""

FORMAT = 1
FILE_NAME = "evidence.yaml"
HAND = "hand"
FEATURES = {
    "detector": (
        "score",  # the log-odds of its score
        "size",  # the log of the box's share of the frame
    ),
    "embedder": (
        "match",  # its log-odds for the noun, where that fits best
        "share",  # the log-odds of the noun's share there, against all other nouns
    ),
    "checker": ("yes",),  # its log-odds
}


def sources(evidence: Evidence) -> list[str]:
    return [source for source, features in FEATURES.items() if features[0] in evidence]


@dataclass(frozen=True)
class Weights:
    """Logistic regressions, one for each combination of sources, such as "detector embedder"."""

    noun: Mapping[str, Mapping[str, float]]
    """That there is such a thing in the frame."""
    box: Mapping[str, Mapping[str, float]]
    """That a box holds one, given that."""
    listed: float
    """The confidence from which a thing is established."""
    asked: float
    """Added to a noun's log-odds when someone names it, so that even odds divide them best."""

    def of_noun(self, evidence: Evidence) -> float:
        return _odds(self.noun, evidence)

    def chance(self, evidence: Evidence) -> float:
        return float(expit(self.of_noun(evidence)))

    def of_box(self, evidence: Evidence) -> float:
        return _odds(self.box, evidence)

    def write(self, file: Path) -> None:
        document = yaml.safe_dump(
            {"format": FORMAT, **asdict(self)}, sort_keys=False, default_flow_style=None, width=100
        )
        heading = "# Written by `python -m training.perception fit`. See docs/training.md.\n"
        file.write_text(heading + document, encoding="utf-8")


def read_weights(file: Path) -> Weights:
    try:
        document = yaml.safe_load(read_text(file))
        if str(document["format"]) != str(FORMAT):
            raise ValueError(f"this release reads format {FORMAT}")
        noun, box = (
            {key: {name: float(value) for name, value in row.items()} for key, row in rows.items()}
            for rows in (document["noun"], document["box"])
        )
        if len(noun) != 2 ** len(FEATURES) - 1 or len(box) != 2:
            raise ValueError("it lacks a combination of models")
        return Weights(noun, box, float(document["listed"]), float(document["asked"]))
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError(
            f"{file} holds no valid weights ({error}). Delete it, to use the default preset's."
        ) from error


def _odds(table: Mapping[str, Mapping[str, float]], evidence: Evidence) -> float:
    weights = table.get(" ".join(sources(evidence)), {})
    return sum(weight * evidence.get(name, 1.0) for name, weight in weights.items())
