"""Reads the natural sentences of `sentences/`, and varies them. Its README has the notation."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.tables import read_text
from selftalk_ros.core.text import one_line
from selftalk_ros.language import nouns
from selftalk_ros.language.understanding import tagger
from training.understanding.grammar import Example, Grammar

FOLDER = Path(__file__).with_name("sentences")
# How often a sentence loses its punctuation or apostrophes, and a marked thing or name is another.
WITHOUT_PUNCTUATION, WITHOUT_APOSTROPHES, SWAPPED = 0.4, 0.1, 0.3
WITH_AN_ASIDE, ASIDE = 0.12, 8  # how often it gets a remark beside it, of at most so many words
MARKED = (*tagger.ASKING, *tagger.TEACHING, "watch", "unwatch")

_MARK = re.compile(r"\{(\w+)(?::(\w+))? ([^{}]+)\}")
_QUOTED = re.compile(r'^"((?:[^"]|"")*)"$')
_ALSO = {"label": {"person"}}


@dataclass(frozen=True)
class Sentence:
    act: str
    attribute: str
    marked: str

    @property
    def text(self) -> str:
        return _MARK.sub(r"\3", self.marked)


def labelled_lines(file: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, label and sentence, as typed or as a spreadsheet quotes them."""
    for number, line in enumerate(read_text(file).splitlines(), 1):
        cells = (_QUOTED.sub(lambda it: it[1].replace('""', '"'), e) for e in line.split("\t"))
        label, sentence, *_ = *map(one_line, cells), ""
        if label or sentence:
            yield number, label.lower(), sentence


def read_sentences(files: Sequence[Path] = ()) -> Iterator[Sentence]:
    """By default, all of the project's."""
    for file in files or sorted(FOLDER.glob("*.tsv")):
        for number, label, marked in labelled_lines(file):
            act, _, attribute = label.partition(" ")
            known = act in tagger.ACTS and attribute in ("", *tagger.ATTRIBUTES)
            for role, kind, _ in _MARK.findall(marked):
                known &= role in tagger.TAGS and kind in ("", *tagger.CLASSES)
            if known and marked:
                yield Sentence(act, attribute, marked)
            else:
                raise SelfTalkError(
                    f"{file}, line {number}: it needs a label of {FOLDER / 'README.md'}, a tab "
                    "and a sentence, with only the marks that are listed there."
                )


def with_asides(sentences: Sequence[Sentence], chance: random.Random) -> Iterator[Sentence]:
    """People chat as they ask, so some get a remark that changes nothing before or after them."""
    remarks = (each.text.rstrip(".!?") for each in sentences if each.act == "unknown")
    asides = [each for each in remarks if len(each.split()) <= ASIDE]
    for each in sentences:
        if asides and len(each.text.split()) > 3 and chance.random() < WITH_AN_ASIDE:
            aside, ended = chance.choice(asides), each.marked + "." * (each.marked[-1] not in ".!?")
            each = replace(each, marked=chance.choice([f"{aside}. {ended}", f"{ended} {aside}"]))
        yield each


def example(sentence: Sentence, grammar: Grammar, chance: random.Random) -> Example:
    """The sentence as someone else might have said or typed it."""
    dropped = "".join(
        marks
        for marks, share in ((",.;:!?", WITHOUT_PUNCTUATION), ("'’", WITHOUT_APOSTROPHES))
        if chance.random() < share
    )
    tagged = sentence.act in MARKED and sentence.attribute != "personal"
    tagged &= (sentence.act, sentence.attribute) != ("watch", "other")
    text, parts = "", []
    pieces = _MARK.split(sentence.marked)
    for plain, role, kind, words in zip(*[iter([*pieces, "", "", ""])] * 4, strict=True):
        text += plain.translate(dict.fromkeys(map(ord, dropped)))
        if kind in ("thing", "name") and role != "owner" and chance.random() < SWAPPED:
            other = grammar.word("thing" if kind == "thing" else "forename", chance)
            words = nouns.plural(other) if nouns.is_plural(words) and kind == "thing" else other
        parts.append((range(len(text), len(text) + len(words)), role, kind))
        text += words
    found = tagger.split(text)
    tags: list[str | None] = [""] * len(found) if tagged else [None] * len(found)
    classes: list[frozenset[str] | None] = [None] * len(found)
    for letters, role, kind in parts:
        inside = [at for at, (_, start, _) in enumerate(found) if start in letters]
        for at in inside:
            tags[at] = role
        if kind and (main := _main_word([found[at][0] for at in inside], kind)) is not None:
            classes[inside[main]] = frozenset({kind, *_ALSO.get(kind, ())})
    words = tuple(word for word, _, _ in found)
    return Example(words, sentence.act, sentence.attribute, tuple(tags), tuple(classes))


def _main_word(words: list[str], kind: str) -> int | None:
    """The preposition of a place, the verb of an action, or the last word of a plain phrase."""
    if not words or kind in ("position", "action"):
        return 0 if words else None
    if nouns.PREPOSITIONS.intersection(words):
        return None
    return len(words) - 1 - (words[-1] == "'s" and len(words) > 1)
