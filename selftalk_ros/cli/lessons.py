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
    from selftalk_ros.memory.entries import StoredLesson
    from selftalk_ros.memory.journal.journal import Journal

    journal = Journal(path)
    stored = {e.exchange.id: StoredLesson(e.lesson, e) for e in journal.lessons() if e.lesson}
    if unknown := [each for each in delete if each not in stored]:
        raise SelfTalkError(f"There is no lesson {unknown[0]}. `selftalk lessons` lists them.")
    if not stored:
        note("Nothing has been taught.")
    for lesson_id in dict.fromkeys(delete or stored):
        if delete:
            journal.forget(lesson_id)
        lesson = stored[lesson_id]
        line = f"{'Deleted ' * bool(delete)}{lesson.id}  {lesson.description}"
        echo(json.dumps(lesson.as_json()) if jsonl else line)
