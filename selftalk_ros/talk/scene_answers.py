"""The answers that the scene's things and their boxes give, with no model call."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.geometry import projection
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.perception import relations
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.parameters import NAMING
from selftalk_ros.talk.parameters import LISTING
from selftalk_ros.talk.references import called

SIDES = {"left of": "left", "right of": "right"}


@dataclass(frozen=True)
class Finding:
    value: str
    found: tuple[Thing, ...] = ()
    """The things that the value names."""
    probability: float = 1.0
    """That those are there."""
    where: str = ""
    lessons: tuple[int, ...] = ()
    """That gave a name in `where`."""
    named: tuple[str, ...] = ()
    """The value as a list of things."""


def salience(thing: Thing) -> float:
    """How much a person there would notice it, from 0 to about 1.5."""
    size = math.sqrt(thing.area) if thing.box else 0.2
    size = size + 0.1 if thing.detected else size / 2  # a rough box is mostly too large
    return size + 0.3 * (thing.label == PERSON or bool(thing.name))


def main_things(scene: Scene) -> list[Thing]:
    """The most salient of each kind. A hand is all that shows of a person, and no thing."""
    kinds: dict[str, Thing] = {}
    for thing in sorted(scene.things, key=salience, reverse=True):
        if thing.confidence >= LISTING.clearly and thing.label != HAND:
            kinds.setdefault(thing.label, thing)
    return list(kinds.values())


def things_called(phrase: str, scene: Scene, thing_id: int = 0) -> tuple[Thing, ...]:
    """Of the things that a phrase may mean, the kind that it fits best; the most salient first."""
    if known := tuple(each for each in scene.things if each.id == thing_id):
        return known
    if not phrase or nouns.is_abstract(phrase):
        return ()
    things = called(phrase, scene.things)
    names = {n for t in [t for t in things if t.detected] or things for n in (t.label, t.name)}
    name = nouns.best_match(phrase, sorted(names - {""}))
    meant = (each for each in things if name in (each.label, each.name))
    return tuple(sorted(meant, key=salience, reverse=True))


def from_scene(query: Query, scene: Scene) -> Finding | None:
    """None where the boxes do not settle it, and the answerer must look."""
    finder = _FINDERS.get(query.attribute)
    said = [each for each in (query.subject, query.ground) if each and not nouns.is_abstract(each)]
    # The boxes know nothing of "the red mug", "the largest object" or a third thing.
    described = nouns.is_abstract(query.subject) and " " in query.subject
    if not finder or described or query.says_more:
        return None
    meant = [things_called(each, scene, query.thing * (each == said[0])) for each in said]
    if not all(meant) or not (query.thing or all(map(_is_plainly, said, meant))):
        return None
    return finder(query, scene)


def needs_a_second_opinion(query: Query) -> bool:
    """The glance easily gets wrong how many things there are, what is where, and the room."""
    if query.attribute == "place":
        return not query.own  # its own question opens a view, which must not wait
    return query.attribute == "count" or (query.attribute == "identity" and bool(query.relation))


def seen_clearly(phrase: str, scene: Scene) -> float:
    """The confidence of the thing that the phrase names, in whatever words, if that is clear."""
    things = things_called(phrase, scene)
    chance = max(t.confidence for t in things) if things and _is_plainly(phrase, things) else 0.0
    return chance if chance >= LISTING.clearly else 0.0


def _is_plainly(phrase: str, things: Sequence[Thing]) -> bool:
    words = set(nouns.canonical(phrase).split()) - set(nouns.concept(phrase).split())
    return words <= {*things[0].label.split(), *things[0].name.split()}


def _subjects(query: Query, scene: Scene) -> tuple[Thing, ...]:
    return things_called(query.subject, scene, query.thing)


def _listing(things: Iterable[Thing], limits: tuple[int, float] = LISTING.named) -> Finding | None:
    """The most salient kinds, as far as they can be vouched for together."""
    kinds: dict[str, list[Thing]] = {}
    for thing in sorted(things, key=salience, reverse=True):
        kinds.setdefault(phrasing.called(thing), []).append(thing)
    chances = {name: max(each.confidence for each in kind) for name, kind in kinds.items()}
    most, least = limits
    names: list[str] = []
    for name in kinds:
        if len(names) < most and math.prod(map(chances.__getitem__, [*names, name])) >= least:
            names.append(name)
    names = names or sorted(kinds, key=chances.__getitem__)[-1:]
    if not names:
        return None
    named = tuple(_counted(name, kinds[name]) for name in names)
    return Finding(
        ", ".join(named),
        tuple(thing for name in names for thing in kinds[name]),
        math.prod(chances[name] for name in names),
        named=named,
    )


def _counted(name: str, things: Sequence[Thing]) -> str:
    """A number is easily wrong, and a plural is not."""
    chances = [each.confidence for each in things if each.detected]
    several = sum(each >= LISTING.likely for each in chances) > 1 or len(chances) >= LISTING.many
    return nouns.plural(name) if several else name


def _description(query: Query, scene: Scene) -> Finding | None:
    in_a_room = not query.ground or nouns.is_room(query.ground)
    if not in_a_room:
        return _identity(query, scene)
    return _listing(scene.things) if query.own else _listing(scene.things, LISTING.described)


def _identity(query: Query, scene: Scene) -> Finding | None:
    if query.subject and not query.relation and query.thing:
        return _listing(_subjects(query, scene))
    if query.subject and not nouns.is_abstract(query.subject):
        return None
    if not query.ground:
        side = SIDES.get(query.relation)
        there = (each for each in scene.things if relations.side_of(each) == side)
        return _listing(there)
    grounds = things_called(query.ground, scene, query.thing * (not query.subject))
    # Boxes that touch are too often far apart, so "next to" is left to the answerer.
    if not grounds or query.relation not in ("on", "in"):
        return None
    label = grounds[0].label
    related = {t: None for each in grounds for t in relations.related(scene, query.relation, each)}
    listing = _listing(each for each in related if each.label != label)
    chance = max(each.confidence for each in grounds)
    return listing and replace(listing, probability=listing.probability * chance)


def _kinds(query: Query, scene: Scene) -> Finding | None:
    """ "What appliances can you see?"."""
    kind = nouns.concept(query.subject)
    things = [each for each in called(kind, scene.things) if nouns.concept(each.label) != kind]
    several = nouns.is_plural(query.subject) and not (query.own or query.ground)
    return _listing(things, LISTING.described) if several else None


def _room(query: Query, scene: Scene) -> Finding | None:
    if query.presumed or not nouns.is_room(scene.room):
        return None
    return Finding(scene.room, probability=NAMING.room, named=(scene.room,))


def _presence(query: Query, scene: Scene) -> Finding | None:
    if query.ground or not (things := _subjects(query, scene)):
        return None
    thing = max(things, key=lambda each: each.confidence)
    if not (place := _place_of(thing, scene)):
        return Finding("yes", probability=thing.confidence)
    return Finding("yes", (), thing.confidence, place.value, place.found[0].lessons)


def _count(query: Query, scene: Scene) -> Finding | None:
    things = _subjects(query, scene)
    # "fruit" may be more than the apples that were boxed.
    if query.ground or not things or nouns.concept(query.subject) != nouns.concept(things[0].label):
        return None
    number, exact = relations.count(scene, things[0].label)
    chances = [
        each.confidence for each in things if each.confidence >= LISTING.clearly and each.detected
    ]
    exact &= len(chances) == number
    if len(chances) < (2 if exact else LISTING.many):
        return None
    return Finding(f"{'' if exact else 'at least '}{len(chances)}", probability=min(chances))


def _location(query: Query, scene: Scene) -> Finding | None:
    things = _subjects(query, scene)
    places = [_place_of(each, scene) for each in things]
    if places and places[0] and len({each and each.value for each in places}) == 1:
        return places[0]
    # A side answers "where", and not "what is it lying on" or "which room is it in".
    single = len(things) == 1 and things[0].detected and "where" in query.text.lower()
    side = relations.side_of(things[0]) if single else ""
    return Finding(f"on the {side}", (), things[0].confidence) if side in SIDES.values() else None


def _place_of(thing: Thing, scene: Scene) -> Finding | None:
    if not (resting := relations.ground_of(thing, scene)):
        return None
    relation, ground = resting
    chance = thing.confidence * ground.confidence
    return Finding(f"{relation} {phrasing.the(ground)}", (ground,), chance)


def _distance(query: Query, scene: Scene) -> Finding | None:
    for thing in _subjects(query, scene):
        if thing.box and (metres := projection.distance(thing.box, scene.frame.geometry)):
            return Finding(f"about {metres:.1f} metres", probability=thing.confidence)
    return None


_FINDERS: dict[str, Callable[[Query, Scene], Finding | None]] = {
    "description": _description,
    "identity": _identity,
    "kind": _kinds,
    "place": _room,
    "presence": _presence,
    "count": _count,
    "location": _location,
    "distance": _distance,
}
