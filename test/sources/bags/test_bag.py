import tracemalloc

import pytest
from bags import FORMATS, write_bag, write_messages

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.sources.opening import open_source


def storage_file(bag):
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.suffix != ".yaml")


@pytest.mark.parametrize("format", FORMATS)
def test_the_one_colour_topic_is_read_and_the_bag_left_alone(tmp_path, format):
    bag = write_bag(tmp_path, format, {"/depth": "16UC1", "/ir": "mono8", "/rgb": "bgr8"})
    before = storage_file(bag).read_bytes(), sorted(tmp_path.rglob("*"))
    source = open_source(str(bag))
    frames = list(source.frames())
    assert (source.kind, source.topic, source.count) == ("bag", "/rgb", 3)
    assert [frame.stamp_ns for frame in frames] == [0, 10**8, 2 * 10**8]
    assert frames[0].pixels[0, 0].tolist() == [255, 0, 0]
    assert before == (storage_file(bag).read_bytes(), sorted(tmp_path.rglob("*")))


@pytest.mark.parametrize("format", ["sqlite3", "mcap"])
def test_storage_files_with_no_metadata(tmp_path, format):
    bag = write_bag(tmp_path, format, {"/rgb": "bgr8"})
    (bag / "metadata.yaml").unlink()
    file = storage_file(bag)
    assert len(list(open_source(str(file)).frames())) == 3
    file.with_stem("split").write_bytes(file.read_bytes())
    source = open_source(str(bag))
    assert len(list(source.frames())) == source.count == 6


@pytest.mark.parametrize(
    ("topics", "wanted", "chosen"),
    [
        ({"/a": "bgr8", "/b": "bgr8"}, "b", "/b"),
        ({"/a": "bgr8", "/a/compressed": "bgr8"}, None, "/a"),
        ({"/a/compressed": "bgr8", "/b": "bgr8"}, "/a", "/a/compressed"),
        ({"/a": "mono8", "/r/selftalk/annotated_image": "bgr8"}, None, "/a"),
        ({"/a": "mono8", "/depth": "16UC1"}, None, "/a"),
        ({"/a/compressed": "bgr8", "/a/ffmpeg": "bgr8"}, None, "/a/compressed"),
        ({"/a": "bgr8", "/depth_camera/ir": "16UC1"}, "/depth_camera/ir", "/depth_camera/ir"),
        ({"/boson/image": "16UC1"}, "/boson/image", "/boson/image"),
    ],
)
def test_the_topic_is_chosen(tmp_path, topics, wanted, chosen):
    assert open_source(str(write_bag(tmp_path, "mcap", topics)), wanted).topic == chosen


@pytest.mark.parametrize(
    ("topics", "wanted", "words"),
    [
        ({"/a": "bgr8", "/b": "bgr8"}, None, r"--topic:\n  /a \(colour, frames: 3\)\n  /b"),
        ({"/a": "bgr8"}, "/chatter", r"no images on /chatter. It has:\n  /a"),
        ({}, None, "no Image or CompressedImage"),
        ({"/depth": "16UC1"}, None, "only depth"),
        ({"/ir/image": "16UC1"}, None, r"only infrared.*--topic:\n  /ir/image"),
        ({"/depth": "16UC1"}, "/depth", "depth image"),
        ({"/a": "odd"}, None, "encoding 'odd'"),
    ],
)
def test_no_plausible_topic_is_explained(tmp_path, topics, wanted, words):
    with pytest.raises(SelfTalkError, match=words):
        open_source(str(write_bag(tmp_path, "mcap", topics)), wanted)


def test_frames_between_those_worth_examining_are_not_decoded(tmp_path):
    bag = write_bag(tmp_path, "mcap", {"/rgb": "bgr8"}, frames=10)
    source = open_source(str(bag), interval=0.25)
    assert [frame.stamp_ns // 10**8 for frame in source.frames()] == [0, 3, 6, 9]
    assert source.count == 4


@pytest.mark.parametrize("first", [False, True])
def test_one_damaged_message_costs_one_frame(tmp_path, first):
    good = next(open_source(str(write_bag(tmp_path, "mcap", {"/rgb": "bgr8"}))).records(["/rgb"]))
    kind, warned = "sensor_msgs/msg/Image", []
    pair = [good.data[:30], good.data] if first else [good.data, good.data[:30]]
    messages = [("/rgb", kind, n, data) for n, data in enumerate(pair * 2)]
    bag = write_messages(tmp_path / "holed", "mcap", [*messages, ("/rear", kind, 4, b"\0\1\0\0")])
    assert len(list(open_source(str(bag), None, warned.append).frames())) == 2
    assert "damaged" in warned[0]
    with pytest.raises(SelfTalkError, match=r"/rear .* gives no frames.*damaged"):
        open_source(str(bag), "/rear")


@pytest.mark.parametrize("format", FORMATS)
def test_a_bag_ten_times_as_long_takes_the_same_memory(tmp_path, format):
    peaks = []
    for frames in (30, 300):
        bag = write_bag(tmp_path, format, {"/rgb": "bgr8"}, frames, 240, f"{frames}.bag")
        source = open_source(str(bag))
        tracemalloc.start()
        assert sum(1 for _ in source.frames()) == frames
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize(
    ("name", "topic", "count"),
    [
        ("spot_raw.bag", "/spot/camera/hand_color/image", 1),
        ("spot_compressed.bag", "/spot/camera/hand_color/image/compressed", 1),
        ("raspicam_aruco_images.bag", "/raspicam_node/image/compressed", 1),
        ("ros2_2x2_pixels", "/image", 3),
        ("ros2_2x2_pixels/images.bag_0.db3", "/image", 3),
    ],
)
def test_real_bags(data, name, topic, count):
    source = open_source(str(data / "bags" / name), None, pytest.fail)
    assert (source.topic, len(list(source.frames()))) == (topic, count)


@pytest.mark.parametrize(
    ("name", "count", "warning"),
    [
        *((name, 1, "") for name in ("ir10_mono16.mcap", "ir10.png", "ir_16UC1.mcap", "nv24.mcap")),
        ("h264_foxglove.mcap", 20, ""),
        ("qos_edited", 3, ""),
        *((name, 12, "") for name in ("lone.mcap.zstd", "zstd_message_lone.db3")),
        ("zstd_file", 12, ""),
        ("split_killed", 12, "run_1.mcap is cut off"),
        ("phone.heic", 1, ""),
        ("camera_roll", 3, ""),
    ],
)
def test_what_people_bring(data, name, count, warning):
    topic, warned = "/camera/ir/image_raw" if "16UC1" in name else None, []
    frames = open_source(str(data / "inputs" / name), topic, warned.append).frames()
    assert [Thumbnail(frame.pixels).flaw for frame in frames] == [None] * count
    assert len(warned) == bool(warning) and warning in "".join(warned)


def test_a_real_bag_of_depth(data):
    with pytest.raises(SelfTalkError, match="only depth"):
        open_source(str(data / "bags/spot_compressedDepth.bag"))
