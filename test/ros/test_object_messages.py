import math

import pytest
from block_room import BACKPACK, FURNISHED, Robot

from selftalk_ros.memory.map.object_map import ObjectMap

rclpy = pytest.importorskip("rclpy", reason="needs ROS 2")


def published(senses):
    from rclpy.serialization import deserialize_message, serialize_message

    from selftalk_ros.ros.objects import detections, markers

    robot = Robot(ObjectMap(), senses)
    robot.lap(FURNISHED)
    snapshot = robot.objects.snapshot()
    made = detections(snapshot, 5), markers(snapshot)
    return [deserialize_message(serialize_message(each), type(each)) for each in made]


def test_placed_things_are_published_where_they_are():
    array, shown = published("depth")
    found = {each.results[0].hypothesis.class_id: each for each in array.detections}
    middle = found["backpack"].bbox.center.position
    assert (array.header.frame_id, len(array.detections)) == ("map", 5)
    assert math.dist((middle.x, middle.y, middle.z), BACKPACK.middle) < 0.15
    assert found["sofa"].bbox.size.x > 1.7
    [label] = [each for each in shown.markers if each.text == "backpack"]
    assert label.pose.position.x == middle.x and label.pose.position.z > middle.z
    assert 0 < label.scale.x < label.scale.z  # the width of a space, and the letters' height
    assert len({(each.ns, each.id) for each in shown.markers}) == 11


def test_without_depth_things_label_the_pose_from_which_they_were_seen():
    array, shown = published("poses")
    assert not array.detections
    assert [each.ns for each in shown.markers] == ["", "poses", "things"]
    assert set(shown.markers[-1].text.split()) == {"sofa", "backpack", "table", "mug"}
