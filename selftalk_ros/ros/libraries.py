"""What to say when the node's Python lacks a library."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.libraries import node_remedy


@contextmanager
def needing_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SelfTalkError(
            f"This node runs on {sys.executable}, the Python that built it, which cannot import "
            f"what it needs ({error}). {node_remedy(str(error))}"
        ) from error
