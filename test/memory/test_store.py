"""The running companion's memory: frames, poses, corrections and their export."""

import csv
import json
import time
from dataclasses import replace

import numpy as np
import pytest
from fakes import photo
from remembered import answers, said

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.query import Lesson, Query
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory import store as keeping
from selftalk_ros.memory.clock import ago
from selftalk_ros.memory.journal import database
from selftalk_ros.memory.journal.export import export
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.weights import HubWeights
from training.data.own import read_csv

FRAME = Frame(photo("coffee"), "eye", 5 * 10**9)


def correct(store, exchange, answer):
    acceptance = replace(said(answer, exchange.question, view=exchange.view), follows=exchange.id)
    store.learn(
        replace(store.find(exchange.id), exchange=acceptance, lesson=Lesson("answer", answer))
    )


@pytest.mark.parametrize("keep_frames", [False, True])
def test_frames_reach_the_disk_only_when_asked_for(journal, keep_frames, monkeypatch):
    monkeypatch.setattr(keeping, "RECENT", 2)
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
    assert [each.replaced for each in store.recent] == [True, False]
    later = MemoryStore(journal.path, Settings(), pytest.fail)
    [stored] = later.lessons()
    assert stored.entry.training_pairs == [(wrong.question, "kettle")]
    assert stored.entry.pose.position[0] == 3
    assert np.abs(later.lesson_frame(stored).pixels.astype(int) - FRAME.pixels).mean() < 4


def test_corrections_export_for_training_and_stay_text_in_a_spreadsheet(journal, tmp_path):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    pairs = [('=HYPERLINK("x"); why?', "@SUM(1)"), ("'=How cold, café?", "-5"), ("What?", "pot")]
    for question, answer in [("Not corrected?", None), *pairs]:
        store.note(wrong := said("mug", question), FRAME)
        if answer:
            correct(store, wrong, "first try")
            correct(store, wrong, answer)
    folder = tmp_path / "out"
    assert export(journal.entries(), store.objects, folder) == (10, 3)
    samples = read_csv(folder / "corrections.csv")
    assert [(each.question, *each.answers) for each in samples] == pairs
    with (folder / "corrections.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)
    lines = (folder / "exchanges.jsonl").read_text().splitlines()
    assert json.loads(lines[0]).items() >= {"format": 2, "image": None, "answer": "mug"}.items()
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")))
    with pytest.raises(SelfTalkError, match="not empty"):
        export(journal.entries(), store.objects, folder)


def test_it_goes_on_without_the_sentence_model_and_without_a_journal(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(keeping, "load_parser", HubWeights("nobody/nothing", "0" * 40).fetch)
    warnings = []
    store = MemoryStore(tmp_path, Settings(), warnings.append)
    store.note(said(), FRAME)
    assert "selftalk download" in warnings[1]
    assert "must be a file" in warnings[0]
    assert (len(warnings), len(store.recent)) == (2, 1)


def test_what_could_not_be_written_is_saved_when_the_talk_ends(tmp_path):
    (path := tmp_path / "journal").mkdir()
    store = MemoryStore(path, Settings(), print)
    store.note(said("mug"), FRAME)
    path.rmdir()
    assert store.close() is None
    assert answers(store.writer.journal) == ["mug"]


def test_what_the_backlog_had_no_room_for_is_owned_up_to(tmp_path, monkeypatch):
    monkeypatch.setattr("selftalk_ros.memory.journal.writer.BACKLOG", 2)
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
        assert [ago(each.time_ns) for each in entries] == ["earlier", "just now"]
        assert entries[0].as_json()["time"] is None


@pytest.mark.parametrize("kept", [True, False])
def test_a_told_fact_follows_the_clock_too(journal, kept, monkeypatch):
    real = time.time_ns
    with monkeypatch.context() as slow:
        slow.setattr(time, "time_ns", lambda: real() - 3 * 86400 * 10**9)
        store = MemoryStore(journal.path if kept else None, Settings(), pytest.fail)
        store.learn(
            replace(store.entry(said(), None), lesson=Lesson("fact", "in the bowl", "keys"))
        )
    assert "You told me just now" in store.recall(Query("", "location", "keys")).message


@pytest.mark.parametrize("kept", [True, False])
def test_deleting_a_lesson_puts_back_what_it_replaced(journal, kept):
    store = MemoryStore(journal.path if kept else None, Settings(), pytest.fail)
    store.note(wrong := said("mug"), FRAME)
    for answer, standing in (("kettle", "kettle"), ("vase", "vase"), (None, "kettle")):
        correct(store, wrong, answer) if answer else store.forget(store.lessons()[0].id)
        assert [each.lesson.value for each in store.lessons()] == [standing]
        assert not kept or set(journal.things()[0]) == {standing, "table"}
    store.forget(store.lessons()[0].id)
    assert store.lessons() == ()
    assert [(each.exchange, each.replaced) for each in store.recent] == [(wrong, False)]
    if kept:
        assert set(journal.things()[0]) == {"mug", "table"}
        assert not any(word in journal.path.read_bytes() for word in (b"JFIF", b"kettle"))


def test_a_running_store_forgets_what_a_command_deletes_or_erases(journal):
    store = MemoryStore(journal.path, Settings(), pytest.fail)
    for _ in range(2):
        store.note(wrong := said("mug"), FRAME)
        correct(store, wrong, "kettle")
    first, second = store.lessons()
    journal.forget(first.id)
    assert store.lessons() == (second,)
    database.erase(journal.path)
    store.note(new := said("new"), FRAME)
    assert (store.lessons(), [each.exchange for each in store.recent]) == ((), [new])
