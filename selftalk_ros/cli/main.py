"""The `selftalk` command. Verbs import NumPy, OpenCV and torch only when they run, so `--help` is
quick and `doctor` works where those are broken."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

import click

from selftalk_ros.cli.ask import ask
from selftalk_ros.cli.chat import chat
from selftalk_ros.cli.doctor import doctor
from selftalk_ros.cli.download import download
from selftalk_ros.cli.journal import journal
from selftalk_ros.cli.lessons import lessons
from selftalk_ros.cli.look import look
from selftalk_ros.cli.mcp import mcp
from selftalk_ros.cli.objects import objects
from selftalk_ros.cli.recall import recall
from selftalk_ros.cli.signals import ending_on_signals
from selftalk_ros.cli.talk import talk
from selftalk_ros.cli.timeline import timeline
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.shortage import shortage


class _Verbs(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SelfTalkError as error:
            raise click.ClickException(shortage(error) or str(error)) from error
        except ImportError as error:
            raise click.ClickException(
                shortage(error)
                or f"{sys.executable} cannot import a library ({error}). "
                "Run `selftalk doctor` for the fix."
            ) from error


@click.group(
    cls=_Verbs,
    commands=[
        *(talk, look, ask, chat, recall, objects, timeline, lessons, journal),
        *(mcp, download, doctor),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
def selftalk() -> None:
    """A robot's self-talk about pictures, videos, bags and cameras. Needs no ROS."""


def main() -> None:
    # We word these faults ourselves.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    with ending_on_signals():
        selftalk(prog_name="selftalk")
