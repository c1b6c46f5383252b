"""A cache for a function that is quicker with many arguments at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BatchCache(Generic[Value]):
    """Once it holds `size` values, it keeps only those that are asked for. Any thread may call."""

    def __init__(self, compute: Callable[[Sequence[str]], Iterable[Value]], size: int) -> None:
        self._compute, self._size = compute, size
        self._known: dict[str, Value] = {}

    def __call__(self, texts: Sequence[str]) -> list[Value]:
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            if len(known) >= self._size:
                known = {text: known[text] for text in texts if text in known}
            self._known = known = known | dict(zip(new, self._compute(new), strict=True))
        return [known[text] for text in texts]
