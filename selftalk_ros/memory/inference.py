"""What follows from one lesson for a question in other words."""

from __future__ import annotations

import re

from selftalk_ros.core.query import IT, NOTHING, Lesson, Query
from selftalk_ros.language import nouns, numbers, ontology
from selftalk_ros.language.understanding import key, load_parser
from selftalk_ros.language.understanding.questions import takes_yes_or_no, words_of

QUALITIES = ("color", "material", "kind", "text")
"""These, and its name, stay true of a thing wherever it is."""
_NAMING = ("identity", "kind")


def answer(lesson: Lesson, query: Query, same_thing: bool) -> str | None:
    """None if nothing follows. `same_thing` says that the map takes both to be about one thing."""
    mine, theirs = (e.lower().removeprefix("the ") for e in (query.owner, lesson.query.owner))
    another = mine and theirs and mine != theirs and {mine, theirs} != {"my", "our"}
    if lesson.kind == "absence" or (another and not same_thing):
        return None
    taught = lesson.query
    repeated = lesson.kind != "name" and key(query) == key(taught)
    about = same_thing or repeated or _has_subject(lesson, query)
    if query.attribute == "owner" and lesson.kind == "name":
        return _owner(lesson.owner, query) if about and lesson.owner else None
    if repeated and lesson.value in ("", "yes", "no"):
        return lesson.value
    if about and name_in(lesson) and query.thing and query.attribute == "presence":
        return None if query.past or query.ground else "yes"  # Is Felix here?
    if takes_yes_or_no(query) or "or" in asked_words(query):
        bears = lesson.value and (about or _is_at_its_place(lesson, query))
        if (said := _verdict(lesson, query) if bears else None) or query.attribute != "identity":
            return said
    if query.attribute == "location" and taught.attribute in _NAMING and taught.relation:
        sought = taught.ground and not query.ground and nouns.recalls(query.subject, lesson.value)
        return f"{taught.relation} the {taught.ground}" if sought else None
    relates = query.relation or query.text.rstrip("? ").rpartition(" ")[2] in nouns.PREPOSITIONS
    if about and query.attribute == "identity" and query.subject and not relates:
        return _name(lesson, query)
    if about and lesson.missing and lesson.value == "no" and query.attribute == "count":
        return "0"
    return lesson.value if repeated or _asks_the_same(lesson, query, about) else None


def replaces(lesson: Lesson, noun: str, query: Query) -> bool:
    """Whether the lesson says what is there in place of that, where the query looks."""
    ground = lesson.query.ground
    there = not (query.ground and ground) or nouns.same_thing(query.ground, ground)
    named = lesson.value and lesson.query.attribute in (*_NAMING, "holding", "place", "other")
    return bool(there and named) and nouns.concept(noun) in map(nouns.concept, lesson.mistaken)


def name_in(lesson: Lesson) -> str:
    """What it calls its thing, if anything. An answer can do that too."""
    query = lesson.query
    member = query.attribute == "kind" and nouns.same_thing(query.subject, lesson.value)
    return lesson.value if member or query.attribute == "identity" else lesson.instead


def lasts(lesson: Lesson) -> bool:
    return lesson.query.attribute in ("identity", *QUALITIES)


def asked_words(query: Query) -> tuple[str, ...]:
    """What a question that takes yes or no asks of its subject: "blue", or "red or blue"."""
    if query.attribute not in ("state", "other", "hidden"):
        return ()
    return tuple(each for each in key(query)[4:] if each not in ("was", "were"))


def _has_subject(lesson: Lesson, query: Query) -> bool:
    """Whether the question's words may mean what the lesson is about."""
    placed = lesson.query.attribute == "location"
    alike = sum(nouns.same_thing(lesson.subject, each.label) for each in lesson.things)
    # Where there is only one, to say where it is picks out no other.
    only = lasts(lesson) and alike <= 1 and not lesson.query.ground and not takes_yes_or_no(query)
    if query.ground and not (placed or only or _same_ground(lesson, query)):
        return False
    if query.subject == IT:
        return lasts(lesson)
    subject = query.subject
    if takes_yes_or_no(query):  # Is there a blue bike? Are there two lamps?
        subject = nouns.concept(subject)
    said = [lesson.subject, name_in(lesson)]
    if lesson.query.attribute == "kind" and not lesson.subject:  # What instrument is that?
        said += words_of(lesson.query.text)
    narrower = alike == 1 and nouns.same_thing(lesson.subject, subject)  # the bag is a handbag
    return narrower or any(
        nouns.recalls(e, each) for e in (subject, query.subject) for each in said
    )


def _same_ground(lesson: Lesson, query: Query) -> bool:
    mine, theirs = query.ground, lesson.query.ground
    return nouns.same_thing(mine, theirs) or nouns.recalls(mine, theirs)


def _is_at_its_place(lesson: Lesson, query: Query) -> bool:
    """Whether the question is about the place of which the lesson says what is there."""
    taught = lesson.query
    if taught.attribute not in (*_NAMING, "place"):
        return False
    if taught.attribute == query.attribute == "place":
        return True
    looks = set(query.subject.split()[:-1] * nouns.is_abstract(query.subject))
    if looks and looks <= set(taught.subject.split()):  # the big metal thing
        return True
    if takes_yes_or_no(query) and not query.ground:  # Is that broccoli? Is the jug empty?
        said = words_of(" ".join([lesson.value, *lesson.mistaken]))
        meant = query.subject in ("", IT) or not set(query.subject.split()).isdisjoint(said)
        return (meant and _points(query)) or nouns.recalls(query.subject, taught.ground)
    return query.relation in (taught.relation, "") and _same_ground(lesson, query)


def _points(query: Query) -> bool:
    return bool(re.match(r"(?i)\w+ (it|this|that|these|those|they)\b", query.text))


def _asks_the_same(lesson: Lesson, query: Query, about: bool) -> bool:
    """Whether a question that takes no yes or no asks for what the lesson gives."""
    taught = lesson.query
    named = (query.subject, query.ground, *taught.presumed)
    more = any(not nouns.best_match(each, named) for each in query.presumed)
    more |= query.doubtful and not query.past
    if query.attribute in _NAMING and _is_at_its_place(lesson, query):
        return bool(lesson.value) and not more
    if not about or (more and query.attribute == "count"):
        return False
    if query.attribute == "kind" and name_in(lesson):
        return not (lesson.owner or nouns.is_name(lesson.value))
    if query.attribute == "other":  # its words say what it asks
        return taught.attribute == "other" and _gist(query) == _gist(taught)
    return query.attribute == taught.attribute and query.attribute not in ("identity", "hidden")


def _gist(query: Query) -> set[str]:
    return set(asked_words(query)) - nouns.PREPOSITIONS - {"what", "which"}


def _owner(owner: str, query: Query) -> str:
    if not takes_yes_or_no(query):
        return owner
    who = words_of(owner.removesuffix("'s"))[-1]  # Aunt Rosa's is Rosa's
    ways = ("my", "our", "mine", "ours", "me", "us")
    if not set(words_of(f"{query.text} {query.owner}")).isdisjoint(ways if who in ways else [who]):
        return "yes"
    # "My sister" may be Rosa, but Anna is not.
    distinct = all(e == "my" or nouns.is_name(e.removesuffix("'s")) for e in (owner, query.owner))
    return "no" if distinct or query.owner == "my" else owner


def _name(lesson: Lesson, query: Query) -> str | None:
    name = name_in(lesson)
    asked = nouns.is_name(name) and name.lower() in query.text.lower()  # Who is Felix?
    return f"the {lesson.subject}" if asked else name or None


def _verdict(lesson: Lesson, query: Query) -> str | None:
    """Yes if the question names what was taught, and no if it names what that rules out."""
    taught = lesson.query
    if taught.attribute == "location":
        if not query.ground:
            return lesson.value if query.attribute == "location" else None
        places = map(nouns.concept, (*nouns.in_place(lesson.value), *words_of(lesson.value)))
        return "yes" if nouns.concept(query.ground) in places else "no"
    there = query.relation in (taught.relation, "") and _same_ground(lesson, query)
    if query.ground and query.attribute == "presence" and not there:
        return None
    known = words_of(f"{taught.subject} {taught.ground} {lesson.subject} ?")
    predicate = _points(query) and query.text.rstrip("? ").endswith(query.subject)
    known += query.subject.split()[-1:] * (query.attribute != "presence" and not predicate)
    words = [e for e in asked_words(query) or words_of(query.text) if e not in known]
    truths = {word: truth for word in words if (truth := _truth(lesson, word, query)) is not None}
    if not truths or (asked_words(query) and words[-1] not in truths and "or" not in words):
        return None
    if "or" in words:
        state = lesson.value in ("yes", "no")
        return next((e for e in truths if truths[e]), None) if state else lesson.value
    if all(truths.values()):
        return "yes"
    # Whether navy is blue, it leaves to the person.
    vague = taught.attribute == "color" and nouns.COLORS.isdisjoint(lesson.value.split())
    return lesson.value if vague and not set(truths) & set(lesson.mistaken) else "no"


def _truth(lesson: Lesson, word: str, query: Query) -> bool | None:
    """Whether the word is true of the lesson's thing, if the lesson settles that."""
    taught, value = lesson.query, lesson.value
    if word in nouns.DETERMINERS:
        return None
    if value in ("yes", "no"):
        states = asked_words(taught)
        if not (asked_words(query) and states and all(e.endswith("ed") for e in states[:-1])):
            return None  # "open" and "switched on" are states, but not "facing the door"
        for one, others in ontology.current().opposites.items():
            if {word, states[-1]} <= {one, *others}:  # what is not open is closed
                return ((word == one) == (states[-1] == one)) == (value == "yes")
        return value == "yes" if word == states[-1] else None
    if taught.attribute == "count":
        number = numbers.number(word, vague=False)
        return None if number is None else str(number) == value
    said = {*words_of(value), *nouns.canonical(value).split()} - nouns.PREPOSITIONS
    if not said.isdisjoint([word, nouns.concept(word), word.removesuffix("en")]):  # "wooden"
        part = taught.attribute in _NAMING and load_parser().is_a_thing(word)  # a cat, of cat food
        whole = any(nouns.recalls(each, value) for each in (query.subject, *words_of(query.text)))
        return True if whole or not part else None
    if nouns.concept(word) in map(nouns.concept, " ".join(lesson.mistaken).split()):
        return False
    if taught.attribute in ("color", "material", "place"):
        return False if load_parser().fits(taught, word) else None
    if nouns.is_name(value):
        return False if query.attribute == "identity" and f" {word.title()}" in query.text else None
    filled = taught.relation == "in" and value != NOTHING
    return False if filled and (word == "empty" or _is_stuff(word, query)) else None


def _is_stuff(word: str, query: Query) -> bool:
    """What is filled with tea has no wine in it, though it may have a spoon."""
    counted = nouns.is_plural(word) or re.search(r"(?i)\b(an?|my)\b", query.text)
    named = word == query.subject and not query.text.lower().startswith("is the ")
    named |= word in asked_words(query) and load_parser().is_a_thing(word)
    return named and not (counted or nouns.is_abstract(word))
