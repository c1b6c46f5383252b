"""`selftalk journal`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from selftalk_ros.cli.output import echo, note, progress, read_store
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.memory.journal.location import journal_path


def journal_options(command: Callable[..., None]) -> Callable[..., None]:
    of_a_node = click.option("--namespace", help="Take the journal of the node in this namespace.")
    named = click.option(
        "--journal", metavar="FILE", help="The journal. By default, the node's own."
    )
    return named(of_a_node(command))


def choose_journal(journal: str | None, namespace: str | None) -> Path:
    if journal is not None and namespace is not None:
        raise click.UsageError("Give either --journal or --namespace.")
    path = journal_path("auto" if journal is None else journal, namespace or "/")
    if not path or not os.path.exists(path):
        raise SelfTalkError(
            f"There is no journal at {path or journal}. The node writes one, and so does "
            "`selftalk talk --journal FILE`. Name it with --journal or --namespace."
        )
    return path


def on_a_journal(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose a journal, and passes the command its path."""

    @journal_options
    @wraps(command)
    def choose(journal: str | None, namespace: str | None, **others: Any) -> None:
        command(choose_journal(journal, namespace), **others)

    return choose


@click.group()
def journal() -> None:
    """Export, trim or erase the journal."""


@journal.command()
@click.argument("folder", type=Path)
@on_a_journal
def export(path: Path, folder: Path) -> None:
    """Write the exchanges, the kept frames, the map and the corrections into a new FOLDER."""
    from selftalk_ros.memory.journal.export import export as write
    from selftalk_ros.memory.journal.journal import Journal

    source, store = Journal(path), read_store(path)
    objects = store.snapshot()
    entries = progress(source.entries(), source.count(), "exchange")
    exchanges, corrections = write(entries, objects, store.lessons(), folder)
    echo(f"{folder / 'objects.jsonl'}: {len(objects.listing())}")
    echo(f"{folder / 'events.jsonl'}: {len(objects.history())}")
    echo(f"{folder / 'exchanges.jsonl'}: {exchanges}")
    echo(f"{folder / 'corrections.csv'}: {corrections}")


@journal.command()
@click.option(
    "--megabytes",
    type=click.IntRange(1),
    required=True,
    help="The size to cut it down to.",
)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@on_a_journal
def trim(path: Path, megabytes: int, yes: bool) -> None:
    """Delete the oldest exchanges, until the journal is small enough. Lessons go last."""
    from selftalk_ros.memory.journal.journal import Journal

    source = Journal(path)
    count = source.count()
    if source.size > megabytes * 10**6:
        if not yes:
            question = f"Cut {path} from {source.size / 1e6:.1f} MB down to {megabytes} MB?"
            click.confirm(question, abort=True, err=True)
        source.trim(megabytes * 10**6)
    echo(f"Deleted {count - source.count()} of {count} exchanges: {source.size / 1e6:.1f} MB now.")


@journal.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@on_a_journal
def erase(path: Path, yes: bool) -> None:
    """Delete the journal, with its frames, its lessons, its map and any damaged copies."""
    from selftalk_ros.memory.journal import database
    from selftalk_ros.memory.journal.journal import Journal

    try:
        what = f"the {Journal(path).count()} exchanges in {path}"
    except database.DamageError:
        database.require_journal(path)
        what = f"the damaged journal {path}"
    copies = database.damaged_copies(path)
    if not yes:
        for copy in copies:
            note(f"This damaged copy will go too: {copy}")
        click.confirm(f"Erase {what}?", abort=True, err=True)
    database.erase(path)
    for each in (path, *copies):
        echo(f"Erased {each}.")
