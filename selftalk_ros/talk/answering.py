"""The one way to answer a question about the view, whether the robot or a person asked it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.query import NOTHING, Certainty, Details, Fact, Query
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.language.understanding import Parser, key
from selftalk_ros.language.understanding.questions import asks_which, takes_yes_or_no, words_of
from selftalk_ros.models.calibration import AnswerEvidence, logit
from selftalk_ros.models.encoded_image import EncodedImage
from selftalk_ros.perception.thumbnail import close_up
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.evidence import for_finding, for_option, premises
from selftalk_ros.talk.lessons import Lessons
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.reply import Reply, names_the_topic
from selftalk_ros.talk.scene_answers import (
    from_scene,
    needs_a_second_opinion,
    seen_clearly,
    things_called,
)

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

NOT_BY_LOOKING = ("personal", "hidden", "distance", "owner", "time", "change")
NAMES_A_THING = ("identity", "description", "holding", "wearing")
_ASKS_FOR_A_KIND = re.compile(r"(what|which) (?!is |are |do )\w+ (is|are|do)\b", re.I)


class Answerer:
    """What was taught goes first, then what the scene shows, and then what the VQA model says.

    With `checks`, everything that a question presumes or an answer names must be in view.
    """

    def __init__(self, models: Models, parser: Parser, lessons: Lessons, checks: bool) -> None:
        self._models = models
        self._parser = parser
        self._lessons = lessons
        self._checks = checks
        self._thresholds = models.preset.thresholds

    def answer(
        self, attention: Attention, queries: Sequence[Query], least: float = 0.0
    ) -> list[Reply]:
        """An answer that no check could raise to a confidence of `least` is left `unknown`."""
        replies = [self.known(attention, query) for query in queries]
        rest = {key(q): q for q, reply in zip(queries, replies, strict=True) if reply is None}
        looked = dict(zip(rest, self._look(attention, list(rest.values()), least), strict=True))
        attention.replies.update({name: reply for name, reply in looked.items() if reply})
        return [
            replace(reply or looked[key(query)] or _unknown(query), query=query)
            for query, reply in zip(queries, replies, strict=True)
        ]

    def known(self, attention: Attention, query: Query) -> Reply | None:
        """The reply, if it needs no model call."""
        scene = attention.scene
        about = _about(query, scene)
        if query.attribute != "personal":
            if taught := self._lessons.answer(query, scene):
                named = nouns.items(taught.value) if query.attribute in NAMES_A_THING else ()
                return Reply(query, taught, about, nouns=named)
            for noun in premises(query):
                if (there := self._lessons.presence(noun, scene)) and not there.value:
                    return Reply(query, replace(there, attribute=query.attribute))
        if is_beyond_its_colors(query, scene):
            return _unknown(query)
        if not needs_a_second_opinion(query) and (reply := self._from_scene(query, scene)):
            return reply
        return attention.replies.get(key(query))

    def _from_scene(
        self, query: Query, scene: Scene, others: Sequence[Answer] = ()
    ) -> Reply | None:
        """`others` are the answerer's own answers, which may agree."""
        if not self._checks or not (finding := from_scene(query, scene)):
            return None
        labels = tuple(dict.fromkeys(each.label for each in finding.found))
        if any(self._lessons.is_there(label, scene) is False for label in labels):
            return None
        evidence = for_finding(query, finding, others)
        fact = self._fact(query, finding.value, evidence, "scene")
        if fact.value:
            details = Details(place=finding.where)
            fact = replace(fact, lessons=finding.lessons, named=finding.named, details=details)
        about = _about(query, scene)
        return Reply(query, fact, about, finding.found, labels, evidence)

    def _look(
        self, attention: Attention, queries: Sequence[Query], least: float
    ) -> list[Reply | None]:
        """All the questions in one batch, and then all the things to look for in another."""
        options = self._options(attention, queries)
        scene, calibration = attention.scene, self._models.preset.calibration

        def may_reach(query: Query, option: Answer, rivals: Sequence[Answer]) -> bool:
            noun = self._named(query, option.text)
            if option.confidence is None or names_the_topic(query, noun):
                return True
            evidence = for_option(query, option, noun, rivals, {}, scene)
            return calibration(replace(evidence, seen=True)) >= least

        hopeful = [
            not least or bool(from_scene(q, scene)) or any(may_reach(q, a, each) for a in each)
            for q, each in zip(queries, options, strict=True)
        ]
        sought = [
            noun
            for query, each, hope in zip(queries, options, hopeful, strict=True)
            for noun in (*premises(query), *(self._named(query, option.text) for option in each))
            if noun and hope and self._checks
        ]
        presence = self._presence(attention, sought)
        ratings = attention.image.rate(
            [query.text for query in queries],
            [[a.text for a in each] * hope for each, hope in zip(options, hopeful, strict=True)],
        )
        return [
            self._decide(query, each, rated, presence, attention) if hope else None
            for query, each, rated, hope in zip(queries, options, ratings, hopeful, strict=True)
        ]

    def _presence(self, attention: Attention, sought: Sequence[str]) -> dict[str, float]:
        """The probability that each is in view. The checker is not asked what was taught."""
        scene = attention.scene
        taught = {noun: self._lessons.is_there(noun, scene) for noun in sought}
        checked = attention.presence([noun for noun in taught if taught[noun] is None])
        return {
            noun: max(checked[noun], seen_clearly(noun, scene)) if there is None else float(there)
            for noun, there in taught.items()
        }

    def _options(self, attention: Attention, queries: Sequence[Query]) -> list[list[Answer]]:
        """For each question, the likely answers that can be said and are of the right kind."""
        seen = [q for q in queries if q.attribute not in (*NOT_BY_LOOKING, "text")]
        plain = [q.text for q in seen]
        found = dict(zip(plain, attention.image.options([*map(_plainly, seen)]), strict=True))
        for query in queries:
            if query.attribute == "text":
                found[query.text] = self._read(attention, query)
        self._parser.read_answers(
            [a.text for each in found.values() for a in each if not _is_a_long_shot(a, each)]
        )
        if attention.scene.monochrome:  # where every shirt is a gray one
            found |= {
                text: [a for a in found[text] if nouns.COLORS.isdisjoint(a.text.split())]
                for text in plain
            }
        return [self._sayable(query, found.get(query.text, [])) for query in queries]

    def _read(self, attention: Attention, query: Query) -> list[Answer]:
        """Letters are small, so the thing gets a close look. Nothing can vouch for the words."""
        scene, image = attention.scene, attention.image
        if box := next((each.box for each in _about(query, scene) if each.box), None):
            image = EncodedImage(self._models, close_up(scene.frame.pixels, box))
        # To "Can you read the sign?" it would say yes.
        words = image.read(query.text if asks_which(query.text) else recollections.question(query))
        text = words.text.strip("\"' ") if words else ""
        return [Answer(text, None)] if words_of(text) not in ([], [NOTHING]) else []

    def _sayable(self, query: Query, options: Sequence[Answer]) -> list[Answer]:
        """Answers that mean the same are one, and as likely as all: "man" and "boy"."""
        said = {nouns.concept(each) for each in (query.subject, query.ground) if each}
        kept: dict[str, Answer] = {}
        for option in options:
            if (
                kept
                and _is_a_long_shot(option, options)
                and not names_the_topic(query, option.text)
            ):
                continue
            text = self._parser.tactful(query, option.text)
            if not text or (self._checks and not self._parser.fits(query, text)):
                continue
            named = self._named(query, text)
            if query.ground and named and nouns.concept(text) in said:
                continue
            if (same := kept.get(meaning := nouns.canonical(text) if named else text)) is None:
                kept[meaning] = Answer(text, option.confidence)
            elif same.confidence and option.confidence:
                kept[meaning] = Answer(same.text, min(same.confidence + option.confidence, 1.0))
        return list(kept.values())

    def _decide(
        self,
        query: Query,
        options: Sequence[Answer],
        ratings: Sequence[float],
        presence: Mapping[str, float],
        attention: Attention,
    ) -> Reply:
        scene = attention.scene
        odds = {noun: logit(presence[noun]) for noun in premises(query) if noun in presence}
        if missing := [noun for noun in odds if odds[noun] < self._thresholds.absent]:
            # Weak evidence is too little to build on, and too much to deny.
            denied = [each for each in missing if odds[each] < self._thresholds.absent - TALK.doubt]
            if denied:
                return Reply(query, Fact(denied[0], query.attribute, "", None, "absent", "scene"))
            return _unknown(query)
        about = _about(query, scene)
        if query.attribute == "presence" and not query.ground and query.subject in presence:
            # "Is there a dog?" meets the same test as "What color is the dog?".
            seen = AnswerEvidence(presence[query.subject], query.attribute, from_scene=True)
            return Reply(query, self._fact(query, "yes", seen, "scene"), about, evidence=seen)
        boxed = self._from_scene(query, scene, options)
        if boxed and boxed.evidence and boxed.evidence.seen:
            return boxed
        replies = [boxed] if boxed else []
        for option, rating in zip(options, ratings, strict=True):
            noun = self._named(query, option.text)
            evidence = None
            if option.confidence is not None:
                evidence = for_option(query, option, noun, options, presence, scene)
                evidence = replace(evidence, referee=rating)
            if noun not in presence or logit(presence[noun]) >= self._thresholds.absent:
                found = things_called(noun, scene)
                fact = self._fact(query, _by_its_label(option.text, found), evidence, "model")
                if self._is_a_thing(query, option.text):
                    fact = replace(fact, named=nouns.items(fact.value))
                replies.append(Reply(query, fact, about, found, (noun,) * bool(noun), evidence))
        best = max(
            replies, key=lambda it: (it.names_the_topic, it.fact.confidence or 0.0), default=None
        )
        if best and (taught := self._lessons.in_place_of(best.fact.value, query, scene)):
            return Reply(query, taught, about)
        return best or replace(_unknown(query), about=about)

    def _named(self, query: Query, answer: str) -> str:
        """The thing that must be in view for the answer to be true, if any."""
        if self._is_a_thing(query, answer):
            return answer
        placed = query.attribute == "location" and " " in answer
        return nouns.head(answer.rpartition(" ")[2]) if placed else ""

    def _is_a_thing(self, query: Query, answer: str) -> bool:
        if query.attribute in ("kind", "other") and names_the_topic(query, answer):
            return True  # "What appliance is that?"
        if query.attribute in ("location", "other", "action"):
            # "What game is this?" is not answered by the frisbee that is in view.
            return not _ASKS_FOR_A_KIND.match(query.text) and self._parser.is_a_thing(answer)
        return query.attribute in NAMES_A_THING and answer != NOTHING

    def _fact(
        self,
        query: Query,
        value: str,
        evidence: AnswerEvidence | None,
        source: Literal["scene", "model"],
    ) -> Fact:
        confidence = self._models.preset.calibration(evidence) if evidence else None
        if confidence is not None and confidence < self._thresholds.unknown:
            return _unknown(query).fact
        sure = confidence is not None and confidence >= self._thresholds.sure
        certainty: Certainty = "sure" if sure else "unsure"
        return Fact(
            query.subject or query.ground, query.attribute, value, confidence, certainty, source
        )


def is_beyond_its_colors(query: Query, scene: Scene) -> bool:
    """Whether the answer turns on a colour, and the picture is grey or infrared."""
    if not scene.monochrome:
        return False
    phrases = {query.subject, query.ground, *query.presumed} - {""}
    words = set(words_of(query.text)) - {each.split()[-1] for each in phrases}
    return query.attribute == "color" or not nouns.COLORS.isdisjoint(words)


def _plainly(query: Query) -> str:
    """People have many ways to ask whether a thing is somewhere, and the answerer knows one.

    Nor can it compare numbers, so "Are there more than two?" gets the count.
    """
    placed = query.attribute == "presence" and query.subject and query.ground
    compared = query.attribute == "count" and query.subject and takes_yes_or_no(query)
    clear = not (query.says_more or nouns.is_abstract(query.subject))
    return recollections.question(query) if (placed or compared) and clear else query.text


def _is_a_long_shot(option: Answer, options: Sequence[Answer]) -> bool:
    return (option.confidence or 0.0) < TALK.long_shot * (options[0].confidence or 0.0)


def _unknown(query: Query) -> Reply:
    return Reply(query, Fact(query.subject, query.attribute, "", None, "unknown", "model"))


def _about(query: Query, scene: Scene) -> tuple[Thing, ...]:
    return things_called(query.subject, scene, query.thing) + things_called(query.ground, scene)


def _by_its_label(answer: str, found: Sequence[Thing]) -> str:
    """What the scene calls a sofa is not a couch in the next breath."""
    if not found or nouns.canonical(answer) != nouns.canonical(found[0].label):
        return answer
    return nouns.plural(found[0].label) if nouns.is_plural(answer) else found[0].label
