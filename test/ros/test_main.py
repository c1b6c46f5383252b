"""How the executable starts, fails and ends."""

import contextlib
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from model_server import completion, preset_of, serving
from robot import INSTALLED, raw, scene
from sound import alsa_recorder

SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["int", "term"])


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"model": "/no/such/preset"}, "'/no/such/preset' is neither a built-in preset"),
        ({"duty_cycle": 2}, "duty_cycle must be from 0.01 to 1.0, not 2.0"),
        ({"device": "gpu"}, "device must be one of auto, cpu, cuda"),
        ({"questions": "many"}, "questions must be a whole number"),
        ({"use_sim_time": "perhaps"}, "use_sim_time"),
        ({"voice": "[unclosed"}, "voice:=[unclosed"),
    ],
)
def test_a_failed_start_names_the_cause_and_ends_with_a_status(start, parameters, cause):
    companion = start(INSTALLED, **parameters)
    assert companion.ends() == 1
    assert cause in companion.log


def test_a_password_in_a_servers_url_is_refused_and_never_logged(start):
    companion = start(INSTALLED, model="http://ann:hunter2@127.0.0.1:1/v1")
    assert companion.ends() == 1
    assert "no password" in companion.log
    assert "hunter2" not in companion.log


def test_a_server_with_only_empty_replies_is_a_warning_with_its_cause(start, film, tmp_path):
    with serving() as server:
        server.script = lambda request: completion("")
        companion = start(INSTALLED, model=preset_of(tmp_path / "preset", server.url))
        film(companion.topic, raw(scene(), "silent"))
        companion.says("returns only empty", seconds=120)
        status, _ = companion.health("model", lambda each, _: each.level != DiagnosticStatus.OK)
    assert "returns only empty" in status.message


def test_a_misspelt_parameter_is_pointed_out(start):
    companion = start(min_gaps=3, image_topic="/camera", wheel_radius=0.1)
    assert "Did you mean min_gap?" in companion.says("min_gaps")
    assert "-r image:=TOPIC" in companion.says("no parameter image_topic")
    companion.says("Watching")
    assert "wheel_radius" not in companion.log


@pytest.mark.parametrize(
    ("library", "fix"),
    [
        ("torch", "python3 -m colcon build"),
        ("cv2", "python3 -m colcon build"),
        ("vision_msgs", "sudo apt install ros-jazzy-vision-msgs"),
    ],
)
def test_a_missing_library_names_the_interpreter_and_the_fix(start, tmp_path, library, fix):
    cause = f"No module named {library!r}"
    (tmp_path / f"{library}.py").write_text(f"raise ModuleNotFoundError({cause!r})")
    hiding = {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}", "ROS_DISTRO": "jazzy"}
    companion = start(INSTALLED, env=hiding)
    assert companion.ends() == 1
    line = companion.says(cause)
    assert str(Path(sys.executable).parent) in line
    assert fix in line


@pytest.mark.parametrize("megabytes", [50, 2000, 4500])
def test_too_little_address_space_is_named_with_no_traceback(start, megabytes):
    """It strikes in ROS's libraries, in torch's, and in the weights."""
    companion = start(["prlimit", f"--as={megabytes}000000", *INSTALLED])
    assert companion.ends() == 1
    assert "ulimit -v" in companion.says("Memory ran out")
    assert "Traceback" not in companion.log and "colcon" not in companion.log


@SIGNALS
def test_a_signal_while_the_real_models_load_from_a_shell_without_the_venv(start, number):
    companion = start(INSTALLED, env={"PATH": os.defpath, "VIRTUAL_ENV": ""})
    mapped = Path(f"/proc/{companion.process.pid}/maps")
    companion.wait(lambda: "libtorch" in mapped.read_text(), seconds=60)
    companion.ends_cleanly_on(number)


@SIGNALS
def test_a_signal_while_thinking(start, film, number):
    companion = start()
    film(companion.topic, raw(scene(), "slow"))
    companion.says("thinking slowly")
    companion.ends_cleanly_on(number)


@SIGNALS
def test_a_signal_while_speaking(start, film, tmp_path, monkeypatch, number):
    # The player blocks on a pipe that nobody reads, as it would on a long sentence.
    os.mkfifo(alsa_recorder(tmp_path, monkeypatch))
    companion = start(speak=True)
    film(companion.topic, raw(scene(), "spoken"))
    node = psutil.Process(companion.process.pid)

    def playing():
        with contextlib.suppress(psutil.NoSuchProcess):
            return any(child.name() == "aplay" for child in node.children(recursive=True))

    companion.wait(playing)
    companion.ends_cleanly_on(number)
