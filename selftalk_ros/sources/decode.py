"""The one image decoder, for topics, bags and files. It gives RGB pixels or an ImageError."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from rosbags.image.image import ENCODINGMAP, convert_color

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.sources.faults import naming_memory, without_secrets
from selftalk_ros.sources.levels import to_8_bits

with suppress(ImportError):  # An extra, since its decoder is under the LGPL.
    import pi_heif

    pi_heif.register_heif_opener()

MAX_PIXELS = 64_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "PPM", "GIF", "AVIF", "HEIF", "JPEG2000")

# OpenCV's bare types name no colour order; those who publish them mean OpenCV's own.
_ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc3": "bgr16", "16uc4": "bgra16"}
DEPTH_TYPES = {"16uc1": "u2", "16sc1": "i2", "32sc1": "i4", "32fc1": "f4", "64fc1": "f8"}
_PLANAR = ("nv12", "nv21")
_LAYOUTS = {name: (kind, channels) for name, (_, _, kind, channels) in ENCODINGMAP.items()} | {
    "nv24": ("uint8", 1),
    **{name: (kind, 1) for name, kind in DEPTH_TYPES.items()},
}
# The encoding's name in a message is the codec's or its encoder's: h264, libx264, hevc_nvenc.
_CODECS = {"h264": "264|avc", "hevc": "265|hevc", "av1": "av1", "vp9": "vp9"}
# From Y, U and V to R, G and B by BT.601, as OpenCV converts the other YUV encodings.
_YUV = np.array([[1.164, 0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0]])
_YUV_ZERO = np.array([16, 128, 128])

# Our limit is below Pillow's, so its warning would only precede our refusal.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode_raw(message: Any, infrared: bool = False) -> Pixels:
    """A `sensor_msgs/Image`, from rclpy or from rosbags. 16UC1 is depth unless it is `infrared`."""
    encoding = _picture_encoding(message, infrared)
    if encoding not in _LAYOUTS:
        raise ImageError(
            "encoding",
            f"The image encoding {message.encoding!r} is not supported. "
            "Set the camera to rgb8, bgr8, mono8, a Bayer order, YUV 4:2:2 or NV12.",
        )
    try:
        with naming_memory("The image"):
            return _to_rgb(read_samples(message, encoding), encoding)
    except cv2.error as error:
        raise ImageError(
            "size", f"A {encoding} image cannot be {message.width}x{message.height}."
        ) from error


def decode_compressed(message: Any, infrared: bool = False) -> Pixels:
    """A `sensor_msgs/CompressedImage`. The bytes tell the codec: drivers spell it in many ways."""
    encoding = _picture_encoding(message, infrared)
    pixels = _decode(io.BytesIO(message.data), f"The compressed image (format {message.format!r})")
    is_mosaic = encoding.startswith("bayer") and encoding in ENCODINGMAP
    if is_mosaic and "bgr" not in message.format.partition(";")[2] and min(pixels.shape[:2]) > 2:
        return _to_rgb(pixels[..., 0].copy(), encoding.replace("16", "8"))
    return pixels


def decode_message(message: Any, infrared: bool = False) -> Pixels:
    decode = decode_raw if hasattr(message, "encoding") else decode_compressed
    return decode(message, infrared)


def read_image(path: Path) -> Pixels:
    """An image file, turned as its EXIF data says."""
    try:
        with path.open("rb") as file:
            return _decode(file, str(path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        name = without_secrets(path)
        raise ImageError("unreadable", f"{name} cannot be read: {reason}.") from None


def encoding_of(message: Any) -> str:
    """The camera's encoding. image_transport puts it before a `;` in a compressed format."""
    name: str = message.encoding if hasattr(message, "encoding") else message.format
    name = name.partition(";")[0].strip().lower()
    return _ALIASES.get(name, name)


def is_depth(message: Any) -> bool:
    return encoding_of(message) in DEPTH_TYPES or "compressedDepth" in getattr(
        message, "format", ""
    )


def video_codec(message: Any) -> str | None:
    """FFmpeg's name for the codec, if the message is a packet of video."""
    name = (message.encoding if hasattr(message, "encoding") else message.format).lower()
    return next((codec for codec, names in _CODECS.items() if re.search(names, name)), None)


def check_size(width: int, height: int, name: str = "The image") -> None:
    if width <= 0 or height <= 0:
        raise ImageError("empty", f"{name} is empty: {width}x{height} pixels.")
    if width * height > MAX_PIXELS:
        raise _too_large(f"{name} ({width}x{height})")


def _too_large(name: str) -> ImageError:
    return ImageError("too large", f"{name} has over {MAX_PIXELS // 10**6} megapixels. Shrink it.")


def _picture_encoding(message: Any, infrared: bool) -> str:
    encoding = encoding_of(message)
    if infrared and encoding == "16uc1" and "Depth" not in getattr(message, "format", ""):
        return "mono16"
    if is_depth(message):
        raise ImageError(
            "depth",
            f"This is a depth image ({encoding.upper()}). Choose the camera's colour topic.",
        )
    if video_codec(message):
        raise ImageError(
            "encoding",
            f"This is a packet of video ({encoding!r}), which is read from bags only. Have the "
            "camera publish raw or JPEG images, or decode the topic with a node for that codec.",
        )
    return encoding


def read_samples(message: Any, encoding: str) -> NDArray[Any]:
    """The buffer as rows of samples in this machine's byte order, without the rows' padding."""
    check_size(message.width, message.height)
    sample_type, channels = _LAYOUTS[encoding]
    data = np.frombuffer(message.data, np.uint8)
    rows, width, step = message.height, message.width, message.step
    row_bytes = width * channels * np.dtype(sample_type).itemsize
    described = f"The {message.width}x{message.height} {encoding} image"

    # Colour follows brightness in half as many rows. Some drivers count those in `height`.
    counted = rows % 3 == 0 and data.size == rows * step and step < 2 * width
    if encoding in _PLANAR and not counted:
        rows += (rows + 1) // 2
    if encoding == "nv24":
        # A plane of brightness, then one of colour pairs, whose rows are twice as long. `step` is
        # that of the first, or of both together.
        step = step // 3 if data.size == rows * step and step >= 3 * width else step
        step = row_bytes = max(step, width)
        rows *= 3
    if step < row_bytes:
        if data.size != rows * row_bytes:
            raise ImageError("step", f"{described} has step {step}, but a row takes {row_bytes}.")
        step = row_bytes  # The driver left it unset or counted pixels; the buffer leaves no doubt.
    needed = (rows - 1) * step + row_bytes
    if data.size < needed:
        raise ImageError(
            "short buffer", f"{described} needs {needed} bytes, but its buffer has {data.size}."
        )

    packed = np.ndarray((rows, row_bytes), np.uint8, data, strides=(step, 1)).copy()
    stored = np.dtype(sample_type).newbyteorder(">" if message.is_bigendian else "<")
    samples = packed.view(stored).astype(sample_type, copy=False)
    if encoding == "nv24":
        colour = samples[message.height :].reshape(message.height, step, 2)
        return np.dstack((samples[: message.height], colour))[:, :width]
    return samples.reshape((rows, width, channels) if channels > 1 else (rows, width))


def _to_rgb(samples: NDArray[Any], encoding: str) -> Pixels:
    if encoding == "nv24":
        return np.asarray(cv2.transform(samples, np.c_[_YUV, -_YUV @ _YUV_ZERO]), np.uint8)
    if samples.dtype == np.uint8:
        return np.asarray(convert_color(samples, encoding, "rgb8"), np.uint8)
    return to_8_bits(convert_color(samples, encoding, "rgb16"), np.atleast_3d(samples)[..., :3])


@contextmanager
def opened_picture(file: IO[bytes], name: str) -> Iterator[Image.Image]:
    """Pillow, because it tells the size before it decodes, and refuses a file that is cut off."""
    Image.init()
    formats = [each for each in FORMATS if each in Image.OPEN]
    try:
        with naming_memory(name), Image.open(file, formats=formats) as image:
            check_size(image.width, image.height, name)
            yield image
    except ImageError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        reason = f"{name} is not a picture in one of the formats {', '.join(formats)}."
        if "HEIF" not in formats:
            reason += " For HEIC, run `pip install pi-heif`."
        raise ImageError("not an image", reason) from error
    except Exception as error:  # Pillow's parsers raise many kinds on damaged bytes.
        raise ImageError("damaged", f"{name} is cut off or damaged: {error}.") from error


def _decode(file: IO[bytes], name: str) -> Pixels:
    with opened_picture(file, name) as image:
        deep = re.search(r"RGB\w?;16|'RGB', 65535", str(getattr(image, "tile", "")))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "F":
            raise ImageError("depth", f"{name} holds depths or other measurements, not light.")
        if image.mode.startswith("I"):
            return _to_rgb(np.asarray(image).astype(np.uint16), "mono16")
        if deep:  # Of 16-bit colour, Pillow keeps only the high bytes.
            file.seek(0)
            stored = np.frombuffer(file.read(), np.uint8)
            samples = cv2.imdecode(stored, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
            if samples is not None and samples.dtype == np.uint16:
                return _to_rgb(samples, "bgr16")
        image.info.pop("transparency", None)
        return np.array(image.convert("RGB"))
