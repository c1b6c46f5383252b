"""What words mean: a question as a `Query`, its answer as a `Fact`, and teaching as a `Lesson`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from selftalk_ros.core.scene import Thing

Attribute: TypeAlias = Literal[
    "presence",  # Is there a dog? Did you see anyone?
    "count",  # How many chairs are there?
    "location",  # Where is the mug?
    "distance",  # How far is the table?
    "identity",  # What is that? What is on the table?
    "kind",  # What kind of pizza is it? What animal is this?
    "color",
    "material",
    "state",  # Is the door open? Any other question that takes yes or no.
    "action",  # What is the person doing?
    "holding",
    "wearing",
    "place",  # What room is this?
    "description",  # What do you see? What did you see today?
    "text",  # What does the sign say?
    "owner",  # Whose backpack is that?
    "time",  # When did you see the mug?
    "change",  # Has anything changed? Who took the bottle?
    "hidden",  # Is the door locked? No look can settle it.
    "personal",  # How old is she? It is declined.
    "other",
]
Certainty: TypeAlias = Literal["sure", "unsure", "unknown", "absent"]
Intent: TypeAlias = Literal[
    "question",
    "recall",
    "teach",
    "undo",
    "distress",  # Someone is hurt or in danger.
    "quiet",
    "fewer",  # Talk less.
    "resume",
    "watch",  # Tell me when someone comes in.
    "again",  # Say that again. Are you sure?
    "smalltalk",
    "open",  # Advice, an opinion or knowledge.
    "other",
]
WatchKind: TypeAlias = Literal[
    "presence", "change", "state", "activity", "count", "hidden", "personal", "negated", "unclear"
]

IT = "it"
"""The subject or ground that stands for "it", "that" or "them"."""
NOTHING = "nothing"
"""The answer that names no thing."""


@dataclass(frozen=True)
class Query:
    """In "What color is the red mug on the desk?", "red mug" is the subject and "desk" the ground.

    Noun phrases are in lower case, as they were said, with no determiner and no owner.
    """

    text: str
    attribute: Attribute = "other"
    subject: str = ""
    relation: str = ""
    """on, in, under, above, near, behind, in front of, left of or right of."""
    ground: str = ""
    presumed: tuple[str, ...] = ()
    """The things that must be in view for the question to make sense."""
    owner: str = ""
    """Of the subject: "my", or "the lab's"."""
    past: bool = False
    thing: int = 0
    """The id of the thing that it is about, where that is known."""
    period: str = ""
    """Of a question about the past: "yesterday", or "in the last hour"."""
    doubtful: bool = False
    """It was not clearly of any one attribute."""
    own: bool = False
    """The robot asks it of itself."""
    topic: str = ""
    """The thing in view that the asker was told to lead to, as the answer."""

    @property
    def says_more(self) -> bool:
        """Than its attribute and two nouns do: "Is the cup between the book and the lamp?"."""
        return self.doubtful or not set(self.presumed) <= {self.subject, self.ground}


@dataclass(frozen=True)
class Details:
    """What is said beside an answer's value. Each has been checked by itself."""

    looks: tuple[tuple[str, str], ...] = ()
    """Some of the things that are named, each with its colour or material."""
    having: tuple[str, ...] = ()
    """The main things in the room that is the answer."""
    wearing: str = ""
    action: str = ""
    place: str = ""
    """Where the subject is, as in "on the sofa"."""


@dataclass(frozen=True)
class Fact:
    """The answer to a query. With `absent`, `thing` is what is missing and there is no `value`."""

    thing: str
    attribute: Attribute
    value: str
    confidence: float | None
    """The probability that it is right and that the question's premise is true."""
    certainty: Certainty
    source: Literal["scene", "model", "memory", "person"]
    lessons: tuple[int, ...] = ()
    """The ids of the lessons that it rests on."""
    named: tuple[str, ...] = ()
    """The value as a list of things, where it is one."""
    details: Details = Details()


@dataclass(frozen=True)
class Lesson:
    """What a person has taught.

    | `kind`    | Said                              | `subject` | `value`            |
    | `answer`  | no, it's dark brown               |           | dark brown         |
    | `name`    | that's the lab's backpack         | backpack  | the lab's backpack |
    | `absence` | there is no saucer                | saucer    |                    |
    | `wrong`   | wrong answer                      |           |                    |
    | `fact`    | remember my keys are in the bowl  | keys      | in the bowl        |

    The parser gives the first four fields, with pronouns as they were said. Teaching adds the rest,
    which make it a fact about a thing or a view.
    """

    kind: Literal["answer", "name", "absence", "wrong", "fact"]
    value: str = ""
    subject: str = ""
    owner: str = ""

    query: Query = Query("")
    """The question that it answers. That is never the sentence that taught it."""
    object_id: int = 0
    """The thing in the object map that it is about."""
    view: int = 0
    """The view that it is about, whose picture is kept with it."""
    things: tuple[Thing, ...] = ()
    """Those that were in that view."""
    missing: str = ""
    """A thing that it says is not there."""
    mistaken: tuple[str, ...] = ()
    """What the robot had wrongly said that it saw."""
    replaces: tuple[int, ...] = ()
    """The ids of the exchanges and lessons that it takes the place of."""
    id: int = 0
    """That of the exchange which read it back."""
    time_ns: int = 0

    @property
    def instead(self) -> str:
        """What is there in place of the missing thing."""
        if not self.missing or self.kind == "answer":
            return ""
        renamed = self.kind == "name" and self.subject not in ("", self.missing)
        return self.subject if renamed else self.value  # a cat, and not its name

    def as_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("kind", "value", "subject", "owner")}


@dataclass(frozen=True)
class Watch:
    """What a person wants to be told of. The nouns are as in a `Query`.

    | `kind`     | Tell me when               | `subject` | `value`      |
    | `presence` | the cat is on the table    | cat       |              |
    | `change`   | anyone takes my laptop     | laptop    |              |
    | `state`    | the door opens             | door      | open         |
    | `activity` | someone sits down          | person    | sitting down |
    | `count`    | there are two people       | person    | 2            |
    """

    kind: WatchKind = "unclear"
    subject: str = ""
    relation: str = ""
    ground: str = ""
    value: str = ""
    owner: str = ""
    object_id: int = 0
    """The thing in the object map, if it is about just that one."""
    id: int = 0

    def of_kind(self, kind: WatchKind, value: str = "") -> Watch:
        return replace(self, kind=kind, value=value)
