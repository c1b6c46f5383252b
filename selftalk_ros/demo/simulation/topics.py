"""The simulated robot's topics. They have a prefix, so that the patrol never drives a real one."""

CAMERA = "/simbot/camera/image_raw"
LAP = "/simbot/lap"
ODOMETRY = "/simbot/odom"
DRIVE = "/simbot/cmd_vel"

SETTINGS: dict[str, bool | str] = {
    "use_sim_time": True,
    "image_transport": "raw",
    "pose_topic": ODOMETRY,
}
"""What the companion needs to ride this robot."""
