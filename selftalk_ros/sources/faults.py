"""Words for what went wrong in a reader, which blame the right thing and give no password away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from selftalk_ros.core.errors import ImageError

# How NumPy, OpenCV, SQLite, FFmpeg and the decompressors say it, each with an error of its own.
_NO_MEMORY = re.compile(r"(out of|insufficient|not enough|allocate) memory|alloc\w* (error|fail)")


def lacks_memory(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came of memory running out."""
    while error:
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error).lower()):
            return True
        error = error.__cause__
    return False


@contextmanager
def naming_memory(name: str) -> Iterator[None]:
    """A sound picture is not damaged because there was no room for it."""
    try:
        yield
    except Exception as error:
        if lacks_memory(error):
            raise ImageError("memory", f"{name} cannot be decoded: memory ran out.") from error
        raise


def without_secrets(name: object) -> str:
    """A name to show. Of what may be an address, even a mistyped one, it keeps only the start.

    Cameras take a password before an @, in the path or in the query.
    """
    return re.sub(r"(?s):(/|.*@).*", ":...", str(name))
