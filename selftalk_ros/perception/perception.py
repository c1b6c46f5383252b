"""From frames to scenes. There is no clock and no thread in it."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scipy.special import expit

from selftalk_ros.core.frame import Box, Frame, View
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Event, Scene, Thing
from selftalk_ros.language import ontology
from selftalk_ros.models import vocabulary
from selftalk_ros.models.calibration import logit
from selftalk_ros.perception import boxes, evidence, proofs
from selftalk_ros.perception.activities import Activities
from selftalk_ros.perception.alignment import Alignment
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.boxes import OVERLAP
from selftalk_ros.perception.changes import ChangeDetector
from selftalk_ros.perception.crops import Crop, presence_question
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.glance import Glance, Sighting
from selftalk_ros.perception.handling import Handling
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.people import People
from selftalk_ros.perception.relations import ground_of
from selftalk_ros.perception.swaps import SwapFinder
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.tracker import Memory, Tracker
from selftalk_ros.perception.tracks import BELIEVING, Track
from selftalk_ros.perception.views import UsableFrame, ViewTracker
from selftalk_ros.perception.windows import NAMING

if TYPE_CHECKING:
    from selftalk_ros.models.encoded_image import EncodedImage
    from selftalk_ros.models.loading import Models

MOST_CHECKED = 12  # labels that the checker is asked about
MOST_RECENT = 10  # keyframes that keep their pixels


@dataclass(eq=False)
class _Examination:
    """What lies behind the scenes that come of one keyframe."""

    glance: Glance
    overlay: Overlay
    tracker: Tracker
    sightings: dict[int, Sighting]
    """By track."""
    standing: bool
    """No other viewpoint will come to settle a doubt."""
    checked: dict[str, float] = field(default_factory=dict)
    """The checker's log-odds, by noun."""


class Perception:
    """One thread calls `update`, `poll`, `finish` and `hand_over`. Any may call the rest."""

    def __init__(self, models: Models, memory: Memory | None = None) -> None:
        self.vocabulary = vocabulary.read_vocabulary(models.preset.data_file(vocabulary.FILE_NAME))
        self._ontology = ontology.use(self.vocabulary)
        self._weights = evidence.read_weights(models.preset.data_file(evidence.FILE_NAME))
        self._models, self._memory = models, memory or Memory()
        self._witnesses = min(2, sum(map(bool, (models.detector, models.embedder, models.checker))))
        self._lock = threading.RLock()
        self._examinations: WeakKeyDictionary[Frame, _Examination] = WeakKeyDictionary()
        self._unsaved: list[Keyframe | int] = []
        self._tracker = Tracker(self.vocabulary, self._memory)
        self.restart()

    def restart(self) -> None:
        """Another stream begins, whose times have nothing to do with the last one's."""
        with self._lock:
            self._views, self._tracker = ViewTracker(), Tracker(self.vocabulary, self._memory)
            self._changes = ChangeDetector(self._tracker, self.vocabulary, self._weights.listed)
            self._background, self._people = Background(), People()
            self._swaps = SwapFinder(self.vocabulary)
            self._handling = Handling(self._tracker, self._changes, self.vocabulary)
            self._activities = Activities(self.vocabulary)
            self._recent: list[Keyframe] = []  # the latest last
            self._examined: Scene | None = None  # that of the latest keyframe
            self._view: View | None = None
            self._flaw: str | None = None
            self._now = 0.0

    def update(self, frame: Frame, now: float) -> Scene:
        """The scene of a stream's next frame. One that begins a view has that view's frame."""
        self._now = now
        begun = self.poll(now) if self._views.leaving else None
        due = self._changes.is_due(now) or self._is_better_placed(frame)
        due |= now >= self._activities.due
        if self._views.is_repeat(frame.pixels, now) and not due:
            return begun or self.poll(now) or self._scene(frame)
        self._flaw = self._views.see(frame, now)
        if (new := self._views.newest) and self._recent and self._recent[-1].people:
            self._people.follow(new.motion)
        if begun := begun or self.poll(now):
            return begun
        watching = new and self._recent and not self._views.leaving
        due |= bool(new and now >= self._swaps.due and new.at_rest)
        if new and watching and (due or new.is_worth_a_glance(self._recent[-1])):
            return self._examine(new, self._view)
        return self._scene(frame)

    def poll(self, now: float) -> Scene | None:
        """The scene of a view that has fallen due, though no frame has come."""
        self._now = now if math.isfinite(now) else self._now
        if not (view := self._views.poll(now)) or not (shown := self._views.shown):
            return None
        self._view = None  # If a model fails, this view is dropped.
        examined = self._examined and self._examined.frame is view.frame
        scene = self._scene(view.frame) if examined else self._examine(shown, view)
        self._view = view
        return replace(scene, view=view, flaw=None)

    def finish(self) -> Scene | None:
        """The scene of a view that is still pending when a recording ends."""
        return self.poll(math.inf)

    def look(self, frame: Frame) -> Scene:
        """A lone picture, which is its own view and has no events."""
        self.restart()
        return self._still(Scene(frame), self._tracker, [])

    def peek(self, frame: Frame, now: float, view: View | None) -> Scene:
        """An extra look at a stream's frame, out of turn. It keeps nothing."""
        with self._lock:
            tracker, recent = self._tracker.copy(), list(self._recent)
        return self._still(Scene(frame, now, view), tracker, recent)

    def hand_over(self, keep: Callable[[list[Track | Keyframe | int]], None]) -> None:
        """Gives the memory what has been settled: tracks, keyframes, and ids of spent ones."""
        with self._lock:
            tracks = filter(None, map(self._tracker.recent.get, self._tracker.changed))
            settled = [each for each in tracks if each.listed or self._memory.get(each.id)]
            if settled or self._unsaved:
                keep([*sorted(settled, key=lambda each: each.id), *self._unsaved])
            self._tracker.changed, self._unsaved = set(), []

    def confirm(self, scene: Scene, image: EncodedImage) -> Scene:
        """The scene after the checker has been asked about what is in doubt."""
        examination = self._examinations.get(scene.frame)
        if scene.confirmed or not (self._models.checker and examination):
            return scene
        tracker, known = examination.tracker, (*scene.things, *scene.candidates)
        doubtful = {
            thing: track
            for thing in sorted(known, key=lambda thing: -thing.confidence)
            if thing.id in examination.sightings and thing.confidence < BELIEVING.beyond_doubt
            if (track := tracker.get(thing.id))
        }
        labels = dict.fromkeys(
            t.label for t in sorted(doubtful, key=lambda t: doubtful[t].checked != 0)
        )
        checked = self._check(list(labels)[:MOST_CHECKED], image, examination)
        rated = {thing: thing in scene.things for thing in known}
        with self._lock:
            for thing in (each for each in doubtful if each.label in checked):
                sighting, track = (
                    examination.sightings[thing.id],
                    tracker.get(thing.id) or doubtful[thing],
                )
                chance = self._weights.chance({**sighting.evidence, "yes": checked[thing.label]})
                added = logit(chance * sighting.own) - logit(sighting.thing.confidence)
                confidence = float(expit(logit(thing.confidence) + added - doubtful[thing].checked))
                track = replace(track, checked=added, agreed=True)
                tracker.put(
                    replace(track, listed=track.listed and track.belief >= self._weights.listed)
                )
                del rated[thing]
                rated[replace(thing, confidence=confidence)] = confidence >= self._weights.listed
            scene = self._settled(scene, rated.items(), examination)
            if self._examined and self._examinations.get(self._examined.frame) is examination:
                self._examined = replace(
                    self._examined, things=scene.things, candidates=scene.candidates
                )
        return replace(scene, confirmed=True)

    def presence(self, scene: Scene, image: EncodedImage, nouns: Sequence[str]) -> list[float]:
        """For each noun phrase that a question names, the probability that it is in view."""
        examination = self._examinations.get(scene.frame)
        listed = {thing.label: thing.confidence for thing in reversed(scene.things)}
        labels = {noun: self.vocabulary.label_of(noun) or noun for noun in nouns}
        for noun, label in labels.items():
            if not self.vocabulary.movable(label):  # one person's table is another's counter
                alike = {noun, *self.vocabulary.alike(label)}
                listed[noun] = max(
                    (t.confidence for t in scene.things if t.label in alike), default=0
                )
        doubtful = [noun for noun in nouns if listed.get(noun, 0.0) < BELIEVING.beyond_doubt]
        checked = self._check(doubtful, image, examination)
        chances = []
        for noun in nouns:
            found = dict(examination.glance.evidence(labels[noun]) if examination else {})
            found |= {"yes": checked[noun]} if noun in checked else {}
            odds = self._weights.of_noun(found) + self._weights.asked if found else 0.0
            chances.append(max(float(expit(odds)), listed.get(noun, 0.0)))
        return chances

    def _check(
        self, nouns: Sequence[str], image: EncodedImage, examination: _Examination | None
    ) -> dict[str, float]:
        checked = examination.checked if examination else {}
        new = [noun for noun in dict.fromkeys(nouns) if noun.strip() and noun not in checked]
        if new and self._models.checker:
            checked.update(zip(new, image.affirm([*map(presence_question, new)]), strict=True))
        return checked

    def _is_better_placed(self, frame: Frame) -> bool:
        """A parked robot's pose or depth may come after its first frame, and its pose may jump."""
        if not self._examined:
            return False
        old, new = self._examined.frame.geometry, frame.geometry
        parts = ("robot", "camera", "intrinsics", "depth")
        gained = any(getattr(old, e) is None and getattr(new, e) is not None for e in parts)
        gained |= bool(frame.detections and not self._examined.frame.detections)
        return gained or (new.camera is not None and old.jumps != new.jumps)

    def _scene(self, frame: Frame) -> Scene:
        """With the things of the last keyframe."""
        between, last = self._flaw or self._views.leaving, self._examined
        scene = Scene(frame, self._now, None if between else self._view, flaw=self._flaw)
        if not last or (between and frame is not last.frame):
            return replace(scene, monochrome=bool(last and last.monochrome))
        with self._lock:
            self._examinations[frame] = examination = self._examinations[last.frame]
            if not examination.standing and self._has_stood():
                examination.standing = True
                self._list(last, examination)
        timing = {"frame": frame, "time": scene.time, "view": scene.view, "flaw": scene.flaw}
        return replace(last, **timing, events=(), examined=frame is last.frame)  # type: ignore[arg-type]

    def _has_stood(self) -> bool:
        stand = self._changes.stand
        return bool(stand and self._now - stand.last.scene_time >= BELIEVING.dwell)

    def _examine(self, new: UsableFrame, view: View | None) -> Scene:
        """A keyframe's way: glance, track, look for changes, and settle what is there."""
        screens: list[Thing] = []
        if self._examined:
            last = self._recent[-1]
            since = Alignment(last.picture, new.thumbnail, last.loose)
            shown = (e for e in self._examined.things if e.label in self._ontology.displays)
            screens = [replace(e, box=since.carry(e.box)) for e in shown if e.box and since.overlap]
        glance = Glance(new.frame, self._models, self._ontology, screens)
        with self._lock:
            self._tracker.forget(new.time, but=self._lingering)
            scene = Scene(new.frame, new.time, view)
            scene, examination, expected = self._track(
                scene, new.thumbnail, glance, self._tracker, self._recent
            )
        events = self._follow_people(new.frame, examination)
        overlay, explained = examination.overlay, self._changes.explained(new.time, pending=True)
        crop = partial(Crop, models=self._models, vocabulary=self.vocabulary)
        swaps = self._swaps.update(overlay, self._background, crop, glance.screens, explained)
        self._background.learn(overlay.here, self._swaps.unsettled)
        with self._lock:
            self._handling.add(swaps)
            expected = [self._tracker.get(each.id) or each for each in expected]
            sighted = {key: each.thing for key, each in examination.sightings.items()}
            events += self._changes.update(examination.overlay, sighted, expected)
            events += self._handling.update(overlay, sighted, not self._swaps.unsettled)
            examination.standing = self._has_stood()
            scene = self._settled(scene, self._rated(examination, self._lingering), examination)
            self._examined = replace(scene, time=self._now)
            self._keep(examination.overlay, bool(events))
            return replace(self._examined, events=tuple(self._told(events, scene)))

    def _follow_people(self, frame: Frame, examination: _Examination) -> list[Event]:
        """The models may be needed, so others are not locked out meanwhile."""
        crop = cache(lambda box: Crop(frame.pixels, box, self._models, self.vocabulary))
        here, sightings = examination.overlay.here, examination.sightings
        humans = {k: e.thing for k, e in sightings.items() if e.thing.label in (PERSON, HAND)}
        self._background.compare(frame.pixels, here)
        events = self._people.update(examination.overlay, humans, self._background, crop)
        maybe = [replace(each, id=key) for key, each in humans.items() if each.label == PERSON]
        if (box := examination.glance.lying) and not any(boxes.iou(box, e) for e in here.people):
            maybe.append(Thing(new_id(), PERSON, self._weights.listed, box))
        events += self._activities.update(here.last.scene_time, self._people.present, maybe, crop)
        with self._lock:
            lost, gone = self._people.lost, {e.thing.id for e in events if e.kind == "gone"}
            for key, each in list(sightings.items()):  # someone on the floor is no teddy bear
                box = None if key in humans else each.thing.box
                mistaken = box and any(boxes.iou(box, e) > OVERLAP.mostly for e in lost.values())
                if mistaken or key in (*lost, *gone):
                    del sightings[key]
            for key in gone:
                self._tracker.recent.pop(key, None)
            for person in self._people.present:
                if track := self._tracker.get(person.id):
                    self._tracker.put(replace(track, announced=True))
        return events

    @property
    def _lingering(self) -> dict[int, Box]:
        """What the detector has missed in the last keyframe, though it has not been seen to go."""
        return self._changes.lingering | self._people.lost

    def _still(self, scene: Scene, tracker: Tracker, recent: list[Keyframe]) -> Scene:
        frame, view_id, thumbnail = scene.frame, new_id(), Thumbnail(scene.frame.pixels)
        scene = replace(
            scene, view=scene.view or View(view_id, frame, view_id), flaw=thumbnail.flaw
        )
        glance = Glance(frame, self._models, self._ontology)
        with self._lock:
            scene, examination, _ = self._track(scene, thumbnail, glance, tracker, recent)
            examination.standing = not scene.flaw
            scene = self._settled(scene, self._rated(examination, {}), examination)
            if tracker is self._tracker and not scene.flaw:
                examination.overlay.here.boxes.update(
                    {t.id: t.box for t in (*scene.things, *scene.candidates) if t.box}
                )
                self._keep(examination.overlay, False)
                self._recent = []
            return scene

    def _track(
        self,
        scene: Scene,
        thumbnail: Thumbnail,
        glance: Glance,
        tracker: Tracker,
        recent: list[Keyframe],
    ) -> tuple[Scene, _Examination, list[Track]]:
        """Also returns the known things that the frame might have shown."""
        sightings, windows = glance.sightings(self._weights), glance.windows
        likely = tuple(e.thing for e in sightings if e.thing.confidence >= BELIEVING.credible)
        scene = replace(scene, things=likely, examined=True, monochrome=thumbnail.monochrome)
        scene = replace(scene, room=windows.room, embedding=windows.vector) if windows else scene
        boxed = [(each.label, each.box) for each in likely if each.detected and each.box]
        loose = [
            e for e in boxed if self.vocabulary.movable(e[0]) or e[0] in self._ontology.displays
        ]
        stored, moment = self._memory.keyframes(), self._memory.moment(scene)
        here = replace(
            Keyframe.of(
                scene.frame, thumbnail, moment, max((e.id for e in (*stored, *recent)), default=0)
            ),
            embedding=None if scene.embedding is None else scene.embedding.astype("float16"),
            people=[box for label, box in loose if label in (PERSON, HAND)],
            movables=tuple(box for label, box in loose if label not in (PERSON, HAND)),
        )
        overlay = Overlay(here, recent, stored)
        new = {
            each.thing: replace(
                Track.of(each.thing, scene, moment),
                since=here.id,
                agreed=len(evidence.sources(each.evidence)) >= self._witnesses,
            )
            for each in sightings
        }
        shown = {key for each in overlay.aligned for key in each.boxes} | tracker.recent.keys()
        expected = [
            each
            for each in tracker.known()
            if not shown.isdisjoint((each.id, *each.aliases))
            or (
                here.camera
                and each.position
                and here.places(each.last)
                and math.dist(each.position, here.camera.position) < 2 * proofs.PROVING.farthest
            )
        ]
        tracks = tracker.update(overlay, new, expected)
        by_track = {track.id: each for track, each in zip(tracks, sightings, strict=True)}
        examination = self._examinations[scene.frame] = _Examination(
            glance, overlay, tracker, by_track, False
        )
        return scene, examination, expected

    def _rated(
        self, examination: _Examination, lingering: dict[int, Box]
    ) -> Iterable[tuple[Thing, bool]]:
        """Each thing in view as its track has it, and whether it is established."""
        things = {key: each.thing for key, each in examination.sightings.items()}
        before = {each.id: each for each in self._examined.things} if self._examined else {}
        things |= {k: replace(before[k], box=box) for k, box in lingering.items() if k in before}
        for key, thing in things.items():
            if track := examination.tracker.get(key):
                thing = replace(thing, id=track.id, label=track.label, confidence=track.belief)
                yield thing, track.agreed and track.belief >= self._weights.listed

    def _settled(
        self, scene: Scene, rated: Iterable[tuple[Thing, bool]], examination: _Examination
    ) -> Scene:
        """The scene with its things and candidates. Each has one label, and a tight box if any."""
        things: list[Thing] = []
        candidates: list[Thing] = []
        for thing, established in sorted(
            rated, key=lambda e: (e[1], e[0].detected, e[0].confidence), reverse=True
        ):
            if thing.confidence >= NAMING.candidate and not any(
                self._rivals(thing, e) for e in things
            ):
                (things if established else candidates).append(thing)
        tracker, ids = examination.tracker, {each.id for each in things}
        for number, thing in enumerate(things):
            track = tracker.get(thing.id)
            if (
                track
                and not track.human
                and thing.id in examination.sightings
                and thing.id not in self._changes.pending
            ):
                track = tracker.recognise(track, examination.overlay, ids)
                ids.add(track.id)
                examination.sightings[track.id] = examination.sightings[thing.id]
                things[number] = replace(thing, id=track.id)
        things = list(
            {
                (tracker.get(e.id) or e).id: replace(e, id=(tracker.get(e.id) or e).id)
                for e in reversed(things)
            }.values()
        )
        things, candidates = (
            sorted(each, key=lambda e: -e.confidence) for each in (things, candidates)
        )
        scene = replace(scene, things=tuple(things), candidates=tuple(candidates))
        for thing in (*things, *candidates):
            if thing.id in examination.sightings:
                tracker.relate(thing, scene)
        self._list(scene, examination)
        return scene

    def _list(self, scene: Scene, examination: _Examination) -> None:
        """What someone wears or carries comes and goes with them, and could tell them apart."""
        people = examination.overlay.here.people
        for thing in scene.things:
            track = examination.tracker.get(thing.id)
            if not track or track.human or track.listed or thing.id in self._changes.pending:
                continue
            unplaced = not thing.detected and self.vocabulary.movable(thing.label)
            on_them = not thing.box or boxes.covered(thing.box, people) >= OVERLAP.mostly
            worn = people and (unplaced or on_them)
            if (examination.standing or track.settled) and not (
                worn and not ground_of(thing, scene)
            ):
                examination.tracker.put(replace(track, listed=True))

    def _rivals(self, a: Thing, b: Thing) -> bool:
        alike = b.label in self.vocabulary.alike(a.label)
        if not (a.box and b.box):
            return alike
        if a.detected and b.detected:
            return boxes.iou(a.box, b.box) > OVERLAP.closely or (
                alike and boxes.same_thing(a.box, b.box)
            )
        inside = alike and boxes.nested(a.box, b.box) > OVERLAP.mostly
        return a.label == b.label or inside or boxes.iou(a.box, b.box) > OVERLAP.mostly

    def _told(self, events: list[Event], scene: Scene) -> Iterable[Event]:
        """With the scene's thing and what that is on. Another name for one is no news."""
        for event in events:
            track = self._tracker.get(event.thing.id)
            thing = next((e for e in scene.things if track and e.id == track.id), None)
            ground = track and self._tracker.get(next(iter(track.grounds), 0))
            if (
                thing
                or event.kind != "appeared"
                or not event.thing.detected
                or event.thing.label == PERSON
            ):
                yield replace(
                    event, thing=thing or event.thing, ground=ground.label if ground else ""
                )

    def _keep(self, overlay: Overlay, eventful: bool) -> None:
        """The memory gets one keyframe for each viewpoint, and another when things change."""
        here = overlay.here
        homes = [
            h[0]
            for k in (*self._changes.lingering, *self._changes.pending)
            if (t := self._tracker.get(k)) and (h := overlay.home(t))
        ]
        wanted = [*homes, *[e for e in overlay.aligned if not e.people][:1]]
        order = sorted(self._recent, key=lambda each: (each in wanted, each.id))
        self._recent = [*sorted(order[1 - MOST_RECENT :], key=lambda each: each.id), here]
        same = [each for each in overlay.stored if overlay.same_viewpoint(each)]
        listed = [t for key in here.boxes if (t := self._tracker.get(key)) and t.listed]
        news = eventful or any(not any(e.box_of(t) for e in same) for t in listed)
        better = any(e.camera and e.last.shares_space(here.last) for e in same) < bool(here.camera)
        if not same or ((news or better) and not self._changes.pending):
            self._unsaved += [here.impersonal(), *(e.id for e in same[:-1])]
