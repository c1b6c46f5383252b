"""Keeps glibc's allocator from holding on to memory that the models have freed."""

import ctypes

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
