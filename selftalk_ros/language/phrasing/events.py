"""Writes the remark on something that has just happened."""

from __future__ import annotations

from selftalk_ros.core.scene import PERSON, Event
from selftalk_ros.language import nouns, numbers
from selftalk_ros.language.phrasing.recollections import indefinite
from selftalk_ros.language.phrasing.sentences import the

ARE_YOU_ALL_RIGHT = "Are you all right?"


def remark(event: Event, count: int, sure: bool, late: bool) -> tuple[str, str, str]:
    """The question, the bare answer and its sentence, for so many things that did the same.

    A `late` remark says nothing of the present, which may be different again.
    """
    if event.kind == "on_floor":
        return "Is someone on the floor?", "yes", f"It looks like it. {ARE_YOU_ALL_RIGHT}"
    if event.kind == "watch":
        return (
            "What was I watching for?",
            event.activity,
            f"You asked me to say when {event.activity}.",
        )
    thing = event.thing
    known, new = the(thing), indefinite(thing)
    if count > 1:
        new = f"{numbers.number_word(count)} {nouns.plural(thing.label)}"
        known = f"the {new}"
    if event.kind == "activity":
        asked, said = f"What {'were' if late else 'are'} they up to?", event.activity
    elif thing.label == PERSON and event.kind == "gone":
        asked, said = f"Where did {known} go?", "they left"
    elif thing.label == PERSON:
        asked, said = f"Who {'' if late else 'just '}arrived?", new
    elif event.kind == "appeared":
        asked, said = _appeared(event, late), known if event.again else new
    elif event.by_person and not event.since_last_visit:
        asked, said = f"What did someone {'take' if event.kind == 'gone' else 'move'}?", known
    else:
        asked, said = _not_where_it_was(event, known, count > 1, late)
    return asked, said, f"{said[0].upper()}{said[1:]}{'' if sure else ', I think'}."


def _appeared(event: Event, late: bool) -> str:
    on = event.ground and f"on the {event.ground}"
    if event.since_last_visit and not event.again:
        return f"What {'was' if late else 'is'} new {on or 'here'}?"
    if event.again:
        return "What did someone put back?" if event.by_person else "What came back?"
    if event.by_person:
        return f"What did someone put {on or 'down'}?"
    return f"What {'' if late else 'just '}appeared?"


def _not_where_it_was(event: Event, known: str, several: bool, late: bool) -> tuple[str, str]:
    they, are, were = ("they", "are", "were") if several else ("it", "is", "was")
    they_are = "they're" if several else "it's"
    if event.kind == "moved":
        moved = f"{they} {were} moved" if late else f"{they_are} somewhere else now"
        return f"What happened to {known}?", moved
    gone = f"{they} had gone" if late else f"{they_are} gone"
    if event.since_last_visit:
        place = f"on the {event.ground}" if event.ground else "here"
        return f"Where {were if late else are} {known} that {were} {place}?", gone
    return f"Where did {known} go?", gone
