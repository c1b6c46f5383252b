"""Tracking and events, with a detector that finds things by their colour and can be blinded."""

import numpy as np
import pytest
from coloured import CUP, ROOM, person, room, told, watch
from fakes import no_models, photo

from selftalk_ros.core.frame import Frame
from selftalk_ros.perception.perception import Perception


@pytest.mark.parametrize("step", [0.2, 3.0])
def test_a_thing_goes_comes_back_and_moves_under_one_id(step):
    elsewhere = room(("cup", 440, 300, 60, 70))
    _, events, _ = watch((room(CUP), 6), (room(), 8), (room(CUP), 8), (elsewhere, 8), step=step)
    assert told(events) == [("gone", "cup"), ("appeared", "cup"), ("moved", "cup")]
    assert len({event.thing.id for event in events}) == 1
    assert [event.again for event in events] == [False, True, False]
    assert not any(event.by_person for event in events)
    assert events[0].time <= 8 * step
    assert events[2].thing.box == pytest.approx((0.69, 0.625, 0.78, 0.77), abs=0.01)


def test_a_still_stream_is_examined_once_and_is_no_event():
    scenes, events, detector = watch((room(CUP), 60))
    assert (events, detector.calls) == ([], 1)
    [first] = [scene for scene in scenes if scene.examined]
    assert first.frame is first.view.frame
    assert scenes[-1].things == first.things != ()


def test_a_passer_by_comes_and_leaves_and_takes_nothing():
    walk = [(room(CUP, person(x)), 3) for x in (20, 100, 160, 160, 160, 160, 300, 450)]
    scenes, events, _ = watch((room(CUP), 6), *walk, (room(CUP), 15))
    assert told(events) == [("appeared", "person"), ("gone", "person")]
    cups = [[t.id for t in scene.things if t.label == "cup"] for scene in scenes[6:]]
    assert cups == [cups[0]] * len(cups) and len(cups[0]) == 1


def test_what_a_person_takes_is_gone_once_its_place_is_in_view():
    _, events, _ = watch((room(CUP), 6), (room(person(160)), 10), (room(), 12))
    [gone] = [event for event in events if event.thing.label == "cup"]
    assert (gone.kind, gone.by_person) == ("gone", True)
    assert gone.time >= 16 * 0.2


@pytest.mark.parametrize(("shift", "kinds"), [(30, ["moved"]), (4, [])])
def test_what_a_person_pushes_by_half_its_width_has_moved(shift, kinds):
    pushed, beside = ("cup", 200 - shift, *CUP[2:]), person(265)
    stretches = (room(CUP), 6), (room(CUP, beside), 10), (room(pushed, beside), 20)
    _, events, _ = watch(*stretches, (room(pushed), 12))
    assert [event.kind for event in events if event.thing.label == "cup"] == kinds


@pytest.mark.parametrize(
    "blinding",
    [
        room(("board", 150, 250, 160, 170)),
        room(("board", 184, 284, 92, 102)),
        room(CUP) // 2,
        (room(CUP) * np.linspace(0.3, 1, 640)[:, None]).astype(np.uint8),
        np.zeros_like(ROOM),
        photo("coffee"),
    ],
    ids=["board", "small board", "dimmed", "lamp", "dark", "turned away"],
)
def test_what_the_detector_cannot_see_is_not_gone(blinding):
    scenes, events, _ = watch((room(CUP), 6), (blinding, 14), (room(CUP), 14))
    assert events == []
    assert [thing.id for thing in scenes[-1].things] == [scenes[5].things[0].id]


def test_a_thing_keeps_its_id_as_the_camera_turns():
    scenes, events, _ = watch(*((room(CUP, shift=shift), 2) for shift in range(0, 300, 25)))
    examined = [scene.things[0] for scene in scenes if scene.examined]
    assert events == []
    assert len({thing.id for thing in examined}) == 1
    assert examined[-1].box[0] > examined[0].box[0] + 0.15


def test_what_went_while_the_camera_had_turned_away_is_missed_on_its_return():
    _, events, _ = watch((room(CUP), 6), (photo("coffee"), 8), (room(), 10))
    assert told(events) == [("gone", "cup")]


def test_a_person_on_a_screen_is_no_visitor():
    screen = "tv", 300, 60, 260, 200
    scenes, events, _ = watch((room(screen), 6), (room(screen, ("person", 380, 90, 80, 150)), 10))
    assert events == []
    assert {thing.label for scene in scenes for thing in scene.things} == {"tv"}


def test_with_no_models_there_are_views_and_no_things():
    perception = Perception(no_models())
    assert perception.update(Frame(ROOM), 0.0).view is None
    scene = perception.finish()
    assert scene.view.frame is scene.frame and scene.things == ()
    assert perception.finish() is None
