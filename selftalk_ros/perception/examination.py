"""One keyframe's sightings, matched with the tracks, and the things that this settles."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes, evidence
from selftalk_ros.perception.evidence import Weights
from selftalk_ros.perception.glance import Glance, Sighting
from selftalk_ros.perception.keyframes import Overlay
from selftalk_ros.perception.parameters import CHANGING, NAMING, OVERLAP
from selftalk_ros.perception.relations import ground_of
from selftalk_ros.perception.tracker import Tracker
from selftalk_ros.perception.tracks import Track, ballot


@dataclass(eq=False)
class Examination:
    """What lies behind the scenes that come of one keyframe."""

    glance: Glance
    overlay: Overlay
    tracker: Tracker
    vocabulary: Vocabulary
    weights: Weights
    sightings: dict[int, Sighting] = field(default_factory=dict)
    """By track."""
    expected: list[Track] = field(default_factory=list)
    """The known things that the frame might have shown."""
    pending: Collection[int] = ()
    """The tracks that may just have come or gone, and so cannot be settled yet."""
    standing: bool = False
    """No other viewpoint will come to settle a doubt."""
    checked: dict[str, float] = field(default_factory=dict)
    """The checker's log-odds, by noun."""

    def track(self, scene: Scene, sightings: list[Sighting], witnesses: int) -> None:
        """So many models must have had their say for one frame to be enough.

        The other names that a thing is given are votes on its one track. With tracks of their own,
        each name would keep its lead there, and the first to be remembered would stay. A person is
        never taken for another name of a thing.
        """
        here = self.overlay.here
        sure: list[Thing] = []
        new: dict[Thing, Track] = {}
        sightings = sorted(sightings, key=lambda e: (e.thing.detected, e.thing.confidence))[::-1]
        for each in sightings:
            rival = next((e for e in sure if self._rivals(each.thing, e)), None)
            if rival and (each.thing.label != PERSON or rival.label == PERSON):
                labels = Counter(new[rival].labels) + Counter(ballot(each.thing))
                new[rival] = replace(new[rival], labels=dict(labels))
                continue
            agreed = len(evidence.sources(each.evidence)) >= witnesses
            track = Track.of(each.thing, scene, here.last)
            new[each.thing] = replace(track, since=here.id, agreed=agreed)
            sure += [each.thing] * (agreed and each.thing.confidence >= self.weights.listed)
        shown = {key for each in self.overlay.aligned for key in each.boxes} | {
            *self.tracker.recent
        }
        self.expected = [
            each
            for each in self.tracker.known()
            if not shown.isdisjoint((each.id, *each.aliases)) or self._is_near(each)
        ]
        tracks = self.tracker.update(self.overlay, new, self.expected)
        sightings = [each for each in sightings if each.thing in new]
        self.sightings = {track.id: each for track, each in zip(tracks, sightings, strict=True)}

    @property
    def sighted(self) -> dict[int, Thing]:
        return {key: each.thing for key, each in self.sightings.items()}

    def rated(self, lingering: Mapping[int, Thing]) -> Iterable[tuple[Thing, bool]]:
        """Each thing in view as its track has it, and whether it is established."""
        for key, thing in {**self.sighted, **lingering}.items():
            if track := self.tracker.get(key):
                thing = replace(thing, id=track.id, label=track.label, confidence=track.belief)
                yield thing, track.agreed and track.belief >= self.weights.listed

    def settle(self, scene: Scene, rated: Iterable[tuple[Thing, bool]]) -> Scene:
        """The scene with its things and candidates. Each has one label, and a tight box if any."""
        things: list[Thing] = []
        candidates: list[Thing] = []
        ranked = sorted(rated, key=lambda e: (e[1], e[0].detected, e[0].confidence), reverse=True)
        for thing, established in ranked:
            outranked = any(self._rivals(thing, each) for each in things)
            if thing.confidence >= NAMING.candidate and not outranked:
                (things if established else candidates).append(thing)
        things, candidates = (
            sorted(each, key=lambda e: -e.confidence)
            for each in (self._recognised(things), candidates)
        )
        scene = replace(scene, things=tuple(things), candidates=tuple(candidates))
        for thing in (*things, *candidates):
            if thing.id in self.sightings:
                self.tracker.relate(thing, scene)
        self.remember(scene)
        return scene

    def remember(self, scene: Scene) -> None:
        """What someone wears or carries comes and goes with them, and could tell them apart."""
        people = self.overlay.here.people
        for thing in scene.things:
            track = self.tracker.get(thing.id)
            if not track or track.human or track.listed or thing.id in self.pending:
                continue
            unplaced = not thing.detected and self.vocabulary.movable(thing.label)
            on_them = not thing.box or boxes.covered(thing.box, people) >= OVERLAP.mostly
            worn = people and (unplaced or on_them) and not ground_of(thing, scene)
            if (self.standing or track.settled) and not worn:
                self.tracker.put(replace(track, listed=True))

    def _recognised(self, things: list[Thing]) -> list[Thing]:
        """Each under the id of the remembered thing that it is, and once."""
        ids = {each.id for each in things}
        for key in [e.id for e in things if e.id in self.sightings and e.id not in self.pending]:
            if (track := self.tracker.get(key)) and not track.human:
                track = self.tracker.recognise(track, self.overlay, ids)
                ids.add(track.id)
                self.sightings[track.id] = self.sightings[key]
        known = (replace(each, id=(self.tracker.get(each.id) or each).id) for each in things[::-1])
        return list({each.id: each for each in known}.values())

    def _is_near(self, track: Track) -> bool:
        here = self.overlay.here
        if not (here.camera and track.position and here.places(track.last)):
            return False
        return math.dist(track.position, here.camera.position) < 2 * CHANGING.farthest

    def _rivals(self, a: Thing, b: Thing) -> bool:
        alike = b.label in self.vocabulary.alike(a.label)
        if not (a.box and b.box):
            return alike
        if a.detected and b.detected:
            same = alike and boxes.same_thing(a.box, b.box)
            return same or boxes.iou(a.box, b.box) > OVERLAP.closely
        inside = alike and boxes.nested(a.box, b.box) > OVERLAP.mostly
        return a.label == b.label or inside or boxes.iou(a.box, b.box) > OVERLAP.mostly
