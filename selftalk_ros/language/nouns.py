"""Noun phrases: their number, their article, and whether two of them mean the same thing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from selftalk_ros.language import thesaurus


def _words(text: str) -> list[str]:
    return text.split()


_NUMBERS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
)
_OTHER_NUMBERS = {"none": 0, "no": 0, "single": 1, "couple": 2, "pair": 2, "dozen": 12}
DETERMINERS = frozenset(
    _words("a an the this that these those my your his her their its our some any no another")
)
COLORS = frozenset(
    _words("red orange yellow green blue purple pink brown black white gray grey silver beige tan")
)
_UNCOUNTED = frozenset(
    _words(
        """water coffee cocoa tea milk juice wine beer food fruit bread soap luggage clothing
        bedding furniture art artwork trash garbage rubbish grass snow sand sky laundry equipment
        hair sunlight toothpaste shampoo fur rice pasta cereal wallpaper writing text smoke fire
        dirt clutter junk rain paint linen silverware cutlery lighting flooring broccoli cheese
        butter sugar salt soup meat money mail ice wood metal plastic leather fabric paper cardboard
        concrete steel nothing something everything someone nobody"""
    )
)
_ONLY_PLURAL = frozenset(
    _words("scissors pants trousers jeans shorts clothes stairs sunglasses headphones pliers")
)
_ABSTRACT = frozenset(_words("object item thing stuff one something anything area part place"))
_PLURALS = {
    "person": "people",
    "man": "men",
    "woman": "women",
    "child": "children",
    "foot": "feet",
    "tooth": "teeth",
    "goose": "geese",
    "mouse": "mice",
    "cactus": "cacti",
    "sheep": "sheep",
    "fish": "fish",
    "knife": "knives",
    **{word: f"{word[:-1]}ves" for word in _words("shelf bookshelf leaf loaf scarf half calf")},
    **{word: f"{word}es" for word in _words("bus lens canvas gas tomato potato mango")},
    **{word: f"{word}s" for word in _words("ski taxi menu tie pie cookie movie hoodie beanie")},
}
_SINGULARS = {many: one for one, many in _PLURALS.items()}


def _split(phrase: str) -> tuple[str, str, str]:
    """ "blue cups of tea" gives "blue ", "cups" and " of tea"."""
    before, of, after = phrase.partition(" of ")
    modifiers, space, noun = before.rpartition(" ")
    return modifiers + space, noun, of + after


def singular(phrase: str) -> str:
    before, noun, after = _split(phrase)
    if noun in _SINGULARS:
        noun = _SINGULARS[noun]
    elif noun in _PLURALS or noun in _ONLY_PLURAL or noun.endswith(("ss", "us", "is", "'s")):
        pass
    elif noun.endswith("ies"):
        noun = f"{noun[:-3]}y"
    elif len(noun) > 2:
        noun = (
            noun[:-2] if noun.endswith(("sses", "shes", "ches", "xes")) else noun.removesuffix("s")
        )
    return before + noun + after


def plural(phrase: str) -> str:
    """Leaves alone what is plural already or cannot be counted."""
    before, noun, after = _split(phrase)
    if is_plural(phrase) or (noun in _UNCOUNTED and not after):
        return phrase
    if noun in _PLURALS:
        noun = _PLURALS[noun]
    elif re.search("[^aeiou]y$", noun):
        noun = f"{noun[:-1]}ies"
    else:
        noun += "es" if noun.endswith(("s", "sh", "ch", "x")) else "s"
    return before + noun + after


def is_plural(phrase: str) -> bool:
    return singular(phrase) != phrase or _split(phrase)[1] in _ONLY_PLURAL


def head(phrase: str) -> str:
    """The word that a phrase is about: "cups of tea" and "a blue cup" give "cup"."""
    return singular(_split(phrase)[1])


def with_article(phrase: str) -> str:
    """ "a mug", "an apple", "books", "water", "the lab's backpack"."""
    lower = phrase.lower()
    first = lower.partition(" ")[0]
    determined = not first or first in DETERMINERS or first in _NUMBERS or first.endswith("'s")
    if determined or is_plural(lower) or head(lower) in _UNCOUNTED:
        return phrase
    vowel = re.match(
        r"(?!uni|u[^aeiou][aeiou]|usb|eu|one)[aeiou8]|hour|x-|[lh][cd][dm]|led\b", lower
    )
    return f"{'an' if vowel else 'a'} {phrase}"


def number_word(count: int) -> str:
    return _NUMBERS[count] if 0 <= count < len(_NUMBERS) else str(count)


def number(text: str) -> int | None:
    """The one number in "three", "3 chairs" or "a couple"."""
    known = {word: count for count, word in enumerate(_NUMBERS)} | _OTHER_NUMBERS
    words = re.findall(r"\w+", text.lower())
    found = [known[w] if w in known else int(w) for w in words if w in known or w.isdecimal()]
    return found[0] if len(found) == 1 else None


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
    return thesaurus.includes("room", concept(phrase))


def same_thing(phrase: str, label: str) -> bool:
    """Whether a person who says `phrase` may mean the thing called `label`.

    "bag" may mean a backpack, but "backpack" does not mean any bag.
    """
    return _closeness(phrase, label) > 0


def best_match(phrase: str, labels: Iterable[str]) -> str | None:
    """The label that the phrase most nearly names, if it may mean any."""
    best = max(labels, key=lambda label: _closeness(phrase, label), default=None)
    return best if best is not None and same_thing(phrase, best) else None


@lru_cache(maxsize=50_000)
def parts(phrase: str) -> tuple[tuple[str, ...], str]:
    """The modifiers, and the longest name at the phrase's end that the thesaurus has."""
    phrase = phrase.lower().replace("_", " ").replace("grey", "gray").rpartition("'s ")[2]
    words = tuple(word for word in phrase.split() if word not in DETERMINERS)
    if " ".join(words) not in thesaurus.KNOWN:
        words = tuple(" ".join(words).partition(" of ")[0].split())
    for start in range(len(words)):
        ending = " ".join(words[start:])
        for name in (ending, singular(ending)):
            if name in thesaurus.KNOWN:
                return words[:start], thesaurus.SYNONYMS.get(name, name)
    return words[:-1], singular(words[-1]) if words else ""


def _closeness(phrase: str, label: str) -> int:
    (said, wanted), (written, name) = parts(phrase), parts(label)
    if not wanted or not thesaurus.includes(wanted, name):
        return 0
    mine, theirs = set(said) - COLORS, set(written) - COLORS
    if mine and theirs and mine.isdisjoint(theirs):  # a coffee table is no dining table
        return 0
    alike = (wanted == name) + (head(phrase.lower()) == head(label.lower()))
    return 1 + 2 * alike + len(set(said) & set(written)) + (said == written)
