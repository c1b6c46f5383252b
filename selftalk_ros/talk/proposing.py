"""Where the robot's own questions come from: the scene's things, and the asker."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from selftalk_ros.core.query import IT, Attribute, Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import Parser
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.history import Story
from selftalk_ros.talk.scene_answers import CLEARLY, LIKELY, from_scene, salience

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

MAIN = 6  # kinds of thing that the scene's questions are about
COLOURED = 2  # of those, whose colour it may ask
MOST_FURTHER = 2  # times that it asks what else a place has
DRAW, GROUNDED = 10, 4  # questions that are answered together, and those begun with a thing
OVERVIEWS = (
    "What do I see here?",
    "What is in front of me?",
    "What is in view?",
    "What do I notice first?",
    "What am I looking at?",
)
FURTHER = ("What else is here?", "What else do I see?", "What else is in view?")
PLACE = "What kind of room is this?"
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
    further = [each for each in FURTHER if all(r.exchange.question != each for r in story.here)]
    if named and len(further) > len(FURTHER) - MOST_FURTHER:
        named |= {nouns.concept(each.label) for each in scene.things if each.id in story.mentioned}
        yield Query(chance.choice(further), "description", besides=tuple(sorted(named)))
    for thing in _main_things(scene):
        yield _where(thing.label, phrasing.the(thing))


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
    coloured = [each for each in _main_things(scene) if each.detected and each.label != PERSON]
    for thing in coloured[:COLOURED]:
        text = f"What color is {phrasing.the(thing)}?"
        yield Query(text, "color", thing.label, presumed=(thing.label,))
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
        self._draws_at_once = getattr(models.asker, "cheap_batch", DRAW) // DRAW

    def draw(self, attention: Attention, story: Story) -> list[Query]:
        if not attention.written:
            openers: list[str] = []
            for draw in range(attention.draws, attention.draws + self._draws_at_once):
                openers += self._openers(attention, story, draw, openers)
            things = [nouns.with_article(each.label) for each in _main_things(attention.scene)]
            attention.written = attention.image.ask(openers, self._chance.getrandbits(31), things)
        texts, attention.written = attention.written[:DRAW], attention.written[DRAW:]
        # As someone in the room would put it, with no "in the picture".
        texts = [_FRAME_TALK.sub("?", text, count=1) for text in texts]
        queries = self._parser.queries(list(dict.fromkeys(filter(None, texts))))
        return list(filter(None, map(_well_formed, queries))) if self._models.checker else queries

    def _openers(
        self, attention: Attention, story: Story, draw: int, taken: list[str]
    ) -> list[str]:
        openers = self._deal(DRAW)
        grounded = [each for each in self._about_things(attention, draw) if each not in taken]
        del grounded[GROUNDED:]
        openers[: len(grounded)] = grounded
        opening = self._models.preset.opening
        told = any(each.attribute == "place" for each in story.latest(10))
        if opening and nouns.is_room(attention.scene.room) and not (draw or told):
            openers[-1] = opening
        return openers

    def _deal(self, count: int) -> list[str]:
        """From a shuffled deck, so that every first word gets its turn."""
        while len(self._deck) < count:
            deck = list(self._models.asker.openers) or [""]
            self._deck += self._chance.sample(deck, len(deck))
        dealt, self._deck = self._deck[:count], self._deck[count:]
        return dealt

    def _about_things(self, attention: Attention, draw: int) -> list[str]:
        forms = self._models.preset.follow_ups
        things = _main_things(attention.scene)[: 2 + draw]
        people = [f"What is the {PERSON}" for each in things if each.label == PERSON]
        openers = [
            form.replace("{thing}", thing.label)
            for thing in things
            if thing.label != PERSON
            for form in forms
        ]
        self._chance.shuffle(openers)
        return people + openers if self._models.asker.openers else []


def _well_formed(query: Query) -> Query | None:
    """A small asker finds a good subject, and then trails off: "Where is the lamp on?"."""
    said = [nouns.singular(word) for word in query.text.lower().rstrip("?").split()]
    repeats = any(said.count(nouns.head(each)) > 1 for each in (query.subject, *query.presumed))
    if repeats or not phrasing.has_a_verb(query.text):
        return None
    if query.attribute == "place" and query.presumed:  # "What kind of room is the bed?"
        return Query(PLACE, "place")
    if query.attribute == "kind" and query.has_a_third_thing:
        return None  # "What kind of picture is the blanket?"
    if query.attribute == "location" and said[0] == "where" and query.subject not in ("", IT):
        return None if query.ground else _where(query.subject, f"the {query.subject}")
    return query


def _where(noun: str, phrase: str) -> Query:
    be = "are" if nouns.is_plural(noun) else "is"
    return Query(f"Where {be} {phrase}?", "location", noun, presumed=(noun,))


def _main_things(scene: Scene) -> list[Thing]:
    """The most salient of each kind. A hand is all that shows of a person, and no thing."""
    kinds: dict[str, Thing] = {}
    for thing in sorted(scene.things, key=salience, reverse=True):
        if thing.confidence >= CLEARLY and thing.label != HAND:
            kinds.setdefault(thing.label, thing)
    return list(kinds.values())[:MAIN]
