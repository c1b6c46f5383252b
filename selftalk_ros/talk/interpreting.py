"""Understands a person's words in the light of the dialogue, and of the names that were taught."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.query import Lesson, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing.events import ARE_YOU_ALL_RIGHT
from selftalk_ros.language.understanding import Meaning, Parser
from selftalk_ros.talk.dialogue import Context
from selftalk_ros.talk.references import is_person, topic

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore

SHORT = 3  # words of a search that may be just a thing's name, whatever else they sound like
_OF_A_PET = {"he": "it", "she": "it", "him": "it", "his": "its"}
_HER = re.compile(r"\bher\b(?= \w)", re.IGNORECASE)


class Interpreter:
    """Any thread may use it."""

    def __init__(self, store: MemoryStore, parser: Parser) -> None:
        self._store, self._parser = store, parser

    def understand(self, text: str, last: Context | None, expected: bool = False) -> Meaning:
        """Where a correction is `expected`, less certain words are taken for one."""
        query, about = (last.query, topic(last.exchange)) if last else (None, None)
        meaning = self._parser.understand(text, query)
        if meaning.intent == "distress":
            return meaning
        if last and last.exchange.cause == "on_floor" and expected:
            reply = self._parser.understand(text, Query(ARE_YOU_ALL_RIGHT, "state")).lesson
            if reply in (Lesson("wrong"), Lesson("answer", "no")):
                return Meaning("distress", "distress")
            if reply or meaning.kind == "unknown":
                return Meaning("smalltalk", "agreement" if reply else "concern")
        if named := self._of_a_named_thing(text, last):
            return named
        if meaning.query and meaning.named and not self._is_taught(meaning.query.subject):
            return Meaning("other", "stranger")
        if last and (meaning.query or meaning.watch) and meaning.kind != "unwatch":
            plainer = self._parser.understand(_with_nouns(text, last), query)
            meaning = plainer if plainer.query or plainer.watch else meaning
        if about and about.is_an_animal and not meaning.lesson and not text.endswith("?"):
            as_a_thing = self._parser.understand(_as_a_thing(text), query)
            meaning = as_a_thing if as_a_thing.lesson else meaning
        if query and query.past and not expected:  # "cat" is the next search, and no correction
            meaning = self.as_a_search(text, meaning)
        doubtful = meaning.kind in ("unknown", "agreement", "request")
        if expected and doubtful and (lesson := self._parser.correction(text, query)):
            return Meaning("teach", "lesson", lesson=lesson)
        return meaning

    def as_a_search(self, text: str, meaning: Meaning) -> Meaning:
        """A few words that are no more than a thing's name ask where it is."""
        if meaning.intent in ("other", "teach") and len(text.split()) <= SHORT:
            query = self._parser.query(text)
            if query.subject and self._parser.is_bare(text):
                return Meaning("question", "question", replace(query, past=False))
        return meaning

    def as_a_watch(self, text: str, last: Context | None) -> Meaning:
        """For a condition, with or without its "tell me when"."""
        meaning = self.understand(text, last)
        return meaning if meaning.kind == "watch" else self.understand(f"tell me when {text}", last)

    def _is_taught(self, noun: str) -> bool:
        said = (f"{each.subject} {each.value}".lower() for each in self._store.lessons())
        return any(noun in each for each in said)

    def _of_a_named_thing(self, text: str, last: Context | None) -> Meaning | None:
        """The parser takes "Felix" for a person, but it may have been taught as a cat's name."""
        for lesson in reversed([*self._store.lessons()]):
            if not (lesson.kind == "name" and lesson.subject and nouns.is_name(lesson.value)):
                continue
            parts = re.split(rf"\b{re.escape(lesson.value)}\b", text, flags=re.IGNORECASE)
            if len(parts) == 1:
                continue
            reworded = f"the {lesson.subject}".join(parts)
            meaning = self._parser.understand(reworded, last.query if last else None)
            thing = self._store.objects.lasting_id(lesson.object_id)
            query, watch = meaning.query, meaning.watch
            if query and nouns.same_thing(query.subject, lesson.subject):
                return replace(meaning, query=replace(query, thing=thing))
            if watch and nouns.same_thing(watch.subject, lesson.subject):
                return replace(meaning, watch=replace(watch, object_id=thing))
            if query or watch or (meaning.lesson and meaning.lesson.subject == lesson.subject):
                return meaning
        return None


def _with_nouns(text: str, last: Context) -> str:
    """Puts nouns for the pronouns that the parser would take for a person's. A cat is "she"."""
    about, things = topic(last.exchange), last.scene.things if last.scene else ()
    if about is None or is_person(about.noun):
        return text
    the, alone = f"the {about.noun}", all(each.label != PERSON for each in things)
    meant = {"its": f"{the}'s"}
    if alone or nouns.is_plural(about.noun):
        meant |= dict.fromkeys(("they", "them"), f"the {nouns.plural(about.noun)}")
    pets = [each.label for each in things if alone and nouns.same_thing("animal", each.label)]
    if pet := about.noun if about.is_an_animal else next(iter(pets), ""):
        meant |= dict.fromkeys(("he", "she", "him"), f"the {pet}") | {"his": f"the {pet}'s"}
    text = _HER.sub("his", text) if pet else text
    return re.sub(r"\w+", lambda word: meant.get(word[0].lower(), word[0]), text)


def _as_a_thing(text: str) -> str:
    """A lesson names no noun: "her name is Luna" is "its name is Luna"."""
    text = _HER.sub("his", text)
    return re.sub(r"\w+", lambda word: _OF_A_PET.get(word[0].lower(), word[0]), text)
