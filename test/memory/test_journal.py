"""The journal's file, in good times and bad."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import remembered
from remembered import ROOMY, answers, entry, noise

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.journal import database
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.journal.location import journal_path
from selftalk_ros.memory.journal.writer import JournalWriter


def test_entries_come_back_as_they_went_in_and_only_to_their_owner(journal):
    written = [
        entry("mug", "'; DROP TABLE entries; --", pose=Pose("map", (1.0, 2.0, 0.0), (0, 0, 0, 1))),
        entry("茶", jpeg=noise(1), lesson=Lesson("answer", "茶", replaces=(7,))),
    ]
    meaning = {
        "things": (Thing(3, "mug", np.float32(0.5), (0.0, 0.1, 0.2, 0.3), (1.0, 2.0, 3.0), "Bo"),),
        "cause": "moved",
        "origin": "scene",
        "query": Query("What is on the table?", "identity", "", "on", "table", ("table",)),
        "fact": Fact("table", "identity", "mug", 0.8, "sure", "scene"),
    }
    written[0] = replace(written[0], exchange=replace(written[0].exchange, **meaning))
    journal.add(written, ROOMY)
    assert list(journal.entries()) == written
    assert journal.find(written[1].exchange.id) == written[1]
    assert journal.find(2**64 - 1) is journal.find(-(10**30)) is None
    assert journal.path.stat().st_mode & 0o777 == 0o600
    assert journal.path.parent.stat().st_mode & 0o777 == 0o700


def test_a_file_name_that_is_not_text_does_not_jam_it(journal):
    odd = entry()
    journal.add([replace(odd, exchange=replace(odd.exchange, source="caf\udce9.jpg"))], ROOMY)
    assert next(journal.entries()).exchange.source == "caf?.jpg"


def test_each_namespace_and_simulation_has_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    namespaces = ("/", "/a", "/a/b", "/a_b", "/simulated", "/journal")
    paths = {journal_path("auto", each, sim) for each in namespaces for sim in (False, True)}
    assert len(paths) == 12
    assert all(path.is_relative_to(tmp_path) for path in paths)
    assert journal_path("None") is None


def test_it_stays_within_its_size_and_drops_talk_before_corrections(journal):
    journal.add([entry("kettle", lesson=Lesson("answer"), jpeg=noise(0)), entry("heirloom")], 10**6)
    for batch in range(12):
        journal.add([entry(f"{batch}-{number}") for number in range(600)], 10**6)
        assert journal.path.stat().st_size <= 10**6
    assert journal.path.stat().st_size > 0.95 * 10**6
    kept = answers(journal)
    assert (kept[0], kept[-1]) == ("kettle", "11-599")
    assert b"heirloom" not in journal.path.read_bytes()


def test_frames_are_shared_and_go_with_their_last_entry(journal):
    journal.add([entry(jpeg=noise(0)) for _ in range(50)], ROOMY)
    assert journal.path.stat().st_size < 4 * len(noise(0))
    journal.add([entry(str(number), jpeg=noise(number)) for number in range(1, 40)], 10**6)
    assert journal.path.stat().st_size <= 10**6
    assert [each.jpeg for each in journal.entries()][-10:] == [noise(n) for n in range(30, 40)]


def test_kill_9_in_the_middle_of_writing_loses_nothing_that_was_acknowledged(tmp_path):
    for count in (3, 8):
        journal = Journal(tmp_path / f"{count}.sqlite")
        command = [sys.executable, remembered.__file__, journal.path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            told = [writer.stdout.readline().strip() for _ in range(count)]
            while not os.path.exists(f"{journal.path}-journal"):
                assert writer.poll() is None
            writer.kill()
            told += writer.stdout.read().split()
        database.verify(journal.path)
        assert answers(journal)[: len(told)] == told


def test_a_lower_limit_deletes_nothing_that_was_stored_and_bounds_what_is_added(journal):
    journal.add([entry(f"old {number}") for number in range(1200)], ROOMY)
    stored, size, warnings = answers(journal), journal.size, []
    assert size > 200_000
    for start in range(2):
        writer = JournalWriter(journal, 100_000, warnings.append)
        writer.open()
        writer.write(*(entry(f"new {start}") for _ in range(600)))
        assert answers(journal)[:1200] == stored
        assert answers(journal)[-1] == f"new {start}"
        assert journal.size <= size + 100_000
    assert "selftalk journal trim --megabytes 0.1 --journal" in warnings[0]


def test_an_entry_that_comes_again_after_ctrl_c_is_written_once(journal):
    first, second = entry("first"), entry("second")
    journal.add([first], ROOMY)
    journal.add([first, second], ROOMY)
    assert answers(journal) == ["first", "second"]


SHORT_OF_MEMORY = """
import pathlib, sqlite3, sys
from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.journal.writer import JournalWriter
writer = JournalWriter(Journal(pathlib.Path(sys.argv[1])), 10**9, print)
limits = sqlite3.connect(":memory:")
for limit in range(900_000, 50_000, -50_000):
    limits.execute(f"PRAGMA hard_heap_limit = {limit}")
    try:
        writer.open()
    except JournalError as error:
        print(error)
"""


def test_a_sound_file_is_not_taken_for_damaged_when_memory_runs_out(journal):
    journal.add([entry(jpeg=noise(number)) for number in range(20)], ROOMY)
    command = [sys.executable, "-c", SHORT_OF_MEMORY, journal.path]
    told = subprocess.check_output(command, text=True)
    assert "out of memory" in told
    assert "is damaged" not in told
    assert list(journal.path.parent.iterdir()) == [journal.path]
    assert journal.count() == 20


DAMAGE = {
    "header": lambda data: b"\xff" * 100 + data[100:],
    "cut short": lambda data: data[: len(data) // 2],
    "a page": lambda data: data[:-20480] + b"\xff" * 8192 + data[-12288:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_set_aside_and_never_overwritten(journal, damage):
    warnings, damaged = [], []
    writer = JournalWriter(journal, ROOMY, warnings.append)
    for _ in range(2):
        journal.add([entry() for _ in range(2000)], ROOMY)
        damaged.append(DAMAGE[damage](journal.path.read_bytes()))
        journal.path.write_bytes(damaged[-1])
        writer.open()
    writer.write(entry("afresh"))
    assert answers(journal) == ["afresh"]
    copies = sorted(journal.path.parent.glob("*.damaged-*"))
    assert [copy.read_bytes() for copy in copies] == damaged
    assert str(copies[0]) in warnings[0]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_erased_with_its_damaged_copies(tmp_path, damage):
    journal = Journal(tmp_path / "diary")
    for _ in range(2):
        JournalWriter(journal, ROOMY, print).open()
        journal.add([entry() for _ in range(2000)], ROOMY)
        journal.path.write_bytes(DAMAGE[damage](journal.path.read_bytes()))
    assert len(database.damaged_copies(journal.path)) == 1
    database.erase(journal.path)
    assert list(tmp_path.iterdir()) == []


def test_damage_while_it_runs_loses_no_new_entry_and_a_reader_moves_nothing(journal):
    writer = JournalWriter(journal, ROOMY, lambda _: None)
    writer.write(entry("old"))
    journal.path.write_bytes(b"rubbish" * 1000)
    with pytest.raises(JournalError, match="is damaged"):
        journal.count()
    assert list(journal.path.parent.iterdir()) == [journal.path]
    writer.write(entry("new"))
    assert answers(journal) == ["new"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [("user_version = 4", "newer selftalk_ros"), ("application_id = 0", "another program's")],
)
def test_a_newer_journal_or_another_database_is_left_as_it_is(journal, change, reason):
    journal.add([entry()], ROOMY)
    with closing(sqlite3.connect(journal.path)) as connection:
        connection.execute(f"PRAGMA {change}")
    before, warnings = journal.path.read_bytes(), []
    writer = JournalWriter(journal, ROOMY, warnings.append)
    for refused in (writer.open, journal.count, lambda: database.erase(journal.path)):
        with pytest.raises(JournalError, match=reason):
            refused()
    writer.write(entry())
    writer.write(entry())
    assert len(warnings) == 1
    assert journal.path.read_bytes() == before
    assert list(journal.path.parent.iterdir()) == [journal.path]


def test_a_writer_goes_on_after_an_erasure(journal):
    writer = JournalWriter(journal, ROOMY, pytest.fail)
    writer.write(entry("secret"))
    database.erase(journal.path)
    assert journal.count() == 0
    writer.write(entry("new"))
    assert answers(journal) == ["new"]
