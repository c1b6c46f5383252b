"""Bags that are compressed, edited, or left by a recorder that was killed."""

import errno
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import zstandard
from bags import FORMATS, write_bag
from rosbags import rosbag1, rosbag2

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.sources.opening import open_source

REMEDIES = {"ros1": "reindex", "sqlite3": "sqlite3", "mcap": "mcap recover"}


def stored(folder, format, frames=3, side=8):
    """The one file of a new bag."""
    bag = write_bag(folder, format, {"/rgb": "bgr8"}, frames, side)
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.suffix != ".yaml")


def read(path):
    warned = []
    return len(list(open_source(str(path), None, warned.append).frames())), warned


def compress(file):
    packed = file.with_name(f"{file.name}.zstd")
    packed.write_bytes(zstandard.compress(file.read_bytes()))
    file.unlink()
    return packed


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_bag_gives_what_is_whole_with_one_warning(tmp_path, format):
    file = stored(tmp_path, format, 20, 256)
    os.truncate(file, int(file.stat().st_size * 0.7))
    count, [warning] = read(file)
    assert 10 <= count <= 14 and "cut off" in warning and REMEDIES[format] in warning
    os.truncate(file, 200)
    with pytest.raises(SelfTalkError, match=f"cut off or damaged .*{REMEDIES[format]}"):
        read(file)


def test_a_split_bag_whose_last_part_is_empty_or_missing(tmp_path):
    file = stored(tmp_path, "mcap")
    metadata = file.with_name("metadata.yaml")
    metadata.write_text(
        f"rosbag2_bagfile_information:\n  relative_file_paths: [{file.name}, z.mcap]"
    )
    shutil.copy(file, file.with_name("not listed.mcap"))
    count, [warning] = read(file.parent)
    assert count == 3 and "lacks z.mcap" in warning
    file.with_name("z.mcap").touch()
    count, [warning] = read(file.parent)
    assert count == 3 and "z.mcap is cut off" in warning


@pytest.mark.parametrize("text", ["", "a: [", "\ufeffrosbag2_bagfile_information:\r\n  x: 1", "\0"])
def test_metadata_is_not_needed_however_it_was_edited(tmp_path, text):
    file = stored(tmp_path, "mcap")
    file.with_name("metadata.yaml").write_text(text)
    assert read(file.parent) == (3, [])


def test_a_database_with_edited_qos_and_an_odd_name(tmp_path):
    file = stored(tmp_path, "sqlite3")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE topics SET offered_qos_profiles = '- history: ['")
    assert read(file.rename(tmp_path / "run #2, 50%?.db3")) == (3, [])


def test_messages_that_are_still_in_sqlites_log(tmp_path):
    file, killed = stored(tmp_path, "sqlite3"), tmp_path / "killed"
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 1000000000, data FROM messages"
        )
        shutil.copytree(file.parent, killed)
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert read(killed) == (6, [])
    assert before == {path: path.read_bytes() for path in killed.iterdir()}


@pytest.mark.parametrize("format", ["sqlite3", "mcap"])
def test_a_compressed_file_alone_or_in_its_folder(tmp_path, format):
    packed = compress(stored(tmp_path, format))
    assert read(packed) == read(packed.parent) == (3, [])


def test_compressed_messages_with_no_metadata(tmp_path):
    file = stored(tmp_path, "sqlite3")
    with closing(sqlite3.connect(file)) as database, database:
        database.create_function("pack", 1, zstandard.compress)
        database.execute("UPDATE messages SET data = pack(data)")
    assert read(file) == (3, [])


def test_a_full_temporary_folder_is_blamed(tmp_path, monkeypatch):
    packed, scratch, opened = compress(stored(tmp_path, "mcap")), tmp_path / "scratch", Path.open
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def full(path, *arguments):
        return opened(Path("/dev/full") if scratch in path.parents else path, *arguments)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(SelfTalkError, match=r"temporary folder .*scratch: No space left.*TMPDIR"):
        read(packed)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory")])
def test_a_lack_of_memory_is_not_called_damage(tmp_path, monkeypatch, format, error):
    def fail(*_):
        raise error

    file = stored(tmp_path, format)
    for module in (rosbag1, rosbag2):
        monkeypatch.setattr(module.Reader, "messages", fail)
    with pytest.raises(SelfTalkError, match=r"^Memory ran out"):
        read(file)
