"""Answers a person's question from the view or from memory, whichever knows."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import replies
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.talk.references import called
from selftalk_ros.talk.request import Turn, no_fact, refusal, reply_to

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.talk.loop import Talker

_OPEN = ("description", "change", "identity", "presence", "count", "place")  # need name no thing
_DECLINED = ("personal", "hidden")


class Questions:
    """With no talker, it answers from memory alone. It stores nothing."""

    def __init__(self, talker: Talker | None, store: MemoryStore) -> None:
        self._talker, self._store = talker, store

    def answer(self, query: Query, scene: Scene | None) -> Turn:
        seeks = query.attribute in ("location", "distance") and query.subject not in ("", IT)
        if scene is None and self._talker and not (query.past or seeks):
            return refusal(query.text, replies.NOTHING_TO_SEE, None, "question")
        if scene is None or self._talker is None or query.past:
            return _recollected(query, self.remember(query, scene), scene)
        told = (e.subject for e in self._store.lessons() if e.kind == "fact" and query.ground)
        kept = any(nouns.same_thing(query.subject, each) for each in told)  # Is it in the porch?
        found = self._elsewhere(query, scene) if seeks or kept else None
        if found and (found.fact.source == "person" or not called(query.subject, scene.candidates)):
            return _recollected(query, found, scene)
        exchange = self._talker.reply(scene, query)
        guessed = exchange.fact is not None and exchange.fact.source == "model"
        unseen = exchange.certainty == "absent" or scene.flaw
        if seeks and (unseen or guessed):  # a guess would be a second place beside the map's
            found = found or self.remember(query, scene)
            if found.fact.certainty in ("sure", "unsure") and (unseen or found.has_a_place):
                return _recollected(query, found, scene)
        return Turn(exchange, "question")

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

    def _elsewhere(self, query: Query, scene: Scene) -> Recollection | None:
        """What memory has of a thing that is not among those in view."""
        in_view = {self._store.objects.lasting_id(each.id) for each in scene.things}
        if query.thing in in_view - {0} or (
            called(query.subject, scene.things) and not query.thing
        ):
            return None
        found = self.remember(query, scene)
        return found if found.fact.certainty in ("sure", "unsure") else None


def _recollected(query: Query, found: Recollection, scene: Scene | None) -> Turn:
    declined = query.attribute in _DECLINED
    query = query if declined else replace(query, past=True)
    exchange = reply_to(query.text, found.message, scene, query, found.fact)
    return Turn(exchange, "question" if declined else "recall")
