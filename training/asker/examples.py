"""What the asker learns from: pictures as vectors, and the questions that can be answered.

The labels ask about details that small models cannot see. An asker that learns those bluffs, so it
is shown only the questions that the answerer gets right.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing.sentences import has_a_preposition
from selftalk_ros.models.fast.blip import Blip
from selftalk_ros.models.fast.smolvlm import INSTRUCTION, SmolVlm, briefing, cue
from selftalk_ros.models.interfaces import Topic
from selftalk_ros.models.presets import Preset
from selftalk_ros.sources.decode import read_image
from training.asker.labels import Labelled
from training.asker.recipe import Recipe
from training.files import replacing

_OPEN_QUESTION = re.compile(r"(What|Who|Where|Which)\b")
_SOMEONE = re.compile(r"\b(someone|person|people|man|woman|men|women|boy|girl|child)\b")
_LINKS = nouns.DETERMINERS | {"in", "on", "at", "to", "of", "and", "with"}


@dataclass(frozen=True)
class Example:
    labelled: Labelled
    vectors: Tensor
    """The picture, as the asker's language model is given it."""
    answerable: frozenset[str]
    """The questions to learn."""


class Preparer:
    """Runs the frozen models once for each picture, and keeps what they give in a folder."""

    def __init__(self, preset: Preset, recipe: Recipe, device: torch.device, cache: Path) -> None:
        self.asker = SmolVlm(preset.asker, device)
        self._preset, self._recipe, self._device, self._cache = preset, recipe, device, cache

    def example(self, labelled: Labelled, picture: Path) -> Example:
        file, answers = self._cache / f"{labelled.image}.safetensors", {}
        if file.exists():
            with safe_open(file, "pt") as stored:
                vectors = stored.get_tensor("vectors")
                answers = json.loads(stored.metadata()["answers"])
        checked = labelled.checked
        new = [q for q, _, _ in labelled.talk if not (checked or q in answers)]
        if new or not file.exists():
            pixels = read_image(picture)
            vectors = self.asker.look(pixels).vectors.cpu().clone()
            given = self._answerer.look(pixels).answer(new) if new else []
            answers |= {q: [a.text, a.confidence] for q, a in zip(new, given, strict=True)}
            with replacing(file) as draft:
                save_file({"vectors": vectors}, draft, {"answers": json.dumps(answers)})
        answerable = (
            q for q, a, _ in labelled.talk if checked or self._is_answered(q, a, *answers[q])
        )
        return Example(labelled, vectors, frozenset(answerable))

    def _is_answered(self, question: str, labelled: str, given: str, confidence: float) -> bool:
        likely = confidence >= self._recipe.least_confidence
        whole = has_a_preposition(given) or not question.startswith("Where")
        return likely and whole and is_checkable(question) and agrees(given, labelled)

    @cached_property
    def _answerer(self) -> Blip:
        part = self._preset.answerer
        options = {**part.options, "side": self._recipe.checking_side, "merge": 8}
        return Blip(replace(part, options=options), self._device)


def is_checkable(question: str) -> bool:
    """Nothing bears out a bare yes, or the "blue" of "Who is in the blue car?"."""
    return bool(_OPEN_QUESTION.match(question)) and nouns.COLORS.isdisjoint(_words(question))


def agrees(given: str, labelled: str) -> bool:
    """Whether the label has the word that the answerer's short answer is about."""
    said = [word for word in _words(_SOMEONE.sub(PERSON, given)) if word not in _LINKS]
    words = _words(_SOMEONE.sub(PERSON, labelled.lower()))
    return any(nouns.same_thing(last, word) for last in said[-1:] for word in words)


def names(answer: str, thing: str) -> bool:
    words = _words(_SOMEONE.sub(PERSON, answer.lower()))
    return any(nouns.same_thing(each, thing) for each in (*words, *things_in(answer)))


def things_in(text: str) -> list[str]:
    """The vocabulary's rooms and things that a text names."""
    vocabulary, words = ontology.current().vocabulary, _words(_SOMEONE.sub(PERSON, text.lower()))
    words = [word for word in words if word not in nouns.COLORS]  # an orange robe
    found = []
    while words:
        for length in (3, 2, 1):
            name = " ".join(words[:length])
            if label := name if name in vocabulary.rooms else vocabulary.label_of(name):
                found.append(label)
                break
        del words[:length]
    return list(dict.fromkeys(found))


def sequence(
    example: Example, asker: SmolVlm, recipe: Recipe, chance: random.Random
) -> Iterator[tuple[list[int], float]]:
    """What follows the picture, as runs of tokens with their weight in the loss.

    The first exchange gives the gist, so it stays. The rest are shuffled: the robot draws many
    questions at once, and not only the likeliest second one.
    """
    first, *rest = example.labelled.talk
    rest = [each for each in rest if each.question in example.answerable]
    chance.shuffle(rest)
    told = list(map(nouns.with_article, _told(example.labelled, recipe.missed, chance)))
    yield asker.turn(INSTRUCTION) + asker.tokens(briefing(told, [])), 0.0
    for question, answer, topic in (first, *rest):
        weight = float(question in example.answerable)
        free = chance.random() < recipe.free
        yield asker.tokens(cue(Topic() if free else Topic(topic, not names(answer, topic)))), 0.0
        yield asker.tokens(question), weight
        yield asker.tokens(f" {answer}"), weight * recipe.answer_weight


def _told(labelled: Labelled, missed: float, chance: random.Random) -> Sequence[str]:
    """Labels come with no scene, so it is told what they name. It learns to keep to that."""
    if labelled.things is not None:
        return labelled.things
    presumed = things_in(" ".join(each.question for each in labelled.talk))
    named = things_in(" ".join(each.answer for each in labelled.talk))
    things = [*presumed, *(n for n in named if n not in presumed and chance.random() >= missed)]
    chance.shuffle(things)
    return sorted(things, key=lambda each: each not in ontology.current().vocabulary.rooms)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())
