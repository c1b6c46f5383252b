"""Which answer is most worth hearing: true, new, and not what anyone would guess unseen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, numbers
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding import key
from selftalk_ros.models.encoded_image import EncodedImage
from selftalk_ros.talk.history import Remark, Story
from selftalk_ros.talk.references import OF_A_PERSON, is_person
from selftalk_ros.talk.reply import Reply
from selftalk_ros.talk.scene_answers import LIKELY, needs_a_second_opinion, salience

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

INTEREST = {
    "description": 0.9,
    "action": 0.9,
    "holding": 0.7,
    "kind": 0.6,
    "place": 0.6,
    "wearing": 0.5,
    "identity": 0.5,
    "count": 0.45,
    "location": 0.35,
    "other": 0.3,
    "state": 0.2,
    "color": 0.2,
    "material": 0.1,
}
"""What a listener learns from each kind of question. The robot asks itself no other kind."""
SPACING = {("color", "material"): 7, ("state",): 5, ("place",): 10}
"""Exchanges that must pass before another question of these kinds."""
RECENT = 25  # exchanges within which a question comes again only with another answer
GUESSABLE = 0.5  # an answer is, if a blank picture makes it this share as likely
MOST_GUESSES = 2000  # questions whose blind answers are kept


@dataclass(frozen=True)
class Weights:
    """Of what adds to a reply's worth, beside its `INTEREST`."""

    confidence: float = 1.5
    news: float = 1.0
    """For the salience of the things that it is the first to name."""
    prominence: float = 0.3
    """For that of the thing that it asks about."""
    unusual: float = 0.15
    """For naming a kind of thing that recent talk has not."""
    overview: float = 0.5
    """For beginning a view with what there is."""
    follows: float = 0.15
    same_kind: float = -0.15
    """For each question of its kind among the last four."""
    asked_before: float = -0.3
    list_again: float = -1.0
    """For a second "What else is here?", which is a last resort."""


WEIGHTS = Weights()


def may_ask(query: Query, story: Story) -> bool:
    """Whether the question is of interest and new, whatever its answer."""
    if query.attribute not in INTEREST or query.past or IT in (query.subject, query.ground):
        return False
    if query.attribute not in ("description", "place") and not (
        query.subject or query.ground or query.relation
    ):
        return False  # "What are you looking at?"
    if is_person(query.subject):
        if query.attribute not in OF_A_PERSON:
            return False
    elif query.attribute == "wearing":
        return False  # the answerer gives every cat a collar
    for kinds, spacing in SPACING.items():
        if query.attribute in kinds and any(r.attribute in kinds for r in story.latest(spacing)):
            return False
    earlier = story.asked(key(query))
    return not any(story.been_here or each.place == story.view.place for each in earlier)


def lead(query: Query, story: Story) -> Remark | None:
    """The remark whose answer brought in what this question is about."""
    about = {nouns.concept(each) for each in (query.subject, query.ground) if each}
    return next((each for each in reversed(story.so_far) if about & each.brought_in), None)


class Chooser:
    def __init__(self, models: Models, seconds: dict[str, float]) -> None:
        self._models = models
        self._seconds = seconds
        self._guesses: dict[str, list[Answer]] = {}

    def telling(self, replies: Sequence[Reply]) -> list[Reply]:
        """Those that are likely to be right, and that took a look to find out."""
        least = self._models.preset.thresholds.worth_saying
        likely = [
            each
            for each in replies
            if each.fact.value not in ("", "nothing")
            and not _echoes(each)
            and not _on_boxes_alone(each)
            and (each.query.attribute != "location" or phrasing.has_a_preposition(each.fact.value))
            and numbers.number(each.fact.value) != 0
            and (each.fact.confidence is None or each.fact.confidence >= least)
        ]
        if len(self._guesses) > MOST_GUESSES:
            self._guesses.clear()
        new = {r.query.text for r in likely if r.fact.source == "model"} - self._guesses.keys()
        if texts := sorted(new):
            self._guesses.update(zip(texts, self._blank.options(texts), strict=True))
        return [each for each in likely if not self._guessable(each)]

    def best(self, replies: Sequence[Reply], story: Story) -> Reply | None:
        new = [r for r in self.telling(replies) if may_ask(r.query, story) and _is_news(r, story)]
        return max(new, key=lambda reply: _worth(reply, story), default=None)

    @cached_property
    def _blank(self) -> EncodedImage:
        """What the answerer says about this, anyone would guess with their eyes shut."""
        return EncodedImage(self._models, np.full((64, 64, 3), 128, np.uint8), self._seconds)

    def _guessable(self, reply: Reply) -> bool:
        if reply.fact.source != "model":
            return False
        seeing = reply.evidence.probability if reply.evidence else None
        return any(
            guess.text == reply.fact.value
            and (
                seeing is None or guess.confidence is None or guess.confidence >= GUESSABLE * seeing
            )
            for guess in self._guesses[reply.query.text]
        )


def _on_boxes_alone(reply: Reply) -> bool:
    """What the answerer does not bear out, or a thing that is in doubt, is not volunteered."""
    if not (evidence := reply.evidence) or not evidence.from_scene:
        return False
    unconfirmed = needs_a_second_opinion(reply.query) and not evidence.seen
    return unconfirmed or evidence.probability < LIKELY


def _echoes(reply: Reply) -> bool:
    """ "What kind of thing is the bucket? A bucket." """
    asked = {nouns.singular(word) for word in reply.query.text.lower().rstrip("?").split()}
    return nouns.head(reply.fact.value) in asked and "or" not in asked


def _is_news(reply: Reply, story: Story) -> bool:
    query, value = reply.query, reply.fact.value
    asked = {nouns.concept(each) for each in (query.subject, query.ground) if each}
    named = set(map(nouns.concept, reply.nouns))
    recent = [each.exchange for each in story.latest(RECENT) if each.key == key(query)]
    if story.view.focus and PERSON in asked:  # a visitor may be doing what the last one did
        ids = {thing.id for thing in reply.about}
        recent = [each for each in recent if any(thing.id in ids for thing in each.things)]
    if any(each.answer == value for each in recent):
        return False
    if query.attribute == "location" and nouns.is_room(value.rpartition(" ")[2]):
        return False  # so is everything else in view
    for told in story.here:
        beside = query.attribute == "location" and asked & told.brought_in and _of_a_side(told)
        if (
            beside
            or told.exchange.answer == value
            or (query.attribute == "kind" and nouns.concept(value) in told.brought_in)
        ):
            return False
        # "What is on the table? A mug." leaves nothing to "Where is the mug?", and a thing that
        # was put in one place is not put in another.
        if asked & told.brought_in and named & told.asked_about:
            return False
        if asked & told.asked_about and named & told.brought_in:
            return False
        if _placed(query.attribute, query.relation, asked, named) & _placed_by(told):
            return False
    if not asked and named:  # a bare list must have something new on it
        told_of = {name for each in story.here for name in each.brought_in | each.asked_about}
        return bool(named - told_of) and not (
            reply.found and all(thing.id in story.mentioned for thing in reply.found)
        )
    return True


def _of_a_side(told: Remark) -> bool:
    return told.attribute == "identity" and not told.asked_about


def _placed(attribute: str, relation: str, asked: set[str], named: set[str]) -> set[str]:
    """The things whose resting place a remark gives."""
    if attribute == "location":
        return asked
    return named if attribute == "identity" and relation in ("on", "in") else set()


def _placed_by(told: Remark) -> set[str]:
    relation = told.exchange.query.relation if told.exchange.query else ""
    return _placed(told.attribute, relation, set(told.asked_about), set(told.brought_in))


def _worth(reply: Reply, story: Story) -> float:
    query, confidence = reply.query, reply.fact.confidence
    fresh: dict[str, float] = {}
    for thing in reply.found or reply.about:
        if thing.id not in story.mentioned:
            fresh[thing.label] = max(fresh.get(thing.label, 0.0), salience(thing))
    heard_of = {name for each in story.latest(RECENT) for name in each.brought_in}
    listed = any(each.exchange.query and each.exchange.query.besides for each in story.here)
    return (
        INTEREST[query.attribute]
        + WEIGHTS.confidence * (0.5 if confidence is None else confidence)
        + WEIGHTS.news * sum(fresh.values())
        + WEIGHTS.prominence * max(map(salience, reply.about), default=0.0)
        + WEIGHTS.unusual * bool(set(map(nouns.concept, reply.nouns)) - heard_of)
        + WEIGHTS.overview * (query.attribute == "description" and not story.so_far)
        + WEIGHTS.follows * bool(lead(query, story))
        + WEIGHTS.same_kind * sum(each.attribute == query.attribute for each in story.latest(4))
        + WEIGHTS.list_again * bool(listed and query.besides)
        + WEIGHTS.asked_before
        * any(r.exchange.question == query.text for r in story.asked(key(query)))
    )
