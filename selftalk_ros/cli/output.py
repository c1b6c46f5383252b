"""Exchanges go to stdout and the voice; everything else goes to stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

import click
from tqdm import tqdm

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal.location import journal_path

if TYPE_CHECKING:
    from selftalk_ros.audio.speaker import Speaker
    from selftalk_ros.core.exchange import Exchange
    from selftalk_ros.memory.store import MemoryStore

_T = TypeVar("_T")


def note(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def echo(line: str, stdout: TextIO | None = None) -> None:
    """Prints a result. A closed pipe is left to click, which ends the command quietly."""
    try:
        with tqdm.external_write_mode(file=sys.stderr):
            click.echo(line, file=stdout)
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try again at its exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (stdout or sys.stdout).fileno())
        raise SelfTalkError(f"The output cannot be written: {error.strerror}.") from error


def progress(items: Iterable[_T], total: int | None, unit: str) -> Iterator[_T]:
    """Shows a bar, where stderr is a terminal and there is more than one item."""
    yield from tqdm(items, total=total, unit=unit, leave=False, disable=total == 1 or None)


@dataclass
class Output:
    stdout: TextIO
    jsonl: bool
    speaker: Speaker | None
    _view: int = 0

    def heading(self, exchange: Exchange, timed: bool) -> None:
        """Names the picture, above its first exchange."""
        if not self.jsonl and exchange.view != self._view:
            when = f" at {exchange.stamp_ns / 1e9:.1f} s" if timed else ""
            gap = "\n" if self._view else ""
            echo(f"{gap}[{click.format_filename(exchange.source)}{when}]", self.stdout)
            self._view = exchange.view

    def show(self, exchange: Exchange, **more: object) -> None:
        """`more` are further keys for its JSON."""
        line = json.dumps(exchange.as_json() | more) if self.jsonl else exchange.utterance
        echo(line, self.stdout)

    def tell(self, exchange: Exchange, **more: object) -> None:
        """Shows the exchange, and returns when it has been spoken."""
        self.show(exchange, **more)
        if self.speaker:
            self.speaker.say(exchange.utterance)
            self.speaker.wait()


@contextmanager
def open_output(settings: Settings, jsonl: bool) -> Iterator[Output]:
    """While it is open, whatever a library prints lands on stderr."""
    from selftalk_ros.audio.piper import prefetch_voice
    from selftalk_ros.audio.speaker import Speaker

    stdout = sys.stdout
    with closing(Speaker(settings, warn)) as speaker, redirect_stdout(sys.stderr):
        prefetch_voice(settings)
        if settings.speak:
            speaker.warm_up()
        yield Output(stdout, jsonl, speaker if settings.speak else None)


def read_store(path: Path, map_name: str = "") -> MemoryStore:
    """The journal as it is now, which a node may be writing."""
    from selftalk_ros.memory.store import MemoryStore

    return MemoryStore(path, Settings(map_name=map_name), warn, read_only=True)


@contextmanager
def open_store(settings: Settings) -> Iterator[MemoryStore]:
    """Refuses a journal that cannot be written. A later fault warns, and a loss ends in failure."""
    from selftalk_ros.memory.store import MemoryStore

    store = MemoryStore(journal_path(settings.journal), settings, warn, strict=True)
    try:
        yield store
    except BaseException:  # Ctrl-C too
        if lost := store.close():
            note(f"Error: {lost}")
        raise
    if lost := store.close():
        raise SelfTalkError(lost)
