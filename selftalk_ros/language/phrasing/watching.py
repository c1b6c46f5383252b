"""Writes a watch's condition, and the question that tests it."""

from __future__ import annotations

from selftalk_ros.core.query import Attribute, Query, Watch
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, numbers, owners
from selftalk_ros.language.phrasing.recollections import words


def condition(watch: Watch) -> str:
    """ "someone comes in", "the cat is on the table" or "your laptop is moved or taken"."""
    who, be, someone = _subject(watch), nouns.be(watch.subject), nouns.head(watch.subject) == PERSON
    if watch.kind == "count":
        counted = f"{numbers.number_word(int(watch.value))} {nouns.plural(watch.subject)}"
        return words("there are at least", counted, _place(watch))
    if watch.kind == "change":
        if not watch.subject or nouns.is_abstract(watch.subject):
            return words("something happens", _place(watch))
        if nouns.same_thing("animal", watch.subject):
            return f"{who} moves or leaves"
        return f"{who} leaves" if someone else f"{who} {be} moved or taken"
    if watch.kind == "presence":
        there = f"{be} {_place(watch) or 'in view'}"
        return words(who, "comes in" if someone and not watch.ground else there)
    return words(who, be, _predicate(watch, _place(watch)))


def question(watch: Watch) -> Query:
    subject, ground = watch.subject, "" if nouns.is_room(watch.ground) else watch.ground
    place, be = _place(watch) * bool(ground), nouns.be(watch.subject).title()
    presumed = tuple(filter(None, [subject * (watch.kind != "presence"), ground]))
    if watch.kind == "presence":
        text = words(be, "there", nouns.with_article(subject), place)
    else:
        text = words(be, f"the {subject}" if subject else "it", _predicate(watch, place))
    attribute: Attribute = "presence" if watch.kind == "presence" else "state"
    relation = watch.relation * bool(ground)
    return Query(f"{text}?", attribute, subject, relation, ground, presumed)


def _subject(watch: Watch) -> str:
    if nouns.head(watch.subject) == PERSON:
        return "someone"
    if nouns.is_abstract(watch.subject):
        return "something"
    return f"{owners.turned(watch.owner) or 'the'} {watch.subject}" if watch.subject else "it"


def _place(watch: Watch) -> str:
    return watch.ground and f"{watch.relation or 'at'} the {watch.ground}"


def _predicate(watch: Watch, place: str) -> str:
    """ "off" and "the pot" need no preposition between them."""
    joined = not watch.relation or watch.value.rpartition(" ")[2] in nouns.PREPOSITIONS
    return words(watch.value, f"the {watch.ground}" if place and joined else place)
