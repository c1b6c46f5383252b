"""What the robot says to words that are no question about the view."""

from __future__ import annotations

from collections.abc import Sequence

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Lesson, Query, Watch
from selftalk_ros.core.scene import Thing
from selftalk_ros.language import nouns, numbers, owners
from selftalk_ros.language.phrasing import recollections, sentences
from selftalk_ros.language.phrasing.watching import condition

CRY = "Is someone calling for help?"
"""What is kept in place of the words of a cry for help."""
CANNOT_UNDO = "I can't take it back: my journal is at fault."
NO_CORRECTION = 'Sorry, I didn\'t get the right answer. Say it as in "no, that is a kettle".'
NO_SEARCH = 'Name a thing to look for, as in "where did you see my mug?"'
NOTHING_TO_CORRECT = "I haven't said anything that this could correct."
NOTHING_TO_NAME = "I don't see which thing you mean."
NOTHING_TO_UNDO = "I have learnt no lesson since I started. Older ones are in the list."
NO_NAMES_OF_PEOPLE = "I don't learn who people are."
NOTHING_TO_SEE = "There is nothing to look at: no picture has come from the camera lately."
CANNOT_LEARN = "Sorry about that. I can only learn what there is to see, and where things are."
ASK_WHERE = 'Sorry about that. Tell me where it is, as in "the keys are in the basket".'
NO_CONDITION = (
    'Sorry, I didn\'t get what to watch for. Say it as in "tell me when the door is open".'
)
CANNOT_WATCH = {
    "hidden": "I can't see such a thing, so I can't watch for it.",
    "personal": "I don't guess at that about people, so I can't watch for it.",
    "negated": "I can watch for something to happen, but not for it to stop or fail to happen.",
    "unclear": NO_CONDITION,
}

_GROUNDS = {
    "scene": "I went by the things that I can pick out in the picture.",
    "model": "I looked at the picture, and that is how it seems to me.",
    "memory": "That is how I remember it.",
    "person": "That is what I was told.",
}
_CALLED_FOR = {
    "color": "a colour",
    "material": "a material",
    "count": "a number",
    "location": "a place",
    "place": "a kind of room",
    "presence": "yes or no",
    "state": "yes or no",
    "action": "an action",
}


def again(kind: str, said: Exchange | None) -> str:
    """To `repeat` what it has `said`, to say how `sure` it is of that, or `why`."""
    if said is None:
        return "I haven't said anything yet."
    if kind == "repeat":
        return said.utterance
    if said.fact is None or said.certainty == "unknown":
        return "I couldn't tell, so I made no guess."
    if kind == "why" or said.fact.source == "person":
        return _GROUNDS[said.fact.source]
    if said.certainty == "unsure":
        return "Not very. It is my best guess."
    return "Fairly sure, though I can be wrong."


def misfit(query: Query | None) -> str:
    if query is None or query.attribute not in _CALLED_FOR:
        return NO_CORRECTION
    return f"Sorry, I need {_CALLED_FOR[query.attribute]} for the right answer there."


def read_back(query: Query, value: str) -> str:
    """Says what has been learnt, so that a mishearing shows. No `value` withdraws the answer."""
    if not value:
        return "Sorry, I take that back. What is the right answer?"
    if query.attribute == "count" and value.isdecimal():
        value = f"{numbers.number_word(int(value)) if int(value) else 'no'} {query.subject}".strip()
    elif query.attribute in ("identity", "holding", "wearing", "place"):
        value = nouns.with_article(value)
    elif query.attribute in ("presence", "state"):
        value = f"the answer is {value}"
    return f"Oh, {owners.turned(value)}. Thank you."


def named(name: Lesson) -> str:
    called = owners.turned(name.value)
    called = (
        called
        if called[0].isupper() or nouns.is_plural(name.subject)
        else nouns.with_article(called)
    )
    if not name.subject or nouns.same_thing(name.subject, name.value):
        return f"{called[0].upper()}{called[1:]}, then."
    that, be = ("those", "are") if nouns.is_plural(name.subject) else ("that", "is")
    return f"So {that} {name.subject} {be} {called}. Thank you."


def absent(lesson: Lesson) -> str:
    return f"Oh, no {lesson.subject}. Thank you."


def remembered(fact: Lesson) -> str:
    return f"I'll remember that {owners.told(fact)}."


def forgotten(lesson: Lesson) -> str:
    return f"I have forgotten this. {recollections.lesson(lesson)}"


def unsaved(utterance: str) -> str:
    return f"{utterance} But I can't write to my journal, so I may forget it when I stop."


def plea(thing: Thing, side: str) -> tuple[str, str]:
    """The question about a puzzling thing, and the whole sentence."""
    where = {"left": " on my left", "right": " on my right", "middle": " in front of me"}
    question = f"What is that thing{where.get(side, '')}?"
    guess = nouns.with_article(thing.label)
    return question, f"Can you help me? It looks like {guess}, but I'm not sure. {question}"


def about(query: Query, read_back: Exchange) -> str:
    """Says which answer has been corrected, when that was not the robot's latest remark."""
    return f"{sentences.question(query.text)} {read_back.utterance}"


def together(answers: Sequence[Exchange], asked: Sequence[Exchange]) -> str:
    """Of several that answer what was `asked`, each follows its question."""
    named = asked if len(asked) > 1 else ()
    said = (
        f"{sentences.question(owners.turned(e.question))} " * (e in named) + e.utterance
        for e in answers
    )
    return " ".join(dict.fromkeys(said))


def which(choices: Sequence[Thing]) -> str:
    """Of things in order from left to right."""
    names = [sentences.the(each) for each in choices]
    if len(set(names)) < len(names):
        sides = ["on the left", *["in the middle"] * (len(names) > 2), "on the right"]
        return f"Which {choices[0].label} do you mean: the one {' or the one '.join(sides)}?"
    return f"Which do you mean: {', '.join(names[:-1])}{' or ' * (len(names) > 1)}{names[-1]}?"


def will_watch(watch: Watch, unseen: bool) -> str:
    caveat = f" I don't see the {watch.subject} now, though." * bool(unseen and watch.subject)
    return f"I'll tell you when {condition(watch)}.{caveat}"


def cannot_pick_out(noun: str) -> str:
    return f"I can't pick out {nouns.with_article(noun)}, so I can't watch for that."


def too_many_watches(most: int) -> str:
    return f"I have {most} watches already. Cancel one first."


def watching(watches: Sequence[Watch]) -> str:
    if not watches:
        return "I'm not watching for anything."
    return f"I'll tell you when {', and when '.join(map(condition, watches))}."


def unwatched(ended: Sequence[Watch], left: Sequence[Watch]) -> str:
    if not ended:
        return f"I wasn't watching for that. {watching(left)}" if left else watching(left)
    return f"All right. I won't tell you when {', or when '.join(map(condition, ended))}."
