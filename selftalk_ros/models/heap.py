"""Tunes glibc's allocator and Python's collector for a process that holds models."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8  # as in malloc.h
_LIBC = ctypes.CDLL(None)


def share_one_heap() -> None:
    """With a heap for each thread, each would keep room for the largest tensors."""
    if set_option := getattr(_LIBC, "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Tensors that have come and gone leave holes between those that stay."""
    if trim := getattr(_LIBC, "malloc_trim", None):
        trim(0)


@contextmanager
def importing_torch() -> Iterator[None]:
    """It makes objects that live for ever, and each full collection would spend 0.1 s on them."""
    if "torch" in sys.modules:
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
