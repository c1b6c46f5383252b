"""Depth images as metres, and as another camera would have seen them."""

from __future__ import annotations

import io
import struct
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from selftalk_ros.core.errors import ImageError
from selftalk_ros.sources.decode import check_size, encoding_of, opened_picture, read_samples

if TYPE_CHECKING:
    from selftalk_ros.geometry.transforms import Transform

Depth: TypeAlias = NDArray[np.float32]
Intrinsics: TypeAlias = tuple[float, float, float, float]

ENCODINGS = ("16uc1", "mono16", "32fc1", "64fc1")
REPROJECTED_WIDTH = 320  # most columns of a depth image that are moved
POINTS_A_PIXEL = 1.5  # along each side, so that the moved points leave no holes
_CONFIGURATION = struct.Struct("<4xff")  # what compressedDepth puts before its picture


def decode_depth(message: Any) -> Depth:
    """NaN where there is none. Whole numbers are millimetres and floats are metres (REP 118)."""
    encoding, packed = encoding_of(message), "compressedDepth" in getattr(message, "format", "")
    if hasattr(message, "encoding"):
        if encoding not in ENCODINGS:
            raise ImageError("not depth", f"Its encoding is {message.encoding}, not a depth's.")
        samples = read_samples(message, encoding)
    else:
        data = bytes(message.data)[_CONFIGURATION.size if packed else 0 :]
        samples = _decode_rvl(data) if message.format.endswith("rvl") else _decode_picture(data)
    metres = samples.astype(np.float32)
    with np.errstate(all="ignore"):
        if packed and encoding == "32fc1":
            scale, offset = _CONFIGURATION.unpack_from(message.data)
            metres = np.where(samples > 0, scale / (metres - offset), np.nan).astype(np.float32)
        elif samples.dtype.kind != "f":
            metres[samples == 65535] = np.nan
            metres /= 1000
        metres[~(np.isfinite(metres) & (metres > 0))] = np.nan
    return metres


def reproject(depth: Depth, own: Intrinsics, move: Transform, wanted: Intrinsics) -> Depth:
    """The depth as a camera with the `wanted` intrinsics sees it. `move` takes points there."""
    step = -(-depth.shape[1] // REPROJECTED_WIDTH)
    rows, columns = np.nonzero(np.isfinite(depth[::step, ::step]))
    spots = (step * np.column_stack([columns, rows]) + 0.5) / depth.shape[::-1]
    rays = np.column_stack([(spots - own[2:]) / own[:2], np.ones(len(spots))])
    points = move.apply(rays * depth[step * rows, step * columns, None])
    points = points[points[:, 2] > 0]

    size = np.array(depth.shape[::-1]) / step / POINTS_A_PIXEL * own[:2] / wanted[:2]
    size = size.clip(1, 2 * REPROJECTED_WIDTH).astype(int)
    spots = points[:, :2] / points[:, 2:] * wanted[:2] + wanted[2:]
    inside = ((spots >= 0) & (spots < 1)).all(axis=1)
    columns, rows = (spots[inside] * size).astype(int).T
    nearest = np.full(size.prod(), np.inf, np.float32)
    np.minimum.at(nearest, rows * size[0] + columns, points[inside, 2].astype(np.float32))
    nearest[np.isinf(nearest)] = np.nan
    return nearest.reshape(size[::-1])


def _decode_picture(data: bytes) -> NDArray[Any]:
    with opened_picture(io.BytesIO(data), "The depth image") as image:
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
    check_size(width, height, "The depth image")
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
