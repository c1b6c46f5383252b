"""The robot's own talk, with scripted models and scenes that are laid out by hand."""

from dataclasses import replace

import pytest
from fakes import photo, pipeline, scene_with, scripted, talk_about, thing

from selftalk_ros.core.frame import View
from selftalk_ros.core.scene import Event
from selftalk_ros.models.interfaces import Topic

KITCHEN = {
    "What color is the mug?": ("white", 0.9),
    "What is on the table?": ("mug", 0.8),
    "What kind of room is this?": ("kitchen", 0.9),
    "What is next to the stove?": ("door", 0.6),
}
THINGS = ["mug", "table", "stove", "shelf", "person", "door"]
TABLE = thing("table", (0.1, 0.5, 0.9, 1.0))
CUPS = [thing("cup", (left, 0.45, left + 0.1, 0.6)) for left in (0.2, 0.6)]
SOFA = thing("sofa", (0.0, 0.0, 0.3, 0.4))
PERSON = thing("person", (0.7, 0.0, 0.95, 0.45))


def talk(answers, things=THINGS, count=10):
    return talk_about(pipeline(scripted(answers, things)), photo("coffee"), count)


def questions(exchanges):
    return [exchange.question for exchange in exchanges]


def test_without_a_checker_it_is_the_papers_loop():
    models = scripted(
        {
            "What is this?": ("duck", 0.9),
            "What is on the bed?": ("pillow", 0.3),
            "Where is the cat?": ("x", 0.01),
        }
    )
    said = talk_about(pipeline(models), photo("coffee"))
    assert {e.question: e.certainty for e in said} == {
        "What is this?": "sure",
        "What is on the bed?": "unsure",
        "Where is the cat?": "unknown",
    }
    assert [(e.origin, e.cause) for e in said] == [("asker", "view")] * 3
    assert len(models.asker.looks) == 1


def test_the_first_remark_names_the_main_things_and_calls_no_slow_model():
    models = scripted(KITCHEN, THINGS)
    robot = pipeline(models)
    first = robot.talker.think(scene_with(robot, TABLE, *CUPS, SOFA))
    assert first.utterance.endswith("? A table, a sofa and cups.")
    assert (first.origin, first.certainty) == ("scene", "sure")
    assert (set(first.things), first.fact.named) == (
        {TABLE, SOFA, *CUPS},
        ("table", "sofa", "cups"),
    )
    assert not models.asker.looks


def test_it_names_the_room_that_the_glance_knows_with_its_main_things():
    models = scripted(KITCHEN, THINGS)
    robot = pipeline(models)
    first = robot.talker.think(replace(scene_with(robot, TABLE, SOFA), room="kitchen"))
    assert (first.answer, first.fact.value) == ("a kitchen with a table and a sofa", "kitchen")
    assert not models.asker.looks


def test_a_list_leaves_out_what_it_cannot_vouch_for():
    robot = pipeline(scripted({}, []))
    scene = scene_with(robot, replace(TABLE, confidence=0.7), SOFA)
    assert robot.talker.think(scene).answer == "a sofa"


def test_after_one_overview_the_asker_writes_every_question_and_follows_on():
    answers = {
        "What is in the cup?": ("coffee", 0.5),
        "What kind of sofa is this?": ("leather", 0.6),
    }
    robot = pipeline(scripted(answers, ["cup", "coffee", "sofa"]))
    said = list(robot.talker.talk(scene_with(robot, TABLE, *CUPS, SOFA), 10))
    assert [each.origin for each in said] == ["scene", "asker", "asker"]
    assert [each.follows for each in said if "sofa" in each.question] == [said[0].id]


def test_the_asker_is_told_the_things_and_the_talk_so_far():
    models, heard = scripted({}, []), []
    models.asker.ask_about = lambda told, *_: heard.append((told.things, told.talk)) or []
    robot = pipeline(models)
    [first] = robot.talker.talk(replace(scene_with(robot, TABLE, SOFA), room="kitchen"), 5)
    assert heard[0] == (["a kitchen", "a table", "a sofa"], [first.utterance])


def test_the_asker_leads_to_what_has_not_come_up_and_asks_about_what_has():
    answers = {"What could heat up leftovers?": ("microwave", 0.6)}
    models, heard = scripted(answers, ["microwave"]), []
    models.asker.openers = ()

    def ask_about(told, *_):
        heard.append(set(told.topics))
        return [next(iter(answers)) * (each == Topic("microwave")) for each in told.topics]

    models.asker.ask_about = ask_about
    robot, small = pipeline(models), thing("microwave", (0.9, 0.0, 1.0, 0.1))
    said = list(robot.talker.talk(scene_with(robot, TABLE, *CUPS, SOFA, small), 5))
    assert [each.answer for each in said] == ["a table, a sofa and cups", "a microwave"]
    assert {Topic("microwave"), Topic("sofa", about=True)} <= heard[0]
    assert Topic("microwave", about=True) in heard[-1] and Topic("microwave") not in heard[-1]


def test_two_questions_that_name_nothing_do_not_share_an_answer():
    answers = {"What's shining overhead?": ("lamp", 0.9), "What's standing open?": ("door", 0.9)}
    robot = pipeline(scripted(answers, ["lamp", "door"]))
    scene = scene_with(robot, TABLE)
    replies = [robot.talker.reply(scene, robot.parser.query(each)) for each in answers]
    assert [each.answer for each in replies] == ["lamp", "door"]


@pytest.mark.parametrize(
    ("color", "words"), [(0.95, "Someone in a blue jacket"), (0.3, "Someone in a jacket")]
)
def test_an_answer_gains_the_details_that_are_borne_out_and_no_doubtful_one(color, words):
    answers = {
        "Who is in the room?": ("man", 0.95),
        "What is the person wearing?": ("jacket", 0.9),
        "What is the person doing?": ("cooking", 0.9),
        "What color is the jacket?": ("blue", color),
    }
    models = scripted(answers, ["person", "jacket", "room"])
    models.asker.ask = lambda openers, seed: list(answers)[:2]
    robot = pipeline(models)
    [said] = robot.talker.talk(scene_with(robot, replace(PERSON, confidence=0.55)), 5)
    assert said.utterance == f"Who is in the room? {words}, cooking."
    assert 0.5 <= said.confidence < 0.95 * 0.9


def test_it_does_not_take_one_person_for_several():
    answers = {"What are the people doing?": ("cooking", 0.9)}
    robot = pipeline(scripted(answers, ["people"]))
    alone, together = (
        questions(robot.talker.talk(scene_with(robot, *people), 2))[1:]
        for people in ([PERSON], [PERSON, thing("person", SOFA.box)])
    )
    assert alone != together == list(answers)


def test_nothing_absent_is_asked_about_or_named():
    answers = {"What is next to the dog?": ("mug", 0.9), "What is on the shelf?": ("vase", 0.9)}
    answers["What color is the mug?"] = "white", 0.9
    assert questions(talk(answers, ["mug", "shelf"])) == ["What color is the mug?"]


def test_colours_and_materials_are_rare():
    answers = {f"What color is the {each}?": ("red", 0.9) for each in ("mug", "door", "table")}
    assert len(talk(answers | {"What is the shelf made of?": ("wood", 0.9)})) == 1


@pytest.mark.parametrize(
    "answers",
    [
        {"What is on the table?": ("mug", 0.9), "What is on the shelf?": ("mug", 0.8)},
        {"What is on the table?": ("mug", 0.9), "Where is the mug?": ("on shelf", 0.8)},
        {"What is on the table?": ("mug", 0.9), "What is under the mug?": ("table", 0.8)},
        {"What is in the cup?": ("spoon", 0.9), "What is inside the mug?": ("fork", 0.8)},
    ],
)
def test_it_neither_repeats_nor_contradicts_itself(answers):
    assert len(talk(answers, [*THINGS, "cup", "spoon", "fork"])) == 1


def test_a_known_place_and_a_recent_view_are_not_asked_the_same():
    robot = pipeline(scripted(KITCHEN, THINGS))
    first = scene_with(robot)
    said = questions(robot.talker.talk(first, 2))
    again = replace(first, view=View(first.view.id + 1, first.frame, first.view.place))
    said += questions(robot.talker.talk(again, 1))
    said += questions(robot.talker.talk(scene_with(robot), 5))
    assert len(said) == len(set(said)) == 4


def test_near_a_known_place_nothing_is_asked_again_but_elsewhere_recent_talk_fades():
    robot = pipeline(scripted({"What is on the table?": ("mug", 0.9)}, THINGS))
    assert len(list(robot.talker.talk(scene_with(robot), 1))) == 1
    for _ in range(15):
        near = scene_with(robot)
        assert not robot.talker.think(replace(near, view=replace(near.view, hereabouts=True)))
    assert robot.talker.think(scene_with(robot))


def walk(robot, *stops):
    """What is said at each stop, which is a time and the things in view."""
    scenes = (replace(scene_with(robot, *things), time=time) for time, *things in stops)
    return [[each.answer for each in robot.talker.talk(scene, 5)] for scene in scenes]


def test_a_camera_that_moves_on_does_not_bring_up_again_what_it_has_just_told_of():
    answers = {"What is by the door?": ("sofa", 0.9), "What is on the shelf?": ("mug", 0.9)}
    models = scripted(answers, [*THINGS, "sofa"])
    draws = iter([[], [], [], [], list(answers)])
    models.asker.ask = lambda openers, seed: next(draws, [])
    said = walk(pipeline(models), (0, SOFA), (5, TABLE, SOFA), (40, SOFA, *CUPS))
    assert said == [["a sofa"], ["a table", "a mug"], ["a sofa and cups"]]


def test_a_view_on_the_way_that_has_nothing_new_costs_the_asker_nothing():
    models = scripted({}, THINGS)
    robot = pipeline(models)
    walk(robot, (0, SOFA))
    models.asker.ask = lambda openers, seed: pytest.fail("It was asked.")
    assert walk(robot, (5, SOFA)) == [[]]
    scene = scene_with(robot, SOFA)
    assert [robot.talker.holds_back(replace(scene, time=each)) for each in (5, 40)] == [True, False]


def test_separate_pictures_and_people_are_news_each_time():
    robot = pipeline(scripted({}, THINGS))
    other = thing("person", (0.1, 0.1, 0.4, 0.9))
    assert all(walk(robot, (0, SOFA), (0, SOFA, TABLE), (1, PERSON), (2, other, *CUPS)))


def test_each_visitor_may_be_doing_what_the_last_one_did():
    robot = pipeline(scripted({"What is the person doing?": ("cooking", 0.9)}, ["person"]))

    def visit():
        scene = scene_with(robot, thing("person", PERSON.box))
        scene = replace(scene, view=replace(scene.view, focus=PERSON.box))
        return questions(robot.talker.talk(scene, 5)).count("What is the person doing?")

    assert visit() == visit() == 1


def test_a_thought_that_was_never_said_counts_for_nothing():
    robot = pipeline(scripted({"What is on the table?": ("mug", 0.9)}, THINGS))
    scene = scene_with(robot)
    unsaid, said = robot.talker.think(scene), robot.talker.think(scene)
    robot.talker.said(said)
    assert unsaid.question == said.question
    assert robot.talker.think(scene) is None


@pytest.mark.parametrize("things", [None, THINGS])
def test_it_guesses_at_nobody_with_and_without_a_checker(things):
    answers = {"How old is the man?": ("30", 0.9), "Who is next to the door?": ("boy", 0.9)}
    assert [e.utterance for e in talk(answers, things)] == ["Who is next to the door? Someone."]


BOTTLE = thing("bottle", (0.4, 0.4, 0.5, 0.7))


@pytest.mark.parametrize(
    ("events", "words"),
    [
        ([Event("gone", BOTTLE, 1, by_person=True)], "What did someone take? The bottle."),
        ([Event("gone", cup, 1) for cup in CUPS], "Where did the two cups go? They're gone."),
        (
            [Event("gone", BOTTLE, 1, since_last_visit=True, ground="table")],
            "Where is the bottle that was on the table? It's gone.",
        ),
        ([Event("appeared", BOTTLE, 1, again=True)], "What came back? The bottle."),
        ([Event("appeared", PERSON, 1)], "Who just arrived? A person."),
        (
            [Event("moved", replace(BOTTLE, name="the lab's flask"), 1, by_person=True)],
            "What did someone move? The lab's flask.",
        ),
        (
            [Event("appeared", replace(BOTTLE, confidence=0.3), 1)],
            "What just appeared? A bottle, I think.",
        ),
    ],
)
def test_an_event_is_told_once_as_a_question_and_its_answer(events, words):
    robot = pipeline(scripted({}, []))
    scene = replace(scene_with(robot), events=tuple(events))
    robot.talker.news.add(scene)
    exchange, frame = robot.talker.tell_news()
    assert (exchange.utterance, exchange.cause, frame) == (words, events[0].kind, scene.frame)
    assert exchange.things == tuple(each.thing for each in events)
    assert robot.talker.tell_news() is None


def test_old_news_is_dropped():
    robot = pipeline(scripted({}, []))
    events = Event("gone", BOTTLE, 1), Event("appeared", SOFA, 9)
    robot.talker.news.add(replace(scene_with(robot), events=events))
    assert robot.talker.tell_news(since=5)[0].things == (SOFA,)
    assert robot.talker.tell_news() is None


@pytest.mark.parametrize(
    "written", ["What kind of lamp is the lamp?", "Is the lamp on?", "What is next to it?"]
)
def test_a_question_that_runs_in_a_circle_or_cannot_be_checked_is_dropped(written):
    answers = {
        written: ("yes" if "on?" in written else "desk", 0.95),
        "Where is the lamp?": ("on desk", 0.95),
    }
    assert questions(talk(answers, ["lamp", "desk"])) == ["Where is the lamp?"]
