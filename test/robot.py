"""A test's side of the ROS graph: it starts companions as processes and talks to them over DDS."""

import array
import itertools
import os
import posixpath
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from selftalk_ros.action import Watch
from selftalk_ros.msg import QuestionAnswer

INSTALLED = [str(Path(get_package_prefix("selftalk_ros"), "lib", "selftalk_ros", "companion"))]
SCRIPTED = [sys.executable, str(Path(__file__).with_name("slow_node.py"))]
BRISK = {"speak": False, "min_gap": 0, "duty_cycle": 1, "questions": 2, "linger": False}
BRISK["max_age"] = 120  # so that a busy machine leaves no remark unsaid
RELIABLE = QoSProfile(depth=1)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_numbers = itertools.count(1)


def scene(colour="red", width=320, height=240):
    """A sharp picture, mostly of one colour, and unlike every one before it."""
    blocks = np.random.default_rng(next(_numbers)).integers(0, 170, (9, 12, 1), dtype=np.uint8)
    blocks = blocks.repeat(3, axis=2)
    blocks[..., ("red", "green", "blue").index(colour)] += 80
    return cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)


def raw(pixels, frame_id, **fields):
    height, width = pixels.shape[:2]
    data = array.array("B", pixels[..., ::-1].tobytes())
    usual = {"height": height, "width": width, "encoding": "bgr8", "step": 3 * width, "data": data}
    message = Image(**{**usual, **fields})
    message.header.frame_id = frame_id
    return message


def jpeg(pixels, frame_id):
    data = cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes()
    message = CompressedImage(format="jpeg", data=array.array("B", data))
    message.header.frame_id = frame_id
    return message


class Robot:
    """One ROS node of the test's own. It spins only inside `wait` and `pause`."""

    def __init__(self):
        self.node = rclpy.create_node("test_robot")
        self.executor = rclpy.executors.SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.processes = []
        self._reports = None

    def health(self):
        """A dictionary that fills with the diagnostic statuses published from now on."""
        statuses = {}

        def note(report):
            statuses.update({status.name: status for status in report.status})

        if self._reports:
            self.node.destroy_subscription(self._reports)
        self._reports = self.node.create_subscription(DiagnosticArray, "/diagnostics", note, 50)
        return statuses

    def wait(self, condition, seconds=30.0, explain=str):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"nothing after {seconds} s\n{explain()}"
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end, seconds + 30)


class Film:
    """A publisher that repeats `message`, with fresh stamps, while the robot spins."""

    def __init__(self, robot, topic, message, qos=RELIABLE, rate=10):
        self.message = message
        self.stamps = set()
        self._node = robot.node
        self.publisher = self._node.create_publisher(type(message), topic, qos)
        for process in robot.processes:
            process.meet()
        self._timer = self._node.create_timer(1 / rate, self.send) if rate else None

    def send(self):
        stamp = self.message.header.stamp = self._node.get_clock().now().to_msg()
        self.stamps.add((stamp.sec, stamp.nanosec))
        self.publisher.publish(self.message)

    def close(self):
        if self._timer:
            self._node.destroy_timer(self._timer)
        self._node.destroy_publisher(self.publisher)


class Process:
    """A companion, or the launch of one, in a namespace of its own."""

    def __init__(self, robot, folder, command, namespace, env=None):
        self.robot = robot
        self.name = f"{namespace}/selftalk"
        self.topic = f"{namespace}/camera"
        self._clients, self._action = {}, None
        self._subscriptions = []
        self._log = folder / f"{namespace.strip('/')}.log"
        self.exchanges = self._subscribe(QuestionAnswer, f"{self.name}/qa", 50)
        own = {"ROS_LOG_DIR": str(folder), "XDG_STATE_HOME": str(folder / "state")}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **own, **(env or {})},
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        robot.processes.append(self)

    def _subscribe(self, kind, topic, qos):
        heard, self._met = [], False
        self._subscriptions.append(
            self.robot.node.create_subscription(kind, topic, heard.append, qos)
        )
        return heard

    def meet(self):
        """Waits until the node has found the test's subscriptions and clients.

        What it sends before then is lost, and that the test has found the node proves nothing.
        But DDS announces readers in order, so a report that reaches a newer one does.
        """
        if not self._met:
            self.health("model")

    @property
    def log(self):
        return self._log.read_text()

    def wait(self, condition, seconds=30.0):
        def met():
            assert self.process.poll() in (None, 0) or "Traceback" not in self.log, self.log
            return condition()

        return self.robot.wait(met, seconds, lambda: self.log)

    def says(self, text, seconds=30.0):
        """Waits for a line of the log, and returns it."""
        self.wait(lambda: text in self.log, seconds)
        return next(line for line in self.log.splitlines() if text in line)

    def finish_thinking(self):
        """Lets the scripted talker's thought about the frame `slow` end."""
        self._log.with_name("finish").touch()

    def about(self, frame_id):
        return [each for each in self.exchanges if each.header.frame_id == frame_id]

    def talks_about(self, frame_id, seconds=30.0):
        return self.wait(lambda: self.about(frame_id), seconds)[0]

    def health(self, part, condition=lambda status, values: True):
        """Waits for a new diagnostic status that meets the condition."""
        key = f"{self.name.lstrip('/')}: {part}"
        statuses = self.robot.health()

        def met():
            if status := statuses.get(key):
                self._met = True
                values = {pair.key: pair.value for pair in status.values}
                return condition(status, values) and (status, values)

        return self.wait(met, 60)

    def call(self, kind, service, seconds=30.0, **fields):
        if service not in self._clients:
            self._clients[service] = self.robot.node.create_client(kind, f"{self.name}/{service}")
            self._met = False
        client = self._clients[service]
        self.meet()
        self.wait(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.wait(future.done, seconds)
        return future.result()

    def watch(self, condition):
        """Sends a goal to `~/watch`. Returns its handle, its feedback and its future result."""
        if not self._action:
            self._action, self._met = (
                ActionClient(self.robot.node, Watch, f"{self.name}/watch"),
                False,
            )
        self.meet()
        self.wait(self._action.server_is_ready)
        feedback = []
        sent = self._action.send_goal_async(Watch.Goal(condition=condition), feedback.append)
        self.wait(sent.done)
        ending = sent.result().get_result_async()
        self.wait(lambda: feedback or ending.done(), 120)
        return sent.result(), feedback and feedback[0].feedback.message, ending

    def set(self, **values):
        """Sets parameters, and returns the reasons for those that were refused."""
        changes = [Parameter(name, value=each).to_parameter_msg() for name, each in values.items()]
        results = self.call(SetParameters, "set_parameters", parameters=changes).results
        return [result.reason for result in results if not result.successful]

    def listen(self, kind, name, qos=10):
        """The list that a topic's messages go into. A relative name is one of the node's own."""
        heard = self._subscribe(kind, posixpath.join(self.name, name), qos)
        self.meet()
        return heard

    @property
    def page(self):
        return self.says("The live page is at", 300).split()[-1]

    @property
    def state(self):
        return self.call(GetState, "get_state").current_state.label

    def change(self, label="", number=0, seconds=30.0):
        transition = ChangeState.Request().transition
        transition.label, transition.id = label, number
        return self.call(ChangeState, "change_state", seconds, transition=transition).success

    def ends(self, seconds=60.0):
        self.wait(lambda: self.process.poll() is not None, seconds)
        assert "Traceback" not in self.log
        return self.process.returncode

    def ends_cleanly_on(self, number):
        """Ctrl-C goes to the whole group and comes twice, as it does under `ros2 launch`."""
        self.wait(lambda: self.robot.node.count_publishers(f"{self.name}/transition_event"))
        children = psutil.Process(self.process.pid).children(recursive=True)
        if number == signal.SIGINT:
            os.killpg(self.process.pid, number)
        self.process.send_signal(number)
        assert self.ends(5.0) == 0
        self.wait(lambda: not any(map(_lives, children)), 5.0)
        # A node that took no leave would stay in the graph for DDS's lease of 20 s.
        self.wait(lambda: not self.robot.node.count_publishers(f"{self.name}/transition_event"), 10)

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
            try:
                self.process.wait(10)
            except subprocess.TimeoutExpired:
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()
        # Every later node would have to discover these before it came to its own.
        while self._subscriptions:
            self.robot.node.destroy_subscription(self._subscriptions.pop())
        if self._action:
            self._action.destroy()
            self._action = None
        while self._clients:
            self.robot.node.destroy_client(self._clients.popitem()[1])
        if self in self.robot.processes:
            self.robot.processes.remove(self)


def _lives(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def new_namespace():
    return f"/robot{next(_numbers)}"


def start_companion(robot, folder, program=SCRIPTED, env=None, **parameters):
    namespace = new_namespace()
    command = [*program, "--ros-args", "-r", f"__ns:={namespace}", "-r", "image:=camera"]
    for name, value in {**BRISK, **parameters}.items():
        command += ["-p", f"{name}:={value}"]
    return Process(robot, folder, command, namespace, env)
