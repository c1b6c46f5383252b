"""When no frame comes, one warning says why and what to type."""

import re
from types import SimpleNamespace

import pytest
from rclpy.serialization import serialize_message
from robot import BEST_EFFORT, RELIABLE, jpeg, raw, scene
from sensor_msgs.msg import CompressedImage

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.settings import Settings
from selftalk_ros.ros.camera import capture
from selftalk_ros.ros.silence import explain_silence
from selftalk_ros.sources.messages import COMPRESSED, VIDEO_TYPES, Channel, Record

# The node's parameters, the camera's topic past the node's own, its message and QoS, the advice.
CASES = {
    "silent": ({}, "", raw, RELIABLE, "test_robot has a publisher, but nothing arrives"),
    "misspelt": ({}, "s", raw, RELIABLE, "nobody publishes it. Try `image_topic:={topic}s`"),
    "only compressed": (
        {},
        "/compressed",
        jpeg,
        RELIABLE,
        "only {topic}/compressed exists. Try `image_topic:={topic} image_transport:=compressed`",
    ),
    "only raw": (
        {"image_transport": "compressed"},
        "",
        raw,
        RELIABLE,
        "only {topic} exists. Try `image_topic:={topic} image_transport:=raw`",
    ),
    "forced reliable": ({"reliability": "reliable"}, "", raw, BEST_EFFORT, "reliability:=auto"),
}


def logged_at(line):
    return float(re.search(r"\[(\d+\.\d+)\]", line)[1])


@pytest.mark.parametrize(
    ("parameters", "suffix", "make", "qos", "advice"), CASES.values(), ids=CASES
)
def test_one_warning_names_the_cause(start, film, parameters, suffix, make, qos, advice):
    companion = start(**parameters, autostart=False)
    film(companion.topic + suffix, make(scene(), "unsent"), qos, rate=0)
    film("/elsewhere/image_raw", raw(scene(), "unsent"), rate=0)
    # The client of these calls is announced after the cameras, so the node has found them by then.
    assert companion.change("configure") and companion.change("activate")
    warning = companion.says("No frames on")
    assert logged_at(warning) - logged_at(companion.says("Watching")) < 5
    assert advice.format(topic=companion.topic) in warning
    assert warning.endswith(f"Image topics: /elsewhere/image_raw, {companion.topic}{suffix}.")
    assert companion.health("camera")[0].message in warning
    assert companion.log.count("WARN") == 1


def test_with_no_camera_and_no_clock_both_are_named_and_talk_goes_on(start, film):
    companion = start(use_sim_time=True)
    assert "Image topics: none" in companion.says("No frames on")
    assert "use_sim_time:=false" in companion.says("/clock")
    assert "/clock" in companion.health("clock")[0].message

    camera = film(companion.topic, raw(scene(), "unstamped"), rate=0)
    companion.wait(lambda: camera.publisher.publish(camera.message) or companion.exchanges)
    assert companion.exchanges[0].header == camera.message.header
    companion.says("Frames are arriving")
    assert companion.log.count("/clock") == 1


def test_a_packet_of_video_gets_the_remedy():
    packet = CompressedImage(format="h264", data=b"\0\0\0\1")
    with pytest.raises(ImageError, match="publish raw or JPEG"):
        capture(Record(Channel("/image", COMPRESSED), 0, serialize_message(packet))).decode()


def test_a_video_topic_gets_the_remedy():
    """The wheels lack the video message types, so the graph is a stand-in."""
    video, kind = "/cam/image/ffmpeg", [*VIDEO_TYPES][1]
    node = SimpleNamespace(
        get_topic_names_and_types=lambda: [(video, [kind])],
        get_publishers_info_by_topic=lambda it: [SimpleNamespace(topic_type=kind)] * (it == video),
        resolve_topic_name=str,
    )
    for topic in ("/cam/image", "/cam/image/ffmpeg", "/image"):
        warning = explain_silence(node, topic, Settings(), 4.0, 0)
        assert "/cam/image/ffmpeg carries video" in warning and "republish" in warning
