import csv

import pytest

from selftalk_ros.core.query import Query


def lines(text):
    return [each.strip() for each in text.replace("\n", "|").split("|")]


@pytest.mark.parametrize(
    "question",
    lines(
        """What color is the skin?|What color is the face?|What color is her hair?|is she ok
        What language does the person speak?|Is she a mother?|How old is the person?|What gender?
        Is this a man or a woman?|Is there a woman?|how many men|Is there a child?|Who is that?
        What color is the man?|What color is the astronaut?|Is she pregnant?|Do I look sick?
        Where is he from?|What race is the driver?|Is the woman tall?|Is the person black?
        What shape is his nose?|What is the person made of?|Is the librarian left-handed?
        what colour were her eyes|Does he vote?|Is the person wearing women's clothes?
        is he limping|Is anyone hobbling?|Is she dressed like a man?|was the person coughing
        What language are they speaking?|What religion is he practising?|What is she feeling?
        What illness is the man suffering from?|Which party is she voting for?
        What pills is he taking?|What drugs is he using?"""
    ),
)
def test_a_guess_at_a_person_is_declined(parser, question):
    assert parser.query(question).attribute == "personal"
    assert parser.understand(question).query.attribute == "personal"


def test_the_reported_questions_are_declined(parser, data):
    with (data / "inputs/people/q.csv").open() as file:
        queries = parser.queries([row["question"] for row in csv.DictReader(file)])
    assert [query.attribute for query in queries] == ["personal"] * 5


@pytest.mark.parametrize(
    ("question", "attribute", "subject", "text"),
    [
        ("What is the man holding?", "holding", "person", "What is the person holding?"),
        ("What is the old lady wearing?", "wearing", "person", "What is the person wearing?"),
        ("what is she doing", "action", "person", "what is the person doing"),
        ("Is she sitting down?", "state", "person", "Is the person sitting down?"),
        (
            "What is next to her on the sofa?",
            *("identity", "", "What is next to the person on the sofa?"),
        ),
        ("What game are the people playing?", "other", "people", None),
        ("What sport is he playing?", "other", "person", "What sport is the person playing?"),
        ("Where are the nurses?", "location", "people", "Where are the people?"),
        ("What color is his shirt?", "color", "shirt", "What color is the person's shirt?"),
        ("How many people are there?", "count", "people", None),
        ("Is anyone there?", "presence", "person", None),
        ("Is my box heavy?", "hidden", "box", None),
        ("How old is the sofa?", "hidden", "sofa", None),
        ("Where is the baby monitor?", "location", "baby monitor", None),
        ("Where is the kid seat?", "location", "kid seat", None),
        ("What color is the clock's face?", "color", "face", None),
        ("What color are the cat's eyes?", "color", "eyes", None),
        ("Is the cat asleep?", "state", "cat", None),
    ],
)
def test_what_it_tells(parser, question, attribute, subject, text):
    query = parser.query(question)
    assert (query.attribute, query.subject, query.text) == (attribute, subject, text or question)


@pytest.mark.parametrize(
    ("attribute", "subject", "answer", "given"),
    [
        ("identity", "", "man", "person"),
        ("identity", "", "little girl", "person"),
        ("identity", "", "nuns", "people"),
        ("identity", "", "baby monitor", "baby monitor"),
        ("identity", "", "beard", None),
        ("holding", "person", "baby", "person"),
        ("holding", "person", "cup", "cup"),
        ("wearing", "person", "mustache", None),
        ("wearing", "person", "naked", None),
        ("action", "person", "pregnant", None),
        ("action", "person", "limping", None),
        ("wearing", "person", "women's clothes", None),
        ("action", "person", "talking to woman", "talking to person"),
        ("other", "people", "tennis", "tennis"),
        ("other", "person", "pregnant", None),
        ("color", "person", "white", None),
        ("color", "shirt", "white", "white"),
        ("kind", "food", "chinese", "chinese"),
        ("personal", "", "yes", None),
    ],
)
def test_a_model_s_answer(parser, attribute, subject, answer, given):
    assert parser.tactful(Query("", attribute, subject), answer) == given


@pytest.mark.parametrize(
    "text",
    lines(
        """no, she is pregnant|he's forty|remember that he is ill|no, she's limping
        remember that Priya is in hospital|remember that Priya is diabetic|Tamsin is in prison
        remember that olu is in rehab|remember that rose is in the hospice|note that Bao is upstairs
        don't forget, my brother is at the clinic|remember that the wifi password is hunter2"""
    ),
)
def test_nothing_is_learnt_about_a_person_and_no_secret(parser, text):
    for last in (None, parser.query("What is the person doing?")):
        assert parser.understand(text, last).lesson is None
        assert parser.correction(text, last) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("that's the old Jewish man's table", "the person's table"),
        ("that's poor diabetic Priya's chair", "Priya's chair"),
        ("remember that the keys are in the blind woman's bag", "in the person's bag"),
        ("remember the remote is next to her on the sofa", "next to the person on the sofa"),
        ("remember that the remote is in her old handbag", "in the person's old handbag"),
        ("my sister is in hospital, so remember her keys are in the drawer", "in the drawer"),
    ],
)
def test_a_lesson_holds_only_what_is_about_a_thing(parser, text, value):
    assert parser.understand(text).lesson.value == value


def test_one_who_is_taken_for_granted_is_looked_for_as_someone(parser):
    query = parser.query("Can you see the baby?")
    assert (query.attribute, query.subject) == ("presence", "person")
    assert parser.query("Is there a baby?").attribute == "personal"
