"""Times the live page's requests to the installed node, with an empty memory and a large one.

Each is timed while the robot thinks about a new picture, as that is when they are slowest. The
first `/tell` waits for the answerer to look at the picture, and the second finds that done. Run
it like benchmarks.node, in a network namespace.
"""

from __future__ import annotations

import socket
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import httpx2
import rclpy
from rclpy.signals import SignalHandlerOptions

from benchmarks import measuring, node, recall
from benchmarks.measuring import Spread
from selftalk_ros.memory.journal.journal import Journal
from training.command import run

REQUESTS = {
    "/": "",
    "/state": "",
    "/camera.jpg": "",
    "/things": "",
    "/timeline": "",
    "/watches": "",
    "/recall": "where did you see my cup?",
    "/tell": "what color is the wall?",
    "/tell again": "what is the floor made of?",
    "/watch": "someone comes in",
}
RESUMING = 0.3  # seconds after a reply, by which the robot is thinking again


def write_journal(path: Path, things: int, exchanges: int) -> None:
    journal = Journal(path)
    journal.add(recall.exchanges(exchanges), 10**12, recall.map_rows(things))


def milliseconds(client: httpx2.Client, route: str) -> float:
    began, text, route = time.perf_counter(), REQUESTS[route], route.split()[0]
    (client.post(route, json={"text": text}) if text else client.get(route)).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def visit(journal: Path, pictures: Sequence[Path]) -> dict[str, Spread]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"web": True, "web_port": port, "speak": False, "min_gap": 0.0}
    settings |= {"journal": str(journal), "map_name": recall.MAP}
    readings: dict[str, list[float]] = {route: [] for route in REQUESTS}
    with (
        node.running(settings) as companion,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
        ThreadPoolExecutor(1) as browser,
    ):
        camera = node.Camera(companion, node.SIZES["640x480"])
        camera.show(measuring.photograph(measuring.WARM_UP), "warm-up")
        for number, picture in enumerate(pictures):
            camera.begin(picture, f"picture{number}")
            for route, times in readings.items():
                camera.wait(bool, RESUMING * (route == "/tell again"))
                request = browser.submit(milliseconds, client, route)
                camera.wait(request.done, node.PATIENCE)
                times.append(request.result())
        camera.node.destroy_node()
    return {f"{route}, ms": Spread.of(times) for route, times in readings.items()}


@click.command(help=__doc__)
@measuring.images_argument
@measuring.avx2_option
@click.option("--exchanges", type=click.IntRange(1), default=100_000)
@click.option("--things", type=click.IntRange(1), default=10_000)
def main(images: Sequence[Path], exchanges: int, things: int) -> None:
    pictures = measuring.pictures(images)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with tempfile.TemporaryDirectory() as folder:
        write_journal(large := Path(folder, "large"), things, exchanges)
        journals = {"empty": Path(folder, "empty"), f"{things} things": large}
        figures = {name: visit(journal, pictures) for name, journal in journals.items()}
    rclpy.shutdown()
    click.echo(
        f"{measuring.limited_processor()}; images: {len(pictures)}\n\n{measuring.table(figures)}"
    )


if __name__ == "__main__":
    run(main)
