"""Fills out an answer of the robot's own: "a jacket" becomes "a blue jacket".

Each detail is the answer to a small question of its own, which is checked like any other.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from selftalk_ros.core.query import Attribute, Details, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.phrasing.recollections import asking
from selftalk_ros.models.presets import Thresholds
from selftalk_ros.talk.answering import Answerer
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.critic import Critic
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.references import is_person
from selftalk_ros.talk.reply import Reply
from selftalk_ros.talk.scene_answers import main_things, things_called


class Detailer:
    """Adds details that are sure, and leave a sure reply sure, and any other worth saying."""

    def __init__(
        self,
        answerer: Answerer,
        critic: Critic,
        attention: Attention,
        reply: Reply,
        thresholds: Thresholds,
    ) -> None:
        self._answerer, self._critic = answerer, critic
        self._attention, self._reply = attention, reply
        self._confidence = reply.fact.confidence or 0.0
        self._sure = max(thresholds.sure, thresholds.worth_saying)
        self._least = self._sure if reply.fact.certainty == "sure" else thresholds.worth_saying

    def at_a_glance(self) -> Reply:
        """With the details that need no slow model."""
        return self._with(self._from_boxes())

    def detailed(self) -> Reply:
        reply = self._reply
        if not self._confidence or self._sure > 1 or reply.fact.source == "person":
            return reply
        details, things = self._from_boxes(), self._attention.scene.things
        people = sum(each.label == PERSON for each in things)
        if nouns.singular(who := reply.fact.value) == PERSON and (people > 1) == (who != PERSON):
            # "Who's riding the bike?" has said what they do, and a crowd wears no one thing.
            asked: list[Attribute] = [] if "ing " in reply.query.text else ["action"]
            asked += ["wearing"] if who == PERSON else []
            told = dict(zip(asked, self._ask([_question(who, e) for e in asked]), strict=True))
            details = Details(wearing=told.get("wearing", ""), action=told.get("action", ""))
        known = ontology.current()
        named = [each for each in reply.fact.named if nouns.concept(each) in known.nouns]
        named = list(reply.fact.named) if reply.query.attribute == "wearing" else named
        named += [details.wearing] if details.wearing else []
        return self._with(replace(details, looks=tuple(self._looks(named).items())))

    def _with(self, details: Details) -> Reply:
        reply, scene = self._reply, self._attention.scene
        having = [thing for each in details.having for thing in things_called(each, scene)[:1]]
        if details == Details():
            return reply
        return replace(
            reply,
            fact=replace(reply.fact, confidence=self._confidence, details=details),
            found=(*reply.found, *having),
            nouns=(*reply.nouns, *(each.label for each in having)),
        )

    def _from_boxes(self) -> Details:
        reply, scene = self._reply, self._attention.scene
        if reply.query.attribute == "place":
            # "A bedroom with a bed" tells nothing, and where there are people, they are the news.
            things = [each for each in main_things(scene) if each.label not in reply.fact.value]
            things *= all(each.label != PERSON for each in things)
            main = (e for e in things[: TALK.things_listed] if not e.name)
            labels = [each.label for each in main if self._allows(each.confidence)]
            several = Counter(each.label for each in scene.things if each.detected)
            return Details(having=tuple(nouns.plural(e) if several[e] > 1 else e for e in labels))
        elif reply.query.attribute == "action" and reply.about and " " not in reply.fact.value:
            return Details(place=self._place(reply.query.subject))
        return Details()

    def _looks(self, named: Sequence[str]) -> dict[str, str]:
        """For each thing, its material if that is telling, or else its colour."""
        looks: dict[str, str] = {}
        for reply in self._replies(
            questions_about([each for each in named if not is_person(each)])
        ):
            thing = reply.query.subject
            adjective = phrasing.adjective(reply.query.attribute, reply.fact.value)
            telling = adjective and reply.interest >= TALK.interest  # unlike "green trees"
            if telling and thing not in looks and self._takes(reply):
                looks[thing] = adjective
        return looks

    def _place(self, subject: str) -> str:
        """Only where the boxes show what it is on."""
        reply = self._answerer.known(self._attention, _question(subject, "location"))
        return reply.fact.value if reply and reply.found and self._takes(reply) else ""

    def _ask(self, asked: Sequence[Query]) -> list[str]:
        return [each.fact.value if self._takes(each) else "" for each in self._replies(asked)]

    def _replies(self, asked: Sequence[Query]) -> list[Reply]:
        return self._critic.review(self._answerer.answer(self._attention, asked))

    def _takes(self, detail: Reply) -> bool:
        return detail.fact.value not in ("", "nothing") and self._allows(detail.fact.confidence)

    def _allows(self, confidence: float | None) -> bool:
        whole = self._confidence * (confidence or 0.0)
        if allowed := (confidence or 0.0) >= self._sure and whole >= self._least:
            self._confidence = whole
        return allowed


def questions_about(things: Sequence[str]) -> list[Query]:
    """What each is made of and what colour it is, or what a person does and wears."""
    known = ontology.current()
    # A window has the colour of what is outside, and a screen that of what it shows.
    bare = {*known.panes, *known.displays, *known.uncountable}
    asked = []
    for thing in things:
        concept = nouns.concept(thing)
        if concept == PERSON:
            asked += [_question(thing, "action"), _question(thing, "wearing")]
        elif not (concept in bare or nouns.is_room(thing) or nouns.COLORS & {*thing.split()}):
            asked += [_question(thing, "material")] * known.includes("furniture", concept)
            asked.append(_question(thing, "color"))
    return asked


def _question(thing: str, attribute: Attribute) -> Query:
    return replace(asking(attribute, thing), presumed=(thing,), own=True)
