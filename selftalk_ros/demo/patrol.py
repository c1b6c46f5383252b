"""The `patrol` executable: drives the simulated robot from room to room, and changes the flat."""

from __future__ import annotations

import math
import subprocess
from pathlib import Path
from typing import Any

import click
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import UInt32

from selftalk_ros.demo.simulation.route import Pose, patrol, read_plan
from selftalk_ros.demo.simulation.topics import CAMERA, DRIVE, LAP, ODOMETRY
from selftalk_ros.ros.running import running

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HIDDEN = -10  # metres up; flat.sdf starts the second set there
PATIENCE_MS = 10_000


class Patrol:
    """It sets off once something watches the camera, so that no room is passed unseen."""

    def __init__(self, node: Node, worlds: Path, pause: float) -> None:
        self._node = node
        self._route, self._pause = read_plan(worlds)["route"], pause
        self._time = math.inf
        self.wheels = node.create_publisher(Twist, DRIVE, 1)
        self._laps = node.create_publisher(UInt32, LAP, LATCHED)
        node.create_subscription(Odometry, ODOMETRY, self._steer, 1)

    def _steer(self, odometry: Any) -> None:
        if self._time == math.inf and not self._node.count_subscribers(CAMERA):
            return
        pose = pose_of(odometry)
        if pose.time < self._time:  # at the start, and after a reset
            self._pilot = patrol(self._route, self._pause, self._begin)
            next(self._pilot)
        self._time = pose.time
        twist = Twist()
        twist.linear.x, twist.angular.z = self._pilot.send(pose)
        self.wheels.publish(twist)

    def _begin(self, lap: int) -> None:
        if lap > 1 and "true" not in (done := _arrange(lap)).stdout:
            self._node.get_logger().warning(f"Gazebo did not rearrange the flat. {done.stderr}")
        else:
            self._laps.publish(UInt32(data=lap))


def _arrange(lap: int) -> subprocess.CompletedProcess[str]:
    """Brings up this lap's things and sinks the other's, through `gz`, which every install has."""
    heights = {"lap1": 0, "lap2": HIDDEN} if lap % 2 else {"lap1": HIDDEN, "lap2": 0}
    request = " ".join(
        f'pose {{name: "{name}" position {{z: {z}}} orientation {{w: 1}}}}'
        for name, z in heights.items()
    )
    command = ["gz", "service", "--service", "/world/flat/set_pose_vector", "--req", request]
    command += ["--reqtype", "gz.msgs.Pose_V", "--reptype", "gz.msgs.Boolean"]
    return subprocess.run([*command, "--timeout", str(PATIENCE_MS)], capture_output=True, text=True)


def pose_of(odometry: Any) -> Pose:
    stamp, pose = odometry.header.stamp, odometry.pose.pose
    yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    return Pose(stamp.sec + stamp.nanosec / 1e9, pose.position.x, pose.position.y, yaw)


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("worlds", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pause", type=click.FloatRange(0), default=10.0, help="Seconds for each look.")
def main(worlds: Path, pause: float) -> None:
    """Follows the route in the folder WORLDS, for ever."""
    with running("patrol") as (node, spin):
        wheels = Patrol(node, worlds, pause).wheels
        while spin(0.25):
            pass
        wheels.publish(Twist())  # Gazebo's robot keeps its last speed.
