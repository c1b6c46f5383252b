"""Gives the models the cores that nothing else is using.

Threads that work on one operation wait for each other. If one of them has to share its core, all
of them are slower than a single thread would be.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAT = Path("/proc/stat")
WINDOW = 0.5  # seconds over which the load is measured, at the least
NEARLY_FREE = 0.6  # of a core, from which it is worth a thread

POOL = threading.Lock()
"""Held to use QNNPACK's threads. There is one pool, which torch replaces when the count changes."""


class CoreShare:
    """Any thread may call it, round a piece of model work."""

    def __init__(self) -> None:
        self.most = 0
        """Threads. With 0, torch is left as it is."""
        self._lock = threading.Lock()
        self._working = 0
        self._free = len(os.sched_getaffinity(0))
        self._sample = time.monotonic(), _unclaimed_seconds()

    @contextmanager
    def __call__(self, most: int = 0) -> Iterator[None]:
        """`most` is for work that gains nothing by more threads."""
        with self._lock:
            self._working += 1
            threads = min(most or self.most, self._free_cores()) // self._working
        try:
            if self.most:
                _set_threads(max(1, threads))
            yield
        finally:
            with self._lock:
                self._working -= 1

    def _free_cores(self) -> int:
        then, before = self._sample
        if (now := time.monotonic()) - then >= WINDOW:
            self._sample = now, _unclaimed_seconds()
            self._free = int((self._sample[1] - before) / (now - then) + 1 - NEARLY_FREE)
        return self._free


def _unclaimed_seconds() -> float:
    """What this process's cores have spent idle, waiting for the disk, or on this process."""
    own = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    rows = (line.split(maxsplit=6) for line in STAT.read_text().splitlines())
    ticks = sum(int(row[4]) + int(row[5]) for row in rows if row[0] in own)
    return ticks / os.sysconf("SC_CLK_TCK") + time.process_time()


def _set_threads(count: int) -> None:
    """For the calling thread."""
    import torch

    if torch.get_num_threads() != count:
        with POOL:
            torch.set_num_threads(count)


free_cores = CoreShare()
