"""The user's own detector, a head and a behaviour tree."""

import signal
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from fakes import exchange_about, photo, thing
from geometry_msgs.msg import PointStamped
from robot import INSTALLED, LATCHED, raw
from sensor_msgs.msg import CameraInfo
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from selftalk_ros.core.frame import Frame, View
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.geometry.rotation import rotate, rotate_box, upright
from selftalk_ros.models.presets import preset_for
from selftalk_ros.ros import detector, messages
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.srv import Ask, Tell


def boxes(label, x, y, width, height, stamp_ns=0):
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = label, 0.8
    found = Detection2D(results=[result])
    box = found.bbox
    box.center.position.x, box.center.position.y = float(x), float(y)
    box.size_x, box.size_y = float(width), float(height)
    return Detection2DArray(header=messages.header("eye", stamp_ns), detections=[found])


def test_it_talks_about_the_users_boxes_and_looks_at_them(start, film):
    companion = start(INSTALLED, detections_topic="boxes", rotate=90, questions=1)
    space = companion.topic.removesuffix("camera")
    companion.says("Nothing publishes vision_msgs/msg/Detection2DArray", 300)
    detections = companion.listen(Detection2DArray, "detections")
    gazes = companion.listen(PointStamped, "gaze")
    info = CameraInfo(
        width=480, height=640, k=[500.0, 0.0, 240.0, 0.0, 500.0, 320.0, 0.0, 0.0, 1.0]
    )
    film(f"{space}camera_info", info, LATCHED)
    film(f"{space}boxes", boxes("cup", 190, 330, 340, 260))
    film(companion.topic, raw(rotate(photo("coffee"), 270), "eye"))

    def cups():
        found = (each for message in detections for each in message.detections)
        return [each.bbox for each in found if each.results[0].hypothesis.class_id == "cup"]

    companion.wait(lambda: cups() and cups()[-1].size_x == pytest.approx(340), 120)
    assert companion.call(Ask, "ask", 120, question="What color is the cup?").success
    expected = pytest.approx((-0.101, 0.019, 1))  # ROS counts from the middle of a pixel
    companion.wait(lambda: expected in [(g.point.x, g.point.y, g.point.z) for g in gazes])
    assert {each.header.frame_id for each in gazes} == {"eye"}


def test_our_detector_is_then_neither_fetched_nor_loaded():
    ours, theirs = (preset_for(Settings(detections_topic=name)) for name in ("", "/boxes"))
    assert theirs.detector is None
    assert {*ours.hub_weights} - {*theirs.hub_weights} == {ours.detector.hub_weights}


def test_late_boxes_find_their_frame_and_frames_outlast_the_detector(robot, cleanup, monkeypatch):
    monkeypatch.setattr(detector, "SILENCE", 600)
    offered, size = [], (200, 100)
    pairing = cleanup(detector.DetectorInput(robot.node, "/late_boxes", offered.append))
    publisher = robot.node.create_publisher(Detection2DArray, "/late_boxes", 1)
    cleanup(SimpleNamespace(close=lambda: robot.node.destroy_publisher(publisher)))
    for stamp in (100, 200, 300):
        pairing.offer(Capture(photo("coffee").view, "eye", stamp))
    assert not offered

    robot.wait(lambda: publisher.publish(boxes("mug", 180, 50, 80, 20, 200)) or offered)
    [found] = offered[0].detect(size).found
    assert (offered[0].stamp_ns, found.box) == (200, pytest.approx((0.7, 0.4, 1, 0.6)))
    assert pairing.check() is None
    for unusable in (boxes("mug", np.nan, 50, 80, 20), boxes("41", 180, 50, 80, 20)):
        robot.wait(lambda m=unusable: publisher.publish(m) or not offered[-1].detect(size).found)
    robot.wait(lambda: "is a number" in (pairing.check() or ""))

    monkeypatch.setattr(detector, "SILENCE", 0)
    pairing.offer(Capture(photo("coffee").view, "eye", 400))
    assert 400 in [each.stamp_ns for each in offered]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_the_gaze_is_in_the_world_or_else_in_the_cameras_own_frame(degrees):
    def gaze(geometry, **place):
        frame = upright(Frame(np.zeros((100, 200, 3), np.uint8), "eye", 7, geometry), degrees)
        cup = replace(thing("cup", rotate_box((0.7, 0.1, 0.8, 0.3), degrees)), **place)
        said = exchange_about(Scene(frame, view=View(1, frame, 1)), "What?", "cup", things=(cup,))
        found = messages.gaze(said, frame, degrees)
        return found and (found.header.frame_id, (found.point.x, found.point.y, found.point.z))

    near = Geometry(intrinsics=(0.5, 1, 0.5, 0.5), depth=np.full((10, 20), 2, np.float32))
    assert gaze(near) == ("eye", pytest.approx((1, -0.6, 2)))
    placed = replace(near, camera=Pose("map", (0, 0, 0), (0, 0, 0, 1)))
    assert gaze(placed, position=(3, 4, 1)) == ("map", (3, 4, 1))
    assert gaze(Geometry()) is None


def test_a_watch_ends_with_its_goals_unless_a_person_has_asked_for_it(start):
    companion = start()
    companion.says("Watching")

    def watching():
        return companion.call(Tell, "tell", text="what are you watching for?").message

    def status(ending):
        companion.wait(ending.done)
        return ending.result().status

    companion.call(Tell, "tell", text="tell me when the cat is on the table")
    goals = [
        companion.watch(each) for each in ("the cat is on the table", *["someone comes in"] * 2)
    ]
    assert "someone comes in" in goals[2][1]
    for handle, _, ending in goals:
        assert "someone comes in" in watching()
        handle.cancel_goal_async()
        assert status(ending) == GoalStatus.STATUS_CANCELED
    assert "cat" in watching() and "someone" not in watching()

    *_, refused = companion.watch(" ")
    assert (
        status(refused) == GoalStatus.STATUS_ABORTED and "empty" in refused.result().result.message
    )
    *_, dropped = companion.watch("someone comes in")
    assert companion.change("deactivate") and status(dropped) == GoalStatus.STATUS_ABORTED
    assert companion.change("activate") and "someone" not in watching()
    companion.watch("someone comes in")
    companion.ends_cleanly_on(signal.SIGINT)
