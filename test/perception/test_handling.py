"""A hat, which the embedder knows and the detector does not."""

import numpy as np
import pytest
from coloured import ROOM, Checker, person, room, told, watch

HERE, THERE = ("hat", 120, 330, 70, 50), ("hat", 300, 360, 70, 50)
VISITOR = person(470)


def of_things(*stretches, yes=True):
    _, events, _ = watch(*stretches, checker=Checker(yes=yes))
    return [each for each in events if each.thing.label != "person"]


def visit(before, after, *, leaves=True):
    meanwhile = (room(*before, VISITOR), 8), (room(VISITOR), 12), (room(*after, VISITOR), 12)
    return (room(*before), 6), *meanwhile, *[(room(*after), 15)] * leaves


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ([HERE], [], ["gone"]),
        ([], [HERE], ["appeared"]),
        ([HERE], [THERE], ["moved"]),
        ([HERE], [HERE], []),
    ],
    ids=["taken", "put down", "moved", "put back"],
)
def test_one_happening_is_one_event(before, after, kinds):
    events = of_things(*visit(before, after))
    assert told(events) == [(kind, "hat") for kind in kinds]
    assert all(each.by_person for each in events)


def test_a_move_is_told_though_the_visitor_upset_the_light():
    def shaded(*things):
        picture = room(*things, VISITOR)
        dimmed = (picture * np.linspace(0.1, 1, 640)[:, None]).astype(np.uint8)
        return np.where((picture == ROOM).all(axis=2, keepdims=True), dimmed, picture)

    stretches = (room(HERE), 6), (shaded(), 12), (shaded(THERE), 12), (room(THERE), 15)
    assert told(of_things(*stretches)) == [("moved", "hat")]


def test_nothing_is_gone_while_someone_who_may_hold_it_is_there():
    assert of_things(*visit([HERE], [], leaves=False)) == []


def test_nothing_happens_that_the_checker_denies():
    assert of_things(*visit([HERE], [THERE]), yes=False) == []


def test_what_changes_on_a_screen_is_no_event():
    screen = "tv", 60, 260, 260, 200
    assert of_things((room(screen), 6), (room(screen, HERE), 15), (room(screen), 15)) == []


def test_a_short_move_is_told_though_its_two_ends_make_one_patch():
    events = of_things(*visit([HERE], [("hat", 196, 330, 70, 50)]))
    assert told(events) == [("moved", "hat")]


def test_what_is_put_down_within_reach_has_moved_and_is_told_once():
    reaching = VISITOR, ("person", 280, 60, 200, 30)
    meanwhile = (room(HERE, *reaching), 8), (room(*reaching), 12), (room(THERE, *reaching), 50)
    [moved] = of_things((room(HERE), 6), *meanwhile, (room(THERE), 15))
    assert (moved.kind, moved.thing.label) == ("moved", "hat") and moved.time < 8


def test_what_is_taken_while_something_nameless_changes_has_at_least_moved():
    events = of_things(*visit([HERE], [("board", 300, 360, 70, 50)]))
    assert told(events) == [("moved", "hat")]


@pytest.mark.parametrize(("before", "expected"), [([HERE], [("moved", "hat")]), ([], [])])
def test_what_a_larger_thing_is_put_over_is_not_gone(before, expected):
    events = of_things(*visit([*before, ("cup", 315, 370, 40, 30)], [THERE]))
    assert told(events) == expected


def test_a_hand_that_rests_long_on_what_it_has_moved_makes_no_second_move():
    arm = "person", 330, 345, 160, 30
    meanwhile = (room(HERE, VISITOR), 8), (room(VISITOR), 12), (room(THERE, VISITOR, arm), 60)
    events = of_things((room(HERE), 6), *meanwhile, (room(THERE), 15))
    assert told(events) == [("moved", "hat")]
