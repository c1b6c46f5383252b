"""Where the robot's own questions come from: the asker, and an overview that needs no model."""

from __future__ import annotations

import random
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import Parser
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.history import Story
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.scene_answers import main_things

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

_WHAT_IS_THIS = re.compile(r"What(?:'s| is) (?:this|that) (\w+)\?")


class Asker:
    """Tells the preset's asker what is in view and what has been said, and reads its questions."""

    def __init__(self, models: Models, parser: Parser, chance: random.Random) -> None:
        self._models = models
        self._parser = parser
        self._chance = chance

    def overview(self, room: bool) -> Query:
        """The question about the room, or else about the things."""
        text = phrasing.overview(room, self._chance)
        return Query(text, "place" if room else "description", own=True)

    def draw(self, attention: Attention, story: Story) -> list[Query]:
        scene = attention.scene
        texts = attention.image.ask(
            self._openers([each.label for each in main_things(scene)]),
            self._chance.getrandbits(31),
            [nouns.with_article(each) for each in told(scene)],
            [each.exchange.utterance for each in story.so_far if each.exchange.origin != "person"],
        )
        return [*map(_as_its_own, self._parser.queries([*dict.fromkeys(filter(None, texts))]))]

    def _openers(self, labels: list[str]) -> list[str]:
        """The first words of each question. An asker that was trained to ask is left free."""
        preset, openers = self._models.preset, list(self._models.asker.openers)
        if not openers:
            return [""] * TALK.free_questions
        openers += [form.replace("{thing}", it) for it in labels[:2] for form in preset.follow_ups]
        openers += filter(None, [preset.opening])
        return self._chance.sample(openers * TALK.steered_questions, TALK.steered_questions)


def told(scene: Scene) -> list[str]:
    """What the asker is told of: the room, and the main things."""
    labels = [each.label for each in main_things(scene)][: TALK.things_told]
    if sum(each.label == PERSON for each in scene.things) > 1:
        labels = [nouns.plural(each) if each == PERSON else each for each in labels]
    return [scene.room, *labels] if scene.room else labels


def _as_its_own(query: Query) -> Query:
    """The tagger expects what people ask. The asker wants no list, and no yes to a "Who"."""
    if query.attribute in ("presence", "state") and query.text.startswith("Who"):
        query = replace(query, attribute="identity", subject="", doubtful=True)
    if query.text.startswith("Where") and "I" in query.text.split():  # the robot is no person
        query = Query(query.text, "place")
    if (this := _WHAT_IS_THIS.fullmatch(query.text)) and query.attribute in ("identity", "other"):
        query = replace(query, attribute="kind", subject=this[1])  # a sport, and not its frisbee
    attribute = "other" if query.attribute == "description" else query.attribute
    return replace(query, attribute=attribute, past=False, own=True)
