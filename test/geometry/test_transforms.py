"""The transform buffer, beside the real tf2."""

import json
import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from selftalk_ros.geometry.transforms import MOST_KEPT, Sample, TransformBuffer

SECOND = 10**9
LEVEL = (0, 0, 0, 1)

# ROS 1's tf2 lives in the system's Python. Its BufferCore is that of ROS 2.
TF2 = """
import json, sys, rospy, tf2_py
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
links, queries = json.load(sys.stdin)
buffer, results = tf2_py.BufferCore(rospy.Duration(60)), []
for parent, child, static, stamp, position, orientation in links:
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, link.header.stamp = parent, rospy.Time(0, stamp)
    link.transform.translation = Vector3(*position)
    link.transform.rotation = Quaternion(*orientation)
    (buffer.set_transform_static if static else buffer.set_transform)(link, "test")
for target, source, stamp in queries:
    try:
        found = buffer.lookup_transform_core(target, source, rospy.Time(0, stamp)).transform
        at, turn = found.translation, found.rotation
        results.append([at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w])
    except tf2_py.TransformException:
        results.append(None)
json.dump(results, sys.stdout)
"""


def test_lookups_equal_those_of_tf2():
    python = ["/usr/bin/python3", "-s", "-c"]
    try:
        subprocess.run([*python, "import tf2_py"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("/usr/bin/python3 cannot import tf2_py: install python3-tf2")

    random, links = np.random.default_rng(0), []
    for child in (*range(1, 10), 11):  # 10 and 11 are a tree of their own
        parent = 10 if child == 11 else random.integers(max(0, child - 3), child)
        static, position, turn = child % 3 == 0, random.normal(size=3), random.normal(size=3)
        stamps = SECOND + np.cumsum(random.integers(SECOND // 5, SECOND // 2, 1 if static else 14))
        samples = []
        for stamp in stamps.tolist():
            position, turn = position + random.normal(0, 0.1, 3), turn + random.normal(0, 0.2, 3)
            orientation = Rotation.from_rotvec(turn).as_quat() * random.choice([-1, 1])
            samples.append([f"f{parent}", f"f{child}", static, stamp, [*position], [*orientation]])
        samples[4:6] = samples[4:6][::-1]
        links += samples
    stamps = [*random.integers(SECOND, 7 * SECOND, 250).tolist(), *(it[3] for it in links[:50])]
    queries = [[*(f"f{each}" for each in random.integers(0, 12, 2)), stamp] for stamp in stamps]

    request = json.dumps([links, queries])
    reply = subprocess.run([*python, TF2], input=request, capture_output=True, text=True)
    assert reply.returncode == 0, reply.stderr
    buffer, results = TransformBuffer(), json.loads(reply.stdout)
    for parent, child, static, stamp, position, orientation in links:
        buffer.add(parent, child, Sample(stamp, tuple(position), tuple(orientation)), static)
    for query, expected in zip(queries, results, strict=True):
        found = buffer.lookup(*query)
        assert bool(found) == bool(expected), query
        if found:
            assert found.transform[:3, 3] == pytest.approx(expected[:3], abs=1e-6)
            turn = (
                Rotation.from_matrix(found.transform[:3, :3])
                * Rotation.from_quat(expected[3:]).inv()
            )
            assert turn.magnitude() < 1e-6
    assert 100 < sum(map(bool, results)) < 250


def moving(parent, child, *stops):
    buffer = TransformBuffer()
    for seconds, x in stops:
        buffer.add(parent, child, Sample(round(seconds * SECOND), (x, 0, 0), LEVEL))
    return buffer


def x_at(buffer, seconds, target="odom", source="base_link"):
    found = buffer.lookup(target, source, round(seconds * SECOND))
    return found and (round(found.transform[0, 3], 6), found.jumps)


def test_a_long_gap_is_bridged_only_if_nothing_moved():
    buffer = moving("/odom", "/base_link", (1, 0), (6, 0), (12, 2))
    assert [x_at(buffer, each) for each in (0, 3, 9, 13)] == [None, (0, 0), None, None]


@pytest.mark.parametrize("odom", ["odom", "odom_wheel", "r2/visual_odometry", "camera_odom_frame"])
def test_a_correction_holds_and_its_jump_is_not_smoothed_over(odom):
    buffer = moving("map", odom, (1, 0), (2, 0.1), (3, 1.1))
    found = [x_at(buffer, each, "map", odom) for each in (0, 1.5, 2.4, 2.6, 60)]
    assert found == [(0, 0), (0.05, 0), (0.1, 0), (1.1, 1), (1.1, 1)]
    assert not buffer.add("map", odom, Sample(4 * SECOND, (0, 0, 0), LEVEL))


def test_a_correction_that_turns_about_a_distant_robot_is_no_jump():
    buffer = moving("odom", "base_link", (1, 50), (2, 50))
    for second, degrees in ((1, 0), (2, 1)):
        turn = Rotation.from_euler("z", degrees, degrees=True)
        shift = np.subtract((50, 0, 0), turn.apply([50, 0, 0]))
        buffer.add("map", "odom", Sample(second * SECOND, tuple(shift), tuple(turn.as_quat())))
    assert x_at(buffer, 2, "map") == (50, 0)


@pytest.mark.parametrize("stop", [(1, 7), (10.1, 0)], ids=["time goes back", "driver restarts"])
@pytest.mark.parametrize("odom", ["odom", "odom_wheel"])
def test_odometry_that_starts_afresh(stop, odom):
    buffer = moving(odom, "base_link", (9, 7), (10, 7))
    assert buffer.add(odom, "base_link", Sample(round(stop[0] * SECOND), (stop[1], 0, 0), LEVEL))
    assert x_at(buffer, stop[0], odom) == (stop[1], 1)


def test_memory_is_bounded_and_a_loop_ends():
    buffer = moving("a", "b", *((step / 10, 0) for step in range(MOST_KEPT)))
    assert x_at(buffer, 900, "a", "b") is None and x_at(buffer, 985, "a", "b") == (0, 0)
    buffer.add("b", "a", Sample(0, (0, 0, 0), LEVEL), static=True)
    assert x_at(buffer, 990, "map", "b") is None
