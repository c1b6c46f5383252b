"""It remembers what people did, and tells it in order."""

import json
from dataclasses import replace

import pytest
from commands import invoke
from fakes import photo, thing
from sofa_robot import Robot

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Event, Scene, Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing.recollections import happening
from selftalk_ros.memory.recall.happenings import episodes
from selftalk_ros.memory.store import MemoryStore

SOMEONE = thing("person", (0.0, 0.1, 0.2, 0.9))


@pytest.fixture
def robot(tmp_path):
    robot = Robot(tmp_path / "journal")
    happen(
        robot,
        Event("appeared", SOMEONE, 1),
        Event("activity", SOMEONE, 2, activity="vacuuming"),
        Event("gone", robot.backpack, 3, by_person=True),
        Event("gone", SOMEONE, 4),
    )
    return robot


def happen(robot, *events):
    for event in events:
        robot.store.observe(replace(robot.scene, events=(event,)))


@pytest.mark.parametrize("asked", ["what happened", "what happened today", "give me a digest"])
def test_one_visit_is_one_sentence(robot, asked):
    assert robot.says(asked) == "Someone came just now, was vacuuming, took the backpack and left."


def test_it_knows_what_was_done_and_what_was_not(robot):
    assert robot.says("did anyone vacuum today") == "Someone was vacuuming just now."
    assert robot.answers("did anyone cook today") == robot.answers("did he fall") == "no"
    happen(robot, Event("on_floor", SOMEONE, 5))
    assert robot.says("did he fall") == "Someone was lying on the floor just now."


def test_a_busy_day_takes_a_few_sentences_and_keeps_the_fall(robot):
    happen(robot, Event("on_floor", SOMEONE, 5), Event("gone", SOMEONE, 6))
    happen(robot, *(Event(kind, SOMEONE, 7) for _ in range(20) for kind in ("appeared", "gone")))
    digest = robot.says("what happened today")
    assert digest.count(".") == 5 and "on the floor" in digest and "took the backpack" in digest


def test_the_timeline_has_the_same(robot):
    robot.store.close()
    path = robot.store.journal.path
    lines = invoke("timeline", "today", "--journal", path, "--jsonl").stdout.splitlines()
    assert [json.loads(each)["kind"] for each in lines] == ["appeared", "activity", "gone", "gone"]
    assert "was vacuuming" in invoke("timeline", "--journal", path).stdout.splitlines()[1]
    assert invoke("timeline", "yesterday", "--journal", path).stdout == ""
    assert "is no period" in invoke("timeline", "blue", "--journal", path).output


def test_someone_whom_it_comes_upon_is_not_said_to_have_come():
    store, someone = MemoryStore(None, Settings(), print), Thing(1, "person", 0.99)
    scene = Scene(Frame(photo("coffee")), things=(someone,))
    store.observe(scene)
    store.observe(replace(scene, events=(Event("activity", someone, 1.0, activity="reading"),)))
    snapshot = store.snapshot()
    [visit] = episodes(snapshot.events)
    assert [happening(snapshot.happened(each), "") for each in visit] == [
        "someone was there",
        "someone was reading",
    ]
