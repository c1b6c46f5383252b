import os
import re
import subprocess
import sys
from contextlib import nullcontext

import pytest
import torch
from commands import ROOT, invoke, run
from model_server import completion, serving
from sound import alsa_recorder, audible_seconds, samples

from selftalk_ros.cli.checks import device, interpreter, jetson, report, ros, speech, weights
from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.device import choose_device


def test_without_torch_it_names_the_interpreter_and_makes_the_other_checks(tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('libcudnn.so.9: cannot open')")
    alone = {"PYTHONPATH": str(tmp_path), "AMENT_PREFIX_PATH": ""}
    done = run("doctor", "--voice=nobody", env=os.environ | alone)
    lines = done.stdout.splitlines()
    assert done.returncode == 1 and not done.stderr and len(lines) == 5
    assert f"{sys.executable} cannot use" in lines[0] and "torch (libcudnn" in lines[0]
    assert "-m pip install" in lines[0] and "'torch>=" in lines[0]
    assert lines[4].startswith("ok")


@pytest.fixture
def cuda_without_kernels(monkeypatch):
    def fail(*args, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)


def test_cuda_that_fails_its_first_kernel(cuda_without_kernels):
    warned = []
    assert choose_device("auto", warned.append).type == "cpu"
    assert len(warned) == 1 and "no kernel image" in warned[0]
    with pytest.raises(ModelError, match=r"no kernel image.*JetPack"):
        choose_device("cuda", pytest.fail)
    with pytest.raises(SelfTalkError, match=r"no kernel image.*JetPack"):
        device.check(Settings())
    assert device.check(Settings(device="cpu")).startswith("CPU")


@pytest.fixture
def unused_gpu(tmp_path, monkeypatch):
    """An NVIDIA card on the bus, which torch does not find."""
    (card := tmp_path / "0000:01:00.0").mkdir()
    (card / "vendor").write_text("0x10de\n")
    (card / "class").write_text("0x030000\n")
    monkeypatch.setattr("selftalk_ros.models.device.PCI_DEVICES", tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return card


@pytest.mark.parametrize(
    ("built", "driver", "fix"),
    [
        ("13.0", 12, "for CUDA 13.0, and the driver runs CUDA 12.*--torch-backend cu126"),
        (None, 13, "for the CPU only.*--torch-backend cu130"),
        ("13.0", 11, "only CUDA 11. Update it"),
        ("13.0", None, "driver is missing"),
        ("12.6", 13, "nvidia-smi"),
    ],
)
def test_a_gpu_that_goes_unused_is_a_fault(unused_gpu, monkeypatch, built, driver, fix):
    monkeypatch.setattr(torch.version, "cuda", built)
    monkeypatch.setattr("selftalk_ros.models.device.driver_cuda", lambda: driver)
    warned = []
    assert choose_device("auto", warned.append).type == "cpu" and len(warned) == 1
    with pytest.raises(SelfTalkError, match=fix):
        device.check(Settings())


def test_no_warning_where_the_gpu_is_unwanted_or_another_makers(unused_gpu, monkeypatch):
    assert choose_device("cpu", pytest.fail).type == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert choose_device("auto", pytest.fail).type == "cpu"
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    (unused_gpu / "vendor").write_text("0x8086\n")
    assert choose_device("auto", pytest.fail).type == "cpu"


def test_after_a_plain_colcon_build_it_says_what_is_missing(tmp_path):
    def selftalk(verb):
        """The installed command, on a Python that has only its standard library."""
        command = [sys.executable, "-S", tmp_path / "selftalk", verb]
        env = {"PYTHONPATH": str(ROOT), "PATH": os.defpath}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    [module] = re.findall(r"selftalk (\S+) bin", (ROOT / "CMakeLists.txt").read_text())
    template = (ROOT / "cmake/command.in").read_text()
    (tmp_path / "selftalk").write_text(template.replace("@module@", module))
    doctor, talk = selftalk("doctor"), selftalk("talk")
    assert doctor.returncode == talk.returncode == 1
    assert "click (missing)" in doctor.stdout and "torch (missing)" in doctor.stdout
    assert "selftalk doctor" in talk.stderr and "Traceback" not in doctor.stderr + talk.stderr


def test_missing_weights_say_to_download(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(SelfTalkError, match="selftalk download --model default"):
        weights.check(Settings())


def test_a_server_is_tried_if_the_model_names_one(monkeypatch):
    monkeypatch.setattr(report, "CHECKS", ("server",))
    assert invoke("doctor").stdout == invoke("doctor", "--model=nonesuch").stdout == ""
    with serving() as server:
        sound = invoke("doctor", "--model", server.url)
        assert sound.exit_code == 0 and f"ok     server       {server.url} answered" in sound.stdout
        assert len(server.requests) == 1
        server.script = lambda request: completion("")
        assert "only empty answers" in invoke("doctor", "--model", server.url).stdout
        server.script = lambda request: request.send(401, {})
        locked = invoke("doctor", "--model", server.url)
    assert locked.exit_code == 1 and "Put its key in SELFTALK_API_KEY" in locked.stdout


def test_download_leaves_the_weights_ready():
    assert invoke("download").exit_code == 0
    assert "needs no download" in weights.check(Settings())


@pytest.mark.parametrize("aloud", [False, True])
def test_the_speech_check_is_silent_unless_asked(tmp_path, monkeypatch, aloud):
    recording = alsa_recorder(tmp_path, monkeypatch)
    assert "Played" in speech.check(Settings(speak=aloud))
    assert (audible_seconds(samples(recording)) > 0) == aloud


def test_the_nodes_own_interpreter_is_tried(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    with pytest.raises(SelfTalkError, match="No sourced workspace"):
        ros.check(Settings())

    python, node = tmp_path / "other python", tmp_path / ros.NODE
    node.parent.mkdir(parents=True)
    template = (ROOT / "cmake/command.in").read_text()
    node.write_text(template.replace("@Python3_EXECUTABLE@", str(python)))
    with pytest.raises(SelfTalkError, match="is gone"):
        ros.check(Settings())

    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    assert str(python) in ros.check(Settings())

    monkeypatch.setenv("ROS_DISTRO", "humble")
    for module, fix in [
        ("torch", "colcon build"),
        ("vision_msgs", "apt install ros-humble-vision-msgs"),
        ("tf2_msgs", "apt install ros-humble-tf2-msgs"),
    ]:
        hiding = node.with_name(f"{module}.py")
        hiding.write_text(f'raise ModuleNotFoundError("No module named {module!r}")')
        with pytest.raises(SelfTalkError, match=rf"other python.*named '{module}'.*{fix}"):
            ros.check(Settings())
        hiding.unlink()


@pytest.fixture
def board(tmp_path, monkeypatch):
    """The files of a healthy Orin, and a torch that claims its CUDA."""
    for name in ("RELEASE", "GPU_MEMORY", "MEMORY"):
        monkeypatch.setattr(jetson, name, tmp_path / name)
    jetson.RELEASE.write_text("# R36 (release), REVISION: 4.3, GCID: 1, BOARD: generic\n# KERNEL\n")
    jetson.MEMORY.write_text("MemTotal:  7802000 kB\nMemAvailable:  5600000 kB\n")
    monkeypatch.setattr(torch.version, "cuda", "12.6")
    monkeypatch.setattr(jetson, "EARLIEST_YEAR", 2000)


def test_a_jetson_gets_a_line_of_its_own(board, monkeypatch):
    monkeypatch.setattr(report, "CHECKS", ("jetson",))
    assert invoke("doctor").stdout == "ok     jetson       JetPack 6 (Jetson Linux 36.4.3)\n"
    jetson.RELEASE.unlink()
    assert invoke("doctor").stdout == ""


@pytest.mark.parametrize(
    ("release", "cuda", "words"),
    [
        (36, None, "for the CPU only, not CUDA 12"),
        (38, "12.6", r"JetPack 7 .* for CUDA 12.6, not CUDA 13"),
        (35, "11.4", "older than JetPack 6"),
    ],
)
def test_a_torch_for_another_machine(board, monkeypatch, release, cuda, words):
    jetson.RELEASE.write_text(f"# R{release} (release), REVISION: 2.1, GCID: 1")
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(SelfTalkError, match=words):
        jetson.check(Settings())


@pytest.mark.parametrize(
    ("capability", "cuda", "kernels", "works"),
    [
        ((8, 7), "13.0", ["sm_80", "sm_110"], False),
        ((8, 7), "13.0", ["sm_87"], True),
        ((8, 7), "13.2", ["sm_80", "sm_110"], True),
        ((11, 0), "13.0", ["sm_80", "sm_110"], True),
    ],
)
def test_orin_on_jetpack_7_needs_a_later_cuda_than_thor(
    board, monkeypatch, capability, cuda, kernels, works
):
    jetson.RELEASE.write_text("# R39 (release), REVISION: 2.0, GCID: 1")
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: kernels)
    with nullcontext() if works else pytest.raises(SelfTalkError, match=r"CUDA 13\.2 or later"):
        assert "JetPack 7" in jetson.check(Settings())


def test_a_library_that_jetpack_lacks_is_named_and_pip_is_not_advised(board, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('libcudss.so.0: cannot open shared')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torch")
    monkeypatch.setattr(interpreter, "LIBRARIES", {"torch": "torch"})
    with pytest.raises(SelfTalkError, match=r"torch needs libcudss\.so\.0"):
        jetson.check(Settings())
    with pytest.raises(SelfTalkError, match=r"shared\)\. Install the torch .* this JetPack"):
        interpreter.check(Settings())


@pytest.mark.parametrize(
    ("library", "version"), [("torch", "2.5.0a0+872d972e41.nv24.08"), ("jinja2", "3.0.3")]
)
def test_a_library_that_is_too_old(monkeypatch, library, version):
    assert "torch" in interpreter.check(Settings())
    real = interpreter.metadata.version
    monkeypatch.setattr(
        interpreter.metadata, "version", lambda name: version if name == library else real(name)
    )
    with pytest.raises(SelfTalkError, match=rf"{library} \(.* is not >=.*pip install"):
        interpreter.check(Settings())


def test_every_fault_of_the_board_is_listed(board, monkeypatch):
    def no_numpy(_):
        raise RuntimeError("Numpy is not available")

    jetson.GPU_MEMORY.touch()
    jetson.MEMORY.write_text("MemAvailable:  900000 kB\n")
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(torch.Tensor, "numpy", no_numpy)
    monkeypatch.setattr(jetson, "EARLIEST_YEAR", 9999)
    with pytest.raises(SelfTalkError, match=r"numpy==1.26.4.*usermod.*0.9 GB.*clock is not set"):
        jetson.check(Settings())
