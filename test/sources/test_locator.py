"""A bag's frames get depth, intrinsics and poses: right, or absent with one warning."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
import rgbd
import zstandard
from bags import FORMATS, START, header
from rgbd import LENS, MOUNT, OPTICAL, Drive, ball_error, driving, rgbd_bag, rigid
from rosbags.highlevel import AnyReader

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.projection import locate
from selftalk_ros.geometry.rotation import upright
from selftalk_ros.sources import locator
from selftalk_ros.sources.depth import decode_depth
from selftalk_ros.sources.geometry_topics import find_topics, names_depth
from selftalk_ros.sources.messages import CAMERA_INFO, IMAGE
from selftalk_ros.sources.opening import open_source

COLOUR, DEPTH, INFO = "/camera/color/image_raw", Drive.depth_topic, "/camera/color/camera_info"


@pytest.fixture
def read(tmp_path):
    def read(messages, format="mcap", interval=0.0, **settings):
        bag, warned = rgbd_bag(tmp_path / "run.bag", messages, format), []
        source = open_source(str(bag), None, warned.append, interval, Settings(**settings))
        return list(source.frames()), warned

    return read


def without(*topics, messages=None):
    return [each for each in messages or Drive().messages() if each[0] not in topics]


def retimed(topic, change):
    """The drive, with one topic's messages replaced by `change(time, message)`, or dropped."""
    for name, time_ns, message in Drive().messages():
        if changed := change(time_ns, message) if name == topic else (time_ns, message):
            yield name, *changed


def relinked(links, static=rgbd.STATIC):
    """The drive, with the transforms that `links(seconds)` gives."""
    yield from without("/tf", "/tf_static")
    yield "/tf_static", 0, rgbd.transforms(0, static)
    for time_ns in range(0, 2 * 10**9, 5 * 10**7):
        yield "/tf", time_ns, rgbd.transforms(START + time_ns, links(time_ns / 1e9))


def assert_placed(frames, warned, frame_id="map", tolerance=0.02):
    assert warned == [] and frames
    for frame in frames:
        assert ball_error(frame) < tolerance
        assert frame.geometry.camera.frame_id == frame.geometry.robot.frame_id == frame_id


@pytest.mark.parametrize("format", FORMATS)
def test_the_poses_are_those_at_the_frames_stamp(read, format):
    frames, warned = read(Drive().messages(), format)
    assert_placed(frames, warned)
    for frame in frames:
        robot, seconds = frame.geometry.robot, frame.stamp_ns / 1e9
        assert robot.position == pytest.approx(driving(seconds)[:3, 3], abs=1e-3)
        assert robot.heading == pytest.approx(12 * np.sin(2 * seconds), abs=0.05)
        assert frame.geometry.jumps == 0


@pytest.mark.parametrize(
    "form",
    [
        *("32FC1", "mono16", "16UC1; compressedDepth", "16UC1; png compressed "),
        *("32FC1; compressedDepth png", "16UC1; compressedDepth rvl", "32FC1; compressedDepth rvl"),
    ],
)
def test_every_form_of_depth_gives_the_same_place(read, form):
    frames, warned = read(Drive(2, form).messages())
    assert_placed(frames, warned)
    depth = frames[0].geometry.depth
    assert depth.dtype == np.float32 and np.isnan(depth[:4]).all() and np.isfinite(depth[4:]).all()


def test_holes_are_never_a_distance():
    metres = np.array([[0, np.nan, np.inf, -np.inf, -1, 2]])
    depth = decode_depth(rgbd.depth_image(0, metres, "32FC1"))
    assert np.array_equal(depth, [[np.nan] * 5 + [2]], equal_nan=True)


def in_unit(messages, metres, encoding):
    """The messages, with their depth as so many times `metres`."""
    for topic, time_ns, message in messages:
        if topic == DEPTH:
            counts = decode_depth(message) / metres
            if "F" not in encoding:
                counts = np.nan_to_num(counts).round().clip(0, 65535)
            kind = {"16UC1": "u2", "16SC1": "i2", "32SC1": "i4", "32FC1": "f4", "64FC1": "f8"}
            message = rgbd.image(START + time_ns, counts.astype(kind[encoding]), encoding)
        yield topic, time_ns, message


@pytest.mark.parametrize(
    ("metres", "encoding"),
    [
        *((0.001, "32FC1"), (0.01, "64FC1"), (0.00025, "16UC1"), (0.0002, "16SC1")),
        *((0.0001, "16UC1"), (0.0001, "32SC1"), (0.02, "16UC1")),
    ],
)
def test_depth_in_another_unit_gives_no_position_until_the_unit_is_set(tmp_path, metres, encoding):
    bag, warned = rgbd_bag(tmp_path / "run", in_unit(Drive().messages(), metres, encoding)), []
    frames = list(open_source(str(bag), None, warned.append).frames())
    assert len(frames) == 8 and all(frame.geometry.depth is None for frame in frames)
    assert len(warned) == 1 and "Set depth_scale" in warned.pop()
    source = open_source(str(bag), None, warned.append, settings=Settings(depth_scale=metres))
    assert_placed(list(source.frames()), warned)


@pytest.mark.parametrize(
    ("reading", "scale", "words"),
    [(np.nan, 0, "only holes"), (2500, 1, "Set depth_scale"), (2.5, 0.001, "Set depth_scale")],
)
def test_depth_that_cannot_be_is_refused_even_in_a_unit_that_is_set(read, reading, scale, words):
    def change(time_ns, _):
        return time_ns, rgbd.depth_image(START + time_ns, np.full((12, 16), reading), "32FC1")

    frames, [warning] = read(retimed(DEPTH, change), depth_scale=scale)
    assert words in warning and all(frame.geometry.depth is None for frame in frames)


def test_a_real_walk_in_half_millimetres_is_given_away_by_its_motion(read, data):
    walk = rgbd.walk_messages(data / "rgbd_walk", count=12)
    frames, [warning] = read(in_unit(walk, 0.0005, "16UC1"))
    assert "the camera's motion" in warning
    assert all(frame.geometry.depth is None for frame in frames)


def calibrated(k=rgbd.K, size=(160, 120), binning=(0, 0), roi=(0, 0, 0, 0)):
    """The drive with another camera_info. `roi` is left, top, width and height."""
    region = rgbd.make("sensor_msgs/msg/RegionOfInterest", *roi[:2], *roi[:1:-1], False)
    info = rgbd.camera_info(k, size)
    info = replace(info, binning_x=binning[0], binning_y=binning[1], roi=region)
    return retimed(INFO, lambda time_ns, _: (time_ns, info))


def sensor(across, down, left=0, top=0):
    """K for a sensor with so many pixels to each of the picture's, which begins at an offset."""
    moved = [[across, 0, (across - 1) / 2 + left], [0, down, (down - 1) / 2 + top], [0, 0, 1]]
    return moved @ rgbd.K


@pytest.mark.parametrize(
    "info",
    [
        {"k": sensor(4, 4), "size": (640, 480)},
        {"k": sensor(2, 2), "size": (320, 240), "binning": (2, 2)},
        {"k": sensor(2, 1), "size": (320, 120), "binning": (2, 1)},
        {"k": sensor(1, 1, 70, 70), "size": (320, 240), "roi": (70, 70, 160, 120)},
        {
            "k": sensor(2, 2, 40, 10),
            "size": (400, 260),
            "binning": (2, 2),
            "roi": (40, 10, 320, 240),
        },
        {"size": (0, 0)},
    ],
    ids=["scaled", "binned", "binned across", "cropped", "cropped and binned", "no size"],
)
def test_a_calibration_of_the_whole_sensor_fits_what_it_sends(read, info):
    assert_placed(*read(calibrated(**info)))


@pytest.mark.parametrize(
    ("info", "words"),
    [
        *(({"k": sensor(it, it)}, "principal point") for it in (6, 1.25, 0.75, 0.5)),
        ({"k": sensor(2, 2), "size": (0, 0)}, "principal point"),
        ({"k": sensor(2, 2), "binning": (2, 2)}, "principal point"),
        ({"k": sensor(1, 1, 70, 0)}, "omits a crop"),
        ({"k": np.eye(3)}, "principal point"),
        ({"k": np.array([[3.6, 0, 80], [0, 3.6, 60], [0, 0, 1]])}, "focal length"),
        ({"roi": (40, 30, 80, 60)}, "is for 80x60"),
    ],
)
def test_a_calibration_that_is_not_this_pictures_gives_no_position(read, info, words):
    frames, [warning] = read(calibrated(**info))
    assert words in warning and "Calibrate the camera at 160x120" in warning
    assert all(frame.geometry.intrinsics is None for frame in frames)


def test_a_frame_gets_the_calibration_of_its_own_time(read):
    def change(time_ns, _):
        info = rgbd.camera_info(rgbd.K + np.diag([50, 50, 0]) * (time_ns > 10**9))
        return time_ns, replace(info, header=header(OPTICAL, START + time_ns))

    frames, warned = read(retimed(INFO, change))
    assert_placed(frames[:5], warned)
    assert frames[5].geometry.intrinsics[0] == 190 / 160


@pytest.mark.parametrize("raw", [(COLOUR, DEPTH), (DEPTH,), (COLOUR,), ()])
@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress], ids=["gzip", "zstd"])
def test_zstd_topics_are_no_other_camera_and_can_stand_in_for_the_raw(read, raw, pack):
    messages = []
    for topic, time_ns, message in Drive(2).messages():
        if topic in (COLOUR, DEPTH):
            messages.append((f"{topic}/zstd", time_ns, rgbd.zstd(message, pack)))
        if topic in raw or topic not in (COLOUR, DEPTH):
            messages.append((topic, time_ns, message))
    assert_placed(*read(messages))


@pytest.mark.parametrize("plugin", ["zstd", "zlib"])
def test_nor_is_a_transport_that_cannot_be_decoded(read, plugin):
    junk = rgbd.make(rgbd.COMPRESSED, header(OPTICAL, 0), plugin, np.arange(99, dtype=np.uint8))
    copies = [(f"{topic}/{plugin}", 0, junk) for topic in (COLOUR, DEPTH)]
    assert_placed(*read([*Drive(2).messages(), *copies]))


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("depth_float_mm", {"depth_scale": 0.001}, ""),
        ("depth_quarter_mm", {"depth_scale": 0.00025}, ""),
        *((name, {}, "depth_scale") for name in ("depth_float_mm", "depth_quarter_mm")),
        *((name, {}, "principal point") for name in ("info_k_times_6", "info_k_stale")),
    ],
)
def test_real_bags_with_another_unit_or_calibration(data, name, settings, words):
    def middles(name, warn, **settings):
        bag = str(data / f"inputs/geometry/{name}.mcap")
        frames = open_source(bag, None, warn, settings=Settings(**settings)).frames()
        return [locate((0.4, 0.4, 0.6, 0.6), frame.geometry) for frame in frames]

    warned = []
    found = middles(name, warned.append, **settings)
    if words:
        assert found == [None] * 6 and len(warned) == 1 and words in warned[0]
    else:
        assert not warned and np.allclose(found, middles("rgbd_good", pytest.fail), atol=1e-3)


def test_a_real_robots_depth_is_the_same_in_every_transport(data):
    depths = []
    for name in ("raw", "compressed", "compressedDepth"):
        with AnyReader([data / f"bags/spot_{name}.bag"]) as reader:
            [topic] = [each for each in reader.connections if "/depth/" in each.topic]
            depths.append(
                decode_depth(reader.deserialize(next(reader.messages([topic]))[2], topic.msgtype))
            )
    assert all(np.array_equal(depths[0], each, equal_nan=True) for each in depths)
    assert 0.3 < np.nanmedian(depths[0]) < 5


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turning_a_frame_moves_nothing(read, degrees):
    frames, warned = read(Drive(2).messages())
    assert_placed([upright(frame, degrees) for frame in frames], warned)


def other_depth(offset, k, size, frame_id):
    def change(time_ns, _):
        _, metres = rgbd.render(driving(time_ns / 1e9) @ MOUNT @ LENS @ offset, k, size)
        return time_ns, rgbd.depth_image(START + time_ns, metres, frame_id=frame_id)

    return list(retimed(DEPTH, change))


def test_depth_at_half_the_size(read):
    k = np.array([[70, 0, 41.25], [0, 69, 28.25], [0, 0, 1]])
    assert_placed(*read(other_depth(np.eye(4), k, (80, 60), OPTICAL)))


@pytest.mark.parametrize("known", ["both", "transform", "camera_info"])
def test_unregistered_depth_is_moved_if_that_can_be_done(read, known):
    offset, k = rigid((0.12, 0, 0), (0, 3, 0)), np.array([[150.0, 0, 106], [0, 150, 60], [0, 0, 1]])
    messages = other_depth(offset, k, (212, 120), "depth_optical")
    if known != "camera_info":
        messages.append(("/tf_static", 1, rgbd.transforms(0, [(OPTICAL, "depth_optical", offset)])))
    if known != "transform":
        messages.append(("/camera/depth/camera_info", 0, rgbd.camera_info(k, (212, 120))))
    frames, warned = read(messages)
    if known == "both":
        assert_placed(frames, warned, tolerance=0.03)
    else:
        assert len(warned) == 1 and "not registered" in warned[0]
        assert all(frame.geometry.depth is None and frame.geometry.camera for frame in frames)


def test_depth_from_another_moment_is_moved_with_the_robot(read):
    assert_placed(*read(Drive(depth_offset=0.09).messages()), tolerance=0.03)


@pytest.mark.parametrize("topic", [DEPTH, "/tf", "/tf_static", INFO])
def test_what_is_recorded_late_still_counts(read, topic):
    delay_ns = 10**9 if topic in (DEPTH, "/tf") else 10**10
    assert_placed(*read(retimed(topic, lambda time_ns, message: (time_ns + delay_ns, message))))


def test_depth_is_decoded_only_for_frames_that_are_given(read, monkeypatch):
    decoded = []
    monkeypatch.setattr(
        locator, "decode_depth", lambda *it: decoded.append(it) or decode_depth(*it)
    )
    frames, _ = read(Drive().messages(), interval=0.7, depth_scale=0.001)
    assert len(frames) == len(decoded) == 2


FAULTS = {
    "depth stops": (
        lambda: [it for it in Drive(12).messages() if it[0] != DEPTH or it[1] < 10**8],
        "has stopped",
    ),
    "no camera_info": (lambda: without(INFO), "No camera_info"),
    "zeros": (
        lambda: retimed(INFO, lambda time, _: (time, rgbd.camera_info(0 * rgbd.K, (0, 0)))),
        "Calibrate",
    ),
    "other size": (
        lambda: retimed(INFO, lambda time, _: (time, rgbd.camera_info(size=(320, 180)))),
        "320x180",
    ),
    "no tf": (lambda: without("/tf", "/tf_static"), f"from map to the picture's frame {OPTICAL}"),
    "only static": (lambda: without("/tf"), "ends at base_link"),
    "two trees": (lambda: without("/tf_static"), f"from map to the picture's frame {OPTICAL}"),
    "tf stops": (
        lambda: retimed("/tf", lambda time, message: time < 10**8 and (time, message)),
        f"from map to {OPTICAL} is stamped",
    ),
    "not optical": (
        lambda: relinked(
            lambda seconds: [("map", "base_link", driving(seconds))],
            [("base_link", "camera_link", MOUNT)],
        ),
        "z up",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_position_is_right_or_absent_and_one_warning_says_why(read, name):
    messages, words = list(FAULTS[name][0]()), FAULTS[name][1]
    if name == "not optical":
        in_frame("camera_link", messages)
    frames, [warning] = read(messages)
    assert words in warning and ball_error(frames[-1]) is None
    assert all((ball_error(frame) or 0) < 0.03 for frame in frames)


def in_frame(frame_id, messages):
    for _, _, message in messages:
        if hasattr(message, "height"):
            message.header.frame_id = frame_id
    return messages


def test_pictures_in_the_frame_above_the_optical_one(read):
    assert_placed(*read(in_frame("camera_link", list(Drive().messages()))))


def test_a_long_chain_with_a_turning_head_and_no_map(read):
    def links(seconds):
        pan = rigid((0, 0, 0.3), (0, 0, 20 * seconds))
        body = driving(seconds) @ np.linalg.inv(pan)
        return [("r2/odom", "r2/chassis", body), ("r2/chassis", "pan", pan)]

    static = [("pan", "bar", MOUNT), ("bar", "camera_link", np.eye(4)), rgbd.STATIC[1]]
    frames, warned = read((f"/r2{topic}", *rest) for topic, *rest in relinked(links, static))
    assert_placed(frames, warned, "r2/odom")
    assert frames[0].geometry.robot.position[2] == pytest.approx(-0.3)


def test_a_handheld_camera_whose_pictures_name_the_frame_above_the_optical_one(read):
    static = [("camera_link", "colour", np.eye(4)), ("colour", OPTICAL, LENS)]
    messages = relinked(lambda it: [("odom", "camera_link", driving(it) @ MOUNT)], static)
    assert_placed(*read(in_frame("camera_link", list(messages))), "odom")


def test_a_drivers_own_tree_is_no_world(read):
    frames, [warning] = read(relinked(lambda it: [], [("oak-d-base-frame", OPTICAL, LENS)]))
    assert "if oak-d-base-frame never moves" in warning and not frames[0].geometry.camera


def test_odometry_by_any_name_is_the_frame_of_positions(read):
    static = [("chassis", OPTICAL, MOUNT @ LENS)]
    frames, warned = read(relinked(lambda it: [("odom_wheel", "chassis", driving(it))], static))
    assert_placed(frames, warned, "odom_wheel")
    assert frames[0].geometry.robot.position[2] == 0


def test_the_base_of_the_camera_is_not_the_robots(read):
    static = [("base_link", "camera_base_link", MOUNT), ("camera_base_link", OPTICAL, LENS)]
    frames, warned = read(relinked(lambda it: [("odom", "base_link", driving(it))], static))
    assert_placed(frames, warned, "odom")
    assert frames[0].geometry.robot.position[2] == 0


@pytest.mark.parametrize(("reset", "restarts"), [("base_link", 1), ("r2/base_link", 0)])
def test_only_its_own_odometry_starts_afresh(read, reset, restarts):
    def links(seconds):
        for parent, child in (("odom", "base_link"), ("r2/odom", "r2/base_link")):
            at_origin = child == reset and seconds > 1.8
            yield parent, child, rigid() if at_origin else rigid((5, 0, 0))

    frames, _ = read(relinked(lambda it: list(links(it))))
    assert frames[-1].geometry.restarts == restarts


def test_a_camera_with_no_robot(read):
    frames, warned = read(relinked(lambda it: [("world", OPTICAL, driving(it) @ MOUNT @ LENS)], []))
    assert_placed(frames, warned, "world")
    assert frames[4].geometry.robot.heading == pytest.approx(12, abs=0.1)


def test_the_settings_override_what_is_found(read):
    messages = [
        ({DEPTH: "/range", INFO: "/calibration"}.get(topic, topic), *rest)
        for topic, *rest in Drive(2, correction=np.eye(4)).messages()
    ]
    messages.append((DEPTH, 0, rgbd.depth_image(START, np.ones((3, 4)))))
    messages.append((INFO, 0, rgbd.camera_info(2 * rgbd.K)))
    names = {"depth_topic": "range", "camera_info_topic": "/calibration", "map_frame": "odom"}
    assert_placed(*read(messages, **names), "odom")


def test_depth_can_be_turned_off(read):
    frames, warned = read(Drive(1).messages(), depth_topic="none")
    assert frames[0].geometry.depth is None and frames[0].geometry.camera and not warned


def test_a_misspelt_topic_is_refused(read):
    with pytest.raises(SelfTalkError, match=f"no depth on /dept. It has: .*{DEPTH}"):
        read(Drive(1).messages(), depth_topic="/dept")


def test_the_localisers_jump_is_counted_once(read):
    def links(seconds):
        correction = rigid((0.5 * (seconds > 0.7), 0.02 * seconds, 0))
        return [("map", "odom", correction), ("odom", "base_link", driving(seconds))]

    frames, _ = read(relinked(links))
    assert [frame.geometry.jumps for frame in frames] == [0] * 4 + [1] * 4


def poses(until_ns):
    times = range(0, until_ns, 10**8)
    return [("/pose", it, rgbd.pose(START + it, "map", driving(it / 1e9))) for it in times]


def test_a_pose_topic_places_the_camera_too(read):
    assert_placed(*read(without("/tf") + poses(2 * 10**9), pose_topic="/pose"))


def test_a_standing_robot_keeps_its_place_while_its_localiser_is_silent(read):
    frames, warned = read(without("/tf", DEPTH) + poses(1), pose_topic="/pose")
    assert [frame.geometry.robot.position for frame in frames] == [(0, 0, 0)] * 8 and not warned
    assert frames[-1].geometry.camera is None


def test_the_transforms_are_fresher_than_a_silent_localiser(read):
    assert_placed(*read([*Drive().messages(), *poses(1)], pose_topic="/pose"))


@pytest.mark.parametrize(
    ("image", "depth", "others"),
    [
        (
            "/camera/camera/color/image_raw",
            "/camera/camera/aligned_depth_to_color/image_raw",
            "/camera/camera/depth/image_rect_raw /camera/camera/infra1/image_rect_raw",
        ),
        ("/zed/rgb/image_rect_color", "/zed/depth/depth_registered", "/zed/left/image_rect_color"),
        ("/oak/rgb/image_raw", "/oak/stereo/image_raw", "/oak/left/image_raw"),
        ("/rgb/image_raw", "/depth_to_rgb/image_raw", "/depth/image_raw /ir/image_raw"),
        ("/rgbd/image", "/rgbd/depth_image", "/rgbd/depth_image/compressedDepth"),
        ("/depth_camera/image_raw", "/depth_camera/depth/image_raw", "/depth_camera/ir/image_raw"),
        (
            "/c/rgb/image/compressed",
            "/c/depth/i",
            "/c/depth/i/compressedDepth /c/depth/i/compressed /c/depth/i/zstd /c/rgb/image/zstd",
        ),
        ("/c/rgb/image", "/c/depth/i/compressedDepth", "/c/depth/i/compressed /c/depth/i/zstd"),
        ("/head/color/image", "/head/depth/image", "/hand/color/image /hand/aligned_depth/image"),
        ("/c/color/image", "/c/depth/image", "/c/depth/confidence /c/depth/image_unaligned"),
        ("/camera/rgb/image_raw", "/tof/depth/image_raw", "/tof/ir/image_raw"),
        ("/r1/camera/image", None, "/r2/camera/image /r2/camera/depth/image"),
        ("/spot/camera/hand/image", None, "/spot/camera/left/image /spot/depth/left/image"),
    ],
)
def test_depth_is_found_by_the_usual_names(image, depth, others):
    types = dict.fromkeys(filter(None, [image, depth, *others.split()]), IMAGE)
    depths = [name for name in types if names_depth(name, image)]
    assert find_topics(image, types, {}, depths).get("depth") == depth


def test_another_robots_transforms_and_calibration_are_not_ours():
    types = {"/r1/image": IMAGE, "/r2/image": IMAGE, "/r2/camera_info": CAMERA_INFO}
    types |= {"/r2/tf": rgbd.TF, "/tf_static": rgbd.TF, "/r1/tf_static": rgbd.TF}
    found = find_topics("/r1/image", types, {}, [])
    assert found == {"image": "/r1/image", "tf_static": "/r1/tf_static"}


def test_a_real_walk_gives_its_own_poses_back(read, data):
    frames, warned = read(rgbd.walk_messages(data / "rgbd_walk", "32FC1", step=25))
    truth = np.loadtxt(data / "rgbd_walk/poses.txt")[::25, [4, 8, 12]]
    assert np.allclose([frame.geometry.camera.position for frame in frames], truth, atol=1e-4)
    assert not warned and all(0.5 < np.nanmedian(frame.geometry.depth) < 5 for frame in frames)
