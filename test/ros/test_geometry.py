"""Depth, camera_info and transforms over DDS."""

import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
import rclpy
import rgbd
from bags import START
from fakes import photo
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rgbd import Drive, ball_error, rgbd_bag, serialise
from robot import INSTALLED, LATCHED, new_namespace, raw, scene

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.ros import geometry
from selftalk_ros.ros.diagnostics import OK, WARN
from selftalk_ros.ros.programs import executable, started
from selftalk_ros.ros.running import message_class
from selftalk_ros.sources.decode import decode_raw
from selftalk_ros.sources.messages import Channel, Record
from selftalk_ros.srv import Ask, Recall

COLOUR, INFO, DEPTH = "/camera/color/image_raw", "/camera/color/camera_info", Drive.depth_topic
QOS = {"/tf_static": LATCHED, "/tf": QoSProfile(depth=200), DEPTH: qos_profile_sensor_data}


class Rig:
    """The node's inputs, in this process, and a robot that sends a drive in their namespace."""

    def __init__(self, robot, image=COLOUR[1:]):
        self.robot, self.space = robot, new_namespace()
        remapping = ["--ros-args", "-r", f"image:={image}"]
        self.node = rclpy.create_node("inputs", namespace=self.space, cli_args=remapping)
        self.messages, self.publishers = list(Drive().messages()), {}
        self.warned, self.restarts = [], []
        self.node.get_logger().warning = self.warned.append

    def offer(self, *topics):
        kinds = {topic: message.__msgtype__ for topic, _, message in self.messages}
        for topic in topics:
            self.publishers[topic] = self.robot.node.create_publisher(
                message_class(kinds[topic]), self.space + topic, QOS.get(topic, 10)
            )

    def start(self, **settings):
        self.inputs = geometry.GeometryInputs(self.node, Settings(**settings), self.restarts.append)
        self.wait(lambda: all(each.get_subscription_count() for each in self.publishers.values()))
        self.robot.pause(0.3)  # for the subscriptions to match too

    def wait(self, condition):
        return self.robot.wait(lambda: self.inputs.check() or condition())

    def send(self, topic, since=0, until=0.1):
        for name, time_ns, message in self.messages:
            if name == topic and since <= time_ns / 1e9 < until:
                self.publishers[topic].publish(serialise(message))

    def frame(self, number=0):
        topic, _, message = [each for each in self.messages if each[0] == COLOUR][number]
        located = self.inputs.at(
            Record(Channel(topic, rgbd.IMAGE), 0, serialise(message)), (rgbd.WIDTH, rgbd.HEIGHT)
        )
        return Frame(decode_raw(message), geometry=located)

    def close(self):
        self.inputs.close()
        self.node.destroy_node()
        for publisher in self.publishers.values():
            self.robot.node.destroy_publisher(publisher)


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(geometry, "SEARCH_PERIOD", 0.05)
    monkeypatch.setattr(geometry, "PATIENCE", -1.0)


@pytest.fixture
def rig(robot):
    with closing(Rig(robot)) as rig:
        yield rig


def test_what_was_sent_before_and_what_comes_after_the_frame(rig, monkeypatch):
    monkeypatch.setattr(geometry, "LONGEST_WAIT", 30.0)
    rig.offer("/tf_static", "/tf", INFO, DEPTH)
    rig.send("/tf_static")
    rig.start()
    for topic in ("/tf", INFO, DEPTH):
        rig.send(topic)
    rig.wait(lambda: ball_error(rig.frame()) is not None)
    for number, (early, late) in enumerate([("/tf", DEPTH), (DEPTH, "/tf")], 1):
        span = 0.2 * number - 0.1, 0.2 * number + 0.1
        rig.send(early, *span)
        threading.Timer(0.1, rig.send, (late, *span)).start()
        frame = rig.frame(number)
        assert ball_error(frame) < 0.02 and frame.geometry.camera.frame_id == "map"
    health = rig.inputs.health()
    assert (health.level, health.values["tf"], rig.warned) == (OK, f"{rig.space}/tf", [])

    rig.send("/tf", 0.5, 2)
    rig.send("/tf")  # a simulation is reset
    rig.wait(lambda: rig.restarts)


def test_depth_that_never_comes_is_warned_of_once_and_not_waited_for(rig, monkeypatch):
    rig.offer("/tf_static", "/tf", INFO, DEPTH)
    rig.start()
    for topic in ("/tf_static", "/tf", INFO):
        rig.send(topic, until=2)
    monkeypatch.setattr(geometry, "REST", 600.0)
    monkeypatch.setattr(geometry, "LONGEST_WAIT", 0.05)
    for _ in range(geometry.TRIES):
        rig.wait(lambda: (it := rig.frame().geometry).camera and it.intrinsics)
    monkeypatch.setattr(time, "sleep", pytest.fail)
    for number in range(3):
        assert rig.frame(number).geometry.depth is None and rig.inputs.health().level == WARN
    assert len(rig.warned) == 1 and f"{DEPTH} is unused. None has come" in rig.warned[0]


def test_a_standing_robot_has_a_place_while_its_localiser_lives(rig):
    rig.messages.append(("/pose", 0, rgbd.pose(START - 60 * 10**9, "map", rgbd.rigid((4, 0, 0)))))
    rig.offer("/pose")
    rig.start(pose_topic="pose")
    rig.send("/pose")
    assert rig.wait(lambda: rig.frame().geometry.robot).position == (4, 0, 0)
    rig.robot.node.destroy_publisher(rig.publishers.pop("/pose"))
    rig.wait(lambda: not rig.frame().geometry.robot)
    assert "pose has no publisher" in rig.inputs.health().message


def test_raw_depth_is_taken_beside_every_transport_and_in_the_unit_that_is_set(rig):
    for _, time_ns, message in [each for each in rig.messages if each[0] == DEPTH]:
        message.data = (message.data.view("u2") * 4).view("u1")
        rig.messages.append((f"{DEPTH}/zstd", time_ns, rgbd.zstd(message)))
    copies = [f"{COLOUR}/compressed", f"{COLOUR}/zstd", f"{DEPTH}/compressedDepth", f"{DEPTH}/zstd"]
    rig.messages += [(topic, 0, rig.messages[-1][2]) for topic in copies]
    rig.offer(*copies)
    unwanted, rig.publishers = rig.publishers, {}
    rig.offer("/tf_static", "/tf", INFO, DEPTH)
    rig.start(image_transport="compressed", depth_scale=0.00025)
    for topic in rig.publishers:
        rig.send(topic)
    rig.publishers |= unwanted
    rig.wait(lambda: (error := ball_error(rig.frame())) is not None and error < 0.02)
    assert not any(each.get_subscription_count() for each in unwanted.values())


def test_a_parked_robot_gets_its_pose_after_its_first_frames(start, film):
    companion = start(pose_topic="pose")
    film(companion.topic, raw(scene(), "parked"))
    first = companion.talks_about("parked")
    place = PoseWithCovarianceStamped()
    place.header.frame_id, place.pose.pose.position.x = "map", 4.0
    film(companion.topic.replace("camera", "pose"), place, LATCHED, rate=0).send()
    companion.health("pose", lambda status, values: status.level == OK and values["poses"] == "1")
    asked = companion.call(Ask, "ask", question="What is it?").exchange
    journal = Journal(Path(companion.health("journal")[1]["path"]))
    assert journal.find(first.id).pose is None
    assert companion.wait(lambda: journal.find(asked.id)).pose.position == (4, 0, 0)


@pytest.mark.full
def test_the_things_before_a_parked_robot_get_the_pose_once_it_comes(start, film):
    companion = start(INSTALLED, questions=1, pose_topic="odom")
    companion.says("Watching", 300)
    film(companion.topic, raw(photo("chelsea"), "parked"))
    companion.talks_about("parked", 120)

    def cats():
        return companion.call(Recall, "recall", 120, text="cat").observations

    assert not companion.wait(cats, 120)[0].has_pose
    odometry = Odometry()
    odometry.header.frame_id, odometry.pose.pose.position.x = "odom_wheel", 4.0
    film(companion.topic.replace("camera", "odom"), odometry, rate=30)
    [cat] = companion.wait(lambda: [each for each in cats() if each.has_pose], 120)
    assert (cat.pose.header.frame_id, cat.pose.pose.position.x) == ("odom_wheel", 4)


def test_a_bare_camera_lacks_nothing(rig):
    rig.start()
    assert rig.frame().geometry.robot is None
    assert (rig.inputs.health().level, rig.warned) == (OK, [])


def test_the_player_passes_the_geometry_on(robot, tmp_path):
    with closing(Rig(robot, "replay/image")) as rig:
        bag = rgbd_bag(tmp_path / "run.bag", rig.messages, "ros1")
        rig.start()
        command = [executable("player"), str(bag), "--ros-args", "-r", f"__ns:={rig.space}"]
        with started(command):
            names = [f"replay/{name}" for name in ("depth/image", "tf", "tf_static")]
            rig.wait(lambda: all(rig.node.count_subscribers(f"{rig.space}/{it}") for it in names))
            rig.node.create_subscription(message_class(rgbd.IMAGE), "image", print, 1)
            rig.wait(lambda: (error := ball_error(rig.frame(7))) is not None and error < 0.02)
