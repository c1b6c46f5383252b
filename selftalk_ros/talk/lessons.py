"""Which of the lessons hold for a scene.

One on a thing's name or lasting qualities holds wherever the object map knows that thing again.
Any lesson holds for the view in which it was taught, also while other things come and go.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Box, Frame
from selftalk_ros.core.query import IT, Fact, Lesson, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.language import nouns
from selftalk_ros.language.understanding import key
from selftalk_ros.memory.inference import replaces
from selftalk_ros.memory.lessons import taught
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.views import same_view
from selftalk_ros.talk.references import called, meant

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore


class Lessons:
    """It reads the store's table, so it is never out of date. For one thread."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._picture = lru_cache(PARAMETERS.pictures)(self._load_picture)
        self._present: tuple[Frame, Thumbnail] | None = None
        self._in_view: dict[int, bool] = {}

    @property
    def revision(self) -> tuple[int, ...]:
        """It changes whenever a lesson is learnt or deleted."""
        return tuple(self._store.lessons().standing)

    def answer(self, query: Query, scene: Scene) -> Fact | None:
        """None if nothing was taught. With no value, the answer was withdrawn."""
        lasting_id, thing = self._store.objects.lasting_id, meant(query, scene)
        things = [thing] if thing else called(query.subject, scene.things)
        ids = {lasting_id(each.id) for each in things} - {0}
        others = {lasting_id(each.id) for each in scene.things if thing} - {0, *ids}

        def is_about(lesson: Lesson) -> bool:
            """Of several that fit, the same words mean the same one."""
            return lasting_id(lesson.object_id) in ids and bool(
                thing or key(query) == key(lesson.query)
            )

        def holds(lesson: Lesson) -> bool:
            another = lasting_id(lesson.object_id) in others
            return not another and self._same_view(scene, lesson)

        return self._store.lessons().answer(query, is_about, holds)

    def in_place_of(self, answer: str, query: Query, scene: Scene) -> Fact | None:
        """Told that the water is lemonade, it says so whatever question would get "water"."""
        for lesson in reversed([*self._store.lessons()]):
            if replaces(lesson, answer, query) and self._same_view(scene, lesson):
                return taught(query, lesson.value, lesson.id)
        return None

    def presence(self, noun: str, scene: Scene) -> Fact | None:
        """None if nothing was taught. A thing that was denied is `absent`."""
        if named := [each for thing in called(noun, scene.things) for each in thing.lessons]:
            return taught(Query("", "presence", noun), "yes", named[0])
        return self._store.lessons().presence(noun, partial(self._same_view, scene))

    def is_there(self, noun: str, scene: Scene) -> bool | None:
        return bool(fact.value) if (fact := self.presence(noun, scene)) else None

    def _same_view(self, scene: Scene, lesson: Lesson) -> bool:
        if not lesson.view:
            return False
        if not self._present or self._present[0] is not scene.frame:
            self._present, self._in_view = (scene.frame, Thumbnail(scene.frame.pixels)), {}
        if lesson.id not in self._in_view and len(self._in_view) < PARAMETERS.pictures:
            then, now = self._picture(lesson.id), self._present[1]
            self._in_view[lesson.id] = bool(then and same_view(then, now, _passing(lesson, scene)))
        return self._in_view.get(lesson.id, False)

    def _load_picture(self, lesson_id: int) -> Thumbnail | None:
        try:
            return Thumbnail(self._store.find(lesson_id).frame().pixels)
        except SelfTalkError:  # the lesson still holds for its thing
            return None


def _passing(lesson: Lesson, scene: Scene) -> list[Box]:
    """The boxes of the things that have come or gone since, and that the lesson is not about."""
    topics = {lesson.subject, lesson.query.subject, lesson.query.ground} - {"", IT}
    now, then = (Counter(e.label for e in things) for things in (scene.things, lesson.things))
    others = (
        each
        for each in (*scene.things, *lesson.things)
        if now[each.label] != then[each.label]
        and not any(nouns.same_thing(topic, each.label) for topic in topics)
    )
    return [each.box for each in others if each.box and topics]
