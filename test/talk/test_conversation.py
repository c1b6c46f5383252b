"""Talk with a person: the real parser, talker and store, over scripted models."""

import numpy as np
import pytest
from fakes import photo, thing
from remembered import exported
from sofa_robot import Robot

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.talk.conversation import Conversation
from selftalk_ros.talk.parameters import CONVERSING
from selftalk_ros.talk.request import Request
from training.data.own import read_csv


@pytest.fixture
def robot(tmp_path):
    return Robot(tmp_path / "journal")


def test_it_and_that_are_what_was_last_named_or_else_what_stands_out(robot):
    assert robot.answers("what color is it") == "red"
    assert robot.answers("what color is the sofa", "what color is it") == "tan"
    robot.see(photo("coffee"), robot.sofa, robot.backpack, thing("book", (0.1, 0.5, 0.2, 0.6)))
    assert robot.answers("what is on the sofa") == "backpack, book"
    turn = robot.turn("what color is it")
    assert (turn.exchange.utterance, turn.intent) == ("Red.", "question")
    assert turn.exchange.query.thing == robot.backpack.id
    assert (turn.exchange.cause, turn.exchange.origin) == ("person", "person")


@pytest.mark.parametrize(
    ("text", "intent", "word"),
    [
        ("hello", "smalltalk", "Hello"),
        ("good job", "smalltalk", "Thank"),
        ("never mind", "smalltalk", "All right"),
        ("shut up", "quiet", "quiet"),
        ("you can talk again", "resume", "Gladly"),
        ("undo", "undo", "no lesson"),
        ("go to the kitchen", "other", "I don't drive"),
        ("remind me at seven", "other", "can't set reminders"),
        ("what can I cook with this", "open", "advice on food"),
        ("what's your name", "smalltalk", "I'm Robot"),
        ("I'm Anna", "smalltalk", "nice to meet you"),
        ("was ist auf dem Sofa", "other", "English"),
        ("no, it's seven", "other", "a colour"),
    ],
)
def test_what_is_no_question_or_lesson_gets_a_word_and_is_not_stored(robot, text, intent, word):
    robot.turn("what color is the saucer")
    turn = robot.turn(text)
    assert turn.intent == intent
    assert word in turn.exchange.utterance
    assert (robot.store.journal.count(), robot.taught) == (1, [])


def test_a_correction_is_read_back_and_holds_in_other_words_for_that_view_only(robot):
    wrong = robot.turn("What is in the cup?").exchange
    turn = robot.turn("no, it's coffee")
    assert (turn.intent, turn.exchange.follows) == ("teach", wrong.id)
    assert turn.exchange.utterance == "Oh, coffee. Thank you."
    robot.see(np.roll(photo("coffee"), 70, 1))
    assert robot.answers("What's in my cup?") == "coffee"
    robot.see(photo("rocket"))
    assert robot.answers("What is in the cup?") == "tea"


def test_a_correction_of_a_thing_follows_that_thing_and_no_other(robot):
    robot.says("what color is the backpack", "it should be dark brown")
    robot.see(photo("rocket"), robot.backpack)
    assert robot.answers("what color is the backpack") == "dark brown"
    robot.see(photo("chelsea"), thing("backpack", (0.1, 0.1, 0.3, 0.3)))
    assert robot.answers("what color is the backpack") == "red"


def test_a_name_sticks_to_the_thing_and_works_in_recall_after_a_restart(robot, tmp_path):
    assert robot.says("that's the lab's backpack") == "The lab's backpack, then."
    robot.see(photo("rocket"), robot.backpack)
    assert robot.scene.things[0].name == "the lab's backpack"
    assert robot.says("whose backpack is that") == "The lab's."
    assert robot.answers("what is that") == "the lab's backpack"
    assert robot.store.close() is None
    later = Conversation(
        None, MemoryStore(tmp_path / "journal", Settings(), print), robot.pipeline.parser
    )
    assert (
        later.reply(Request("where is the lab's backpack"), None).exchange.answer == "on the sofa"
    )
    assert "the lab's backpack" in later.recall("what was on the sofa").message.lower()


def test_a_new_word_for_a_thing_can_be_asked_for(robot):
    assert robot.turn("is there a kicker").exchange.certainty == "absent"
    robot.says("what is that", "it's called a kicker")
    robot.see(photo("rocket"), robot.backpack)
    assert robot.answers("is there a kicker") == "yes"
    assert robot.answers("what is that") == "kicker"


def test_a_thing_that_is_denied_is_absent(robot):
    assert "no saucer" in robot.says("what color is the saucer", "there is no saucer")
    assert robot.turn("what color is the saucer").exchange.certainty == "absent"


def test_denying_what_it_never_took_to_be_there_teaches_nothing(robot):
    robot.turn("what color is the saucer")
    assert robot.turn("there is no phone").failure
    assert robot.taught == []
    assert robot.turn("there is no backpack").intent == "teach"
    robot.see(photo("coffee"), robot.sofa, robot.backpack)
    assert robot.scene.things == (robot.sofa,)


def test_a_wrong_answer_is_withdrawn_until_the_right_one_is_given(robot):
    assert robot.says("what color is the saucer", "wrong answer").endswith("right answer?")
    assert robot.turn("what color is the saucer").exchange.certainty == "unknown"
    assert robot.answers("wrong answer", "brown", "what color is the saucer") == "brown"
    assert robot.taught == ["brown"]


@pytest.mark.parametrize("texts", [("wrong answer", "brown"), ("hello", "no, it's brown")])
def test_a_remark_of_its_own_does_not_take_the_correction_of_a_reply(robot, texts):
    wrong = robot.turn("what color is the saucer").exchange
    robot.turn(texts[0])
    query = robot.pipeline.parser.query("How many chairs are there?")
    robot.pipeline.note(robot.pipeline.talker.reply(robot.scene, query), robot.scene.frame)
    assert robot.turn(texts[1]).exchange.question == wrong.question
    assert robot.taught == ["brown"]


def test_undo_takes_back_one_lesson_at_a_time(robot):
    robot.says("what color is the saucer", "no, it's blue", "no, it's green")
    assert robot.taught == ["green"]
    assert "green" in robot.says("undo")
    assert robot.answers("what color is the saucer") == "blue"
    assert robot.answers("undo", "what color is the saucer") == "white"


def test_undo_leaves_the_lessons_of_an_earlier_start(robot, tmp_path):
    robot.says("remember that my keys are in the basket")
    later = Robot(tmp_path / "journal")
    assert later.turn("undo").failure
    assert later.taught == ["in the basket"]


def test_the_same_words_name_two_things_and_undo_reaches_the_scene(robot):
    robot.says("where is the backpack", "that's mine", "what color is the sofa", "that's mine")
    assert robot.taught == ["my backpack", "my sofa"]
    assert len(robot.store.journal.lessons()) == 2
    named = robot.store.observe(robot.scene)
    assert [each.name for each in named.things] == ["my sofa", "my backpack"]
    robot.says("undo")
    assert [each.name for each in robot.store.observe(named).things] == ["", "my backpack"]


def test_it_is_no_way_round_what_it_keeps_from_saying_or_learning_of_a_person(robot):
    robot.see(photo("astronaut"), robot.sofa, thing("person", (0.2, 0.0, 0.8, 1.0)))
    for text in ("what color is it", "is it asleep"):
        robot.turn("is there a person")
        assert robot.turn(text).exchange.query.attribute == "personal"
    assert "who people are" in robot.says("is there a person", "it's called Bob")
    assert robot.taught == []


def test_a_deleted_name_comes_off_the_thing(robot):
    robot.says("that's the lab's backpack")
    robot.store.journal.forget(next(iter(robot.store.lessons())).id)  # as the command does
    robot.see(photo("coffee"), robot.backpack)
    assert robot.scene.things[0].name == ""


def test_a_told_fact_is_kept_without_a_frame_and_found_every_way(robot):
    assert robot.says("remember that my keys are in the bowl").endswith(
        "your keys are in the bowl."
    )
    robot.says("remember that my keys are in the basket")
    assert robot.taught == ["in the basket"]
    assert b"JFIF" not in robot.store.journal.path.read_bytes()
    turn = robot.turn("where are my keys")
    assert turn.intent == "recall"
    assert "your keys are in the basket" in turn.exchange.utterance
    assert robot.conversation.recall("keys").message == turn.exchange.utterance


def test_where_a_thing_is_comes_from_memory_only_while_it_is_out_of_view(robot):
    for _ in range(3):
        robot.see(photo("coffee"), robot.sofa, robot.backpack)
    assert robot.turn("where is the backpack").intent == "question"
    robot.see(photo("rocket"))
    turn = robot.turn("where is the backpack")
    assert turn.intent == "recall"
    assert "On the sofa" in turn.exchange.utterance


def test_with_no_picture_a_question_about_the_view_fails(robot):
    assert (
        "nothing to look at"
        in robot.conversation.reply(Request("what color is the sofa", "ask"), None).failure
    )


def test_an_earlier_exchange_can_be_corrected_and_trained_on(robot, tmp_path):
    wrong = robot.turn("How many chairs are there?").exchange
    robot.see(photo("rocket"))
    robot.turn("Is the door open?")
    assert robot.turn("purple", "correct", wrong.id).failure
    turn = robot.turn("three", "correct", wrong.id)
    assert (turn.exchange.utterance, turn.failure) == ("Oh, three chairs. Thank you.", "")
    robot.says("remember that my keys are in the basket")
    assert exported(robot.store, tmp_path / "out")[1] == 1
    [sample] = read_csv(tmp_path / "out/corrections.csv")
    assert (sample.question, *sample.answers) == (wrong.question, "3")


def test_the_older_services_give_the_same_replies(robot):
    robot.turn("what color is the saucer")
    assert robot.turn("never mind", "correct").intent == "smalltalk"
    assert robot.turn("be quiet", "ask").intent == "quiet"
    assert robot.conversation.recall("hello").message == "Hello."
    with pytest.raises(SelfTalkError, match="Name a thing"):
        robot.conversation.recall("no, that one should be dark brown")
    assert robot.taught == []


def test_a_lesson_that_cannot_be_saved_holds_and_is_owned_up_to(tmp_path):
    robot = Robot(tmp_path)
    robot.turn("what color is the saucer")
    turn = robot.turn("no, it's brown")
    assert "is not saved" in turn.failure
    assert "may forget" in turn.exchange.utterance
    assert robot.answers("what color is the saucer") == "brown"


def test_it_rarely_asks_a_person_about_a_puzzling_thing_and_learns_the_reply(robot):
    puzzle, other = (
        thing("toaster", (0.4, 0.4, 0.6, 0.7), 0.5),
        thing("vase", (0, 0, 0.3, 0.3), 0.5),
    )
    person = thing("person", (0.8, 0.0, 1.0, 1.0))

    def plea(seconds, *things):
        robot.see(photo("rocket"), *things, candidates=(puzzle, other), time=seconds)
        return robot.conversation.request_help(robot.scene)

    assert plea(0, person) is plea(CONVERSING.doubt) is None
    assert plea(CONVERSING.doubt + 1, person).things == (puzzle,)
    assert robot.says("a kettle") == "Oh, a kettle. Thank you."
    assert plea(CONVERSING.pause, person) is None
    assert "kettle" in [each.name for each in robot.scene.things]
    assert plea(2 * CONVERSING.pause, person).things == (other,)
    assert plea(10 * CONVERSING.pause, person) is None


def test_it_repeats_itself_and_says_how_it_knows(robot):
    assert robot.says("say that again") == "I haven't said anything yet."
    assert robot.says("what color is the sofa", "are you sure", "say that again") == "Tan."
    assert robot.says("no, it's green", "how do you know") == "That is what I was told."
