"""What follows from one lesson for a question in other words."""

from __future__ import annotations

from selftalk_ros.core.query import IT, Lesson, Query
from selftalk_ros.language import nouns, numbers, ontology
from selftalk_ros.language.understanding import key, load_parser
from selftalk_ros.language.understanding.questions import takes_yes_or_no, words_of

QUALITIES = ("color", "material", "kind", "text")
"""These, and its name, stay true of a thing wherever it is."""
_NAMING = ("identity", "kind")
_POINTING = [["it"], ["this"], ["that"], ["these"], ["those"]]


def answer(lesson: Lesson, query: Query, same_thing: bool) -> str | None:
    """None if nothing follows. `same_thing` says that the map takes both to be about one thing."""
    mine, theirs = (e.lower().removeprefix("the ") for e in (query.owner, lesson.query.owner))
    another = mine and theirs and mine != theirs and {mine, theirs} != {"my", "our"}
    if lesson.kind == "absence" or (another and not same_thing):
        return None
    rules = (_owner, _name, _place, _count, _state, _quality, _same_words, _contents)
    if lesson.kind != "name" and key(query) == key(lesson.query):
        found = (rule(lesson, query) for rule in (_count, _same_words, _contents))
        return next(filter(None, found), lesson.value)
    if not (same_thing or _has_subject(lesson, query)):
        return _contents(lesson, query)
    return next((said for rule in rules if (said := rule(lesson, query)) is not None), None)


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
    if query.attribute not in ("state", "other", "hidden") or query.ground:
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
    said = (lesson.subject, name_in(lesson))
    return any(nouns.recalls(e, each) for e in (subject, query.subject) for each in said)


def _same_ground(lesson: Lesson, query: Query) -> bool:
    mine, theirs = query.ground, lesson.query.ground
    return nouns.same_thing(mine, theirs) or nouns.recalls(mine, theirs)


def _says_more(lesson: Lesson, query: Query) -> bool:
    """Than the lesson's own question did. "The bed's pillows" are those on the bed."""
    named = (query.subject, query.ground, *lesson.query.presumed)
    new = any(not nouns.best_match(each, named) for each in query.presumed)
    return new or (query.doubtful and not query.past)


def _contents(lesson: Lesson, query: Query) -> str | None:
    """After "What is in the bottle? Ginger ale": "What drink is in it?"."""
    taught = lesson.query
    if not (lesson.value and taught.attribute in (*_NAMING, "place")):
        return None
    there = query.relation in (taught.relation, "") and _same_ground(lesson, query)
    looks = set(query.subject.split()[:-1] * nouns.is_abstract(query.subject))
    there |= bool(looks) and looks <= set(taught.subject.split())  # the big metal thing
    filled = taught.relation == "in" and lesson.value != "nothing"
    if filled and asked_words(query) == ("empty",) and nouns.recalls(query.subject, taught.ground):
        return "no"
    if query.attribute == "location" and not query.ground:
        sought = taught.relation and taught.ground and nouns.recalls(query.subject, lesson.value)
        return f"{taught.relation} the {taught.ground}" if sought else None
    if not takes_yes_or_no(query):
        fits = there and query.attribute in _NAMING and not _says_more(lesson, query)
        return lesson.value if fits else None
    if not (there or (words := words_of(query.text))[1:2] in _POINTING):  # Is that broccoli?
        return None
    if _has(query, lesson.value) or (there and nouns.recalls(query.subject, lesson.value)):
        return "yes"
    if there and filled and _is_another_stuff(query, lesson.value):
        return "no"
    asked = query.subject if there else " ".join(words[2:]).strip(" ?")
    another_room = taught.attribute == "place" and nouns.is_room(asked)
    return "no" if another_room or replaces(lesson, asked, query) else None


def _is_another_stuff(query: Query, value: str) -> bool:
    """What is filled with tea has no wine in it, though it may have a spoon."""
    counted = {"a", "an", "the"} & {
        *words_of(query.text.lower().partition(query.subject or " ")[0])
    }
    if counted or query.owner or nouns.is_abstract(query.subject) or not query.subject:
        return False
    uncountable = ontology.current().uncountable
    stuff = nouns.head(value) in uncountable or nouns.concept(value) not in ontology.current().known
    return stuff and not (nouns.is_plural(query.subject) or nouns.is_plural(value))


def _owner(lesson: Lesson, query: Query) -> str | None:
    owner = lesson.owner if lesson.kind == "name" else ""
    mine = owner in ("my", "our") and not {"my", "our", "mine", "ours", "me"}.isdisjoint(
        words_of(query.text)
    )
    who = owner.rpartition(" ")[2]  # Aunt Rosa's is Rosa's
    named = mine or (who and query.owner.endswith(who)) or _has(query, who.removesuffix("'s"))
    if (
        named
        and takes_yes_or_no(query)
        and query.attribute in ("owner", "state", "hidden", "other")
    ):
        return "yes"
    if not owner or query.attribute != "owner":
        return None
    # "My sister" may be Rosa, but Anna is not.
    distinct = all(e == "my" or nouns.is_name(e.removesuffix("'s")) for e in (owner, query.owner))
    distinct |= query.owner == "my" and owner != "our"
    return "no" if distinct and takes_yes_or_no(query) else owner


def _name(lesson: Lesson, query: Query) -> str | None:
    if not (name := name_in(lesson)):
        return None
    if query.attribute == "identity" and query.subject and not query.relation:
        if nouns.is_name(name) and _has(query, name):  # Is it called Felix? Who is Felix?
            return "yes" if takes_yes_or_no(query) else f"the {lesson.subject}"
        other = nouns.is_name(name) and nouns.is_name(query.text.split()[-1])
        return "no" if other and takes_yes_or_no(query) else name
    if query.attribute == "presence" and query.thing and not (query.past or query.ground):
        return "yes" if nouns.fully_names(query.subject, lesson.subject) else None
    if query.attribute == "kind" and not lesson.owner and not nouns.is_name(name):
        return name
    if not (asked := " ".join(asked_words(query))):
        return None
    if nouns.fully_names(asked, name):
        return "yes"
    return "no" if any(nouns.same_thing(asked, each) for each in lesson.mistaken) else None


def _place(lesson: Lesson, query: Query) -> str | None:
    if lesson.query.attribute != "location" or not lesson.value:
        return None
    if query.ground and takes_yes_or_no(query):
        places = (*nouns.in_place(lesson.value), *words_of(lesson.value))
        return "yes" if nouns.concept(query.ground) in map(nouns.concept, places) else "no"
    return lesson.value if query.attribute == "location" else None


def _count(lesson: Lesson, query: Query) -> str | None:
    if lesson.missing and lesson.value == "no" and query.attribute == "count":
        return "0"
    if lesson.query.attribute != "count" or not lesson.value:
        return None
    if takes_yes_or_no(query) and (asked := numbers.number(query.text, vague=False)) is not None:
        return "yes" if str(asked) == lesson.value else "no"
    return lesson.value if query.attribute == "count" and not _says_more(lesson, query) else None


def _state(lesson: Lesson, query: Query) -> str | None:
    """What is not open is closed."""
    taught, asked = asked_words(lesson.query), asked_words(query)
    if lesson.value not in ("yes", "no") or not asked or not _is_one_state(taught):
        return None
    truths = {taught[-1]: lesson.value == "yes"}
    for one, others in ontology.current().opposites.items():
        if taught[-1] in (one, *others):
            first = (taught[-1] == one) == (lesson.value == "yes")
            truths = {one: first, **dict.fromkeys(others, not first)}
    if "or" in asked:
        return next((each for each in asked if truths.get(each)), None)
    return ("yes" if truths[asked[-1]] else "no") if asked[-1] in truths else None


def _is_one_state(words: tuple[str, ...]) -> bool:
    """ "open" or "switched on", but not "facing the door"."""
    return len(words) == 1 or (len(words) == 2 and words[0].endswith("ed"))


def _quality(lesson: Lesson, query: Query) -> str | None:
    attribute, words = lesson.query.attribute, asked_words(query)
    if query.attribute == attribute and attribute in QUALITIES:
        return lesson.value
    if attribute not in ("color", "material") or not lesson.value:
        return None
    if query.attribute == "presence" and not query.ground:  # Is there a red bike?
        words = nouns.parts(query.subject)[0]
    asked = [nouns.canonical(each) for each in words if load_parser().fits(lesson.query, each)]
    if not asked or "or" in words:
        return lesson.value if asked else None
    said = nouns.canonical(lesson.value).split()
    if any(each.startswith(asked[-1]) or asked[-1].startswith(each) for each in said):
        return "yes"  # also for "wooden" and "wood"
    # Whether navy is blue, it leaves to the person.
    return lesson.value if attribute == "color" and nouns.COLORS.isdisjoint(said) else "no"


def _same_words(lesson: Lesson, query: Query) -> str | None:
    """After "no, they are reading": "Are they reading?"."""
    told = lesson.kind == "answer" and lesson.query.attribute not in ("presence", "state")
    asked = takes_yes_or_no(query) and "or" not in words_of(query.text)
    return "yes" if told and asked and _has(query, lesson.value) else None


def _has(query: Query, phrase: str) -> bool:
    words = set(words_of(phrase)) - nouns.DETERMINERS
    return bool(words) and words <= set(words_of(query.text))
