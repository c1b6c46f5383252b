"""Chooses where the models run, and in what precision."""

import ctypes
import os
import sys
from pathlib import Path

import torch

from selftalk_ros.core.errors import ModelError, Warn

PCI_DEVICES = Path("/sys/bus/pci/devices")
NVIDIA, DISPLAY = "0x10de", "0x03"  # a PCI vendor, and the head of a PCI class
JETSON = Path("/etc/nv_tegra_release")
BUILDS = {12: "cu126", 13: "cu130"}  # of torch, by the newest CUDA that a driver runs


def choose_device(wanted: str, warn: Warn) -> torch.device:
    """`auto`, `cpu` or `cuda`. CUDA counts only once a real operation has worked on it."""
    if wanted == "cpu" or (wanted == "auto" and not (torch.cuda.is_available() or _has_gpu())):
        return torch.device("cpu")
    fault = cuda_fault()
    if fault is None:
        return torch.device("cuda")
    if wanted == "cuda":
        raise ModelError(f"CUDA cannot be used: {fault} Or choose the device cpu.")
    warn(f"Using the CPU, because CUDA cannot be used: {fault} Or choose the device cpu.")
    return torch.device("cpu")


def cuda_fault() -> str | None:
    """Why CUDA does not work, with the fix, or None if it does."""
    if not torch.cuda.is_available():
        return _why_unavailable()
    try:
        ones = torch.ones(8, 8, dtype=torch.float16, device="cuda")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        reason = str(error).partition("\n")[0]
        return (
            f"a trial operation failed ({reason}). "
            "Install a torch that was built for this GPU; on a Jetson, the one for its JetPack."
        )
    return None


def driver_cuda() -> int | None:
    """The newest major version of CUDA that NVIDIA's driver runs, if there is a driver."""
    version = ctypes.c_int()
    try:
        failed = ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return None
    return None if failed else version.value // 1000


def _has_gpu() -> bool:
    """Whether there is an NVIDIA GPU, whatever torch finds, that the user has not hidden."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    # Under WSL the GPU is on no PCI bus, and Windows supplies the driver.
    built_in = JETSON.is_file() or (Path("/dev/dxg").exists() and driver_cuda() is not None)
    return built_in or any(
        (card / "vendor").read_text().strip() == NVIDIA
        and (card / "class").read_text().startswith(DISPLAY)
        for card in PCI_DEVICES.glob("*")
    )


def _why_unavailable() -> str:
    built, driver = torch.version.cuda, driver_cuda()
    this = f"torch {torch.__version__} is for {f'CUDA {built}' if built else 'the CPU only'}"
    if JETSON.is_file():
        return f"{this}, and finds no GPU. See docs/jetson.md."
    if driver is None:
        return "NVIDIA's driver is missing. Install it, or give a container `--gpus all`."
    if driver < min(BUILDS):
        return f"the driver runs only CUDA {driver}. Update it."
    if built and int(built.partition(".")[0]) <= driver:
        return f"torch {torch.__version__} finds no GPU. Check the driver with nvidia-smi."
    return (
        f"{this}, and the driver runs CUDA {driver}. In the clone, run `{sys.executable} -m pip "
        f"install uv` and `{sys.executable} -m uv pip install --reinstall-package torch "
        f"--reinstall-package torchvision --torch-backend {BUILDS[min(driver, max(BUILDS))]} "
        "-r requirements/torch.txt`."
    )


def precision(device: torch.device) -> torch.dtype:
    """Half precision on CUDA; bfloat16 on a CPU that multiplies it natively; else float32."""
    if device.type == "cuda":
        return torch.float16
    native = torch.cpu._is_avx512_bf16_supported() and not held_to_avx2()
    return torch.bfloat16 if native else torch.float32


def held_to_avx2() -> bool:
    """By oneDNN's own switch. torch still reports all that the CPU has."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() == "AVX2"
