"""The object map: every established thing as one individual, and what has happened to it."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from selftalk_ros.core.geometry import Geometry, is_odometry
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Event, Scene, Thing
from selftalk_ros.geometry import projection
from selftalk_ros.memory.clock import StepDetector
from selftalk_ros.memory.map.changes import Change
from selftalk_ros.memory.map.floor import nearest_axis, standpoint
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.observer import Observer
from selftalk_ros.memory.map.records import MappedEvent, Moment, Space, Taught
from selftalk_ros.memory.map.snapshot import MapSnapshot, ground_of, placement
from selftalk_ros.memory.map.tables import Row

VISIT = 120.0  # seconds without a person, after which one in view is a new visit
VISITOR = 0.85  # the confidence that this takes


class ObjectMap:
    """It lives in memory, and hands its changes to the journal. Any thread may use it."""

    def __init__(self, map_name: str = "", run: int = 0) -> None:
        self.revision = 0
        self._map_name = map_name
        self._runs = [run or new_id()]
        self._restarts = 0
        self._lock = threading.RLock()
        self._clock, self._started_ns = StepDetector(), time.time_ns()
        self._lessons: tuple[Taught, ...] = ()
        self._latest: Moment | None = None
        self._upward = np.zeros(3)
        self.clear()

    def observe(self, scene: Scene) -> Scene:
        """Returns the scene with taught names, and with what has changed since the last visit."""
        scene = _without_pictured_people(scene)
        with self._lock:
            self._follow_clock()
            moment = self._moment(scene)
            if not self._latest or not scene.confirmed or scene.time >= self._latest.scene_time:
                self._latest = moment
            changes = [] if scene.flaw else self._observer.observe(scene, moment)
            events = [each for each in scene.events if self._witness(each, scene, moment)]
            told = {self.id_of(each.thing) for each in events}
            events += [self._report(c, scene, moment) for c in changes if c.thing.id not in told]
            self._note_people(scene, moment)
            self.revision += scene.examined or scene.confirmed or bool(events)
            return self._named(scene, events)

    def pin(self, thing: Thing, scene: Scene) -> int:
        """The lasting id of a thing that a person points out. 0 for a person."""
        with self._lock:
            if not (known := self._observer.point_out(thing, scene, self._moment(scene))):
                return 0
            self._index.put(replace(known, pinned=True))
            return known.id

    def id_of(self, thing: Thing) -> int:
        """The lasting id of a thing in a scene, or 0 if it is not remembered."""
        return self.lasting_id(thing.id)

    def lasting_id(self, thing_id: int) -> int:
        with self._lock:
            known = self._observer.known(thing_id) or self._index.get(thing_id)
            return known.id if known else 0

    def teach(self, lessons: Iterable[Taught]) -> None:
        """Takes all of the lessons that stand, oldest first, in place of those that it had."""
        with self._lock:
            earlier, self._lessons = self._lessons, tuple(lessons)
            names, denied = {}, {}
            for each in earlier:
                if known := self._index.get(each.object_id):
                    self._index.relabel(replace(known, name="", denied=False, pinned=False))
            for each in self._lessons:
                if known := self._index.get(each.object_id):
                    if each.lesson.kind == "name":
                        names[known.id], denied[known.id] = each.lesson.value, False
                    denied[known.id] = each.lesson.kind == "absence" or denied.get(known.id, False)
                    taught = {"name": names.get(known.id, ""), "denied": denied[known.id]}
                    self._index.relabel(replace(known, pinned=True, **taught))  # type: ignore[arg-type]
            self.revision += 1

    def snapshot(self, scene: Scene | None = None) -> MapSnapshot:
        """The map as it is now, for reading at leisure. The robot is where the scene has it."""
        with self._lock:
            self._follow_clock()
            index, latest = self._index, self._moment(scene) if scene else self._latest
            things, events = dict(index.things), list(index.events.values())
            told = [each for each in self._lessons if each.lesson.kind == "fact"]
            return MapSnapshot(
                things,
                dict(index.aliases),
                events,
                told,
                self._map_name,
                self._runs[-1],
                latest,
                self.revision,
            )

    def listing(self) -> list[dict[str, object]]:
        return self.snapshot().listing()

    def history(self) -> list[dict[str, object]]:
        return self.snapshot().history()

    def plan(self) -> dict[str, object]:
        return self.snapshot().plan()

    def new_run(self, run: int, restarts: int) -> None:
        """Odometry has started afresh, so what it said before is no place any more."""
        with self._lock:
            self._runs.append(run)
            self._restarts, self._latest, self._upward = restarts, None, np.zeros(3)
            self.revision += 1

    def predates_run(self, geometry: Geometry) -> bool:
        """The models may still have been at work on a frame when odometry started afresh."""
        return geometry.restarts < self._restarts

    def clear(self) -> None:
        with self._lock:
            self._index = ObjectIndex()
            self._observer = Observer(self._index)
            self._person_seen = -np.inf
            self._witnessed: dict[tuple[object, ...], bool] = {}
            self.revision += 1

    def load(self, rows: Iterable[Row]) -> None:
        with self._lock:
            try:
                self._index.load(rows)
            finally:
                self.teach(self._lessons)

    @property
    def dirty(self) -> bool:
        return bool(self._index.changed)

    def unsaved(self) -> list[Row]:
        with self._lock:
            self._follow_clock()
            return self._index.unsaved()

    def saved(self, rows: Iterable[Row]) -> None:
        with self._lock:
            self._index.saved(rows)

    def _follow_clock(self) -> None:
        if step_ns := self._clock.step_ns():
            self._index.shift(self._runs, self._started_ns, step_ns)
            self._started_ns += step_ns
            self.revision += 1

    def _moment(self, scene: Scene) -> Moment:
        frame, view = scene.frame, scene.view.id if scene.view else 0
        space = self._space(frame.geometry)
        pose = standpoint(frame.geometry, space.up) if space else None
        return Moment(
            time.time_ns(),
            self._runs[-1],
            frame.source,
            frame.stamp_ns,
            view,
            space,
            pose,
            scene.time,
        )

    def _space(self, geometry: Geometry) -> Space | None:
        if not (pose := geometry.camera or geometry.robot) or self.predates_run(geometry):
            return None
        if geometry.camera:
            self._upward = 0.99 * self._upward + projection.upward(geometry.camera)
        up = nearest_axis(self._upward + np.array([0.0, 0.0, 0.1]))
        if self._map_name and not is_odometry(pose.frame_id):
            return Space(pose.frame_id, self._map_name, 0, geometry.jumps, up)
        return Space(pose.frame_id, "", self._runs[-1], geometry.jumps, up)

    def _witness(self, event: Event, scene: Scene, moment: Moment) -> bool:
        """Records one of perception's events once, and says whether it is news."""
        key = event.kind, event.thing.id, event.time
        if event.since_last_visit or key in self._witnessed:
            return self._witnessed.get(key, True)
        news, known = (
            self._observer.witness(event, scene, moment),
            self._observer.known(event.thing.id),
        )
        self._witnessed = dict(list(self._witnessed.items())[-100:]) | {key: news}
        if event.thing.label == PERSON:
            self._person_seen = scene.time
        if news:
            where = placement(known, self._index.get) if known else ""
            self._index.put(
                MappedEvent(
                    new_id(), event.kind, event.thing.label, moment, known.id if known else 0,
                    scene.room, where, event.by_person, event.again and event.thing.label != PERSON,
                )
            )  # fmt: skip
        return news

    def _note_people(self, scene: Scene, moment: Moment) -> None:
        """A person who was there already, or whom the robot came upon, is a visit too."""
        if any(each.label == PERSON and each.confidence >= VISITOR for each in scene.things):
            if abs(scene.time - self._person_seen) > VISIT:
                self._index.put(MappedEvent(new_id(), "appeared", PERSON, moment, room=scene.room))
            self._person_seen = scene.time

    def _report(self, change: Change, scene: Scene, moment: Moment) -> Event:
        known, again = change.thing, change.again
        where, ground = placement(known, self._index.get), ground_of(known, self._index.get)
        self._index.put(
            MappedEvent(
                new_id(),
                change.kind,
                known.label,
                moment,
                known.id,
                known.room,
                where,
                False,
                again,
                True,
            )
        )
        position = (
            known.position if moment.space and moment.space.continues(known.last.space) else None
        )
        remembered = Thing(
            known.id, known.label, known.confidence, change.box, position, known.name, True
        )
        thing = next((each for each in scene.things if self.id_of(each) == known.id), remembered)
        return Event(
            change.kind, thing, scene.time, False, again, True, ground.label if ground else ""
        )

    def _named(self, scene: Scene, events: list[Event]) -> Scene:
        def named(thing: Thing) -> Thing:
            known = self._observer.known(thing.id)
            return replace(thing, name=known.name) if known and known.name != thing.name else thing

        def real(thing: Thing) -> bool:
            return not ((known := self._observer.known(thing.id)) and known.denied)

        # A person's word establishes a thing.
        things, candidates = (
            [named(t) for t in each if real(t)] for each in (scene.things, scene.candidates)
        )
        return replace(
            scene,
            things=(*things, *(each for each in candidates if each.name)),
            candidates=tuple(each for each in candidates if not each.name),
            events=tuple(replace(each, thing=named(each.thing)) for each in events),
        )


def _without_pictured_people(scene: Scene) -> Scene:
    """Depth shows that a person on a poster or a screen is flat."""
    if scene.frame.geometry.depth is None:
        return scene

    def real(thing: Thing) -> bool:
        return not (
            thing.label == PERSON
            and thing.box
            and projection.is_flat(thing.box, scene.frame.geometry)
        )

    events = tuple(each for each in scene.events if each.kind == "gone" or real(each.thing))
    return replace(scene, things=tuple(filter(real, scene.things)), events=events)
