"""Turns a tagged statement into a `Lesson`, in the light of the question before it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from selftalk_ros.core.query import IT, Attribute, Lesson, Query
from selftalk_ros.language import nouns, numbers, ontology
from selftalk_ros.language.parameters import LANGUAGE
from selftalk_ros.language.phrasing.recollections import asking
from selftalk_ros.language.understanding import people, values
from selftalk_ros.language.understanding.questions import noun, owner, relation, words_of
from selftalk_ros.language.understanding.tagger import Reading, Word

_HOLDS = re.compile(r"\b(contains?|holds?|full of|filled with|ha(s|ve) .+ in (it|them))\b")
_MOVED_TO = re.compile(r"(?:(?:up|down|over|out|back) )?(in|on)?to (?!the (left|right)\b)")


def lesson(reading: Reading, act: str, last: Query | None) -> Lesson | None:
    """None if it teaches nothing that fits."""
    reading = _with_its_name(reading) if act == "name" else _with_its_container(reading)
    subject = noun(reading.span("subject"))
    if not _is_well_formed(reading):
        return None
    if act == "name":
        return _name(reading, subject, last)
    if act == "fact":
        return _fact(reading, subject, last)
    if act == "absence":
        return _absence(subject, last)
    if act == "answer":
        return _answer(reading, subject, last)
    if last is None:
        return Lesson("wrong") if act == "wrong" else None
    if last.attribute in values.YES_OR_NO:
        denied = any(word.text in ("not", "'t") or word.tag == "denied" for word in reading.words)
        ending = [word for word in reading.words[-1:] if word.text in ontology.current().states]
        state = reading.span("denied") or ending  # "it's off" may pass for "wrong"
        if answer := act if act != "wrong" else _agrees(state, last, denied):
            return Lesson("answer", answer)
    if last.attribute == "count" and any(word.text == "none" for word in reading.words):
        return Lesson("answer", "0")
    return None if act == "yes" else Lesson("wrong")


def is_bare(reading: Reading) -> bool:
    """Whether it is a value and no more, as "kettle" or "a dark brown" is."""
    return all(
        word.tag in ("value", "subject", "owner") or word.text in nouns.DETERMINERS
        for word in reading.words
    ) and not (reading.value and reading.span("subject"))


def _with_its_name(reading: Reading) -> Reading:
    """Puts the bounds of a name right: in "my work bag" there is none, and in "call the cat
    Pudding" there is one, though that is a thing's word too.
    """
    words = list(reading.words)
    for at, (word, after) in enumerate(pairwise(reading.words)):
        if word.tag == "value" and after.tag == "subject" and "name" not in word.classes:
            words[at] = replace(word, tag="subject")
    capital = reading.said(words[-1:]).istitle()
    if capital and not reading.value and [e.tag for e in words[-2:]] == ["subject"] * 2:
        words[-1] = replace(words[-1], tag="value", classes=frozenset(["name"]))
    return replace(reading, words=words)


def _with_its_container(reading: Reading) -> Reading:
    """In "there is oil in the jug", what follows "in" is the ground, however it was tagged."""
    words = list(reading.words)
    for at, (before, word) in enumerate(pairwise(words), 1):
        if words[0].text.startswith("there") and before.tag == "value" and word.text == "in":
            rest = (replace(each, tag="ground" * bool(each.tag)) for each in words[at + 1 :])
            return replace(reading, words=[*words[:at], replace(word, tag="in"), *rest])
    return reading


def _is_well_formed(reading: Reading) -> bool:
    """A part that is cut off in the middle of a phrase has been misread."""
    value, parts = reading.value, reading.spans("subject", "owner", "value")
    after = [word for word in reading.words if value and word.start > value[-1].start][:1]
    cut_off = any(span[0].text == "'s" for span in (*parts, after) if span) or any(
        a.tag == "owner" and not b.tag and "label" in b.classes for a, b in pairwise(reading.words)
    )
    cut_off |= len(value) > 1 and value[-1].text in nouns.DETERMINERS | {"of", "to", "with", "and"}
    return len(value) <= LANGUAGE.longest_value and not cut_off


def _value(reading: Reading) -> str:
    """As it was written, but for an article, and for a capital that makes no name."""
    span = list(dropwhile(lambda word: word.text in ("a", "an", "the"), reading.value))
    if people.is_person(span) and not values.is_position(span):
        return noun(span)
    said = people.reworded(reading, span)
    opens = bool(span) and not span[0].start and said[1:].islower()
    common = said.istitle() and said.lower() in ontology.current().nouns
    return said.lower() if opens or common or reading.text.isupper() else said


def _answer(reading: Reading, subject: str, last: Query | None) -> Lesson | None:
    if not _value(reading):
        return None
    denied = noun(reading.span("denied")) * _is_a_thing(reading.span("denied"))
    where, ground = _container(reading, subject)
    if ground and not (last and nouns.best_match(ground, last.presumed)):
        return _contents(reading, where, ground)
    subject = "" if ground else subject
    if last and _is_about(subject, last):
        if mistaken := nouns.best_match(denied, last.presumed):
            return _renaming(reading, mistaken)  # It's no table but a desk.
        if answer := _fitting(reading, last):
            return Lesson("answer", answer)
        subject = subject or (denied or last.subject) * _is_counted(reading)
    if values.is_position(reading.value):
        return _fact(reading, subject, last)
    if last and last.attribute == reading.attribute == "count":
        return None  # a number for other things than were counted may be a mishearing
    return _quality(reading, subject) or _renaming(reading, _known_as(subject) or denied or subject)


def _container(reading: Reading, subject: str) -> tuple[str, str]:
    """The relation and the thing of "that is oil in the jug", or of "the jug is full of oil"."""
    if _HOLDS.search(reading.text.lower()) and _is_a_thing(reading.value):
        return "in", _known_as(subject)
    return relation(reading), "" if subject else _known_as(noun(reading.span("ground")))


def _contents(reading: Reading, where: str, ground: str) -> Lesson | None:
    """What is in a thing answers a question of its own. What is on it may be one of many."""
    if where != "in" or nouns.is_room(ground) or not _is_a_thing(reading.value):
        return None
    query = Query(f"What is {where} the {ground}?", "identity", "", where, ground, (ground,))
    return Lesson("answer", _value(reading), query=query)


def _quality(reading: Reading, subject: str) -> Lesson | None:
    """ "The desk is oak" answers a question of its own, and so does "there are six chairs"."""
    if not (_known_as(subject) and _is_a_thing(reading.span("subject"))) or _is_counted(reading):
        return None
    made_of = re.search(r"\bmade (of|from)\b", reading.text)
    color = not made_of and values.fits("color", reading.value)
    if color or made_of or values.fits("material", reading.value):
        query = asking("color" if color else "material", subject)
        return Lesson("answer", _value(reading), query=query)
    count = numbers.number(reading.said(reading.value), vague=False)
    if count is None or not nouns.is_plural(subject) or reading.span("ground"):
        return None
    return Lesson("answer", str(count), query=asking("count", subject))


def _fitting(reading: Reading, last: Query) -> str:
    """The value as an answer to the last question, or "" if it is not that kind of answer."""
    span, attribute = reading.value, last.attribute
    if attribute in values.YES_OR_NO:
        return _agrees(span, last)
    if attribute == "count":
        things = [e for e in reading.words if "thing" in e.classes and e.tag != "denied"]
        count = numbers.number(reading.said(span))
        return str(count) if count is not None and _is_about(noun(things), last) else ""
    if attribute == "location" and not values.is_position(span):
        ending = last.text.rstrip(" ?").rpartition(" ")[2]
        if ending in nouns.PREPOSITIONS and _is_counted(reading):  # What is it lying on?
            return f"{ending} the {_value(reading)}"
        return _value(reading) * (is_bare(reading) and values.fits(attribute, span))
    fits = values.fits(attribute, span) or _is_used_as(attribute, reading)
    return _value(reading) * (fits and attribute not in ("description", "owner", "time", "change"))


def _is_used_as(attribute: Attribute, reading: Reading) -> bool:
    """Whether the sentence shows the value to be of that kind, where its words alone do not.

    "They're limes" names no colour. A new word may be of any kind.
    """
    span, denied = reading.value, reading.span("denied")
    classes = values.head(span).classes - {"name"}
    if is_bare(reading) or values.is_position(span):
        return False
    if attribute in ("color", "material"):
        plain = len(span) == 1 and _before(reading) not in nouns.DETERMINERS
        new = not (classes or _is_counted(reading))
        return plain and (values.fits(attribute, denied) if denied else new)
    if attribute not in values.OPEN:
        return False
    if _is_a_thing(denied):
        return True  # It's chai, not coffee.
    if classes & {"color", "number", "part", "trait"}:
        return nouns.is_plural(noun(reading.value))
    return _is_counted(reading) or not classes


def _is_counted(reading: Reading) -> bool:
    """Whether the value is "a plate" or "plates", and so surely a noun."""
    span = reading.value
    return bool({"a", "an"} & {_before(reading), span[0].text}) or nouns.is_plural(noun(span))


def _before(reading: Reading) -> str:
    """The word before the value."""
    return next((a.text for a, b in pairwise(reading.words) if b == reading.value[0]), "")


def _is_about(subject: str, last: Query) -> bool:
    """Whether a statement about `subject` may answer the last question."""
    if not subject or subject == IT or nouns.is_abstract(subject):
        return True
    return nouns.same_thing(subject, last.subject) or nouns.same_thing(last.subject, subject)


def _agrees(span: Sequence[Word], last: Query, denied: bool = False) -> str:
    """ "yes" or "no" if the words are what the question asked or its opposite.

    Another colour than the one that was asked about is given as it is, and anything else as "".
    """
    if not span:
        return ""
    said = values.head(span).text
    asked = words_of(last.text)
    if last.attribute == "presence":
        return "yes" if not denied and nouns.same_thing(last.subject, noun(span)) else ""
    if last.ground and last.relation in asked:  # the "on" of "the lamp on the desk" is no state
        asked.remove(last.relation)
    if nouns.concept(said) in set(map(nouns.concept, asked)) - {nouns.concept(last.subject)}:
        return "no" if denied else "yes"
    for one, others in ontology.current().opposites.items():
        sides = [word == one for word in asked if word in (one, *others)]
        if sides and said in (one, *others):
            return "yes" if ((said == one) == sides[-1]) != denied else "no"
    another = not denied and values.fits("color", span) and nouns.COLORS & set(asked)
    return " ".join(word.text for word in span) if another else ""


def _renaming(reading: Reading, subject: str) -> Lesson | None:
    """ "No, it's a plate" says what a thing is, whatever was asked about it."""
    span = reading.value
    classes, counted = values.head(span).classes, _is_counted(reading)
    a_thing = counted or bool(_described(subject)) if "thing" in classes else False
    a_thing |= bool(_known_as(subject)) and counted and not classes
    another = any(word.text in ("there", "theres") for word in reading.words)  # There is a cat.
    if not a_thing or another or is_bare(reading) or _HOLDS.search(reading.text.lower()):
        return None
    if subject in ("person", "people") or nouns.concept(subject) == nouns.concept(noun(span)):
        return None
    return Lesson("name", _value(reading), _described(subject))


def _name(reading: Reading, subject: str, last: Query | None) -> Lesson | None:
    whose, value, subject = owner(reading), _value(reading), _described(subject)
    asked = last is not None and last.attribute in (*values.OPEN, "owner")
    if {subject, value} & {"person", "people"} or (is_bare(reading) and not asked):
        return None
    picked = any(
        (a.tag == "value" and b.text == "one") or (a.text == "one" and b.text in nouns.PREPOSITIONS)
        for a, b in pairwise(reading.words)
    )
    if picked and not subject:
        return None  # "The one by the window" is not what was last spoken of.
    owned = reading.span("owner")
    goes_on = owned and any(word.tag and word.start > owned[-1].start for word in reading.words)
    if goes_on and people.is_a_relative(owned) and not owned[-1].text.endswith("s"):
        return None  # That's my sister Ada.
    naming = whose or re.search(r"(?i)\b(call|name)", reading.text) or not value.islower()
    if not naming and last and last.attribute == "color" and _is_about(subject, last):
        return _answer(reading, subject, last)  # She's ginger.
    a_pet = nouns.same_thing("animal", subject) and value.isalpha() and not _is_counted(reading)
    if value and (a_pet or all("name" in word.classes for word in reading.value)):
        return Lesson("name", value.title() if value.islower() else value, subject)
    if value and last and not subject and last.attribute in (*values.OPEN, "place"):
        return Lesson("answer", value)
    if not (value or subject) and last and last.subject not in ("person", "people"):
        subject = nouns.singular(_known_as(last.subject))
    name = f"{whose} {value or subject}".strip()
    return Lesson("name", name, subject, whose) if value or whose else None


def _is_a_thing(span: Sequence[Word]) -> bool:
    classes = values.head(span).classes if span else frozenset()
    return "thing" in classes and classes.isdisjoint({"person", "name"})


def _known_as(subject: str) -> str:
    return "" if subject == IT or nouns.is_abstract(subject) else subject


def _described(subject: str) -> str:
    """ "The red thing" picks one out, though it says nothing of what that is."""
    return subject if nouns.COLORS.intersection(subject.split()) else _known_as(subject)


def _absence(subject: str, last: Query | None) -> Lesson | None:
    if not _known_as(subject):
        return None
    if last and last.attribute in ("presence", "count") and _is_about(subject, last):
        return Lesson("answer", "no" if last.attribute == "presence" else "0")
    return Lesson("absence", subject=subject)


def _fact(reading: Reading, subject: str, last: Query | None) -> Lesson | None:
    """Only where a thing is. What is not known to be a thing may be a person."""
    thing, place, whose = reading.span("subject"), reading.value, owner(reading)
    if last and last.attribute == "location" and subject in ("", IT):
        thing, subject, whose = [], last.subject, last.owner  # I've moved them to the shed.
    if (
        not place
        or _known_as(subject) in ("", "person", "people")
        or place[-1].text in nouns.PREPOSITIONS
    ):
        return None
    if thing and not _is_a_thing(thing):
        return None
    if not values.is_position(place) and "room" not in values.head(place).classes:
        return None
    return Lesson("fact", _at_rest(people.reworded(reading, place).lower()), subject, whose)


def _at_rest(place: str) -> str:
    """What was moved "over to the desk" is "on the desk"."""
    if not (moved := _MOVED_TO.match(place)):
        return place
    rest = place[moved.end() :]
    ground = nouns.concept(next(iter(nouns.in_place(rest)), ""))
    return f"{moved[1] or ontology.current().supports.get(ground, 'in')} {rest}"
