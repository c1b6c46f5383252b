import struct

import numpy as np
import pytest
from geometry_msgs.msg import Point
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from robot import scene

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Pose
from selftalk_ros.ros.camera import capture
from selftalk_ros.ros.messages import image, pose
from selftalk_ros.sources.messages import IMAGE, Channel, Record

PIXELS = scene(width=5, height=3)


def received(data):
    return capture(Record(Channel("/image", IMAGE), 0, data))


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20),
    st.integers(-(2**31) * 10**9, 2**31 * 10**9 - 1),
)
def test_the_header_is_read_as_ros_wrote_it(frame_id, stamp_ns):
    taken = received(serialize_message(image(Frame(PIXELS, frame_id, stamp_ns))))
    assert (taken.source, taken.stamp_ns) == (frame_id, stamp_ns)
    assert np.array_equal(taken.decode(), PIXELS)


def test_fields_are_checked_as_on_humble_and_any_number_passes_as_a_pose():
    with pytest.raises(AssertionError, match="float"):
        Point(x=1)
    message = pose(Pose("map", (1, np.float32(2), 0), (0, 0, 0, 1)))
    assert (message.position.y, message.orientation.w) == (2, 1)


def test_a_big_endian_header_is_read():
    taken = received(b"\0\0\0\0" + struct.pack(">iII", 7, 9, 4) + b"eye\0")
    assert (taken.source, taken.stamp_ns) == ("eye", 7_000_000_009)


@pytest.mark.parametrize("length", [4, 10, 40])
def test_a_cut_message_is_an_image_error(length):
    taken = received(serialize_message(image(Frame(PIXELS, "eye")))[:length])
    with pytest.raises(ImageError, match="damaged"):
        taken.decode()
