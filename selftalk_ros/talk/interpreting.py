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
from selftalk_ros.talk.references import called, is_person, topic

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore

_HE_OR_SHE = re.compile(r"\b(?:s?hes?|him|his|her)\b", re.IGNORECASE)
_WHO_IS = re.compile(r"(?i).*\bwh(o|at)('?s| is) +(again)?\W*")
_NO_NOUNS = nouns.PREPOSITIONS | nouns.DETERMINERS | {"and", "or", "if", "off", "up", "down", "now"}
_HER = re.compile(rf"\bher\b(?= (?!(?:{'|'.join(_NO_NOUNS)})\b)\w)", re.IGNORECASE)


class Interpreter:
    """Any thread may use it."""

    def __init__(self, store: MemoryStore, parser: Parser) -> None:
        self._store, self._parser = store, parser

    def understand(self, text: str, last: Context | None, expected: bool = False) -> Meaning:
        """Where a correction is `expected`, less certain words are taken for one."""
        query = last.query if last else None
        meaning = self._parser.understand(text, query)
        if meaning.intent == "distress":
            return meaning
        if last and last.exchange.cause == "on_floor" and expected:
            reply = self._parser.understand(text, Query(ARE_YOU_ALL_RIGHT, "state")).lesson
            if reply in (Lesson("wrong"), Lesson("answer", "no")):
                return Meaning("distress", "distress")
            if reply or meaning.intent == "other":
                return Meaning("smalltalk", "agreement" if reply else "concern")
        pet, plainer = _pet(last), _with_nouns(text, last) if last else text
        if named := self._of_a_named_thing(plainer, last):
            return named
        untaught = meaning.query and not self._is_taught(meaning.query.subject)
        if meaning.named and (untaught or (pet and meaning.kind == "watch")):
            return Meaning("other", "stranger")
        personal = _HE_OR_SHE.search(text)
        owned = meaning.lesson and meaning.lesson.owner  # It's Omar's, he left it here.
        if meaning.query or meaning.kind == "watch" or (pet and personal and not owned):
            clearer = self._parser.understand(plainer, query)
            declined = meaning.query and meaning.query.attribute == "personal"
            told = (pet and personal and clearer.kind != "note") or (declined and clearer.lesson)
            if clearer.query or clearer.watch or told:
                meaning = clearer
        lesson = meaning.lesson
        if lesson and personal and nouns.is_name(lesson.value) and not (pet or lesson.subject):
            meaning = meaning if _is_alone(last) else Meaning("other", "introduction")
        if query and query.past and not expected:  # "cat" is the next search, and no correction
            meaning = self.as_a_search(text, meaning)
        doubtful = meaning.kind in ("unknown", "agreement", "request", "note")
        if expected and doubtful and (lesson := self._parser.correction(text, query)):
            return Meaning("teach", "lesson", lesson=lesson)
        return meaning

    def as_a_search(self, text: str, meaning: Meaning) -> Meaning:
        """A few words that are no more than a thing's name ask where it is."""
        bare = meaning.intent in ("other", "teach") and self._parser.is_bare(text)
        if bare and (query := self._parser.query(text)).subject:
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
            parts = re.split(rf"(?i)\b(?:the |my |our )?{re.escape(lesson.value)}\b", text)
            if len(parts) == 1:
                continue
            reworded = f"the {lesson.subject}".join(parts)
            meaning = self._parser.understand(reworded, last.query if last else None)
            thing = self._store.objects.lasting_id(lesson.object_id)
            query, watch = meaning.query, meaning.watch
            if query and (
                nouns.same_thing(query.subject, lesson.subject)
                or nouns.recalls(query.subject, lesson.subject)
            ):
                who = _WHO_IS.fullmatch("".join(parts))
                if who or (query.attribute == "identity" and not query.relation):
                    query = Query(text, "identity", lesson.subject)  # which the lesson answers
                return replace(meaning, query=replace(query, thing=thing))
            if watch and nouns.same_thing(watch.subject, lesson.subject):
                return replace(meaning, watch=replace(watch, object_id=thing))
            if query or watch or (meaning.lesson and meaning.lesson.subject == lesson.subject):
                return meaning
        return None


def _is_alone(last: Context | None) -> bool:
    """No person is in view."""
    return not (last and last.scene and called(PERSON, last.scene.things))


def _pet(last: Context | None) -> str:
    """The animal that "he" or "she" would be: the one spoken of, or any if no person is there."""
    if not last:
        return ""
    about = topic(last.exchange)
    if about and (about.is_an_animal or is_person(about.noun)):
        return about.noun * about.is_an_animal
    seen = (*last.exchange.things, *(last.scene.things if last.scene and _is_alone(last) else ()))
    owner = last.query.owner.removeprefix("the ").removesuffix("'s")
    animals = (
        each for each in (owner, *(e.label for e in seen)) if nouns.same_thing("animal", each)
    )
    return next(animals, "") * _is_alone(last)


def _with_nouns(text: str, last: Context) -> str:
    """Puts nouns for the pronouns that the parser would take for a person's. A cat is "she"."""
    meant = {}
    if (about := topic(last.exchange)) and not is_person(about.noun):
        meant["its"] = f"the {about.noun}'s"
        if nouns.is_plural(about.noun) or _is_alone(last):
            many = "animals" if about.is_an_animal else nouns.plural(about.noun)
            meant |= dict.fromkeys(("they", "them"), f"the {many}")
            text = re.sub(r"(?i)\bthey['’]?re\b", "they are", text)
    if pet := _pet(last):
        meant |= dict.fromkeys(("he", "she", "him", "her"), f"the {pet}")
        meant["his"] = f"the {pet}'s"
        text = re.sub(r"(?i)\b(s?he)['’]?s\b", r"\1 is", _HER.sub("his", text))
    return re.sub(r"\w+", lambda word: meant.get(word[0].lower(), word[0]), text)
