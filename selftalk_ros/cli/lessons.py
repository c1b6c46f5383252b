"""`selftalk lessons`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from selftalk_ros.cli.journal import on_a_journal
from selftalk_ros.cli.output import echo, note
from selftalk_ros.core.errors import SelfTalkError


@click.command()
@click.option(
    "--delete",
    type=int,
    multiple=True,
    metavar="ID",
    help="Delete this lesson, also for a running node. May be repeated.",
)
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each lesson.")
@on_a_journal
def lessons(path: Path, delete: tuple[int, ...], jsonl: bool) -> None:
    """List what people have taught it, oldest first, or delete a lesson."""
    from selftalk_ros.language.phrasing import recollections
    from selftalk_ros.memory.journal.journal import Journal
    from selftalk_ros.memory.lessons import LessonTable, as_json

    journal = Journal(path)
    standing = LessonTable(journal.lessons()).standing
    if unknown := [each for each in delete if each not in standing]:
        raise SelfTalkError(f"There is no lesson {unknown[0]}. `selftalk lessons` lists them.")
    if not standing:
        note("Nothing has been taught.")
    for lesson in map(standing.__getitem__, dict.fromkeys(delete or standing)):
        if delete:
            journal.forget(lesson.id)
        line = f"{'Deleted ' * bool(delete)}{lesson.id}  {recollections.lesson(lesson)}"
        echo(json.dumps(as_json(lesson)) if jsonl else line)
