"""The self-talk loop: Algorithm 1 of "Neural Self Talk", with a choice before each remark."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.exchange import Exchange, Origin
from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Certainty, Fact, Query
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.phrasing.events import remark
from selftalk_ros.language.understanding import Parser, key
from selftalk_ros.models.encoded_image import STAGES, EncodedImage
from selftalk_ros.perception.perception import Perception
from selftalk_ros.talk.answering import Answerer, is_beyond_its_colors
from selftalk_ros.talk.attention import Attention
from selftalk_ros.talk.chatting import ChatModel
from selftalk_ros.talk.choosing import best, lead, may_ask, says_something, telling
from selftalk_ros.talk.critic import Critic
from selftalk_ros.talk.details import Detailer, questions_about
from selftalk_ros.talk.history import History, Remark, Story
from selftalk_ros.talk.lessons import Lessons
from selftalk_ros.talk.news import News
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.proposing import Asker, told
from selftalk_ros.talk.reply import Reply
from selftalk_ros.talk.scene_answers import main_things

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models


class Talker:
    """Thinks of what to say about a scene. A remark counts only once `said` is told of it.

    One thread at a time thinks and replies. Another may add to `news`, and tell it.
    """

    def __init__(
        self,
        models: Models,
        parser: Parser,
        lessons: Lessons,
        perception: Perception,
        named: Callable[[Scene], Scene],
        seed: int = -1,
        checks: bool = True,
    ) -> None:
        self.news = News()
        self.seconds = dict.fromkeys(STAGES, 0.0)
        """The time that the models have spent so far, by stage."""
        self._models = models
        self._lessons = lessons
        self._perception, self._named = perception, named
        self._thresholds = models.preset.thresholds
        self._checks = checks and models.checker is not None
        self._chance = random.Random(None if seed < 0 else seed)
        self._asker = Asker(models, parser, self._chance)
        self._answerer = Answerer(models, parser, lessons, self._checks)
        self.chat = ChatModel(models.chat, parser) if models.chat else None
        self._critic = Critic(models.preset, parser.embedder)
        self._history = History()
        self._unsaid: Remark | None = None
        self._attention: Attention | None = None

    def talk(self, scene: Scene, count: int) -> Iterator[Exchange]:
        """Algorithm 1: so many times, think of a question about the picture and answer it."""
        for _ in range(count):
            if (exchange := self.think(scene)) is None:
                return
            self.said(exchange)
            yield exchange

    def think(self, scene: Scene) -> Exchange | None:
        """The next exchange about the scene's view, or None if there is nothing new to say."""
        assert scene.view
        attention, story = self._attend(scene), self._story(scene)
        reply = self._choose(attention, story) if self._checks else self._sample(attention, story)
        if reply is None:
            self._history.ran_dry()
            return None
        origin: Origin = "asker" if reply.query in attention.asked else "scene"
        follows = lead(reply.query, story) if self._checks else None
        exchange = replace(
            self._exchange(attention.scene, reply, origin),
            follows=follows.exchange.id if follows else 0,
        )
        preset = self._models.preset
        if self.chat and preset.chat == preset.asker:  # which is shown each view anyway
            exchange = self.chat.elaborate(exchange, attention.scene)
        self._unsaid = Remark.of(exchange, scene.view, scene.time, reply.nouns)
        return exchange

    def holds_back(self, scene: Scene) -> bool:
        """Whether the scene has things that it has just told of, on its way here."""
        return any(_passed(scene, self._story(scene)))

    def candidates(self, scene: Scene) -> list[Reply]:
        """What the critic would have to judge at a view's start, for training it."""
        attention = self._attend(scene)
        replies = list(self._overviews(attention))
        if opening := self.think(scene):
            self.said(opening)
        attention.confirm()
        replies += self._wonder(attention, self._story(scene))
        things = [each.label for each in main_things(attention.scene)]
        replies += self._answerer.answer(attention, questions_about(things[: TALK.things_listed]))
        return [each for each in replies if each.evidence and says_something(each)]

    def said(self, exchange: Exchange) -> None:
        """The latest thought was spoken, so what comes next may build on it."""
        if self._unsaid and self._unsaid.exchange.id == exchange.id:
            self._history.add(self._unsaid)
            self._unsaid = None

    def reply(self, scene: Scene, query: Query) -> Exchange:
        """Answers a person's question."""
        [reply] = self.replies(scene, [query])
        exchange = replace(self._exchange(scene, reply, "person"), cause="person")
        if _featureless(scene, query):
            return replace(exchange, utterance=phrasing.CANNOT_SEE)
        if exchange.certainty == "unknown" and is_beyond_its_colors(query, scene):
            exchange = replace(exchange, utterance=phrasing.NO_COLORS)
        if scene.view:
            self._history.add(Remark.of(exchange, scene.view, scene.time, reply.nouns))
        return exchange

    def confirm(self, scene: Scene) -> Scene:
        """The scene once the checker has had its say."""
        attention = self._attend(scene)
        if self._checks and scene.flaw in (None, "blurred"):
            attention.confirm()
        return attention.scene

    def replies(self, scene: Scene, queries: Sequence[Query]) -> list[Reply]:
        """Several answers cost less together, and are kept for when `reply` is asked for them."""
        self.confirm(scene)
        seeable = [query for query in queries if not _featureless(scene, query)]
        answered = iter(self._answerer.answer(self._attend(scene), seeable))
        nothing = Fact("", "other", "", None, "unknown", "scene")
        return [Reply(q, nothing) if _featureless(scene, q) else next(answered) for q in queries]

    def tell_news(
        self, since: float = -math.inf, present: float = -math.inf
    ) -> tuple[Exchange, Frame] | None:
        """The remark on the oldest event from `since` on. It counts as said.

        One from before `present` is told in the past tense.
        """
        if (waiting := self.news.take(since)) is None:
            return None
        events, scene = waiting
        event, things = events[0], tuple(each.thing for each in events)
        confidence = min(thing.confidence for thing in things)
        sure = confidence >= self._thresholds.sure
        certainty: Certainty = "sure" if sure else "unsure"
        question, answer, spoken = remark(event, len(events), sure, event.time < present)
        label, view = event.thing.label, _view_of(scene)
        exchange = Exchange(
            *(scene.frame.source, scene.frame.stamp_ns, new_id(), view.id, 0),
            *(question, answer, confidence, certainty, f"{question} {spoken}"),
            things=things,
            cause=event.kind,
            origin="scene",
            query=Query(question, "change", label, past=True, thing=event.thing.id),
            fact=Fact(label, "change", event.kind, confidence, certainty, "scene"),
        )
        self._history.add(
            Remark.of(exchange, view, scene.time, (label,) * (event.kind == "appeared"))
        )
        return exchange, scene.frame

    def _story(self, scene: Scene) -> Story:
        assert scene.view
        return self._history.story(scene.view, scene.time)

    def _sample(self, attention: Attention, story: Story) -> Reply | None:
        """The paper's step, for a preset with no checker: sample a question, and answer it."""
        for draw in (False, True):
            if draw:
                attention.asked += self._asker.draw(attention, story)
            said = {each.exchange.question for each in (*story.here, *story.latest(TALK.recent))}
            for query in attention.asked:
                if query.text not in said and query.attribute != "personal":
                    return self._answerer.answer(attention, [query])[0]
        return None

    def _choose(self, attention: Attention, story: Story) -> Reply | None:
        """The same step, taking the best of many questions, and adding what details it can.

        The asker takes a second, so the glance opens a view.
        """
        own = sum(each.exchange.cause == "view" for each in story.so_far)
        if not own and (overview := self._overview(attention, story)):
            return overview
        attention.confirm()
        thin, draws = own < TALK.thin, TALK.draws + own // TALK.earns_a_draw
        if any(passed := _passed(attention.scene, story)):
            thin, draws = False, 0 if all(passed) else 1
        while True:
            plain = thin and attention.draws >= draws  # better a plain remark than none
            if chosen := best(attention.telling, story, 0.0 if plain else TALK.interest):
                return self._detailer(attention, chosen).detailed()
            if attention.draws >= draws * (1 + thin):
                return None if own else self._overview(attention, story)
            attention.telling += self._telling(self._wonder(attention, story))

    def _wonder(self, attention: Attention, story: Story) -> list[Reply]:
        """Has the asker write more questions, and answers those that are new."""
        drawn = {key(each): each for each in self._asker.draw(attention, story)[::-1]}
        tried = set(map(key, attention.asked))
        new = [each for name, each in drawn.items() if name not in tried and may_ask(each, story)]
        replies = self._answerer.answer(attention, new, TALK.hopeless)
        attention.asked += new
        attention.draws += 1
        return replies

    def _telling(self, replies: Sequence[Reply]) -> list[Reply]:
        return telling(replies, self._critic, self._thresholds.worth_saying)

    def _detailer(self, attention: Attention, reply: Reply) -> Detailer:
        return Detailer(self._answerer, self._critic, attention, reply, self._thresholds)

    def _overview(self, attention: Attention, story: Story) -> Reply | None:
        for reply in self._overviews(attention):
            if chosen := best(self._telling([reply]), story):
                return self._detailer(attention, chosen).at_a_glance()
        return None

    def _overviews(self, attention: Attention) -> Iterator[Reply]:
        """The room, and ever fewer of the main things, which needs no slow model."""
        scene = attention.scene
        labels = [each.label for each in main_things(scene)][: TALK.things_listed]
        in_a_room = nouns.is_room(scene.room) and PERSON not in labels  # people are the news
        tries = [(True, labels)] * in_a_room
        tries += [(False, labels[:count]) for count in range(len(labels) or 1, 0, -1)]
        for room, listed in tries:
            main = replace(scene, things=tuple(e for e in scene.things if e.label in listed))
            known = self._answerer.known(replace(attention, scene=main), self._asker.overview(room))
            if known:
                yield known

    def _exchange(self, scene: Scene, reply: Reply, origin: Origin) -> Exchange:
        query, fact = reply.query, reply.fact
        if origin != "person":
            spoken = phrasing.remark(query, fact)
        elif query.attribute == "description" and fact.value:
            spoken = phrasing.description(fact, "" if query.ground else scene.room)
        else:
            spoken = phrasing.answer(query, fact)
        composed = origin != "person" and self._checks
        words = phrasing.phrase(query, fact) if composed else phrasing.bare(fact)
        return Exchange(
            *(scene.frame.source, scene.frame.stamp_ns, new_id(), _view_of(scene).id, 0),
            *(query.text, words, fact.confidence, fact.certainty, spoken),
            things=tuple(dict.fromkeys((*reply.about, *reply.found))),
            origin=origin,
            query=query,
            fact=fact,
        )

    def _attend(self, scene: Scene) -> Attention:
        lessons = self._lessons.revision
        if self._attention is None or self._attention.scene.frame is not scene.frame:
            image = EncodedImage(self._models, scene.frame.pixels, self.seconds)
            self._attention = Attention(scene, image, self._perception, self._named, lessons)
        self._attention.revise(lessons)
        return self._attention


def _passed(scene: Scene, story: Story) -> list[bool]:
    """For the room and each main thing, whether the last views have told of it."""
    return [nouns.concept(each) in story.passed for each in told(scene)]


def _featureless(scene: Scene, query: Query) -> bool:
    """A dark or blank picture has a colour, and nothing else."""
    blank = scene.flaw not in (None, "blurred")
    return blank and not (query.attribute == "color" and not query.presumed)


def _view_of(scene: Scene) -> View:
    """Between two views, a frame is its own."""
    return scene.view or View(view_id := new_id(), scene.frame, view_id)
