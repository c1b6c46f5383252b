"""Runs the llama-server that scripts/llama builds, on loopback."""

from __future__ import annotations

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.weights import HubWeights

WEIGHTS = HubWeights(
    "HuggingFaceTB/SmolVLM-500M-Instruct", "753c1752602b5e739af7a7fa6947a635051897a3"
)
"""What the tests of a model server run."""
PROGRAM = "build/bin/llama-server"
MODEL, PROJECTOR = "smolvlm-q8_0.gguf", "mmproj-smolvlm-q8_0.gguf"
ASKER = "asker-q8_0.gguf", "mmproj-asker-256-q8_0.gguf"
ASKER_AS_PUBLISHED = ASKER[0], "mmproj-asker-512-q8_0.gguf"
LOADING_SECONDS = 120
BEYOND_AVX2 = re.compile("AVX512|AVX_VNNI|AMX")


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    start_up: float
    instructions: list[str]
    """The CPU's features that it was built for, as it reports them."""


def folder() -> Path:
    return Path(os.environ.get("SELFTALK_LLAMA") or Path(sys.prefix, "llama"))


def is_set_up() -> bool:
    return all((folder() / name).exists() for name in (PROGRAM, MODEL, PROJECTOR))


def check(avx2_only: bool) -> list[str]:
    """The instructions that it uses. They are fixed when it is built."""
    if not is_set_up():
        raise SelfTalkError(
            f"There is no llama.cpp in {folder()}. Run scripts/llama, "
            "or leave it out with --only ours --only stock."
        )
    with serving(1) as server:
        used = server.instructions
    if avx2_only and ("AVX2" not in used or any(map(BEYOND_AVX2.match, used))):
        build = folder() / "build"
        options = " ".join(f"-DGGML_{name}=ON" for name in ("AVX", "AVX2", "FMA", "F16C", "BMI2"))
        raise SelfTalkError(
            f"llama.cpp uses {', '.join(used)}. Build it for plain AVX2:\n"
            f"cmake {build} -DGGML_NATIVE=OFF {options} && cmake --build {build} -t llama-server"
        )
    return used


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return int(spare.getsockname()[1])


@contextmanager
def serving(
    threads: int, port: int = 0, key: str = "", models: tuple[str, str] = (MODEL, PROJECTOR)
) -> Iterator[Server]:
    """One slot, whose prompt cache keeps the picture from one request to the next."""
    port = port or free_port()
    options = {
        "--model": folder() / models[0],
        "--mmproj": folder() / models[1],
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": threads,
        "--parallel": 1,
        "--verbosity": 4,  # at which it names its instructions
        "--ctx-size": 1024,
        "--cache-ram": 0,  # earlier pictures never come back, and would count as its memory
        **({"--api-key": key} if key else {}),
    }
    command: list[str | Path] = [folder() / PROGRAM, "--cache-prompt", "--offline"]
    command += [str(word) for option in options.items() for word in option]
    began = time.monotonic()
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            ready = _becomes_ready(process, f"http://127.0.0.1:{port}/health")
            start_up, said = time.monotonic() - began, Path(log.name).read_text(errors="replace")
            if not ready:
                raise SelfTalkError(f"llama-server did not start:\n{said[-2000:]}")
            instructions = re.findall(
                r"(\w+) = 1 \|", said.partition("CPU :")[2].partition("\n")[0]
            )
            yield Server(f"http://127.0.0.1:{port}/v1", process.pid, start_up, instructions)
        finally:
            process.kill()


def _becomes_ready(process: subprocess.Popen[bytes], health: str) -> bool:
    deadline = time.monotonic() + LOADING_SECONDS
    with httpx2.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                if client.get(health).is_success:
                    return True
            time.sleep(0.02)
    return False
