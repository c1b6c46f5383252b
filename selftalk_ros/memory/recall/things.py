"""Recalls one kind of thing: where and when it was seen, how many there were, and its details."""

from __future__ import annotations

from dataclasses import replace

from selftalk_ros.language import nouns, numbers, owners
from selftalk_ros.memory.clock import ago
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.map.snapshot import definite, indefinite, landmark_of
from selftalk_ros.memory.recall import wording
from selftalk_ros.memory.recall.observations import Recollection, certainty_of, sentence
from selftalk_ros.memory.recall.search import SAME, SAME_KIND, Search, similarity

SECOND_COLOR = 0.5  # of the first one's share
MOST_COMPARED = 100  # things among which another place is looked for

_WHERE = ("location", "distance", "place")
_WHEREABOUTS = ("presence", "time", *_WHERE)
_DETAILS = ("color", "material", "text", "action", "holding", "wearing", "owner", "state", "hidden")


def answer(search: Search) -> Recollection:
    attribute = search.query.attribute
    if attribute == "count":
        return _count(search)
    if attribute in ("identity", "kind") and (listing := _kinds(search)):
        return listing
    if attribute in _DETAILS and (detail := _detail(search)):
        return detail
    seen = _told(search) or whereabouts(search)
    if attribute in _DETAILS and seen.fact.certainty != "absent":
        return search.reply(
            f"I don't remember that. {seen.message}", "", "unknown", seen.observations
        )
    return seen


def whereabouts(search: Search) -> Recollection:
    query, observations = search.query, search.observations
    wanted = nouns.with_article(query.subject)
    if not observations:
        return search.reply(f"I don't remember seeing {wanted}.", "", "absent")
    best = observations[0]
    thing = search.map.get(best.object_id)
    if thing and not thing.present:
        return _gone(search, thing)
    when, sure = ago(best.entry.time_ns), best.entry.exchange.certainty == "sure"
    sure &= bool(thing) or not search.map.records  # the map's other frames did not bear it out
    saw = "I saw" if sure else "I think I saw"
    seen = indefinite(thing) if thing else nouns.with_article(best.thing)
    where, way = (search.map.where(thing), wording.way(thing, search.map)) if thing else ("", "")
    fits = best.similarity == SAME and (search.is_there(thing) if thing else not query.ground)

    message = sentence(saw, seen, where, when)
    if thing and fits and query.attribute in _WHERE and (where or way):
        same = nouns.concept(query.subject) == nouns.concept(best.thing)
        it = "it" if same and not nouns.is_plural(query.subject) else seen
        message = f"{sentence(', '.join(filter(None, [where, way])))} {sentence(saw, it, when)}"
        if other := _elsewhere(search, thing):
            message += f" {sentence('there was another', other)}"
        landmark = landmark_of(thing, search.map.get)
        sure &= not other and (not landmark or certainty_of(landmark) == "sure")
    elif thing and fits and query.attribute == "time" and (first := ago(thing.first_ns)) != when:
        message += f" {sentence('I first saw it', first)}"
    elif best.similarity < SAME:
        message += f" That is the closest to {wanted}."
    elif thing and not fits:
        message = f"Not {query.relation} the {query.ground}, that I remember. {message}"

    if thing and query.attribute in ("presence", "time") and (events := search.events({thing.id})):
        # The question may have been about what happened to it.
        message, sure = f"{message} {sentence(wording.happening(events[0], search.map))}", False

    values = {"presence": "yes" if fits else "no", "time": when, "distance": way}
    value = values.get(query.attribute, where)
    sure &= fits and bool(value) and query.attribute in _WHEREABOUTS
    sure &= not query.ground or query.relation in ("on", "in", "near")
    return search.reply(message, value or when, "sure" if sure else "unsure", observations)


def _kinds(search: Search) -> Recollection | None:
    """ "What furniture was there?", if there were several kinds of it."""
    things = [each for each, score in search.found if score == SAME and search.is_there(each)]
    if len({each.label for each in things}) < 2:
        return None
    listed = wording.inventory(things)
    return search.reply(sentence("I saw", listed), listed, "unsure", search.observations)


def _gone(search: Search, thing: MappedThing) -> Recollection:
    events = search.events({thing.id})
    words = wording.happening(events[0], search.map) if events else f"{definite(thing)} has gone"
    values = {"presence": "yes", "time": ago(thing.last.time_ns)}
    value = values.get(search.query.attribute, "gone")
    return search.reply(sentence(words), value, "unsure", search.observations)


def _elsewhere(search: Search, thing: MappedThing) -> str:
    others = (
        each for each, score in search.found[:MOST_COMPARED] if score == SAME and each.present
    )
    places = (search.map.where(each) for each in others if each.label == thing.label)
    return next((each for each in places if each not in ("", search.map.where(thing))), "")


def _told(search: Search) -> Recollection | None:
    """What a person said of it, unless the robot has seen that very thing since."""
    fact = search.told()
    if not fact or any(each.name and each.last.time_ns > fact.time_ns for each, _ in search.found):
        return None
    message = f"You told me {ago(fact.time_ns)} that {owners.told(fact.lesson)}."
    reply = search.reply(message, owners.turned(fact.lesson.value), "sure", search.observations)
    return replace(reply, fact=replace(reply.fact, source="person"))


def _count(search: Search) -> Recollection:
    """Never sure: some will have been missed, and two that look the same may be taken for one."""
    query = search.query
    best = max([SAME_KIND, *(score for _, score in search.found[:1])])
    things = [each for each, score in search.found if score == best and search.is_there(each)]
    if not things:
        return _detail(search) or whereabouts(search)
    there = [each for each in things if each.present]
    count, gone = len(there or things), len(things) - len(there)
    roughly = "about" if all(each.position for each in things) else "at least"
    message = sentence(
        "I counted",
        roughly if count > wording.EXACT else "",
        wording.counted(count, query.subject if best == SAME else things[0].label),
        query.ground and f"{query.relation} the {query.ground}",
    )
    if gone:
        which = f"{numbers.number_word(gone)} more" if there else "it" if gone == 1 else "they"
        message += f" {sentence(which, 'has gone' if gone == 1 else 'have gone')}"
    return search.reply(message, str(count), "unsure", search.observations)


def _detail(search: Search) -> Recollection | None:
    """As it was taught or said, or else from the map."""
    query, alone = search.query, len(search.found) <= 1
    thing = next((each for each, score in search.found if score >= SAME_KIND), None)
    if thing and thing.name and query.attribute == "owner":
        message = sentence("I was told that it is", definite(thing))
        return search.reply(message, definite(thing), "sure", search.observations)
    said = [
        (each, fact)
        for each in search.mentions(views=False)
        if (fact := each.entry.exchange.fact) and fact.attribute == query.attribute
        if query.attribute not in ("state", "hidden")
        and similarity(query.subject, fact.thing) == SAME
    ]
    measured = thing and thing.colors and query.attribute == "color"
    if measured:  # which is better than a guess
        said = [(o, f) for o, f in said if alone and (o.entry.corrected or f.certainty == "sure")]
    if said:
        found, fact = max(said, key=lambda each: each[0].entry.corrected)
        sure = alone and (found.entry.corrected or fact.certainty == "sure")
        message = sentence(fact.value if sure else f"{fact.value}, I think")
        return search.reply(message, fact.value, "sure" if sure else "unsure", [found])
    if not (thing and measured):
        return None
    (first, most), *rest = thing.colors.items()
    colors = wording.joined([first, *(c for c, share in rest[:1] if share >= SECOND_COLOR * most)])
    message = sentence(definite(thing), "" if alone else search.map.where(thing), "looked", colors)
    return search.reply(message, colors, "unsure", search.observations)
