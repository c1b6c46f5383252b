"""Turns a tagged request to be told of something into a `Watch`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from selftalk_ros.core.query import IT, Watch
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, numbers, ontology
from selftalk_ros.language.inflection import ENGLISH
from selftalk_ros.language.parameters import LANGUAGE
from selftalk_ros.language.understanding import people, questions
from selftalk_ros.language.understanding.tagger import Reading, Word

_MORE_THAN = re.compile(r"(?i)\b(more than|over) $")


def watch(reading: Reading) -> Watch:
    """Its kind is `hidden`, `personal`, `negated` or `unclear` if it could not be kept."""
    span, attribute = reading.span("subject"), reading.attribute
    subject, ground = questions.noun(span), questions.noun(reading.span("ground"))
    named = bool(span) and all("name" in word.classes for word in span)
    if named or subject == "people" or (subject == IT and attribute == "activity"):
        subject = PERSON  # it tells no one apart
    relation, owner = questions.relation(reading), questions.owner(reading)
    found = Watch("unclear", subject, relation * bool(ground), ground, owner=owner)
    value = _predicate(reading)
    said = (w for w in reading.words if w.text in value.split())
    judged = subject == PERSON and any(w.classes & {"trait", "label"} for w in said)
    if attribute == "personal" or judged:
        return found.of_kind("personal")
    if attribute == "hidden":
        return found.of_kind("hidden")
    if _is_misread(reading, subject):
        return found
    if denial := reading.span("denied"):
        return _negated(found, attribute, denial, value)
    if attribute == "change":
        return found.of_kind("change")
    if attribute in ("count", "presence") and subject and (count := numbers.number(value)):
        exceeded = bool(_MORE_THAN.search(reading.text[: reading.value[0].start]))
        return found.of_kind("count", str(count + exceeded))
    if attribute == "presence" and subject and (ground or not nouns.is_abstract(subject)):
        return found.of_kind("presence")
    if value and attribute != "text":
        return found.of_kind("activity" if subject == PERSON else "state", value)
    return found


def _negated(found: Watch, attribute: str, denial: Sequence[Word], value: str) -> Watch:
    """What is no longer there has gone, and what is not open is closed.

    That it fails to see anything else is no proof that it has stopped.
    """
    if attribute == "presence" and not value:
        subject = PERSON if people.is_person(denial) else found.subject
        return Watch("change", subject, owner=found.owner) if subject else found
    for one, others in ontology.current().opposites.items():
        if attribute == "state" and value in (one, *others):
            return found.of_kind("state", others[0] if value == one else one)
    return found.of_kind("negated")


def _is_misread(reading: Reading, subject: str) -> bool:
    """Whether the watch would leave out a part of the condition, or could not be put into words."""
    value, subjects = reading.value, {questions.noun(e) for e in reading.spans("subject")}
    if (
        reading.clarity < LANGUAGE.otherwise
        or reading.attribute == "other"  # it has two parts, a duration or a deadline
        or len(subjects - {IT} if subject != PERSON else subjects) > 1
    ):
        return True
    if reading.attribute == "change":  # of a person that is leaving, and not "gets up"
        return subject == PERSON and bool(value)
    if not value:
        return False
    cut_off = any(a == value[-1] and b.classes and not b.tag for a, b in pairwise(reading.words))
    by_no_one = reading.attribute == "activity" and not subject
    mixed = any("person" in each.classes or each.tag == "other" for each in value)
    return cut_off or by_no_one or mixed or not value[0].classes


def _predicate(reading: Reading) -> str:
    """What can follow "is": "opens" gives "open", and "sits down" gives "sitting down"."""
    if not (span := reading.value):
        return ""
    first, *rest = people.reworded(reading, span).lower().removesuffix(" the").split()
    stem = first.removesuffix("s")
    if not rest and (states := ontology.current().states & {first, stem, f"{stem}d"}):
        return min(states)
    if "action" in span[0].classes and not first.endswith("ing"):
        first = first if first in nouns.PREPOSITIONS else ENGLISH.present_participle(first)
        first = re.sub(r"(?<=\w\w)(en|er|it)(?:n|r|t)ing$", r"\1ing", first)  # not "openning"
    return " ".join([first, *rest])
