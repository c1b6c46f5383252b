"""What nouns are: which mean the same, which are kinds of another, and which hold other things.

It is all read from `vocabulary.yaml`. An embedding cannot say: "cat" lies as close to "dog" as
"bag" does to "backpack".
"""

from __future__ import annotations

from selftalk_ros.models.vocabulary import Vocabulary, default_vocabulary


class Ontology:
    def __init__(self, vocabulary: Vocabulary) -> None:
        lines = vocabulary.lines

        def words(*sections: str) -> frozenset[str]:
            return frozenset(word for each in sections for line in lines[each] for word in line)

        self.vocabulary = vocabulary
        self.tops, self.seats = words("tops"), words("seats")
        self.supports = {
            **dict.fromkeys(words("tops", "seats", "surfaces"), "on"),
            **dict.fromkeys(words("containers"), "in"),
        }
        """By label, where a thing is that rests on it: "on" or "in"."""
        self.displays, self.panes = words("displays"), words("panes")
        self.carriers = words("displays", "carriers")
        self.uncountable, self.plural = words("uncountable"), words("plural")
        self.activities = vocabulary.activities
        self.opposites = {state: others for state, *others in lines["opposites"]}
        self.states = words("opposites")
        self.synonyms = {name: line[0] for line in lines["synonyms"] for name in line}
        """Each name with the one that stands for it."""
        self.kinds: dict[str, list[str]] = {}
        for line in lines["kinds"]:
            kind, *members = (self.synonyms.get(name, name) for name in line)
            self.kinds.setdefault(kind, []).extend(members)
        self.known = words("synonyms", "kinds")
        """The names that are taken whole: a hot dog is no dog."""
        self.nouns = self.known.union(vocabulary.names)

    def includes(self, kind: str, name: str) -> bool:
        """Whether `name` is `kind`, or a kind of it. Both stand for their synonyms."""
        found, seen = {kind}, set[str]()
        while name not in found and (found := found - seen):
            seen |= found
            found = {member for each in found for member in self.kinds.get(each, ())}
        return bool(found)


_current: Ontology | None = None


def current() -> Ontology:
    """That of the preset which this process runs, or else the default's."""
    return _current or use(default_vocabulary())


def use(vocabulary: Vocabulary) -> Ontology:
    global _current
    if _current is None or _current.vocabulary is not vocabulary:
        _current = Ontology(vocabulary)
    return _current
