"""What people have asked to be told of. A watch fires once, and is then over.

What comes, goes or is done is read from perception's events, which rest on several frames already.
Any other condition is a yes-or-no question, which is asked only when the picture has changed.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import IT, Watch
from selftalk_ros.core.scene import PERSON, Event, Scene, Thing
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import replies, watching
from selftalk_ros.memory.recall.happenings import means
from selftalk_ros.perception import boxes, relations
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.talk.guarding import Guard
from selftalk_ros.talk.parameters import WATCHING
from selftalk_ros.talk.references import called, is_person

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.talk.loop import Talker


class Watches:
    """`on_events` is for the thread that perceives, and the rest for the one that talks."""

    def __init__(self, store: MemoryStore, talker: Talker | None) -> None:
        self._store, self._talker = store, talker
        self._streaks: Counter[int] = Counter()
        self._looked_at = -math.inf
        self._asked: set[int] = set()
        self._changed_at = -math.inf
        self._guards: dict[int, Guard] = {}
        self._needs_looks = lru_cache(WATCHING.most)(_needs_looks)  # asked for every frame

    def add(self, watch: Watch, scene: Scene | None) -> tuple[Watch, str]:
        """The watch as it is kept, and its read-back. Raises SelfTalkError if it cannot be."""
        things = _called(watch.subject, scene.things) if scene and watch.subject else []
        known = not watch.subject or things or _can_pick_out(watch.subject)
        if watch.kind in replies.CANNOT_WATCH:
            raise SelfTalkError(replies.CANNOT_WATCH[watch.kind])
        if not known and watch.kind in ("change", "count"):
            raise SelfTalkError(replies.cannot_pick_out(watch.subject))
        named = [each for each in things if each.name and watch.owner and watch.owner in each.name]
        if named and scene and not watch.object_id:
            watch = replace(watch, object_id=self._store.objects.pin(named[0], scene))
        same = (each for each in self._store.watches if replace(each, id=0) == watch)
        if not (kept := next(same, None)):
            if len(self._store.watches) >= WATCHING.most:
                raise SelfTalkError(replies.too_many_watches(WATCHING.most))
            self._store.add_watch(kept := replace(watch, id=new_id()))
        unseen = scene is not None and watch.kind == "change" and not things
        return kept, replies.will_watch(kept, unseen and not is_person(watch.subject))

    def cancel(self, named: Watch) -> list[Watch]:
        """Those about what it names, the latest for "it", or all if it names nothing."""
        watches = self._store.watches
        if named.subject == IT:
            watches = watches[-1:]
        elif said := [e for e in (named.subject, named.ground) if e and not nouns.is_abstract(e)]:
            watches = tuple(each for each in watches if _is_about(each, said[0]))
        return self._store.end_watches([each.id for each in watches])

    def on_events(self, scene: Scene) -> list[Event]:
        """An event of the kind `watch` for each that the scene's own events fulfil."""
        self._changed_at = scene.time if scene.examined else self._changed_at
        pairs = ((w, e) for w in self._store.watches for e in scene.events if self._meets(w, e))
        return self._fire(list(pairs)) if scene.events else []

    def is_due(self, now: float) -> bool:
        """Whether `look` has work to do. Before a still picture it has none."""
        asked = {each.id for each in self._store.watches if self._needs_looks(each)}
        news = (
            self._changed_at > self._looked_at
            or asked - self._asked
            or any(self._streaks[each] for each in asked)
        )
        return bool(asked and news) and not 0 <= now - self._looked_at < WATCHING.interval

    def has_counted(self, scene: Scene) -> bool:
        """Whether the scene's things are of the very detection that a streak already rests on."""
        detected = scene.examined or self._looked_at < self._changed_at <= scene.time
        return bool(self._streaks) and not detected

    def look(self, scene: Scene) -> list[Event]:
        """Tests the conditions that no event tells of."""
        watches = [each for each in self._store.watches if self._needs_looks(each)]
        self._guards = {each.id: self._guards.get(each.id) or Guard() for each in watches}
        met = {} if scene.flaw else self._met(watches, scene)
        self._looked_at, self._asked = scene.time, {each.id for each in watches}
        self._streaks = Counter({each.id: self._streaks[each.id] + 1 for each in met})
        settled = (each for each in met if self._streaks[each.id] >= WATCHING.looks)
        return self._fire([(each, Event("watch", met[each], scene.time)) for each in settled])

    def _met(self, watches: Sequence[Watch], scene: Scene) -> dict[Watch, Thing]:
        """The boxes go first, so that the slow answerer is asked only what may be so."""
        watches = sorted(watches, key=lambda each: (bool(each.ground), each.subject))  # by picture
        possible = {each: self._subjects(each, scene) for each in watches}
        alone, met = cache(partial(_alone, scene)), dict[Watch, Thing]()
        for watch, things in possible.items():
            guard, denials = self._guards[watch.id], 0
            for thing in things:
                if _is_plain(watch, thing, scene):
                    met.setdefault(watch, thing)
                elif watch not in met and not guard.is_as_denied(scene, thing):
                    answer = self._answer(watch, scene if watch.ground else alone(thing))
                    met |= {watch: thing} if answer == "yes" else {}
                    denials += answer == "no"
            if things and denials == len(things):
                guard.deny(scene)
        return met

    def _answer(self, watch: Watch, scene: Scene) -> str:
        """Nothing for a yes that is in doubt."""
        if self._talker is None:
            return ""
        fact = self._talker.replies(scene, [watching.question(watch)])[0].fact
        doubtful = fact.value == "yes" and (fact.confidence or 1.0) < WATCHING.confidence
        return "" if doubtful else str(fact.value)

    def _subjects(self, watch: Watch, scene: Scene) -> list[Thing]:
        """The things of which the condition may be true, the likeliest first."""
        in_a_room = nouns.is_room(watch.ground)
        if in_a_room and scene.room and not nouns.same_thing(watch.ground, scene.room):
            return []
        if not _can_pick_out(watch.subject):
            return [Thing(0, watch.subject or "view", WATCHING.confidence)]
        things = [e for e in _called(watch.subject, scene.things) if self._is_the_one(watch, e)]
        if watch.kind == "change":
            likeliest = sorted(_called(watch.subject, scene.candidates), key=lambda e: e.confidence)
            disturbed = self._guards[watch.id].disturbed(scene, things or likeliest[-1:])
            return [disturbed] if disturbed else []
        if grounds := called(watch.ground, scene.things) if watch.ground else []:
            near = {t for each in grounds for t in relations.touching(scene, each)}
            things = [each for each in things if each in near]
        if watch.kind == "count":
            placed = grounds or in_a_room or not watch.ground
            things *= bool(placed) and sum(each.detected for each in things) >= int(watch.value)
        return sorted(things, key=lambda each: -each.confidence)[: WATCHING.subjects]

    def _meets(self, watch: Watch, event: Event) -> bool:
        thing = replace(event.thing, label=PERSON) if event.thing.label == HAND else event.thing
        if not watch.subject or nouns.is_abstract(watch.subject):
            there = not watch.ground or nouns.same_thing(watch.ground, event.ground)
            return watch.kind == "change" and there
        if not (_called(watch.subject, [thing]) and self._is_the_one(watch, thing)):
            on_it = bool(event.ground) and nouns.same_thing(watch.subject, event.ground)
            return watch.kind == "change" and on_it and thing.label != PERSON
        if watch.kind == "activity":
            anywhere = not watch.ground or nouns.is_room(watch.ground) or event.kind == "on_floor"
            return anywhere and means(watch.value, event.kind, event.activity)
        if watch.kind == "change":
            return event.kind in ("gone", "moved")
        return watch.kind == "presence" and _awaits_an_event(watch) and event.kind == "appeared"

    def _is_the_one(self, watch: Watch, thing: Thing) -> bool:
        lasting_id = self._store.objects.lasting_id
        return not watch.object_id or lasting_id(thing.id) in (0, lasting_id(watch.object_id))

    def _fire(self, pairs: Sequence[tuple[Watch, Event]]) -> list[Event]:
        causes = dict(reversed(pairs))
        ended = self._store.end_watches([each.id for each in causes]) if causes else []
        return [
            replace(causes[each], kind="watch", watch=each.id, activity=watching.condition(each))
            for each in ended
        ]


def _alone(scene: Scene, thing: Thing) -> Scene:
    """A close-up of the thing, or any open door would do for the fridge's."""
    if not thing.box:
        return scene
    pixels = scene.frame.pixels
    frame = Frame(pixels[boxes.region(boxes.grown(thing.box), pixels.shape)])
    return Scene(frame, things=(replace(thing, box=boxes.FRAME),), confirmed=True)


def _awaits_an_event(watch: Watch) -> bool:
    if watch.kind == "presence":  # whoever asks is in view already
        return is_person(watch.subject) and not watch.ground
    if watch.kind == "activity":
        known = [("on_floor", ""), *(("activity", each) for each in ontology.current().activities)]
        anywhere = not watch.ground or nouns.is_room(watch.ground)
        return any(means(watch.value, *each) for each in (known if anywhere else known[:1]))
    return watch.kind == "change"


def _needs_looks(watch: Watch) -> bool:
    guarded = watch.kind == "change" and not is_person(watch.subject)
    return _can_pick_out(watch.subject) if guarded else not _awaits_an_event(watch)


def _is_plain(watch: Watch, thing: Thing, scene: Scene) -> bool:
    """Whether the boxes settle the condition, as they do not for "a red car" or "an open door"."""
    if watch.kind != "presence":
        return watch.kind in ("count", "change")
    grounds = called(watch.ground, scene.things) if watch.ground else []
    there = any(thing in relations.related(scene, watch.relation, each) for each in grounds)
    there |= not watch.ground or nouns.is_room(watch.ground)
    return there and thing.detected and nouns.fully_names(watch.subject, thing.label)


def _called(noun: str, things: Sequence[Thing]) -> list[Thing]:
    """Perception calls a cap a hat."""
    label = ontology.current().vocabulary.label_of(nouns.concept(noun))
    return called(noun, things) or [each for each in things if each.label == label]


def _can_pick_out(noun: str) -> bool:
    known = ontology.current().vocabulary
    labels = (PERSON, *(name for label in known.labels for name in known.nouns[label].names))
    return bool(noun) and not nouns.is_room(noun) and nouns.best_match(noun, labels) is not None


def _is_about(watch: Watch, noun: str) -> bool:
    both = (watch.subject, watch.ground)
    return any(e and (nouns.same_thing(noun, e) or nouns.same_thing(e, noun)) for e in both)
