"""The files that a bag is stored in, compressed or not, whole or cut off."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import yaml
import zstandard
from rosbags import rosbag1, rosbag2

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.shortage import lacks_memory
from selftalk_ros.sources.bags.scans import Scan, scan_mcap, scan_ros1, scan_sqlite
from selftalk_ros.sources.messages import Channel, Record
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

Sampler: TypeAlias = Callable[[Record], bool]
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
        path.open("rb").close()  # Whatever a reader raises later is then not for want of rights.
        self.path = path
        self.counts: Counter[Channel] = Counter()
        self.times: list[int] = []
        """Of the first and the last message, if there are any."""
        self.damage: str | None = None
        self._storage = _storage(path) or STORAGES[".mcap"]
        self._indexed, self._warned = True, False

    def survey(self, kinds: Collection[str], sample: Sampler) -> None:
        """Counts the messages, and shows `sample` the first ones of these types."""
        with self._unpacked() as path:
            with self._noting_damage(), self._storage.reader(path) as reader:
                self.times = [reader.start_time, reader.end_time] if reader.message_count else []
                for connection in (each for each in reader.connections if each.msgcount):
                    self.counts[channel := _channel(connection)] += connection.msgcount
                    for record in _by_index(reader, [channel]) if channel.kind in kinds else ():
                        if not sample(record):
                            break
            if self.damage:
                self.damage, self._indexed, self.counts, self.times = None, False, Counter(), []
                with self._noting_damage():
                    self._survey_scan(path, kinds, sample)

    def records(self, channels: Collection[Channel]) -> Scan:
        if not channels:
            return
        with self._unpacked() as path, self._noting_damage():
            if self._indexed:
                with self._storage.reader(path) as reader:
                    yield from _by_index(reader, channels)
            else:
                with closing(self._storage.scan(path)) as scan:
                    yield from (record for record in scan if record.channel in channels)

    def warn_of_damage(self, warn: Warn) -> None:
        if self.damage and not self._warned:
            self._warned = True
            warn(f"{self.damage} Meanwhile, only what is whole is read.")

    def _survey_scan(self, path: Path, kinds: Collection[str], sample: Sampler) -> None:
        sampled: set[Channel] = set()
        for record in self._storage.scan(path):
            self.counts[record.channel] += 1
            self.times = [min([record.time_ns, *self.times]), max([record.time_ns, *self.times])]
            if record.kind in kinds and record.channel not in sampled and not sample(record):
                sampled.add(record.channel)

    @contextmanager
    def _noting_damage(self, unpacking: bool = False) -> Iterator[None]:
        """What goes wrong in a reader is damage, unless the computer is to blame."""
        try:
            yield
        except SourceError:
            raise
        except Exception as error:  # From rosbags, mcap, SQLite, three decompressors and struct.
            if lacks_memory(error):
                raise SourceError(f"Memory ran out while reading {self.path}.") from error
            unwritable = unpacking and isinstance(error, OSError | sqlite3.OperationalError)
            if unwritable or "disk is full" in str(error):  # SQLite sorts in temporary files.
                raise SourceError(
                    f"{self.path} cannot be unpacked into the temporary folder "
                    f"{tempfile.tempdir or 'that TMPDIR names'}: "
                    f"{getattr(error, 'strerror', None) or error}. "
                    "Make room there, or set TMPDIR to another folder."
                ) from error
            reason = str(error).rstrip(".") or "it ends too soon"
            self.damage = (
                f"The bag {self.path} is cut off or damaged ({reason}). Try {self._storage.remedy}."
            )

    @contextmanager
    def _unpacked(self) -> Iterator[Path]:
        """The file itself, or a temporary copy where it cannot be read in place."""
        path, log = self.path, self.path.with_name(f"{self.path.name}-wal")
        with ExitStack() as stack:
            if (compressed := path.suffix in ZSTD) or (log.is_file() and log.stat().st_size):
                with self._noting_damage(unpacking=True):
                    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="selftalk-"))
                    path = Path(folder, path.stem if compressed else path.name)
                    if compressed:
                        with self.path.open("rb") as packed, path.open("wb") as unpacked:
                            zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
                    else:
                        _apply_log(self.path, log, path)
            yield path


def _apply_log(database: Path, log: Path, copy: Path) -> None:
    """A killed recorder leaves its last messages in SQLite's write-ahead log."""
    shutil.copyfile(database, copy)
    shutil.copyfile(log, copy.with_name(log.name))
    with closing(sqlite3.connect(copy)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _by_index(reader: Any, channels: Collection[Channel]) -> Scan:
    known = {each.id: _channel(each) for each in reader.connections}
    wanted = [each for each in reader.connections if known[each.id] in channels]
    for connection, time_ns, data in reader.messages(wanted):
        yield Record(known[connection.id], time_ns, data)


def _channel(connection: Any) -> Channel:
    encoding = getattr(connection.ext, "serialization_format", "ros1")
    return Channel(connection.topic, connection.msgtype, encoding, connection.msgdef.data)
