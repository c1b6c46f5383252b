"""Makes a fact about a thing or a view of what a person has taught.

It gets the `Lesson` and never the sentence, so nothing but what was understood can be stored.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import IT, Attribute, Lesson, Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.phrasing import replies
from selftalk_ros.language.phrasing.recollections import asking
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory import mentions
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.inference import QUALITIES, lasts, name_in
from selftalk_ros.memory.lessons import is_another_kind, taught
from selftalk_ros.talk.dialogue import Context
from selftalk_ros.talk.references import UnclearError, called, focus, is_person, singled_out, topic
from selftalk_ros.talk.request import reply_to

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore

_UNTEACHABLE = ("hidden", "personal", "distance", "time", "change")


class Teaching:
    def __init__(self, store: MemoryStore) -> None:
        self._store = store

    def entry(
        self, lesson: Lesson, last: Context | None, scene: Scene | None, thing: Thing | None = None
    ) -> Entry:
        """The entry to store, which reads the lesson back. Raises SelfTalkError if none fits.

        `thing` is the one that is being named, if the person has been asked.
        """
        if lesson.kind == "fact":
            return self._fact(lesson)
        if last and _renames_a_memory(lesson, last):
            return self._remembered(lesson, last)
        if lesson.kind == "name":
            return self._name(lesson, last, scene, thing)
        if lesson.kind == "absence":
            return self._absence(lesson, last, scene)
        if last is None:
            raise SelfTalkError(replies.NOTHING_TO_CORRECT)
        query = last.query
        if query.past and query.attribute in ("location", "presence") and query.subject:
            if lesson.kind == "wrong" or query.attribute == "presence":
                raise SelfTalkError(replies.ASK_WHERE)
            return self._fact(Lesson("fact", lesson.value, query.subject, query.owner))
        if query.past or query.attribute in _UNTEACHABLE or last.scene is None:
            raise SelfTalkError(replies.CANNOT_LEARN)
        return self._answer(lesson, last)

    def _answer(self, lesson: Lesson, last: Context) -> Entry:
        query, value = last.query, lesson.value
        known = nouns.concept(value) in ontology.current().known
        if value and is_person(last.exchange.answer) and not known:
            raise SelfTalkError(replies.NO_NAMES_OF_PEOPLE)
        thing, attribute = _answered_about(last), _attribute_of(value, query)
        if attribute != query.attribute or (attribute in QUALITIES and thing and thing.name):
            # It then needs no name, which may be deleted, and which no VQA model knows.
            query = asking(attribute, thing.label if thing else query.subject)
        denies = attribute in ("presence", "count") and value in ("no", "0") and not query.ground
        subject = thing.label if thing and query.subject in ("", IT) else query.subject
        lesson = replace(lesson, query=query, subject=subject, missing=query.subject * denies)
        thing = thing if lasts(lesson) or denies else None
        return self._entry(lesson, replies.read_back(query, value), thing, last, corrects=True)

    def _name(
        self, lesson: Lesson, last: Context | None, now: Scene | None, thing: Thing | None
    ) -> Entry:
        meant, proper = lesson.subject, nouns.is_name(lesson.value)
        labels = {each.label for each in (*now.things, *now.candidates)} if now else set()
        if nouns.is_abstract(meant) and nouns.head(lesson.value) in labels:
            meant = nouns.head(lesson.value)  # The white thing is my keyboard.
        thing, scene = (thing, now) if thing else self._pointed_at(meant, last, now)
        if scene is None:
            raise SelfTalkError(replies.NOTHING_TO_NAME)
        if not (thing or lesson.subject) and _may_mean_a_person(last, scene):
            raise SelfTalkError(replies.NO_NAMES_OF_PEOPLE)
        vague = nouns.is_abstract(lesson.subject) or (thing and lesson.subject == "animal")
        said = "" if vague else lesson.subject
        subject, name = said or (thing.label if thing else ""), lesson.value
        if proper and not subject and last and (spoken_of := topic(last.exchange)):
            subject = spoken_of.noun  # which has no box
        earlier = next((e for e in self._store.lessons() if thing and e.id in thing.lessons), None)
        only_whose = lesson.owner and name in (lesson.owner, f"{lesson.owner} {lesson.subject}")
        kind = _kind_in(earlier) if earlier and (proper or only_whose) else ""
        subject = kind if kind and not said else subject
        if only_whose:
            if not subject:
                raise SelfTalkError(replies.NOTHING_TO_NAME)
            name = f"{lesson.owner} {subject}"
        corrects = bool(last and subject in last.query.presumed and is_another_kind(name, subject))
        query = replace(asking("identity", IT), thing=thing.id if thing else 0)
        lesson = replace(lesson, value=name, subject=subject, query=query)
        mistaken = thing.label if thing and is_another_kind(kind, thing.label) else ""
        lesson = replace(lesson, missing=subject * corrects or mistaken)
        about = last if last and (corrects or scene is last.scene) else scene
        utterance = replies.named(lesson)
        lesson = _merged(lesson, earlier)
        return self._entry(lesson, utterance, thing, about, corrects)

    def _remembered(self, lesson: Lesson, last: Context) -> Entry:
        """It names the thing that was recalled, and says nothing of the present view."""
        record = self._store.snapshot().get(last.query.thing)
        if not record or record.label == PERSON:
            raise SelfTalkError(replies.NOTHING_TO_NAME)
        if known := self._store.objects.get(record.id):
            self._store.objects.enter([replace(known, pinned=True)], ())
        query = replace(asking("identity", IT), thing=record.id, past=True)
        name = f"{lesson.owner} {record.label}" if lesson.value == lesson.owner else lesson.value
        lesson = Lesson("name", name, record.label, lesson.owner, query, record.id)
        earlier = (each for each in self._store.lessons() if each.id in self._superseded(lesson))
        return self._entry(_merged(lesson, next(earlier, None)), replies.named(lesson), None, None)

    def _absence(self, lesson: Lesson, last: Context | None, now: Scene | None) -> Entry:
        noun = lesson.subject
        about: Context | Scene
        if last and last.scene and not last.query.past and _mentions(last, noun):
            about = last
            things = called(noun, last.exchange.things) or called(noun, last.scene.things)
        elif now and called(noun, (*now.things, *now.candidates)):
            about, things = now, called(noun, now.things)
        else:
            raise SelfTalkError(replies.NOTHING_TO_CORRECT)
        lesson = replace(lesson, query=asking("presence", noun), missing=noun)
        thing = things[0] if len(things) == 1 else None
        return self._entry(lesson, replies.absent(lesson), thing, about, about is last)

    def _fact(self, lesson: Lesson) -> Entry:
        query = replace(asking("location", lesson.subject, lesson.owner), past=True)
        utterance = replies.remembered(lesson)
        return self._entry(replace(lesson, query=query), utterance, None, None)

    def _entry(
        self,
        lesson: Lesson,
        utterance: str,
        thing: Thing | None,
        about: Context | Scene | None,
        corrects: bool = False,
    ) -> Entry:
        """A lesson `about` an earlier exchange gets its time, its place and its frame."""
        last = about if isinstance(about, Context) else None
        scene = about.scene if isinstance(about, Context) else about
        lesson = replace(lesson, id=new_id())
        fact = taught(lesson.query, lesson.value, lesson.id)
        fact = replace(fact, certainty="absent") if lesson.kind == "absence" else fact
        things = _unnamed(last.exchange.things if last and corrects else ())
        if thing and (name := name_in(lesson)):
            named = replace(thing, name=name, lessons=(lesson.id,))
            things = (named, *(each for each in things if each.id != thing.id))
        exchange = reply_to(lesson.query.text, utterance, scene, lesson.query, fact)
        exchange = replace(exchange, id=lesson.id, things=things)
        if last:
            before = last.exchange
            exchange = replace(exchange, source=before.source, stamp_ns=before.stamp_ns)
            exchange = replace(exchange, view=before.view, follows=before.id)
        if scene:
            lesson = replace(lesson, view=exchange.view or exchange.id)
            pinned = self._store.objects.pin(thing, scene) if thing else mentions.subject_id(lesson)
            lesson = replace(lesson, object_id=pinned, things=_unnamed(scene.things))
        replaces, mistaken = self._superseded(lesson), [lesson.missing] * bool(lesson.missing)
        if last and corrects:
            replaces += [before.id, *(each.id for each in self._behind(before))]
            mistaken += mentions.mistaken(before, exchange, self._behind(before))
        lesson = replace(lesson, replaces=tuple(dict.fromkeys(replaces)), mistaken=tuple(mistaken))
        entry = self._store.entry(exchange, scene.frame if scene and not last else None)
        used = tuple(each for each in entry.exchange.lessons if each not in replaces)
        entry = last.entry if last else entry
        return replace(entry, exchange=replace(exchange, lessons=used), lesson=lesson)

    def _behind(self, wrong: Exchange) -> list[Lesson]:
        """The lesson that gave that answer, if one did."""
        ids = wrong.fact.lessons if wrong.fact and wrong.fact.source == "person" else ()
        return [each for each in self._store.lessons() if each.id in ids]

    def _superseded(self, new: Lesson) -> list[int]:
        """The lessons that gave its thing another name, colour or place."""
        lasting_id = self._store.objects.lasting_id

        def same_thing(old: Lesson) -> bool:
            if "fact" not in (old.kind, new.kind):
                return lasts(new) and lasting_id(old.object_id) == new.object_id != 0
            owner = old.owner == new.owner or not (old.owner and new.owner)
            named = nouns.canonical(old.subject) == nouns.canonical(new.subject)
            return old.kind == new.kind and owner and named

        same = (e for e in self._store.lessons() if e.query.attribute == new.query.attribute)
        return [each.id for each in same if same_thing(each)]

    def _pointed_at(
        self, noun: str, last: Context | None, now: Scene | None
    ) -> tuple[Thing | None, Scene | None]:
        """The thing that is being named, if it can be picked out, and the scene that has it."""
        scene = now or (last.scene if last else None)
        if scene and (colors := nouns.COLORS.intersection(nouns.parts(noun)[0])):
            return self._of_color(colors, noun, scene), scene
        noun = "" if nouns.is_abstract(noun) else noun
        found = focus(last.exchange if last else None, scene)
        spoken_of = {each.id for each in last.exchange.things} if last else set()
        thing = found.thing if found else None
        thing = thing if thing and (not noun or thing.id in spoken_of) else None
        if scene and noun and not (thing and called(noun, [thing])):
            everything = (*scene.things, *scene.candidates)
            # "The backpack" may be what perception takes for a handbag.
            alike = ontology.current().vocabulary.alike(nouns.concept(noun))
            akin = [e for e in everything if e.label in alike or nouns.same_thing(e.label, noun)]
            choices = called(noun, scene.things) or called(noun, scene.candidates) or akin
            thing = singled_out(choices)
        if not thing and last and last.scene and now and (not noun or _mentions(last, noun)):
            return self._pointed_at(noun, last, None)  # the robot has turned away since
        return (thing if thing and thing.label != PERSON else None), scene

    def _of_color(self, colors: frozenset[str], noun: str, scene: Scene) -> Thing | None:
        """ "The red thing" must be the only red one. "The red mug" may be the only mug."""
        snapshot, abstract = self._store.snapshot(), nouns.is_abstract(noun)
        things = scene.things if abstract else called(noun, scene.things)
        fitting = [e for e in things if (t := snapshot.get(e.id)) and colors & {*t.color.split()}]
        if len(fitting) == 1 or (not abstract and len(things) <= 1):
            return next(iter(fitting or things), None)
        if choices := [each for each in fitting or things if each.label != PERSON]:
            raise UnclearError(choices)
        raise SelfTalkError(replies.NOTHING_TO_NAME)


def _kind_in(lesson: Lesson) -> str:
    """What it says that its thing is, which a name or an owner must not undo."""
    name = name_in(lesson)
    return lesson.subject if lesson.owner or nouns.is_name(name) else name


def _merged(name: Lesson, earlier: Lesson | None) -> Lesson:
    """Being told whose Felix is, it keeps his name, and the other way round."""
    if not earlier:
        return name
    kept = name.value == f"{name.owner} {name.subject}" and nouns.is_name(earlier.value)
    value = earlier.value if kept else name.value
    return replace(name, value=value, owner=name.owner or earlier.owner)


def _renames_a_memory(lesson: Lesson, last: Context) -> bool:
    """Whether it says what a thing is that the last reply had from memory, and not from a look."""
    query, exchange = last.query, last.exchange
    if not query.past or exchange.things or exchange.certainty == "absent":
        return False
    if lesson.kind == "answer":
        return query.attribute == "identity" and bool(query.thing)
    meant = not lesson.subject or (query.thing and nouns.same_thing(lesson.subject, query.subject))
    return lesson.kind == "name" and bool(meant)


def _attribute_of(value: str, query: Query) -> Attribute:
    """After "Is it red?", "blue" is a colour."""
    if query.attribute == "state" and value not in ("", "yes", "no"):
        for attribute in ("color", "material"):
            if load_parser().fits(Query("", attribute), value):
                return attribute
    return query.attribute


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


def _unnamed(things: Sequence[Thing]) -> tuple[Thing, ...]:
    """A lesson keeps no word of another lesson's."""
    return tuple(replace(each, name="", lessons=()) for each in things)


def _may_mean_a_person(last: Context | None, scene: Scene) -> bool:
    found = focus(last.exchange if last else None, scene)
    return is_person(found.noun) if found else any(each.label == PERSON for each in scene.things)


def _mentions(last: Context, noun: str) -> bool:
    query, answer = last.query, last.exchange.answer
    said = (query.subject, query.ground, *query.presumed, *answer.split(", "))
    return any(each and nouns.same_thing(noun, each) for each in said)
