"""What scripts/demo runs: the installed node, something to see, and a printer of the talk."""

from __future__ import annotations

import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from selftalk_ros.cli import options
from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.settings import SPECS, Settings
from selftalk_ros.demo.stages import FlatStage, PhotographStage, Stage
from selftalk_ros.msg import QuestionAnswer
from selftalk_ros.ros.programs import companion, started
from selftalk_ros.ros.running import running


class Printer:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._subject = ""

    def __call__(self, exchange: Any) -> None:
        if (subject := self._stage.subject(exchange.header)) != self._subject:
            self._subject = subject
            click.secho(f"\n[{subject}]", dim=True)
        click.echo(f"{self._stage.seconds:4.0f} s  {exchange.utterance}")


def _free_port() -> int:
    """The usual one if it is free, so that a page left open finds a restarted demo."""
    usual = int(SPECS["web_port"].default)
    for port in range(usual, usual + 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return 0


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    help="End after this many seconds of watching. Loading the models does not count.",
)
@click.option("--gazebo", is_flag=True, help="Patrol a simulated flat. Installs Gazebo, 3 GB.")
@click.option("--window", is_flag=True, help="With --gazebo, open Gazebo's own window too.")
@options.settings("model", "device", "max_age", "listen", "microphone", "name")
@click.option("--speak/--no-speak", default=True, help=SPECS["speak"].description)
def main(seconds: float | None, gazebo: bool, window: bool, **settings: Any) -> None:
    """Runs the real node on a camera that pans across photographs, and prints its talk.

    Before the second, a cup comes and goes. It serves the live page, and keeps a journal of its own
    that ends with it.
    """
    if window and not gazebo:
        raise click.UsageError("--window needs --gazebo.")
    try:
        Settings(**settings)
    except SettingError as error:
        raise click.UsageError(str(error)) from error
    with ExitStack() as stack:
        node, spin = stack.enter_context(running("selftalk_demo", arguments=[]))
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="selftalk-")))
        stage = FlatStage(node, scratch, window) if gazebo else PhotographStage(node)
        node.create_subscription(QuestionAnswer, "/selftalk/qa", Printer(stage), 50)
        settings |= {"journal": str(scratch / "journal.db"), "web": True, "web_port": _free_port()}
        commands = {
            **stage.commands,
            "the node": companion(settings | stage.settings, f"image:={stage.topic}"),
        }
        click.echo(f"Starting {', '.join(commands)}. Loading the models.", err=True)
        programs = {name: stack.enter_context(started(it)) for name, it in commands.items()}
        while seconds is None or stage.seconds < seconds:
            ended = [name for name, program in programs.items() if program.poll() is not None]
            if not spin(0.1):
                break
            for name in ended:
                click.echo(f"The demo is over, because {name} ended.", err=True)
                sys.exit(1 if programs[name].returncode else 0)


if __name__ == "__main__":
    main(prog_name="scripts/demo")
