"""Writes what the robot remembers, and what it has been taught."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from selftalk_ros.core import recollection as found
from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import IT, Attribute, Fact, Lesson, Query
from selftalk_ros.core.scene import PERSON, Thing
from selftalk_ros.language import nouns, owners
from selftalk_ros.language.inflection import ENGLISH
from selftalk_ros.language.numbers import number_word
from selftalk_ros.language.phrasing.sentences import bare, spoken, the

PERSONAL = "A question about a person"
"""What is kept in place of the words of one that it declined."""

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
_DIRECTIONS = ("ahead of me", "to my left", "behind me", "to my right")
_HAPPENINGS = {  # by itself, by a person, and while the robot was away
    "gone": ("{the} went", "someone took {the}", "{the} had gone {looked}"),
    "moved": ("{the} moved", "someone moved {the}", "{the} had been moved {looked}"),
    "appeared": ("{a} turned up {at}", "someone put {a} {down}", "there was {a} {at} {looked}"),
    "back": ("{the} came back {at}", "someone put {the} back {at}", "{the} was back {at} {looked}"),
}
_DEEDS = {
    "appeared": "came",
    "gone": "left",
    "moved": "moved",
    "activity": "was {}",
    "on_floor": "was lying on the floor",
    "distress": "called for help",
}
_QUESTIONS = {
    "location": "Where {be} {the}?",
    "presence": "{Be} there {a}{there}?",
    "count": "How many {nouns} are there?",
    "identity": "What is that?",
    "color": "What color {be} {the}?",
    "material": "What {be} {the} made of?",
    "wearing": "What {be} {the} wearing?",
    "action": "What {be} {the} doing?",
    "kind": "What kind of {noun} is it?",
    "text": "What is written on {the}?",
}


def reply(query: Query, findings: Sequence[found.Finding]) -> tuple[str, str]:
    """The bare answer, which the first finding gives, and the sentences of them all."""
    worded = [_worded(query, each) for each in findings]
    return worded[0][0], " ".join(sentence(each) for _, *said in worded for each in said if each)


def question(query: Query) -> str:
    """A question in the robot's own words, from what was understood."""
    noun = "thing" if query.subject in ("", IT) else query.subject
    be, whose = nouns.be(noun), owners.turned(query.owner) or "the"
    forms = {"noun": noun, "the": f"{whose} {noun}", "a": nouns.with_article(noun)}
    there = query.ground and f" {query.relation or 'at'} the {query.ground}"
    forms |= {"nouns": nouns.plural(noun), "there": there}
    return _QUESTIONS[query.attribute].format(be=be, Be=be.title(), **forms)


def asking(attribute: Attribute, noun: str, owner: str = "") -> Query:
    """The robot's own question about a thing. What it is like can be told only if it is there."""
    needed = attribute not in ("presence", "location", "count") and noun not in ("", IT)
    query = Query("", attribute, noun, presumed=(noun,) * needed, owner=owner)
    return replace(query, text=question(query))


def whereabouts(thing: Thing, place: found.Whereabouts, present: bool) -> tuple[str, str]:
    """The question of where a thing is, and its answer."""
    answer = where(place) or "in view at the time"
    asked = f"Where {nouns.be(thing.label)} {the(thing)}?"
    return asked, answer if present else f"gone; it was {answer}"


def lesson(taught: Lesson) -> str:
    asked = taught.query.text.rstrip("?")
    if taught.kind == "answer":
        return f'The answer to "{asked}?" is "{taught.value}".'
    if taught.kind == "wrong":
        return f'My answer to "{asked}?" was wrong.'
    if taught.kind == "name":
        return f'The {taught.subject or "thing"} is "{taught.value}".'
    if taught.kind == "absence":
        instead = f", but {nouns.with_article(taught.value)}" if taught.value else ""
        return f"There is no {taught.subject} there{instead}."
    return f"You told me that {owners.told(taught)}."


def ago(age: float | None) -> str:
    """Such as "5 minutes ago", or "earlier" if there is no telling."""
    if age is None:
        return "earlier"
    for unit, length in _UNITS:
        if count := int(age // length):
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def where(place: found.Whereabouts) -> str:
    """Such as "on the sofa in the living room". Empty if nothing is known."""
    by = f"{place.relation} {the(place.landmark)}" if place.landmark else ""
    return words(by, place.room and f"in the {place.room}")


def standpoint(pose: Pose | None) -> str:
    if not pose:
        return ""
    x, y = (round(each, 1) + 0.0 for each in pose.position[:2])
    return f"from x {x}, y {y} in {pose.frame_id}, facing {round(pose.heading)}°"


def indefinite(thing: Thing) -> str:
    common = thing.name in ("", thing.label) and the(thing).startswith("the ")
    return nouns.with_article(thing.label) if common else the(thing)


def happening(event: found.Happened, when: str | None = None) -> str:
    """ "someone took the bottle that was on the table 5 minutes ago"."""
    when = ago(event.age) if when is None else when
    if event.thing.label == PERSON:
        return words("someone", _deed(event), when)
    at, known = where(event.where), the(event.thing)
    known += f" that was {at}" if at and event.kind == "gone" else ""
    forms = _HAPPENINGS["back" if event.again and event.kind == "appeared" else event.kind]
    form = forms[2 if event.since_last_visit else event.by_person]
    new = indefinite(event.thing)
    said = form.format(the=known, a=new, at=at, down=at or "down", looked="when I looked")
    now = f", and it is now {at}" if at and event.kind == "moved" else ""
    return f"{words(said, when)}{now}"


def episode(told: found.Episode) -> str:
    """ "someone came at 8:10, was having a drink, took the laptop and left"."""
    age, when = told.age, ago(told.age)
    if age and told.began and _UNITS[1][1] <= age < 6 * _UNITS[0][1]:
        today = (told.began + timedelta(seconds=age)).date() == told.began.date()
        when = f"{'' if today else f'on {told.began:%A}'} at {told.began.hour}:{told.began:%M}"
    first, *later = told.events
    return _joined([happening(first, when), *map(_deed, later)])


def _deed(event: found.Happened) -> str:
    if event.thing.label == PERSON:
        met = event.kind == "appeared" and event.since_last_visit  # their coming was not seen
        return "was there" if met else _DEEDS[event.kind].format(event.activity)
    if event.kind == "appeared":
        put = f"{the(event.thing)} back" if event.again else f"{indefinite(event.thing)} down"
        return f"put {put}"
    return f"{'took' if event.kind == 'gone' else 'moved'} {the(event.thing)}"


def sentence(text: str) -> str:
    text = words(text)
    return f"{text[:1].upper()}{text[1:]}."


def _worded(query: Query, finding: found.Finding) -> tuple[str, ...]:
    """The bare answer, and then sentences."""
    match finding:
        case found.Seen():
            return _seen(query, finding)
        case found.Happened():
            said = happening(finding)
            answers = {"change": said, "presence": "yes", "time": ago(finding.age)}
            return answers.get(query.attribute, finding.kind), said
        case found.Episode():
            said = episode(finding)
            if query.attribute == "state":
                return "yes", said
            return finding.events[0].activity if query.attribute == "action" else said, said
        case found.Listed():
            listed = _joined([*(_several(*each) for each in finding.kinds), "more" * finding.more])
            return listed, f"{_place(query)} I saw {listed}"
        case found.Counted(noun, count, rough):
            counted = f"{'about ' * rough}{_counted(count, noun)}"
            return str(count), f"I counted {counted} {_place(query)}"
        case found.Detail(value, source, thing, place):
            if thing:
                return value, f"{the(thing)} {where(place)} looked {value}"
            return value, f"{value}, I think" if source == "unsure" else value
        case Fact():
            return bare(finding), spoken(query, finding)
        case found.Told(taught, age):
            return owners.turned(taught.value), f"You told me {ago(age)} that {owners.told(taught)}"
        case found.Visited():
            return _visited(query, finding)
        case found.Dated(age):
            room = query.subject or query.ground
            visit = query.attribute == "time" and nouns.is_room(room)
            return ago(age), f"{f'I last saw the {room}' if visit else 'that was'} {ago(age)}"
        case found.Lacking():
            return _lacking(query, finding)


def _seen(query: Query, seen: found.Seen) -> tuple[str, ...]:
    saw, what = "I saw" if seen.sure else "I think I saw", indefinite(seen.thing)
    at, way, when, first = where(seen.where), _way(seen), ago(seen.age), ago(seen.first_age)
    answers = {"presence": "yes" if seen.fit == "same" else "no", "time": when, "distance": way}
    answer, said = answers.get(query.attribute, at) or when, f"{saw} {what} {at} {when}"
    if seen.fit == "closest":
        return answer, said, f"that is the closest to {nouns.with_article(query.subject)}"
    if seen.fit == "elsewhere":
        return answer, f"not {query.relation} the {query.ground}, that I remember", said
    if seen.in_view and query.attribute in ("presence", "location") and not query.period:
        saw, when = "I can see" if seen.sure else "I think I can see", "now"
        said = f"{saw} {what} {at}"
    if query.attribute in ("location", "distance", "place") and (at or way):
        same = nouns.concept(query.subject) == nouns.concept(seen.thing.name or seen.thing.label)
        it = "it" if same and not nouns.is_plural(query.subject) else what
        return answer, ", ".join(filter(None, [at, way])), f"{saw} {it} {when}"
    return answer, said, f"I first saw it {first}" * (query.attribute == "time" and first != when)


def _way(seen: found.Seen) -> str:
    if not seen.bearing:
        return ""
    metres, turns = round(seen.bearing[0]), round(seen.bearing[1] / 90)
    if not metres:
        return "right by me" if seen.thing.position else "seen from here"
    far = "a metre" if metres == 1 else f"{number_word(metres)} metres"
    return f"{'' if seen.thing.position else 'seen from '}about {far} {_DIRECTIONS[turns % 4]}"


def _visited(query: Query, visit: found.Visited) -> tuple[str, ...]:
    at, when = visit.room and f"in the {visit.room}", ago(visit.age)
    answers = {"presence": "yes", "time": when, "location": at, "count": str(visit.count)}
    came = f"people came {_counted(visit.count, 'time')}"
    several = (came, "I don't tell them apart") if visit.count > 1 else ()
    return answers.get(query.attribute) or "a person", f"I saw someone {at} {when}", *several


def _lacking(query: Query, lack: found.Lacking) -> tuple[str, str]:
    yes = query.attribute == "presence"
    if lack.untold:
        return "", f"{_counted(lack.untold, 'more thing')} happened"
    if lack.what == "period":
        listed = not query.subject or query.attribute == "change"
        said = f"{'nothing' if listed else 'not'} {query.period}, that I remember"
        return "no" if yes else "nothing" * listed, said
    if lack.what == "change":
        what = "didn't see anything happen to it" if query.subject else "haven't noticed any change"
        return "nothing", f"I {what}"
    if lack.what == "deed":
        return "no", f"{words('I did not notice that', query.period)}, though I miss some things"
    if lack.what == "face":
        return "yes" if yes else "a person", "I saw no one clearly"
    unremembered = {
        "thing": f"seeing {nouns.with_article(query.subject)}",
        "person": f"seeing anyone {_place(query) * nouns.is_room(query.ground)}",
        "room": f"being in the {query.subject or query.ground}",
        "contents": f"seeing anything {_place(query)}",
        "detail": "that",
    }
    return "", f"I don't remember {unremembered[lack.what]}"


def _place(query: Query) -> str:
    """The place that was asked about. The map does not know left from right, or under."""
    exact = query.relation in ("on", "in") or (query.relation and nouns.is_room(query.ground))
    return query.ground and f"{query.relation if exact else 'by'} the {query.ground}"


def _several(thing: Thing, count: int | None) -> str:
    if count is None:
        return f"some {nouns.plural(thing.label)}"
    return indefinite(thing) if count == 1 else _counted(count, thing.name or thing.label)


def _counted(count: int, noun: str) -> str:
    return f"{number_word(count)} {nouns.singular(noun) if count == 1 else nouns.plural(noun)}"


def _joined(parts: Sequence[str]) -> str:
    return str(ENGLISH.join([each for each in parts if each], sep=",", final_sep=""))


def words(*parts: str) -> str:
    return " ".join(" ".join(parts).split())
