"""Words for what went wrong in a reader, which blame the right thing and give no password away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.shortage import lacks_memory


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
