"""Tells that an error came of too little memory or address space, whatever it calls itself.

It needs only the standard library, since the importing of any other may be what fails.
"""

from __future__ import annotations

import re
import resource
import sys
import threading
from pathlib import Path
from typing import Any

from selftalk_ros.core.errors import SelfTalkError, Warn

GB = 10**9
NEEDED = 10 * GB  # of address space, by the default models, which map their files
NEARLY_ALL = GB // 4  # from the limit: more than a library asks for at once without saying so

# How NumPy, torch, OpenCV, SQLite, FFmpeg, the decompressors and the loader of libraries say it.
_NO_MEMORY = re.compile(
    r"(out of|insufficient|not enough|allocate) memory|alloc\w* (error|fail)|bad_alloc"
    r"|failed to map segment|cannot map zero-fill"
)


def lacks_memory(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that memory ran out."""
    while error:
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error).lower()):
            return True
        error = error.__cause__
    return False


def shortage(error: BaseException) -> str:
    """What to tell the user if a shortage caused the error, and else nothing."""
    if "memory ran out" in str(error).lower():
        return str(error)  # a reader's own words, which name its file
    if not (limit := _limit()):
        unworded = lacks_memory(error) and not isinstance(error, SelfTalkError)
        return "Memory ran out. Stop other programs, or add swap." if unworded else ""
    # A thread that cannot start, or a library that was half loaded, does not say why.
    peak = int(re.findall(r"VmPeak:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024
    unexplained = not isinstance(error, SelfTalkError) or error.__cause__
    if lacks_memory(error) or (unexplained and limit - peak < NEARLY_ALL):
        return f"Memory ran out. {_advice(limit)}"
    return ""


def warn_of_a_tight_limit(warn: Warn) -> None:
    """Beforehand, because some libraries end the process on the spot when they get no memory."""
    if 0 < (limit := _limit()) < NEEDED:
        warn(_advice(limit))


def report_shortages() -> None:
    """From now on, one that nothing catches, in any thread, is a line and not a traceback."""

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        if message := shortage(error):
            print(f"Error: {message}", file=sys.stderr)
        else:
            sys.__excepthook__(kind, error, trace)

    sys.excepthook = report
    threading.excepthook = lambda failure: report(*failure[:3])  # type: ignore[arg-type]


def _limit() -> int:
    """Bytes of address space, or 0 for no limit."""
    return max(0, resource.getrlimit(resource.RLIMIT_AS)[0])


def _advice(limit: int) -> str:
    return (
        f"This process may have only {limit / GB:.1f} GB of address space, and the default models "
        f"take up to {NEEDED // GB} GB of it, though far less memory. Raise `ulimit -v` or "
        "systemd's LimitAS. To limit memory, use MemoryMax or Docker's --memory."
    )
