"""The running companion's memory: frames, poses, corrections and their export."""

import csv
import json
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from fakes import photo
from remembered import answers, correct, exported, said, tell

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.query import Query
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing.recollections import ago
from selftalk_ros.memory.clock import age
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal import database
from selftalk_ros.memory.journal.export import training_pairs
from selftalk_ros.memory.journal.location import is_running
from selftalk_ros.memory.parameters import Parameters
from selftalk_ros.memory.store import MemoryStore
from training.data.own import read_csv

FRAME = Frame(photo("coffee"), "eye", 5 * 10**9)


@pytest.mark.parametrize("keep_frames", [False, True])
def test_frames_reach_the_disk_only_when_asked_for(journal, keep_frames, monkeypatch):
    monkeypatch.setattr("selftalk_ros.memory.store.PARAMETERS", Parameters(recent=2))
    store = MemoryStore(journal.path, Settings(keep_frames=keep_frames), pytest.fail)
    talk = [said() for _ in range(3)]
    for exchange in talk:
        store.note(exchange, FRAME)
    assert (b"JFIF" in journal.path.read_bytes()) == keep_frames
    assert store.find(0).exchange == talk[-1]
    if keep_frames:
        assert store.find(talk[0].id).exchange == talk[0]
    else:
        with pytest.raises(SelfTalkError, match="its frame was not kept"):
            store.find(talk[0].id)


def test_a_correction_keeps_its_frame_and_place_and_is_learnt_after_a_restart(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    place = Geometry(Pose("odom", (3, 0, 0), (0, 0, 0, 1)))
    store.note(wrong := said("mug"), replace(FRAME, geometry=place))
    correct(store, wrong, "kettle")
    assert [each.exchange.id in store.lessons().replaced for each in store.recent] == [True, False]
    later = MemoryStore(journal.path, Settings(), pytest.fail)
    [stored] = later.lessons()
    assert training_pairs(stored) == [(wrong.question, "kettle")]
    assert later.find(stored.id).pose.position[0] == 3
    assert np.abs(later.find(stored.id).frame().pixels.astype(int) - FRAME.pixels).mean() < 4


def test_corrections_export_for_training_and_stay_text_in_a_spreadsheet(journal, tmp_path):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    pairs = [('=HYPERLINK("x"); why?', "@SUM(1)"), ("'=How cold, café?", "-5"), ("What?", "pot")]
    for question, answer in [("Not corrected?", None), *pairs]:
        store.note(wrong := said("mug", question), FRAME)
        if answer:
            correct(store, wrong, "first try")
            correct(store, store.recent[-1].exchange, answer)
    folder = tmp_path / "out"
    assert exported(store, folder) == (10, 3)
    samples = read_csv(folder / "corrections.csv")
    assert [(each.question, *each.answers) for each in samples] == pairs
    with (folder / "corrections.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)
    lines = (folder / "exchanges.jsonl").read_text().splitlines()
    assert json.loads(lines[0]).items() >= {"format": 2, "image": None, "answer": "mug"}.items()
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")))
    with pytest.raises(SelfTalkError, match="not empty"):
        exported(store, folder)


def test_it_goes_on_without_a_journal(tmp_path):
    warnings = []
    store = MemoryStore(tmp_path, Settings(), warnings.append)
    store.note(said(), FRAME)
    assert "must be a file" in warnings[0]
    assert (len(warnings), len(store.recent)) == (1, 1)


def test_what_could_not_be_written_is_saved_when_the_talk_ends(tmp_path):
    (path := tmp_path / "journal").mkdir()
    store = MemoryStore(path, Settings(), print)
    store.note(said("mug"), FRAME)
    path.rmdir()
    assert store.close() is None
    assert answers(store.writer.journal) == ["mug"]


def test_what_the_backlog_had_no_room_for_is_owned_up_to(tmp_path, monkeypatch):
    monkeypatch.setattr("selftalk_ros.memory.journal.writer.PARAMETERS", Parameters(backlog=2))
    (path := tmp_path / "journal").mkdir()
    store = MemoryStore(path, Settings(), print)
    store.note(wrong := said("mug"), FRAME)
    correct(store, wrong, "kettle")
    for answer in "abc":
        store.note(said(answer), None)
    path.rmdir()
    assert store.close().endswith("Lost: 2 exchanges.")
    assert answers(store.journal) == ["kettle", "b", "c"]


def test_the_latest_exchanges_and_mute_outlast_a_restart(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    store.note(exchange := said(), FRAME)
    store.muted = True
    later = MemoryStore(journal.path, Settings(), pytest.fail)
    assert ([each.exchange for each in later.recent], later.muted) == ([exchange], True)
    with pytest.raises(SelfTalkError, match="Nothing has been said yet"):
        later.find(0)


def test_times_follow_a_clock_that_is_set_later(journal, monkeypatch):
    real = time.time_ns
    behind = real() - 30 * 10**9
    with monkeypatch.context() as unset:
        unset.setattr(time, "time_ns", lambda: real() - behind)
        MemoryStore(journal.path, Settings(), pytest.fail).note(said("never set"), None)
        store = MemoryStore(journal.path, Settings(), pytest.fail)
        store.note(said("set later"), None)
    assert store.close() is None
    for entries in (store.recent, list(journal.entries())):
        assert [ago(age(each.time_ns)) for each in entries] == ["earlier", "just now"]
        assert entries[0].as_json()["time"] is None


@pytest.mark.parametrize("kept", [True, False])
def test_a_told_fact_follows_the_clock_too(journal, kept, monkeypatch):
    real = time.time_ns
    with monkeypatch.context() as slow:
        slow.setattr(time, "time_ns", lambda: real() - 3 * 86400 * 10**9)
        store = MemoryStore(journal.path if kept else None, Settings(), pytest.fail)
        tell(store, "keys", "in the bowl")
    assert "You told me just now" in store.recall(Query("", "location", "keys")).message


@pytest.mark.parametrize("kept", [True, False])
def test_deleting_a_lesson_puts_back_what_it_replaced(journal, kept):
    store = MemoryStore(journal.path if kept else None, Settings(), pytest.fail)
    store.note(wrong := said("mug"), FRAME)

    def on_the_table():
        return store.recall(wrong.query).fact.value

    correct(store, wrong, "kettle")
    correct(store, store.recent[-1].exchange, "vase")
    for standing in ("vase", "kettle"):
        [lesson] = store.lessons()
        assert (lesson.value, on_the_table()) == (standing, f"a {standing}")
        store.forget(lesson.id)
    assert (list(store.lessons()), on_the_table()) == ([], "a mug")
    assert [each.exchange for each in store.recent] == [wrong]
    if kept:
        assert not any(word in journal.path.read_bytes() for word in (b"JFIF", b"kettle", b"vase"))


def test_a_remark_that_waited_while_its_lesson_was_deleted_is_not_kept(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    tell(store, "keys", "in the bowl")
    [lesson] = store.lessons()
    late = store.entry(replace(said("bowl"), lessons=(lesson.id,)), None)
    journal.forget(lesson.id)
    journal.add([late], 10**9)  # as another process would
    store.note(late.exchange, None)
    assert (store.recent, journal.count()) == ((), 0)


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_no_copy_of_a_deleted_lesson_is_left_among_much_talk(journal, mode):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    with closing(sqlite3.connect(journal.path)) as viewer:  # which keeps a log from being removed
        viewer.execute(f"PRAGMA journal_mode = {mode}")
        viewer.execute("SELECT * FROM state").fetchall()
        tell(store, "keys", "under the flowerpot")
        [lesson] = store.lessons()
        quoting = (replace(said("flowerpot " * n), lessons=(lesson.id,)) for n in range(1, 60))
        talk = [each for quote in quoting for each in (said(), quote, said("mug " * 50))]
        journal.add([Entry(each, 0, 1) for each in talk], 10**9)
        journal.forget(lesson.id)
        assert journal.count() == 118
        assert not any(b"flowerpot" in each.read_bytes() for each in journal.path.parent.iterdir())


def test_the_words_of_a_question_about_a_person_are_not_kept(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    text = "remember that Priya is in hospital"
    store.note(replace(said(""), question=text, query=Query(text, "personal", "priya")), None)
    kept = journal.path.read_bytes() + json.dumps(store.recent[0].as_json()).encode()
    assert journal.count() == 1
    assert b"riya" not in kept and b"hospital" not in kept


def test_other_processes_can_tell_which_run_goes_on(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    store.note(said(), replace(FRAME, geometry=Geometry(Pose("odom", (3, 0, 0), (0, 0, 0, 1)))))
    assert (is_running(journal.path, store.run), is_running(journal.path, 7)) == (True, False)
    store.close()
    assert not is_running(journal.path, store.run)


def test_a_running_store_forgets_what_a_command_deletes_or_erases(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    for _ in range(2):
        store.note(wrong := said("mug"), FRAME)
        correct(store, wrong, "kettle")
    first, second = store.lessons()
    journal.forget(first.id)
    assert list(store.lessons()) == [second]
    database.erase(journal.path)
    store.note(new := said("new"), FRAME)
    assert (list(store.lessons()), [each.exchange for each in store.recent]) == ([], [new])
