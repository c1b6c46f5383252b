"""Makes labelled sentences from `templates/`. Its `phrases.txt` has the notation."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from selftalk_ros.language import nouns
from selftalk_ros.language.understanding.tagger import ASKING, split

FOLDER = Path(__file__).with_name("templates")
TEMPLATES = ("questions.txt", "lessons.txt", "others.txt")
# How often a sentence gets each of the things that speakers, typists and Whisper add or leave out.
OPENED, CLOSED, WITHOUT_COMMAS, WITHOUT_APOSTROPHES = 0.14, 0.06, 0.35, 0.05
QUESTION_MARK = {**dict.fromkeys(ASKING, 0.5), "help": 0.4, "foreign": 0.4, "request": 0.3}
QUESTION_MARK |= dict.fromkeys(("open", "sure", "why", "repeat", "watches", "banter"), 0.5)
STRAY_QUESTION_MARK, LED_IN = 0.02, 0.06
# "orange" is a colour as well as a thing, wherever it stands.
SHARED_CLASSES = frozenset(["thing", "color", "material", "state", "action"])

_PIECE = re.compile(r"<[^>]+>|\{\S+ |[(|)}]|[^<{(|)}]+")


@dataclass(frozen=True)
class Example:
    words: tuple[str, ...]
    act: str
    attribute: str
    tags: tuple[str | None, ...]
    classes: tuple[frozenset[str] | None, ...]
    """Both are None for a word of which they are not known."""


@dataclass(frozen=True)
class _Run:
    text: str
    tag: str | None = None
    classes: frozenset[str] = frozenset()


def sections(name: str) -> Iterator[tuple[str, list[str]]]:
    """Each [heading] of a file, with the lines under it."""
    text = re.sub(r"(?m)^#.*", "", (FOLDER / name).read_text(encoding="utf-8"))
    for heading, body in re.findall(r"(?m)^\[(.+)\]\n([^[]*)", text):
        yield heading, [line for line in body.splitlines() if line]


class Grammar:
    def __init__(self) -> None:
        self._phrases = dict(sections("phrases.txt"))
        self._lists: dict[str, list[_Run]] = {}
        shared: dict[str, frozenset[str]] = defaultdict(frozenset)
        for heading, lines in sections("words.txt"):
            name, _, classes = heading.partition(":")
            entries = [entry.strip() for entry in " ".join(lines).split(",")]
            self._lists[name] = [_Run(each, None, frozenset(classes.split())) for each in entries]
            for each in entries:
                shared[each] |= SHARED_CLASSES.intersection(classes.split())
        for runs in self._lists.values():
            runs[:] = [
                replace(run, classes=run.classes | shared[run.text])
                if run.classes & SHARED_CLASSES
                else run
                for run in runs
            ]
        listed = {run.text.lower() for runs in self._lists.values() for run in runs if run.classes}
        self._listed = listed | set(map(nouns.plural, listed))

    def word(self, name: str, chance: random.Random) -> str:
        """One of a list's words."""
        return chance.choice(self._lists[name]).text

    def example(self, template: str, act: str, attribute: str, chance: random.Random) -> Example:
        opening = "<before> " * (chance.random() < OPENED)
        if act in ASKING and chance.random() < LED_IN:
            opening = "<lead-in> "
        closing = "<after>" * (chance.random() < CLOSED)
        mark = "?" * (chance.random() < QUESTION_MARK.get(act, STRAY_QUESTION_MARK))
        runs = self._expand(f"{opening}{template}{closing}{mark}", chance)
        for marks, share in (("[,.]", WITHOUT_COMMAS), ("'", WITHOUT_APOSTROPHES)):
            if chance.random() < share:
                runs = [replace(run, text=re.sub(marks, "", run.text)) for run in runs]
        by_letter = [run for run in runs for _ in run.text]
        words = [(word, by_letter[at]) for word, at, _ in split("".join(r.text for r in runs))]
        return Example(
            tuple(word for word, _ in words),
            act,
            attribute,
            tuple(run.tag or "" for _, run in words),
            tuple(
                None if not run.classes and word in self._listed else run.classes
                for word, run in words
            ),
        )

    def _expand(self, template: str, chance: random.Random) -> list[_Run]:
        return self._choice(iter(_PIECE.findall(template)), chance)

    def _choice(self, pieces: Iterator[str], chance: random.Random) -> list[_Run]:
        """Reads up to the closing bracket, and gives one of the alternatives before it."""
        options: list[list[_Run]] = [[]]
        for piece in pieces:
            if piece in ")}":
                break
            if piece == "|":
                options.append([])
            elif piece == "(":
                options[-1] += self._choice(pieces, chance)
            elif piece[0] == "{":
                options[-1] += [_marked(run, piece[1:-1]) for run in self._choice(pieces, chance)]
            elif piece[0] == "<":
                options[-1] += self._named(piece[1:-1], chance)
            else:
                options[-1].append(_Run(piece))
        return chance.choice(options)

    def _named(self, name: str, chance: random.Random) -> list[_Run]:
        if name in self._lists:
            return [chance.choice(self._lists[name])]
        if name in self._phrases:
            return self._expand(chance.choice(self._phrases[name]), chance)
        if name.endswith("+s"):
            [run] = self._named(name.removesuffix("+s"), chance)
            return [replace(run, text=nouns.plural(run.text))]
        if not name.startswith("a "):
            raise KeyError(f"No phrase or word list is called <{name}>.")
        runs = self._named(name.removeprefix("a "), chance)
        text = "".join(run.text for run in runs)
        return [_Run(nouns.with_article(text).removesuffix(text), tag=""), *runs]


def _marked(run: _Run, mark: str) -> _Run:
    if mark.startswith("+"):
        return replace(run, classes=frozenset([mark[1:]]))
    return replace(run, tag=mark) if run.tag is None else run


def from_templates(seed: int = 0, scale: float = 1.0) -> list[Example]:
    """Each template has its own stream of chance, so that editing one changes no other."""
    grammar = Grammar()
    made = []
    for heading, templates in (each for name in TEMPLATES for each in sections(name)):
        act, *attribute, count = heading.split()
        for number, template in enumerate(templates):
            chance = random.Random(f"{seed} {template} {templates[:number].count(template)}")
            for _ in range(max(1, round(int(count) * scale))):
                made.append(grammar.example(template, act, "".join(attribute), chance))
    return made
