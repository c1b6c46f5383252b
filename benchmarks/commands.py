"""Times each command as a user runs it, from its start, on a small input and on a large one.

The pictures are twelve from the folders IMAGES, and the questions are DAQUAR's test split's. The
recording, a video or a bag, also fills the journal that the other commands and MCP then read.

\b
    scripts/run python -m benchmarks.commands ROBOT_FRAMES/ PHOTOGRAPHS/ --daquar DAQUAR \\
        --recording walk.mcap
"""

from __future__ import annotations

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks import measuring
from benchmarks.measuring import Spread
from training.command import markdown_table, run
from training.data.load import read_samples
from training.data.samples import draw

SAID = ("What do you see?", "What color is it?", "What is on the left?", "Is there a dog?")
TOOLS = {
    "look": {},
    "recall": {"question": "What did you see?"},
    "timeline": {},
    "watch": {"condition": "someone comes in"},
}
# `wait4` would give the peak of this process, where that is the greater.
MEASURED = """
import atexit, os, pathlib, runpy, sys
reporter, status = int(sys.argv.pop(1)), pathlib.Path("/proc/self/status")
atexit.register(lambda: os.write(reporter, status.read_bytes()))
runpy.run_module("selftalk_ros.cli", run_name="__main__")
"""
EXISTING = click.Path(exists=True, path_type=Path)


class Timing(NamedTuple):
    """In seconds from the start, but for `lines` and `gigabytes`."""

    first_line: float
    end: float
    processor: float
    lines: int
    gigabytes: float


def timed(*arguments: object, typed: str = "", replies: int = 0) -> Timing:
    """With `replies`, it is a server, whose stdin stays open until it has given so many."""
    report, reporter = os.pipe()
    command = [sys.executable, "-c", MEASURED, str(reporter), *map(str, arguments)]
    command += [] if replies else ["--jsonl"]
    began = time.monotonic()
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, pass_fds=[reporter]) as process:
        os.close(reporter)
        assert process.stdin and process.stdout
        process.stdin.write(typed.encode())
        process.stdin.flush()
        moments = [time.monotonic() - began for _ in islice(process.stdout, replies)]
        process.stdin.close()
        moments += [time.monotonic() - began for _ in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"selftalk {arguments[0]} failed.")
    end, processor = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    with open(report) as file:
        peak = measuring.peak_in(file.read())
    return Timing(min(moments, default=end), end, processor, len(moments), peak)


def agent(tool: str, arguments: dict[str, str]) -> str:
    """What an MCP client sends to call one tool. It gets two replies."""
    client = {"name": "benchmark", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)


def write_questions(daquar: Path, count: int, file: Path) -> Path:
    groups = draw(read_samples(daquar, "test", None), count, seed=0)
    rows = [(image.resolve(), each.question) for image in groups for each in groups[image]]
    with file.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([("image", "question"), *rows[:count]])
    return file


def timings(
    pictures: Sequence[Path], table: Path | None, recording: Path | None, journal: Path
) -> Iterator[tuple[str, list[Timing]]]:
    first = pictures[0]
    yield "talk, a picture", [timed("talk", each) for each in pictures]
    yield "talk --watch, a picture", [timed("talk", first, "--watch", "the door is open")]
    yield "look, a picture", [timed("look", first)]
    yield f"look, {len(pictures)} pictures", [timed("look", *pictures)]
    yield "ask", [timed("ask", first, SAID[2])]
    yield "chat", [timed("chat", first, typed="\n".join(SAID))]
    if table:
        yield "ask --batch", [timed("ask", "--batch", table)]
    if recording:
        yield f"talk, {recording.name}", [timed("talk", recording, "--journal", journal)]
        yield "recall", [timed("recall", "--journal", journal, "What did you see?")]
        for name in ("objects", "timeline"):
            yield name, [timed(name, "--journal", journal)]
        for tool, arguments in TOOLS.items():
            call = agent(tool, arguments)
            yield f"mcp, {tool}", [timed("mcp", "--journal", journal, typed=call, replies=2)]


@click.command(help=__doc__)
@measuring.images_argument
@measuring.avx2_option
@click.option("--daquar", type=EXISTING, help="Its folder, for `ask --batch`.")
@click.option("--questions", type=click.IntRange(1), default=300, help="Rows of that table.")
@click.option("--recording", type=EXISTING, help="A video or a bag.")
def main(
    images: Sequence[Path], daquar: Path | None, questions: int, recording: Path | None
) -> None:
    rows = [["median (least to most)", "first line, s", "end, s", "CPU, s", "lines", "memory, GB"]]
    with TemporaryDirectory() as name:
        table = daquar and write_questions(daquar, questions, Path(name, "questions.csv"))
        journal = Path(name, "journal")
        for job, runs in timings(measuring.pictures(images), table, recording, journal):
            spreads = (str(Spread.of(each)) for each in zip(*runs, strict=True))
            rows.append([job, *(each if runs[1:] else each.split()[0] for each in spreads)])
    click.echo(f"{measuring.limited_processor()}\n\n{markdown_table(rows)}")


if __name__ == "__main__":
    run(main)
