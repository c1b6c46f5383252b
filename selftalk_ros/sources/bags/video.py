"""Decodes a topic whose messages are packets of H.264, H.265 or another video codec."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.sources.decode import MAX_PIXELS, naming_memory
from selftalk_ros.sources.streams import SourceError

MOST_HELD = 64  # packets whose picture may still come; a codec holds back 16 at most
_Tag = TypeVar("_Tag")


class VideoDecoder(Generic[_Tag]):
    """Each picture comes with the tag of its own packet, though a codec may hold pictures back."""

    def __init__(self, codec: str) -> None:
        try:
            import av
        except ImportError as error:
            raise SourceError(
                f"The topic carries {codec} video, which needs PyAV. Run `pip install av`."
            ) from error
        self._av = av
        self._codec = codec
        # FFmpeg's own AV1 decoder works only with hardware.
        self._context: Any = av.CodecContext.create("libdav1d" if codec == "av1" else codec, "r")
        self._context.options = {"max_pixels": str(MAX_PIXELS)}
        self._tags: dict[int, _Tag] = {}
        self._packets = 0
        self._begun = False

    def decode(self, data: bytes, tag: _Tag) -> Iterator[tuple[_Tag, Callable[[], Pixels]]]:
        """The pictures that this packet completes, each converted to RGB only when it is called."""
        if not data:  # FFmpeg would take it for the end.
            return
        packet = self._av.Packet(data)
        packet.pts = self._packets = self._packets + 1
        self._tags[self._packets] = tag
        self._tags.pop(self._packets - MOST_HELD, None)
        yield from self._pictures(packet)

    def finish(self) -> Iterator[tuple[_Tag, Callable[[], Pixels]]]:
        return self._pictures(None)

    def _pictures(self, packet: Any) -> Iterator[tuple[_Tag, Callable[[], Pixels]]]:
        try:
            with naming_memory("The video"):
                pictures = self._context.decode(packet)
        except self._av.FFmpegError as error:
            if not self._begun:  # A recording seldom starts at a key frame.
                return
            raise ImageError("damaged", f"A packet of {self._codec} video is damaged.") from error
        for picture in pictures:
            self._begun = True
            if picture.pts in self._tags:
                yield self._tags.pop(picture.pts), partial(_pixels, picture)


def _pixels(picture: Any) -> Pixels:
    with naming_memory("The video"):
        return np.array(picture.to_ndarray(format="rgb24"), np.uint8)
