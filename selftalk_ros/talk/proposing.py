"""Where the robot's own questions come from: the scene's things, and the asker."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from selftalk_ros.core.query import Attribute, Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import nouns, phrasing
from selftalk_ros.language.understanding import Parser
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.history import Story
from selftalk_ros.talk.scene_answers import CLEARLY, LIKELY, from_scene, salience

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

MAIN = 6  # kinds of thing that the scene's questions are about
FREE, GROUNDED = 6, 4  # of a draw's questions: those begun with no thing, and with one
OVERVIEWS = (
    "What do I see here?",
    "What is in front of me?",
    "What is in view?",
    "What do I notice first?",
    "What am I looking at?",
)
FURTHER = ("What else is here?", "What else do I see?", "What else is in view?")
ABOUT_A_PERSON: dict[Attribute, str] = {
    "action": "doing",
    "holding": "holding",
    "wearing": "wearing",
}

_FRAME_TALK = re.compile(
    r"( (is )?(shown|seen|visible|located))?( (in|of) (the|this) (image|picture|photo|scene))?\?$"
)


def scene_questions(scene: Scene, story: Story, chance: random.Random) -> Iterator[Query]:
    """Those that the boxes may answer."""
    yield Query(chance.choice(OVERVIEWS), "description")
    named = {name for each in story.here for name in each.brought_in | each.asked_about}
    if named:
        named |= {nouns.concept(each.label) for each in scene.things if each.id in story.mentioned}
        yield Query(chance.choice(FURTHER), "description", besides=tuple(sorted(named)))
    for thing in _main_things(scene):
        yield Query(
            f"Where is {phrasing.the(thing)}?", "location", thing.label, presumed=(thing.label,)
        )


def looking_questions(scene: Scene) -> Iterator[Query]:
    """Those that the scene raises, and that the answerer has to look at."""
    queries = [
        Query(f"What is on the {side}?", "identity", relation=f"{side} of")
        for side in ("left", "right")
    ]
    for thing in _main_things(scene):
        label, the, several = thing.label, phrasing.the(thing), nouns.plural(thing.label)
        queries.append(Query(f"How many {several} are there?", "count", several))
        queries += [
            Query(f"What is {relation} {the}?", "identity", "", relation, label, (label,))
            for relation in ("on", "in")
        ]
    yield from (query for query in queries if from_scene(query, scene))
    if people := sum(each.label == PERSON and each.confidence >= LIKELY for each in scene.things):
        subject, be = ("people", "are") if people > 1 else (PERSON, "is")
        for attribute, verb in ABOUT_A_PERSON.items():
            yield Query(f"What {be} the {subject} {verb}?", attribute, subject, presumed=(subject,))


class Asker:
    """Has the preset's asker finish questions, from first words that steer it."""

    def __init__(self, models: Models, parser: Parser, chance: random.Random) -> None:
        self._models = models
        self._parser = parser
        self._chance = chance
        self._deck: list[str] = []

    def draw(self, attention: Attention, story: Story) -> list[Query]:
        openers = self._deal(FREE + GROUNDED)
        grounded = self._about_things(attention)
        openers[: len(grounded)] = grounded
        opening = self._models.preset.opening
        told = any(each.attribute == "place" for each in story.latest(10))
        if opening and nouns.is_room(attention.scene.room) and not (attention.draws or told):
            openers[-1] = opening
        things = [nouns.with_article(each.label) for each in _main_things(attention.scene)]
        texts = attention.image.ask(openers, self._chance.getrandbits(31), things)
        # As someone in the room would put it, with no "in the picture".
        texts = [_FRAME_TALK.sub("?", text, count=1) for text in texts]
        if self._models.checker:
            texts = list(filter(phrasing.has_a_verb, texts))
        texts = list(filter(None, texts))
        return self._parser.queries(list(dict.fromkeys(texts))) if texts else []

    def _deal(self, count: int) -> list[str]:
        """From a shuffled deck, so that every first word gets its turn."""
        while len(self._deck) < count:
            deck = list(self._models.asker.openers) or [""]
            self._deck += self._chance.sample(deck, len(deck))
        dealt, self._deck = self._deck[:count], self._deck[count:]
        return dealt

    def _about_things(self, attention: Attention) -> list[str]:
        forms = self._models.preset.follow_ups
        things = _main_things(attention.scene)[: 2 + attention.draws]
        people = [f"What is the {PERSON}" for each in things if each.label == PERSON]
        openers = [
            form.replace("{thing}", thing.label)
            for thing in things
            if thing.label != PERSON
            for form in forms
        ]
        self._chance.shuffle(openers)
        return (people + openers)[:GROUNDED] if self._models.asker.openers else []


def _main_things(scene: Scene) -> list[Thing]:
    """The most salient of each kind."""
    kinds: dict[str, Thing] = {}
    for thing in sorted(scene.things, key=salience, reverse=True):
        if thing.confidence >= CLEARLY:
            kinds.setdefault(thing.label, thing)
    return list(kinds.values())[:MAIN]
