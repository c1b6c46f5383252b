"""Decides which of the things that may be in view are established."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from scipy.special import expit

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import Thing
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.depictions import SCREENS
from selftalk_ros.perception.evidence import Sighting, Weights, sources
from selftalk_ros.perception.glance import same_thing
from selftalk_ros.perception.tracking import Track

# Log-odds that frames add to what the models say of each.
FURTHER_VIEWPOINT = 0.5
FURTHER_ROUGH = 0.1  # the embedder tends to repeat its mistakes from frame to frame
ARRIVAL = 2.0  # the pixels of just its box were seen to change
LOYALTY = 0.7  # by which a listed thing may fall short, so that it does not flicker

PLACED = -2.0  # log-odds of the embedder's best share, below which a rough box is a guess
LEAST_CANDIDATE = 0.03
SAME_BOX = 0.7  # overlap from which boxes of any two labels hold one thing
SAME_ROUGH_BOX = 0.5
DEPICTED = 0.75  # share of a rough box that lies in a picture or a screen
ALIKE_WITHIN = 0.5  # share of a rough box that lies in one with a like label


@dataclass(frozen=True)
class Claim:
    """A track as it was in one frame."""

    track: Track
    thing: Thing
    sightings: Sequence[Sighting]
    frames: float
    """The log-odds that frames add."""
    listed: bool

    @classmethod
    def of(cls, track: Track) -> Claim:
        label, last = track.label, track.last
        placed = last.detected or last.evidence["share"] >= PLACED
        box, position = (track.box, last.position) if placed else (None, None)
        thing = Thing(track.id, label, 0.0, box, position, detected=last.detected)
        named = [each for each in track.sightings if each.label == label] or [last]
        frames = (
            FURTHER_VIEWPOINT if last.detected else FURTHER_ROUGH
        ) * track.support + ARRIVAL * track.arrived
        return cls(track, thing, named, frames, track.listed)


@dataclass(frozen=True)
class Lister:
    vocabulary: Vocabulary
    weights: Weights
    witnesses: int
    """How many models must have had their say, unless frames agree."""

    def rated(self, claim: Claim, checked: Mapping[str, float]) -> tuple[Thing, bool]:
        """The thing with its confidence, and whether that establishes it."""
        label = claim.thing.label
        checker = {"yes": checked[label]} if label in checked else {}
        evidence = [{**each.evidence, **checker} for each in claim.sightings]
        odds = claim.frames + fmean(
            logit(self.weights.chance(each) * sighting.own)
            for each, sighting in zip(evidence, claim.sightings, strict=True)
        )
        agreed = claim.frames > 0 or max(map(len, map(sources, evidence))) >= self.witnesses
        enough = odds + LOYALTY * claim.listed >= logit(self.weights.listed)
        return replace(claim.thing, confidence=float(expit(odds))), agreed and enough

    def split(
        self, rated: Iterable[tuple[Thing, bool]]
    ) -> tuple[tuple[Thing, ...], tuple[Thing, ...]]:
        """Things and candidates, likeliest first. A thing has one label, and a tight box if any."""
        things: list[Thing] = []
        candidates: list[Thing] = []
        order = sorted(
            rated, key=lambda it: (it[1], it[0].detected, it[0].confidence), reverse=True
        )
        for thing, established in order:
            if thing.confidence >= LEAST_CANDIDATE and not any(
                self._rivals(thing, other) for other in things
            ):
                (things if established else candidates).append(thing)
        screens = [thing.box for thing in things if thing.label in SCREENS and thing.box]
        return _in_the_room(things, screens), _in_the_room(candidates, screens)

    def _rivals(self, a: Thing, b: Thing) -> bool:
        alike = b.label in self.vocabulary.alike(a.label)
        if not (a.box and b.box):
            return alike
        if a.detected and b.detected:
            return boxes.iou(a.box, b.box) > SAME_BOX or (alike and same_thing(a.box, b.box))
        inside = max(boxes.within(a.box, b.box), boxes.within(b.box, a.box))
        return (
            a.label == b.label
            or (alike and inside > ALIKE_WITHIN)
            or boxes.iou(a.box, b.box) > SAME_ROUGH_BOX
        )


def _in_the_room(things: Iterable[Thing], screens: Sequence[Box]) -> tuple[Thing, ...]:
    """Likeliest first, less what the embedder has seen in a picture, such as a painted tree."""
    real = (
        thing
        for thing in things
        if thing.detected
        or thing.label in SCREENS
        or not (thing.box and boxes.covered(thing.box, screens) >= DEPICTED)
    )
    return tuple(sorted(real, key=lambda thing: -thing.confidence))
