"""Journals of format 1 open whole."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from remembered import ROOMY, entry, noise

from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Lesson
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal import database
from selftalk_ros.memory.journal.export import export
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.store import MemoryStore
from training.data.own import read_csv

FORMAT_1 = """
PRAGMA auto_vacuum = FULL;
PRAGMA application_id = 1397507668;
PRAGMA user_version = 1;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY,
    source TEXT, stamp_ns INTEGER, id INTEGER, view INTEGER, follows INTEGER,
    question TEXT, answer TEXT, confidence REAL, certainty TEXT, utterance TEXT,
    time_ns INTEGER, run INTEGER, pose TEXT, corrected INTEGER, replaced INTEGER,
    missing TEXT, instead TEXT, picture TEXT
);
CREATE TABLE frames (picture TEXT PRIMARY KEY, jpeg BLOB);
CREATE TABLE things (thing INTEGER PRIMARY KEY, name TEXT UNIQUE, vector BLOB);
CREATE TABLE sightings (thing INTEGER, number INTEGER, PRIMARY KEY (thing, number)) WITHOUT ROWID;
CREATE INDEX by_view ON entries (view);
CREATE INDEX by_picture ON entries (picture) WHERE picture IS NOT NULL;
CREATE INDEX unexplained ON things (name) WHERE vector IS NULL;
CREATE INDEX by_entry ON sightings (number);
CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
    DELETE FROM sightings WHERE number = old.number;
    DELETE FROM frames WHERE picture = old.picture
        AND NOT EXISTS (SELECT 1 FROM entries WHERE picture = old.picture);
END;
CREATE TRIGGER sighting_gone AFTER DELETE ON sightings BEGIN
    DELETE FROM things WHERE thing = old.thing
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE thing = old.thing);
END;
INSERT INTO entries VALUES
    (1, 'eye', 5, 11, 9, 0, 'What is this?', 'mug', 0.6, 'sure', 'What is this? A mug.',
     1700000000000000000, 1,
     '{"frame_id": "map", "position": [1, 2, 0], "orientation": [0, 0, 0, 1]}',
     0, 1, '', '', NULL),
    (2, 'eye', 5, 12, 9, 11, 'What is this?', 'kettle', 1, 'sure', 'Oh, a kettle. Thank you.',
     1700000000000000000, 1, NULL, 1, 0, '', '', 'frame'),
    (3, 'eye', 5, 13, 9, 0, 'What color is the cup?', '', NULL, 'absent', 'Oh, a vase, not a cup.',
     1700000000000000000, 1, NULL, 1, 0, 'cup', 'vase', 'frame');
INSERT INTO things (name) VALUES ('kettle'), ('vase');
INSERT INTO sightings VALUES (1, 2), (2, 3);
"""

KILLED_AT_A_STATEMENT = """
import itertools, os, pathlib, shutil, signal, sqlite3, sys
from selftalk_ros.memory.journal import database

def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that a half-made change reaches the file
    connection.set_trace_callback(lambda _: next(left) or os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect = connect
for statements in itertools.count():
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
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as connection, connection:
        connection.executescript(FORMAT_1)
        connection.execute("INSERT INTO frames VALUES ('frame', ?)", [noise(0)])
    return Journal(tmp_path / "old.sqlite")


def pragma(path, name):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]


def test_reading_leaves_it_as_it_is_and_writing_migrates_it(old):
    before, entries = old.path.read_bytes(), list(old.entries())
    assert entries[0].pose == Pose("map", (1, 2, 0), (0, 0, 0, 1))
    assert [each.jpeg for each in entries] == [None, noise(0), noise(0)]
    for read_only in (True, False):
        store = MemoryStore(old.path, Settings(), pytest.fail, read_only=read_only)
        assert list(store.recent) == list(old.entries()) == entries
        lessons = [Lesson("answer", "kettle"), Lesson("absence", "vase", "cup")]
        assert [each.lesson for each in store.lessons()] == lessons
        assert [each[2].exchange.id for each in old.sightings(["kettle", "vase"], 1)] == [12, 13]
        assert (old.path.read_bytes() == before) == read_only
    old.add([new := entry()], ROOMY)
    assert (list(old.entries()), pragma(old.path, "user_version")) == ([*entries, new], 2)


def test_kill_9_at_any_point_of_the_migration_leaves_a_whole_journal(old):
    entries = list(old.entries())
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, old.path]
    statuses = list(map(int, subprocess.check_output(command).split()))
    assert len(statuses) > 15
    assert set(statuses[:-1]) == {signal.SIGKILL}
    assert list(old.path.parent.glob("*.killed-journal"))
    for path in old.path.parent.glob("*.killed"):
        assert list(Journal(path).entries()) == entries
        Journal(path).add([], ROOMY)
        assert list(Journal(path).entries()) == entries
        assert (pragma(path, "user_version"), pragma(path, "integrity_check")) == (2, "ok")


def test_a_journal_that_the_first_release_wrote_opens_whole(data, tmp_path):
    path = tmp_path / "v1.sqlite"
    shutil.copyfile(data / "journals/v1.sqlite", path)
    with closing(sqlite3.connect(path)) as connection:
        stored = connection.execute(
            "SELECT id, utterance, pose IS NOT NULL, jpeg FROM entries "
            "LEFT JOIN frames USING (picture) ORDER BY number"
        ).fetchall()
    store = MemoryStore(path, Settings(), pytest.fail)
    entries = list(store.journal.entries())
    assert [(e.exchange.id, e.exchange.utterance, bool(e.pose), e.jpeg) for e in entries] == stored
    assert export(entries, store.objects, tmp_path / "out") == (118, 6)
    assert len(read_csv(tmp_path / "out/corrections.csv")) == 6
    [misread] = [each for each in store.lessons() if each.lesson.value == "never mind"]
    assert "never mind" in store.journal.things()[0]
    store.forget(misread.id)
    assert len(store.lessons()) == 5
    assert "never mind" not in store.journal.things()[0]
    database.verify(path)
