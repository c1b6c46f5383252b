"""What has been said, and so what a person's next words may be about."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import URGENT, Scene, Thing
from selftalk_ros.language.understanding import Meaning, Parser
from selftalk_ros.memory.entries import Entry
from selftalk_ros.talk.parameters import CONVERSING

if TYPE_CHECKING:
    from selftalk_ros.memory.store import MemoryStore


@dataclass(frozen=True)
class Context:
    """An exchange, with the scene that it was about."""

    entry: Entry
    scene: Scene | None
    query: Query

    @property
    def exchange(self) -> Exchange:
        return self.entry.exchange


class Dialogue:
    """The conversation with a person is kept apart from the robot's own musing."""

    def __init__(self, store: MemoryStore, parser: Parser) -> None:
        self.said: Exchange | None = None
        """The robot's latest words, which a person may ask to hear again."""
        self.turns: deque[Exchange] = deque(maxlen=CONVERSING.turns)
        """The latest replies to a person that a chat model may be shown."""
        self.awaiting = False
        """It has asked a person something."""
        self.after_a_note = False
        """A person has just told it something of which it keeps no note."""
        self.alarm: Context | None = None
        """Its "Are you all right?", which no reply that is under way may push aside."""
        self.unclear: tuple[Meaning, tuple[Thing, ...]] | None = None
        """What a person has just said, and the things of which it has asked which they meant."""
        self._store, self._parser = store, parser
        self._topics: tuple[Context, ...] = ()  # the latest two with the person, the latest first
        self._remarks: tuple[Context, ...] = ()  # the latest two since then, the latest first
        self._since: float | None = None
        self._fresh = True

    @property
    def contexts(self) -> tuple[Context, ...]:
        """The likeliest first. People are slow, so the remark before the last may be meant too."""
        if self._fresh:
            return *self._topics[:1], *self._remarks, *self._topics[1:]
        return (*self._remarks, *self._topics)[:2]

    @property
    def last(self) -> Context | None:
        return next(iter(self.contexts), None)

    @property
    def chatted(self) -> bool:
        """Whether its latest words were a chat model's."""
        return bool(self.said and self.said.fact and not self.said.query)

    def context(self, entry: Entry, scene: Scene | None) -> Context:
        query = entry.exchange.query or self._parser.query(entry.exchange.question)
        return Context(entry, scene, query)

    def turn_to(self, entry: Entry | None, scene: Scene | None, awaiting: bool = False) -> None:
        """That exchange is now what the person and the robot are talking about."""
        earlier = self._topics[:1] if self._fresh else ()
        self._topics, self._remarks = (self.context(entry, scene), *earlier) if entry else (), ()
        self.awaiting, self._fresh, self._since = awaiting, True, None
        self.after_a_note = False

    def note(self, exchange: Exchange, scene: Scene | None, awaiting: bool = False) -> None:
        """Stores it, and turns to it."""
        self.turn_to(self._store.note(exchange, scene.frame if scene else None), scene, awaiting)

    def remark(self, entry: Entry, scene: Scene) -> None:
        """One of the robot's own. An urgent one is put to the person."""
        self.said, self.after_a_note = entry.exchange, False
        if entry.exchange.cause in URGENT:
            self.alarm = self.context(entry, scene)
        elif entry.exchange.cause == "watch":
            self.turn_to(entry, scene)
            self._since = scene.time
        else:
            self._remarks = (self.context(entry, scene), *self._remarks[:1])

    def take_up_alarm(self) -> None:
        """A person's next words are the reply to it."""
        alarm, self.alarm = self.alarm, None
        if alarm:
            self.turn_to(alarm.entry, alarm.scene, awaiting=True)

    def replied(self, reply: Exchange, shared: bool) -> None:
        self.said = reply
        self.turns.extend([reply] * shared)

    def advance(self, scene: Scene | None) -> None:
        """Time passes by the scene's clock. Nothing may rest on a lesson that has been deleted."""
        holds = self._store.lessons().bears_out
        self._topics = tuple(each for each in self._topics if holds(each.exchange))
        self._remarks = tuple(each for each in self._remarks if holds(each.exchange))
        self.said = self.said if self.said and holds(self.said) else None
        self.turns = deque(filter(holds, self.turns), CONVERSING.turns)
        if scene:
            asked = self.alarm.scene.time if self.alarm and self.alarm.scene else scene.time
            self.alarm = self.alarm if scene.time - asked <= CONVERSING.question else None
            self._since = scene.time if self._since is None else self._since
            self.awaiting &= scene.time - self._since <= CONVERSING.question
            self._fresh = self.awaiting or scene.time - self._since <= CONVERSING.topic
