"""A watch is read back, fires once on the evidence of several frames, and outlasts a restart."""

from dataclasses import replace

import pytest
from fakes import photo, thing
from sofa_robot import Robot

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Event
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.talk.parameters import WATCHING

SOMEONE = thing("person", (0.0, 0.1, 0.2, 0.9))


@pytest.fixture
def robot(tmp_path):
    robot = Robot(tmp_path / "journal")
    robot.published = []
    robot.pipeline.on_events = lambda scene: robot.published.extend(scene.events)
    return robot


def happens(robot, kind, what, **more):
    scene = replace(robot.scene, events=(Event(kind, what, 1.0, **more),))
    robot.pipeline.perception.update = lambda frame, now: scene
    robot.pipeline.update(scene.frame, 1.0)
    return remarks(robot)


def looks(robot, *things, pixels=None, again=None):
    """One more frame, a second later. Returns whether the watches had any work to do.

    With no `things` the detector is not run unless it is asked for, and it then finds `again`.
    """
    now = robot.scene.time + 1
    frame = Frame(photo("coffee").copy() if pixels is None else pixels)
    robot.scene = replace(robot.scene, frame=frame, time=now, things=things or robot.scene.things)
    robot.scene = replace(robot.scene, examined=bool(things))
    robot.pipeline.perception.peek = lambda *_: replace(
        robot.scene, things=again or robot.scene.things, examined=True
    )
    robot.conversation.watches.on_events(robot.scene)
    if due := robot.conversation.watches.is_due(now):
        robot.pipeline.keep_watch(robot.scene)
    return due


def remarks(robot):
    return [exchange for exchange, _ in iter(robot.pipeline.talker.tell_news, None)]


@pytest.mark.parametrize(
    ("said", "condition"),
    [
        ("tell me when someone comes in", "someone comes in"),
        ("let me know when the postman arrives", "someone comes in"),
        ("tell me when the cat is on the table", "the cat is on the table"),
        ("let me know as soon as the van is at the gate", "the van is near the gate"),
        ("tell me if the door is open", "the door is open"),
        ("tell me when the fridge opens", "the fridge is open"),
        ("keep an eye on my backpack", "your backpack is moved or taken"),
        ("tell me if anyone takes it", "the backpack is moved or taken"),
        ("let me know when the person leaves", "someone leaves"),
        ("warn me if somebody waves", "someone is waving"),
        ("tell me when there are three people", "there are at least three people"),
        ("let me know if the cat goes to sleep", "the cat is sleeping"),
        ("tell me if there are more than two people", "there are at least three people"),
        ("tell me when the door is no longer open", "the door is closed"),
        ("tell me if the lamp is not on", "the lamp is off"),
        ("tell me when the backpack is not on the sofa", "the backpack is moved or taken"),
        ("tell me when she gets up", "someone is getting up"),
        ("shout if she wanders off", "someone leaves"),
        ("tell me when no one is in the room", "someone leaves"),
    ],
)
def test_it_reads_the_watch_back(robot, said, condition):
    turn = robot.turn(said)
    assert (turn.intent, turn.exchange.utterance) == ("watch", f"I'll tell you when {condition}.")
    assert [each.id for each in robot.store.watches] == [turn.watch] and not robot.taught


@pytest.mark.parametrize(
    "said",
    ["tell me when my phone rings", "tell me if she looks upset", "keep an eye on the kiln"],
)
def test_it_says_what_it_cannot_watch_for(robot, said):
    assert "can't" in robot.turn(said).failure and not robot.store.watches


@pytest.mark.parametrize(
    "said",
    [
        "tell me if she rolls onto her front",
        "let me know when he spits the dummy out",
        "tell me when the door is open and the lamp is on",
        "tell me if the fridge is open for more than two minutes",
        "if his blanket comes off could you tell me",
    ],
)
def test_a_condition_that_it_has_only_half_understood_is_not_kept(robot, said):
    assert "didn't get what to watch for" in robot.turn(said).failure and not robot.store.watches
    assert not robot.taught


@pytest.mark.parametrize(
    "said",
    [
        "tell me when the cat stops eating",
        "tell me when he has finished reading",
        "tell me when there are fewer than three apples",
        "let me know if the dog doesn't move",
    ],
)
def test_a_negated_condition_does_not_become_its_opposite(robot, said):
    assert "not for it to stop" in robot.turn(said).failure and not robot.store.watches


def test_a_condition_may_come_bare(robot):
    assert robot.turn("the door is open", "watch").watch and not robot.taught


def test_it_fires_once_and_speaks_for_the_event(robot):
    watch = robot.turn("tell me when someone comes in").watch
    assert [each.cause for each in happens(robot, "gone", SOMEONE)] == ["gone"]
    [remark] = happens(robot, "appeared", SOMEONE)
    assert (remark.cause, remark.answer) == ("watch", "someone comes in")
    assert [(e.kind, e.watch) for e in robot.published[1:]] == [("watch", watch), ("appeared", 0)]
    assert [each.cause for each in happens(robot, "appeared", SOMEONE)] == ["appeared"]


def test_whoever_asks_has_not_come_in(robot):
    robot.turn("tell me when someone comes in")
    assert not looks(robot, SOMEONE) and not looks(robot, SOMEONE) and not remarks(robot)


def test_a_watch_on_a_thing_ignores_other_things(robot):
    robot.turn("keep an eye on the backpack")
    assert [each.cause for each in happens(robot, "gone", thing("cup", None))] == ["gone"]
    assert [each.cause for each in happens(robot, "moved", robot.backpack)] == ["watch"]


def test_a_fall_is_asked_about_as_well_as_reported(robot):
    robot.turn("tell me if anyone falls")
    assert [each.cause for each in happens(robot, "on_floor", SOMEONE)] == ["on_floor", "watch"]


def test_one_frame_is_not_enough(robot):
    cat = thing("cat", (0.4, 0.4, 0.6, 0.6))
    robot.turn("tell me when you see a cat")
    looks(robot, cat)
    looks(robot, robot.sofa)
    looks(robot, cat)
    assert not remarks(robot)
    looks(robot)
    assert [each.things for each in remarks(robot)] == [(cat,)] and not robot.store.watches


def test_one_detection_is_not_two_looks(robot):
    robot.turn("tell me when you see a cat")
    looks(robot, thing("cat", (0.4, 0.4, 0.6, 0.6)))
    assert looks(robot, again=(robot.sofa,))
    assert not looks(robot) and not remarks(robot) and robot.store.watches


def test_a_state_is_put_to_the_answerer_only_while_the_picture_changes(robot):
    script, door = robot.pipeline.models.answerer, thing("door", (0.6, 0.0, 0.9, 0.9))
    robot.turn("tell me if the door is open")
    assert looks(robot, door) and not any(looks(robot) for _ in range(5)) and not remarks(robot)
    script.answers = {"Is the door open?": ("yes", 0.9)}
    assert looks(robot, door) and not looks(robot) and not remarks(robot)  # nothing has changed
    opened = photo("coffee").copy()
    opened[100:300, 420:520] = 0
    assert looks(robot, door, pixels=opened) and looks(robot, pixels=opened)
    assert [each.answer for each in remarks(robot)] == ["the door is open"]


def test_watches_are_listed_cancelled_and_kept_over_a_restart(robot):
    robot.says("keep an eye on the backpack", "tell me if the door is open")
    robot.says("tell me when someone comes in", "tell me if the door is open")
    assert robot.says("stop watching the door").endswith("won't tell you when the door is open.")
    again = Robot(robot.store.journal.path)
    listed = "I'll tell you when the backpack is moved or taken, and when someone comes in."
    assert again.says("what are you watching for") == listed
    again.turn("stop watching it")
    assert [each.subject for each in robot.store.watches] == ["backpack"], "in the first one too"
    again.turn("cancel all watches")
    assert not MemoryStore(robot.store.journal.path, Settings(), pytest.fail).watches


def test_there_is_a_limit(robot):
    for count in range(2, WATCHING.most + 3):
        turn = robot.turn(f"tell me when there are {count} people")
    assert "Cancel one first" in turn.failure and len(robot.store.watches) == WATCHING.most


@pytest.mark.parametrize("someone", [True, False], ids=["after a hand", "by itself"])
def test_a_watched_thing_has_moved_if_its_spot_differs_once_someone_has_been_at_it(robot, someone):
    box, moved = robot.backpack.box, photo("coffee").copy()
    moved[150:280, 230:410] = photo("astronaut")[150:280, 230:410]
    robot.turn("keep an eye on the backpack")
    looks(robot, robot.backpack)
    looks(robot, robot.backpack, *[thing("person", box)] * someone)
    for _ in range(3):
        looks(robot, robot.backpack, pixels=moved)
    assert [each.cause for each in remarks(robot)] == ["watch"] * someone


def test_cancelling_what_it_could_not_watch_for_leaves_the_others(robot):
    robot.says("keep an eye on the backpack", "don't tell me when my phone rings any more")
    assert len(robot.store.watches) == 1


def test_a_count_is_of_those_at_the_place(robot):
    on_it, far_off = thing("person", (0.3, 0.3, 0.5, 0.8)), thing("person", (0.0, 0.0, 0.02, 0.1))
    robot.turn("tell me when there are two people on the sofa")
    for _ in range(3):
        looks(robot, robot.sofa, on_it, far_off)
    assert robot.store.watches[0].kind == "count"
