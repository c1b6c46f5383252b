"""With the weights cached, nothing looks up a name or leaves an identifier in the home folder."""

import subprocess
import sys
from pathlib import Path

import pytest
from offline import looked_up
from skimage import data as photographs
from sound import alsa_recorder, audible_seconds, samples

from selftalk_ros.audio.piper import fetch_voice
from selftalk_ros.cli.main import selftalk

PICTURE = str(Path(photographs.__file__).with_name("coffee.png"))
UPLOAD_SECONDS = 12  # ONNX Runtime makes its device id at once, and reports within this time
SPEAK = """
import sys, time
from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core.settings import Settings

speaker = Speaker(Settings(voice=sys.argv[1]), sys.exit)
speaker.say("What is on the table? A cup.")
speaker.wait()
time.sleep(float(sys.argv[2]))
speaker.close()
"""
# In this order, as the first writes the journal that the others read.
COMMANDS = {
    "talk": [PICTURE, "--questions=1", "--journal=journal.db"],
    "ask": [PICTURE, "What is this?"],
    "look": [PICTURE],
    "chat": [PICTURE, "--audio=hello.wav"],
    "recall": ["cup", "--journal=journal.db"],
    "objects": ["--journal=journal.db"],
    "timeline": ["--journal=journal.db"],
    "mcp": ["--journal=journal.db"],
    "lessons": ["--journal=journal.db"],
    "journal": ["export", "exported", "--journal=journal.db"],
    "download": ["--listen"],
    "doctor": [],
}


def assert_private(folder, *arguments):
    done, names = looked_up([sys.executable, *arguments], folder, cwd=folder, input="")
    assert done.returncode == 0, done.stdout + done.stderr
    assert not names, arguments
    assert not list((folder / "home").rglob("Microsoft"))
    return done


@pytest.fixture
def recording(tmp_path, monkeypatch):
    return alsa_recorder(tmp_path, monkeypatch)


def test_importing_the_package_turns_the_libraries_reports_off(tmp_path):
    code = """
import selftalk_ros, huggingface_hub.utils, onnxruntime.datasets
onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"))
huggingface_hub.utils.build_hf_headers()  # would fetch a list of agents to report on
"""
    assert_private(tmp_path, "-c", code)


def test_the_default_voice(tmp_path, recording):
    assert_private(tmp_path, "-c", SPEAK, "", "0")
    assert audible_seconds(samples(recording)) > 1


@pytest.mark.full
def test_the_piper_voice(tmp_path, recording):
    pytest.importorskip("piper", reason="the piper extra is not installed")
    assert_private(tmp_path, "-c", SPEAK, f"piper:{fetch_voice('piper')}", str(UPLOAD_SECONDS))
    assert audible_seconds(samples(recording)) > 1


@pytest.mark.full
def test_every_command(tmp_path, recording):
    subprocess.run(["espeak-ng", "-w", tmp_path / "hello.wav", "Robot, what is this?"], check=True)
    assert COMMANDS.keys() == selftalk.commands.keys()
    for verb, arguments in COMMANDS.items():
        assert_private(tmp_path, "-m", "selftalk_ros.cli", verb, *arguments)


@pytest.mark.full
def test_the_node_as_it_talks_listens_and_serves_its_page(tmp_path, recording):
    demo = "-m", "selftalk_ros.demo.main", "--seconds=30", "--max-age=120", "--listen"
    assert "?" in assert_private(tmp_path, *demo).stdout
