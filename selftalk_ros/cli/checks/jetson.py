"""On a Jetson, are its usual faults absent? docs/jetson.md has the remedies at length."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings

RELEASE = Path("/etc/nv_tegra_release")
GPU_MEMORY = Path("/dev/nvmap")
MEMORY = Path("/proc/meminfo")
LEAST_MEMORY = 3.0  # gigabytes; the GPU takes its share from the same
EARLIEST_YEAR = 2026
OWN_TORCH = "Install the torch and torchvision for this JetPack: docs/jetson.md."


def applies() -> bool:
    return RELEASE.is_file()


def check(settings: Settings) -> str:
    if not applies():
        return ""
    release = re.match(r"# R(\d+) \(release\), REVISION: ([\d.]+)", RELEASE.read_text())
    if release is None:
        raise SelfTalkError(f"{RELEASE} names no release of Jetson Linux.")
    linux = f"Jetson Linux {release[1]}.{release[2]}"
    if int(release[1]) < 36:
        raise SelfTalkError(f"{linux} is older than JetPack 6, which this package needs.")
    jetpack, cuda = (6, "12") if int(release[1]) < 38 else (7, "13")
    board = f"JetPack {jetpack} ({linux})"
    if faults := [*_torch_faults(cuda, settings), *_board_faults()]:
        raise SelfTalkError(" ".join([f"{board}.", *faults]))
    return board


def _torch_faults(cuda: str, settings: Settings) -> Iterator[str]:
    try:
        import torch
    except (ImportError, OSError) as error:
        library = re.search(r"(lib[\w.+-]+): cannot open", str(error))
        lacking = (
            f"torch needs {library[1]}, which JetPack lacks: docs/jetson.md." if library else ""
        )
        yield lacking or f"torch cannot be imported. {OWN_TORCH}"
        return
    built_for = torch.version.cuda
    if settings.device != "cpu" and (built_for or "").partition(".")[0] != cuda:
        target = f"CUDA {built_for}" if built_for else "the CPU only"
        yield f"torch {torch.__version__} is for {target}, not CUDA {cuda}. {OWN_TORCH}"
    elif settings.device != "cpu" and _lacks_orins_kernels(torch):
        yield f"Orin needs a torch for CUDA 13.2 or later, not {built_for}. {OWN_TORCH}"
    try:
        torch.zeros(1).numpy()
    except RuntimeError:
        yield "This torch was built for NumPy 1. Run `pip install numpy==1.26.4`."


def _lacks_orins_kernels(torch: Any) -> bool:
    """Before CUDA 13.2, Orin runs only what was compiled for it, and PyTorch's wheels were not."""
    orin = torch.cuda.is_available() and torch.cuda.get_device_capability() == (8, 7)
    early = torch.version.cuda in ("13.0", "13.1")
    return bool(orin and early and "sm_87" not in torch.cuda.get_arch_list())


def _board_faults() -> Iterator[str]:
    if GPU_MEMORY.exists() and not os.access(GPU_MEMORY, os.R_OK | os.W_OK):
        yield "You may not use the GPU. Run `sudo usermod -aG video,render $USER` and log in again."
    free = int(re.findall(r"MemAvailable:\s*(\d+)", MEMORY.read_text())[0]) / 1e6
    if free < LEAST_MEMORY:
        yield f"Only {free:.1f} GB of memory is free. Stop the desktop with `sudo init 3`."
    if time.gmtime().tm_year < EARLIEST_YEAR:
        yield "The clock is not set, so downloads fail and the journal's times are wrong."
