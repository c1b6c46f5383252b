"""Noun phrases: their number, their article, and whether two of them mean the same thing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from selftalk_ros.language import ontology
from selftalk_ros.language.inflection import ENGLISH
from selftalk_ros.language.numbers import number
from selftalk_ros.language.ontology import Ontology

DETERMINERS = frozenset(
    {"a", "an", "the", "this", "that", "these", "those", "some", "any", "no", "another"}
    | {"my", "your", "his", "her", "their", "its", "our"}
)
PREPOSITIONS = frozenset(
    {"on", "in", "at", "by", "to", "of", "with", "from", "for", "under", "over", "above", "below"}
    | {"behind", "beside", "near", "next", "inside", "outside", "between", "against", "beneath"}
    | {"underneath", "opposite", "around", "across", "along", "among", "atop", "into", "onto"}
)
COLORS = frozenset(
    {"red", "orange", "yellow", "green", "blue", "purple", "pink", "brown"}
    | {"black", "white", "gray", "grey", "silver", "beige", "tan"}
)
_ABSTRACT = frozenset(
    {"object", "item", "thing", "stuff", "one", "something", "anything"}
    | {"area", "part", "place", "corner", "middle", "background", "somewhere", "anywhere"}
)
_CACHED = 50_000


def _split(phrase: str) -> tuple[str, str, str]:
    """ "blue cups of tea" gives "blue ", "cups" and " of tea"."""
    before, of, after = phrase.partition(" of ")
    modifiers, space, noun = before.rpartition(" ")
    return modifiers + space, noun, of + after


def singular(phrase: str) -> str:
    before, noun, after = _split(phrase)
    return before + _singular(noun, ontology.current()) + after


@lru_cache(_CACHED)
def _singular(noun: str, known: Ontology) -> str:
    """inflect takes any final s for a plural's, also that of "cactus" and "lens"."""
    if not re.fullmatch(r"[\w-]{3,}", noun) or noun in known.plural | known.uncountable:
        return noun
    one = ENGLISH.singular_noun(noun) or noun
    if one in known.nouns:
        return one
    return noun if noun.endswith(("us", "is")) or ENGLISH.plural_noun(noun) == f"{noun}es" else one


def plural(phrase: str) -> str:
    """Leaves alone what is plural already or cannot be counted."""
    before, noun, after = _split(phrase)
    uncountable = noun in ontology.current().uncountable and not after
    if uncountable or is_plural(phrase) or not noun[-1:].isalnum():
        return phrase
    return before + ENGLISH.plural_noun(noun) + after


def is_plural(phrase: str) -> bool:
    return singular(phrase) != phrase or _split(phrase)[1] in ontology.current().plural


def be(phrase: str) -> str:
    return "are" if is_plural(phrase) else "is"


def head(phrase: str) -> str:
    """The word that a phrase is about: "cups of tea" and "a blue cup" give "cup"."""
    return singular(_split(phrase)[1])


def is_name(phrase: str) -> bool:
    """Whether it is a proper name, which takes no article: "Felix", but not "TV" or "Lego set"."""
    return phrase.istitle() and not any(map(str.isdigit, phrase))


def with_article(phrase: str) -> str:
    """ "a mug", "an apple", "books", "water", "the lab's backpack", "Felix"."""
    lower = phrase.lower()
    first = next(iter(lower.split()), "")
    counted = first.isalpha() and number(first, vague=False) is not None
    determined = not first or first in DETERMINERS or counted or first.endswith("'s")
    if (
        determined
        or is_name(phrase)
        or is_plural(lower)
        or head(lower) in ontology.current().uncountable
    ):
        return phrase
    word = phrase.split()[0]
    spelt = not re.search("[aeiouy]", first)  # an LCD
    return f"{ENGLISH.a(word.upper() if spelt else word).split()[0]} {phrase}"


def items(text: str) -> tuple[str, ...]:
    """The things of a model's or a person's answer: "cup, dinner_plate" names two."""
    return tuple(filter(None, map(str.strip, text.replace("_", " ").split(","))))


def concept(phrase: str) -> str:
    """One name for the phrases that mean the same thing: "red mugs" and "a cup" give "cup"."""
    return parts(phrase)[1]


def canonical(phrase: str) -> str:
    """As `concept`, but what tells one from another is kept: "my red mugs" gives "red cup"."""
    modifiers, name = parts(phrase)
    return " ".join([*modifiers, name])


def is_abstract(phrase: str) -> bool:
    """Whether it could be anything, as "the red object" could."""
    return head(phrase) in _ABSTRACT


def is_room(phrase: str) -> bool:
    return ontology.current().includes("room", concept(phrase))


def same_thing(phrase: str, label: str) -> bool:
    """Whether a person who says `phrase` may mean the thing called `label`.

    "bag" may mean a backpack, but "backpack" does not mean any bag.
    """
    return _closeness(phrase, label) > 0


def fully_names(phrase: str, label: str) -> bool:
    """As `same_thing`, if the label has all of its modifiers: "red mug" does not name any mug."""
    return same_thing(phrase, label) and set(parts(phrase)[0]) <= set(parts(label)[0])


def recalls(phrase: str, said: str) -> bool:
    """As `fully_names`, for what was `said` before, which people shorten when they say it again.

    "The bear" recalls a teddy bear and "the cake" a slice of cake, but "the cat" no cat food.
    """
    known = ontology.current().known
    phrase, said = (
        each if concept(each) in known else each.rpartition(" of ")[2] for each in (phrase, said)
    )
    shortened = any(
        f" {e}".endswith(f" {singular(phrase)}") for e in (singular(said), concept(said))
    )
    compound = concept(phrase) not in known and singular(phrase).endswith(singular(said))
    return bool(phrase and said) and (
        fully_names(phrase, said) or shortened or (compound and " " not in phrase)
    )


def in_place(place: str) -> list[str]:
    """The things of a place: "in the drawer under the bed" has a drawer, and then a bed."""
    runs = groupby(place.split(), lambda word: word in PREPOSITIONS | DETERMINERS)
    return [" ".join(words) for grammar, words in runs if not grammar]


def best_match(phrase: str, labels: Iterable[str]) -> str | None:
    """The label that the phrase most nearly names, if it may mean any."""
    best = max(labels, key=lambda label: _closeness(phrase, label), default=None)
    return best if best is not None and same_thing(phrase, best) else None


def parts(phrase: str) -> tuple[tuple[str, ...], str]:
    """The modifiers, and the longest name at the phrase's end that the ontology has."""
    return _parts(phrase, ontology.current())


@lru_cache(_CACHED)
def _parts(phrase: str, known: Ontology) -> tuple[tuple[str, ...], str]:
    phrase = phrase.lower().replace("_", " ").replace("grey", "gray").rpartition("'s ")[2]
    words = tuple(word for word in phrase.split() if word not in DETERMINERS)
    if "of" in words[1:] and " ".join(words) not in known.known:  # glasses of wine are counted
        words = tuple(singular(" ".join(words[: words.index("of", 1)])).split())
    for start in range(len(words)):
        ending = " ".join(words[start:])
        for name in (ending, singular(ending)):
            if name in known.known:
                return words[:start], known.synonyms.get(name, name)
    return words[:-1], singular(words[-1]) if words else ""


def _closeness(phrase: str, label: str) -> int:
    (said, wanted), (written, name) = parts(phrase), parts(label)
    if not wanted or not ontology.current().includes(wanted, name):
        return 0
    mine, theirs = set(said) - COLORS, set(written) - COLORS
    if mine and theirs and mine.isdisjoint(theirs):  # a coffee table is no dining table
        return 0
    alike = (wanted == name) + (head(phrase.lower()) == head(label.lower()))
    return 1 + 2 * alike + len(set(said) & set(written)) + (said == written)
