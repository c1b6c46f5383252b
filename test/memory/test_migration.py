"""Journals of formats 1 and 2 open whole."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from commands import invoke, records
from old_journals import format_1, format_2
from remembered import ROOMY, answers, entry, exported, noise

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Query
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.journal import database
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.store import MemoryStore
from training.data.own import read_csv

KILLED_AT_A_STATEMENT = """
import itertools, os, pathlib, shutil, signal, sqlite3, sys
from selftalk_ros.memory.journal import database

def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that a half-made change reaches the file
    connection.set_trace_callback(lambda _: next(left) or os.kill(os.getpid(), signal.SIGKILL))
    return connection

with database.reading(pathlib.Path(sys.argv[1])):  # loads the parser once for all
    pass
sqlite3.connect = connect
for statements in itertools.count(0, 3):
    path = pathlib.Path(shutil.copy(sys.argv[1], f"{sys.argv[1]}.{statements}.killed"))
    left = itertools.count(statements, -1)
    if not os.fork():
        with database.writing(path):
            pass
        os._exit(0)
    print(status := os.wait()[1])
    sys.stdout.flush()
    if not status:
        break
"""


@pytest.fixture
def first(tmp_path):
    return Journal(format_1(tmp_path / "first.sqlite"))


@pytest.fixture
def second(tmp_path):
    return Journal(format_2(tmp_path / "second.sqlite"))


@pytest.fixture(params=["first", "second"])
def old(request):
    return request.getfixturevalue(request.param)


def pragma(path, name):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]


def opened(journal, **settings):
    return MemoryStore(journal.path, Settings(**settings), pytest.fail)


def ask(store, text):
    return store.recall(load_parser().query(text))


def contents(journal):
    return list(journal.entries()), journal.map_rows(), journal.state()


def test_reading_leaves_it_as_it_is_and_writing_migrates_it_to_the_same(old):
    before, read = old.path.read_bytes(), contents(old)
    store = opened(old)
    assert (list(store.recent), store.close()) == (read[0], None)
    assert invoke("chat", "--journal", old.path).exit_code == 0
    assert old.path.read_bytes() == before
    old.add([], ROOMY)
    assert (contents(old), pragma(old.path, "user_version")) == (read, 3)


def test_kill_9_at_any_point_of_the_migration_leaves_a_whole_journal(old):
    read = contents(old)
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, old.path]
    statuses = list(map(int, subprocess.check_output(command).split()))
    assert len(statuses) > 15
    assert set(statuses[:-1]) == {signal.SIGKILL}
    assert list(old.path.parent.glob("*.killed-journal"))
    for path in old.path.parent.glob("*.killed"):
        assert contents(Journal(path)) == read
        Journal(path).add([], ROOMY)
        assert contents(Journal(path)) == read
        assert (pragma(path, "user_version"), pragma(path, "integrity_check")) == (3, "ok")


def test_a_journal_that_the_migration_takes_past_its_limit_loses_nothing(old):
    before = answers(old)
    old.add([entry("new")], old.size)
    assert answers(old) == [*before, "new"]


def test_what_format_1_talked_of_and_was_taught_is_in_the_map_and_the_lessons(first):
    store = opened(first)
    assert store.recent[0].pose == Pose("map", (1, 2, 0), (0, 0, 0, 1))
    assert [each.jpeg for each in store.recent[:3]] == [None, noise(0), noise(0)]
    assert [each.value for each in store.lessons()] == ["kettle", "vase", "never mind"]
    assert store.lessons().replaced == {11}
    assert sorted(each["label"] for each in store.snapshot().listing()) == ["cat", "sofa"]
    assert ask(store, "where was the cat").fact.value == "on the sofa"
    assert ask(store, "what color was the sofa").message == "Tan."
    for noun, found in {"kettle": 1, "vase": 1, "mug": 0, "never mind": 0}.items():
        assert len(store.recall(Query("", "location", noun)).observations) == found


@pytest.mark.parametrize(("map_name", "frames"), [("flat", [None, "map"]), ("", [None, None])])
def test_format_1_s_poses_in_a_map_are_recalled_once_that_has_a_name(first, map_name, frames):
    found = ask(opened(first, map_name=map_name), "where was the sofa").observations
    assert [each.entry.pose and each.entry.pose.frame_id for each in found] == frames


def test_of_format_2_s_lessons_only_what_was_understood_is_left(second):
    store = opened(second)
    assert store.muted
    assert [each["name"] for each in store.snapshot().listing()] == ["Ann's altar"]
    assert "your keys are in your bag" in ask(store, "where were my keys").message
    assert "the mug that was on the table" in ask(store, "has anything changed").message.lower()
    second.add([], ROOMY)
    assert not any(word in second.path.read_bytes() for word in (b"sick", b"dear"))


@pytest.mark.parametrize(
    ("journal", "lesson", "word", "left"),
    [("first", 12, b"kettle", 5), ("second", 11, b"altar", 3), ("second", 13, b" bag", 3)],
)
def test_an_old_lesson_is_deleted_with_the_replies_that_quoted_it(
    request, journal, lesson, word, left
):
    old = request.getfixturevalue(journal)
    assert invoke("lessons", "--delete", lesson, "--journal", old.path).exit_code == 0
    assert (old.count(), word in old.path.read_bytes()) == (left, False)


@pytest.mark.parametrize(
    ("name", "exchanges", "corrections", "lessons"), [("v1", 118, 6, 6), ("v2", 47, 2, 5)]
)
def test_the_journals_that_the_releases_wrote_open_whole(
    data, tmp_path, name, exchanges, corrections, lessons
):
    journal = Journal(shutil.copyfile(data / f"journals/{name}.sqlite", tmp_path / "journal"))
    with closing(sqlite3.connect(journal.path)) as connection:
        stored = connection.execute(
            "SELECT id, utterance, time_ns, pose IS NOT NULL, jpeg, replaced FROM entries "
            "LEFT JOIN frames USING (picture) ORDER BY number"
        ).fetchall()
    journal.add([], ROOMY)
    database.verify(journal.path)
    store = opened(journal, map_name="office")
    replaced = store.lessons().replaced
    assert stored == [
        (said.id, said.utterance, each.time_ns, bool(each.pose), each.jpeg, said.id in replaced)
        for each in journal.entries()
        if (said := each.exchange)
    ]
    assert exported(store, tmp_path / "out") == (exchanges, corrections)
    assert len(read_csv(tmp_path / "out/corrections.csv")) == corrections
    assert len(store.lessons()) == lessons
    sofas = ask(store, "where did you see the sofa")
    if name == "v1":
        assert len(sofas.observations) == 8
        assert sum(bool(each.entry.pose) for each in sofas.observations) >= 3
        return
    things = records((tmp_path / "out/objects.jsonl").read_text())
    assert (len(things), sum(bool(each["position"]) for each in things)) == (23, 20)
    assert '"mustard yellow"' in json.dumps([e for e in things if e["name"] == "chesterfield"])
    assert len(store.snapshot().history()) == 2
    assert sofas.observations[0].position == (1.622, 0.798, -0.952)
