"""What a recall returns: a sentence, the fact in it, and the observations that it rests on."""

from __future__ import annotations

from dataclasses import dataclass

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Certainty, Fact
from selftalk_ros.core.scene import Point
from selftalk_ros.language import nouns
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.map.records import MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot, definite
from selftalk_ros.perception.tracks import Moment


@dataclass(frozen=True)
class Observation:
    """The entry has a pose, and the observation a position, only if that is still a place.

    For a thing in the map, the entry's exchange says where it is. That was never said aloud.
    """

    thing: str
    similarity: float
    entry: Entry
    object_id: int = 0
    position: Point | None = None
    frame_id: str = ""

    @property
    def place(self) -> str:
        if not (pose := self.entry.pose):
            return ""
        x, y = (round(each, 1) + 0.0 for each in pose.position[:2])
        return f"from x {x}, y {y} in {pose.frame_id}, facing {round(pose.heading)}°"

    @property
    def words(self) -> str:
        """What was said. The acceptance of a correction does not repeat its question."""
        entry, said = self.entry, self.entry.exchange
        if not entry.corrected:
            return said.utterance
        taught = said.answer or f"that is {nouns.with_article(self.thing)}"
        return f"{said.question} I was taught: {taught}."

    def as_json(self) -> dict[str, object]:
        return {
            "thing": self.thing,
            "similarity": self.similarity,
            "object_id": self.object_id or None,
            "position": [round(each, 3) for each in self.position] if self.position else None,
            "frame": self.frame_id or None,
            **self.entry.as_json(),
        }


@dataclass(frozen=True)
class Recollection:
    message: str
    observations: list[Observation]
    fact: Fact


def certainty_of(thing: MappedThing) -> Certainty:
    return "sure" if thing.sure else "unsure"


def of_thing(thing: MappedThing, snapshot: MapSnapshot, similarity: float = 1.0) -> Observation:
    verb = "are" if nouns.is_plural(thing.label) else "is"
    question, where = f"Where {verb} {definite(thing)}?", snapshot.where(thing)
    answer = where or "in view"
    answer = answer if thing.present else f"gone; it was {answer}"
    entry = entry_at(
        thing.last, snapshot, thing.id, question, answer, thing.confidence, certainty_of(thing)
    )
    position, space = snapshot.position(thing), thing.last.space
    frame_id = space.frame_id if space and position else ""
    return Observation(thing.name or thing.label, similarity, entry, thing.id, position, frame_id)


def entry_at(
    moment: Moment,
    snapshot: MapSnapshot,
    record_id: int,
    question: str,
    answer: str,
    confidence: float | None = None,
    certainty: Certainty = "sure",
) -> Entry:
    said = question, answer, confidence, certainty, f"{question} {sentence(answer)}"
    exchange = Exchange(
        moment.source, moment.stamp_ns, record_id, moment.view, 0, *said, origin="scene"
    )
    pose = moment.pose if snapshot.holds(moment.space) else None
    return Entry(exchange, moment.time_ns, moment.run, pose)


def sentence(*parts: str) -> str:
    words = " ".join(filter(None, parts))
    return f"{words[:1].upper()}{words[1:]}."
