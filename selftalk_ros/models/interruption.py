"""Lets a person's question cut a thought short, between two layers of a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_wanted: ContextVar[Callable[[], object]] = ContextVar("wanted", default=bool)


class Interruption(BaseException):
    """It is no fault, so nothing that catches a model's faults may take it."""


@contextmanager
def interrupted_if(wanted: Callable[[], object]) -> Iterator[None]:
    """For this thread's model calls. They raise `Interruption` once `wanted` gives true."""
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


def give_way() -> None:
    if _wanted.get()():
        raise Interruption
