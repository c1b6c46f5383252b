"""H.264 and H.265 in bags."""

import sys

import numpy as np
import pytest
from bags import STORE, header, write_messages
from videos import packets

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.sources.bags.writer import ANNOTATED, writing_talk
from selftalk_ros.sources.decode import decode_raw
from selftalk_ros.sources.messages import COMPRESSED, IMAGE, VIDEO_TYPES
from selftalk_ros.sources.opening import open_source

FOXGLOVE, FFMPEG = VIDEO_TYPES
PICTURES = [np.full((64, 64, 3), (20 * number, 0, 128), np.uint8) for number in range(12)]


def video_bag(path, format, kind, name, sent):
    def messages():
        for number, packet in sent:
            data, head = np.frombuffer(packet, np.uint8), header("camera", number * 10**8)
            fields = {
                FOXGLOVE: (head.stamp, head.frame_id, data, name),
                FFMPEG: (head, 64, 64, name, number, 0, False, data),
                COMPRESSED: (head, name, data),
                IMAGE: (head, 64, 64, name, 0, 0, data),
            }
            message = STORE.types[kind](*fields[kind])
            yield "/video", kind, number * 10**8, STORE.serialize_cdr(message, kind)

    return str(write_messages(path, format, messages()))


def numbers(source):
    """Of the pictures, each of which must have its own stamp."""
    frames = list(source.frames())
    shown = [round(frame.pixels[..., 0].mean() / 20) for frame in frames]
    assert [frame.stamp_ns + source.start_ns % 10**12 for frame in frames] == [
        number * 10**8 for number in shown
    ]
    return shown


@pytest.mark.parametrize(
    ("format", "kind", "name", "encoder"),
    [
        ("mcap", FOXGLOVE, "h264", "libx264"),
        ("ros1", FOXGLOVE, "h265", "libx265"),
        ("sqlite3", FFMPEG, "libx264", "libx264"),
        ("mcap", FFMPEG, "hevc;nv12;bgr8;bgr8", "libx265"),
        ("mcap", FOXGLOVE, "vp9", "libvpx-vp9"),
        ("mcap", FOXGLOVE, "av1", "libsvtav1"),
        ("mcap", COMPRESSED, "H264", "libx264"),
        ("mcap", IMAGE, "h265", "libx265"),
    ],
)
def test_a_recording_that_starts_between_key_frames(tmp_path, format, kind, name, encoder):
    bag = video_bag(tmp_path / "run.bag", format, kind, name, packets(PICTURES, encoder)[2:])
    assert numbers(open_source(bag, None, pytest.fail)) == list(range(5, 12))
    assert numbers(open_source(bag, None, pytest.fail, 0.25)) == [5, 8, 11]


def test_a_damaged_packet_costs_its_own_stretch_only(tmp_path):
    sent, warned = packets(PICTURES), []
    sent[4] = 4, b"not video"
    bag = video_bag(tmp_path / "run", "mcap", FOXGLOVE, "h264", sent)
    assert numbers(open_source(bag, None, warned.append)) == [0, 1, 2, 3, *range(5, 12)]
    assert "damaged" in warned[0]


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    bag = video_bag(tmp_path / "run", "mcap", FOXGLOVE, "h264", packets(PICTURES)[1:4])
    with pytest.raises(SelfTalkError, match="no key frame"):
        open_source(bag)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(SelfTalkError, match="pip install av"):
        open_source(bag)


def test_talk_is_written_beside_the_video_and_only_at_the_end(tmp_path):
    bag = open_source(video_bag(tmp_path / "run", "mcap", FOXGLOVE, "h264", packets(PICTURES)))
    with writing_talk(bag, tmp_path / "talk.mcap", 0) as keep:
        keep(Exchange("", 7 * 10**8, 1, 1, 0, "Red?", "yes", None, "sure", "Red? Yes."))
        assert list(tmp_path.iterdir()) == [bag.path]
    written = open_source(str(tmp_path / "talk.mcap"))
    assert numbers(written) == list(range(12))
    [drawn] = written.records([ANNOTATED])
    assert round(decode_raw(drawn.message())[0, 0, 0] / 20) == 7
