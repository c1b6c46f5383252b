"""`selftalk timeline`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from selftalk_ros.cli.journal import on_a_journal
from selftalk_ros.cli.output import echo, note, read_store


@click.command()
@click.argument("period", nargs=-1)
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each happening.")
@on_a_journal
def timeline(path: Path, period: tuple[str, ...], jsonl: bool) -> None:
    """List what has happened, in order. A PERIOD is such as "today" or "the last two hours"."""
    from selftalk_ros.memory.clock import span_named

    words = " ".join(period)
    during = span_named(words)
    snapshot = read_store(path).snapshot()
    if not (happenings := snapshot.during(during).history()):
        note(f"{path} holds no happenings {words or 'yet'}.")
    for each in happenings:
        when = str(each["time"] or "time unknown")[:19].replace("T", " ")
        echo(json.dumps(each) if jsonl else f"{when:19}  {each['text']}")
