"""A learnt judge of the robot's own remarks: how likely each is sound, and worth hearing.

Each is a logistic regression on the evidence for the answer, the boxes of the things that it
names, and the embedding of its words. `training.soundness` fits them to a judge's labels.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.scene import PERSON, Thing
from selftalk_ros.core.tables import read_text
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.presets import Preset
from selftalk_ros.models.text_embedder import Array, TextEmbedder
from selftalk_ros.models.typed_yaml import validated
from selftalk_ros.perception import boxes
from selftalk_ros.talk.reply import Reply
from selftalk_ros.talk.scene_answers import salience


class Regression(BaseModel):
    weights: dict[str, float]
    """By the names of `features`."""
    wording: list[float]
    """For the embedding of the question and its answer."""

    def __call__(self, features: Mapping[str, float], vector: Array) -> float:
        odds = sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 0.5 + 0.5 * math.tanh((odds + float(np.dot(self.wording, vector))) / 2)


class Weights(BaseModel):
    format: Literal[1] = 1
    sound: Regression
    telling: Regression


class Critic:
    """For a preset with no weights, it leaves the replies as they are."""

    def __init__(self, preset: Preset, embedder: TextEmbedder) -> None:
        self._embedder, self._sure = embedder, preset.thresholds.sure
        self._weights: Weights | None = None
        if file := preset.critic:
            try:
                self._weights = validated(Weights, json.loads(read_text(file)), file)
            except ValueError as error:
                raise ModelError(f"{file} is not valid JSON: {error}") from error

    def review(self, replies: Sequence[Reply]) -> list[Reply]:
        """With the critic's confidence in place of the answerer's, and with their `interest`."""
        if not (weights := self._weights):
            return list(replies)
        vectors = self._embedder.sentence_vectors([*map(wording, replies)])
        reviewed = []
        for reply, vector in zip(replies, vectors, strict=True):
            if reply.evidence and reply.fact.value:
                inputs = features(reply)
                chance = weights.sound(inputs, vector)
                fact = replace(
                    reply.fact,
                    confidence=chance,
                    certainty="sure" if chance >= self._sure else "unsure",
                )
                reply = replace(reply, fact=fact, interest=weights.telling(inputs, vector))
            reviewed.append(reply)
        return reviewed


def wording(reply: Reply) -> str:
    return f"{reply.query.text} {phrasing.phrase(reply.query, reply.fact)}"


def features(reply: Reply) -> dict[str, float]:
    query, evidence = reply.query, reply.evidence
    assert evidence
    found, about = (max(each, key=salience, default=None) for each in (reply.found, reply.about))
    placing = bool(reply.nouns and query.presumed)  # it says how two things stand to each other
    inputs = {
        **evidence.inputs,
        "intercept": 1.0,
        "calibrated": logit(reply.fact.confidence or 0.0),
        evidence.group: 1.0,
        f"{evidence.group}, seen": evidence.seen,
        "names": bool(reply.nouns),
        "names the topic": reply.names_the_topic,
        "misses the topic": bool(query.topic) and not reply.names_the_topic,
        "placing": placing,
        "placing, seen": placing and evidence.seen,
        "premises": len(query.presumed),
        "doubtful": query.doubtful,
        "things": len(reply.fact.named),
        **_described("found", found),
        **_described("about", about),
    }
    if found and about and found.box and about.box:
        inputs |= {
            "both detected": found.detected and about.detected,
            "apart": boxes.distance(found.box, about.box),
            f"{query.relation} within": boxes.within(found.box, about.box),
            f"{query.relation} higher": boxes.centre(about.box)[1] - boxes.centre(found.box)[1],
        }
    return {name: float(value) for name, value in inputs.items() if value}


def _described(role: str, thing: Thing | None) -> dict[str, float]:
    if thing is None:
        return {}
    return {
        role: 1.0,
        f"{role} confidence": logit(thing.confidence),
        f"{role} detected": thing.detected,
        f"{role} salience": salience(thing),
        f"{role} person": thing.label == PERSON,
    }
