"""What people are doing, and whether someone lies on the floor, from a close look at each.

The embedder picks among the vocabulary's activities and postures. Nothing is told on its word
alone: the checker must name the same activity unprompted, or say yes to what two looks have shown.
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


@dataclass(frozen=True)
class Acting:
    """Shares are the embedder's, and times are in seconds."""

    faint: float = 0.15
    """The share from which something may be going on."""
    down: float = 0.5
    """The share from which someone seems to lie on the floor."""
    plain: float = 0.7
    """The share from which the checker's yes bears an activity out."""
    unsure: float = -1.0
    """The checker's log-odds that are enough for someone who is so plainly on the floor."""
    named: float = 0.1
    """The least share of an activity that the checker names, and its least confidence in it."""
    lying: float = 1.5
    """For so long, someone must be seen on the floor."""
    retry: float = 0.5
    pause: float = 8.0
    """The shortest and the longest before the checker is asked again about what it refused."""
    doing_again: float = 120.0
    lying_again: float = 20.0
    """What has stopped for so long is news again."""


ACTING = Acting()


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
            self.ripe = now + min(max(now - self.since, ACTING.retry), ACTING.pause)
        return may


class _Look(NamedTuple):
    what: str
    share: float
    doing: dict[str, float]
    """The share of each activity."""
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
        crop: Callable[[Box], Crop],
    ) -> list[Event]:
        """It looks at two at most: the flattest, who `maybe` is a person, and the largest."""
        flattest = max((*people, *maybe), key=_flatness, default=None)
        largest = max(people, key=lambda each: each.area, default=None)
        looks: dict[str, _Look] = {}
        for thing in dict.fromkeys((largest, flattest)):
            if thing and thing.box and (look := self._look(thing, crop(thing.box), people)):
                looks[look.what] = max(look, looks.get(look.what, look), key=lambda e: e.share)
        for what, spell in list(self._spells.items()):
            again = ACTING.lying_again * spell.told if what == ON_FLOOR else ACTING.doing_again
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

    def _look(self, thing: Thing, crop: Crop, people: Sequence[Thing]) -> _Look | None:
        if not (shares := crop.shares(self._vocabulary.doings)):
            return None
        doing = {each: shares[each].mean for each in self._vocabulary.activities if thing in people}
        seen = {**doing, ON_FLOOR: shares[ON_FLOOR].around}
        what = max(seen, key=seen.__getitem__)
        return _Look(what, seen[what], doing, thing, crop) if seen[what] >= ACTING.faint else None

    def _of_floor(self, now: float, look: _Look) -> Event | None:
        if look.share < ACTING.down:
            return None
        spell = self._spells.setdefault(ON_FLOOR, _Spell(now, now + ACTING.lying))
        if now < spell.since + ACTING.lying:
            self.due = min(self.due, spell.ripe)
        if not spell.may_ask(now):
            return None
        least = ACTING.unsure * (look.share >= ACTING.plain)
        agreed = look.crop.affirms(f"Is the person {ON_FLOOR}?", least)
        spell.told = agreed and look.crop.shows_someone
        return Event("on_floor", look.thing, now) if spell.told else None

    def _of_activity(self, now: float, look: _Look) -> Event | None:
        spell = self._spells.setdefault(look.what, _Spell(now, now))
        plain, twice = look.share >= ACTING.plain, look.what in self._just_seen
        what = None
        if spell.may_ask(now) and not (what := self._named(look)) and plain and twice:
            what = look.what if look.crop.affirms(f"Is the person {look.what}?") else None
        if plain and not (twice or what or spell.told):
            spell.ripe = self.due = min(self.due, now + ACTING.retry)
        if not what or (spell := self._spells.setdefault(what, _Spell(now, now))).told:
            return None
        spell.told = True
        return Event("activity", look.thing, now, activity=what)

    def _named(self, look: _Look) -> str | None:
        """The activity whose wording holds an answer of the checker's, unless a posture's does."""
        doings = self._vocabulary.doings
        for answer in look.crop.answers("What is the person doing?"):
            words = set(answer.text.lower().split())
            meant = {what for what in doings if any(words <= {*e.split()} for e in doings[what])}
            if meant and meant <= look.doing.keys() and (answer.confidence or 1) >= ACTING.named:
                what = max(meant, key=look.doing.__getitem__)
                # A word that fits several, such as "cleaning", is often a guess.
                if look.doing[what] >= (ACTING.named if len(meant) == 1 else ACTING.plain):
                    return what
        return None


def _flatness(thing: Thing) -> float:
    left, top, right, bottom = thing.box or boxes.FRAME
    return (right - left) / (bottom - top)
