"""What the benchmarks share: pictures, options, gauges and the report's table."""

from __future__ import annotations

import json
import math
import os
import platform
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.threads import available_cores
from training.command import markdown_table

FORMAT = 1
PHOTOGRAPHS = ("coffee.png", "motorcycle_left.png", "chelsea.png", "astronaut.png")
WARM_UP = "rocket.jpg"
FROM_FOLDERS = 12  # pictures
AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
"""What holds torch and NumPy's BLAS to AVX2, if it is set before they load."""

images_argument = click.argument("images", nargs=-1, type=click.Path(exists=True, path_type=Path))
model_option = click.option("--model", default="default", help="The preset to measure.")
device_option = click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu")
threads_option = click.option("--threads", type=click.IntRange(1, 256), default=available_cores())
avx2_option = click.option(
    "--avx2",
    is_flag=True,
    expose_value=False,
    callback=lambda _, __, wanted: os.environ.update(AVX2_ONLY if wanted else {}),
    help="Hold the programs that are timed to plain AVX2.",
)
json_option = click.option(
    "--json",
    "json_file",
    type=click.File("w", encoding="utf-8", lazy=True),
    help="Also write the figures and every reading to this file.",
)


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    most: float

    @classmethod
    def of(cls, readings: Sequence[float]) -> Spread:
        return cls(statistics.median(readings), min(readings), max(readings))

    def __str__(self) -> str:
        return "{:g} ({:g} to {:g})".format(*(float(f"{each:.3g}") for each in astuple(self)))


def photograph(name: str) -> Path:
    """One of those that scikit-image ships."""
    try:
        return Path(str(files("skimage") / "data" / name))
    except ModuleNotFoundError as error:
        raise SelfTalkError(
            "The photographs come with scikit-image: pip install -r requirements/demo.txt"
        ) from error


def pictures(images: Sequence[Path]) -> list[Path]:
    """The files, and twelve pictures from the folders: as many from each, evenly spaced."""
    from selftalk_ros.sources.pictures import SUFFIXES  # benchmarks.gpu needs no OpenCV
    from selftalk_ros.sources.streams import files_in

    chosen = [path for path in images if not path.is_dir()]
    folders = [path for path in images if path.is_dir()]
    for folder in folders:
        if not (found := files_in(folder, SUFFIXES)):
            raise SelfTalkError(f"There are no pictures in {folder}.")
        share = min(len(found), math.ceil(FROM_FOLDERS / len(folders)))
        chosen += [found[(2 * n + 1) * len(found) // (2 * share)] for n in range(share)]
    return chosen or [photograph(name) for name in PHOTOGRAPHS]


@contextmanager
def busy_process() -> Iterator[None]:
    """Takes one core, as a robot's navigation does. It ends with this process."""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(1000))"
    with subprocess.Popen([sys.executable, "-c", spin]) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def plain_avx2() -> Iterator[None]:
    """Models that are loaded in here choose the precision and kernels of a plain AVX2 CPU."""
    import torch

    from selftalk_ros.models.fast import int8

    with (
        patch.object(torch.cpu, "_is_avx512_bf16_supported", lambda: False),
        patch.object(int8, "has_vnni", lambda: False),
    ):
        yield


def peak_gigabytes(pid: int) -> float:
    """The most that the process has had resident since it started, mapped files included."""
    return peak_in(Path(f"/proc/{pid}/status").read_text())


def peak_in(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e9


def processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else platform.machine()


def limited_processor() -> str:
    return processor() + ", AVX2 only" * (AVX2_ONLY.items() <= os.environ.items())


def table(columns: Mapping[str, Mapping[str, object]]) -> str:
    """Markdown, with a row for each measure that any column has."""
    measures = dict.fromkeys(measure for column in columns.values() for measure in column)
    rows = [["median (least to most)", *columns]]
    rows += [[name, *(str(each.get(name, "")) for each in columns.values())] for name in measures]
    return markdown_table(rows)


def write_json(file: Any, **contents: object) -> None:
    if file:
        document = {"format": FORMAT, "processor": processor(), **contents}
        print(json.dumps(document, indent=1, default=asdict), file=file)
