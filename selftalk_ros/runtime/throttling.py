"""Keeps a fault that comes again and again from flooding the log."""

from __future__ import annotations

import math
from collections.abc import Callable

from selftalk_ros.core.errors import Warn
from selftalk_ros.runtime.parameters import PACE


class ThrottledWarnings:
    def __init__(self, warn: Warn, clock: Callable[[], float]) -> None:
        self._warn = warn
        self._clock = clock
        self._warned: dict[str, float] = {}

    def __call__(self, cause: str, message: str) -> None:
        now = self._clock()
        if now - self._warned.get(cause, -math.inf) >= PACE.warning_gap:
            self._warned[cause] = now
            self._warn(message)
