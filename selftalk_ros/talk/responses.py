"""What the robot says to words that are no question about the view."""

from __future__ import annotations

from dataclasses import replace

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.language import nouns, numbers, owners
from selftalk_ros.perception.relations import side_of

ABILITIES = "tell you what I see, remember where things were, and learn what they are called"
TO: dict[str, str] = {
    "greeting": "Hello.",
    "thanks": "You're welcome.",
    "praise": "Thank you.",
    "agreement": "Noted.",
    "cancel": "All right.",
    "farewell": "Goodbye.",
    "quiet": "All right. I'll be quiet until you tell me to talk again.",
    "resume": "Gladly.",
    "banter": "I'm only a small robot, and better at looking than at chatting.",
    "distress": (
        "I can't call anyone. If you need help, ring your emergency number now, or shout for "
        "someone nearby."
    ),
    "fewer": "I can't talk less. I can stop altogether, if you tell me to be quiet.",
    "watch": "I can't keep watch for that. You can ask me later what I have seen.",
    "unwatch": "I'm not keeping watch for anything.",
    "watches": "I'm not keeping watch for anything.",
    "open": "I can't answer that. I only know what I see and what I have seen.",
    "help": f"I can {ABILITIES}. Correct me when I'm wrong.",
    "request": f"I can't help with that. I can {ABILITIES}.",
    "foreign": "Sorry, I speak English only.",
    "unknown": f"Sorry, I didn't understand that. I can {ABILITIES}.",
}
NO_CORRECTION = 'Sorry, I didn\'t get the right answer. Say it as in "no, that is a kettle".'
NO_SEARCH = 'Name a thing to look for, as in "where did you see my mug?"'
NOTHING_TO_CORRECT = "I haven't said anything that this could correct."
NOTHING_TO_NAME = "I don't see which thing you mean."
NOTHING_TO_UNDO = "I have learnt no lesson since I started. Older ones are in the list."
NO_NAMES_OF_PEOPLE = "I don't learn who people are."
NOTHING_TO_SEE = "There is nothing to look at: no picture has come from the camera lately."
CANNOT_LEARN = "Sorry about that. I can only learn what there is to see, and where things are."
ASK_WHERE = 'Sorry about that. Tell me where it is, as in "the keys are in the basket".'

_GROUNDS = {
    "scene": "I looked for it among the things that I can make out.",
    "model": "That is how it looks to me.",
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


def exchange(
    text: str,
    utterance: str,
    scene: Scene | None,
    query: Query | None = None,
    fact: Fact | None = None,
) -> Exchange:
    """The reply to a person's `text`."""
    return Exchange(
        source=scene.frame.source if scene else "",
        stamp_ns=scene.frame.stamp_ns if scene else 0,
        id=new_id(),
        view=scene.view.id if scene and scene.view else 0,
        follows=0,
        question=text,
        answer=fact.value if fact else "",
        confidence=fact.confidence if fact else None,
        certainty=fact.certainty if fact else "unknown",
        utterance=utterance,
        cause="person",
        origin="person",
        query=query,
        fact=fact,
    )


def to_distress(confidence: float | None) -> Exchange:
    reply = exchange("Is someone calling for help?", TO["distress"], None)
    reply = replace(reply, answer="yes", confidence=confidence, certainty="sure")
    return replace(reply, cause="distress", origin="scene")


def again(text: str, kind: str, said: Exchange | None, scene: Scene | None) -> Exchange:
    """To `repeat` what it has `said`, to say how `sure` it is of that, or `why`."""
    if said is None:
        return exchange(text, "I haven't said anything yet.", scene)
    if kind == "repeat":
        words = said.utterance
    elif said.fact is None or said.certainty == "unknown":
        words = "That was no answer of mine."
    elif kind == "why" or said.fact.source == "person":
        words = _GROUNDS[said.fact.source]
    else:
        words = "Not very." if said.certainty == "unsure" else "Fairly sure, though I can be wrong."
    return replace(exchange(text, words, scene), follows=said.id)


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
    called = called if called[0].isupper() else nouns.with_article(called)
    if not name.subject or nouns.same_thing(name.subject, name.value):
        return f"{called[0].upper()}{called[1:]}, then."
    return f"So that {name.subject} is {called}. Thank you."


def absent(lesson: Lesson) -> str:
    return f"Oh, no {lesson.subject}. Thank you."


def unsaved(utterance: str) -> str:
    return f"{utterance} But I can't write to my journal, so I may forget it when I stop."


def plea(thing: Thing) -> tuple[str, str]:
    """The question about a puzzling thing, and the whole sentence."""
    side = {"left": " on my left", "right": " on my right", "middle": " in front of me"}
    question = f"What is that thing{side.get(side_of(thing), '')}?"
    guess = nouns.with_article(thing.label)
    return question, f"Can you help me? It looks like {guess}, but I'm not sure. {question}"
