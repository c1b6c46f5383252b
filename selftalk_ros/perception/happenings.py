"""All that happens in a stream: to people first, since they hide things and change them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Event, Scene, Thing
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.activities import Activities
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.changes import ChangeDetector
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.examination import Examination
from selftalk_ros.perception.parameters import OVERLAP
from selftalk_ros.perception.people import People
from selftalk_ros.perception.swaps import Swap, SwapFinder
from selftalk_ros.perception.tracker import Tracker

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models


class Happenings:
    """For each keyframe: `look`, which runs models and changes no track, `judge` and `tell`."""

    def __init__(
        self, models: Models, vocabulary: Vocabulary, tracker: Tracker, established: float
    ) -> None:
        self.people = People()
        self._tracker, self._established = tracker, established
        self._crop = partial(Crop, models=models, vocabulary=vocabulary)
        self._background, self._activities = Background(), Activities(vocabulary)
        self._finder = SwapFinder(vocabulary, self._background, self._crop)
        self.changes = ChangeDetector(tracker, self._finder, vocabulary, established)
        self._events: list[Event] = []
        self._swaps: list[Swap] = []

    def is_due(self, now: float, at_rest: bool = False) -> bool:
        """Whether something waits for a second look."""
        resting = at_rest and now >= self._finder.due
        return resting or self.changes.is_due(now) or now >= self._activities.due

    @property
    def lingering(self) -> dict[int, Box]:
        """What the detector has missed in the last keyframe, though it has not been seen to go."""
        return self.changes.lingering | self.people.lost

    def look(self, pixels: Pixels, examination: Examination) -> None:
        overlay, glance, background = examination.overlay, examination.glance, self._background
        here, now = overlay.here, overlay.here.last.scene_time
        crop = cache(partial(self._crop, pixels))
        humans = {k: e for k, e in examination.sighted.items() if e.label in (PERSON, HAND)}
        background.compare(pixels, here)
        self._events = self.people.update(overlay, humans, background, crop)
        maybe = [replace(each, id=key) for key, each in humans.items() if each.label == PERSON]
        lying = Thing(new_id(), PERSON, self._established, box) if (box := glance.lying) else None
        self._events += self._activities.update(now, self.people.present, maybe, lying, crop)
        claims = [box for _, box in self.changes.pending.values()]
        self._swaps = self._finder.update(overlay, glance.screens, claims)

    def judge(self, examination: Examination) -> None:
        tracker, lost = self._tracker, self.people.lost
        gone = {each.thing.id for each in self._events if each.kind == "gone"}
        for key, thing in examination.sighted.items():  # someone on the floor is no teddy bear
            box = None if thing.label in (PERSON, HAND) else thing.box
            mistaken = box and any(boxes.iou(box, each) > OVERLAP.mostly for each in lost.values())
            if mistaken or key in (*lost, *gone):
                del examination.sightings[key]
        for key in gone:
            tracker.recent.pop(key, None)
        for track in filter(None, (tracker.get(each.id) for each in self.people.present)):
            tracker.put(replace(track, announced=True))
        overlay, sighted = examination.overlay, examination.sighted
        self._events += self.changes.update(overlay, sighted, examination.expected, self._swaps)
        held = [*self._finder.unsettled, *(box for _, box in self.changes.pending.values())]
        self._background.learn(overlay.here, held, [*self.changes.told])
        examination.pending = set(self.changes.pending)

    def tell(self, scene: Scene) -> Iterator[Event]:
        """The events, with the scene's thing and what that is on."""
        for event in self._events:
            track = self._tracker.get(event.thing.id)
            thing = next((e for e in scene.things if track and e.id == track.id), None)
            ground = track and self._tracker.get(next(iter(track.grounds), 0))
            if event.thing.label == PERSON or not event.thing.detected:
                thing = event.thing
            if thing or event.kind != "appeared":  # else it is another name for one that is there
                on = ground.label if ground else ""
                yield replace(event, thing=thing or event.thing, ground=on)
