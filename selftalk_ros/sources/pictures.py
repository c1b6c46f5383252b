"""Frames from image files."""

from __future__ import annotations

import mimetypes
from functools import partial
from pathlib import Path

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.frame import Frame
from selftalk_ros.geometry.rotation import rotate
from selftalk_ros.sources.decode import read_image
from selftalk_ros.sources.streams import Frames, Kind, Skips, files_in, require_a_frame

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif", ".heic"),
    *(".heif", ".hif", ".jp2", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".pnm", ".gif"),
)
MOST_NAMED = 10


def read_frame(path: Path, degrees: int = 0) -> Frame:
    """An image file, turned clockwise."""
    return Frame(rotate(read_image(path), degrees), str(path))


class Picture:
    kind: Kind = "image"
    count = 1

    def __init__(self, path: Path) -> None:
        self._path = path
        read_image(path)  # Only to check it: a thousand pictures would not fit in memory.

    def frames(self) -> Frames:
        yield read_frame(self._path)


class Folder:
    """Frames with no times of their own, so they are stamped one second apart."""

    kind: Kind = "folder"

    def __init__(self, path: Path, warn: Warn) -> None:
        self._path = path
        self._warn = warn
        self._files = files_in(path, SUFFIXES)
        self.count = len(self._files)
        others = [file.name for file in files_in(path) if _is_passed_over(file)]
        if others:
            more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
            listed = ", ".join(others[:MOST_NAMED])
            warn(f"Passing over {listed}{more} in {path}: not pictures of a kind that it reads.")
        readers = (partial(read_image, file) for file in self._files)
        require_a_frame(f"The folder {path}", readers, "It holds no image files and no bag.")

    def frames(self) -> Frames:
        skips = Skips(self._path, self._warn)
        for index, file in enumerate(self._files):
            with skips.counting(file.name):
                yield Frame(read_image(file), str(file), index * 10**9)
        skips.summarise()


def _is_passed_over(file: Path) -> bool:
    """Whether it may hold a picture that is not read. Notes and calibrations are text."""
    if file.suffix.lower() in SUFFIXES or not file.is_file():
        return False
    if (mimetypes.guess_type(file.name)[0] or "").startswith("image/"):
        return True
    try:
        with file.open("rb") as opened:
            return b"\0" in opened.read(1024)
    except OSError:
        return True
