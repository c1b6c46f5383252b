"""What people are doing, and whether someone lies on the floor, from a close look at each.

The embedder picks among the vocabulary's activities and postures. Two looks must agree, and
the checker must name that pick unprompted, or say yes to a plain one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Event, Thing
from selftalk_ros.models.vocabulary import ON_FLOOR, Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.parameters import VISITING


@dataclass
class _Spell:
    """A stretch of time for which something seems to be going on."""

    since: float
    ripe: float
    """From when the checker may be asked."""
    told: bool = False
    stopped: float = math.inf

    def may_ask(self, now: float) -> bool:
        """Each refusal holds for longer."""
        if may := now >= self.ripe and not self.told:
            self.ripe = now + min(max(now - self.since, VISITING.retry), VISITING.pause)
        return may


class _Look(NamedTuple):
    what: str
    share: float
    thing: Thing
    crop: Crop


class Activities:
    """It goes by the scene and not by the person, since a person's id may change."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.due = math.inf
        """When it wants another look, though nothing may have moved."""
        self._vocabulary = vocabulary
        self._spells: dict[str, _Spell] = {}
        self._just_seen: set[str] = set()

    def update(
        self,
        now: float,
        people: Sequence[Thing],
        maybe: Sequence[Thing],
        lying: Thing | None,
        crop: Callable[[Box], Crop],
    ) -> list[Event]:
        """It looks at the largest, the flattest who `maybe` is a person, and what seems `lying`."""
        flattest = max((*people, *maybe), key=_flatness, default=None)
        largest = max(people, key=lambda each: each.area, default=None)
        looks: dict[str, _Look] = {}
        seen: list[Box] = []
        for thing in filter(None, (largest, flattest, lying)):
            if thing.box and not any(boxes.same_thing(thing.box, e) for e in seen):
                seen.append(thing.box)
                if look := self._look(thing, crop(thing.box), thing in people):
                    looks[look.what] = max(look, looks.get(look.what, look), key=lambda e: e.share)
        for what, spell in list(self._spells.items()):
            again = VISITING.lying_again * spell.told if what == ON_FLOOR else VISITING.doing_again
            spell.stopped = spell.stopped if what in looks else min(spell.stopped, now)
            if now - spell.stopped >= again:
                del self._spells[what]
            elif what in looks:
                spell.stopped = math.inf
        self.due = math.inf
        events = [
            (self._of_floor if what == ON_FLOOR else self._of_activity)(now, look)
            for what, look in looks.items()
        ]
        self._just_seen = set(looks)
        return [each for each in events if each]

    def _look(self, thing: Thing, crop: Crop, sure: bool) -> _Look | None:
        """None for a posture. Only one who is `sure` to be a person is given an activity."""
        if _likeliest(crop.postures) == ON_FLOOR:
            return _Look(ON_FLOOR, crop.postures[ON_FLOOR], thing, crop)
        if sure and (what := _likeliest(crop.doings)) in self._vocabulary.activities:
            return _Look(what, crop.doings[what], thing, crop)
        return None

    def _of_floor(self, now: float, look: _Look) -> Event | None:
        spell = self._spells.setdefault(ON_FLOOR, _Spell(now, now + VISITING.lying))
        if now < spell.since + VISITING.lying:
            self.due = min(self.due, spell.ripe)
        if not spell.may_ask(now):
            return None
        plain, question = look.share >= VISITING.plain, f"Is the person {ON_FLOOR}?"
        least = (
            VISITING.unsure
            if plain
            else max(0, look.crop.odds("Is the person sitting on the floor?"))
        )
        agreed = look.crop.affirms(question, least)
        spell.told = agreed and look.crop.shows_someone
        return Event("on_floor", look.thing, now) if spell.told else None

    def _of_activity(self, now: float, look: _Look) -> Event | None:
        spell = self._spells.setdefault(look.what, _Spell(now, now))
        if look.what not in self._just_seen:
            self.due = self.due if spell.told else min(self.due, now + VISITING.retry)
            return None
        if not spell.may_ask(now):
            return None
        plain, question = look.share >= VISITING.plain, f"Is the person {look.what}?"
        spell.told = self._is_named(look) or (plain and look.crop.affirms(question))
        return Event("activity", look.thing, now, activity=look.what) if spell.told else None

    def _is_named(self, look: _Look) -> bool:
        """By words that fit nothing else: one that fits several, such as "cleaning", is a guess."""
        words = set(look.crop.answer("What is the person doing?").lower().split())
        doings = self._vocabulary.doings.items()
        return [k for k, each in doings if any(words <= {*e.split()} for e in each)] == [look.what]


def _likeliest(shares: dict[str, float]) -> str:
    return max(shares, key=shares.__getitem__, default="")


def _flatness(thing: Thing) -> float:
    left, top, right, bottom = thing.box or boxes.FRAME
    return (right - left) / (bottom - top)
