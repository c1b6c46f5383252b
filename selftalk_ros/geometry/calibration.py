"""A camera's intrinsics from its CameraInfo, if that fits the picture."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from selftalk_ros.core.errors import ImageError

Intrinsics: TypeAlias = tuple[float, float, float, float]
"""As in `Geometry`: fractions of the picture, which still hold when it is scaled or binned."""
Size: TypeAlias = tuple[float, float]

SAME_SHAPE = 0.02  # share by which two pictures' proportions may differ
OFF_CENTRE = 0.09  # share of the sensor by which a lens's axis may miss its middle
SHORTEST_LENS = 0.1  # focal length as a share of the width, which gives a view of 157 degrees


def intrinsics_of(info: Any, topic: str, size: Size, rectified: bool) -> Intrinsics:
    """For a picture of this width and height. `topic` names the message in an ImageError."""

    def refusal(fault: str) -> ImageError:
        remedy = f"Calibrate the camera at {size[0]}x{size[1]}, or set camera_info_topic."
        return ImageError("calibration", f"The camera_info on {topic} {fault}. {remedy}")

    raw, projected = info.k[[0, 4, 2, 5]], info.p[[0, 5, 2, 6]]
    choices = (projected, raw) if rectified else (raw, projected)
    sound = [each for each in choices if min(each[:2]) > 0 and math.isfinite(each.sum())]
    if not sound:
        raise refusal("is empty")
    fx, fy, cx, cy = sound[0].tolist()

    # The matrices and the region of interest are in the pixels of the whole, unbinned sensor.
    sensor = info.width or size[0], info.height or size[1]
    width, height = region = info.roi.width or sensor[0], info.roi.height or sensor[1]
    sent = width // (info.binning_x or 1), height // (info.binning_y or 1)
    # A picture of the sensor's shape may be the whole of it, scaled, whatever the region says.
    ambiguous = region != sensor and same_shape(size, sensor) and math.dist(sent, size) > 2
    if ambiguous or not same_shape(sent, size):
        raise refusal(f"is for {sent[0]}x{sent[1]} pixels, which the picture does not have")
    if max(abs(cx / sensor[0] - 0.5), abs(cy / sensor[1] - 0.5)) > OFF_CENTRE:
        raise refusal(
            f"has its principal point at ({cx:.0f}, {cy:.0f}), far from the middle of "
            f"{sensor[0]}x{sensor[1]}: it is for another resolution, or omits a crop from its roi"
        )
    if min(fx, fy) < SHORTEST_LENS * sensor[0]:
        raise refusal(f"has a focal length of {min(fx, fy):.3g}, which cannot be in pixels")
    # ROS counts from the middle of the first pixel; a fraction counts from its edge.
    cx, cy = cx - info.roi.x_offset + 0.5, cy - info.roi.y_offset + 0.5
    return fx / width, fy / height, cx / width, cy / height


def same_shape(one: Size, other: Size) -> bool:
    return math.isclose(one[0] * other[1], one[1] * other[0], rel_tol=SAME_SHAPE)
