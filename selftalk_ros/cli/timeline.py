"""`selftalk timeline`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from selftalk_ros.cli.journal import on_a_journal
from selftalk_ros.cli.output import echo, note, warn
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import validate_text


@click.command()
@click.argument("period", nargs=-1)
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each happening.")
@on_a_journal
def timeline(path: Path, period: tuple[str, ...], jsonl: bool) -> None:
    """List what has happened, in order. A PERIOD is such as "today" or "the last two hours"."""
    from selftalk_ros.language import periods
    from selftalk_ros.memory.clock import span
    from selftalk_ros.memory.store import MemoryStore

    words = " ".join(period)
    during = words and periods.find(validate_text(words, "period"))
    if words and not during:
        raise SelfTalkError(
            f'{words!r} is no period. Try "today", "yesterday evening" or "the last two hours".'
        )
    snapshot = MemoryStore(path, Settings(), warn, read_only=True).snapshot()
    if not (happenings := snapshot.during(span(during)).history()):
        note(f"{path} holds no happenings {during or 'yet'}.")
    for each in happenings:
        when = str(each["time"] or "time unknown")[:19].replace("T", " ")
        echo(json.dumps(each) if jsonl else f"{when:19}  {each['text']}")
