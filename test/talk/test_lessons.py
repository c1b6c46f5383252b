"""A lesson holds in other words and everywhere, and leaves no trace once it is deleted."""

import json

import pytest
from commands import invoke
from fakes import photo, thing
from remembered import exported
from sofa_robot import Robot

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.query import Lesson
from selftalk_ros.memory.lessons import as_json
from selftalk_ros.talk.teaching import Teaching


@pytest.fixture
def robot(tmp_path):
    return Robot(tmp_path / "journal")


def teach(robot, lesson):
    """As if the parser had made it of some sentence."""
    robot.store.learn(Teaching(robot.store).entry(lesson, None, robot.scene))
    robot.see(photo("coffee"), robot.sofa, robot.backpack)


def traces(robot, folder):
    """All that the journal, an export and the page have."""
    store = robot.store
    lessons = store.lessons()
    exported(store, folder)
    page = [*(e.as_json() for e in store.recent), store.snapshot().plan(), *map(as_json, lessons)]
    files = [each for each in folder.parent.rglob("*") if each.is_file()]
    return b"".join([json.dumps(page).encode(), *(each.read_bytes() for each in files)]).lower()


def with_a_patch(pixels, box):
    left, top, right, bottom = (round(e * n) for e, n in zip(box, (640, 480) * 2, strict=True))
    pixels = pixels.copy()
    pixels[top:bottom, left:right] = 10, 60, 250
    return pixels


@pytest.mark.parametrize("noun", ["backpack", "saucer"], ids=["with a box", "with none"])
def test_a_colour_holds_in_other_words_and_in_recall(robot, noun):
    robot.says(f"what color is the {noun}", "no, it's blue")
    for question, answer in {
        "is it blue": "yes",
        f"is the {noun} red": "no",
        f"is the {noun} red or blue": "blue",
        f"what colour is the {noun}": "blue",
        f"what colour was the {noun}": "blue",
        f"was the {noun} blue": "yes",
        f"was the {noun} red": "no",
    }.items():
        exchange = robot.turn(question).exchange
        assert (question, exchange.answer, exchange.certainty) == (question, answer, "sure")
    assert robot.answers("what color is the sofa") == "tan"
    colors = {each["label"]: each["color"] for each in robot.store.snapshot().listing()}
    assert (colors.get("backpack") == "blue") == (noun == "backpack")


def test_a_thing_is_not_there_in_its_old_colour(robot):
    robot.says("what color is the backpack", "no, it's blue")
    assert robot.answers("is there a red backpack") == "no"
    assert robot.answers("is there a blue backpack") == "yes"


def test_a_colour_can_answer_a_question_that_took_yes_or_no(robot):
    wrong = robot.turn("is the backpack red").exchange
    context = robot.conversation.dialogue.last
    entry = Teaching(robot.store).entry(Lesson("answer", "blue"), context, robot.scene)
    robot.store.learn(entry)
    assert (entry.exchange.question, entry.lesson.replaces) == (
        "What color is the backpack?",
        (wrong.id,),
    )
    assert robot.answers("is the backpack red") == "no"


@pytest.mark.parametrize(
    ("question", "correction", "taught", "kind"),
    [
        ("what color is the saucer", "no, it's blue", "blue", "saucer"),
        ("how many chairs are there", "no, there are three", "3", "chair"),
    ],
)
def test_a_lesson_outlasts_other_things_coming_and_going_but_not_its_own(
    robot, question, correction, taught, kind
):
    first, second = (0.02, 0.05, 0.25, 0.3), (0.7, 0.05, 0.95, 0.3)
    robot.see(with_a_patch(photo("coffee"), first), thing("book", first))
    robot.says(question, correction)
    robot.see(with_a_patch(photo("coffee"), second), thing("cup", second))
    assert robot.answers(question) == taught
    robot.see(with_a_patch(photo("coffee"), second), thing(kind, second))
    assert robot.answers(question) != taught


def test_a_second_one_of_its_kind_leaves_the_lesson_with_the_first(robot):
    robot.says("what color is the backpack", "no, it's blue")
    robot.see(photo("rocket"), robot.backpack, thing("backpack", (0.7, 0.3, 0.9, 0.6)))
    assert robot.answers("what color is the backpack") == "blue"


def test_a_name_answers_only_what_it_is_or_is_called(robot):
    teach(robot, Lesson("name", "Felix", "backpack"))
    assert robot.says("what is the backpack called") == "Felix."
    assert robot.answers("what color is Felix") == "red"
    assert robot.answers("where is Felix") == "on the sofa"
    assert robot.turn("what is hanging from the shelf").exchange.answer == ""
    assert robot.conversation.recall("what was on the sofa").message == "On the sofa I saw Felix."


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_and_an_owner_hold_together(robot, order):
    lessons = [Lesson("name", "Felix", "backpack"), Lesson("name", "my", "backpack", "my")]
    for lesson in lessons[::order]:
        teach(robot, lesson)
    assert robot.says("what is the backpack called") == "Felix."
    assert robot.says("whose backpack is that") == "Yours."


def test_a_colour_holds_under_a_wider_noun(robot):
    robot.see(photo("coffee"), thing("motorcycle", (0.1, 0.1, 0.9, 0.9)))
    robot.says("what color is the motorcycle", "no, it's blue")
    assert robot.answers("what colour is the bike") == "blue"


def test_a_name_for_a_view_answers_no_other_question(robot):
    robot.see(photo("coffee"))
    robot.store.learn(Teaching(robot.store).entry(Lesson("name", "Rosie"), None, robot.scene))
    assert robot.answers("what is that") == "Rosie"
    assert robot.answers("what is hanging from the cup") != "Rosie"
    assert robot.answers("what is in the cup") == "tea"


def test_a_thing_is_picked_out_by_its_colour_or_it_asks_which_is_meant(robot):
    robot.says("what color is the sofa", "no, it's green", "what color is the backpack", "blue")
    with pytest.raises(SelfTalkError, match="which thing"):
        teach(robot, Lesson("name", "Mia's school bag", "purple thing", "Mia's"))
    teach(robot, Lesson("name", "Mia's bed", "green thing", "Mia's"))
    assert [each.name for each in robot.scene.things] == ["Mia's bed", ""]


def test_pronouns_are_turned_once(robot):
    robot.says("where is the backpack", "that's mine")
    robot.see(photo("coffee"), robot.sofa, robot.backpack)
    assert robot.says("whose is it") == "Yours."
    assert robot.says("what is that") == "Your backpack."
    assert robot.conversation.recall("whose was the backpack").message == "Yours."
    assert robot.taught == ["my backpack"]


def test_a_thing_has_one_place_however_it_is_asked_for(robot):
    table = thing("table", (0.05, 0.3, 0.95, 0.95))
    for _ in range(3):
        robot.see(photo("coffee"), robot.sofa, robot.backpack)
    robot.says("remember that my backpack is in the car")
    robot.see(photo("rocket"), table, robot.backpack)
    for question in ("where is my backpack", "have you seen my backpack anywhere"):
        assert "on the table" in robot.says(question).lower()


@pytest.mark.parametrize(
    "sentence",
    [
        "well listen, that's the lab's backpack",
        "listen, remember that my keys are in the basket",
        "listen, there is no backpack",
    ],
)
def test_of_a_lesson_only_what_was_understood_is_kept(robot, tmp_path, sentence):
    turn = robot.turn(sentence)
    assert (turn.intent, turn.failure) == ("teach", "")
    assert b"listen" not in traces(robot, tmp_path / "out") + repr(turn).encode()


def undo(robot, lesson_id):
    assert robot.turn("undo").intent == "undo"


def on_the_page(robot, lesson_id):
    robot.store.forget(lesson_id)


def by_command(robot, lesson_id):
    path = robot.store.journal.path
    assert invoke("lessons", "--delete", lesson_id, "--journal", path).exit_code == 0


@pytest.mark.parametrize("delete", [undo, on_the_page, by_command])
@pytest.mark.parametrize(
    ("word", "teaching", "uses"),
    [
        (
            b"kicker",
            ["what is that", "it's called a kicker"],
            ["what is on the sofa", "where is the kicker", "what was on the sofa", "what is that"],
        ),
        (
            b"chesterfield",
            ["where is the sofa", "it's called a chesterfield"],
            ["is there a backpack", "where is the backpack", "did you see the backpack"],
        ),
        (
            b"basket",
            ["remember that my keys are in the basket"],
            ["where are my keys", "have you seen my keys"],
        ),
        (
            b"turquoise",
            ["what color is the backpack", "no, it's turquoise"],
            ["is it turquoise", "what colour was the backpack", "where is the turquoise backpack"],
        ),
        (
            b"cocoa",
            ["what is in the cup", "no, it's cocoa"],
            ["what color is it", "what was in the cup", "what is in the cup"],
        ),
    ],
)
def test_a_deleted_lesson_is_gone_everywhere_and_nothing_else_is(
    robot, tmp_path, delete, word, teaching, uses
):
    robot.says(*teaching)
    [lesson] = robot.store.lessons()
    robot.see(photo("coffee"), robot.sofa, robot.backpack)
    unrelated = robot.turn("is the door open").exchange
    robot.says(uses[-1], *uses)
    for remark in robot.pipeline.talker.talk(robot.scene, 3):
        robot.pipeline.note(remark, robot.scene.frame)
    robot.says(uses[-1])
    assert robot.store.journal.path.read_bytes().count(word) > len(uses)
    delete(robot, lesson.id)
    robot.says("what color is it", "what do you see")
    assert word not in traces(robot, tmp_path / "out")
    assert robot.store.journal.find(unrelated.id)


def test_a_colour_outlasts_the_name_by_which_it_was_taught(robot, tmp_path):
    teach(robot, Lesson("name", "kicker", "backpack"))
    robot.says("what color is the kicker", "no, it's blue")
    robot.store.forget(next(iter(robot.store.lessons())).id)
    assert b"kicker" not in traces(robot, tmp_path / "out")
    assert robot.answers("what color is the backpack") == "blue"


@pytest.mark.parametrize(
    ("lesson", "answers"),
    [
        (
            ["how many chairs are there", "no, there are three"],
            {
                "are there two chairs": "no",
                "are there three chairs": "yes",
                "count the chairs": "3",
            },
        ),
        (
            ["is the door open", "yes it is"],
            {"is the door shut": "no", "is the door open or closed": "open"},
        ),
        (
            ["what is in the cup", "no, it's cocoa"],
            {"is there cocoa in the cup": "yes", "what was in the cup": "cocoa"},
        ),
        (
            ["that's Ravi's backpack"],
            {"who owns the backpack": "Ravi's", "is the backpack Ravi's": "yes"},
        ),
        (["that's Grandma's backpack"], {"whose backpack is that": "Grandma's"}),
        (
            ["my keys are in the basket"],
            {"are my keys in the basket": "yes", "are my keys on the shelf": "no"},
        ),
    ],
    ids=["count", "state", "contents", "owner", "relative", "place"],
)
def test_what_follows_from_a_lesson_holds_too(robot, lesson, answers):
    robot.says(*lesson)
    assert {question: robot.answers(question) for question in answers} == answers


def test_it_learns_what_a_thing_is_like_without_being_asked_first(robot):
    assert robot.says("the sofa is dark green") == "Oh, dark green. Thank you."
    assert robot.answers("what colour is the couch") == "dark green"
    assert robot.says("the tractor is blue") == "I don't see a tractor."
    robot.says("her hair is red")
    assert robot.taught == ["dark green"]


def test_what_it_took_a_thing_for_is_no_longer_said_of_it(robot):
    robot.says("what is in the cup", "no, it's lemonade")
    assert robot.answers("is there tea in the cup") == "no"
    assert robot.answers("what is in my cup") == "lemonade"


def test_another_room_is_not_the_one_that_was_taught(robot):
    robot.says("what room is this", "no, this is the pantry")
    assert robot.answers("is this the pantry") == "yes"
    assert robot.answers("is this the kitchen") == "no"


@pytest.mark.parametrize("said", ["The one by the window is Rex.", "The one in teal is Claire."])
def test_a_name_for_one_that_cannot_be_picked_out_goes_to_no_other_thing(robot, said):
    robot.says("what color is the sofa", said)
    assert "sofa" not in robot.says("what is Rex") + robot.says("what is Claire")


def test_a_name_can_be_asked_about(robot):
    robot.says("the backpack is called Rosie")
    assert robot.says("what is Rosie") == "The backpack."
    assert robot.says("is the backpack called Rosie") == "Yes."


def test_where_a_thing_is_kept_answers_what_is_kept_there(robot):
    robot.says("the placemats are in the sideboard")
    assert "the placemats are in the sideboard" in robot.says("what's in the sideboard")


def test_a_state_holds_in_other_words(robot):
    robot.says("is the door open", "yes it is")
    assert robot.answers("is the door really shut") == "no"


@pytest.mark.parametrize(
    ("said", "question", "answer"),
    [
        (["The backpack is full of towels."], "where are the towels", "in the backpack"),
        (["The backpack is full of towels."], "is the backpack empty", "no"),
        (["There's olive oil in the cup."], "what is in the cup", "olive oil"),
        (["There are pears in the backpack"], "where are the pears", "in the backpack"),
        (
            ["For the record, the sofa is made of corduroy."],
            "what is the couch made of",
            "corduroy",
        ),
        (["Is the sofa tan?", "It looks tan, but it's dark green."], "is the sofa tan", "no"),
        (["backpack is sams not mine"], "whose backpack is it", "Sam's"),
        (["The backpack is Lena's."], "is the backpack mine", "no"),
        (
            ["I keep my pills in the nightstand."],
            "what's in the bedside table",
            "in the nightstand",
        ),
    ],
)
def test_a_lesson_in_loose_words_holds_for_a_question_in_others(robot, said, question, answer):
    robot.says(*said)
    assert robot.answers(question) == answer


@pytest.mark.parametrize(
    "said",
    [
        ["is there a backpack", "its the mickey one"],
        ["If it rains, the sofa is a mess."],
        ["what is the sofa made of", "what is on the sofa", "They're silk, you know."],
    ],
)
def test_what_is_not_clearly_a_lesson_is_not_stored(robot, said):
    robot.says(*said)
    assert not robot.store.lessons()


def test_a_shortened_name_means_the_thing_but_its_first_word_does_not(robot):
    robot.says("The cat treats are in the hall cupboard.")
    assert robot.answers("where are the treats") == "in the hall cupboard"
    assert "cupboard" not in robot.answers("where is the cat")


@pytest.mark.parametrize("asked", ["where did you see the backpack", "what was on the sofa"])
def test_a_correction_of_a_recollection_is_of_the_remembered_thing(robot, asked):
    cup = thing("cup", (0.3, 0.3, 0.7, 0.7))
    robot.see(photo("rocket"), cup)
    assert robot.says(asked, "No, that's a vase") == "So that backpack is a vase. Thank you."
    robot.says("no, it's a jug")
    robot.see(photo("rocket"), cup)
    assert robot.scene.things == (cup,) and robot.taught == ["jug"]
    assert robot.answers("where did you see the jug") == "on the sofa"
    assert robot.turn("is there a jug").exchange.certainty == "absent"
    remembered = robot.store.snapshot().remembered
    assert sorted(e.name or e.label for e in remembered) == ["cup", "jug", "sofa"]


def test_a_correction_of_a_recollection_of_several_things_names_none(robot):
    robot.see(photo("rocket"), thing("cup", (0.3, 0.3, 0.7, 0.7)))
    robot.says("what did you see today")
    assert robot.turn("No, that's a vase").failure and not robot.taught


@pytest.mark.parametrize(
    ("said", "answers"),
    [
        (
            ["what shape is the sofa", "no, it's oval"],
            {"what is the shape of the sofa": "oval", "is the sofa round or oval": "oval"},
        ),
        (["what is the sofa made of", "no, it's velvet"], {"is it a velvet sofa": "yes"}),
        (["what is in the cup", "no, it's cider"], {"does the cup contain beer": "no"}),
    ],
)
def test_a_lesson_of_any_attribute_settles_the_words_of_a_question(robot, said, answers):
    robot.says(*said)
    assert {question: robot.answers(question) for question in answers} == answers


@pytest.mark.parametrize(
    "question",
    [
        *("is the spoon in the cup dirty", "is the spoon under the cup"),
        *("is the spoon mine", "is this backpack empty"),
    ],
)
def test_a_lesson_settles_nothing_else_about_what_it_names(robot, question):
    robot.says("what is in the cup", "no, it's a spoon")
    assert robot.turn(question).exchange.fact.source != "person"


def test_a_pet_is_named_by_a_common_noun_and_not_by_its_colour(robot):
    robot.see(photo("chelsea"), thing("cat", (0.1, 0.1, 0.9, 0.9)))
    robot.says("We call the cat Pudding.", "what color is the cat", "She's ginger.")
    assert robot.answers("what is the cat called") == "Pudding"
    assert robot.answers("what color is she") == "ginger"
    assert robot.answers("what's she lying next to") != "Pudding"


def test_a_taught_word_that_only_picks_the_thing_out_makes_no_yes(robot):
    robot.says("what color is the backpack", "no, it's blue")
    for question in ("is the blue backpack open", "is the blue backpack on the floor"):
        assert robot.turn(question).exchange.fact.source != "person"


@pytest.mark.parametrize(("taught", "part"), [("cat food", "a cat"), ("apple juice", "an apple")])
def test_a_thing_in_the_name_of_another_is_not_there(robot, taught, part):
    robot.says("what is on the sofa", f"no, it's {taught}")
    assert robot.answers(f"is there {taught} on the sofa") == "yes"
    for question in (f"is there {part} on the sofa", f"is that {part}"):
        assert robot.turn(question).exchange.fact.source != "person"


@pytest.mark.parametrize("narrower", ["are made of wood", "are broken", "have cushions"])
def test_a_taught_count_is_not_that_of_some_of_them(robot, narrower):
    robot.says("how many chairs are there", "no, there are three")
    assert robot.answers("how many chairs can you see") == "3"
    assert robot.turn(f"how many chairs {narrower}").exchange.fact.source != "person"


@pytest.mark.parametrize("order", [1, -1])
def test_a_recalled_pet_keeps_its_name_and_its_owner(robot, order):
    robot.see(photo("chelsea"), thing("cat", (0.1, 0.1, 0.9, 0.9)))
    first, second = ["He's called Felix", "That's Anna's"][::order]
    robot.says("what color is the cat", first)
    robot.see(photo("rocket"))
    robot.says("where did you see the cat", second)
    assert [(each.value, each.owner) for each in robot.store.lessons()] == [("Felix", "Anna's")]


def test_a_capital_makes_no_name_of_a_common_thing(robot):
    robot.says("what is on the sofa", "No, it's a Laptop.")
    assert robot.taught == ["laptop"]


@pytest.mark.parametrize(
    "said",
    [
        "if it rains, the backpack is in the car",
        "my keys might be in the drawer",
        "I wish the sofa was green",
        "I'll put my wallet on the shelf tomorrow",
        "the cup used to be in the cupboard",
        "They're not all books, some are folders",
    ],
)
def test_what_is_not_asserted_is_no_lesson(robot, said):
    robot.says("what color is the sofa", said)
    assert robot.taught == []


@pytest.mark.parametrize(
    ("said", "place"),
    [
        ("I moved my wallet from the shelf to the drawer", "in the drawer"),
        ("I've moved the keys to the coffee table", "on the coffee table"),
        ("we moved the printer onto the landing", "on the landing"),
        ("my pen is next to the lamp", "next to the lamp"),
        ("my pen is adjacent to the lamp", "adjacent to the lamp"),
        ("my pen is to the left of the lamp", "to the left of the lamp"),
    ],
)
def test_a_thing_is_where_it_was_moved_to(robot, said, place):
    robot.says(said)
    assert robot.taught == [place]


def test_a_forbidden_undo_undoes_nothing(robot):
    robot.says("my keys are in the basket", "don't undo that", "don't forget that")
    assert robot.taught == ["in the basket"]


@pytest.mark.parametrize("asked", ["Count the chairs for me.", "How many chairs do I have?"])
def test_a_taught_count_holds_whoever_is_mentioned(robot, asked):
    robot.says("how many chairs are there", "no, there are five")
    assert robot.answers(asked) == "5"


def test_a_taught_room_is_the_one_that_we_are_in(robot):
    robot.says("what room is this", "no, this is the hallway")
    assert [robot.answers(f"Are we in the {e}?") for e in ("hallway", "kitchen")] == ["yes", "no"]


def test_an_owner_does_not_undo_a_correction(robot):
    robot.says("what is on the sofa", "that's not a backpack, it's a cushion")
    assert robot.says("It belongs to Evie.") == "Evie's cushion, then."
    assert robot.answers("whose cushion is it") == "Evie's"
    assert robot.answers("is there a backpack") != "yes"


def test_a_name_does_not_undo_a_correction(robot):
    robot.says("what is on the sofa", "no, it's a cat")
    assert robot.says("it's called Rocket") == "So that cat is Rocket. Thank you."
    assert robot.answers("is there a cat") == "yes"
    assert [(each.missing, each.instead) for each in robot.store.lessons()] == [("backpack", "cat")]
