"""The robot's own talk about a live camera: when to think, and whether a thought is still fresh."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from selftalk_ros.core.errors import ServerError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.models.interruption import Interruption
from selftalk_ros.perception.parameters import VIEWING
from selftalk_ros.runtime.pacing import Pacer
from selftalk_ros.runtime.parameters import PACE
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.throttling import ThrottledWarnings
from selftalk_ros.runtime.watcher import TimedFrame, Watcher
from selftalk_ros.talk.parameters import TALK


@dataclass
class _Topic:
    """A view that is being talked about, and the scene of it that the models have before them."""

    view_id: int
    scene: Scene
    snapshot: TimedFrame
    said: int = 0
    failures: int = 0
    held_back: bool = False
    """More may be said of it if the camera stays, once the talk on the way here has faded."""
    resting_until: float = -math.inf

    def look_at(self, scene: Scene, time: float) -> None:
        self.scene, self.snapshot = scene, TimedFrame(scene.frame, time)


class Musing:
    """For the thinking thread. It thinks one remark ahead, while the last one is being spoken."""

    def __init__(
        self,
        pipeline: Pipeline,
        watcher: Watcher,
        pacer: Pacer,
        clock: Callable[[], float],
        warn: ThrottledWarnings,
    ) -> None:
        self.thinking = False
        self.fault: str | None = None
        self.dropped_views = 0
        self.seconds = 0.0
        self._pipeline = pipeline
        self._watcher = watcher
        self._pacer = pacer
        self._clock = clock
        self._warn = warn
        self._topic: _Topic | None = None
        self._held: tuple[Exchange, _Topic] | None = None
        self._thought_for, self._thought_until = 0.0, -math.inf

    def think(self, settings: Settings) -> None:
        """Thinks of the next remark, if it is time to."""
        if self._held or not (topic := self._topic_due(settings)):
            return
        start, exchange, pause = self._clock(), None, math.inf
        self.thinking = True
        try:
            exchange = self._pipeline.talker.think(topic.scene)
            topic.failures = 0
            topic.held_back = not exchange and self._pipeline.talker.holds_back(topic.scene)
            pause = TALK.on_the_way if topic.held_back else pause
            if exchange and exchange.origin != "scene":  # which may have called no model
                self.fault = None
        except Interruption:
            return
        except ServerError as error:  # waiting for a server is no work, so it earns no rest
            self.fault, topic.resting_until = str(error), self._clock() + error.seconds
            self._warn("server", self.fault)
            return
        except Exception as error:  # whatever a model does, the next view gets its chance
            self.dropped_views += not topic.failures
            self.fault = f"{type(error).__name__}: {error}"
            self._warn("model", f"Dropped a view, because a model failed. {self.fault}")
            topic.failures += 1
            pause = PACE.first_pause * 2.0 ** min(topic.failures - 1, PACE.most_doublings)
        finally:
            self.thinking = False
        self._thought_until = end = self._clock()
        self._thought_for = end - start
        self._pacer.worked(settings, start, end)
        self.seconds += end - start
        if exchange:
            self._held = exchange, topic
        else:
            topic.resting_until = end + pause

    def take(self, settings: Settings) -> tuple[Exchange, Frame] | None:
        """The remark to make now: in the past tense if its picture has gone, or not at all."""
        if not self._held or self._clock() < self._pacer.muse_at(settings):
            return None
        if self._watcher.suspects_news:  # which would have to wait for the end of this remark
            return None
        (exchange, topic), self._held = self._held, None
        if self._outdated(topic):
            return None
        now, seen, latest = self._clock(), topic.snapshot, self._watcher.latest
        if now - seen.time > _present(settings) and latest and _alike(latest, seen):
            seen = latest
        age = now - seen.time
        timely = exchange if age <= PACE.present else phrasing.in_the_past(exchange)
        if timely is None or age > settings.max_age:
            if self._thought_for > settings.max_age / 2:
                self._warn(
                    "late",
                    f"Left a remark unsaid: thinking took {self._thought_for:.1f} s, and its frame "
                    f"is older than max_age ({settings.max_age:g} s). If this keeps happening, "
                    "raise max_age.",
                )
            return None
        topic.said += 1
        self._pipeline.talker.said(exchange)
        return timely.about(seen.frame), seen.frame

    def forget(self) -> None:
        """Drops the remark in waiting, which may rest on what a person is about to correct."""
        self._held = None

    def scene_of(self, snapshot: TimedFrame, then: Scene | None) -> Scene:
        """For a person's question about the snapshot. `then` was the scene when they asked.

        They may be holding up something small, so any change at all calls for a new look.
        Otherwise it is the earlier, equal frame that the models have before them.
        """
        topic = self._present_topic()
        if topic and not self._outdated(topic) and not snapshot.difference(topic.snapshot):
            # A parked robot's first frame may have come before its first pose.
            predates_pose = snapshot.frame.geometry.robot and not topic.scene.frame.geometry.robot
            if not predates_pose:
                return replace(topic.scene, time=snapshot.time)
        scene = then
        if not (scene and scene.examined and scene.frame is snapshot.frame):
            scene = self._pipeline.peek(snapshot.frame, snapshot.time, then.view if then else None)
        if topic and scene.view and scene.view.id == topic.view_id and not scene.flaw:
            topic.look_at(scene, snapshot.time)
        return scene

    def _outdated(self, topic: _Topic) -> bool:
        """A mug that has gone may leave the picture much as it was."""
        return topic.scene.time < self._watcher.last_event

    def _present_topic(self) -> _Topic | None:
        scene, opening = self._watcher.scene, self._watcher.opening
        if not (scene and scene.view and opening and opening.view is scene.view):
            return None
        if self._topic is None or self._topic.view_id != scene.view.id:
            self._topic = _Topic(scene.view.id, opening, TimedFrame(opening.frame, opening.time))
        return self._topic

    def _topic_due(self, settings: Settings) -> _Topic | None:
        now, topic = self._clock(), self._present_topic()
        scene, latest = self._watcher.scene, self._watcher.latest
        if not (topic and scene and scene.view and latest) or now < topic.resting_until:
            return None
        # A view's first remark mostly costs no time, so it is thought of when it is due.
        ahead = max(PACE.think_ahead, self._thought_for) if topic.said else 0.0
        start = self._pacer.muse_at(settings) - ahead
        if further := max(0, topic.said + 1 - scene.view.allowance(settings.questions)):
            pause = PACE.first_pause * 2.0 ** min(further - 1, 32)
            start = max(start, self._thought_until + pause) if settings.linger else math.inf
        if now < start or not self._pacer.may_work(now, PACE.thinking_credit):
            return None
        if now - latest.time > settings.max_age:
            return None
        aged = now - topic.snapshot.time > _present(settings) / 2
        stale = self._outdated(topic) or (aged and not _alike(latest, topic.snapshot))
        if (stale or topic.held_back) and scene.view.id == topic.view_id:
            topic.look_at(scene, scene.time)
        return topic


def _present(settings: Settings) -> float:
    return min(PACE.present, settings.max_age)


def _alike(one: TimedFrame, other: TimedFrame) -> bool:
    return one.difference(other) < VIEWING.noticeable
