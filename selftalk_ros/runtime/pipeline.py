"""A frame's way: perceive, remember, talk. The node and the commands drive this same object."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.scene import Scene
from selftalk_ros.language import ontology
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.vocabulary import FILE_NAME, read_vocabulary
from selftalk_ros.perception.scene import Perception
from selftalk_ros.talk.conversation import Conversation
from selftalk_ros.talk.lessons import Lessons
from selftalk_ros.talk.loop import Talker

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
        ontology.use(read_vocabulary(models.preset.data_file(FILE_NAME)))
        self.parser = load_parser()
        lessons = Lessons(store, self.parser)
        self.talker = self.talker_type(models, self.parser, lessons, self._remember, seed, checks)
        self.conversation = Conversation(self.talker, store, self.parser)
        self.on_scene: Callable[[Scene], None] = lambda scene: None
        """Is shown each scene of a stream, once it has been remembered."""
        self.on_events: Callable[[Scene], None] = lambda scene: None
        """Is shown each scene that has events, also one of a closer look."""

    def restart(self) -> None:
        """Another stream begins, whose things and times have nothing to do with the last one's."""
        self.talker.perception = Perception(self.models)

    def update(self, frame: Frame, now: float) -> Scene:
        """The next frame of a stream."""
        return self._pass_on(self.talker.perception.update(frame, now))

    def poll(self, now: float) -> Scene | None:
        """The view that has fallen due though no frame has come."""
        scene = self.talker.perception.poll(now)
        return scene and self._pass_on(scene)

    def finish(self) -> Scene | None:
        """The view that was pending when a recording ended."""
        scene = self.talker.perception.finish()
        return scene and self._pass_on(scene)

    def look(self, frame: Frame, now: float = 0.0, view: View | None = None) -> Scene:
        """A lone picture, which is a view of its own, or an extra look at a stream's frame."""
        scene = self.talker.perception.look(frame)
        return self._remember(replace(scene, time=now, view=view or scene.view))

    def note(self, exchange: Exchange, frame: Frame) -> None:
        """Call it before one of the robot's own remarks is published, so that none can be lost."""
        self.store.note(exchange, frame)
        self.conversation.heard(exchange, frame)

    def _remember(self, scene: Scene) -> Scene:
        scene = self.store.observe(scene)
        if scene.events:
            self.talker.news.add(scene)
            self.on_events(scene)
        return scene

    def _pass_on(self, scene: Scene) -> Scene:
        scene = self._remember(scene)
        self.on_scene(scene)
        return scene
