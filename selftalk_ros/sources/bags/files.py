"""The files that a bag is stored in, compressed or not, whole or cut off."""

from __future__ import annotations

import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple, TypeAlias

import yaml
import zstandard
from rosbags import rosbag1, rosbag2

from selftalk_ros.core.errors import Warn
from selftalk_ros.sources.bags.scans import Channel, Scan, scan_mcap, scan_ros1, scan_sqlite
from selftalk_ros.sources.faults import lacks_memory
from selftalk_ros.sources.streams import SourceError, files_in


class Storage(NamedTuple):
    reader: Callable[[Path], Any]
    scan: Callable[[Path], Scan]
    remedy: str


_ROS1 = Storage(rosbag1.Reader, scan_ros1, "`rosbag reindex` on a copy")
STORAGES = {
    ".bag": _ROS1,
    ".active": _ROS1,
    ".mcap": Storage(rosbag2.Reader, scan_mcap, "`mcap recover`"),
    ".db3": Storage(rosbag2.Reader, scan_sqlite, "the `.recover` command of sqlite3"),
}
ZSTD = (".zstd", ".zst")

Sample: TypeAlias = Callable[[Channel, int, bytes], bool]
"""Is shown a channel's first message, and says whether it wants the next one too."""


def bag_files(path: Path, warn: Warn) -> list[Path]:
    """What to read, in order; empty if this is no bag.

    Of metadata.yaml only the list of files is used. People edit it, and a killed recorder leaves
    none, while the files themselves say all the rest.
    """
    if not path.is_dir():
        return [path] if _storage(path) else []
    files = [
        file for file in files_in(path, (*STORAGES, *ZSTD)) if _storage(file) not in (None, _ROS1)
    ]
    # A recorder that was killed while it compressed a file leaves both.
    files = [file for file in files if not (file.suffix in ZSTD and file.with_suffix("") in files)]
    try:
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        listed = [path / Path(name).name for name in names]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return files
    if not (present := [file for file in listed if file in files]):
        return files
    if missing := [file.name for file in listed if file not in files]:
        warn(f"The bag {path} lacks {', '.join(missing)}. Reading the rest.")
    return present


def _storage(path: Path) -> Storage | None:
    return STORAGES.get((path.with_suffix("") if path.suffix in ZSTD else path).suffix.lower())


class BagFile:
    """Read by its index if that is sound, and otherwise from its start to where it is damaged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.counts: Counter[Channel] = Counter()
        self.times: list[int] = []
        """Of the first and the last message, if there are any."""
        self.damage: str | None = None
        self._storage = _storage(path) or STORAGES[".mcap"]
        self._indexed = True

    def survey(self, kinds: Collection[str], sample: Sample) -> None:
        """Counts the messages, and shows `sample` the first ones of these types."""
        with self._unpacked() as path:
            with self._noting_damage():
                self._survey_index(path, kinds, sample)
            if self.damage:
                self.damage, self._indexed, self.counts, self.times = None, False, Counter(), []
                with self._noting_damage():
                    self._survey_scan(path, kinds, sample)

    def messages(self, channels: Collection[Channel]) -> Scan:
        if not channels:
            return
        with self._unpacked() as path, self._noting_damage():
            if self._indexed:
                with self._storage.reader(path) as reader:
                    known = {each.id: _channel(each) for each in reader.connections}
                    wanted = [each for each in reader.connections if known[each.id] in channels]
                    for connection, time_ns, data in reader.messages(wanted):
                        yield known[connection.id], time_ns, data
            else:
                with closing(self._storage.scan(path)) as scan:
                    yield from (message for message in scan if message[0] in channels)

    def _survey_index(self, path: Path, kinds: Collection[str], sample: Sample) -> None:
        with self._storage.reader(path) as reader:
            if reader.message_count:
                self.times = [reader.start_time, reader.end_time]
            for connection in reader.connections:
                if not connection.msgcount:
                    continue
                channel = _channel(connection)
                self.counts[channel] += connection.msgcount
                if channel.kind in kinds:
                    for _, time_ns, data in reader.messages([connection]):
                        if not sample(channel, time_ns, data):
                            break

    def _survey_scan(self, path: Path, kinds: Collection[str], sample: Sample) -> None:
        sampled: set[Channel] = set()
        for channel, time_ns, data in self._storage.scan(path):
            self.counts[channel] += 1
            self.times = [min([time_ns, *self.times]), max([time_ns, *self.times])]
            wanted = channel.kind in kinds and channel not in sampled
            if wanted and not sample(channel, time_ns, data):
                sampled.add(channel)

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        """What goes wrong in a reader is damage, unless the computer is to blame."""
        try:
            yield
        except SourceError:
            raise
        except Exception as error:  # From rosbags, mcap, SQLite, three decompressors and struct.
            cause = error.__cause__ or error
            if lacks_memory(error):
                raise SourceError(f"Memory ran out while reading {self.path}.") from error
            if isinstance(cause, PermissionError):
                raise SourceError(f"{self.path} cannot be read: {cause.strerror}.") from error
            if "disk is full" in str(error):  # SQLite sorts in temporary files.
                raise self._no_room(str(error)) from error
            reason = str(error).rstrip(".") or "it ends too soon"
            self.damage = (
                f"The bag {self.path} is cut off or damaged ({reason}). Try {self._storage.remedy}."
            )

    @contextmanager
    def _unpacked(self) -> Iterator[Path]:
        """The file itself, or a temporary copy where it cannot be read in place."""
        log = self.path.with_name(f"{self.path.name}-wal")
        compressed = self.path.suffix in ZSTD
        if not compressed and not (log.is_file() and log.stat().st_size):
            yield self.path
            return
        with ExitStack() as stack:
            try:
                packed = stack.enter_context(self.path.open("rb"))
            except OSError as error:
                raise SourceError(f"{self.path} cannot be read: {error.strerror}.") from error
            try:
                folder = stack.enter_context(TemporaryDirectory(prefix="selftalk-"))
                copy = Path(folder, self.path.stem if compressed else self.path.name)
                if compressed:
                    with copy.open("wb") as unpacked:
                        zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
                else:
                    _apply_log(self.path, log, copy)
            except (OSError, sqlite3.OperationalError) as error:
                raise self._no_room(getattr(error, "strerror", None) or str(error)) from error
            except (zstandard.ZstdError, MemoryError) as error:
                # Otherwise the copy is cut off, which its reader will say.
                if lacks_memory(error):
                    raise SourceError(f"Memory ran out while unpacking {self.path}.") from error
            yield copy

    def _no_room(self, reason: str) -> SourceError:
        try:
            folder = f"the temporary folder {gettempdir()}"
        except OSError:
            folder = "any temporary folder"
        return SourceError(
            f"{self.path} cannot be unpacked into {folder}: {reason}. "
            "Make room there, or set TMPDIR to another folder."
        )


def _apply_log(database: Path, log: Path, copy: Path) -> None:
    """A killed recorder leaves its last messages in SQLite's write-ahead log."""
    shutil.copyfile(database, copy)
    shutil.copyfile(log, copy.with_name(log.name))
    with closing(sqlite3.connect(copy)) as connection:
        try:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError:  # The disk's fault.
            raise
        except sqlite3.DatabaseError:  # Damage, which the copy's reader will name.
            pass


def _channel(connection: Any) -> Channel:
    encoding = getattr(connection.ext, "serialization_format", "ros1")
    return Channel(connection.topic, connection.msgtype, encoding, connection.msgdef.data)
