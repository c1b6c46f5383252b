"""Where the robot's own questions come from: the asker, and an overview that needs no model."""

from __future__ import annotations

import random
import re
from dataclasses import replace
from itertools import cycle, islice, zip_longest
from typing import TYPE_CHECKING

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import Parser
from selftalk_ros.models.interfaces import Briefing, Topic
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.choosing import is_checkable
from selftalk_ros.talk.history import Story
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.references import is_person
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
        openers = self._openers([each.label for each in main_things(scene)])
        topics = [] if self._models.asker.openers else _topics(scene, story)
        briefing = Briefing(
            [nouns.with_article(each) for each in told(scene)],
            [each.exchange.utterance for each in story.so_far if each.exchange.origin != "person"],
            list(islice(cycle(topics), len(openers))),
        )
        texts = attention.image.ask(openers, self._chance.getrandbits(31), briefing)
        asked = {text: it or Topic() for text, it in zip_longest(texts, briefing.topics) if text}
        queries = self._parser.queries(list(asked))
        return [_as_its_own(q, topic) for q, topic in zip(queries, asked.values(), strict=True)]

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


def _topics(scene: Scene, story: Story) -> list[Topic]:
    """It leads to what has not come up, and asks about what has. People come first."""
    things = [each for each in told(scene) if nouns.concept(each) not in story.passed]
    heard_of = story.heard_of
    new = [Topic(each) for each in things if nouns.concept(each) not in heard_of]
    known = [Topic(e, about=True) for e in things if e != scene.room and Topic(e) not in new]
    people = [Topic(each, about=True) for each in things if is_person(each)]
    return [*people, *people, *new, *known, *new, Topic()]


def _as_its_own(query: Query, topic: Topic) -> Query:
    """The tagger expects what people ask. The asker wants no list, and no yes to a "Who"."""
    if query.attribute in ("presence", "state") and query.text.startswith("Who"):
        query = replace(query, attribute="identity", subject="", doubtful=True)
    if query.text.startswith("Where") and "I" in query.text.split():  # the robot is no person
        query = Query(query.text, "place")
    if (this := _WHAT_IS_THIS.fullmatch(query.text)) and query.attribute in ("identity", "other"):
        query = replace(query, attribute="kind", subject=this[1])  # a sport, and not its frisbee
    leads_to = "" if topic.about else topic.thing
    # Whatever it sounds like, "What could heat up soup?" asks for a thing.
    riddle = leads_to and query.attribute != "personal" and not is_checkable(query)
    attribute = "other" if riddle or query.attribute == "description" else query.attribute
    return replace(query, attribute=attribute, past=False, own=True, topic=leads_to)
