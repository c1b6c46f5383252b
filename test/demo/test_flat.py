"""The flat and its patrol, without Gazebo. test_demo.py and test_launch.py run the real one."""

import itertools
import math
import shutil
import struct
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from selftalk_flat import mesh, simulator
from selftalk_flat.flat import LAPS, Flat
from selftalk_flat.model import write_model
from selftalk_ros.demo.simulation import topics
from selftalk_ros.demo.simulation.route import Motion, Pose, patrol, read_plan, room_at
from selftalk_ros.demo.simulation.transport import without_zero_bytes
from selftalk_ros.sources.geometry_topics import find_topics

WORLDS = Path(__file__).parents[2] / "worlds"
WORLD = ElementTree.parse(WORLDS / "flat.sdf")
CAMERA_INFO = "/simbot/camera/camera_info"
DEPTH, DEPTH_INFO = "/simbot/camera/depth/image_raw", "/simbot/camera/depth/camera_info"


@pytest.fixture(scope="module")
def flat():
    return Flat(WORLDS)


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (mesh.box((1, 2, 3)), 6),
        (mesh.box((1, 2, 3), 0.05).scaled((-1, 1, 1)).turned((20, 30, 40)), 6),
        (mesh.ball((2, 2, 2)), 4 / 3 * math.pi),
        (mesh.rod([(0, 0, 0), (3, 4, 0)], 0.1), 0.05 * math.pi),
    ],
)
def test_shapes_are_closed_and_face_outwards(shape, volume):
    assert np.linalg.det(shape.points[shape.triangles]).sum() / 6 == pytest.approx(volume, rel=0.07)


def test_the_model_is_small_and_needs_no_download(flat, tmp_path):
    write_model(flat, tmp_path)
    files = [WORLD, *map(ElementTree.parse, tmp_path.glob("*.sdf"))]
    named = [
        each.text for file in files for tag in ("uri", "albedo_map") for each in file.iter(tag)
    ]
    assert all((tmp_path / name.removeprefix("model://flat/")).is_file() for name in named)
    triangles = sum(file.read_text().count("\nf ") for file in tmp_path.glob("*.obj"))
    assert 1000 < triangles < 60_000


@pytest.mark.parametrize(
    ("typed", "words"), [("use: sopha", "needs 'sopha'"), ("use: [sofa", "line 17")]
)
def test_a_slip_in_a_changed_flat_is_named(tmp_path, monkeypatch, typed, words):
    plan = shutil.copytree(WORLDS, tmp_path / "worlds") / "flat.yaml"
    plan.write_text(plan.read_text().replace("use: sofa", typed))
    monkeypatch.setattr(shutil, "which", lambda name: name)
    result = CliRunner().invoke(simulator.main, [str(plan.parent), str(tmp_path)])
    assert result.exit_code == 1 and words in result.output


@pytest.mark.parametrize(("worlds", "lag"), [(WORLDS, 0), (WORLDS, 3), (WORLDS / "other", 3)])
def test_the_patrol_pauses_in_every_room_and_touches_nothing(worlds, lag):
    plan, flat = read_plan(worlds), Flat(worlds)
    boxes = [box for room in flat.rooms for lap in (0, *LAPS) for box in room.obstacles(lap)]
    low, high = np.array(boxes).swapaxes(0, 1)
    low, high = low[low[:, 2] < 1.25, :2], high[low[:, 2] < 1.25, :2]  # it passes under the rest
    x, y, *_, yaw = map(float, WORLD.findtext(".//model[@name='simbot']/pose").split())
    orders, rests, begun = [Motion()] * lag, [], []
    pilot = patrol(plan["route"], 10, lambda lap: begun.append((lap, rests[-1:])))
    next(pilot)
    for tick in range(3000):
        pose = Pose(tick / 10, x, y, yaw)
        orders.append(pilot.send(pose))
        forward, turn = orders.pop(0)
        x, y = x + forward * math.cos(yaw) / 10, y + forward * math.sin(yaw) / 10
        yaw += turn / 10
        assert np.linalg.norm(np.clip((x, y), low, high) - (x, y), axis=1).min() > 0.3, pose
        rests.append(None if forward or turn else room_at(plan, pose))
    looks = [room for room, ticks in itertools.groupby(rests) if room and len(list(ticks)) >= 100]
    lap = [room.name.replace("_", " ") for room in flat.rooms]
    assert sorted(lap) == ["bathroom", "bedroom", "kitchen", "living room"]
    assert looks[:16] == [room for room in lap * 2 for _ in range(2)]
    assert begun[:3] == [(1, []), (2, ["bathroom"]), (3, ["bathroom"])]
    assert not any(thing.lap for thing in flat.things() if thing.room == "bathroom")  # unseen


def test_the_world_the_bridge_and_the_code_name_the_same_topics():
    entries = yaml.safe_load((WORLDS / "bridge.yaml").read_text())
    bridged = {each.get("topic_name") or each["gz_topic_name"] for each in entries}
    simulated = {
        each.text for tag in ("topic", "odom_topic", "tf_topic") for each in WORLD.iter(tag)
    }
    assert bridged == simulated | {"/clock", CAMERA_INFO, DEPTH_INFO}
    assert {topics.CAMERA, DEPTH, topics.ODOMETRY, topics.DRIVE} < bridged


def test_the_node_finds_the_robots_geometry_by_itself():
    entries = yaml.safe_load((WORLDS / "bridge.yaml").read_text())
    types = {it.get("topic_name") or it["ros_topic_name"]: it["ros_type_name"] for it in entries}
    assert find_topics(topics.CAMERA, types, {}, [DEPTH]) == {
        "image": topics.CAMERA,
        "camera_info": CAMERA_INFO,
        "depth": DEPTH,
        "depth_info": DEPTH_INFO,
        "tf": "/tf",
    }


def test_a_flat_that_was_pasted_and_saved_on_windows_is_the_same(flat, tmp_path):
    for name in ("flat.yaml", "furniture.yaml"):
        pasted = "# The café\n" + (WORLDS / name).read_text().replace(": ", ":\xa0")
        (tmp_path / name).write_text(pasted, "cp1252", "replace", "\r\n")
    assert read_plan(tmp_path) == read_plan(WORLDS)
    assert [each.name for each in Flat(tmp_path).rooms] == [each.name for each in flat.rooms]


def test_each_copy_of_a_piece_is_one_thing(flat):
    counts = Counter(thing.piece for thing in flat.things())
    assert [counts[each] for each in ("sofa", "cushion", "curtain", "table_lamp")] == [1, 2, 6, 2]
    [sofa] = (thing for thing in flat.things() if thing.piece == "sofa")
    assert np.ptp(sofa.mesh.bounds, axis=0) == pytest.approx((2.18, 0.91, 0.85), abs=0.1)


@given(st.floats(-1.99, 1.99))
def test_a_speed_survives_gazebos_c_strings(speed):
    sent = without_zero_bytes(speed)
    assert b"\0" not in struct.pack("d", sent)
    assert sent == pytest.approx(speed, rel=3e-4, abs=1e-5)
