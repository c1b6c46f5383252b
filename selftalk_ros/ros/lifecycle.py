"""A lifecycle node that keeps answering during a slow transition, and outlives a wrong request."""

from __future__ import annotations

import concurrent.futures
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from lifecycle_msgs.srv import ChangeState
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.lifecycle import LifecycleNodeMixin
from rclpy.node import Node
from rclpy.task import Future

_T = TypeVar("_T")


class ManagedNode(LifecycleNodeMixin, Node):
    """Its `on_configure` and the like run on a thread of their own, one at a time.

    rclpy runs them on the executor, which would then miss Ctrl-C for as long as weights take to
    download, and it raises out of `spin` at a transition id that the present state lacks. It has
    no public hook for either, so this class takes over the change_state callback.
    """

    def __init__(self, name: str) -> None:
        Node.__init__(self, name)
        LifecycleNodeMixin.__init__(self, callback_group=ReentrantCallbackGroup())
        self.failed_to_start = False
        self._changing = False
        self._in_transition = threading.Lock()
        self._thread = concurrent.futures.ThreadPoolExecutor(1, "transition")
        service: Any = self._service_change_state  # its annotation forgets coroutines
        self._change_state, service.callback = service.callback, self._on_request

    @property
    def state(self) -> str:
        return str(self._state_machine.current_state[1])

    def destroy_node(self) -> None:
        self._in_transition.acquire()  # for good: a transition that ends later must not go on
        # The state machine would keep the node in the ROS graph, and its shared memory on disk.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Marks the slow part of a transition, which `destroy_node` does not wait for."""
        self._in_transition.release()
        try:
            yield
        finally:
            self._in_transition.acquire()

    async def autostart(self) -> None:
        for label in ("configure", "activate"):
            request = ChangeState.Request()
            request.transition.label = label
            if not (await self._on_request(request, ChangeState.Response())).success:
                self.failed_to_start = True
                return

    async def _on_request(self, request: Any, response: Any) -> Any:
        wanted = request.transition.label or request.transition.id
        allowed = {} if self._changing else self._transitions()
        if wanted not in (*allowed, *allowed.values()):
            choices = ", ".join(allowed.values()) or "none"
            self.get_logger().warning(
                f"Refused the transition {wanted!r}: the node is {self.state}. Possible: {choices}."
            )
            return response
        self._changing = True
        try:
            return await result_of(self._thread.submit(self._change, request, response), self)
        finally:
            self._changing = False

    def _transitions(self) -> dict[int, str]:
        return {number: label for number, label, *_ in self._state_machine.available_transitions}

    def _change(self, request: Any, response: Any) -> Any:
        with self._in_transition:
            return self._change_state(request, response)


async def result_of(outcome: concurrent.futures.Future[_T], node: Node) -> _T:
    """Lets a callback wait for another thread while the executor goes on."""
    executor = node.executor
    done = Future(executor=executor)

    def wake(_: object) -> None:
        done.set_result(None)
        if executor:
            executor.wake()

    outcome.add_done_callback(wake)
    await done
    return outcome.result()
