"""What to say when the node's Python lacks a library, or the memory for one."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.libraries import node_remedy
from selftalk_ros.core.shortage import shortage


@contextmanager
def needing_libraries() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if message := shortage(error):
            raise SelfTalkError(message) from error
        if not isinstance(error, ImportError):
            raise
        raise SelfTalkError(
            f"This node runs on {sys.executable}, the Python that built it, which cannot import "
            f"what it needs ({error}). {node_remedy(str(error))}"
        ) from error
