"""Events that wait to be talked about."""

from __future__ import annotations

import threading
from collections import deque

from selftalk_ros.core.scene import URGENT, Event, Scene

MOST_WAITING = 64
_AWAITED = (*URGENT, "watch")  # which are told however late


class News:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Event, Scene]] = deque(maxlen=MOST_WAITING)
        self._lock = threading.Lock()

    def add(self, scene: Scene) -> None:
        """A watch speaks for the event that fulfilled it."""
        told = {each.thing.id for each in scene.events if each.kind == "watch"}
        events = (e for e in scene.events if e.kind in _AWAITED or e.thing.id not in told)
        with self._lock:
            self._waiting.extend((event, scene) for event in events)

    @property
    def urgent(self) -> bool:
        with self._lock:
            return any(event.kind in URGENT for event, _ in self._waiting)

    def take(self, since: float) -> tuple[list[Event], Scene] | None:
        """An urgent event, or the oldest from that time on, with those that its remark can tell."""
        with self._lock:
            waiting = [e for e in self._waiting if e[0].time >= since or e[0].kind in _AWAITED]
            waiting.sort(key=lambda each: (each[0].kind not in URGENT, each[0].kind != "watch"))
            self._waiting.clear()
            if not waiting:
                return None
            first, scene = waiting[0]
            alike = 1
            while alike < len(waiting) and _gist(waiting[alike][0]) == _gist(first):
                alike += 1
            self._waiting.extend(waiting[alike:])
            return list({e.thing.id: e for e, _ in waiting[:alike]}.values()), scene


def _gist(event: Event) -> tuple[object, ...]:
    thing = event.thing
    return event.kind, thing.label, thing.name, event.activity, event.again, event.since_last_visit
