"""From frames to scenes. There is no clock and no thread in it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scipy.special import expit

from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import Event, Scene
from selftalk_ros.language.nouns import is_plural, with_article
from selftalk_ros.models import vocabulary as nouns
from selftalk_ros.perception import evidence
from selftalk_ros.perception.events import LATELY, Judge
from selftalk_ros.perception.glance import Glance
from selftalk_ros.perception.listing import Claim, Lister
from selftalk_ros.perception.registration import Snapshot
from selftalk_ros.perception.relations import ground_of
from selftalk_ros.perception.schedule import Repeats, is_worth_a_glance
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.perception.tracking import CREDIBLE, Overlay, Tracker
from selftalk_ros.perception.views import ViewTracker

if TYPE_CHECKING:
    from selftalk_ros.models.encoded_image import EncodedImage
    from selftalk_ros.models.loading import Models

MOST_CHECKED = 12  # labels that the checker is asked about
BEYOND_DOUBT = 0.97
HISTORY = 12  # examined frames that a new thing's place is looked up in
PATIENCE = 10  # frames after a glance that may settle what it raised


@dataclass(eq=False)
class _Examination:
    """What lies behind the scenes that come of one glance."""

    glance: Glance
    claims: dict[int, Claim] = field(default_factory=dict)
    checked: dict[str, float] = field(default_factory=dict)
    """The checker's log-odds, by noun."""


class Perception:
    """One thread calls `update`, `poll` and `finish`. Any may call the rest."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.vocabulary = nouns.read_vocabulary(models.preset.data_file(nouns.FILE_NAME))
        self._weights = evidence.read_weights(models.preset.data_file(evidence.FILE_NAME))
        at_hand = sum(map(bool, (models.detector, models.embedder, models.checker)))
        self._lister = Lister(self.vocabulary, self._weights, witnesses=min(2, at_hand))
        self._examinations: WeakKeyDictionary[Frame, _Examination] = WeakKeyDictionary()
        self._views, self._tracker, self._repeats = ViewTracker(), Tracker(), Repeats()
        self._view: View | None = None
        self._flaw: str | None = None
        self._history: deque[Snapshot] = deque(maxlen=HISTORY)
        self._deserted: list[Snapshot] = []  # the last examined frame with no one in it
        self._previous: Snapshot | None = None  # the usable frame before the newest
        self._newest: Snapshot | None = None
        self._examined: tuple[Frame, Overlay, _Examination] | None = None
        self._waiting = 0  # frames
        self._now = 0.0

    def update(self, frame: Frame, now: float) -> Scene:
        """The scene of a stream's next frame. One that begins a view has that view's frame."""
        self._now = now
        begun = self.poll(now) if self._views.leaving else None
        if self._repeats.is_repeat(frame.pixels, now) and not self._waiting:
            return begun or self.poll(now) or self._scene(frame)
        self._flaw = self._views.see(frame, now)
        usable = self._views.newest
        self._previous = self._newest
        self._newest = Snapshot(usable.thumbnail, now) if usable else None
        if begun := begun or self.poll(now):
            return begun
        if not (new := self._newest) or not self._examined or self._views.leaving:
            self._waiting = 0
            return self._scene(frame)
        overlay = self._examined[1]
        if is_worth_a_glance(new, self._previous, overlay.snapshot):
            return self._examine(frame, new, self._previous)
        return self._judge(frame, new) if self._waiting else self._scene(frame)

    def poll(self, now: float) -> Scene | None:
        """The scene of a view that has fallen due, though no frame has come."""
        self._now = now if math.isfinite(now) else self._now
        if not (view := self._views.poll(now)) or not (shown := self._views.shown):
            return None
        self._view = None  # If a model fails, this view is dropped.
        if self._examined and self._examined[0] is view.frame:
            scene = self._scene(view.frame)
        else:
            adjacent = self._previous if shown is self._views.newest else self._newest
            scene = self._examine(view.frame, Snapshot(shown.thumbnail, shown.time), adjacent)
        self._view = view
        return replace(scene, view=view, flaw=None)

    def finish(self) -> Scene | None:
        """The scene of a view that is still pending when a recording ends."""
        return self.poll(math.inf)

    def look(self, frame: Frame) -> Scene:
        """A lone picture, which is its own view."""
        thumbnail, view_id, tracker = Thumbnail(frame.pixels), new_id(), Tracker()
        glance = Glance(frame, self._models, self.vocabulary)
        tracker.update(
            Overlay(Snapshot(thumbnail, 0.0)), glance.sightings(frame, self._weights), ()
        )
        examination = _Examination(glance, {each.id: Claim.of(each) for each in tracker.tracks})
        scene = Scene(frame, 0.0, View(view_id, frame, view_id), flaw=thumbnail.flaw, examined=True)
        return self._filled(replace(scene, monochrome=thumbnail.monochrome), examination)

    def confirm(self, scene: Scene, image: EncodedImage) -> Scene:
        """The scene after the checker has been asked about what is in doubt."""
        examination = self._examinations.get(scene.frame)
        if not (self._models.checker and examination):
            return scene
        claims, known = examination.claims, (*scene.things, *scene.candidates)
        doubtful = sorted(
            (thing for thing in known if thing.id in claims and thing.confidence < BEYOND_DOUBT),
            key=lambda thing: (thing.label in claims[thing.id].track.checked, -thing.confidence),
        )
        if not scene.confirmed:
            labels = list(dict.fromkeys(thing.label for thing in doubtful))
            self._check(labels[:MOST_CHECKED], image, examination)
        rated = []
        for thing in known:
            if (claim := claims.get(thing.id)) is None:
                rated.append((thing, thing in scene.things))
                continue
            track, label = claim.track, claim.thing.label
            if label in examination.checked:
                track.checked, track.checked_at = {label: examination.checked[label]}, scene.time
            judged, established = self._lister.rated(claim, track.checked)
            rated.append((replace(thing, confidence=judged.confidence), established))
        things, candidates = self._lister.split(rated)
        for thing in things:
            if thing.id in claims:
                claims[thing.id].track.listed = True
        return replace(scene, things=things, candidates=candidates, confirmed=True)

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
        evident = {noun for noun in nouns if listed.get(noun, 0.0) >= BEYOND_DOUBT}
        checked = self._check([noun for noun in nouns if noun not in evident], image, examination)
        chances = []
        for noun in nouns:
            found = dict(examination.glance.evidence(labels[noun]) if examination else {})
            found |= {"yes": checked[noun]} if noun in checked else {}
            odds = self._weights.of_noun(found) + self._weights.asked if found else 0.0
            chances.append(max(float(expit(odds)), listed.get(noun, 0.0)))
        return chances

    def is_uncontested(self, scene: Scene, noun: str) -> bool:
        """Whether the checker has said yes to a noun that no other model knows."""
        examination = self._examinations.get(scene.frame)
        affirmed = examination is not None and examination.checked.get(noun, 0.0) > 0
        return affirmed and not self.vocabulary.label_of(noun)

    def _check(
        self, nouns: Sequence[str], image: EncodedImage, examination: _Examination | None
    ) -> dict[str, float]:
        checked = examination.checked if examination else {}
        new = [noun for noun in dict.fromkeys(nouns) if noun.strip() and noun not in checked]
        if new and self._models.checker:
            checked.update(zip(new, image.affirm([*map(presence_question, new)]), strict=True))
        return checked

    def _examine(self, frame: Frame, snapshot: Snapshot, adjacent: Snapshot | None) -> Scene:
        glance = Glance(frame, self._models, self.vocabulary)
        sightings = glance.sightings(frame, self._weights)
        likely = [each for each in sightings if each.detected and each.chance >= CREDIBLE]
        snapshot.people = [each.box for each in likely if each.human]
        snapshot.movables = [
            each.box for each in likely if self.vocabulary.movable(each.label) and not each.human
        ]
        overlay = Overlay(snapshot)
        earlier = [each for each in self._deserted if each not in self._history]
        self._tracker.update(overlay, sightings, [*earlier, *self._history])
        self._history.append(snapshot)
        self._deserted = self._deserted if snapshot.people else [snapshot]
        self._examined = frame, overlay, _Examination(glance)
        self._waiting = PATIENCE + 1
        return self._judge(frame, adjacent)

    def _judge(self, frame: Frame, adjacent: Snapshot | None) -> Scene:
        assert self._examined
        _, overlay, examination = self._examined
        tracks = self._tracker.tracks
        things = {}
        for track in tracks:
            things[track], established = self._lister.rated(Claim.of(track), track.checked)
            track.listed |= established and track.box is not None
            if not self.vocabulary.movable(track.label):
                track.before = ()
        judge = Judge(overlay, adjacent, tracks)
        happened = judge.happenings(
            {
                track: thing.confidence >= CREDIBLE
                for track, thing in things.items()
                if self.vocabulary.movable(thing.label)
            }
        )
        self._waiting = self._waiting - 1 if judge.waiting else 0
        examination.claims = {track.id: Claim.of(track) for track in tracks if track.box}
        scene = self._scene(frame)
        listed = {thing.id: thing for thing in scene.things}
        for track in tracks:
            if track.id in listed:
                track.listed = True
                if track.home is track.seen:
                    ground = ground_of(listed[track.id], scene)
                    track.ground = ground[1].label if ground else ""
        events = [
            Event(
                kind,
                listed.get(track.id) or replace(things[track], box=track.seen.box),
                self._now,
                by_person=self._now - track.touched <= LATELY,
                again=kind == "appeared" and track.returning,
                ground=track.ground,
            )
            for track, kind in happened.items()
            if kind == "gone" or track.id in listed
        ]
        return replace(scene, events=tuple(events))

    def _scene(self, frame: Frame) -> Scene:
        """With the things of the last glance."""
        between = self._flaw or self._views.leaving
        scene = Scene(frame, self._now, None if between else self._view, flaw=self._flaw)
        if self._examined:
            scene = replace(scene, monochrome=self._examined[1].snapshot.thumbnail.monochrome)
        if not self._examined or (between and frame is not self._examined[0]):
            return scene
        return self._filled(replace(scene, examined=frame is self._examined[0]), self._examined[2])

    def _filled(self, scene: Scene, examination: _Examination) -> Scene:
        self._examinations[scene.frame] = examination
        claims, windows = examination.claims.values(), examination.glance.windows
        things, candidates = self._lister.split(
            self._lister.rated(claim, claim.track.checked) for claim in claims
        )
        scene = replace(scene, things=things, candidates=candidates)
        return replace(scene, room=windows.room, embedding=windows.vector) if windows else scene


def presence_question(noun: str) -> str:
    return f"{'Are' if is_plural(noun) else 'Is'} there {with_article(noun)}?"
