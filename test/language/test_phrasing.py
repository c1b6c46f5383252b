import pytest

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.language.phrasing import sentences as phrasing


def spoken(attribute, value, subject="", certainty="sure"):
    fact = Fact(subject, attribute, value, 0.9, certainty, "model")
    return phrasing.answer(Query("?", attribute, subject), fact)


@pytest.mark.parametrize(
    ("attribute", "subject", "value", "words"),
    [
        ("identity", "", "apple", "An apple."),
        ("identity", "", "tv, books, two cups", "A TV, books and two cups."),
        ("holding", "person", "nothing", "Nothing."),
        ("count", "cups", "2", "Two."),
        ("count", "cups", "0", "None."),
        ("location", "cup", "on table", "On the table."),
        ("location", "cup", "next to the sink", "Next to the sink."),
        ("location", "cup", "kitchen", "In the kitchen."),
        ("action", "person", "riding horse", "Riding a horse."),
        ("action", "person", "playing frisbee", "Playing frisbee."),
        ("action", "person", "talking on phone", "Talking on the phone."),
        ("identity", "", "floor", "The floor."),
        ("kind", "animal", "cat", "A cat."),
        ("kind", "pizza", "pepperoni", "Pepperoni."),
        ("color", "cup", "orange", "Orange."),
    ],
)
def test_a_sure_answer_is_stated(attribute, subject, value, words):
    assert spoken(attribute, value, subject) == words


def test_an_unsure_answer_is_hedged():
    hedges = {form.format("a cup").lower() for form in phrasing.HEDGES}
    assert spoken("identity", "cup", certainty="unsure").lower() in hedges


def test_an_unsure_no_is_plain_english():
    assert spoken("state", "no", certainty="unsure") == "No, I don't think so."


@pytest.mark.parametrize(
    ("question", "past"),
    [
        ("What is on the table?", "What was on the table?"),
        ("Are the doors open?", "Were the doors open?"),
        ("What do I see here?", "What did I see here?"),
        ("What's caught my eye?", "What had caught my eye?"),
        ("Who's here?", "Who was here?"),
        ("What hangs there?", None),
    ],
)
def test_a_stale_remark_is_put_in_the_past_or_dropped(question, past):
    query, fact = Query(question), Fact("", "other", "this is it", 0.9, "sure", "model")
    said = question, fact.value, 0.9, "sure", phrasing.remark(query, fact)
    exchange = Exchange("", 0, 1, 1, 0, *said, query=query, fact=fact)
    told = phrasing.in_the_past(exchange)
    assert (told and (told.question, told.utterance)) == (past and (past, f"{past} This is it."))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("", "the cat"),
        ("Felix", "Felix"),
        ("my cat", "your cat"),
        ("tabby", "the tabby"),
        ("Ann's cat", "Ann's cat"),
    ],
)
def test_a_known_thing_takes_an_article_unless_its_name_needs_none(name, words):
    assert phrasing.the(Thing(1, "cat", 0.9, name=name)) == words
