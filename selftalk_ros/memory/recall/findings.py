"""What the map and the lessons hold for each kind of question about the past."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from selftalk_ros.core import recollection as found
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.query import Certainty, Fact, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns
from selftalk_ros.language.phrasing.replies import NO_SEARCH
from selftalk_ros.language.understanding import key
from selftalk_ros.language.understanding.questions import AUXILIARIES
from selftalk_ros.memory.clock import age, local
from selftalk_ros.memory.map.floor import bearing
from selftalk_ros.memory.map.records import MappedEvent, MappedThing
from selftalk_ros.memory.map.snapshot import placement
from selftalk_ros.memory.mentions import DETAILS
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.memory.recall import happenings
from selftalk_ros.memory.recall.search import SAME, Search

_WHEREABOUTS = ("presence", "time", "location", "distance", "place")
_OF_EVERYTHING = ("description", "identity", "presence", "count", "place")


@dataclass(frozen=True)
class Result:
    findings: tuple[found.Finding, ...]
    certainty: Certainty
    records: Sequence[MappedThing | MappedEvent] = ()
    """Those that it was read from."""
    taught: Fact | None = None

    def after(self, finding: found.Finding, certainty: Certainty) -> Result:
        return replace(self, findings=(finding, *self.findings), certainty=certainty)


def find(search: Search) -> Result:
    query = search.query
    if query.subject and nouns.same_thing(PERSON, query.subject):
        return _people(search)
    if query.attribute == "change":
        return _changes(search)
    if nouns.is_room(room := query.subject or query.ground):
        within = replace(search, query=replace(query, subject="", relation="in", ground=room))
        things = list(within.at_the_ground)
        if things and query.attribute == "time":
            return Result((found.Dated(age(things[0].last.time_ns)),), "unsure", things[:1])
        if things and query.subject:
            return _contents(within)
        if query.attribute == "time" and not (query.subject and search.found):
            return Result((found.Lacking("room"),), "absent")
    if query.subject:
        return _thing(search)
    if query.ground or query.attribute in _OF_EVERYTHING:
        return _contents(search)
    raise SelfTalkError(NO_SEARCH)


def _thing(search: Search) -> Result:
    query, things = search.query, list(search.found)
    if told := _taught(search):
        return told
    if query.attribute == "count" and (counted := _count(search)):
        return counted
    kinds = _seen_best([e for e in things if search.found[e] == SAME and search.is_there(e)])
    if query.attribute in ("identity", "kind") and len({each.label for each in kinds}) > 1:
        return Result((_listed(kinds),), "unsure", things)
    if query.attribute in DETAILS and (detail := _detail(search)):
        return detail
    seen = _whereabouts(search)
    if query.attribute in (*_WHEREABOUTS, *_OF_EVERYTHING, "kind") or not things:
        return seen
    return seen.after(found.Lacking("detail"), "unknown")


def _taught(search: Search) -> Result | None:
    """Every question of a thing's whereabouts gets the place that a person gave."""
    query, things = search.query, list(search.found)
    if query.attribute in _WHEREABOUTS and not (query.ground and search.taught(query)):
        query = replace(query, attribute="location", relation="", ground="")
    if not (fact := search.taught(query)):
        return None
    if not fact.value:
        return Result((found.Lacking("detail"),), "unknown", things, fact)
    lesson = search.lessons.standing[fact.lessons[0]]
    told = found.Told(lesson, age(lesson.time_ns))
    finding = told if query.attribute == lesson.query.attribute == "location" else fact
    return Result((finding,), "sure", things, fact)


def _whereabouts(search: Search) -> Result:
    query, things = search.query, list(search.found)
    if not things:
        return Result((found.Lacking("thing"),), "absent")
    thing, events = things[0], [*map(search.map.happened, search.events(things[:1])[:1])]
    where, seen = search.where(thing), age(thing.last.time_ns)
    if not thing.present:
        gone = found.Happened("gone", thing.as_thing(), where, seen, False, False, True)
        return Result(tuple(events or [gone]), "unsure", things)
    # What was only talked of, the map's other frames did not bear out.
    sure = thing.sure and (not thing.said or all(each.said for each in search.map.things))
    now, way = search.map.latest, None
    if now and now.pose and now.space and thing.last.pose and now.space == thing.last.space:
        way = bearing(now.pose, thing.position or thing.last.pose.position, now.space.up)
    there = search.is_there(thing)
    finding = found.Seen(
        *(thing.as_thing(), where, seen, age(thing.first_ns), sure),
        fit="closest" if search.found[thing] < SAME else "same" if there else "elsewhere",
        bearing=way,
        in_view=thing.id in search.in_view,
    )
    sure &= finding.fit == "same" and query.attribute in _WHEREABOUTS
    sure &= not query.ground or query.relation in ("on", "in", "near")
    if query.attribute == "time" and events:  # it may have asked when that happened
        return Result((finding, *events), "unsure", things)
    if query.attribute not in ("presence", "time"):
        landmark = placement(thing, search.map.get)[1]
        known = way if query.attribute == "distance" else where != found.Whereabouts()
        alone = sum(e.present and not e.said and search.found[e] == SAME for e in things) <= 1
        sure &= bool(known) and alone and (not landmark or landmark.sure)
    return Result((finding,), "sure" if sure else "unsure", things)


def _count(search: Search) -> Result | None:
    """Never sure: some will have been missed, and two that look the same may be taken for one."""
    kind = [each for each in search.of_its_kind if search.is_there(each) and not each.said]
    if not (things := [each for each in kind if search.found[each] == search.found[kind[0]]]):
        return None
    count = sum(each.present for each in things) or len(things)
    noun = search.query.subject if search.found[things[0]] == SAME else things[0].label
    return Result((found.Counted(noun, count, count > PARAMETERS.exact),), "unsure", things)


def _detail(search: Search) -> Result | None:
    """As it was said or, for a colour, as it was measured, which is better than a guess."""
    attribute, things = search.query.attribute, search.of_its_kind
    alone = sum(not each.said for each in things) <= 1
    said = next((e for e in things if attribute in e.details and search.found[e] == SAME), None)
    sure = bool(said and alone and attribute not in said.doubted)
    if not sure and attribute == "color" and things and (thing := things[0]).color:
        where = found.Whereabouts() if alone else search.where(thing)
        looked = found.Detail(thing.color, "measured", thing.as_thing(), where)
        return Result((looked,), "unsure", things)
    if not said:
        return None
    certainty: Certainty = "sure" if sure else "unsure"
    detail = found.Detail(said.details[attribute], "sure" if sure else "unsure")
    return Result((detail,), certainty, [said])


def _contents(search: Search) -> Result:
    """What was at a place, or anywhere. A list is never sure: it may lack one, or have a stray."""
    if search.query.ground and (told := search.taught(search.query)) and told.value:
        return Result((told,), "sure", (), told)
    if search.query.ground:
        things = _seen_best(list(search.at_the_ground))
        things = [each for each in things if each.present] or things
    else:
        things = search.lately(_seen_best(search.map.remembered))
    if not things:
        return Result((found.Lacking("contents"),), "absent")
    when, listed = things[0].last.time_ns, _listed(things)
    old = (age(when) or 0) > PARAMETERS.lately or when not in search.map.span
    return Result((listed, found.Dated(age(when))) if old else (listed,), "unsure", things)


def _seen_best(things: Sequence[MappedThing]) -> list[MappedThing]:
    """What perception or a person established or, failing that, one mention of each noun."""
    mentioned: dict[str, MappedThing] = {}
    for each in things:
        if each.said and not nouns.is_room(each.label):
            mentioned.setdefault(nouns.concept(each.name or each.label), each)
    if all(each.said for each in things):
        return list(mentioned.values())
    return [each for each in things if each.name or not each.said]


def _listed(things: Sequence[MappedThing]) -> found.Listed:
    """Named things come first, and then the kinds that were seen best."""
    kinds: dict[str, list[MappedThing]] = {}
    for each in sorted(things, key=lambda e: (bool(e.name), e.belief), reverse=True):
        kinds.setdefault(each.name or each.label, []).append(each)
    counted = tuple(
        (kind[0].as_thing(), len(kind) if len(kind) <= PARAMETERS.exact else None)
        for kind in list(kinds.values())[: PARAMETERS.most_kinds]
    )
    return found.Listed(counted, len(counted) < len(kinds))


def _people(search: Search) -> Result:
    query, events = search.query, [e for e in reversed(search.map.events) if e.label == PERSON]
    if room := query.ground * nouns.is_room(query.ground):
        events = [each for each in events if nouns.same_thing(room, each.room)]
    if query.attribute == "action" and (busy := [each for each in events if each.activity]):
        return _story(search, search.lately(busy))
    if words := _deed(query):
        if not (done := [e for e in events if happenings.means(words, e.kind, e.activity)]):
            return Result((found.Lacking("deed"),), "unsure")
        return _story(search, search.lately(done))
    if query.attribute == "change" and events:
        return _story(search, search.lately(events))
    events = [each for each in events if each.kind != "distress"]  # which it heard, and did not see
    if query.attribute in ("action", "holding", "wearing") and (detail := _detail(search)):
        return detail
    if events:
        came = [each for each in search.lately(events) if each.kind == "appeared"] or events[:1]
        sure = query.attribute in ("presence", "time") and query.ground == room
        visited = found.Visited(events[0].room, age(events[0].last.time_ns), len(came))
        return Result((visited,), "sure" if sure else "unsure", came)
    if not room and (handled := [e for e in reversed(search.map.events) if e.by_person]):
        return Result((found.Lacking("face"), search.map.happened(handled[0])), "unsure", handled)
    if not room and search.found:  # it has only talked of someone
        return _whereabouts(search)
    return Result((found.Lacking("person"),), "absent")


def _changes(search: Search) -> Result:
    query = search.query
    events = _of_the_subject(search) if query.subject else _of_everything(search)
    if not events and query.subject:
        seen = _whereabouts(search)
        return seen.after(found.Lacking("change"), "unsure") if seen.records else seen
    if not events:
        return Result((found.Lacking("change"),), "unsure")
    if query.subject:
        return Result(tuple(map(search.map.happened, events)), "sure", events)
    return _story(search, events)


def _story(search: Search, events: list[MappedEvent]) -> Result:
    """Of events that have the latest first."""
    episodes = happenings.episodes(events[::-1])
    told: list[found.Finding] = [
        found.Episode(tuple(map(search.map.happened, each)), local(each[0].last.time_ns))
        for each in happenings.weightiest(episodes)
    ]
    if untold := len(episodes) - len(told):
        told.append(found.Lacking("change", untold))
    return Result(tuple(told), "sure" if len(events) == 1 else "unsure", events)


def _deed(query: Query) -> str:
    """What "Did anyone vacuum today?" asks whether they did."""
    if query.attribute not in ("state", "other"):
        return ""
    left_out = {*query.period.split(), *AUXILIARIES, "been", "you", "see"}
    words = [
        each
        for each in key(query)[4:]
        if each not in left_out and not nouns.same_thing(each, PERSON)
    ]
    return " ".join(
        [*words, *[query.relation, query.ground] * (not nouns.is_room(query.ground))]
    ).strip()


def _of_the_subject(search: Search) -> list[MappedEvent]:
    """What last took it from its place, and the latest that has happened to it since."""
    events = search.events(set(search.of_its_kind))
    if not (went := next((each for each in events if each.kind != "appeared"), None)):
        return events[:1]
    latest = next(each for each in events if each.object_id == went.object_id)
    return [went] if latest is went else [went, latest]


def _of_everything(search: Search) -> list[MappedEvent]:
    """What people did, and the latest event of each thing."""
    events = search.map.events[::-1]
    if ground := search.query.ground:
        itself = replace(search, query=replace(search.query, subject=ground, ground=""))
        there = search.events({*itself.of_its_kind, *search.at_the_ground})
        events = [each for each in events if each in there or nouns.same_thing(ground, each.room)]
    latest: dict[int, MappedEvent] = {}
    for each in search.lately(events):
        latest.setdefault(each.object_id or each.id, each)
    return list(latest.values())
