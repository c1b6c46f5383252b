"""Where people's requests come in, from the ROS services and the live page alike."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.parameters import PACE
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.talk.request import Request, Turn

_T = TypeVar("_T")


class Requests:
    """It outlives the store, the pipeline and the companion, which follow the node's lifecycle.

    A refusal is a SelfTalkError, raised at once or by the future.
    """

    def __init__(self) -> None:
        self.pipeline: Pipeline | None = None
        self.companion: Companion | None = None
        self.loading = False
        self._store: MemoryStore | None = None
        self._muted: bool | None = None  # while there is no store to keep it
        self._lock = threading.Lock()
        self._reader = ThreadPoolExecutor(1, "journal")
        self._reads = threading.Semaphore(PACE.most_reads)

    @property
    def store(self) -> MemoryStore | None:
        return self._store

    @store.setter
    def store(self, store: MemoryStore | None) -> None:
        with self._lock:
            muted = self._store.muted if self._store else self._muted
            if store and muted is not None:
                store.muted = muted
            self._store, self._muted = store, muted

    @property
    def activity(self) -> str:
        """loading, inactive, idle, thinking, speaking or listening."""
        if companion := self.companion:
            return companion.activity
        return "loading" if self.loading else "inactive"

    @property
    def muted(self) -> bool:
        store = self._store
        return store.muted if store else bool(self._muted)

    def mute(self, muted: bool) -> str:
        with self._lock:
            self._muted = muted
            if self._store:
                self._store.muted = muted
        if muted and (companion := self.companion):
            companion.announcer.hush()
        return "muted" if muted else "unmuted"

    def submit(self, request: Request) -> Future[Turn]:
        if companion := self.companion:
            return companion.submit(request)
        raise SelfTalkError("The node is not active.")

    def recall(self, text: str, limit: int = 0) -> Future[Recollection]:
        if not (pipeline := self.pipeline):
            raise SelfTalkError("The node is not configured.")
        scene = self.companion.scene if self.companion else None
        return self.read(lambda _: pipeline.conversation.recall(text, limit, scene))

    def read(self, job: Callable[[MemoryStore], _T]) -> Future[_T]:
        """Runs the job on a thread that may wait for the disk."""
        if not (store := self._store):
            raise SelfTalkError("The node is not configured.")
        if not self._reads.acquire(blocking=False):
            raise SelfTalkError("Too many searches are waiting. Try again soon.")
        future = self._reader.submit(job, store)
        future.add_done_callback(lambda _: self._reads.release())
        return future
