"""What the robot tells of a person, whom it only ever calls "a person".

It tells whether anyone is there, how many, where, and what they are doing, holding or wearing.
Whatever else is asked about a person is declined, so no list of forbidden words is needed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, ontology
from selftalk_ros.language.understanding import values
from selftalk_ros.language.understanding.tagger import Reading, Word

DOINGS = ("action", "holding", "wearing", "activity", "involving")
TOLD = ("presence", "count", "location", "distance", "time", "change", *DOINGS)
_PRONOUNS = {"he": "the person", "she": "the person", "him": "the person", "his": "the person's"}
_RELATIVE = re.compile(
    r"(my|our) ((grand|step)?(mother|father|parent|son|daughter|child)|m[ou]m|dad|grand[mp]a|gran"
    r"|nan|brother|sister|wife|husband|partner|aunt|uncle|niece|nephew|cousin|kid|baby"
    r"|(boy|girl)?friend|(flat|house|room)mate|neighbou?r|colleague)s?( 's)?"
)
_NOUNS = frozenset(["thing", "room", "part", "person"])


def reworded(reading: Reading, span: Sequence[Word] | None = None) -> str:
    """The sentence, or a span of it, with nothing that tells what a person is like.

    "The old man's bed" is "the person's bed", and "poor Anna's" is "Anna's".
    """
    words = list(reading.words if span is None else span)
    if not words:
        return ""
    start, end = (0, len(reading.text)) if span is None else (words[0].start, words[-1].end)
    text, at = reading.text[:end], len(words)
    while (at := at - 1) >= 0:
        word, following = words[at], words[at + 1 :]
        if word.text in _PRONOUNS or word.text == "her":
            pronoun = ("his" if _owns(following) else "him") if word.text == "her" else word.text
            text = f"{text[: word.start]}{_PRONOUNS[pronoun]}{text[word.end :]}"
        elif _means_a_person(word, following) and not is_a_relative(words[at - 1 : at + 1]):
            while at and _describes(words[at - 1], word):
                at -= 1
            phrase = words[at : words.index(word)]
            names = [
                *(e for e in phrase if e.classes == {"name"} and text[e.start].isupper()),
                word,
            ]
            noun = "people" if nouns.is_plural(word.text) else "person"
            noun = reading.said(names) if "name" in word.classes else noun
            before = re.sub(r"\b([Aa])n $", r"\1 ", text[: words[at].start])
            if at and "name" not in word.classes:
                before = re.sub(r"(?i)\b(my|our) $", "the ", before)
            text = f"{before}{noun}{text[word.end :]}"
    return text[start:]


def is_a_relative(span: Sequence[Word]) -> bool:
    """ "My sister" is how the speaker picks someone out, and says nothing of what they are like."""
    return bool(_RELATIVE.fullmatch(" ".join(word.text for word in span)))


def _owns(following: Sequence[Word]) -> bool:
    """Whether a noun phrase begins here, as in "her old bag" and unlike "her on the sofa"."""
    phrase = takewhile(lambda word: not _is_grammar(word), following)
    return any(word.classes & _NOUNS or word.tag for word in islice(phrase, 3))


def _means_a_person(word: Word, following: Sequence[Word]) -> bool:
    """A name does only where it owns something. A baby monitor is no baby."""
    after = following[0] if following else None
    if "name" in word.classes and "label" not in word.classes:
        return after is not None and after.text == "'s"
    compound = after and after.tag == word.tag != "" and "thing" in after.classes
    described = "label" in word.classes or word.text in ("person", "people")
    return described and not compound


def _describes(word: Word, person: Word) -> bool:
    same_phrase = word.tag == person.tag != "" and not word.classes & {"thing", "action"}
    return not _is_grammar(word) and (same_phrase or bool(word.classes & {"label", "trait"}))


def _is_grammar(word: Word) -> bool:
    closed = word.text in nouns.DETERMINERS or word.text in nouns.PREPOSITIONS
    return closed or word.text in ("and", "or", "'s", ",", "?")


def is_told_of(reading: Reading, last: Query | None) -> bool:
    """Whether a statement says of a person what the robot would not say itself, or not keep."""
    subject, value = reading.span("subject"), reading.value
    if last and last.attribute == "personal" and value and not subject:
        return True
    if reading.likeliest() == "fact":
        return bool(subject) and bool(values.head(subject).classes & {"person", "name"})
    described = [word for word in reading.words if word not in value]
    if value and any("person" in a.classes and "part" in b.classes for a, b in pairwise(described)):
        return True
    told = {"action", "position", "thing", "number"}
    telling = any("trait" in word.classes for word in value[:1])
    return (
        is_person(subject) and bool(value) and (telling or not any(w.classes & told for w in value))
    )


def is_person(span: Sequence[Word]) -> bool:
    words = [word for word in span if word.text != "'s"]
    name = nouns.concept(" ".join(word.text for word in words))
    if name in ontology.current().known and name != PERSON and len(words) > 1:  # a vacuum cleaner
        return False
    return bool(words) and "person" in values.head(words).classes


def is_prying(reading: Reading) -> bool:
    """Whether a question asks more about a person than the robot tells."""
    attribute, subject, owner = reading.attribute, reading.span("subject"), reading.span("owner")
    if attribute == "personal":
        return True
    of_a_thing = not is_person(owner) and any("thing" in word.classes for word in owner)
    if not of_a_thing and any(map(_is_part, reading.spans("subject", "ground"))):
        return attribute not in ("holding", "wearing")
    if is_person(subject):
        head = values.head(subject)
        anyone = nouns.same_thing(head.text, PERSON)  # to be a visitor takes no judgement
        judged = attribute in ("presence", "count") and _is_label(head) and not anyone
        before = [word for word in reading.words if word.start < head.start][-1:]
        given = is_a_relative([*before, head]) or [word.text for word in before] == ["the"]
        judged &= attribute == "count" or not given  # it says "someone"
        # "Is he wearing women's clothes?" and "Is she limping?" have the form of what is told.
        rest = [word for word in reading.words if word.tag in ("", "value")]
        implied = any(
            word.classes & {"label", "trait"} and "thing" not in word.classes for word in rest
        )
        return (
            judged or attribute not in TOLD or (implied and attribute in ("activity", "involving"))
        )
    # "Is that a nurse?"
    of_no_thing = not any("thing" in word.classes for word in subject)
    return (
        attribute == "state"
        and of_no_thing
        and any(_is_label(word) and not word.tag for word in reading.words)
    )


def tactful_answer(query: Query, answer: Reading) -> str | None:
    """The answer as the robot may give it, or None if it says too much about a person."""
    about_a_person = query.subject in ("person", "people")
    # A state or "other" gets this far only if it asks what the person is doing.
    told = query.attribute in {*TOLD, "state", "other"}
    if query.attribute == "personal" or (about_a_person and not told):
        return None
    if query.attribute == "text":
        return answer.text
    words = answer.words
    if is_person(words) and not values.is_position(words) and "action" not in words[0].classes:
        return "people" if nouns.is_plural(values.head(words).text) else "person"
    if about_a_person:
        wanted = "identity" if query.attribute == "other" else query.attribute
        owned = any(_is_label(word) and after.text == "'s" for word, after in pairwise(words))
        new = query.attribute == "other" and all(w.classes <= {"action"} for w in words)  # tennis
        fitting = new or values.fits(wanted, words)
        if owned or values.head(words).classes & {"part", "trait"} or not fitting:
            return None
    elif _is_part(words) and query.attribute == "identity":
        return None
    return reworded(answer)


def _is_label(word: Word) -> bool:
    return "label" in word.classes


def _is_part(span: Sequence[Word]) -> bool:
    """Whether it names a part of the body or a fact of a life, as "skin color" and "age" do."""
    words = [word for word in span if word.text not in ("color", "colour")]
    return bool(words) and "part" in values.head(words).classes
