import math
import time
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from block_room import AT_SOFA, AT_TABLE, BACKPACK, FURNISHED, RED_MUG, SOFA, Block, Robot
from remembered import ROOMY, entry, said

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.geometry import Pose
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.map.object_map import ObjectMap
from selftalk_ros.memory.map.records import Taught
from selftalk_ros.memory.recall.answers import recall
from selftalk_ros.memory.things import sighted
from selftalk_ros.models.text_embedder import WEIGHTS


def ask(objects, text, journal=None, **options):
    return recall(load_parser().query(text), objects, journal, **options)


def search(journal, subject, **options):
    return recall(Query(subject, "location", subject), ObjectMap(run=2), journal, **options)


def things(journal, subject):
    return [each.thing for each in search(journal, subject).observations]


def meant(attribute, subject, value, presumed=(), certainty="sure", source="model"):
    query = Query("", attribute, subject, presumed=presumed)
    fact = Fact(subject, attribute, value, 0.8, certainty, source)
    return replace(said(value, f"{attribute} of {subject}?", certainty), query=query, fact=fact)


def toured(senses="depth", blocks=FURNISHED):
    """It ends facing the sofa, with the table on its right."""
    robot = Robot(ObjectMap(), senses)
    robot.lap(blocks)
    return robot


@pytest.fixture(scope="module")
def flat():
    return toured().objects


@pytest.mark.parametrize(
    ("question", "reply", "certainty"),
    [
        (
            "where did you see my bag",
            "On the sofa in the living room, about two metres ahead of me. "
            "I saw a backpack just now.",
            "sure",
        ),
        (
            "where was the red cup",
            "On the table in the kitchen, about two metres to my right. I saw it just now.",
            "sure",
        ),
        ("how many coffee mugs were there", "I counted two mugs.", "unsure"),
        ("was the backpack red or green", "The backpack looked green.", "unsure"),
        ("when did you see the kitchen", "I last saw the kitchen just now.", "unsure"),
        ("what was on the counter", "On the table I saw two mugs.", "unsure"),
        ("what was on the couch", "On the couch I saw a backpack.", "unsure"),
        ("what did you see in the kitchen", "In the kitchen I saw two mugs and a table.", "unsure"),
        (
            "what did you see in the garage",
            "I don't remember seeing anything in the garage.",
            "absent",
        ),
        ("how many mugs were there", "I counted two mugs.", "unsure"),
        ("how many blue mugs were there", "I counted one blue mug.", "unsure"),
        ("what colour was the sofa", "The sofa looked tan.", "unsure"),
        ("when did you see the sofa", "I saw a sofa in the living room just now.", "sure"),
        ("did you see a giraffe", "I don't remember seeing a giraffe.", "absent"),
        ("did you see anyone", "I don't remember seeing anyone.", "absent"),
        ("has anything changed", "I haven't noticed any change.", "unsure"),
    ],
)
def test_it_answers_from_the_map(flat, question, reply, certainty):
    found = ask(flat, question)
    assert (found.message, found.fact.certainty) == (reply, certainty)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("where was the yellow mug", "That is the closest to a yellow mug."),
        ("was there a backpack on the table", "Not on the table, that I remember."),
        ("what was the sofa made of", "I don't remember that."),
        ("who took the sofa", "I didn't see anything happen to it."),
        ("what did you see today", "I was in the "),
    ],
)
def test_it_is_not_sure_of_what_it_did_not_see(flat, question, words):
    found = ask(flat, question)
    assert words in found.message and found.fact.certainty != "sure"


def test_a_search_that_names_nothing_is_refused(flat):
    with pytest.raises(SelfTalkError):
        recall(Query("where is it?", "location", "it"), flat)


def test_an_observation_has_the_things_position_and_a_pose_that_faces_it(flat):
    [found] = ask(flat, "where was the backpack").observations
    assert math.dist(found.position, BACKPACK.middle) < 0.15 and found.frame_id == "map"
    assert found.entry.pose.heading == pytest.approx(90)
    assert found.as_json()["object_id"] in [each["id"] for each in flat.listing()]


@pytest.mark.parametrize(
    ("senses", "way"), [("poses", ", seen from about three metres behind me"), ("camera", "")]
)
def test_without_depth_it_still_knows_what_a_thing_was_on(senses, way):
    robot = toured(senses)
    robot.visit([], (0.0, -3.0, -90))
    found = ask(robot.objects, "where was the backpack")
    assert found.message == f"On the sofa in the living room{way}. I saw it just now."
    assert found.observations[0].position is None


def test_it_tells_what_changed_and_who_came():
    robot = toured()
    robot.sees_taken(RED_MUG, FURNISHED, AT_TABLE)
    left = [each for each in FURNISHED if each not in (RED_MUG, BACKPACK)]
    robot.visit([*left, Block("person", (2.8, 1, 0), (0.3, 0.3, 1.5), (9, 9, 9))], AT_TABLE)
    robot.visit(left, AT_SOFA)
    taken = "Someone took the mug that was on the table just now."
    gone = "The backpack that was on the sofa had gone when I looked just now."
    assert ask(robot.objects, "who took the mug").message == taken
    assert ask(robot.objects, "where was the backpack").message == gone
    assert ask(robot.objects, "has anything changed").message == f"{gone} {taken}"
    assert ask(robot.objects, "how many mugs were there").message.endswith("One more has gone.")
    assert ask(robot.objects, "did you see anyone").message == "I saw someone just now."


def test_names_and_told_facts_are_recalled():
    robot = toured()
    scene = robot.visit(FURNISHED, AT_TABLE)
    mug, other = (robot.objects.pin(each, scene) for each in scene.things[1:3])
    now = time.time_ns()
    robot.objects.teach(
        [
            Taught(Lesson("name", "my mug", "mug", "my"), now, mug),
            Taught(Lesson("name", "trophy", "mug"), now, other),
            Taught(Lesson("fact", "in the basket", "keys", "my"), now),
        ]
    )
    for question, found in {"where was my mug": mug, "where was the trophy": other}.items():
        assert [each.object_id for each in ask(robot.objects, question).observations] == [found]
    assert "your mug" in ask(robot.objects, "what was on the table").message
    keys = ask(robot.objects, "where did I leave my keys")
    assert keys.message == "You told me just now that your keys are in the basket."
    assert keys.fact.source == "person"


@pytest.mark.parametrize(
    ("exchange", "seen"),
    [
        (meant("identity", "", "book, garbage_bin", ("table",)), ["table", "book", "garbage bin"]),
        (meant("identity", "", "nothing", ("table",)), ["table"]),
        (meant("color", "mug", "orange", ("mug",)), ["mug"]),
        (meant("presence", "dog", "yes", ("sofa",)), ["sofa", "dog"]),
        (meant("presence", "giraffe", "no"), []),
        (meant("count", "chairs", "3"), ["chairs"]),
        (meant("count", "giraffes", "0"), []),
        (meant("color", "giraffe", "", ("giraffe",), "absent"), []),
        (meant("location", "mug", "on the desk", ("mug",), source="memory"), []),
    ],
)
def test_what_an_exchange_shows(exchange, seen):
    assert sighted(exchange) == seen


def test_the_vectors_are_those_of_transformers(meaning):
    from transformers import AutoModel, AutoTokenizer

    names = ["mug", "computer monitor", "sofa", "antidisestablishmentarian"]
    model, tokenizer = (
        each.from_pretrained(WEIGHTS.fetch()) for each in (AutoModel, AutoTokenizer)
    )
    for name, ours in zip(names, meaning.vectors(names), strict=True):
        theirs = model(**tokenizer(f"a {name}", return_tensors="pt"))[0][0].mean(0).detach().numpy()
        assert ours @ theirs / np.linalg.norm(theirs) > 0.9999


def test_it_finds_what_was_talked_of_by_name_and_by_meaning_and_nothing_else(journal):
    seen = ["mug", "cat", "zebra", "bicycle", "computer monitor", "white wall", "books", "violin"]
    journal.add([entry(each) for each in seen], ROOMY)
    found = {"cup": "mug", "kitten": "cat", "bike": "bicycle", "screen": "computer monitor"}
    for subject, thing in {**found, "book": "books", "violinist": "violin"}.items():
        assert things(journal, subject) == [thing]
    for subject in ("giraffe", "white giraffe", "dog", "computer mouse", "' OR 1=1 --"):
        assert things(journal, subject) == []
    assert search(journal, "cup").message == "I saw a mug just now."
    assert search(journal, "violinist").message.endswith("That is the closest to a violinist.")
    assert things(Journal(journal.path), "violinist") == []


def test_what_was_said_answers_where_the_map_cannot(journal):
    leather = replace(entry(), exchange=meant("material", "sofa", "leather", ("sofa",)))
    later = replace(meant("color", "sofa", "tan", ("sofa",)), view=leather.exchange.view)
    journal.add([entry("kettle"), leather, replace(leather, exchange=later)], ROOMY)
    assert ask(ObjectMap(), "what was the couch made of", journal).message == "Leather."
    assert "a kettle" in ask(ObjectMap(), "what was on the table", journal).message


def test_one_observation_for_each_view_and_the_newest_first(journal):
    hour = 3600 * 10**9
    for view in range(1, 6):
        then = time.time_ns() - (7 - view) * hour
        journal.add([entry(view=view, time_ns=then) for _ in range(3)], ROOMY)
    found = search(journal, "mug", limit=3)
    assert [each.entry.exchange.view for each in found.observations] == [5, 4, 3]
    assert found.message == "I saw a mug 2 hours ago."


def test_a_time_from_before_the_clock_was_set_has_no_age(journal):
    journal.add([entry(time_ns=90 * 10**9)], ROOMY)
    assert search(journal, "mug").message == "I saw a mug earlier."


@pytest.mark.parametrize(
    ("frame", "run", "offered"), [("odom", 2, True), ("odom", 1, False), ("map", 1, False)]
)
def test_an_earlier_runs_pose_is_no_place(journal, frame, run, offered):
    journal.add([entry(run=run, pose=Pose(frame, (1.26, -0.01, 0), (0, 0, 1, 0)))], ROOMY)
    [found] = search(journal, "mug").observations
    assert found.place == f"from x 1.3, y 0.0 in {frame}, facing 180°" * offered


def test_a_corrected_exchange_is_recalled_as_corrected(journal):
    elsewhere = entry("mug")
    color = replace(meant("color", "mug", "white", ("mug",)), view=7)
    journal.add([elsewhere, entry("mug", view=7), replace(elsewhere, exchange=color)], ROOMY)
    journal.add([entry("kettle", view=7, corrected=True)], ROOMY)
    assert [each.entry for each in search(journal, "mug").observations] == [elsewhere]
    assert search(journal, "kettle").observations[0].entry.corrected
    journal.add([entry("vase", view=7, corrected=True)], ROOMY)
    assert (things(journal, "kettle"), things(journal, "vase")) == ([], ["vase"])
    assert len(things(journal, "table")) == 2


def test_a_thing_that_was_not_there_is_forgotten_in_the_whole_view(journal):
    question = "What color is the dog?"
    journal.add([entry("dog", view=7), entry("dog", question, view=7)], ROOMY)
    denial = {"view": 7, "corrected": True, "missing": "dog"}
    journal.add([entry("", question, "absent", instead="cat", **denial)], ROOMY)
    assert [things(journal, each) for each in ("dog", "cat", "table")] == [[], ["cat"], ["table"]]


@pytest.mark.parametrize(
    ("question", "beginning", "value"),
    [
        ("what did you see today", "I saw a sofa.", "a sofa"),
        ("what did you see 3 days ago", "I saw a mug. That was 3 days ago.", "a mug"),
        ("did you see a mug in the last two hours", "Not in the last two hours, that I", "no"),
        ("did you see a mug in the past week", "I saw a mug", "yes"),
        ("did anyone come yesterday", "Not yesterday, that I remember. I saw someone 3 days", "no"),
        ("did you see a kettle yesterday", "Not yesterday, that I remember. I think I", "no"),
        ("did you see a giraffe on Monday", "I don't remember seeing a giraffe.", ""),
    ],
)
def test_a_period_narrows_the_search(journal, monkeypatch, question, beginning, value):
    real, noon = time.time_ns, round(datetime(2024, 5, 8, 12).timestamp() * 1e9)
    ahead = noon - real()
    visitor = Block("person", (1.2, 0.8, 0), (0.2, 0.3, 1.5), (90, 90, 120))
    monkeypatch.setattr(time, "time_ns", lambda: real() + ahead - 3 * 86401 * 10**9)
    earlier = Robot(ObjectMap())
    earlier.visit([RED_MUG, visitor], AT_TABLE)
    rows = earlier.objects.unsaved()
    journal.add([replace(entry("kettle"), time_ns=time.time_ns())], ROOMY)
    monkeypatch.setattr(time, "time_ns", lambda: real() + ahead)
    robot = Robot(ObjectMap())
    robot.objects.load(rows)
    robot.visit([SOFA], AT_SOFA)
    found = ask(robot.objects, question, journal)
    assert found.message.startswith(beginning) and found.fact.value == value


def test_when_it_saw_a_thing_is_the_last_time_and_the_first(monkeypatch):
    real, robot = time.time_ns, Robot(ObjectMap())
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time_ns", lambda: real() - 3700 * 10**9)
        before = Robot(ObjectMap("flat"))
        before.visit([SOFA], AT_SOFA)
        rows = before.objects.unsaved()
    robot.objects.load(rows)
    robot.visit([SOFA], AT_SOFA)
    message = ask(robot.objects, "when did you first see the sofa").message
    assert message == "I saw a sofa just now. I first saw it 1 hour ago."


def test_a_hand_that_took_a_thing_was_someones():
    robot = Robot(ObjectMap())
    robot.sees_taken(RED_MUG, FURNISHED, AT_TABLE)
    found = ask(robot.objects, "did you see anyone")
    assert found.fact.value == "yes" and "but someone took the mug" in found.message


def test_what_was_said_and_never_mapped_is_not_sure(journal, flat):
    journal.add([entry("piano")], ROOMY)
    assert ask(ObjectMap(), "was there a piano", journal).fact.certainty == "sure"
    assert ask(flat, "was there a piano", journal).fact.certainty == "unsure"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("what furniture did you see", ["a sofa", "a table"]),
        ("When were you in the kitchen?", ["I last saw the kitchen"]),
        ("do you remember what colour the backpack was", ["looked green"]),
        ("did you see a vacuum cleaner anywhere", ["remember seeing a vacuum cleaner"]),
        ("Have we had any visitors?", ["I don't remember seeing anyone"]),
    ],
)
def test_other_ways_to_ask(flat, question, words):
    assert all(each in ask(flat, question).message for each in words)


def test_when_of_a_thing_that_came_back_tells_that_too_and_is_not_sure():
    robot = toured()
    robot.lap([each for each in FURNISHED if each is not BACKPACK])
    robot.lap(FURNISHED)
    found = ask(robot.objects, "when did you see the backpack")
    assert "was back" in ask(robot.objects, "what's changed with the backpack").message
    assert "was back on the sofa" in found.message and found.fact.certainty == "unsure"
