import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.backends.chat import LIST, LONGEST, Chat, Completion, ReplyMonitor, Token


def saying(text, ended=True, tokens=()):
    monitor = ReplyMonitor(lambda cause, _: ModelError(cause))
    return Chat(lambda turns: [Completion(text, ended, tokens) for _ in turns], monitor)


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        (" table?", "What is on the table?"),
        ("table?", "What is on the table?"),
        (" table? Is it red?", "What is on the table?"),
        (LIST + "What is on the table?", "What is on the table?"),
        ("3. **what is on the table?**", "What is on the table?"),
        ('"What is on the table?"\n', "What is on the table?"),
        ("Sure! What is on the table?", ""),
        ("Is the door open?", ""),
        (" table is a mug. Why?", ""),
        (" table of the table of the", ""),
        ("", ""),
    ],
)
def test_a_question_begins_with_its_opener_and_ends(reply, question):
    assert saying(reply).ask(["What is on the"], 0) == [question]


@pytest.mark.parametrize(
    ("reply", "ended", "answer"),
    [
        (" A coffee mug.", True, "coffee mug"),
        ("\n**Red**\n\nThe mug is", False, "red"),
        ("Red. The mug is", False, "red"),
        ("Yes, there is a mug on", False, "yes"),
        ("It's a lamp", True, "lamp"),
        ("2.5 meters", True, "2.5 meters"),
        ("Apple", True, "apple"),
        ("mug mug mug mug", False, ""),
        ("mug " * 50, True, ""),
        ("I'm sorry, but no.", True, ""),
        (" ...", True, ""),
    ],
)
def test_an_answer_is_a_bare_phrase_or_nothing(reply, ended, answer):
    [found] = saying(reply, ended).answer(["What is it?"])
    assert (found.text, found.confidence) == (answer, None)


def test_confidence_covers_the_words_of_the_answer_alone():
    chances = {"Coffee": 0.5, "▁mug": 0.8, ".": 0.1, " It": 0.1}
    tokens = [Token(text, math.log(p)) for text, p in chances.items()]
    [answer] = saying("Coffee mug. It", False, tokens).answer(["What is it?"])
    assert answer.confidence == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("chances", "odds"),
    [
        ({"Yes": 0.4, " yes": 0.2, "No": 0.3, "Not": 0.01}, 2.0),
        ({"No": 0.9, "The": 0.01}, 1 / 90),
        ({"The": 0.9, "A": 0.01}, 1.0),
    ],
)
def test_odds_of_yes(chances, odds):
    rivals = [(text, math.log(p)) for text, p in chances.items()]
    tokens = [Token("**", -0.1, [("**", -0.1), ("No", -3)]), Token(*rivals[0], rivals)]
    assert saying("", tokens=tokens).affirm(["Is it?"]) == [pytest.approx(math.log(odds))]


@given(st.text(), st.booleans())
def test_any_reply_gives_one_short_printable_line(reply, ended):
    chat = saying(reply, ended)
    for text in (chat.ask(["What"], 0)[0], chat.answer(["What?"])[0].text):
        assert text.isprintable() and len(text) <= LONGEST
    assert math.isfinite(chat.affirm(["Is it?"])[0])


def test_a_model_that_cannot_tell_is_not_at_fault_but_one_that_rambles_is():
    assert not any(each.text for each in saying("I cannot tell.").answer(["What?"] * 50))
    with pytest.raises(ModelError, match="answers that ramble"):
        saying("Well now, that might be", ended=False).answer(["What?"] * 50)
