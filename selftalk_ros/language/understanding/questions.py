"""Turns a tagged question into a `Query`, and says which queries are the same."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import cast

from selftalk_ros.core.query import IT, Attribute, Query
from selftalk_ros.language import nouns, periods
from selftalk_ros.language.parameters import LANGUAGE
from selftalk_ros.language.understanding import people
from selftalk_ros.language.understanding.tagger import RELATIONS, Reading, Word, split

AUXILIARIES = frozenset(["is", "are", "was", "were", "do", "does", "did", "has", "have", "had"])
_OPENERS = AUXILIARIES | {"can", "could", "would", "will"}
_POINTERS = frozenset(["it", "its", "this", "that", "these", "those", "they", "them", "one"])
_POSSESSIVES = {
    **dict.fromkeys(["i", "me", "my", "mine"], "my"),
    **dict.fromkeys(["us", "our", "ours"], "our"),
    "your": "your",
}
_PUBLIC = {"activity": "state", "involving": "other"}
# Their text says what their attribute and nouns do not: which state, or which shape. So does that
# of a question with a third thing in it, or a doubtful one.
_OPEN_ENDED = ("state", "hidden", "personal", "other")
_FILLERS = nouns.DETERMINERS | {"is", "are", "'s", "still", "now", "please", ",", "?"}


def noun(span: Sequence[Word]) -> str:
    """A noun phrase as a query has it."""
    if not span:
        return ""
    if all(word.text in _POINTERS for word in span):
        return IT
    if people.is_person(span):
        many = nouns.is_plural(" ".join(word.text for word in span if word.text != "'s"))
        return "people" if many else "person"
    owners = [at for at, word in enumerate(span[:-1]) if word.text == "'s"]
    if owners and any(word.classes & {"person", "name"} for word in span[: owners[-1]]):
        span = span[owners[-1] + 1 :]
    words = [word.text for word in span if word.text not in nouns.DETERMINERS | {",", "?"}]
    return " ".join(words[: -1 if words and words[-1] in nouns.PREPOSITIONS else None])


def owner(reading: Reading) -> str:
    """ "my", "Anna's" or "the lab's", whether it was said so or as "of the lab"."""
    span = [word for word in reading.span("owner") if word.text != "'s"]
    if len(span) == 1 and span[0].text in _POSSESSIVES:
        return _POSSESSIVES[span[0].text]
    if noun(span) in ("", IT):
        return ""
    before = [word.text for word in reading.words if word.start < span[0].start][-1:]
    if len(span) == 1 and "label" in span[0].classes and nouns.DETERMINERS.isdisjoint(before):
        return f"{span[0].text.title()}'s"  # with no article, "Grandma" is a name
    bare = span[:1] == reading.span("owner") and not people.is_person(span)
    if (
        bare
        and (nouns.PREPOSITIONS | nouns.DETERMINERS).isdisjoint(before)
        and span[0].text.endswith("s")
    ):
        return f"{span[0].text[:-1].title()}'s"  # "it is sams" has lost its apostrophe
    if any("label" in word.classes for word in span):  # my grandson Oliver
        span = [word for word in span if word.classes == {"name"}][-1:] or span
    if people.is_person(span) and not people.is_a_relative(span):
        return "the person's"
    said = people.reworded(reading, reading.span("owner") if len(span) > 1 else span)
    said = said.lower() if span[0].text in nouns.DETERMINERS else said
    return said.removesuffix("'s") + "'s"


def query(reading: Reading, past: bool) -> Query:
    period = periods.find(reading.text) if past else ""
    grounds, clause = reading.spans("ground"), _asking_clause(reading)
    subjects = sorted(reading.spans("subject"), key=lambda span: noun(span) == IT)
    subject, ground = (noun(each[0]) if each else "" for each in (subjects, grounds))
    if past and not (subject or ground) and reading.attribute == "time":
        subject = noun([word for word in reading.words if "room" in word.classes])
    of_someone = any(word.classes & {"person", "name", "part", "trait"} for word in reading.words)
    if reading.attribute == "personal" and not (of_someone or reading.words[0].text == "who"):
        reading = replace(reading, attribute="other")
        subject = subject or IT  # which may yet turn out to be a person
    if reading.attribute == "other" and _asks_what_is_done(reading):
        reading = replace(reading, attribute="involving")
    if people.is_prying(reading):
        return personal(reading)
    attribute, doubtful = reading.attribute, _is_doubtful(replace(reading, words=clause))
    attribute = "other" if doubtful and attribute == "description" else attribute
    if any(word.text == "or" for word in clause) and not past:  # which takes no yes or no
        attribute = {"activity": "action", "state": "other"}.get(attribute, attribute)
    if attribute == "presence" and subject and not (past or ground) and _names_more(clause):
        attribute = "state"  # that there are flowers is no yes to "Are the flowers tulips?"
    pointing = any(word.text in ("this", "that") for word in clause)
    if pointing and not ground and " " not in subject and nouns.is_abstract(subject):
        subject = IT  # What is this thing?
    if attribute in people.DOINGS and any(word.text == "they" for word in reading.span("subject")):
        subject = "people"
    # "What color is the dog's collar?" needs a dog, but "the lab's backpack" needs no lab.
    having = [word for word in reading.span("owner") if word.classes & {"thing", "person"}]
    unseen = owner(reading) in ("", *_POSSESSIVES.values()) or attribute in ("location", "owner")
    seen = not (unseen or people.is_a_relative(reading.span("owner")))
    text = people.reworded(reading, None if clause == reading.words else clause)
    presumed = [
        noun([word for word in having if word.text != "'s"]) if seen else "",
        "" if attribute in ("presence", "count") else subject,
        *map(noun, [*grounds, *reading.spans("other")]),
    ]
    return Query(
        text=text if clause == reading.words else f"{text.rstrip('?')}?",
        attribute=cast(Attribute, _PUBLIC.get(attribute, attribute)),
        subject=subject,
        relation=relation(reading),
        ground=ground,
        presumed=tuple(
            dict.fromkeys(
                each for each in presumed if each not in ("", IT) and not nouns.is_abstract(each)
            )
        ),
        owner=owner(reading),
        past=past and attribute != "hidden",
        period=period,
        doubtful=doubtful,
    )


def personal(reading: Reading) -> Query:
    """What is told of someone has no subject, and so is declined whether or not they are there."""
    asks = opens_a_question(reading.words[0]) or reading.words[-1].text == "?"
    return Query(people.reworded(reading), "personal", "person" * asks)


def followed_up(reading: Reading, last: Query) -> str | None:
    """The text of the last question with the noun of "and the chair?", if it has room for it."""
    if not reading.spans("subject", "ground"):  # And now?
        return last.text
    ground = noun(reading.span("ground"))
    if ground and last.attribute == "identity":
        return f"What {'was' if last.past else 'is'} {relation(reading)} the {ground}?"
    new = ground or noun(reading.span("subject"))
    old = last.ground if ground else last.subject or last.ground
    text = re.sub(rf"(?i)\b{re.escape(old)}\b", new, last.text, count=1)
    return text if old and new and text != last.text else None


def words_of(text: str) -> list[str]:
    return [word for word, _, _ in split(text)]


def takes_yes_or_no(query: Query) -> bool:
    """The tagger files "Are there two lamps?" under `count`, and "Is it mine?" under `owner`."""
    inverted = not (AUXILIARIES.isdisjoint(words_of(query.text)[:1]) or asks_which(query.text))
    return inverted or query.attribute in ("presence", "state")


def key(query: Query) -> tuple[str, ...]:
    """Equal for two wordings of one question. Whose thing it is, and the tense, do not count."""
    attribute, subject = query.attribute, nouns.canonical(query.subject)
    if attribute == "identity" and (subject == IT or nouns.is_abstract(subject)):
        subject = subject.rpartition(" ")[0]  # "the object on the bed" is "what is on the bed"
    rest = []
    nounless = attribute in ("identity", "kind", "location") and not (query.subject or query.ground)
    if attribute in _OPEN_ENDED or query.says_more or nounless:
        named = f"{query.subject} {query.relation} {query.ground} {query.owner}"
        known = _FILLERS | set(words_of(named))
        rest = [word for word in words_of(query.text) if word not in known]
    return attribute, subject, query.relation, nouns.canonical(query.ground), *rest


def opens_a_question(word: Word) -> bool:
    return word.text in _OPENERS or asks_which(word.text)


def asks_which(text: str) -> bool:
    """Whether it has a word such as "what" or "how"."""
    return bool(re.search(r"(?i)\b(wh(at|o|om|ose|ich|ere|en|y)|how)s?\b", text))


def _asking_clause(reading: Reading) -> list[Word]:
    """The question without the chat around it, which would mislead the answerer."""
    words = reading.words
    tagged = [at for at, word in enumerate(words) if word.tag]
    starts = [0, *(at + 1 for at, word in enumerate(words[:-1]) if word.text == ",")]
    if not (telling := sorted([*tagged, *(at for at in starts if opens_a_question(words[at]))])):
        return words
    start = max(at for at in starts if at <= telling[0])
    start = next((at for at in range(start, telling[0]) if opens_a_question(words[at])), start)
    stops = (at - 1 for at in starts[1:] if reading.said(words[at - 1 : at]) != ",")
    return words[start : next((at for at in stops if at > telling[-1]), None)]


def _asks_what_is_done(reading: Reading) -> bool:
    """As in "What game are they playing?", where what is asked for is the object of a doing."""
    doing = any(
        a.tag == "subject" and "person" in a.classes and b.text.endswith("ing")
        for a, b in pairwise(reading.words)
    )
    clear = reading.clarity >= LANGUAGE.clear  # or it may be personal: "What pills is he taking?"
    return doing and clear and reading.words[0].text in ("what", "which")


def _names_more(clause: Sequence[Word]) -> bool:
    """Whether a thing with no part of its own is said of "the" subject."""
    definite = any(a.text == "the" and b.tag == "subject" for a, b in pairwise(clause))
    last = next(word for word in reversed(clause) if word.text != "?")
    return definite and not last.tag and "thing" in last.classes


def _is_doubtful(reading: Reading) -> bool:
    """A noun was left out, as in "What's on the person's head?", or a count is of only some."""
    narrowed = any(word.classes - {"number", "person"} for word in reading.words if not word.tag)
    if reading.attribute == "count" and (narrowed or len(reading.spans("subject")) > 1):
        return True  # How many chairs are broken?
    unclear = reading.clarity < LANGUAGE.clear  # else "the colour of" has been understood
    return any(
        (before.text == "the" and unclear) or (before.text in ("'s", "his", "her") and before.tag)
        for before, word in pairwise(reading.words)
        if not word.tag
    )


def relation(reading: Reading) -> str:
    """The last one before the ground: "on the left side of the bed" is not "on"."""
    ground = reading.span("ground")
    before = [
        word.tag or word.text
        for word in reading.words
        if (word.tag or word.text) in RELATIONS
        and (word.start < ground[0].start if ground else word.tag)
    ]
    if not before or not (ground or before[-1] in ("left", "right")):
        return ""
    return RELATIONS[before[-1]]
