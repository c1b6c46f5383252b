"""Command options, made from the settings' own declarations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from selftalk_ros.core.settings import SPECS, Value

_Command = TypeVar("_Command", bound=Callable[..., Any])

MODEL = ("model", "device", "threads", "cuda_graphs")
GEOMETRY = (
    "depth_topic",
    "depth_scale",
    "camera_info_topic",
    "map_frame",
    "map_name",
    "pose_topic",
)
VOICE = ("voice", "rate", "volume", "audio_device")
DEFAULTS: dict[str, Value] = {"speak": False}

jsonl = click.option("--jsonl", is_flag=True, help="Print one JSON object for each exchange.")

topic = click.option(
    "--topic", help="A bag's image topic. Needed only where it has several cameras."
)

journal = click.option(
    "--journal",
    metavar="FILE",
    default="none",
    help="Add the exchanges to this journal, for `selftalk recall`.",
)


def settings(*names: str) -> Callable[[_Command], _Command]:
    """Adds an option for each setting. `Settings` checks the values."""

    def decorate(command: _Command) -> _Command:
        for name in reversed(names):
            spec = SPECS[name]
            default = DEFAULTS.get(name, spec.default)
            command = click.option(
                f"--{name.replace('_', '-')}",
                type=type(default),
                is_flag=isinstance(default, bool),
                default=default,
                show_default=default != "",
                metavar="|".join(map(str, spec.choices)) or None,
                help=spec.description,
            )(command)
        return command

    return decorate
