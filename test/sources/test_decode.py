import array
import io
import json
import struct
import subprocess
import tracemalloc
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from selftalk_ros.core.errors import ImageError
from selftalk_ros.geometry.rotation import rotate
from selftalk_ros.sources.decode import decode_compressed, decode_raw, read_image

Y, U, V = 81, 90, 240  # Red in BT.601.
RED_PIXELS = {
    "rgb8": [255, 0, 0],
    "bgr8": [0, 0, 255],
    "8UC3": [0, 0, 255],
    "rgba8": [255, 0, 0, 255],
    "bgra8": [0, 0, 255, 255],
    "yuv422": [U, Y, V, Y],
    "uyvy": [U, Y, V, Y],
    "yuv422_yuy2": [Y, U, Y, V],
    "yuyv": [Y, U, Y, V],
}
BAYER = ["rggb", "bggr", "gbrg", "grbg"]


def raw(encoding, rows, width, *, height=None, padding=0, big=False):
    """A message from rows of samples, with its data typed as rclpy types it."""
    kind = (">u2" if big else "<u2") if encoding.endswith("16") else "u1"
    lines = [np.asarray(row).astype(kind).tobytes() + b"\x55" * padding for row in rows]
    return SimpleNamespace(
        encoding=encoding,
        width=width,
        height=height or len(lines),
        step=len(lines[0]),
        is_bigendian=int(big),
        data=array.array("B", b"".join(lines)),
    )


def red_patch(encoding, **layout):
    if encoding in RED_PIXELS:
        repeats = 4 if RED_PIXELS[encoding].count(Y) else 8
        return raw(encoding, [RED_PIXELS[encoding] * repeats] * 8, 8, **layout)
    if encoding in ("nv12", "nv21"):
        colour = [U, V] if encoding == "nv12" else [V, U]
        return raw(encoding, [[Y] * 8] * 8 + [colour * 4] * 4, 8, height=8, **layout)
    if encoding == "nv24":
        pad = layout.get("padding", 0)
        colour = np.reshape([[U, V] * 8 + [0, 0] * pad] * 8, (16, -1))
        return raw(encoding, [*[[Y] * 8 + [0] * pad] * 8, *colour], 8, height=8)
    if encoding == "rgb16":
        return raw(encoding, [[0xFF00, 0x00FF, 0x00FF] * 8] * 8, 8, **layout)
    level = 0xFF00 if encoding.endswith("16") else 255
    cell = np.reshape([level * (letter == "r") for letter in encoding[6:10]], (2, 2))
    return raw(encoding, np.tile(cell, (4, 4)), 8, **layout)


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def compressed(data, format="jpeg"):
    return SimpleNamespace(format=format, data=array.array("B", data))


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


def assert_colour(pixels, colour):
    assert pixels.shape == (8, 8, 3) and pixels.dtype == np.uint8
    assert np.abs(pixels.astype(int) - colour).max() <= 3


RED = np.full((8, 8, 3), (255, 0, 0), np.uint8)
MOSAICS = [f"bayer_{order}{bits}" for order in BAYER for bits in (8, 16)]
COLOUR_ENCODINGS = [*RED_PIXELS, "rgb16", "nv12", "nv21", "nv24", *MOSAICS]


@pytest.mark.parametrize("encoding", COLOUR_ENCODINGS)
def test_red_stays_red_in_either_byte_order_and_with_padding(encoding):
    for layout in ({}, {"big": True}, {"padding": 3}):
        assert_colour(decode_raw(red_patch(encoding, **layout)), (255, 0, 0))


@pytest.mark.parametrize("big", [False, True])
@pytest.mark.parametrize(("encoding", "level"), [("mono8", 128), ("8UC1", 128), ("mono16", 0x8000)])
def test_grey_stays_grey(encoding, level, big):
    assert_colour(decode_raw(raw(encoding, [[level] * 8] * 8, 8, big=big)), 128)


def test_nv12_whose_height_counts_the_colour_rows():
    message = red_patch("nv12")
    message.height = 12
    assert_colour(decode_raw(message), (255, 0, 0))


def test_padded_rows_and_an_unset_step_give_the_same_pixels():
    pixels = noise(4, 5, 3)
    padded, unset = raw("rgb8", pixels, 5, padding=1), raw("rgb8", pixels, 5)
    unset.step = 0
    assert padded.step == 16
    assert np.array_equal(decode_raw(padded), pixels)
    assert np.array_equal(decode_raw(unset), pixels)


@pytest.mark.parametrize(
    ("change", "cause", "words"),
    [
        ({"width": 0}, "empty", "0x8"),
        ({"data": b"\0" * 100}, "short buffer", "needs 192 bytes"),
        ({"step": 5, "data": b"\0" * 40}, "step", "step 5"),
        ({"encoding": "h264"}, "encoding", "'h264'"),
        ({"encoding": "16UC1"}, "depth", "colour topic"),
        ({"encoding": "32FC1"}, "depth", "32FC1"),
        ({"encoding": "yuyv", "width": 7}, "size", "7x8"),
        ({"width": 9000, "height": 9000}, "too large", "64 megapixels"),
    ],
)
def test_a_bad_frame_names_its_cause(change, cause, words):
    with pytest.raises(ImageError, match=words) as caught:
        decode_raw(SimpleNamespace(**vars(red_patch("rgb8")) | change))
    assert caught.value.cause == cause


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("format", ["jpg", "jpeg", "png", "bgr8; jpeg compressed bgr8", ""])
def test_every_format_string_decodes(kind, format):
    assert_colour(decode_compressed(compressed(encoded(RED, kind), format)), (255, 0, 0))


def test_compressed_mosaic_and_sixteen_bit_grey():
    mosaic = encoded(np.tile(np.array([[255, 0], [0, 0]], np.uint8), (4, 4)), "PNG")
    grey = encoded(np.full((8, 8), 0x8000, np.uint16), "PNG")
    assert_colour(decode_compressed(compressed(mosaic, "bayer_rggb8; png compressed ")), RED)
    assert_colour(decode_compressed(compressed(grey, "mono16; png compressed ")), 128)


@pytest.mark.parametrize(
    ("data", "format", "cause"),
    [
        (encoded(noise(64, 64, 3), "JPEG")[:1500], "jpeg", "damaged"),
        (b"", "jpeg", "not an image"),
        (encoded(RED, "PNG"), "16UC1; png compressed ", "depth"),
        (b"\0" * 12, "32FC1; compressedDepth png", "depth"),
    ],
    ids=["cut", "empty", "depth", "compressedDepth"],
)
def test_a_bad_compressed_frame_names_its_cause(data, format, cause):
    with pytest.raises(ImageError) as caught:
        decode_compressed(compressed(data, format))
    assert caught.value.cause == cause


@pytest.mark.parametrize("side", [8100, 60000])
def test_a_tiny_file_that_claims_to_be_huge_costs_no_memory(side):
    png = encoded(RED, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    message = compressed(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    tracemalloc.start()
    with pytest.raises(ImageError, match="64 megapixels"):
        decode_compressed(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_exif_and_rotate_both_turn_clockwise(tmp_path):
    pixels = noise(4, 6, 3)
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "phone.png").write_bytes(encoded(pixels, "PNG", exif=exif))
    turned = rotate(pixels, 90)
    assert np.array_equal(turned[0, -1], pixels[0, 0])
    assert np.array_equal(read_image(tmp_path / "phone.png"), turned)
    assert np.array_equal(rotate(turned, 270), pixels)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ImageError, match=r"gone\.jpg cannot be read: No such file"):
        read_image(tmp_path / "gone.jpg")


def assert_image_or_our_error(decode, message):
    try:
        pixels = decode(message)
    except ImageError as error:
        assert error.cause and str(error)
    else:
        assert pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.shape[2] == 3
        assert pixels.size and pixels.flags.c_contiguous and pixels.flags.writeable


SIZES = st.integers(0, 12) | st.integers(1, 6) | st.integers(0, 2**32 - 1)


@settings(max_examples=600)
@given(
    encoding=st.sampled_from([*COLOUR_ENCODINGS, "mono8", "mono16", "16UC1"]) | st.text(max_size=4),
    width=SIZES,
    height=SIZES,
    step=st.integers(0, 80) | SIZES,
    length=st.integers(0, 1500) | st.none(),
    big=st.integers(0, 255),
)
def test_any_raw_message_gives_an_image_or_our_error(encoding, width, height, step, length, big):
    data = noise(min(step * height, 2000) if length is None else length)
    message = SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, is_bigendian=big, data=data
    )
    assert_image_or_our_error(decode_raw, message)


SAMPLES = [encoded(noise(8, 8, 3), kind) for kind in ("JPEG", "PNG", "BMP", "WEBP", "PPM")]


@settings(max_examples=200)
@given(
    sample=st.integers(0, len(SAMPLES) - 1),
    at=st.integers(0, 700),
    patch=st.binary(max_size=4),
    cut=st.none() | st.integers(0, 700),
    format=st.sampled_from(["", "jpeg", "bayer_rggb16; png compressed "]),
)
def test_any_damaged_file_gives_an_image_or_our_error(sample, at, patch, cut, format):
    data = SAMPLES[sample]
    data = (data[:at] + patch + data[at + len(patch) :])[:cut]
    assert_image_or_our_error(decode_compressed, compressed(data, format))


# cv_bridge lives in the system's Python, beside its own NumPy and OpenCV.
CV_BRIDGE = """
import json, sys, types
from cv_bridge import CvBridge
bridge, results = CvBridge(), []
for fields in json.load(sys.stdin):
    message = types.SimpleNamespace(**{**fields, "data": bytes(fields["data"])})
    convert = bridge.compressed_imgmsg_to_cv2 if "format" in fields else bridge.imgmsg_to_cv2
    results.append(convert(message, "rgb8").tolist())
json.dump(results, sys.stdout)
"""


def test_our_pixels_equal_those_of_cv_bridge():
    python = ["/usr/bin/python3", "-s", "-c"]
    try:
        probe = "import cv2, cv_bridge.boost.cv_bridge_boost, sensor_msgs.msg"
        subprocess.run([*python, probe], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("/usr/bin/python3 cannot import cv_bridge: install python3-cv-bridge")

    channels = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1, "yuv422": 2}
    channels |= {"mono16": 1, "rgb16": 3, "bgr16": 3} | dict.fromkeys(MOSAICS, 1)
    samples = np.random.default_rng(1).integers(0, 65536, (12, 16, 4))
    messages = [raw(name, samples[..., :count], 16) for name, count in channels.items()]
    messages.append(raw("mono16", samples[..., :1], 16, big=True))
    messages += [compressed(encoded(noise(12, 16, 3), kind), kind) for kind in ("jpeg", "png")]

    request = json.dumps([vars(each) | {"data": list(each.data)} for each in messages])
    reply = subprocess.run([*python, CV_BRIDGE], input=request, capture_output=True, text=True)
    assert reply.returncode == 0, reply.stderr
    for message, expected in zip(messages, json.loads(reply.stdout), strict=True):
        ours = decode_compressed(message) if hasattr(message, "format") else decode_raw(message)
        assert ours.tolist() == expected, getattr(message, "encoding", None) or message.format
