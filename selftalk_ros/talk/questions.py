"""Answers a person's question from the view or from memory, whichever knows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import recollections, replies
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.language.understanding.questions import takes_yes_or_no
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.talk.lessons import Lessons
from selftalk_ros.talk.references import called, is_person
from selftalk_ros.talk.request import Turn, no_fact, refusal, reply_to

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.talk.loop import Talker

_OPEN = ("description", "change", "identity", "presence", "count", "place")  # need name no thing
_NOT_FOR_CHAT = ("personal", "owner", "distance")  # a better look would not settle these
_DECLINED = ("personal", "hidden")


class Questions:
    """With no talker, it answers from memory alone. It stores nothing."""

    def __init__(self, talker: Talker | None, store: MemoryStore) -> None:
        self._talker, self._store, self._lessons = talker, store, Lessons(store)

    def answer(self, query: Query, scene: Scene | None) -> Turn:
        seeks = query.attribute in ("location", "distance") and query.subject not in ("", IT)
        if scene is None and self._talker and not (query.past or seeks):
            return refusal(query.text, replies.NOTHING_TO_SEE, None, "question")
        if scene is None or self._talker is None:
            return _recollected(query, self.remember(query, scene), scene)
        if query.past:
            return self._look_back(query, scene, self._talker)
        told = self._told(query)
        kept = told and query.subject and takes_yes_or_no(query)
        found = self._elsewhere(query, scene) if seeks or kept else None
        taught = self._lessons.answer(query, scene)
        if found and (
            found.fact.source == "person" or not (taught or called(query.subject, scene.candidates))
        ):
            return _recollected(query, found, scene)
        exchange = self._talker.reply(scene, query)
        source = exchange.fact.source if exchange.fact else ""
        doubted = source == "model" and exchange.certainty == "unsure" and exchange.confidence
        guessed = source == "model" and "where" in query.text.lower()  # and not "on what"
        inside = source == "model" and query.relation in ("in", "")  # where it cannot look
        unseen = exchange.certainty == "absent" or scene.flaw
        if seeks and (unseen or guessed):  # a guess would be a second place beside the map's
            found = found or self.remember(query, scene)
            if found.fact.certainty in ("sure", "unsure") and (unseen or found.has_a_place):
                return _recollected(query, found, scene)
        if told and (not exchange.answer or ((doubted or inside) and not query.subject)):
            return _recollected(told, self.remember(told, scene), scene)
        if doubted and self._talker.chat and not scene.flaw:  # which sees better
            fact = no_fact(query.attribute)
            exchange = reply_to(query.text, phrasing.CANNOT_TELL, scene, query, fact)
        beyond_it = exchange.certainty == "unknown" and query.attribute not in _NOT_FOR_CHAT
        return Turn(exchange, "question", stock=beyond_it and source != "person" and not scene.flaw)

    def remember(self, query: Query, scene: Scene | None, limit: int = 0) -> Recollection:
        """Any thread may call this one."""
        vague = nouns.is_abstract(query.subject) and not self._store.objects.lasting_id(query.thing)
        named = query.subject and not vague
        if query.attribute in _DECLINED:
            why_not = phrasing.WHY_NOT[query.attribute]
        elif IT in (query.subject, query.ground):
            why_not = replies.NOTHING_TO_NAME
        elif not (named or query.ground or query.attribute in _OPEN):
            why_not = replies.NO_SEARCH
        else:
            return self._store.recall(replace(query, past=True), limit, scene)
        return Recollection(why_not, [], no_fact(query.attribute))

    def _told(self, query: Query) -> Query | None:
        """Where a thing is, if a person has said so and the query names the thing or the place."""
        named = (query.subject, *query.presumed * (query.attribute == "location"))
        for lesson in reversed(self._store.lessons().standing.values()):
            there = query.attribute == "identity" and _is_at(query, lesson.value)
            thing = any(nouns.same_thing(each, lesson.subject) for each in named)
            if lesson.kind == "fact" and (there or thing):
                return lesson.query
        return None

    def _look_back(self, query: Query, scene: Scene, talker: Talker) -> Turn:
        """ "Have you seen my coat?" may be about something that it has yet to notice."""
        found, now = self.remember(query, scene), replace(query, past=False)
        if found.fact.source != "person" and not query.period and self._lessons.answer(now, scene):
            return Turn(talker.reply(scene, now), "question")  # What did I say that was?
        sought = query.attribute in ("presence", "location") and not (query.period or query.ground)
        there = called(query.subject, (*scene.things, *scene.candidates))
        if sought and there and found.fact.certainty == "absent" and not is_person(query.subject):
            exchange = talker.reply(scene, replace(now, text=recollections.question(now)))
            if exchange.answer:
                return Turn(exchange, "question")
        return _recollected(query, found, scene)

    def _elsewhere(self, query: Query, scene: Scene) -> Recollection | None:
        """What memory has of a thing that is not among those in view."""
        in_view = {self._store.objects.lasting_id(each.id) for each in scene.things}
        if query.thing in in_view - {0} or (
            called(query.subject, scene.things) and not query.thing
        ):
            return None
        found = self.remember(query, scene)
        return found if found.fact.certainty in ("sure", "unsure") else None


def _is_at(query: Query, place: str) -> bool:
    """Whether it asks what is at a place such as "in the top drawer"."""
    related = place.startswith(f"{query.relation or 'in'} ")
    return related and any(nouns.recalls(query.ground, e) for e in nouns.in_place(place)[:1])


def _recollected(query: Query, found: Recollection, scene: Scene | None) -> Turn:
    declined = query.attribute in _DECLINED
    query = query if declined else replace(query, past=True, thing=found.thing)
    exchange = reply_to(query.text, found.message, scene, query, found.fact)
    return Turn(exchange, "question" if declined else "recall")
