"""The command lines of the installed programs, for the launch files and the demo alike."""

from __future__ import annotations

import json
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_prefix, get_package_share_directory

from selftalk_ros.core.errors import SelfTalkError

GOODBYE = 10.0  # seconds that a program gets to end


@contextmanager
def started(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Ends it as launch would: with Ctrl-C, and then by force."""
    with subprocess.Popen(command, **options) as program:
        try:
            yield program
        finally:
            program.send_signal(signal.SIGINT)
            try:
                program.wait(GOODBYE)
            except subprocess.TimeoutExpired:
                program.kill()


def executable(name: str, package: str = "selftalk_ros") -> str:
    return str(Path(get_package_prefix(package), "lib", package, name))


def companion(settings: Mapping[str, object], remapping: str) -> list[str]:
    """The node, logging only its warnings."""
    command = [executable("companion"), "--ros-args", "--log-level", "warn", "-r", remapping]
    for name, value in settings.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


def worlds() -> Path:
    return Path(get_package_share_directory("selftalk_ros"), "worlds")


def simulation(folder: Path, scratch: Path, headless: bool, patrol: bool) -> dict[str, list[str]]:
    """What runs the world in `folder`, by name."""
    commands = {
        "gazebo": [executable("simulator"), str(folder), str(scratch), *["--headless"] * headless],
        "bridge": _bridge(folder / "bridge.yaml"),
    }
    if patrol:
        commands["patrol"] = [executable("patrol"), str(folder)]
    return commands


def _bridge(topics: Path) -> list[str]:
    try:
        bridge = executable("parameter_bridge", "ros_gz_bridge")
    except PackageNotFoundError:
        if Path(get_package_prefix("rclpy"), "gazebo").is_dir():  # beside the wheels, in their venv
            return [executable("relay"), str(topics)]
        raise SelfTalkError("ros_gz_bridge is not installed. See docs/gazebo.md.") from None
    return [bridge, "--ros-args", "-p", f"config_file:={topics}"]
