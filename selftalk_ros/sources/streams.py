"""What every source of frames has in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from selftalk_ros.core.errors import ImageError, SelfTalkError, Warn
from selftalk_ros.core.frame import Frame

Kind: TypeAlias = Literal["image", "folder", "video", "bag", "camera"]
Frames: TypeAlias = Generator[Frame, None, None]


class SourceError(SelfTalkError):
    """A file, folder, bag or camera that gives no frames."""


class Source(Protocol):
    """Checked when it is made. It holds nothing open except while `frames` runs."""

    @property
    def kind(self) -> Kind: ...

    @property
    def count(self) -> int | None:
        """How many frames to expect, where that is known."""

    def frames(self) -> Frames:
        """One at a time, stamped with the time since the source began."""


class Skips:
    """Counts the frames that could not be decoded, warning once for each cause."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self._path = path
        self._warn = warn
        self._causes: Counter[str] = Counter()
        self._files: list[str] = []

    @contextmanager
    def counting(self, file: str | None = None) -> Iterator[None]:
        """Around the decoding of one frame."""
        try:
            yield
        except ImageError as error:
            self._files += [file] if file else []
            if error.cause not in self._causes:
                self._warn(f"Skipping a frame of {self._path}: {error}")
            self._causes[error.cause] += 1

    def summarise(self) -> None:
        if self._causes.total() > len(self._causes):
            counts = ", ".join(f"{count} {cause}" for cause, count in self._causes.items())
            files = f" They are {', '.join(self._files)}." if self._files else ""
            self._warn(f"Frames skipped in {self._path}: {counts}.{files}")


def require_a_frame(name: str, decoders: Iterable[Callable[[], object]], reason: str) -> None:
    """Raises unless one of them works. `reason` is given if there is none to try."""
    for decode in decoders:
        try:
            decode()
            return
        except ImageError as error:
            reason = str(error)
    raise SourceError(f"{name} gives no frames. {reason}")


def files_in(folder: Path, suffixes: Iterable[str] = ()) -> list[Path]:
    """The files with these endings, or all, in natural order, 2 before 10, less the hidden ones."""

    def order(path: Path) -> tuple[list[int | float | str], str]:
        # With its fraction, so that frames named by their time sort as 1.25, 1.5.
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", path.stem.casefold())
        numbers = [(float(p) if "." in p else int(p)) if i % 2 else p for i, p in enumerate(parts)]
        return numbers, path.name

    wanted = set(suffixes)
    paths = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(
        (path for path in paths if not wanted or path.suffix.lower() in wanted), key=order
    )
