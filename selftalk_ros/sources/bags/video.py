"""Decodes a topic whose messages are packets of H.264, H.265 or another video codec."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.sources.decode import MAX_PIXELS
from selftalk_ros.sources.faults import naming_memory
from selftalk_ros.sources.messages import Record
from selftalk_ros.sources.streams import SourceError

Shot: TypeAlias = tuple[Record, Callable[[], Pixels]]
"""A picture's message, and what decodes it or raises an ImageError."""

MOST_HELD = 64  # packets whose picture may still come; a codec holds back 16 at most


def video_shots(codec: str, records: Iterable[Record]) -> Iterator[Shot]:
    """Each picture comes with its own packet, though a codec may hold pictures back."""
    try:
        import av
    except ImportError as error:
        raise SourceError(
            f"The topic carries {codec} video, which needs PyAV. Run `pip install av`."
        ) from error
    # FFmpeg's own AV1 decoder works only with hardware.
    context: Any = av.CodecContext.create("libdav1d" if codec == "av1" else codec, "r")
    context.options = {"max_pixels": str(MAX_PIXELS)}
    held: dict[int, Record] = {}
    begun = False  # A recording seldom starts at a key frame, so faults count only after one.
    for number, record in enumerate(chain(records, [None])):
        try:
            packet = av.Packet(bytes(record.message().data)) if record else None
            if record and packet is not None:
                if not packet.size:  # FFmpeg would take it for the end.
                    continue
                packet.pts, held[number] = number, record
            held.pop(number - MOST_HELD, None)
            with naming_memory("The video"):
                pictures = context.decode(packet)
        except (ImageError, av.FFmpegError) as error:
            if record and (begun or isinstance(error, ImageError)):
                yield record, partial(_refuse, error)
            continue
        for picture in pictures:
            begun = True
            if picture.pts in held:
                yield held.pop(picture.pts), partial(_pixels, picture)


def _pixels(picture: Any) -> Pixels:
    with naming_memory("The video"):
        return np.array(picture.to_ndarray(format="rgb24"), np.uint8)


def _refuse(error: Exception) -> Pixels:
    damaged = ImageError("damaged", "A packet of video is damaged.")
    raise error if isinstance(error, ImageError) else damaged
