import json
import math
import sqlite3
import time
from dataclasses import replace

import numpy as np
import pytest
from block_room import (
    AT_SOFA,
    AT_TABLE,
    BACKPACK,
    BLUE_MUG,
    FURNISHED,
    RED_MUG,
    SOFA,
    TABLE,
    Block,
    Robot,
    labelled,
)
from remembered import name, talked
from scipy.spatial.transform import Rotation

from selftalk_ros.memory.entries import JournalError
from selftalk_ros.memory.map import index as object_index
from selftalk_ros.memory.map import tables as object_tables
from selftalk_ros.memory.map.object_map import ObjectMap

any_senses = pytest.mark.parametrize("senses", ["depth", "poses", "camera"])
LABELS = ["backpack", "mug", "mug", "sofa", "table"]
PERSON = Block("person", (1.2, 0.2, 0), (0.2, 0.3, 1.5), (90, 90, 120))


def without(*blocks):
    return [each for each in FURNISHED if each not in blocks]


def labels(objects):
    return sorted(each["label"] for each in objects.snapshot().listing() if each["present"])


def restarted(objects, map_name=""):
    """`objects.database` stands for the journal."""
    again = ObjectMap(map_name)
    again.database = getattr(objects, "database", None) or sqlite3.connect(":memory:")
    for statement in object_tables.SCHEMA:
        again.database.execute(statement)
    object_tables.write(again.database, objects.unsaved())
    again.load(object_tables.read(again.database))
    return again


def names(store, scene):
    return [each.name for each in store.named(scene).things if each.name]


@any_senses
def test_each_thing_is_one_individual_with_its_color_ground_and_room(senses):
    robot = Robot(ObjectMap(), senses)
    assert robot.lap(FURNISHED) == robot.lap(FURNISHED) == []
    assert robot.visit(FURNISHED, (0.4, -1.0, 30), room="kitchen").events == ()
    assert labels(robot.objects) == LABELS
    found = {(each["color"], each["label"]): each for each in robot.objects.snapshot().listing()}
    assert found["green", "backpack"]["where"] == "on the sofa in the living room"
    assert found["red", "mug"]["where"] == "on the table in the kitchen"
    position = found["blue", "mug"]["position"]
    assert math.dist(position, BLUE_MUG.middle) < 0.08 if senses == "depth" else position is None


def test_a_monochrome_picture_leaves_no_colours():
    robot = Robot(ObjectMap())
    frame = robot.frame(FURNISHED, AT_TABLE)
    grey = np.repeat(frame.pixels[..., :1], 3, axis=2)
    robot.found[id(grey)] = robot.found[id(frame.pixels)]
    for _ in range(7):
        robot.see(replace(frame, pixels=grey))
    assert [each["color"] for each in robot.objects.snapshot().listing()] == ["", "", ""]


@any_senses
def test_two_that_look_the_same_are_two(senses):
    robot = Robot(ObjectMap(), senses)
    for _ in range(2):
        assert robot.lap([TABLE, RED_MUG, RED_MUG.at(*BLUE_MUG.foot)]) == []
    assert labels(robot.objects) == ["mug", "mug", "table"]


def test_a_sofa_that_is_first_seen_by_its_ends_is_one_sofa():
    robot = Robot(ObjectMap())
    for viewpoint in [(-1.6, 1.2, 100), (1.6, 1.2, 80), AT_SOFA]:
        robot.visit([SOFA], viewpoint)
    [sofa] = robot.objects.snapshot().things
    assert abs(sofa.position[0]) < 0.15 and 1.7 < sofa.size < 2.3


@any_senses
def test_a_thing_that_the_detector_names_otherwise_from_another_side_is_the_same(senses):
    robot = Robot(ObjectMap(), senses)
    robot.visit([SOFA, replace(BACKPACK, label="handbag")], (1.8, 1.2, 140))
    robot.visit([SOFA, BACKPACK], AT_SOFA)
    assert labels(robot.objects) == ["backpack", "sofa"]


def test_two_names_for_one_box_are_votes_on_one_thing():
    robot = Robot(ObjectMap())
    robot.visit([SOFA, replace(BACKPACK, label="shoe")], AT_SOFA)
    frame = robot.frame([SOFA, BACKPACK], AT_SOFA)
    sofa, (_, box) = robot.found[id(frame.pixels)]
    for names in [("backpack", "shoe"), ("backpack", "shoe"), *[("backpack",)] * 3]:
        robot.found[id(frame.pixels)] = [sofa, *((each, box) for each in names)]
        robot.perception.restart()
        assert [robot.see(frame) for _ in range(7)][-1].things
    assert sorted(each.label for each in robot.objects.tracks()) == ["backpack", "sofa"]


@pytest.mark.parametrize(
    ("viewpoints", "seconds", "listed"), [(1, 2, False), (3, 2, True), (1, 7, True)]
)
def test_a_doubtful_thing_is_listed_if_viewpoints_agree_or_none_will_come(
    viewpoints, seconds, listed
):
    robot = Robot(ObjectMap())
    robot.score = 0.95
    for step in range(viewpoints):
        frame = robot.frame([BACKPACK], (0.3 * step, 0.0, 90 + 10 * step))
        scenes = [robot.see(frame, 1.0 if viewpoints == 1 else 1.2) for _ in range(seconds)]
    assert scenes[-1].things
    assert labels(robot.objects) == ["backpack"] * listed


@pytest.mark.parametrize(
    ("block", "viewpoint", "listed"),
    [(BACKPACK, AT_SOFA, True), (BACKPACK, (0, 0, 112), False), (SOFA, AT_SOFA, False)],
    ids=["whole", "cut off", "large"],
)
def test_one_sighting_is_enough_only_of_a_small_thing_that_is_whole(block, viewpoint, listed):
    robot = Robot(ObjectMap())
    assert robot.visit([block], viewpoint, frames=2).things
    assert bool(labels(robot.objects)) == listed


def test_a_table_that_gets_two_boxes_is_one_table():
    robot = Robot(ObjectMap())
    frame = robot.frame([replace(SOFA, label="table")], AT_SOFA)
    [(_, whole)] = robot.found[id(frame.pixels)]
    left, top, right, bottom = whole
    ends = [(left, top, 0.55, bottom), (0.45, top, right, bottom)]
    for boxes in [ends, [whole], [whole], ends, [whole]]:
        robot.found[id(frame.pixels)] = [("table", box) for box in boxes]
        robot.perception.restart()
        assert [robot.see(frame) for _ in range(7)][-1].things
    assert labels(robot.objects) == ["table"]


def test_what_is_seen_once_and_never_again_in_plain_view_is_dropped():
    robot = Robot(ObjectMap())
    robot.score = 0.998
    robot.visit(FURNISHED, AT_TABLE)
    for _ in range(5):
        assert robot.visit(FURNISHED, AT_TABLE, overlooked=[RED_MUG]).events == ()
    assert labels(robot.objects) == ["mug", "table"]


@any_senses
@pytest.mark.parametrize("restart", [False, True])
def test_it_notices_what_has_gone_come_and_moved(senses, restart):
    box = Block("box", (-0.5, 2.4, 0.45), (0.3, 0.3, 0.3), (230, 220, 40))
    robot = Robot(ObjectMap("flat"), senses)
    robot.lap(FURNISHED)
    steps = [
        (without(RED_MUG), [("gone", "mug")]),
        (without(RED_MUG), []),
        ([*without(RED_MUG), box], [("appeared", "box")]),
        ([*without(RED_MUG, BLUE_MUG), box, BLUE_MUG.at(1.8, 0.0, 0.5)], [("moved", "mug")]),
    ]
    for blocks, events in steps:
        if restart:
            robot = Robot(restarted(robot.objects, "flat"), senses)
        assert robot.lap(blocks) == events
    assert labels(robot.objects) == ["backpack", "box", "mug", "sofa", "table"]
    assert [each["kind"] for each in robot.objects.snapshot().history()] == [
        "gone",
        "appeared",
        "moved",
    ]


def test_a_gone_thing_names_its_ground_and_may_come_back():
    robot = Robot(ObjectMap())
    robot.lap(FURNISHED)
    [gone] = robot.visit(without(BACKPACK), (0.8, 0.4, 105)).events
    assert (gone.kind, gone.ground, gone.since_last_visit) == ("gone", "sofa", True)
    robot.visit(FURNISHED, AT_TABLE)
    [back] = robot.visit(FURNISHED, AT_SOFA).events
    assert (back.kind, back.again) == ("appeared", True)
    assert labels(robot.objects) == LABELS


@any_senses
def test_nothing_is_gone_that_is_hidden_or_only_overlooked(senses):
    robot = Robot(ObjectMap(), senses)
    robot.lap(FURNISHED)
    for blocks, overlooked in [([*FURNISHED, PERSON], []), (FURNISHED, [RED_MUG, TABLE])]:
        assert robot.visit(blocks, AT_TABLE, overlooked=overlooked).events == ()
        robot.visit(FURNISHED, AT_SOFA)
    assert robot.visit(FURNISHED, (0, 0, -30)).events == ()
    assert labels(robot.objects) == LABELS


@any_senses
def test_a_thing_that_was_overlooked_at_first_is_not_new(senses):
    robot = Robot(ObjectMap(), senses)
    robot.visit(FURNISHED, AT_TABLE, overlooked=[RED_MUG])
    robot.visit(FURNISHED, AT_SOFA)
    assert robot.visit(FURNISHED, AT_TABLE).events == ()


@pytest.mark.parametrize("reported", [True, False])
@pytest.mark.parametrize("error", [(0.0, 0.6, 0.0), (0.3, 0.0, 0.0), (5.0, -2.0, 0.0)])
def test_a_localiser_jump_moves_nothing(error, reported):
    robot = Robot(ObjectMap())
    robot.lap(FURNISHED)
    robot.error, robot.jumps = error, int(reported)
    assert robot.lap(FURNISHED) == robot.lap(FURNISHED) == []
    if reported:
        assert labels(robot.objects) == LABELS


@pytest.mark.parametrize(
    ("frame_id", "before", "after", "offered"),
    [
        ("map", "flat", "flat", True),
        ("map", "", "", False),
        ("map", "flat", "office", False),
        ("r1/odom", "flat", "flat", False),
    ],
)
def test_coordinates_outlast_a_run_only_under_the_same_map_name(frame_id, before, after, offered):
    robot = Robot(ObjectMap(before), frame_id=frame_id)
    robot.lap(FURNISHED)
    robot = Robot(restarted(robot.objects, after), frame_id=frame_id)
    assert len(list(robot.objects.snapshot().placed())) == 5 * offered
    if not offered:
        robot.error = (3.0, 1.0, 0.0)
    assert robot.lap(FURNISHED) == []
    assert len(list(robot.objects.snapshot().placed())) == len(labels(robot.objects)) == 5


def test_a_frame_whose_pose_was_lost_costs_no_thing_its_position():
    robot = Robot(ObjectMap())
    robot.visit(FURNISHED, AT_SOFA)
    before = [(each.id, each.position, each.sightings) for each in robot.objects.tracks()]
    robot.senses = "camera"
    frame = robot.frame(FURNISHED, (0.1, 0.0, 97))
    assert sum(robot.see(frame).examined for _ in range(3))
    for key, position, sightings in before:
        thing = robot.objects.get(key)
        assert thing.sightings > sightings
        assert robot.objects.snapshot().position(thing) == position is not None


def test_up_need_not_be_z():
    robot = Robot(ObjectMap())
    robot.world = Rotation.from_euler("x", -90, degrees=True)
    robot.lap(FURNISHED)
    assert robot.lap(without(BACKPACK)) == [("gone", "backpack")]
    plan = json.loads(json.dumps(robot.objects.snapshot().plan()))
    [mug] = [each for each in plan["things"] if each["color"] == "red"]
    assert math.dist(mug["xy"], RED_MUG.foot[:2]) < 0.1
    assert plan["robot"]["heading"] == pytest.approx(90)


@any_senses
def test_a_name_holds_from_another_side_in_another_room_and_after_a_restart(senses, journal):
    store = talked(journal.path)
    robot = Robot(store.objects, senses)
    scene = robot.visit(FURNISHED, AT_SOFA, room="living room")
    lesson = name(store, *labelled(scene, "backpack"), scene, "the lab's backpack")
    assert names(store, robot.visit(FURNISHED, (1.8, 1.2, 140))) == ["the lab's backpack"]
    another = replace(BACKPACK, foot=(2.0, 0.0, 0.5), color=(40, 60, 200))
    assert names(store, robot.visit([TABLE, another], AT_TABLE, room="kitchen")) == []

    store.close()
    store = talked(journal.path)
    robot = Robot(store.objects, senses)
    carried = [TABLE, BACKPACK.at(2.0, 0.0, 0.5)]
    assert names(store, robot.visit(carried, (0.3, 0.8, -25), room="kitchen")) == [
        "the lab's backpack"
    ]
    store.forget(lesson)
    assert names(store, robot.visit(carried, AT_TABLE)) == []


def test_a_thing_that_a_person_denies_is_left_out():
    store = talked(None)
    robot = Robot(store.objects)
    scene = robot.visit([SOFA], AT_SOFA)
    name(store, scene.things[0], scene, "")
    assert store.named(robot.visit([SOFA], AT_SOFA)).things == ()
    assert store.snapshot().listing() == []


def test_a_person_is_an_event_and_leaves_nothing_to_be_known_by():
    robot = Robot(ObjectMap())
    scene = robot.visit([TABLE, PERSON], AT_TABLE)
    assert robot.objects.pin(*labelled(scene, "person"), scene) == 0
    assert labels(robot.objects) == ["table"]
    [visit] = robot.objects.snapshot().history()
    assert (visit["label"], visit["thing"]) == ("person", None)
    [place] = robot.objects.keyframes()
    box = labelled(scene, "person")[0].box
    assert place.thumbnail is None
    assert not ((place.corners > box[:2]) & (place.corners < box[2:])).all(axis=1).any()
    assert np.isnan(place.depth[30, int(40 * (box[0] + box[2]))])


def test_what_a_person_wears_is_no_thing_of_the_rooms():
    robot, jacket = (
        Robot(ObjectMap()),
        Block("jacket", (1.08, 0.2, 0.6), (0.04, 0.2, 0.3), (9, 9, 9)),
    )
    assert len(robot.visit([PERSON, jacket], AT_TABLE).things) == 2
    assert labels(robot.objects) == []
    robot.visit([jacket], AT_TABLE)
    assert labels(robot.objects) == ["jacket"]


def test_a_thing_seen_close_up_is_in_the_room_of_its_neighbours():
    robot = Robot(ObjectMap())
    for _ in range(3):
        robot.visit([TABLE, BLUE_MUG], AT_TABLE, room="kitchen")
    robot.visit([TABLE, BLUE_MUG, replace(RED_MUG, label="vase")], AT_TABLE)
    assert {each["room"] for each in robot.objects.snapshot().listing()} == {"kitchen"}


def test_a_person_on_a_poster_is_no_visitor():
    robot = Robot(ObjectMap())
    poster = Block("person", (3.39, 0, 0.5), (0.01, 0.6, 0.9), (90, 90, 120))
    assert robot.visit([poster], (1.5, 0.5, -20)).things == ()
    assert robot.objects.snapshot().history() == []


def test_a_thing_in_a_picture_is_not_in_the_room():
    robot = Robot(ObjectMap())
    picture = Block("picture", (3.39, 0, 0.4), (0.01, 1.0, 0.9), (90, 90, 120))
    robot.visit([picture, Block("plant", (3.385, 0, 0.6), (0.01, 0.3, 0.4), (9, 200, 9))], AT_TABLE)
    assert labels(robot.objects) == ["picture"]


def test_an_event_that_perception_saw_is_recorded_once():
    robot = Robot(ObjectMap())
    assert [each.kind for each in robot.sees_taken(RED_MUG, FURNISHED, AT_TABLE)] == ["gone"]
    assert robot.lap(without(RED_MUG)) == []
    [event] = robot.objects.snapshot().history()
    assert (event["kind"], event["where"], event["by_person"]) == ("gone", "on the table", True)


def test_times_follow_a_clock_that_is_set_after_the_boot(monkeypatch):
    real = time.time_ns
    behind = real() - 10**11
    monkeypatch.setattr(time, "time_ns", lambda: real() - behind)
    earlier_boot, robot = Robot(ObjectMap()), Robot(ObjectMap())
    earlier_boot.visit([TABLE], AT_TABLE)
    robot.objects.load(earlier_boot.objects.unsaved())
    robot.visit([SOFA], AT_SOFA)
    before, _ = robot.objects.snapshot().plan()["things"]
    monkeypatch.undo()
    after, table = robot.objects.snapshot().plan()["things"]
    assert (table["label"], table["age"]) == ("table", None)
    assert (before["age"], before["first_seen"]) == (None, None)
    assert after["age"] < 60 and after["first_seen"]


def test_the_map_is_bounded_and_keeps_what_has_a_name(monkeypatch):
    monkeypatch.setitem(object_index.MOST, "objects", 3)
    monkeypatch.setitem(object_index.MOST, "places", 1)
    robot = Robot(ObjectMap())
    scene = robot.visit(FURNISHED, AT_SOFA)
    robot.objects.pin(*labelled(scene, "backpack"), scene)
    robot.objects.saved(robot.objects.unsaved())
    robot.visit([TABLE, RED_MUG], AT_TABLE)
    assert labels(robot.objects) == ["backpack", "mug", "table"]
    deleted = [row.table for row in robot.objects.unsaved() if row.record is None]
    assert sorted(deleted) == ["objects", "places"]


def test_a_damaged_row_is_named_and_costs_no_other():
    robot, objects = Robot(ObjectMap()), ObjectMap()
    robot.visit([SOFA], AT_SOFA)
    with pytest.raises(JournalError, match="Row 7 of the journal's places is damaged"):
        objects.load([object_tables.Row("places", 7, record='{"id": 7'), *robot.objects.unsaved()])
    assert labels(objects) == ["sofa"]


def test_a_frame_from_before_odometry_started_afresh_places_nothing():
    robot = Robot(ObjectMap())
    robot.objects.new_run(7, restarts=1)
    robot.visit([SOFA], AT_SOFA)
    assert [each["position"] for each in robot.objects.snapshot().listing()] == [None]


def test_a_change_during_a_write_stays_unsaved():
    robot = Robot(ObjectMap())
    robot.visit([SOFA], AT_SOFA)
    rows = robot.objects.unsaved()
    robot.visit([SOFA], AT_SOFA)
    robot.objects.saved(rows)
    assert [row.table for row in robot.objects.unsaved()] == ["objects"]
    robot.objects.saved(robot.objects.unsaved())
    assert not robot.objects.dirty
