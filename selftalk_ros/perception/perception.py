"""From frames to scenes. There is no clock and no thread in it."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scipy.special import expit

from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import ontology
from selftalk_ros.models import vocabulary
from selftalk_ros.perception import checking, evidence
from selftalk_ros.perception.alignment import Alignment
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.examination import Examination
from selftalk_ros.perception.glance import Glance
from selftalk_ros.perception.happenings import Happenings
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.parameters import ALIGNING, BELIEVING
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.tracker import Memory, Tracker
from selftalk_ros.perception.tracks import Track
from selftalk_ros.perception.views import UsableFrame, ViewTracker

if TYPE_CHECKING:
    from selftalk_ros.models.encoded_image import EncodedImage
    from selftalk_ros.models.loading import Models


class Perception:
    """One thread calls `update`, `poll`, `finish` and `hand_over`. Any may call the rest."""

    def __init__(self, models: Models, memory: Memory | None = None) -> None:
        self.vocabulary = vocabulary.read_vocabulary(models.preset.data_file(vocabulary.FILE_NAME))
        self._ontology = ontology.use(self.vocabulary)
        self._weights = evidence.read_weights(models.preset.data_file(evidence.FILE_NAME))
        self._models, self._memory = models, memory or Memory()
        self._witnesses = min(2, sum(map(bool, (models.detector, models.embedder, models.checker))))
        self._lock = threading.RLock()
        self._examinations: WeakKeyDictionary[Frame, Examination] = WeakKeyDictionary()
        self._unsaved: list[Keyframe | int] = []
        self._tracker = Tracker(self.vocabulary, self._memory)
        self.restart()

    def restart(self) -> None:
        """Another stream begins, whose times have nothing to do with the last one's."""
        with self._lock:
            self._views, self._tracker = ViewTracker(), Tracker(self.vocabulary, self._memory)
            parts = self._models, self.vocabulary, self._tracker, self._weights.listed
            self._happenings = Happenings(*parts)
            self._recent: list[Keyframe] = []  # the latest last
            self._examined: Scene | None = None  # that of the latest keyframe
            self._view: View | None = None
            self._flaw: str | None = None
            self._now = 0.0

    def update(self, frame: Frame, now: float) -> Scene:
        """The scene of a stream's next frame. One that begins a view has that view's frame."""
        self._now = now
        begun = self.poll(now) if self._views.leaving else None
        due = self._happenings.is_due(now) or self._is_better_placed(frame)
        if self._views.is_repeat(frame.pixels, now) and not due:
            return begun or self.poll(now) or self._scene(frame)
        self._flaw = self._views.see(frame, now)
        if (new := self._views.newest) and self._recent and self._recent[-1].people:
            self._happenings.people.follow(new.motion)
        if begun := begun or self.poll(now):
            return begun
        watching = new and self._recent and not self._views.leaving
        due |= bool(watching and new and self._happenings.is_due(now, new.at_rest))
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
        doubtful = checking.ask_about_doubts(scene, image, examination)
        with self._lock:
            scene = checking.reconsider(scene, doubtful, examination)
            if self._examined and self._examinations.get(self._examined.frame) is examination:
                self._examined = replace(
                    self._examined, things=scene.things, candidates=scene.candidates
                )
        return replace(scene, confirmed=True)

    def presence(self, scene: Scene, image: EncodedImage, nouns: Sequence[str]) -> list[float]:
        """For each noun phrase that a question names, the probability that it is in view."""
        examination = self._examinations.get(scene.frame)
        listed = {noun: checking.listed(scene, noun, self.vocabulary) for noun in nouns}
        checked = examination.checked if examination else {}
        if self._models.checker:
            checking.ask([n for n in nouns if listed[n] < BELIEVING.beyond_doubt], image, checked)
        chances = []
        for noun in nouns:
            label = self.vocabulary.label_of(noun) or noun
            found = dict(examination.glance.evidence(label) if examination else {})
            found |= {"yes": checked[noun]} if noun in checked else {}
            odds = self._weights.of_noun(found) + self._weights.asked if found else 0.0
            chances.append(max(float(expit(odds)), listed[noun]))
        return chances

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
                examination.remember(last)
        timing = {"frame": frame, "time": scene.time, "view": scene.view, "flaw": scene.flaw}
        return replace(last, **timing, events=(), examined=frame is last.frame)  # type: ignore[arg-type]

    def _has_stood(self) -> bool:
        stand = self._happenings.changes.stand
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
            self._tracker.forget(new.time, but=self._happenings.lingering)
            scene = Scene(new.frame, new.time, view)
            scene, examination = self._track(
                scene, new.thumbnail, glance, self._tracker, self._recent
            )
        self._happenings.look(new.frame.pixels, examination)
        with self._lock:
            self._happenings.judge(examination)
            examination.standing = self._has_stood()
            before = {each.id: each for each in self._examined.things} if self._examined else {}
            places = self._happenings.lingering.items()
            lingering = {key: replace(before[key], box=box) for key, box in places if key in before}
            scene = examination.settle(scene, examination.rated(lingering))
            self._examined, events = (
                replace(scene, time=self._now),
                (*self._happenings.tell(scene),),
            )
            self._keep(examination.overlay, bool(events))
            return replace(self._examined, events=events)

    def _still(self, scene: Scene, tracker: Tracker, recent: list[Keyframe]) -> Scene:
        frame, view_id, thumbnail = scene.frame, new_id(), Thumbnail(scene.frame.pixels)
        scene = replace(
            scene, view=scene.view or View(view_id, frame, view_id), flaw=thumbnail.flaw
        )
        glance = Glance(frame, self._models, self._ontology)
        with self._lock:
            scene, examination = self._track(scene, thumbnail, glance, tracker, recent)
            examination.standing = not scene.flaw
            scene = examination.settle(scene, examination.rated({}))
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
    ) -> tuple[Scene, Examination]:
        sightings, windows = glance.sightings(self._weights), glance.windows
        likely = tuple(e.thing for e in sightings if e.thing.confidence >= BELIEVING.credible)
        scene = replace(scene, things=likely, examined=True, monochrome=thumbnail.monochrome)
        scene = replace(scene, room=windows.room, embedding=windows.vector) if windows else scene
        boxed = [(each.label, each.box) for each in likely if each.detected and each.box]
        loose = [
            e for e in boxed if self.vocabulary.movable(e[0]) or e[0] in self._ontology.displays
        ]
        stored, moment = self._memory.keyframes(), self._memory.moment(scene)
        latest = max((each.id for each in (*stored, *recent)), default=0)
        here = replace(
            Keyframe.of(scene.frame, thumbnail, moment, latest),
            embedding=None if scene.embedding is None else scene.embedding.astype("float16"),
            people=[box for label, box in loose if label in (PERSON, HAND)],
            movables=tuple(box for label, box in loose if label not in (PERSON, HAND)),
        )
        overlay = Overlay(here, recent, stored)
        examination = Examination(glance, overlay, tracker, self.vocabulary, self._weights)
        examination.track(scene, sightings, self._witnesses)
        self._examinations[scene.frame] = examination
        return scene, examination

    def _keep(self, overlay: Overlay, eventful: bool) -> None:
        """The memory gets one keyframe for each viewpoint, and another when things change."""
        here, changes = overlay.here, self._happenings.changes
        homes = [
            h[0]
            for k in (*changes.lingering, *changes.pending)
            if (t := self._tracker.get(k)) and (h := overlay.home(t))
        ]
        wanted = [*homes, *[e for e in overlay.aligned if not e.people][:1]]
        order = sorted(self._recent, key=lambda each: (each in wanted, each.id))
        self._recent = [*sorted(order[1 - ALIGNING.recent :], key=lambda each: each.id), here]
        same = [each for each in overlay.stored if overlay.same_viewpoint(each)]
        listed = [t for key in here.boxes if (t := self._tracker.get(key)) and t.listed]
        news = eventful or any(not any(e.box_of(t) for e in same) for t in listed)
        better = any(e.camera and e.last.shares_space(here.last) for e in same) < bool(here.camera)
        if not same or ((news or better) and not changes.pending):
            self._unsaved += [here.impersonal(), *(e.id for e in same[:-1])]
