"""The one answering path, with scripted models."""

from dataclasses import replace

import numpy as np
import pytest
from fakes import photo, pipeline, reply_about, scene_with, scripted, thing

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.models.encoded_image import EncodedImage
from selftalk_ros.talk.choosing import says_something
from selftalk_ros.talk.request import Request

SOFA = thing("sofa", (0.1, 0.3, 0.9, 0.9))
BACKPACK = thing("backpack", (0.4, 0.35, 0.55, 0.6))
CHAIRS = [thing("chair", (0.15 * n, 0.0, 0.15 * n + 0.1, 0.2)) for n in range(5)]


def replies(robot, scene):
    return lambda text: robot.talker.reply(scene, robot.parser.query(text))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("what do you see", "I see a sofa, a backpack and chairs."),
        ("what is on the couch", "A backpack."),
        ("where is the backpack", "On the sofa."),
        ("is my bag here", "Yes, there is a bag on the sofa."),
        ("how many chairs are there", "At least five."),
        ("how far is the sofa", "I have no depth for that, so I can't tell how far it is."),
        ("is my sofa heavy", "I can't tell that by looking."),
        ("what color is the dog", "I don't see a dog."),
        ("is there a dog", "I don't see a dog."),
        ("how old is the man", "I don't see anyone."),
    ],
)
def test_what_the_boxes_settle_and_what_nothing_can(question, words):
    robot = pipeline(scripted({}, ["sofa"]))
    exchange = replies(robot, scene_with(robot, SOFA, BACKPACK, *CHAIRS))(question)
    assert (exchange.utterance, exchange.cause, exchange.origin) == (words, "person", "person")


@pytest.mark.parametrize(("answer", "volunteered"), [("bag", True), ("cat", False)])
def test_what_is_on_what_is_volunteered_only_if_the_answerer_agrees(answer, volunteered):
    models = scripted({"What is on the sofa?": (answer, 0.3)}, ["sofa", "bag"])
    robot = pipeline(models)
    scene = scene_with(robot, SOFA, BACKPACK)
    [reply] = robot.talker.replies(scene, [robot.parser.query("What is on the sofa?")])
    assert (reply.fact.value, reply.evidence.seen) == ("backpack", volunteered)
    assert says_something(reply) == volunteered


@pytest.mark.parametrize(("answer", "volunteered"), [("on desk", True), ("desk", False)])
def test_a_place_is_volunteered_only_with_its_preposition(answer, volunteered):
    models = scripted({"Where is the lamp?": (answer, 0.9)}, ["lamp", "desk"])
    robot = pipeline(models)
    replies = robot.talker.replies(
        scene_with(robot, SOFA), [robot.parser.query("Where is the lamp?")]
    )
    assert replies[0].fact.value == answer
    assert says_something(replies[0]) == volunteered


@pytest.mark.parametrize(("top", "seen"), [(0.0, True), (0.7, False)])
def test_the_boxes_bear_an_answer_out_only_if_they_allow_its_relation(top, seen):
    robot = pipeline(scripted({"What is above the sofa?": ("clock", 0.5)}, ["sofa", "clock"]))
    scene = scene_with(robot, SOFA, thing("clock", (0.4, top, 0.5, top + 0.15)))
    [reply] = robot.talker.replies(scene, [robot.parser.query("What is above the sofa?")])
    assert (reply.fact.value, reply.evidence.seen) == ("clock", seen)


def test_a_side_answers_where_and_nothing_else():
    robot = pipeline(scripted({"What is the cat lying on?": ("on rug", 0.9)}, ["cat", "rug"]))
    ask = replies(robot, scene_with(robot, thing("cat", (0.0, 0.5, 0.2, 0.7))))
    assert ask("Where is the cat?").utterance == "On the left."
    assert ask("What is the cat lying on?").utterance == "On the rug."


def test_depth_gives_a_distance():
    robot = pipeline(scripted({}, []))
    frame = Frame(photo("coffee"), geometry=Geometry(depth=np.full((48, 64), 2.5, np.float32)))
    scene = replace(robot.look(frame), things=(SOFA,), confirmed=True)
    assert replies(robot, scene)("how far is the sofa").utterance == "About 2.5 metres."


def test_the_boxes_do_not_answer_for_a_thing_that_is_described():
    robot = pipeline(scripted({"What is on the red sofa?": ("cat", 0.9)}, ["red sofa", "cat"]))
    scene = scene_with(robot, SOFA, BACKPACK)
    assert replies(robot, scene)("What is on the red sofa?").answer == "cat"


def test_one_question_has_one_answer_whoever_asks_and_in_whatever_words():
    answers = {"What color is the mug?": ("white", 0.9), "What colour is my cup?": ("red", 0.9)}
    robot = pipeline(scripted(answers, ["mug", "cup"]))
    scene = scene_with(robot)
    own = robot.talker.think(scene)
    told = [replies(robot, scene)(question) for question in answers]
    assert {(e.answer, e.confidence, e.certainty) for e in (own, *told)} == {
        (own.answer, own.confidence, "sure")
    }
    assert robot.talker.think(scene) is None, "it has been said"


def test_a_question_that_fits_no_attribute_goes_to_the_answerer_as_it_is():
    answers = {"What's the sea like?": ("calm", 0.9), "What's on the person's head?": ("hat", 0.9)}
    answers["What is the person wearing?"] = "coat", 0.9
    robot = pipeline(scripted(answers, ["sea", "person", "head", "hat", "coat"]))
    ask = replies(robot, scene_with(robot, SOFA, thing("person", (0, 0, 0.2, 0.9))))
    assert [ask(each).answer for each in reversed(answers)] == ["coat", "hat", "calm"]


def test_a_third_thing_makes_it_another_question():
    first, second = (f"What is on the floor next to the {each}?" for each in ("bed", "door"))
    answers = {first: ("shoe", 0.9), second: ("box", 0.9)}
    robot = pipeline(scripted(answers, ["floor", "bed", "door", "shoe", "box"]))
    ask = replies(robot, scene_with(robot))
    assert [ask(first).answer, ask(second).answer] == ["shoe", "box"]


def test_a_counter_will_do_for_a_table():
    robot = pipeline(scripted({"What color is the table?": ("white", 0.9)}, []))
    scene = scene_with(robot, thing("counter", (0.1, 0.5, 0.9, 0.9)))
    assert replies(robot, scene)("What color is the table?").answer == "white"


@pytest.mark.parametrize(("odds", "certainty"), [(-0.5, "absent"), (0.5, "unknown")])
def test_a_weak_yes_is_no_denial(odds, certainty, monkeypatch):
    robot = pipeline(scripted({"What color is the theremin?": ("red", 0.9)}, []))
    monkeypatch.setattr(EncodedImage, "affirm", lambda _, questions: [odds] * len(questions))
    scene = robot.look(Frame(photo("coffee")))
    assert replies(robot, scene)("What color is the theremin?").certainty == certainty


def test_an_answer_that_names_what_is_not_there_gives_way():
    models = scripted({"What is on the shelf?": ("vase", 0.9)}, ["shelf"])
    exchange = reply_about(pipeline(models), photo("coffee"), "What is on the shelf?")
    assert (exchange.certainty, exchange.answer, exchange.confidence) == ("unknown", "", None)


def test_a_thing_that_was_denied_does_not_come_back_as_an_answer():
    robot = pipeline(scripted({"What is next to the cup?": ("saucer", 0.9)}, ["cup", "saucer"]))
    scene = scene_with(robot)
    said = ["What is next to the cup?", "there is no saucer", "What is next to the cup?"]
    before, _, after = (
        robot.conversation.reply(Request(text), scene).exchange.answer for text in said
    )
    assert (before, after) == ("saucer", "")


def test_a_guess_at_a_person_in_view_is_declined():
    models = scripted({"What color is the skin?": ("white", 0.9)}, ["person", "skin"])
    exchange = reply_about(pipeline(models), photo("astronaut"), "What color is the skin?")
    assert (exchange.answer, exchange.utterance) == ("", phrasing.WHY_NOT["personal"])


def test_an_answer_without_confidence_is_never_sure():
    robot = pipeline(scripted({"What is this?": ("cup", None)}))
    exchange = reply_about(robot, photo("coffee"), "What is this?")
    assert (exchange.certainty, exchange.confidence) == ("unsure", None)


def test_a_black_frame_has_a_colour_and_nothing_else():
    answers = {"What is this?": ("cat", 0.9), "What color is it?": ("black", 0.9)}
    robot, black = pipeline(scripted(answers)), np.zeros((480, 640, 3), np.uint8)
    said = [reply_about(robot, black, question).utterance for question in answers]
    assert said == ["I can't make anything out.", "Black."]


@pytest.mark.parametrize(
    "question", ["What color is the sofa?", "Is the sofa gray?", "Is there a red sofa?"]
)
def test_a_picture_without_colours_settles_no_question_about_them(question):
    answers = {question: ("gray" if "color" in question else "yes", 0.9)}
    robot = pipeline(scripted({**answers, "Is the sofa clean?": ("yes", 0.9)}, ["sofa"]))
    ask = replies(robot, replace(scene_with(robot, SOFA), monochrome=True))
    assert (ask(question).answer, ask(question).utterance) == ("", phrasing.NO_COLORS)
    assert ask("Is the sofa clean?").answer == "yes"


@pytest.mark.parametrize(("written", "said"), [("Yes we can", "Yes we can"), ("Nothing.", "")])
def test_it_reads_what_is_written_though_asked_whether_it_can(written, said):
    robot = pipeline(scripted({"What is written on the poster?": (written, None)}, ["poster"]))
    assert replies(robot, scene_with(robot))("can you read the poster").answer == said
