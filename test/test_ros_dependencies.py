"""Every ROS package that we import is in package.xml, and each way of installing supplies it."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from selftalk_ros.cli.checks.ros import IMPORTS
from selftalk_ros.core.libraries import LIBRARIES, node_remedy

ROOT = Path(__file__).parents[1]
MANIFEST = ElementTree.parse(ROOT / "package.xml").getroot()
DECLARED = {each.text for each in MANIFEST if re.fullmatch(r"(?!test)\w*depend", each.tag)}
OPTIONAL_LIBRARIES = {
    "av",
    "google",
    "mcp",
    "pi_heif",
    "piper",
    "skimage",
}  # requirements/ has them
# Those of ours that Humble's and Jazzy's ros-base hold: see ros2/variants.
ROS_BASE = {
    *("ament_cmake", "ament_cmake_python", "ament_index_python", "builtin_interfaces"),
    *("diagnostic_msgs", "geometry_msgs", "launch", "launch_ros", "lifecycle_msgs", "nav_msgs"),
    *("rcl_interfaces", "rclpy", "ros2launch", "rosgraph_msgs", "rosidl_default_generators"),
    *("rosidl_default_runtime", "sensor_msgs", "std_msgs", "std_srvs", "tf2_msgs"),
    *("action_msgs", "visualization_msgs"),
}


def ros_imports(*folders):
    """Whatever is imported, at any depth of a file, and is no library from pip."""
    modules = {"tf2_msgs"}  # which the node imports by the name of a topic's type
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    others = {"selftalk_ros", *sys.stdlib_module_names, *LIBRARIES, *OPTIONAL_LIBRARIES}
    return {name.split(".")[0] for name in modules} - {name.split(".")[0] for name in others}


NODE = ros_imports("selftalk_ros/ros") - {"launch", "launch_ros"}


def test_package_xml_names_every_import():
    imported = ros_imports("selftalk_ros", "launch")
    assert {"rclpy", "launch_ros", "vision_msgs"} <= imported <= DECLARED


@pytest.mark.parametrize("file", ["deploy/Dockerfile", "docs/jetson.md"])
def test_a_recipe_with_apt_adds_what_ros_base_lacks(file):
    named = re.findall(r"ros-(?:jazzy|\$\{ROS_DISTRO\})-([\w-]+)", (ROOT / file).read_text())
    assert {name.replace("-", "_") for name in named} >= {"ros_base", *(DECLARED - ROS_BASE)}


def test_a_workspace_and_the_workflow_go_by_package_xml():
    assert "rosdep install --from-paths src" in (ROOT / "docs/start.md").read_text()
    workflow = (ROOT / ".github/workflows/test.yml").read_text()
    assert "rosdep install --simulate" in workflow  # a real one would hide a fault of the scripts


def test_doctor_imports_what_the_node_does_and_knows_each_remedy():
    assert "vision_msgs" in NODE
    command = [sys.executable, "-c", f"{IMPORTS}, sys; print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert NODE - {"ament_index_python"} <= set(loaded)  # only the launch files need that one
    for name in NODE:
        assert name.replace("_", "-") in node_remedy(f"No module named {name!r}")


@pytest.fixture
def set_up(tmp_path):
    """Runs the scripts' set-up beside a made-up ROS, with pip, apt and colcon only noted."""
    script = """
        set -euo pipefail; source "$0"
        for f in make_venv install_libraries install_test_tools build; do eval "$f() { :; }"; done
        colcon_build() { echo colcon "${@##*/}"; }
        apt_install() { echo apt "$@"; eval "$APT"; }
        install_missing "$@"
    """

    def run(prefix, packages, *groups, apt="false"):
        env = {"PATH": os.defpath, "SELFTALK_VENV": str(tmp_path / "venv"), "APT": apt}
        if prefix:
            share = tmp_path / prefix / "share"
            env |= {"ROS_VERSION": "2", "ROS_DISTRO": "jazzy", "SHARE": str(share)}
            env["AMENT_PREFIX_PATH"] = str(share.parent)
            for name in packages:
                (share / name).mkdir(parents=True, exist_ok=True)
                (share / name / "package.xml").touch()
        command = ["bash", "-c", script, ROOT / "scripts/lib/setup.bash", *groups]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    return run


def test_beside_ros_base_the_scripts_install_the_rest_once(set_up):
    apt = 'for n in "${@#ros-jazzy-}"; do install -D /dev/null "$SHARE/${n//-/_}/package.xml"; done'
    first, again = (set_up("opt/ros/jazzy", ROS_BASE, apt=apt) for _ in range(2))
    assert (first.returncode, first.stdout) == (0, "apt ros-jazzy-vision-msgs\n")
    assert (again.returncode, again.stdout) == (0, "")
    testing = set_up("opt/ros/jazzy", ROS_BASE, "test", apt=apt)
    assert (testing.returncode, testing.stdout) == (0, "apt ros-jazzy-domain-coordinator\n")


@pytest.mark.parametrize(
    ("prefix", "tried"), [("opt/ros/jazzy", "apt ros-jazzy-vision-msgs\n"), ("own_build", "")]
)
def test_where_apt_cannot_help_the_messages_are_generated_once(set_up, prefix, tried):
    first, again = (set_up(prefix, ROS_BASE) for _ in range(2))
    assert (first.returncode, first.stdout) == (0, f"{tried}colcon vision_msgs\n")
    assert (again.returncode, again.stdout) == (0, "")


def test_a_package_that_cannot_be_had_is_named(set_up):
    done = set_up("own_build", ROS_BASE - {"nav_msgs"})
    assert done.returncode == 1 and "lacks nav_msgs" in done.stderr


@pytest.mark.skipif("ROS_VERSION" in os.environ, reason="this venv has no ROS wheels")
def test_the_wheels_and_the_generated_messages_supply_the_node(set_up):
    generated = set(set_up(None, ()).stdout.split())
    assert all(name in generated or Path(sys.prefix, "share", name).is_dir() for name in NODE)
