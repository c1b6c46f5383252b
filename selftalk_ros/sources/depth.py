"""Depth images as metres."""

from __future__ import annotations

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.errors import ImageError
from selftalk_ros.geometry.depth import Depth
from selftalk_ros.sources import decode

_CONFIGURATION = struct.Struct("<4xff")  # what compressedDepth puts before its picture


def decode_depth(message: Any, scale: float = 0.0) -> Depth:
    """NaN where there is none. `scale` is the metres in a unit.

    Without it, whole numbers are millimetres and floats are metres (REP 118).
    """
    encoding = decode.encoding_of(message)
    packed = "compressedDepth" in getattr(message, "format", "")
    if hasattr(message, "encoding"):
        if encoding not in (*decode.DEPTH_TYPES, "mono16"):
            raise ImageError("not depth", f"Its encoding is {message.encoding}, not a depth's.")
        samples = decode.read_samples(message, encoding)
    else:
        data = bytes(message.data)[_CONFIGURATION.size if packed else 0 :]
        samples = _decode_rvl(data) if message.format.endswith("rvl") else _decode_picture(data)
    metres = samples.astype(np.float32)
    with np.errstate(all="ignore"):
        if packed and encoding == "32fc1":
            factor, offset = _CONFIGURATION.unpack_from(message.data)
            metres = np.where(samples > 0, factor / (metres - offset), np.nan).astype(np.float32)
        elif samples.dtype.kind != "f":
            metres[(samples == 65535) | (samples == np.iinfo(samples.dtype).max)] = np.nan
            scale = scale or 0.001
        metres *= scale or 1
        metres[~(np.isfinite(metres) & (metres > 0))] = np.nan
    return metres


def _decode_picture(data: bytes) -> NDArray[Any]:
    with decode.opened_picture(io.BytesIO(data), "The depth image") as image:
        if not image.mode.startswith(("I", "F")):
            raise ImageError("not depth", "It has 8 bits a sample, too few for depth.")
        return np.asarray(image)


def _decode_rvl(data: bytes) -> NDArray[Any]:
    """Wilson's RVL: the lengths of runs of holes and of depths, and each depth as a difference.

    Every number is written three bits to a nibble, the lowest first; the fourth says "more".
    """
    damaged = ImageError("damaged", "The depth image is cut off or damaged.")
    if len(data) < 12:
        raise damaged
    width, height = struct.unpack_from("<II", data)
    decode.check_size(width, height, "The depth image")
    words = np.frombuffer(data, "<u4", len(data) // 4 - 2, 8)
    nibbles = (words[:, None] >> np.arange(28, -1, -4, dtype=np.uint32)).ravel() & 15
    starts = np.flatnonzero(np.r_[True, nibbles[:-1] < 8])
    places = np.arange(len(nibbles)) - np.repeat(starts, np.diff(starts, append=len(nibbles)))
    numbers = np.add.reduceat((nibbles & 7).astype(np.int64) << 3 * places.clip(0, 10), starts)

    filled, is_step = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    pixel = at = 0
    while pixel < len(filled):
        if at + 2 > len(numbers):
            raise damaged
        holes, count = numbers[at : at + 2].tolist()
        filled[pixel + holes : pixel + holes + count] = is_step[at + 2 : at + 2 + count] = True
        pixel, at = pixel + holes + count, at + 2 + count
    if pixel > len(filled) or at > len(numbers):
        raise damaged
    steps = numbers[is_step]
    samples = np.zeros(width * height, np.uint16)
    samples[filled] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return samples.reshape(height, width)
