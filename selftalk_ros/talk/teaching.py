"""Ties a person's lesson to the exchange, the thing or the view that it is about."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import IT, Fact, Lesson, Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import nouns, ontology, owners
from selftalk_ros.memory.entries import Entry
from selftalk_ros.talk import responses
from selftalk_ros.talk.lessons import LASTING, Lessons
from selftalk_ros.talk.references import called, focus, is_person, prominent

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore

NOT_BY_LOOKING = ("hidden", "personal", "distance", "time", "change")


@dataclass(frozen=True)
class Context:
    """The exchange that a person's next words may be about, with the scene that it was about."""

    entry: Entry
    scene: Scene | None
    query: Query

    @property
    def exchange(self) -> Exchange:
        return self.entry.exchange


class Teaching:
    def __init__(self, store: MemoryStore, lessons: Lessons) -> None:
        self._store = store
        self._lessons = lessons

    def entry(self, lesson: Lesson, text: str, last: Context | None, scene: Scene | None) -> Entry:
        """The entry to store, which reads the lesson back. Raises SelfTalkError if none fits."""
        if lesson.kind == "fact":
            return self._fact(lesson, text)
        if lesson.kind == "name":
            return self._name(lesson, text, last, scene)
        if lesson.kind == "absence":
            return self._absence(lesson, text, last, scene)
        if last is None:
            raise SelfTalkError(responses.NOTHING_TO_CORRECT)
        query = last.query
        if query.past and query.attribute in ("location", "presence") and query.subject:
            if lesson.kind == "wrong" or query.attribute == "presence":
                raise SelfTalkError(responses.ASK_WHERE)
            return self._fact(Lesson("fact", lesson.value, query.subject, query.owner), text)
        if query.past or query.attribute in NOT_BY_LOOKING or last.scene is None:
            raise SelfTalkError(responses.CANNOT_LEARN)
        return self._answer(lesson, last, last.scene)

    def _answer(self, lesson: Lesson, last: Context, scene: Scene) -> Entry:
        query, before = last.query, last.exchange
        value = lesson.value if lesson.kind == "answer" else ""
        if (
            value
            and is_person(before.answer)
            and nouns.concept(value) not in ontology.current().known
        ):
            raise SelfTalkError(responses.NO_NAMES_OF_PEOPLE)
        denies = query.attribute in ("presence", "count") and value in ("no", "0")
        missing = query.subject if denies and not query.ground else ""
        thing = _answered_about(last) if query.attribute in LASTING or missing else None
        fact = Fact(query.subject or query.ground, query.attribute, value, 1.0, "sure", "person")
        if not value:
            fact = replace(fact, confidence=None, certainty="unknown")
        exchange = _correcting(last, fact, responses.read_back(query, value))
        if thing and value and query.attribute == "identity":
            things = (replace(thing, name=value), *(e for e in before.things if e.id != thing.id))
            exchange = replace(exchange, things=things)
        earlier = (each.id for each in self._lessons.about(query, scene))
        return replace(
            last.entry,
            exchange=exchange,
            lesson=lesson,
            missing=missing,
            instead="",
            object_id=self._pin(thing, scene),
            replaces=(before.id, *earlier),
        )

    def _name(self, lesson: Lesson, text: str, last: Context | None, now: Scene | None) -> Entry:
        thing, scene = _pointed_at(lesson.subject, last, now)
        if scene is None:
            raise SelfTalkError(responses.NOTHING_TO_NAME)
        if not (thing or lesson.subject) and _may_mean_a_person(last, scene):
            raise SelfTalkError(responses.NO_NAMES_OF_PEOPLE)
        name = lesson.value
        if lesson.owner and name in (lesson.owner, f"{lesson.owner} {lesson.subject}"):
            known = thing and thing.name.rpartition("'s ")[2].split()[-1:]
            noun = lesson.subject or (thing and (known[0] if known else thing.label))
            if not noun:
                raise SelfTalkError(responses.NOTHING_TO_NAME)
            name = f"{lesson.owner} {noun}"
        lesson = replace(
            lesson, value=name, subject=lesson.subject or (thing.label if thing else "")
        )
        query = Query("What is that?", "identity", IT, thing=thing.id if thing else 0)
        fact = Fact(lesson.subject, "identity", name, 1.0, "sure", "person")
        exchange = replace(
            responses.exchange(text, responses.named(lesson), scene, query, fact),
            follows=last.exchange.id if last else 0,
            things=(replace(thing, name=name),) if thing else (),
        )
        if last and scene is last.scene:
            entry = replace(last.entry, exchange=replace(exchange, view=last.exchange.view))
        else:
            entry = self._store.entry(exchange, scene.frame)
        object_id = self._pin(thing, scene)
        earlier = [
            each.id
            for each in self._store.lessons()
            if each.lesson.kind == "name"
            and object_id
            and self._store.objects.lasting_id(each.entry.object_id) == object_id
        ]
        mistaken = last and lesson.subject in last.query.presumed and _is_another_kind(lesson)
        return replace(
            entry,
            lesson=lesson,
            missing=lesson.subject if mistaken else "",
            instead=name if mistaken else "",
            object_id=object_id,
            replaces=(*earlier, last.exchange.id) if last and mistaken else tuple(earlier),
        )

    def _absence(self, lesson: Lesson, text: str, last: Context | None, now: Scene | None) -> Entry:
        noun, utterance = lesson.subject, responses.absent(lesson)
        fact = Fact(noun, "presence", "", None, "absent", "person")
        if last and last.scene and not last.query.past and _mentions(last, noun):
            entry = replace(last.entry, exchange=_correcting(last, fact, utterance))
            scene, replaces = last.scene, [last.exchange.id]
            things = called(noun, last.exchange.things) or called(noun, scene.things)
        elif now and called(noun, (*now.things, *now.candidates)):
            query = Query(f"Is there {nouns.with_article(noun)}?", "presence", noun)
            exchange = responses.exchange(text, utterance, now, query, fact)
            entry, scene, replaces = self._store.entry(exchange, now.frame), now, []
            things = called(noun, scene.things)
        else:
            raise SelfTalkError(responses.NOTHING_TO_CORRECT)
        return replace(
            entry,
            lesson=lesson,
            missing=noun,
            instead="",
            object_id=self._pin(things[0] if len(things) == 1 else None, scene),
            replaces=tuple(replaces),
        )

    def _fact(self, lesson: Lesson, text: str) -> Entry:
        """It needs no frame, and is no sighting."""
        query = Query(text, "location", lesson.subject, owner=lesson.owner, past=True)
        fact = Fact(lesson.subject, "location", lesson.value, 1.0, "sure", "memory")
        utterance = f"I'll remember that {owners.told(lesson)}."
        entry = self._store.entry(responses.exchange(text, utterance, None, query, fact), None)
        earlier = (each.id for each in self._store.lessons() if _tell_of_one(each.lesson, lesson))
        return replace(entry, lesson=lesson, replaces=tuple(earlier))

    def _pin(self, thing: Thing | None, scene: Scene) -> int:
        if thing and thing not in scene.things:  # a person's word establishes it
            scene = replace(scene, things=(*scene.things, thing))
        return self._store.objects.pin(thing, scene) if thing else 0


def _correcting(last: Context, fact: Fact, utterance: str) -> Exchange:
    """It keeps the question, so that the pair can be trained on."""
    before = last.exchange
    exchange = responses.exchange(last.query.text, utterance, None, last.query, fact)
    exchange = replace(exchange, source=before.source, stamp_ns=before.stamp_ns, view=before.view)
    return replace(exchange, follows=before.id, things=before.things)


def _answered_about(last: Context) -> Thing | None:
    """The one thing whose quality was asked for, or that was given as the answer."""
    query, things = last.query, last.exchange.things
    if query.subject and query.thing:
        found = [each for each in things if each.id == query.thing]
    elif query.attribute == "identity":
        grounds = called(query.ground, things) if query.ground else []
        found = [each for each in things if each not in grounds]
    else:
        found = called(query.subject, things) if query.subject else []
    return found[0] if len(found) == 1 and found[0].label != PERSON else None


def _pointed_at(
    noun: str, last: Context | None, now: Scene | None
) -> tuple[Thing | None, Scene | None]:
    """The thing that is being named, if it can be picked out, and the scene that has it."""
    scene = now or (last.scene if last else None)
    found = focus(last.exchange if last else None, scene)
    thing = found.thing if found else None
    if scene and noun and not (thing and called(noun, [thing])):
        thing = prominent(called(noun, scene.things)) or prominent(called(noun, scene.candidates))
        if not thing:  # "the backpack" may be what perception takes for a handbag
            related = [e for e in (*scene.things, *scene.candidates) if _are_akin(noun, e.label)]
            thing = prominent(related)
    if not thing and last and last.scene and now and (not noun or _mentions(last, noun)):
        return _pointed_at(noun, last, None)  # the robot has turned away since
    return (thing if thing and thing.label != PERSON else None), scene


def _may_mean_a_person(last: Context | None, scene: Scene) -> bool:
    found = focus(last.exchange if last else None, scene)
    return is_person(found.noun) if found else any(each.label == PERSON for each in scene.things)


def _are_akin(noun: str, label: str) -> bool:
    """Whether one is a kind of the other, or both are of one narrow kind, as two bags are."""
    names = nouns.concept(noun), nouns.concept(label)
    return nouns.same_thing(label, noun) or any(
        len(members) <= 8 and all(name in members for name in names)
        for members in ontology.current().kinds.values()
    )


def _is_another_kind(name: Lesson) -> bool:
    """ "It's a plate" denies the saucer, but "it's called Rex" leaves the dog."""
    new, old = name.value, name.subject
    common = new.islower() and nouns.concept(new) in ontology.current().known
    return common and not nouns.same_thing(old, new) and not nouns.same_thing(new, old)


def _mentions(last: Context, noun: str) -> bool:
    query, answer = last.query, last.exchange.answer
    said = (query.subject, query.ground, *query.presumed, *answer.split(", "))
    return any(each and nouns.same_thing(noun, each) for each in said)


def _tell_of_one(old: Lesson, new: Lesson) -> bool:
    """Whether the new fact takes the old one's place. Where a thing is leaves its colour alone."""
    if old.kind != "fact" or nouns.canonical(old.subject) != nouns.canonical(new.subject):
        return False
    same_owner = old.owner == new.owner or not (old.owner and new.owner)
    return same_owner and _is_a_place(old.value) and _is_a_place(new.value)


def _is_a_place(value: str) -> bool:
    return any(word in nouns.DETERMINERS for word in value.split()[1:]) or nouns.is_room(value)
