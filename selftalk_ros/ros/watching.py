"""The action `~/watch`: a watch that ends with its goal."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from rclpy.action import ActionServer, CancelResponse  # type: ignore[attr-defined, unused-ignore]
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from selftalk_ros.action import Watch
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.scene import Scene
from selftalk_ros.ros.detections import event_message
from selftalk_ros.ros.lifecycle import result_of
from selftalk_ros.runtime.requests import Requests
from selftalk_ros.talk.parameters import WATCHING
from selftalk_ros.talk.request import Request


@dataclass(eq=False)
class _Goal:
    handle: Any
    watch: int
    event: Future[Any] = field(default_factory=Future)
    """None if the watch has ended without one."""
    missed: bool = False


class WatchAction:
    """Call `check` a few times a second, on the executor's thread."""

    def __init__(self, node: Node, requests: Requests) -> None:
        self._node, self._requests = node, requests
        self._goals: list[_Goal] = []
        self._own: set[int] = set()  # the watches that no person has asked for too
        self._fired: deque[tuple[int, Any]] = deque(maxlen=WATCHING.most)
        self._server: Any = ActionServer(
            *(node, Watch, "~/watch", self._execute),
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def on_events(self, scene: Scene) -> None:
        self._fired.extend(
            (e.watch, event_message(e, scene.frame)) for e in scene.events if e.watch
        )

    def check(self) -> None:
        store = self._requests.store if self._goals and self._requests.companion else None
        standing = {each.id for each in store.watches} if store else set()
        fired = dict(self._fired.copy())
        for goal in (each for each in self._goals if not each.event.done()):
            if goal.watch in fired or goal.handle.is_cancel_requested or goal.missed:
                goal.event.set_result(fired.get(goal.watch))
            goal.missed = goal.watch not in standing  # its event may be on its way

    def end_watches(self) -> None:
        """No goal outlasts the node's talk, so its watch must not."""
        if store := self._requests.store:
            store.end_watches(self._own.copy())

    async def _execute(self, handle: Any) -> Any:
        store = self._requests.store
        before = {each.id for each in store.watches} if store else set()
        try:
            reply = self._requests.submit(Request(handle.request.condition, "watch"))
            turn = await result_of(reply, self._node)
            if not (store and turn.watch):
                raise SelfTalkError(turn.failure or turn.exchange.utterance)
        except SelfTalkError as refusal:
            handle.abort()
            return Watch.Result(message=str(refusal))
        handle.publish_feedback(Watch.Feedback(message=turn.exchange.utterance))
        self._own |= {turn.watch} - before
        self._goals.append(goal := _Goal(handle, turn.watch))
        event = await result_of(goal.event, self._node)
        self._goals.remove(goal)
        if goal.watch in self._own and all(each.watch != goal.watch for each in self._goals):
            self._own.remove(goal.watch)
            store.end_watches([goal.watch])
        if event:
            handle.succeed()
            return Watch.Result(message=event.label, event=event)
        handle.canceled() if handle.is_cancel_requested else handle.abort()
        return Watch.Result(message="The watch was ended before it happened.")
