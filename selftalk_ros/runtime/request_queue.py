"""What people have asked of the thinking thread, in order."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.runtime.parameters import PACE
from selftalk_ros.talk.request import Turn

STOPPED = "The companion has stopped."


class RequestQueue:
    """Any thread may add one. Each future ends with a turn or a SelfTalkError.

    One that is cancelled while it waits is skipped.
    """

    def __init__(self) -> None:
        self.waiting: deque[tuple[Callable[[], Turn], Future[Turn]]] = deque()
        self._lock = threading.Lock()
        self._closed = False

    @property
    def next(self) -> Future[Turn] | None:
        with self._lock:
            return self.waiting[0][1] if self.waiting else None

    def add(self, job: Callable[[], Turn]) -> Future[Turn]:
        future: Future[Turn] = Future()
        with self._lock:
            if self._closed:
                raise SelfTalkError(STOPPED)
            if (count := len(self.waiting)) >= PACE.most_requests:
                raise SelfTalkError(f"{count} requests are waiting already. Try again soon.")
            self.waiting.append((job, future))
        return future

    def run_next(self) -> None:
        with self._lock:
            if not self.waiting:
                return
            job, future = self.waiting.popleft()
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(job())
        except SelfTalkError as error:
            future.set_exception(error)
        except Exception as error:  # whatever a model does, the person gets a reply
            future.set_exception(SelfTalkError(f"A model failed. {type(error).__name__}: {error}"))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self.waiting:
                future = self.waiting.popleft()[1]
                if future.set_running_or_notify_cancel():
                    future.set_exception(SelfTalkError(STOPPED))
