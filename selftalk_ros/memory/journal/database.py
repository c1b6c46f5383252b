"""The journal's SQLite file, and what is done when it is not in order.

Each operation opens the file anew. So any thread or process may use it, and a file that was erased
or set aside is made again by the next write.
"""

from __future__ import annotations

import glob
import itertools
import os
import re
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from selftalk_ros.core.ids import new_id
from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.journal.migration import migrate
from selftalk_ros.memory.journal.schema import APPLICATION, VERSION, create
from selftalk_ros.memory.parameters import PARAMETERS

SUFFIXES = (".sqlite", ".sqlite3", ".db", ".journal")  # that a journal is likely to have

_SQLITE = b"SQLite format 3\0"
_OUR_TABLE = b"frames (picture TEXT PRIMARY KEY, jpeg BLOB)"
# SQLite's check words a page that it had no memory for as it does a page that is broken.
_PAGE_NOT_READ = re.compile(r"to get (the )?page|to read ptrmap|out of memory")

_copy: dict[object, sqlite3.Connection] = {}
"""The latest copy that was made for reading. It is in memory, so a full disk does not hinder it."""
_copy_lock = threading.Lock()


class DamageError(JournalError):
    """SQLite cannot make sense of the file."""


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """The journal as it is at one moment. A missing or empty file reads as an empty journal.

    One of an earlier format is left as it is, and a migrated copy of it is read.
    """
    with _explained(path, "read"), _as_it_is(path) as (database, version):
        if version == VERSION:
            yield database
            return
        with _copy_lock:
            if (name := (path, signature(path))) not in _copy:
                copy = sqlite3.connect(":memory:", check_same_thread=False)
                if version:
                    database.backup(copy)
                _upgrade(copy, version)
                _copy.clear()
                _copy[name] = copy
            yield _copy[name]


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, which also makes or migrates the file. It is on the disk when it ends."""
    with _explained(path, "written"):
        if not path.exists():
            make_private_folder(path.parent)
            path.touch(0o600)
        with closing(_connect(path)) as database:
            if not _version(database, path):
                path.chmod(0o600)
                database.execute("PRAGMA auto_vacuum = FULL")
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            _upgrade(database, _version(database, path))
            yield database
            database.execute("COMMIT")
    with _copy_lock:
        _copy.clear()


def scrub(path: Path) -> None:
    """Writes the file anew, if there is room: `secure_delete` misses copies of rows that moved."""
    with closing(_connect(path)) as database:
        for statement in ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
            with suppress(sqlite3.OperationalError, MemoryError):
                database.execute(statement)


def signature(path: Path) -> tuple[int, ...]:
    """It changes with every write. A missing or empty file has none."""
    with suppress(OSError):
        if (status := path.stat()).st_size:
            return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


def verify(path: Path) -> None:
    """Reads every page."""
    with _explained(path, "read"), _as_it_is(path) as (database, _):
        [complaint] = database.execute("PRAGMA quick_check(1)").fetchone()
        if complaint == "ok":
            return
        if not _PAGE_NOT_READ.search(complaint):
            raise sqlite3.DatabaseError("some of its pages are unreadable")
        for [table] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            deque(database.execute(f"SELECT * FROM {table}"), 0)  # this raises the true cause


def set_aside(path: Path) -> Path:
    """Renames a damaged journal, with SQLite's own file beside it, to a name that nothing has."""
    stem = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (stem if count == 1 else f"{stem}-{count}" for count in itertools.count(1))
    name = next(name for name in names if not os.path.lexists(name))
    with _explained(path, "set aside"):
        require_journal(path)
        path.rename(name)
        with suppress(FileNotFoundError):
            os.rename(f"{path}-journal", f"{name}-journal")
    return Path(name)


def damaged_copies(path: Path) -> list[Path]:
    """The files that `set_aside` has made of this journal."""
    stamp = f"{'[0-9]' * 8}-{'[0-9]' * 6}"
    return [Path(name) for name in sorted(glob.glob(f"{glob.escape(str(path))}.damaged-{stamp}*"))]


def erase(path: Path) -> None:
    """Deletes a journal, sound or damaged, and its damaged copies."""
    with _explained(path, "erased"):
        try:
            with _explained(path, "read"), _as_it_is(path):  # which keeps writers out meanwhile
                path.unlink(missing_ok=True)
        except DamageError:
            require_journal(path)
            path.unlink()
        for each in (Path(f"{path}-journal"), Path(f"{path}-runs"), *damaged_copies(path)):
            each.unlink(missing_ok=True)


def require_journal(path: Path) -> None:
    """Refuses an unreadable file that never was a journal.

    SQLite also takes a video for a damaged database, as in `--journal a.mp4 b.mp4`.
    """
    with _explained(path, "read"), path.open("rb") as file:
        start = file.read(2**16)
    if start.startswith(_SQLITE) and len(start) >= 72:
        ours = int.from_bytes(start[68:72], "big") == APPLICATION
    else:
        ours = path.suffix.lower() in SUFFIXES
    if not ours and _OUR_TABLE not in start:
        raise JournalError(f"{path} is not a journal. Name another file as journal.")


def make_private_folder(folder: Path) -> None:
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)


@contextmanager
def _as_it_is(path: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    """An open read of the file, and its format."""
    with closing(_connect(path) if path.exists() else sqlite3.connect(":memory:")) as database:
        database.execute("BEGIN")
        yield database, _version(database, path)


def _connect(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise JournalError(f"The journal must be a file, and {path} is not one.")
    # Also a reader may have to undo the half-made write of a process that was killed.
    address = f"{path.as_uri()}?mode=rw"
    database = sqlite3.connect(address, PARAMETERS.patience, isolation_level=None, uri=True)
    database.execute("PRAGMA temp_store = MEMORY")  # no word of the talk goes to /tmp
    return database


def _upgrade(database: sqlite3.Connection, version: int) -> None:
    if not version:
        create(database, identity=new_id())
    elif version < VERSION:
        migrate(database)


def _version(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION and (application or tables):
        raise JournalError(f"{path} is another program's database. Name another file as journal.")
    if version > VERSION:
        raise JournalError(
            f"{path} was written by a newer selftalk_ros (format {version}; this one has "
            f"{VERSION}) and is left as it is. Upgrade, or name another file as journal."
        )
    return int(version) if application else 0


@contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise JournalError(f"The journal {path} cannot be {verb}: out of memory.") from error
    except (sqlite3.Error, OSError) as error:
        if type(error) is sqlite3.DatabaseError:  # every other fault has a subclass
            raise DamageError(f"The journal {path} is damaged: {error}.") from error
        reason = error.strerror if isinstance(error, OSError) else error
        raise JournalError(f"The journal {path} cannot be {verb}: {reason}.") from error
