"""Which of the things that people have taught hold for a scene.

A lesson about a thing's lasting qualities holds wherever the object map knows that thing again.
Any other holds for the view in which it was taught.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.query import IT, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.language import nouns, owners
from selftalk_ros.language.understanding import Parser, key
from selftalk_ros.memory.entries import StoredLesson
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.views import same_view
from selftalk_ros.talk.references import called, meant

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore

LASTING = ("identity", "kind", "color", "material", "text", "owner")
"""What stays true of a thing wherever it is."""
MOST_COMPARED = 50  # lessons' pictures that one frame is held against
_NO_LESSON = ("smalltalk", "undo", "quiet", "resume")


@dataclass(frozen=True)
class _Taught:
    stored: StoredLesson
    query: Query

    @cached_property
    def key(self) -> tuple[str, ...]:
        return key(self.query)

    def says_is_there(self, noun: str) -> bool | None:
        lesson, entry, query = self.stored.lesson, self.stored.entry, self.query
        if entry.missing and nouns.same_thing(entry.missing, noun):
            return False
        there = [entry.instead]
        if lesson.kind == "name" or (lesson.kind == "answer" and query.attribute == "identity"):
            there.append(lesson.value)
        if lesson.kind == "answer":
            there += query.presumed
            if query.attribute in ("presence", "count") and not query.ground:
                if lesson.value not in ("no", "0"):
                    there.append(query.subject)
                elif nouns.same_thing(query.subject, noun):
                    return False
        return any(each and nouns.same_thing(noun, each) for each in there) or None


class Lessons:
    """A view on the store's lessons, so it is never out of date. For one thread."""

    def __init__(self, store: MemoryStore, parser: Parser) -> None:
        self._store = store
        self._parser = parser
        self._read: dict[int, _Taught | None] = {}
        self._picture = lru_cache(MOST_COMPARED)(self._load_picture)
        self._frame: Frame | None = None
        self._present: Thumbnail | None = None
        self._in_view: dict[int, bool] = {}

    @property
    def revision(self) -> tuple[int, ...]:
        """It changes whenever a lesson is learnt or deleted."""
        return tuple(each.id for each in self._store.lessons())

    def answer(self, query: Query, scene: Scene) -> str | None:
        """None if nothing was taught, and "" if the answer was withdrawn and no other was given."""
        thing = meant(query, scene)
        for taught in self.about(query, scene):
            lesson = taught.lesson
            if lesson.kind == "name" and query.attribute == "owner":
                return owners.whose(lesson.owner)
            if lesson.kind != "absence":
                return owners.turned(lesson.value) if query.attribute != "text" else lesson.value
        return (
            owners.turned(thing.name) if thing and thing.name and _asks_what_it_is(query) else None
        )

    def is_there(self, noun: str, scene: Scene) -> bool | None:
        """None if nothing was taught."""
        if any(thing.name for thing in called(noun, scene.things)):
            return True
        for taught in self._all():
            there = taught.says_is_there(noun)
            if there is not None and self._same_view(taught.stored, scene.frame):
                return there
        return None

    def about(self, query: Query, scene: Scene) -> Iterator[StoredLesson]:
        """The lessons that answer this question here, in whatever words. The newest comes first."""
        thing, asked = meant(query, scene), key(query)
        object_id = self._store.objects.id_of(thing) if thing else 0
        for taught in self._all():
            stored = taught.stored
            if stored.lesson.kind == "name":
                owned = query.attribute == "owner" and stored.lesson.owner
                if not owned and not _asks_what_it_is(query):
                    continue
                alike = query.subject in ("", IT) or nouns.same_thing(
                    query.subject, stored.lesson.value
                )
            elif taught.query.attribute == query.attribute:
                alike = taught.key == asked
            else:
                continue
            same_thing = None
            if object_id and stored.entry.object_id and query.attribute in LASTING:
                same_thing = object_id == self._store.objects.lasting_id(stored.entry.object_id)
            if same_thing or (
                same_thing is None and alike and self._same_view(stored, scene.frame)
            ):
                yield stored

    def _all(self) -> list[_Taught]:
        """Newest first."""
        self._read = {
            each.id: self._read[each.id] if each.id in self._read else self._understand(each)
            for each in self._store.lessons()
        }
        return [each for each in reversed(self._read.values()) if each]

    def _understand(self, stored: StoredLesson) -> _Taught | None:
        exchange = stored.entry.exchange
        if stored.lesson.kind == "fact":
            return None
        if exchange.query:
            return _Taught(stored, exchange.query)
        # Format 1 kept only words, and took any for an answer, also "never mind".
        query = self._parser.query(exchange.question)
        if stored.lesson.kind == "answer" and exchange.answer not in ("yes", "no"):
            meaning = self._parser.understand(exchange.answer, query)
            if meaning.intent in _NO_LESSON:
                return None
        return _Taught(stored, query)

    def _same_view(self, stored: StoredLesson, frame: Frame) -> bool:
        if frame is not self._frame or not self._present:
            self._frame, self._present, self._in_view = frame, Thumbnail(frame.pixels), {}
        if stored.id not in self._in_view and len(self._in_view) < MOST_COMPARED:
            then = self._picture(stored.id)
            self._in_view[stored.id] = bool(then and same_view(then, self._present))
        return self._in_view.get(stored.id, False)

    def _load_picture(self, lesson_id: int) -> Thumbnail | None:
        try:
            taught = self._read[lesson_id]
            return Thumbnail(self._store.lesson_frame(taught.stored).pixels) if taught else None
        except SelfTalkError:  # the lesson still holds for its thing
            return None


def _asks_what_it_is(query: Query) -> bool:
    return query.attribute == "identity" and not query.relation
