"""What the robot has said lately, and where."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import View
from selftalk_ros.core.query import Details, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns
from selftalk_ros.language.understanding import key
from selftalk_ros.talk.parameters import TALK

LONGEST = 500  # exchanges that are kept


@dataclass(frozen=True)
class Remark:
    """One exchange, by what it meant."""

    exchange: Exchange
    place: int
    time: float
    """Of its scene."""
    key: tuple[str, ...]
    attribute: str
    asked_about: frozenset[str]
    brought_in: frozenset[str]
    """The concepts that its answer named, as `asked_about` has its question's."""

    @property
    def value(self) -> str:
        return self.exchange.fact.value if self.exchange.fact else ""

    def tells(self, query: Query, value: str) -> bool:
        """Whether it gave that answer, be it only as a detail: "someone in a jacket"."""
        details = self.exchange.fact.details if self.exchange.fact else Details()
        described = {nouns.concept(thing) for thing, _ in details.looks}
        if query.attribute in ("color", "material"):
            return value == self.value or nouns.concept(query.subject) in described
        return value in (self.value, details.wearing, details.action)

    @property
    def placed(self) -> frozenset[str]:
        """The concepts whose whereabouts it gives."""
        return self.asked_about if self.attribute == "location" else self.brought_in

    @property
    def told_of(self) -> frozenset[str]:
        """The room that it named, and the things."""
        room = {nouns.concept(self.value)} if self.attribute == "place" else set()
        return self.brought_in | room

    @classmethod
    def of(cls, exchange: Exchange, view: View, time: float, named: tuple[str, ...]) -> Remark:
        query = exchange.query
        assert query
        return cls(
            exchange,
            view.place,
            time,
            key(query),
            query.attribute,
            frozenset(nouns.concept(each) for each in (query.subject, query.ground) if each),
            frozenset(map(nouns.concept, named)),
        )


class History:
    """Any thread may add to it while another reads."""

    def __init__(self) -> None:
        self._remarks: deque[Remark] = deque(maxlen=LONGEST)
        self._silences = 0

    def add(self, remark: Remark) -> None:
        self._remarks.append(remark)
        self._silences = 0

    def ran_dry(self) -> None:
        """A view gave nothing new. Recent talk recedes, or it could silence the robot for good."""
        self._silences += 1

    def story(self, view: View, now: float) -> Story:
        return Story(view, now, list(self._remarks.copy()), self._silences)


class Story:
    """The history as it bears on one view."""

    def __init__(self, view: View, now: float, remarks: list[Remark], silences: int) -> None:
        self.view = view
        self._remarks = remarks
        self._silences = silences
        self.here = [each for each in remarks if each.place == view.place]
        self.so_far = [each for each in self.here if each.exchange.view == view.id]
        on_the_way = (
            each
            for each in remarks
            if each.place != view.place and not view.focus
            if each.exchange.source == view.frame.source and 0 < now - each.time <= TALK.on_the_way
        )
        self.passed = {name for each in on_the_way for name in each.told_of} - {PERSON}
        """The things and rooms that it has just told of, as the camera moved here."""
        self._by_key: dict[tuple[str, ...], list[Remark]] = {}
        for each in remarks:
            self._by_key.setdefault(each.key, []).append(each)

    def latest(self, count: int) -> list[Remark]:
        count -= 2 * self._silences
        return self._remarks[-count:] if count > 0 else []

    def asked(self, query_key: tuple[str, ...]) -> list[Remark]:
        """The times that this was asked, in any words and any place."""
        return self._by_key.get(query_key, [])

    @property
    def heard_of(self) -> set[str]:
        """The concepts that have come up in this place."""
        return {name for each in self.here for name in each.brought_in | each.asked_about}

    @property
    def been_here(self) -> bool:
        """It is back in a known place, or near one. What has come in is new all the same."""
        view = self.view
        return not view.focus and (view.place != view.id or view.hereabouts)
