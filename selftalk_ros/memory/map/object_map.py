"""The object map: every established thing as one individual, and what has happened to it."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from dataclasses import fields, replace

import numpy as np

from selftalk_ros.core.geometry import Geometry, Pose, is_odometry
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Event, EventKind, Scene, Thing
from selftalk_ros.geometry.projection import upward
from selftalk_ros.memory.clock import StepDetector
from selftalk_ros.memory.map.floor import nearest_axis, standpoint
from selftalk_ros.memory.map.index import ObjectIndex
from selftalk_ros.memory.map.records import MappedEvent, MappedThing
from selftalk_ros.memory.map.snapshot import MapSnapshot, placement
from selftalk_ros.memory.map.tables import Row
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception.keyframes import Keyframe
from selftalk_ros.perception.parameters import BELIEVING
from selftalk_ros.perception.tracker import Memory
from selftalk_ros.perception.tracks import Moment, Space, Track


class ObjectMap(Memory):
    """It lives in memory, and hands its changes to the journal. Any thread may use it."""

    def __init__(self, map_name: str = "", run: int = 0) -> None:
        self.revision = 0
        self._map_name = map_name
        self._runs = [run or new_id()]
        self._restarts = 0
        self._lock = threading.RLock()
        self._clock, self._started_ns = StepDetector(), time.time_ns()
        self._latest: Moment | None = None
        self._upward = np.zeros(3)
        self._person_seen = -np.inf
        self.clear()

    def keep(self, settled: Iterable[Track | Keyframe | int]) -> None:
        """Takes what perception has settled. A number is that of a keyframe which is spent."""
        with self._lock:
            self._follow_clock()
            for each in settled:
                if isinstance(each, Track):
                    self._fuse(each)
                elif isinstance(each, Keyframe):
                    self._index.put(each)
                else:
                    self._index.remove("places", each)
            self.revision += 1

    def observe(self, scene: Scene) -> Scene:
        """Records where the robot is and what has happened."""
        with self._lock:
            self._latest = moment = self.moment(scene)
            for event in scene.events:
                self._record(event, scene, moment)
            # A person who was there already, or whom the robot came upon, is a visit too.
            if any(
                t.label == PERSON and t.confidence >= BELIEVING.remembered for t in scene.things
            ):
                if abs(scene.time - self._person_seen) > PARAMETERS.visit:
                    met = MappedEvent(new_id(), "appeared", PERSON, moment, room=scene.room)
                    self._index.put(replace(met, since_last_visit=True))
                self._person_seen = scene.time
            self.revision += scene.examined or bool(scene.events)
            return scene

    def heard(self, kind: EventKind) -> None:
        """Records a person's event that no frame shows."""
        with self._lock:
            self._follow_clock()
            moment = Moment(time.time_ns(), self._runs[-1], "", 0, 0)
            self._index.put(MappedEvent(new_id(), kind, PERSON, moment))
            self.revision += 1

    def pin(self, thing: Thing, scene: Scene) -> int:
        """The lasting id of a thing that a person points out, settled or not. 0 for a person."""
        with self._lock:
            if not (
                self.get(thing.id) or (track := Track.of(thing, scene, self.moment(scene))).human
            ):
                self.keep([track])
            if known := self.get(thing.id):
                self._index.put(replace(known, pinned=True))
            return self.lasting_id(thing.id)

    def lasting_id(self, thing_id: int) -> int:
        return known.id if (known := self.get(thing_id)) else 0

    def get(self, track_id: int) -> MappedThing | None:
        with self._lock:
            return self._index.get(track_id)

    def tracks(self) -> list[MappedThing]:
        with self._lock:
            return [each for each in self._index.things.values() if not each.said]

    def keyframes(self) -> list[Keyframe]:
        with self._lock:
            return list(self._index.places.values())

    def moment(self, scene: Scene) -> Moment:
        with self._lock:
            self._follow_clock()
            frame, view = scene.frame, scene.view.id if scene.view else 0
            space = self._space(frame.geometry)
            pose = standpoint(frame.geometry, space.up) if space else None
            when = time.time_ns(), self._runs[-1], frame.source, frame.stamp_ns
            return Moment(*when, view, space, pose, scene.time)

    def enter(self, mentioned: Iterable[MappedThing], outdated: Iterable[int]) -> None:
        """Takes things that were only talked of, and drops others."""
        with self._lock:
            self._follow_clock()
            for thing in mentioned:
                self._index.put(thing)
            for each in outdated:
                self._index.remove("objects", each)

    def snapshot(self, scene: Scene | None = None) -> MapSnapshot:
        """The map as it is now, for reading at leisure. The robot is where the scene has it."""
        with self._lock:
            self._follow_clock()
            index, latest = self._index, self.moment(scene) if scene else self._latest
            things, events = dict(index.things), list(index.events.values())
            where = self._map_name, self._runs[-1], latest
            return MapSnapshot(things, dict(index.aliases), events, *where, self.revision)

    def new_run(self, run: int, restarts: int) -> None:
        """Odometry has started afresh, so what it said before is no place any more."""
        with self._lock:
            self._runs.append(run)
            self._restarts, self._latest, self._upward = restarts, None, np.zeros(3)
            self.revision += 1

    def space_of(self, pose: Pose, run: int) -> Space:
        if self._map_name and not is_odometry(pose.frame_id):
            return Space(pose.frame_id, self._map_name)
        return Space(pose.frame_id, "", run)

    def predates_run(self, geometry: Geometry) -> bool:
        """The models may still have been at work on a frame when odometry started afresh."""
        return geometry.restarts < self._restarts

    def clear(self) -> None:
        with self._lock:
            self._index = ObjectIndex()
            self._person_seen = -np.inf
            self.revision += 1

    def load(self, rows: Iterable[Row]) -> None:
        with self._lock:
            self._index.load(rows)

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

    def _space(self, geometry: Geometry) -> Space | None:
        if not (pose := geometry.camera or geometry.robot) or self.predates_run(geometry):
            return None
        if geometry.camera:
            self._upward = PARAMETERS.steadiness * self._upward + upward(geometry.camera)
        up = nearest_axis(self._upward + np.array([0.0, 0.0, PARAMETERS.z_is_up]))
        return replace(self.space_of(pose, self._runs[-1]), jumps=geometry.jumps, up=up)

    def _fuse(self, track: Track) -> None:
        """The track replaces its own record, and those of the tracks that it has absorbed."""
        things = self._index.things
        parts = [things[each] for each in (track.id, *track.aliases) if each in things]
        known = parts[0] if parts else MappedThing(track.id, track.last)
        news = {each.name: getattr(track, each.name) for each in fields(Track)}
        news["pinned"] = known.pinned
        if track.sightings == known.sightings:  # its time may have been put right since
            news["last"] = known.last
        first_ns = min((each.first_ns for each in parts), default=track.last.time_ns)
        for each in parts:
            self._index.remove("objects", each.id)
        self._index.put(replace(known, first_ns=first_ns, **news))

    def _record(self, event: Event, scene: Scene, moment: Moment) -> None:
        known, label = self.get(event.thing.id), event.thing.label
        relation, landmark = placement(known, self.get) if known else ("", None)
        room = known.room if known and event.since_last_visit else scene.room
        where = room, relation, landmark.label if landmark else ""
        how = event.by_person, event.again, event.since_last_visit
        thing = known.id if known else 0
        record = MappedEvent(new_id(), event.kind, label, moment, thing, *where, *how)
        self._index.put(replace(record, activity=event.activity))
        self._person_seen = scene.time if label == PERSON else self._person_seen
