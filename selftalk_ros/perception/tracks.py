"""A track is all that is known of one individual thing. It never changes in place."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.special import expit

from selftalk_ros.core.frame import Box
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.scene import PERSON, Point, Scene, Thing
from selftalk_ros.geometry import projection
from selftalk_ros.models.calibration import logit
from selftalk_ros.perception import boxes, colors
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.parameters import BELIEVING, OVERLAP, TRACKING

_K = TypeVar("_K")


@dataclass(frozen=True)
class Space:
    """Coordinates that can be compared with each other."""

    frame_id: str
    map_name: str = ""
    run: int = 0
    """0 in a named map, whose coordinates outlast the run."""
    jumps: int = field(default=-1, compare=False)
    """The localiser's count of jumps, or -1 for what was stored before this run."""
    up: Point = field(default=(0.0, 0.0, 1.0), compare=False)


@dataclass(frozen=True)
class Moment:
    """When and from where something was seen. `time_ns` is the wall clock's."""

    time_ns: int
    run: int = 0
    source: str = ""
    stamp_ns: int = 0
    view: int = 0
    space: Space | None = None
    pose: Pose | None = None
    scene_time: float = -math.inf
    """`Scene.time`, which means nothing after a restart."""

    def shares_space(self, other: Moment) -> bool:
        """Whether the coordinates are the same, with no jump in between."""
        ours, theirs = self.space, other.space
        return bool(
            ours and theirs and ours == theirs and len({ours.jumps, theirs.jumps} - {-1}) < 2
        )


@dataclass(frozen=True, eq=False)
class Track:
    """Each mapping holds votes, and the most votes win."""

    id: int
    last: Moment
    since: int = 0
    """The keyframe from which on it has been where it is."""
    labels: Mapping[str, float] = field(default_factory=dict)
    colors: Mapping[str, float] = field(default_factory=dict)
    rooms: Mapping[str, float] = field(default_factory=dict)
    grounds: Mapping[int, float] = field(default_factory=dict)
    """The ids of what it is on or in, and 0 for nothing."""
    neighbours: Mapping[int, float] = field(default_factory=dict)
    apart: tuple[int, ...] = ()
    """The ids of its like that were seen beside it, and so are others."""
    aliases: tuple[int, ...] = ()
    """The ids of tracks that turned out to be this thing."""

    detected: bool = False
    """It has had a tight box."""
    confidence: float = 0.0
    """That of its sightings, on average."""
    checked: float = 0.0
    """The log-odds that the checker last added."""
    agreed: bool = True
    """It rests on more than one model's word about one frame."""
    sightings: int = 1
    viewpoints: int = 1
    misses: int = 0
    """How often it was overlooked while in plain view."""
    present: bool = True
    announced: bool = False
    """Its coming was seen."""
    listed: bool = False
    """It is settled enough to be remembered."""
    pinned: bool = False
    """A person has pointed it out."""

    position: Point | None = None
    low: Point | None = None
    high: Point | None = None
    reach: float = 0.0
    """The greatest distance at which it was recognised."""
    points: Array | None = None
    """On its surface, once that has been seen whole."""
    looks: Array | None = None
    """A row for each side from which it looks different."""

    @classmethod
    def of(cls, thing: Thing, scene: Scene, moment: Moment) -> Track:
        """What one frame shows of a thing."""
        rooms = {scene.room: 1.0 if scene.room else TRACKING.abstaining}
        track = Track(thing.id, moment, labels=ballot(thing), rooms=rooms, detected=thing.detected)
        track = replace(track, confidence=thing.confidence)
        if thing.box and thing.detected and not track.human:
            named, look = colors.measure(scene.frame.pixels, thing.box)
            track = replace(track, colors={} if scene.monochrome else vote({}, named), looks=look)
        people = [e.box for e in scene.things if e.label == PERSON and e.box and e is not thing]
        if not thing.box or boxes.covered(thing.box, people) >= OVERLAP.partly:
            return track  # someone who stands before a thing is no part of it
        return _placed(track, thing.box, scene.frame.geometry)

    @cached_property
    def label(self) -> str:
        """One who has been seen whole stays a person."""
        return (
            PERSON if self.announced and {PERSON, HAND} & {*self.labels} else _winner(self.labels)
        )

    @cached_property
    def room(self) -> str:
        return _winner(self.rooms)

    @property
    def color(self) -> str:
        return _winner(self.colors)

    @property
    def human(self) -> bool:
        return self.label in (PERSON, HAND)

    @cached_property
    def size(self) -> float:
        """Its longest side in metres, or 0 if that is not known."""
        return float(np.subtract(self.high, self.low).max()) if self.low and self.high else 0.0

    @cached_property
    def belief(self) -> float:
        """The probability that it is real: the frames that showed it, against those that should."""
        further = min(self.viewpoints - 1, BELIEVING.viewpoints)
        odds = logit(self.confidence) + self.checked + BELIEVING.arrival * self.announced
        odds += further * (BELIEVING.viewpoint if self.detected else BELIEVING.rough_viewpoint)
        hits = self.sightings / (self.sightings + self.misses)
        return float(expit(odds + BELIEVING.miss * math.log(hits)))

    @property
    def settled(self) -> bool:
        """A large thing shows in many frames, and one never seen whole is easily misnamed."""
        partial = self.size >= TRACKING.large or (self.position and self.points is None)
        needed = BELIEVING.viewpoints if not self.detected else 1 + bool(partial)
        return self.announced or (self.viewpoints >= needed and self.belief >= BELIEVING.remembered)

    def likeness(self, other: Track) -> float | None:
        """From 0 to 1, between the two sides that are most alike. None if either has no look."""
        if self.looks is None or other.looks is None:
            return None
        return float((self.looks.astype(np.float32) @ other.looks.astype(np.float32).T).max())

    def differs(self, other: Track, least: float = TRACKING.alike) -> bool:
        """Whether their looks show them to be two things."""
        return (likeness := self.likeness(other)) is not None and likeness < least

    def comparable(self, other: Track) -> bool:
        """Whether their positions can be held against each other."""
        return bool(self.position and other.position) and self.last.shares_space(other.last)

    def may_overlap(self, other: Track) -> bool:
        """By one axis. It is quick, and rules out nearly all of a large map."""
        if not (self.low and self.high and other.low and other.high):
            return False
        pad = 2 * TRACKING.padding
        return self.low[0] - pad < other.high[0] and other.low[0] - pad < self.high[0]

    def overlap(self, other: Track) -> tuple[float, float]:
        """The volume that two things share: as a share of the smaller, and of both together."""
        assert self.low and self.high and other.low and other.high
        common = first = second = 1.0
        pad = 2 * TRACKING.padding
        for a, b, c, d in zip(self.low, self.high, other.low, other.high, strict=True):
            common *= max(min(b, d) - max(a, c) + pad, 0.0)
            first, second = first * (b - a + pad), second * (d - c + pad)
        return common / min(first, second), common / (first + second - common)

    def fused(self, new: Track, stayed: bool = True) -> Track:
        """With a later track of the same thing. Unless it has `stayed`, its place is forgotten."""
        old = (
            self if stayed else replace(self, rooms={}, grounds={}, neighbours={}, since=new.since)
        )
        lately = abs(new.last.scene_time - old.last.scene_time) <= TRACKING.out_of_view
        if stayed and lately and not new.last.space:  # one lost pose must not cost it its place
            new = replace(new, last=replace(new.last, space=old.last.space, pose=old.last.pose))
        share = max(new.sightings / (old.sightings + new.sightings), 1 - TRACKING.fading)
        odds = logit(old.confidence)
        votes = ("labels", "colors", "rooms", "grounds", "neighbours")
        fused = replace(
            old,
            **{name: vote(getattr(old, name), getattr(new, name)) for name in votes},  # type: ignore[arg-type]
            last=new.last,
            apart=links(old.apart, new.apart),
            detected=old.detected or new.detected,
            confidence=float(expit(odds + share * (logit(new.confidence) - odds))),
            agreed=old.agreed or new.agreed,
            sightings=old.sightings + new.sightings,
            viewpoints=old.viewpoints + new.viewpoints,
            listed=old.listed or new.listed,
            reach=max(old.reach, new.reach),
        )
        if new.looks is not None and (old.likeness(new) or 0.0) < (1 + TRACKING.very_alike) / 2:
            kept = (
                []
                if old.looks is None
                else [old.looks[:1], old.looks[1:][2 - TRACKING.most_looks :]]
            )
            fused = replace(fused, looks=np.concatenate([*kept, new.looks[:1]]))
        placed = stayed and old.position and new.last.shares_space(old.last)
        if not placed or (new.position and new.detected > old.detected):
            return replace(
                fused, position=new.position, low=new.low, high=new.high, points=new.points
            )
        return (
            _averaged(fused, new, share) if new.position and new.detected == old.detected else fused
        )


def ballot(thing: Thing) -> dict[str, float]:
    """A sighting's vote for its label. One clear look outweighs several doubtful ones."""
    return {thing.label: thing.confidence**TRACKING.decisive}


def vote(votes: Mapping[_K, float], new: Mapping[_K, float]) -> Mapping[_K, float]:
    if not new:
        return votes
    summed = {k: TRACKING.fading * votes.get(k, 0.0) + new.get(k, 0.0) for k in {**votes, **new}}
    best = sorted(summed, key=summed.__getitem__, reverse=True)[: TRACKING.most_votes]
    return {key: round(summed[key], 3) for key in best}


def links(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(dict.fromkeys((*new, *old)))[: TRACKING.most_links]


def _winner(votes: Mapping[str, float]) -> str:
    return max(votes, key=votes.__getitem__, default="")


def _placed(track: Track, box: Box, geometry: Geometry) -> Track:
    if not (geometry.camera and geometry.intrinsics and track.last.space):
        return track
    points, position = projection.surface(box, geometry), projection.locate(box, geometry)
    if points is None or position is None:
        return track
    heights = points @ track.last.space.up  # the lowest may belong to what it stands on
    above = points[heights >= heights.max() - OVERLAP.wholly * np.ptp(heights)]
    low, high = map(_point, np.percentile(above, [3, 97], axis=0))
    track = replace(
        track,
        position=position,
        low=low,
        high=high,
        reach=math.dist(geometry.camera.position, position),
    )
    # A few stray readings, as on a chair's chrome legs, are no surface that could be seen through.
    if not track.detected or boxes.is_cut(box) or len(above) < TRACKING.points:
        return track
    sample = above[np.linspace(0, len(above) - 1, TRACKING.points).astype(int)]
    return replace(track, points=sample.astype(np.float32))


def _averaged(known: Track, new: Track, share: float) -> Track:
    """A view of a part of the thing, which has no `points`, can only add to its extent."""
    old, now = np.array([known.low, known.high]), np.array([new.low, new.high])
    union = np.array([np.minimum(old[0], now[0]), np.maximum(old[1], now[1])])
    target = union if new.points is None else (union + now) / 2
    bounds = old + (target - old) * (1.0 if known.points is None and new.detected else share)
    # What hid a part of it must not become its surface, or it would go with that.
    whole = new.points is not None and known.overlap(new)[1] >= OVERLAP.mostly
    mean = np.average([known.position, new.position], axis=0, weights=[1 - share, share])
    large = np.ptp(bounds, axis=0).max() > TRACKING.large
    return replace(
        known,
        position=_point(bounds.mean(axis=0) if large else mean),
        low=_point(bounds[0]),
        high=_point(bounds[1]),
        points=new.points if known.points is None or whole else known.points,
    )


def _point(values: Array) -> Point:
    x, y, z = (round(float(each), 3) for each in values)
    return x, y, z
