"""`selftalk objects`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from selftalk_ros.cli.journal import on_a_journal
from selftalk_ros.cli.output import echo, note, read_store


@click.command()
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each thing.")
@on_a_journal
def objects(path: Path, jsonl: bool) -> None:
    """List the things that the robot remembers, the latest seen first."""
    from selftalk_ros.language.phrasing.recollections import ago, where
    from selftalk_ros.memory.clock import age

    snapshot = read_store(path).snapshot().as_left()
    if not snapshot.things:
        note(f"{path} holds no things yet.")
    for thing in snapshot.things:
        if jsonl:
            echo(json.dumps(snapshot.as_json(thing)))
            continue
        parts = [where(snapshot.whereabouts(thing)), f"seen {ago(age(thing.last.time_ns))}"]
        if (position := snapshot.position(thing)) and (space := thing.last.space):
            parts.append(
                f"at ({', '.join(f'{each:.2f}' for each in position)}) in {space.frame_id}"
            )
        title = f"{thing.name} ({thing.label})" if thing.name else thing.label
        echo(f"{title}{'' if thing.present else ' [gone]'}: {', '.join(filter(None, parts))}")
