"""Makes H.264 and H.265 packets and HEIC files for tests."""

import io
import struct
from fractions import Fraction

import av

QUIET = {"x265-params": "log-level=none:pools=none:scenecut=0:open-gop=0"}


def packets(pictures, encoder="libx264", **options):
    """Each picture's number and its packet, in the order in which they are sent."""
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = pictures[0].shape[:2]
    context.pix_fmt, context.time_base, context.thread_count = "yuv420p", Fraction(1, 10), 1
    context.options = QUIET | {"g": "5", "bf": "0", "sc_threshold": "0"} | options
    sent = []
    for number, pixels in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        frame.pts = number
        sent += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in sent + context.encode(None)]


def _box(name, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), name) + body


def _find(data, name):
    start = data.index(name) - 4
    return data[start : start + int.from_bytes(data[start : start + 4], "big")]


def heic(pixels):
    """One H.265 frame, moved from an MP4 file into HEIF's boxes: the plug-in only reads."""
    height, width = pixels.shape[:2]
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        # With B-frames on, x265 leaves a lone frame's decoding time uninitialised.
        options = QUIET | {"bf": "0"}
        stream = container.add_stream("libx265", 10, options, width=width, height=height)
        for frame in (av.VideoFrame.from_ndarray(pixels, format="rgb24"), None):
            container.mux(stream.encode(frame))
    configuration, data = (_find(file.getvalue(), name) for name in (b"hvcC", b"mdat"))

    head = _box(b"ftyp", b"heic", bytes(4), b"mif1heic")
    size = _box(b"ispe", struct.pack(">III", 0, width, height))
    meta = _box(
        b"meta",
        bytes(4),
        _box(b"hdlr", bytes(8), b"pict", bytes(13)),
        _box(b"pitm", struct.pack(">IH", 0, 1)),
        _box(b"iloc", struct.pack(">IBxHHHHII", 0, 0x44, 1, 1, 0, 1, len(head) + 8, len(data) - 8)),
        _box(b"iinf", struct.pack(">IH", 0, 1), _box(b"infe", b"\2\0\0\0\0\1\0\0hvc1\0")),
        _box(
            b"iprp",
            _box(b"ipco", configuration, size),
            _box(b"ipma", struct.pack(">IIHBBB", 0, 1, 1, 2, 0x81, 2)),
        ),
    )
    return head + data + meta
