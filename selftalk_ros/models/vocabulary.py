"""A preset's `vocabulary.yaml`: the nouns that the robot can name unasked, and how they relate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import yaml

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.tables import read_text
from selftalk_ros.core.text import one_line

FORMAT = 1
FILE_NAME = "vocabulary.yaml"
DEFAULT = Path(__file__).parents[1] / "presets" / "default" / FILE_NAME
NAMING = ("movable", "fixed", "background", "rooms")
RELATING = (
    *("alike", "tops", "seats", "surfaces", "containers", "displays", "carriers", "panes"),
    *("synonyms", "kinds", "opposites", "uncountable", "plural", "activities", "postures"),
)
ON_FLOOR = "lying on the floor"
MOST_NAMES = 5000

Line = tuple[str, ...]


@dataclass(frozen=True)
class Noun:
    section: str
    names: tuple[str, ...]
    """Its label, and then other names for it."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    nouns: Mapping[str, Noun]
    """By label."""
    lines: Mapping[str, Sequence[Line]]
    """Those of each section in `RELATING`. `language/ontology.py` gives them their meaning."""

    @property
    def groups(self) -> Sequence[Line]:
        """Labels that might be given to one and the same thing."""
        return self.lines["alike"]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Of things, as against rooms and backgrounds."""
        return self._labels("movable", "fixed")

    @cached_property
    def rooms(self) -> tuple[str, ...]:
        return self._labels("rooms")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """All of them, noun by noun."""
        return tuple(name for noun in self.nouns.values() for name in noun.names)

    @cached_property
    def activities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(line[0] for line in self.lines["activities"]))

    @cached_property
    def doings(self) -> dict[str, Line]:
        """Each activity and posture, and `ON_FLOOR`, with its wordings for the embedder."""
        lying = ON_FLOOR, "who has fallen on the floor"
        lines = *self.lines["activities"], *self.lines["postures"], lying
        return {line[0]: tuple(f"person {each}" for each in line) for line in lines}

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """All that the embedder is given: the names first, and the wordings of `ON_FLOOR` last."""
        return *self.names, *(each for line in self.doings.values() for each in line)

    def label_of(self, name: str) -> str | None:
        """The label of the thing that has this name, also as a regular plural."""
        name = _tidy(name)
        forms = name, name.removesuffix("s"), name.removesuffix("es")
        return next((self._by_name[form] for form in forms if form in self._by_name), None)

    def alike(self, label: str) -> set[str]:
        """The label, and those that share a group with it."""
        return {label}.union(*(group for group in self.groups if label in group))

    def movable(self, label: str) -> bool:
        """A thing that only the detector knows is taken to be."""
        return label not in self.nouns or self.nouns[label].section == "movable"

    @cached_property
    def _by_name(self) -> dict[str, str]:
        others = {name: label for label in self.labels for name in self.nouns[label].names}
        return others | {label: label for label in self.labels}

    def _labels(self, *sections: str) -> tuple[str, ...]:
        return tuple(label for label, noun in self.nouns.items() if noun.section in sections)


@cache
def default_vocabulary() -> Vocabulary:
    return _vocabulary(DEFAULT, Vocabulary({}, dict.fromkeys(RELATING, ())))


def read_vocabulary(file: Path) -> Vocabulary:
    default = default_vocabulary()
    return default if file.resolve() == DEFAULT.resolve() else _vocabulary(file, default)


def _vocabulary(file: Path, default: Vocabulary) -> Vocabulary:
    sections, extends = _sections(file)
    nouns = dict(default.nouns) if extends else {}
    lines = {name: [*default.lines[name], *sections.get(name, ())] for name in RELATING}
    if not extends:
        lines["alike"] = sections.get("alike", [])
    for section, names in ((s, line) for s in sections if s in NAMING for line in sections[s]):
        nouns[names[0]] = Noun(section, names)
        if default.nouns and names[0] not in default.nouns:  # a user's own noun
            lines["synonyms"] += [names] * (len(names) > 1)
            lines["kinds"] += [("room", names[0])] * (section == "rooms")
    lines["alike"] = [tuple(label for label in line if label in nouns) for line in lines["alike"]]
    # A name that has been given a line of its own no longer stands for another noun.
    vocabulary = Vocabulary(
        {
            label: Noun(noun.section, (label, *(n for n in noun.names if n not in nouns)))
            for label, noun in nouns.items()
        },
        lines,
    )
    if not vocabulary.labels or len(vocabulary.phrases) > MOST_NAMES:
        raise ModelError(
            f"{file} must name at least one thing, and hold {MOST_NAMES} names at most."
        )
    return vocabulary


def _sections(file: Path) -> tuple[dict[str, list[Line]], bool]:
    """The file's lines by section, and whether it extends the default."""
    try:
        text = read_text(file)
        document = yaml.load(text, yaml.CBaseLoader)  # all text: "no" is no boolean
    except yaml.YAMLError as error:
        raise ModelError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(document, dict):
        raise ModelError(f"{file} needs a section, such as `movable:`, with a list of nouns.")
    document = {_tidy(section): lines for section, lines in document.items()}
    if (tree := yaml.compose(text, yaml.CBaseLoader)) and len(tree.value) > len(document):
        raise ModelError(f"{file} has a section twice. Join the two.")
    if (version := document.pop("format", str(FORMAT))) != str(FORMAT):
        raise ModelError(f"{file} has format {version}, and this release reads format {FORMAT}.")
    if (base := document.pop("extends", None)) and _tidy(str(base)) != "default":
        raise ModelError(f"{file}: only `default` can be extended, not {base!r}.")
    sections = {}
    for section, lines in document.items():
        if section not in (known := (*NAMING, *RELATING)):
            raise ModelError(f"{file} has no section {section!r}, only {', '.join(known)}.")
        if lines and not (isinstance(lines, list) and all(isinstance(it, str) for it in lines)):
            raise ModelError(f"{file}: each line of {section} looks like `- label, other name`.")
        split = (tuple(filter(None, map(_tidy, line.split(",")))) for line in lines)
        sections[section] = list(filter(None, split))
    return sections, bool(base)


def _tidy(name: str) -> str:
    return one_line(name.lower().replace("_", " "))
