"""People, with models that go by colour: the detector finds only those who stand."""

from dataclasses import replace

import numpy as np
import pytest
from coloured import CUP, ByColour, Checker, person, room, told, watch

from selftalk_ros.perception.boxes import within
from selftalk_ros.perception.perception import Perception
from selftalk_ros.sources.opening import open_source

FALLEN = ("lying on the floor", 220, 370, 300, 90)
DRINKING = person(200), ("having a drink", 260, 100, 30, 30)


@pytest.mark.parametrize("there_at_first", [False, True])
def test_one_who_falls_is_on_the_floor_once_and_has_not_left(there_at_first):
    twitching = [(room(FALLEN, ("board", 30, 30, 60, size)), 10) for size in (20, 60, 20, 60)]
    start = [] if there_at_first else [(room(), 6)]
    stretches = *start, (room(person(200)), 10), (room(FALLEN), 20), *twitching
    scenes, events, _ = watch(*stretches, checker=Checker())
    assert told(events) == [("appeared", "person")] * len(start) + [("on_floor", "person")]
    assert 1.5 <= events[-1].time - (2.0 + 1.2 * len(start)) <= 3
    [lying] = [thing for thing in scenes[-1].things if thing.label == "person"]
    assert within((0.35, 0.78, 0.8, 0.95), lying.box) == 1 and lying.area < 0.5


def test_one_who_is_found_on_the_floor_needs_no_box():
    _, events, detector = watch((room(FALLEN), 60), checker=Checker())
    assert told(events) == [("on_floor", "person")]
    assert detector.calls == 2


def test_no_alarm_for_a_moment_on_the_floor_or_against_the_checkers_word():
    standing = room(person(200)), 10
    assert watch(standing, (room(FALLEN), 5), standing, checker=Checker())[1] == []
    _, events, detector = watch((room(FALLEN), 60), checker=Checker(yes=False))
    assert (events, detector.calls) == ([], 2)


@pytest.mark.parametrize(("sitting", "count"), [(4.0, 0), (2.0, 1)])
def test_in_doubt_the_checker_must_find_lying_likelier_than_sitting(sitting, count):
    checker = Checker()
    checker.affirm = lambda questions: [sitting if "sitting" in questions[0] else 3.0]
    doubtful = room(FALLEN, ("sitting on the floor", 222, 372, 296, 86))
    assert told(watch((doubtful, 60), checker=checker)[1]) == [("on_floor", "person")] * count


def test_one_who_sinks_out_of_sight_has_not_left():
    sinking = [(room(("person", 200, top, 150, 480 - top)), 1) for top in (150, 280, 400)]
    _, events, _ = watch((room(), 6), (room(person(200)), 10), *sinking, (room(), 15))
    assert told(events) == [("appeared", "person")]


def test_one_who_is_also_taken_for_a_thing_still_arrives(monkeypatch):
    def detect(self, pixels, nouns, plainly=ByColour.detect):
        found = plainly(self, pixels, nouns)
        return [
            replace(e, label=k, score=p) for e in found for k, p in (("cup", 1), ("person", 0.99))
        ]

    monkeypatch.setattr(ByColour, "detect", detect)
    assert ("appeared", "person") in told(watch((room(), 6), (room(person(200)), 10))[1])


def test_one_who_steps_out_from_behind_another_has_not_arrived():
    both = room(person(200), person(362))
    assert watch((room(person(200)), 10), (both, 15))[1] == []


def test_an_activity_that_the_checker_names_too_is_told_once():
    drinking, pausing = (room(CUP, *DRINKING), 12), (room(CUP, person(260)), 12)
    _, events, _ = watch(drinking, pausing, drinking, checker=Checker("drinking", yes=False))
    assert [(each.kind, each.activity) for each in events] == [("activity", "having a drink")]


@pytest.mark.parametrize(("yes", "count"), [(True, 1), (False, 0)])
def test_one_that_it_does_not_name_takes_two_looks_and_its_yes(yes, count):
    _, events, detector = watch((room(*DRINKING), 60), checker=Checker("eating", yes))
    assert [each.activity for each in events] == ["having a drink"] * count
    assert detector.calls == 2


def test_a_posture_is_not_told_and_costs_the_checker_nothing():
    checker = Checker()
    assert watch((room(person(200)), 20), checker=checker)[1] == []
    assert checker.looks == 0


@pytest.mark.parametrize(
    ("clip", "start", "expected"),
    [
        ("mpfdd_fall_one", 9.0, ("on_floor", "")),
        ("whirl_fridge", 2.6, ("activity", "opening the fridge")),
    ],
)
def test_the_real_models_see_it_in_a_frame_that_stands(default_models, data, clip, start, expected):
    frames = open_source(str(data / "homes" / f"{clip}.mp4")).frames()
    frame = next(each for each in frames if each.stamp_ns >= start * 1e9)
    perception = Perception(default_models)
    events = [e for now in np.arange(0, 4, 0.2) for e in perception.update(frame, now).events]
    assert [(each.kind, each.activity) for each in events] == [expected]
