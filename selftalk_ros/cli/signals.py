"""Ctrl-C and SIGTERM end the command promptly, with no traceback."""

from __future__ import annotations

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

SIGNALS = (signal.SIGINT, signal.SIGTERM)
CLEAN_UP_SECONDS = 4


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Unwinds, so temporary files go, then dies of the signal, so a shell's loop stops too."""
    received: list[int] = []

    def handle(number: int, frame: FrameType | None) -> None:
        received.append(number)
        for each in SIGNALS:
            signal.signal(each, signal.SIG_DFL)
        # An exception inside an import can abort torch's C++ code, and there is nothing to tidy.
        if any(
            "importlib._bootstrap" in f.f_code.co_filename for f, _ in traceback.walk_stack(frame)
        ):
            signal.raise_signal(number)
        signal.alarm(CLEAN_UP_SECONDS)
        raise SystemExit

    for number in SIGNALS:
        signal.signal(number, handle)
    try:
        yield
    finally:
        if received:
            signal.raise_signal(received[0])
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)


def patience() -> float:
    """Seconds to wait for the threads of the models and the camera, while the command unwinds.

    Python aborts if it exits while a thread is inside torch or OpenCV, but Ctrl-C must be prompt.
    """
    return 1 if isinstance(sys.exc_info()[1], SystemExit) else 30
