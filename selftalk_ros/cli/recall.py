"""`selftalk recall`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from selftalk_ros.cli.journal import on_a_journal
from selftalk_ros.cli.output import echo, note, read_store

if TYPE_CHECKING:
    from selftalk_ros.memory.recall.answers import Observation


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, 100),
    default=10,
    show_default=True,
    help="Most observations to list.",
)
@click.option("--map-name", default="", help="Give the coordinates of earlier runs in this map.")
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each observation.")
@on_a_journal
def recall(path: Path, text: tuple[str, ...], limit: int, map_name: str, jsonl: bool) -> None:
    """Ask the journal about the past: "where did you see my mug?"."""
    from selftalk_ros.language.understanding import load_parser
    from selftalk_ros.talk.conversation import Conversation

    store = read_store(path, map_name)
    found = Conversation(None, store, load_parser()).recall(" ".join(text), limit)
    (note if jsonl else echo)(found.message)
    for each in found.observations:
        echo(json.dumps(each.as_json()) if jsonl else _describe(each))


def _describe(observation: Observation) -> str:
    from selftalk_ros.language.phrasing.recollections import standpoint
    from selftalk_ros.memory.clock import date

    entry, said = observation.entry, observation.entry.exchange
    when = (date(entry.time_ns) or "")[:19].replace("T", " ") or "time unknown"
    # A camera's stamp is a date, and a recording's is the seconds into it.
    offset = f" at {said.stamp_ns / 1e9:.1f} s" if 0 < said.stamp_ns < 10**15 else ""
    return f"\n[{when}, {standpoint(entry.pose) or f'{said.source}{offset}'}]\n{said.utterance}"
