import math
import time
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from block_room import AT_SOFA, AT_TABLE, BACKPACK, FURNISHED, RED_MUG, SOFA, Block, Robot, labelled
from remembered import correct, name, said, talked, tell

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.recollection import Seen
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing.recollections import standpoint
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.mentions import sighted
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.text_embedder import WEIGHTS


def ask(store, text, **options):
    return store.recall(load_parser().query(text), **options)


def search(store, subject, **options):
    return store.recall(Query(subject, "location", subject), **options)


def things(store, subject):
    return [each.thing for each in search(store, subject).observations]


def robot_with(senses="depth", path=None):
    store = MemoryStore(path, Settings(), pytest.fail)
    return Robot(store.objects, senses), store


def set_clock(patch, ahead_ns, real=time.time_ns):
    patch.setattr(time, "time_ns", lambda: real() + ahead_ns)


def meant(attribute, subject, value, presumed=(), certainty="sure", source="model"):
    query = Query("", attribute, subject, presumed=presumed)
    fact = Fact(subject, attribute, value, 0.8, certainty, source)
    return replace(said(value, f"{attribute} of {subject}?", certainty), query=query, fact=fact)


def toured(senses="depth", blocks=FURNISHED):
    """It ends facing the sofa, with the table on its right."""
    robot, store = robot_with(senses)
    robot.lap(blocks)
    return robot, store


@pytest.fixture(scope="module")
def flat():
    return toured()[1]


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
        ("what did you see today", "I saw "),
    ],
)
def test_it_is_not_sure_of_what_it_did_not_see(flat, question, words):
    found = ask(flat, question)
    assert words in found.message and found.fact.certainty != "sure"


def test_a_search_that_names_nothing_is_refused(flat):
    with pytest.raises(SelfTalkError):
        flat.recall(Query("where is it?", "location", "it"))


def test_an_observation_has_the_things_position_and_a_pose_that_faces_it(flat):
    [found] = ask(flat, "where was the backpack").observations
    assert math.dist(found.position, BACKPACK.middle) < 0.15 and found.frame_id == "map"
    assert found.entry.pose.heading == pytest.approx(90)
    assert found.as_json()["object_id"] in [each["id"] for each in flat.snapshot().listing()]


@pytest.mark.parametrize(
    ("senses", "way"), [("poses", ", seen from about three metres behind me"), ("camera", "")]
)
def test_without_depth_it_still_knows_what_a_thing_was_on(senses, way):
    robot, store = toured(senses)
    robot.visit([], (0.0, -3.0, -90))
    found = ask(store, "where was the backpack")
    assert found.message == f"On the sofa in the living room{way}. I saw it just now."
    assert found.observations[0].position is None


def test_it_tells_what_changed_and_who_came():
    robot, store = toured()
    robot.sees_taken(RED_MUG, FURNISHED, AT_TABLE)
    left = [each for each in FURNISHED if each not in (RED_MUG, BACKPACK)]
    robot.visit([*left, Block("person", (2.8, 1, 0), (0.3, 0.3, 1.5), (9, 9, 9))], AT_TABLE)
    robot.visit(left, AT_SOFA)
    taken = "Someone took the mug that was on the table just now."
    gone = "The backpack that was on the sofa had gone when I looked just now."
    assert ask(store, "who took the mug").message == taken
    assert ask(store, "where was the backpack").message == gone
    assert (
        ask(store, "has anything changed").message == f"{taken} Someone was there just now. {gone}"
    )
    assert ask(store, "how many mugs were there").message == "I counted one mug."
    assert ask(store, "did you see anyone").message == "I saw someone just now."


def test_names_and_told_facts_are_recalled():
    robot, store = toured()
    scene = robot.visit(FURNISHED, AT_TABLE)
    mug, other = labelled(scene, "mug")
    ids = name(store, mug, scene, "my mug", "my"), name(store, other, scene, "trophy")
    tell(store, "keys", "in the basket", "my")
    for question, thing in {"where was my mug": mug, "where was the trophy": other}.items():
        [found] = ask(store, question).observations
        assert found.object_id == store.objects.lasting_id(thing.id)
    listed = ask(store, "what was on the table")
    assert "your mug" in listed.message and set(listed.fact.lessons) == set(ids)
    keys = ask(store, "where did I leave my keys")
    assert keys.message == "You told me just now that your keys are in the basket."
    assert keys.fact.source == "person"


def test_it_gives_facts_and_reads_no_words(flat):
    [seen] = flat.recall(Query("", "location", "backpack")).findings
    assert isinstance(seen, Seen)
    assert (seen.where.relation, seen.where.landmark.label) == ("on", "sofa")
    assert seen.bearing[0] == pytest.approx(2.4, abs=0.2)


def test_a_told_place_holds_until_it_sees_the_thing():
    robot, store = toured()
    questions = "where was the backpack", "have you seen the backpack anywhere"
    tell(store, "backpack", "in the car")
    assert all("in the car" in ask(store, each).message for each in questions)
    robot.visit(FURNISHED, AT_SOFA)
    assert all("on the sofa" in ask(store, each).message.lower() for each in questions)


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
        (meant("identity", "", "book", ("table",), source="scene"), ["table"]),
    ],
)
def test_what_an_exchange_shows(exchange, seen):
    assert sighted(exchange) == seen


def test_the_vectors_are_those_of_transformers():
    from transformers import AutoModel, AutoTokenizer

    names = ["mug", "computer monitor", "sofa", "antidisestablishmentarian"]
    model, tokenizer = (
        each.from_pretrained(WEIGHTS.fetch()) for each in (AutoModel, AutoTokenizer)
    )
    for noun, ours in zip(names, load_parser().embedder.vectors(names), strict=True):
        theirs = model(**tokenizer(f"a {noun}", return_tensors="pt"))[0][0].mean(0).detach().numpy()
        assert ours @ theirs / np.linalg.norm(theirs) > 0.9999


def test_it_finds_what_was_talked_of_by_name_and_by_meaning_and_nothing_else():
    seen = ["mug", "cat", "zebra", "bicycle", "computer monitor", "white wall", "books", "violin"]
    store = talked(None, *map(said, seen))
    found = {"cup": "mug", "kitten": "cat", "bike": "bicycle", "screen": "computer monitor"}
    for subject, thing in {**found, "book": "books", "violinist": "violin"}.items():
        assert things(store, subject) == [thing]
    for subject in ("giraffe", "white giraffe", "dog", "computer mouse", "' OR 1=1 --"):
        assert things(store, subject) == []
    assert search(store, "cup").message == "On the table. I saw it just now."
    assert search(store, "violinist").message.endswith("That is the closest to a violinist.")
    assert store.snapshot().listing() == []


def test_what_was_said_answers_where_perception_cannot_also_after_a_restart(journal):
    leather = meant("material", "sofa", "leather", ("sofa",))
    later = replace(meant("color", "sofa", "tan", ("sofa",), "unsure"), view=leather.view)
    talked(journal.path, said("kettle"), leather, later)
    store = talked(journal.path)
    assert ask(store, "what was the couch made of").message == "Leather."
    assert ask(store, "what color was the couch").message == "Tan, I think."
    assert "a kettle" in ask(store, "what was on the table").message


def test_one_observation_for_each_of_the_latest_views_and_the_newest_first(journal, monkeypatch):
    with monkeypatch.context() as earlier:
        set_clock(earlier, -7300 * 10**9)
        talked(journal.path, *(said(view=view) for view in range(1, 16) for _ in range(2)))
    found = search(talked(journal.path), "mug", limit=50)
    assert [each.entry.exchange.view for each in found.observations] == list(range(15, 5, -1))
    assert found.message.endswith("I saw it 2 hours ago.")


def test_a_time_from_before_the_clock_was_set_has_no_age(journal, monkeypatch):
    with monkeypatch.context() as unset:
        set_clock(unset, 90 * 10**9 - time.time_ns())
        talked(journal.path, said())
    assert search(talked(journal.path), "mug").message.endswith("I saw it earlier.")


@pytest.mark.parametrize(
    ("frame", "map_name", "lasts"), [("odom", "a", False), ("map", "", False), ("map", "a", True)]
)
def test_an_earlier_runs_pose_is_a_place_only_in_a_named_map(journal, frame, map_name, lasts):
    first = MemoryStore(journal.path, Settings(map_name=map_name), print)
    geometry = Geometry(Pose(frame, (1.26, -0.01, 0), (0, 0, 1, 0)))
    first.note(said(), Frame(np.zeros((8, 8, 3), np.uint8), geometry=geometry))
    first.close()
    later = MemoryStore(journal.path, Settings(map_name=map_name), print)
    for store, offered in ((first, True), (later, lasts)):
        [found] = search(store, "mug").observations
        place = standpoint(found.entry.pose)
        assert place == f"from x 1.3, y 0.0 in {frame}, facing 180°" * offered


def test_a_corrected_exchange_is_recalled_as_corrected():
    color = replace(meant("color", "mug", "white", ("mug",)), view=7)
    store = talked(None, said("mug", view=6), wrong := said("mug", view=7), color)
    correct(store, wrong, "kettle")
    assert [each.entry.exchange.view for each in search(store, "mug").observations] == [6]
    assert search(store, "kettle").observations[0].corrected
    correct(store, store.recent[-1].exchange, "vase")
    assert [things(store, each) for each in ("kettle", "vase", "mug")] == [[], ["vase"], ["mug"]]
    assert len(things(store, "table")) == 2


def test_a_thing_that_was_not_there_is_forgotten_in_the_whole_view():
    wrong = replace(meant("presence", "dog", "yes"), view=7)
    store = talked(None, said("dog", view=7), wrong)
    correct(store, wrong, "no")
    assert [things(store, each) for each in ("dog", "table")] == [[], ["table"]]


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
    ahead = round(datetime(2024, 5, 8, 12).timestamp() * 1e9) - time.time_ns()
    visitor = Block("person", (1.2, 0.8, 0), (0.2, 0.3, 1.5), (90, 90, 120))
    set_clock(monkeypatch, ahead - 3 * 86401 * 10**9)
    robot, store = robot_with(path=journal.path)
    robot.visit([RED_MUG, visitor], AT_TABLE)
    store.note(said("kettle"), None)
    set_clock(monkeypatch, ahead)
    robot, store = robot_with(path=journal.path)
    robot.visit([SOFA], AT_SOFA)
    found = ask(store, question)
    assert found.message.startswith(beginning) and found.fact.value == value


def test_when_it_saw_a_thing_is_the_last_time_and_the_first(journal, monkeypatch):
    for ahead in (-3700, 0):
        set_clock(monkeypatch, ahead * 10**9)
        robot, store = robot_with(path=journal.path)
        robot.visit([SOFA], AT_SOFA)
        store.close()
    message = ask(store, "when did you first see the sofa").message
    assert message == "I saw a sofa just now. I first saw it 1 hour ago."


def test_a_hand_that_took_a_thing_was_someones():
    robot, store = robot_with()
    robot.sees_taken(RED_MUG, FURNISHED, AT_TABLE)
    found = ask(store, "did you see anyone")
    assert found.fact.value == "yes" and "Someone took the mug" in found.message


def test_what_was_said_and_never_mapped_is_not_sure():
    robot, store = robot_with()
    store.note(said("piano"), None)
    assert ask(store, "was there a piano").fact.certainty == "sure"
    robot.visit([SOFA], AT_SOFA)
    assert ask(store, "was there a piano").fact.certainty == "unsure"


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
    robot, store = toured()
    robot.lap([each for each in FURNISHED if each is not BACKPACK])
    robot.lap(FURNISHED)
    found = ask(store, "when did you see the backpack")
    assert "was back" in ask(store, "what's changed with the backpack").message
    assert "was back on the sofa" in found.message and found.fact.certainty == "unsure"
