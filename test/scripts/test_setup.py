"""The set-up's decisions, in a small clone where pip and colcon are only written down."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = """#!/bin/sh
case "$2 $3" in
  "pip list") echo "$HAS" | tr ' ' '\\n' ;;
  "pip install") echo pip >>done.log; echo chatter; sleep 0.2; [ -z "$BROKEN" ] ;;
  "uv pip") echo "$6" >>done.log ;;
  colcon*) echo build >>done.log; touch "$VIRTUAL_ENV/workspace/install/local_setup.bash" ;;
esac
"""


@pytest.fixture
def clone(tmp_path):
    for folder in ("scripts", "requirements", "action", "msg", "srv", "cmake", "launch", "config"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__py*"))
    for folder in ("selftalk_ros", "selftalk_flat", "models", "worlds"):
        (tmp_path / folder).mkdir()
    for folder in (".venv-test/bin", ".venv-test/stamps"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("CMakeLists.txt", "package.xml"):
        shutil.copy(ROOT / file, tmp_path)
    for name in re.findall(r"depend>(\w+)<", (ROOT / "package.xml").read_text()):
        (tmp_path / "ros/share" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "ros/share" / name / "package.xml").touch()
    (tmp_path / ".venv-test/stamps/made").write_text(f"{tmp_path}\n")
    (tmp_path / ".venv-test/bin/python").write_text(PYTHON)
    (tmp_path / ".venv-test/bin/python").chmod(0o755)
    return tmp_path


def start(clone, **variables):
    env = {"PATH": os.defpath, "ROS_VERSION": "2", "ROS_DISTRO": "test", **variables}
    env["AMENT_PREFIX_PATH"] = str(clone / "ros")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(["scripts/run", "echo", "ran"], cwd=clone, env=env, **pipes)


def steps(clone, **variables):
    """What one successful scripts/run did."""
    (clone / "done.log").write_text("")
    output, errors = start(clone, **variables).communicate()
    assert output == "ran\n", errors
    return (clone / "done.log").read_text().split()


def test_it_redoes_only_what_a_change_calls_for(clone):
    assert steps(clone) == ["pip", "build"]
    assert steps(clone) == []
    assert start(clone).communicate() == ("ran\n", "")
    (clone / "selftalk_ros/new.py").touch()
    assert steps(clone) == ["build"]
    (clone / "selftalk_ros/new.py").write_text("# the install links to this file")
    assert steps(clone) == []
    (clone / "msg/QuestionAnswer.msg").write_text("string other")
    assert steps(clone) == ["build"]
    (clone / "requirements/runtime.txt").write_text("click==8.1.0")
    assert steps(clone) == ["pip"]


def test_another_build_of_torch_goes_in_first_and_once(clone):
    assert steps(clone, SELFTALK_TORCH="cpu") == ["pip", "cpu", "pip", "build"]
    assert steps(clone, SELFTALK_TORCH="cpu") == steps(clone) == []
    assert steps(clone, SELFTALK_TORCH="cu126") == ["pip", "cu126"]


def test_no_workspace_can_find_the_wheels_stand_in_messages():
    assert not list((ROOT / "selftalk_ros").rglob("package.xml"))
    manifest = (ROOT / "package.xml").read_text()
    for folder in filter(Path.is_dir, (ROOT / "selftalk_ros/demo/interfaces").iterdir()):
        assert f"<exec_depend>{folder.name}</exec_depend>" in manifest


def test_two_at_once_do_the_work_once(clone):
    runs = [start(clone), start(clone)]
    assert [run.communicate()[0] for run in runs] == ["ran\n"] * 2
    assert (clone / "done.log").read_text().split() == ["pip", "build"]


def test_a_failed_step_stops_the_command_and_is_tried_again(clone):
    run = start(clone, BROKEN="1")
    output, errors = run.communicate()
    assert (run.returncode, output) == (1, "")
    assert "pip failed" in errors
    assert steps(clone) == ["pip", "build"]


def test_a_moved_clone_is_told_what_to_do(clone):
    (clone / ".venv-test/stamps/made").write_text("/somewhere/else\n")
    assert "has moved" in start(clone).communicate()[1]


def test_a_torch_that_is_to_be_kept_replaces_the_pins(clone):
    present = "torch==2.8.0a0+nv25.8 torchvision==0.23.0a0"
    steps(clone, SELFTALK_KEEP_TORCH="1", HAS=f"numpy==1.26.4 {present} torchinfo==1.8")
    asked_for = (clone / ".venv-test/stamps/torch.txt").read_text().split()
    assert asked_for == present.split()


@pytest.mark.parametrize("present", ["", "torch==2.8.0"])
def test_a_board_without_its_torch_gets_no_other(clone, present):
    assert "docs/jetson.md" in start(clone, SELFTALK_KEEP_TORCH="1", HAS=present).communicate()[1]
    assert not (clone / "done.log").exists()


def test_the_real_run_is_quick_and_quiet_and_hands_over_to_the_command(tmp_path):
    run = ROOT / "scripts" / "run"
    if Path(sys.prefix).parent != ROOT:
        pytest.skip("these tests run outside the venv of scripts/run, so it might install 6 GB")
    code = "import selftalk_ros.msg, sys; print(sys.argv[1]); sys.exit(3)"
    command = [run, "python", "-c", code, "a $b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "a $b\n")

    # The shell's `times` counts this command's CPU time, and no other child of the tests.
    command = ["bash", "-c", '"$0" true && times', run]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    spent = re.findall(r"(\d+)m(\d+)\D(\d+)s", done.stdout.splitlines()[1])
    assert 0 < sum(60 * int(m) + float(f"{s}.{fraction}") for m, s, fraction in spent) < 1.0
    # The demo's tests may hold the lock just then.
    assert done.stderr in ("", "set-up: waiting for another set-up of this clone\n")
