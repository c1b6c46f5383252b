import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selftalk_ros.core.query import IT, Lesson, Query
from selftalk_ros.language.understanding import key
from training.understanding.measuring import read_cases, understood

SAYINGS = read_cases(Path(__file__).with_name("sayings.txt").read_text("utf-8"))


@pytest.mark.parametrize("case", SAYINGS, ids=lambda case: case.text)
def test_each_kind_of_saying(parser, case):
    assert understood(parser, case) == case


@pytest.mark.parametrize(
    "query",
    [
        Query(
            "What color is the red mug on the desk?",
            "color",
            "red mug",
            "on",
            "desk",
            ("red mug", "desk"),
        ),
        Query(
            "what is on the left side of the white oven on the floor",
            *("identity", "", "left of", "white oven", ("white oven", "floor")),
        ),
        Query("What is in the trash can?", "identity", "", "in", "trash can", ("trash can",)),
        Query("What is the largest object in the room?", "identity", "largest object"),
        Query("Is there a dog on the sofa?", "presence", "dog", "on", "sofa", ("sofa",)),
        Query("How many dogs are there in this picture?", "count", "dogs"),
        Query("What is the cat sitting on?", "location", "cat", presumed=("cat",)),
        Query("What kind of bird is this?", "kind", "bird", presumed=("bird",)),
        Query("Is this blue?", "state", IT),
        Query(
            "What color is my dog's collar?",
            "color",
            "collar",
            "",
            "",
            ("dog", "collar"),
            "my dog's",
        ),
        Query(
            "where was my theodolite", "location", "theodolite", "", "", ("theodolite",), "my", True
        ),
        Query("my mug", "location", "mug", presumed=("mug",), owner="my"),
        Query("mug", "location", "mug", presumed=("mug",)),
    ],
    ids=lambda query: query.text,
)
def test_the_parts_of_a_question(parser, query):
    assert parser.query(query.text) == query


def test_a_batch_is_read_as_its_sentences_are(parser):
    texts = ["Is the door open?", "What is on the bed?", "Is the lamp on?", "where"]
    assert parser.queries(texts) == [parser.query(text) for text in texts]
    assert parser.queries([]) == []


def test_a_name_and_a_fact_have_their_owner(parser):
    named = parser.understand("that's the lab's backpack").lesson
    assert named == Lesson("name", "the lab's backpack", "backpack", "the lab's")
    told = parser.understand("Remember that my keys are in the basket.").lesson
    assert told == Lesson("fact", "in the basket", "keys", "my")


@pytest.mark.parametrize(
    "text", ["never mind", "good job", "shut up", "what is that", "?", "brown"]
)
def test_a_known_correction_still_refuses_what_is_none(parser, text):
    assert parser.correction(text, parser.query("What is that?")) is None


def test_a_known_correction_may_be_bare(parser):
    door, shape = parser.queries(["Is the door open?", "What shape is the table?"])
    assert parser.understand("yes", door).kind == "agreement"
    assert parser.correction("yes", door) == Lesson("answer", "yes")
    assert parser.understand("round", shape).lesson is None
    assert parser.correction("round", shape) == Lesson("answer", "round")


@pytest.mark.parametrize(
    ("attribute", "fitting", "others"),
    [
        ("color", "dark brown, orange, red and white, maroon", "kettle, two, yes, wood"),
        ("count", "3, none, twelve", "many, red"),
        ("state", "yes, no", "kettle"),
        ("location", "on table, in the kitchen, floor", "red, yes, 2"),
        ("place", "kitchen, living room", "kettle, blue"),
        ("identity", "kettle, orange, books, remote_control, person", "blue, yes, 2, never mind"),
        ("identity", "building, rock, sky", "no, none, 12, running"),
        ("kind", "pepperoni, double decker, cordless", "white, yes, 3, asian, not sure"),
        ("action", "reading, playing wii, pouring coffee", "kettle, no"),
        ("material", "wood, glass, stainless steel", "blue, chair"),
        ("hidden", "", "yes"),
    ],
)
def test_what_fits(parser, attribute, fitting, others):
    values = [*filter(None, fitting.split(", ")), *others.split(", ")]
    assert ", ".join(each for each in values if parser.fits(Query("", attribute), each)) == fitting


@pytest.mark.parametrize(
    "texts",
    [
        ("What's in my cup?", "What is in the mug?", "what is the object inside the cup"),
        ("What color is the couch?", "What is the colour of the sofa?"),
        ("What is on the desk?", "What is sitting on top of the desk?"),
        ("Where is the cat?", "What is the cat lying on?"),
        ("What room is this?", "What kind of place is this?"),
        ("Is the door open?", "is that door still open"),
    ],
)
def test_wordings_of_one_question_share_a_key(parser, texts):
    assert len(set(map(key, parser.queries(texts)))) == 1


def test_questions_with_different_answers_have_different_keys(parser):
    texts = [
        *("What is on the bed?", "What is above the bed?", "What color is the bed?"),
        *("Is the door open?", "Is the door closed?", "Is the lamp on?", "Is the lamp off?"),
        *("What is in the red mug?", "What is in the blue mug?"),
    ]
    assert len(set(map(key, parser.queries(texts)))) == len(texts)


WORDS = "no it's a the not kettle man 's is what , ? . my {} é 2 on remember and called red"
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join)


@settings(max_examples=60)
@given(TEXTS, st.sampled_from(["identity", "state", "presence", "count", "location", "distance"]))
def test_any_text_has_a_meaning(parser, text, attribute):
    last = Query("Is the door open?", attribute, "door")
    meaning = parser.understand(text, last)
    assert (meaning.lesson is not None) == (meaning.intent == "teach")
    assert (meaning.query is not None) == (meaning.intent in ("question", "recall"))
    assert parser.fits(last, text) in (True, False)


def test_an_endless_text_teaches_nothing(parser):
    assert (
        parser.understand("no it's a " + "very " * 2000 + "big mug", Query("", "identity")).lesson
        is None
    )


def test_it_needs_no_torch(parser):
    code = (
        "import sys; from selftalk_ros.language.understanding import load_parser;"
        "print(load_parser().understand('hello').kind, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "greeting False\n"
