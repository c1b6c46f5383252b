"""Which words are for the robot."""

import pytest

from selftalk_ros.audio.calling import without_call
from selftalk_ros.audio.gate import FOLLOW_UP_SECONDS, MOST_FOLLOW_UPS, Gate
from selftalk_ros.core.settings import Settings


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("robot", "Robot, what is on the table?", "what is on the table?"),
        ("robot", "hey robot where is my mug", "where is my mug"),
        ("robot", "ROBOT IS THE DOOR OPEN", "IS THE DOOR OPEN"),
        ("robot", "Robot can you see it.", "can you see it."),
        ("robot", "What color is the sofa, Robot?", "What color is the sofa?"),
        ("robot", "what is on the table robot", "what is on the table"),
        ("robot", "what is that robot", "what is that"),
        ("robot", "Tell me, robot, what you see.", "Tell me what you see."),
        ("robot", "excuse me robot where are we", "excuse me where are we"),
        ("robot", "Good morning Robot.", "Good morning."),
        ("robot", "Robot, is that a robot?", "is that a robot?"),
        ("robot", "Is that a robot, robot?", "Is that a robot?"),
        ("robot", "Row bot, be quiet.", "be quiet."),
        ("robot", "Robots, be quiet.", "be quiet."),
        ("robot", "Okay, robot.", ""),
        ("friday", "Fridey, stop.", "stop."),
        ("Friday", "Fry day, stop.", "stop."),
        ("WALL-E", "Wally, stop.", "stop."),
        ("R2D2", "R2-D2, stop.", "stop."),
        ("Zoë", "Zoe, stop.", "stop."),
        ("Mr Robot", "Mr. Robot, stop.", "stop."),
        ("robot", "I bought a robot.", None),
        ("robot", "We really must buy a new robot.", None),
        ("robot", "The robot is in the kitchen", None),
        ("robot", "my robot vacuum is stuck", None),
        ("robot", "Robots are taking over.", None),
        ("robot", "Robot's battery is low.", None),
        ("robot", "Rabbit, anyone?", None),
        ("robot", "About time.", None),
        ("friday", "Shall we meet on Friday?", None),
        ("friday", "Today is Friday.", None),
        ("friday", "Friday is fine for me.", None),
        ("friday", "Fried eggs, please.", None),
        ("", "What is that?", None),
    ],
)
def test_a_call_is_told_from_a_mention(name, text, words):
    assert without_call(text, name) == words


@pytest.fixture
def gate():
    gate = Gate(Settings(), lambda: gate.now)
    gate.now = 100.0
    return gate


def test_the_name_is_needed_except_just_after_a_reply(gate):
    assert gate.admit("What is that?") is None
    gate.said("What is on the table? A mug.")
    assert gate.admit("How many?") is None
    assert gate.admit("Robot, what is on the table?").called
    gate.said("A mug.", invites=True)
    heard = gate.admit("No, a red mug")
    assert (heard.words, heard.called, gate.open) == ("No, a red mug", False, False)
    gate.said("A red mug, then.", invites=True)
    gate.now += FOLLOW_UP_SECONDS + 2
    assert gate.admit("Thank you") is None
    assert gate.admit("Thank you", began=gate.now - 3)


def test_after_the_name_alone_the_next_words_are_a_call(gate):
    assert gate.admit("Hey, robot!").name_only
    gate.now += 1
    assert gate.admit("Where are we?").called


def test_a_television_cannot_keep_the_window_open(gate):
    assert gate.admit("Robot, hello")
    replies = 0
    while replies < 20:
        gate.said("Hello.", invites=True)
        gate.now += 3
        if not gate.admit("What a lovely day"):
            break
        replies += 1
    assert replies == MOST_FOLLOW_UPS


def test_its_own_words_are_refused_even_with_its_name_or_misheard_or_late(gate):
    gate.said("Robot is my name. The mug is on the sofa, where I saw it.", invites=True)
    gate.now += 5
    for echo in ("Robot is my name", "robot", "the mud is on the soda", "I saw"):
        assert gate.admit(echo) is None
    assert gate.admit("Robot, stop", gate.now - 2, over_own_voice=True) is None
    gate.now += 3
    assert gate.admit("The mug is on the sofa.", gate.now) is None
    assert gate.admit("The mug is in the sink.", gate.now)


def test_over_its_own_voice_only_a_call_counts(gate):
    gate.said("The mug is on the sofa.", invites=True)
    assert gate.admit("Be quiet", gate.now, over_own_voice=True) is None
    assert gate.admit("Robot, mug is on the sofa", gate.now, over_own_voice=True) is None
    assert gate.admit("Robot, be quiet", gate.now, over_own_voice=True).words == "be quiet"


def test_empty_and_endless_texts_are_refused(gate):
    gate.said("Yes?", invites=True)
    assert [gate.admit(text) for text in ("", " ... ", "robot " * 100_000)] == [None] * 3


def test_only_a_plain_cry_for_help_needs_no_name_and_only_once_a_minute():
    now = 0.0
    gate = Gate(Settings(), lambda: now)
    for text in ("Can you help me with the shopping?", "I'm dying for a coffee.", "Be quiet."):
        assert gate.admit(text, now) is None
    assert gate.admit("Help, I've fallen and I can't get up!", now, over_own_voice=True).cry
    now = 59.0
    assert gate.admit("Somebody help me!", now) is None
    assert gate.admit("Robot, help me!", now).called
    now = 61.0
    assert gate.admit("Somebody help me!", now).cry
    assert not gate.open
