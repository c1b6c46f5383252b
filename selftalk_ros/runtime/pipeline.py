"""A frame's way: perceive, remember, talk. The node and the commands drive this same object."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.scene import Event, Scene
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.perception.perception import Perception
from selftalk_ros.talk.conversation import Conversation
from selftalk_ros.talk.lessons import Lessons
from selftalk_ros.talk.loop import Talker
from selftalk_ros.talk.parameters import WATCHING

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models


class Pipeline:
    """It has no clock and no thread. One thread may `update` while another talks."""

    talker_type = Talker

    def __init__(
        self, models: Models, store: MemoryStore, seed: int = -1, checks: bool = True
    ) -> None:
        self.models = models
        self.store = store
        self.perception = Perception(models, store.objects)
        self.parser = load_parser()
        lessons = Lessons(store)
        parts = self.parser, lessons, self.perception, store.named
        self.talker = self.talker_type(models, *parts, seed, checks)
        self.conversation = Conversation(self.talker, store, self.parser)
        self.fired: deque[tuple[Event, int]] = deque(maxlen=WATCHING.most)
        """The latest watches to have fired, each with the wall clock's nanoseconds."""
        self._now = 0.0
        self.on_scene: Callable[[Scene], None] = lambda scene: None
        """Is shown each scene of a stream, once it has been remembered."""
        self.on_events: Callable[[Scene], None] = lambda scene: None
        """Is shown each scene that has events."""

    def restart(self) -> None:
        """Another stream begins, whose things and times have nothing to do with the last one's."""
        self.settle()
        self.perception.restart()

    def update(self, frame: Frame, now: float) -> Scene:
        """The next frame of a stream."""
        return self._pass_on(self.perception.update(frame, now))

    def poll(self, now: float) -> Scene | None:
        """The view that has fallen due though no frame has come."""
        scene = self.perception.poll(now)
        return scene and self._pass_on(scene)

    def finish(self) -> Scene | None:
        """The view that was pending when a recording ended."""
        scene = self.perception.finish()
        return scene and self._pass_on(scene)

    def look(self, frame: Frame) -> Scene:
        """A lone picture, which is a view of its own."""
        self.settle()
        return self._remember(self.perception.look(frame))

    def peek(self, frame: Frame, now: float, view: View | None) -> Scene:
        """An extra look at a stream's frame, for a person's question. The map does not get it."""
        return self.store.named(self.perception.peek(frame, now, view))

    def settle(self) -> None:
        """Gives the map what the checker has settled, which otherwise waits for a frame."""
        self.perception.hand_over(self.store.objects.keep)

    def note(self, exchange: Exchange, frame: Frame) -> None:
        """Call it before one of the robot's own remarks is published, so that none can be lost."""
        self.conversation.heard(self.store.note(exchange, frame), frame, self._now)

    def keep_watch(self, scene: Scene) -> None:
        """For the thread that talks, as a watch's condition may need the answerer."""
        watches = self.conversation.watches
        if watches.has_counted(scene):
            scene = self.peek(scene.frame, scene.time, scene.view)
        self._tell(replace(scene, events=tuple(watches.look(scene))))

    def _remember(self, scene: Scene) -> Scene:
        self.settle()
        scene, self._now = self.store.observe(scene), scene.time
        fired = self.conversation.watches.on_events(scene)
        self._tell(replace(scene, events=(*fired, *scene.events)) if fired else scene)
        return scene

    def _tell(self, scene: Scene) -> None:
        if scene.events:
            self.fired.extend((each, time.time_ns()) for each in scene.events if each.watch)
            self.talker.news.add(scene)
            self.on_events(scene)

    def _pass_on(self, scene: Scene) -> Scene:
        scene = self._remember(scene)
        self.on_scene(scene)
        return scene
