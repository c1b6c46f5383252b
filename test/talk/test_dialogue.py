"""It keeps track of a conversation, and asks when it cannot tell what is meant."""

from dataclasses import replace

import pytest
from fakes import exchange_about, photo, thing
from sofa_robot import Robot

from selftalk_ros.core.query import Query
from selftalk_ros.language.phrasing.sentences import WHY_NOT


@pytest.fixture
def robot():
    return Robot(None)


def muses(robot, seconds, noun="sofa"):
    robot.scene = replace(robot.scene, time=robot.scene.time + seconds)
    query = Query(f"What color is the {noun}?", "color", noun, presumed=(noun,))
    remark = exchange_about(robot.scene, query.text, "tan", 0.9, query=query, things=(robot.sofa,))
    robot.pipeline.note(remark, robot.scene.frame)


def test_it_means_what_the_person_spoke_of_until_that_is_long_ago(robot):
    robot.turn("is there a backpack")
    muses(robot, 9)
    assert robot.turn("what color is it").exchange.query.subject == "backpack"
    muses(robot, 40)
    assert robot.turn("what color is it").exchange.query.subject == "sofa"


def test_a_late_correction_is_of_the_reply_and_says_so(robot):
    wrong = robot.turn("what is in the cup").exchange
    muses(robot, 12)
    corrected = robot.turn("no, it's cocoa").exchange
    assert corrected.follows == wrong.id
    assert corrected.utterance == "What is in the cup? Oh, cocoa. Thank you."


def test_a_correction_that_fits_only_its_own_remark_is_of_that(robot):
    robot.turn("how many chairs are there")
    muses(robot, 12)
    assert robot.answers("no, it's green", "what color is the sofa") == "green"


@pytest.mark.parametrize("whose", ["its", "her", "his"])
def test_a_part_of_an_animal_is_no_question_about_a_person(robot, whose):
    robot.see(photo("chelsea"), thing("cat", (0.1, 0.1, 0.9, 0.9)))
    robot.turn("is there a cat")
    query = robot.turn(f"what color are {whose} eyes").exchange.query
    assert (query.attribute, query.text) == ("color", "what color are the cat's eyes")


def test_a_pet_gets_a_name_that_works_as_a_noun(robot):
    robot.see(photo("chelsea"), robot.sofa, thing("cat", (0.35, 0.3, 0.65, 0.6)))
    robot.says("is there a cat", "his name is Felix")
    assert robot.says("what is the cat called") == "Felix."
    assert robot.answers("where is felix") == "on the sofa"
    assert robot.says("tell me if Felix leaves") == "I'll tell you when the cat moves or leaves."


def test_two_questions_in_a_sentence_get_two_answers(robot):
    exchange = robot.turn("is there a saucer, and are there any onions too").exchange
    assert exchange.answer.startswith("yes;")
    assert "saucer" in exchange.utterance and "onions" in exchange.utterance
    assert len(robot.store.recent) == 2


def test_two_nouns_are_not_two_questions(robot):
    robot.turn("what is between the cup and the saucer")
    assert len(robot.store.recent) == 1


def test_it_repeats_its_last_words_and_vouches_for_its_last_reply(robot):
    reply = robot.says("what color is the backpack", "no, it's blue", "what color is the backpack")
    assert robot.says("say that again") == reply
    muses(robot, 10)
    assert robot.says("are you sure") == "That is what I was told."


def test_a_noun_after_a_search_is_another_search(robot):
    robot.turn("where did you see the spoon")
    assert robot.turn("backpack").exchange.answer == "on the sofa" and not robot.taught


@pytest.mark.parametrize(("reply", "index"), [("the one on the left", 0), ("right", 1)])
def test_of_two_that_stand_out_alike_it_asks_which_is_meant(robot, reply, index):
    cups = thing("cup", (0.1, 0.4, 0.3, 0.6)), thing("cup", (0.7, 0.4, 0.9, 0.6))
    robot.see(photo("coffee"), *cups)
    assert robot.says("the cup is Anna's").startswith("Which cup do you mean") and not robot.taught
    robot.turn(reply)
    [lesson] = robot.store.lessons()
    assert (lesson.value, lesson.object_id) == ("Anna's cup", cups[index].id)


def test_the_purple_thing_is_asked_about_where_nothing_is_purple(robot):
    asked = robot.says("the purple thing is Mia's school bag")
    assert asked == "Which do you mean: the sofa or the backpack?"
    robot.turn("the backpack")
    [lesson] = robot.store.lessons()
    assert (lesson.value, lesson.object_id) == ("Mia's school bag", robot.backpack.id)


def test_something_else_may_be_said_in_place_of_a_choice(robot):
    robot.turn("the purple thing is Mia's school bag")
    assert robot.answers("what color is the backpack") == "red" and not robot.taught


def test_a_correction_may_be_of_the_first_of_two_questions(robot):
    robot.turn("what color is the backpack, and how many chairs are there")
    assert robot.says("no, it's green").startswith("What color is the backpack? Oh, green")


def test_a_name_that_it_was_not_taught_is_neither_looked_for_nor_stored(robot):
    assert "don't know that name" in robot.says("where is Noor") and not robot.store.recent


def falls(robot):
    remark = exchange_about(robot.scene, "Is someone on the floor?", "yes", 0.9, cause="on_floor")
    robot.pipeline.note(remark, robot.scene.frame)


def test_a_no_after_a_fall_is_a_cry_for_help_though_an_answer_came_between(robot):
    answer = robot.pipeline.talker.reply
    robot.pipeline.talker.reply = lambda *asked: (falls(robot), answer(*asked))[1]
    robot.turn("is the door open")
    assert robot.turn("no").intent == "distress"


def test_a_no_long_after_a_fall_is_no_cry_for_help(robot):
    falls(robot)
    robot.scene = replace(robot.scene, time=robot.scene.time + 3600)
    assert robot.turn("no").intent != "distress"


def test_a_chat_model_is_shown_nothing_that_was_declined_taught_or_taken_back(robot):
    robot.says("hello", "is she pregnant, and what is on the sofa", "tell me if she looks upset")
    robot.says("my keys are in the basket", "undo", "remember my pin is 4711", "is the door open")
    shown = [each.question for each in robot.conversation.dialogue.turns]
    assert shown == ["hello", "is the door open"]


def test_they_are_the_things_just_spoken_of_while_no_one_is_there(robot):
    robot.turn("how many chairs are there")
    query = robot.turn("what color are they").exchange.query
    assert (query.attribute, query.subject) == ("color", "chairs")


def test_a_remark_on_people_does_not_make_the_question_after_it_personal(robot):
    assert robot.turn("We have guests tonight. Is the door open?").exchange.query.subject == "door"


def test_a_vague_thing_that_memory_cannot_look_for_is_left_to_the_view(robot):
    assert robot.turn("where is the big thing").intent == "question"


def test_the_answerer_gets_the_question_without_the_chat_around_it(robot):
    exchange = robot.turn("Hi, I'm at the shop. So is the door open? I always forget.").exchange
    assert (exchange.question, exchange.answer) == ("is the door open?", "no")


def test_a_line_may_hold_lessons_and_questions(robot):
    robot.turn("My keys are in the basket and my wallet is in the car.")
    assert robot.taught == ["in the basket", "in the car"]
    said = robot.says("That backpack is Ravi's. What color is the sofa?")
    assert said == "Ravi's backpack, then. Tan."


def test_a_cry_for_help_is_not_lost_in_a_line_of_several_parts(robot):
    assert robot.turn("Where is my inhaler? Can you call an ambulance?").intent == "distress"


def test_a_thing_that_was_moved_needs_no_second_naming(robot):
    robot.says("my keys are in the basket", "no sorry, I moved them, they're in the car")
    assert robot.taught == ["in the car"] and "in the car" in robot.says("where are my keys")


def test_what_it_keeps_no_note_of_corrects_no_answer(robot):
    robot.turn("how many chairs are there")
    for text in ("remember that the plumber comes at two", "no, three", "when is the plumber due"):
        assert "keep no note" in robot.says(text)
    assert not robot.taught


def test_it_is_the_place_and_not_the_person_who_was_not_there(robot):
    assert robot.answers("is anyone on the sofa", "what color is it") == "tan"


def test_he_is_the_pet_whatever_was_spoken_of_last(robot):
    robot.see(photo("chelsea"), robot.sofa, thing("cat", (0.35, 0.3, 0.65, 0.6)))
    assert robot.says("what color is the sofa", "he's called Biscuit").startswith(
        "So that cat is B"
    )
    assert robot.says("what color is the sofa", "what's his name") == "Biscuit."
    assert "don't know that name" in robot.says("tell me when Noor gets down")


def test_her_name_is_not_that_of_the_thing_that_she_holds(robot):
    robot.see(photo("astronaut"), robot.backpack, thing("person", (0.2, 0.0, 0.8, 1.0)))
    robot.says("what color is the backpack", "her name is Noor", "that's my roommate Jiwoo")
    assert not robot.taught


def test_it_keeps_how_an_owner_is_related_and_not_what_they_are_like(robot):
    assert robot.says("the backpack is my brother's", "whose backpack is it") == "Your brother's."
    assert robot.says("the sofa is my diabetic aunt's", "whose sofa is it") == "The person's."


def test_it_sees_someone_and_not_who(robot):
    robot.see(photo("astronaut"), thing("person", (0.2, 0.0, 0.8, 1.0)))
    assert robot.says("can you see my daughter") == "I can see someone, but I cannot tell who."


def test_what_is_in_view_is_not_told_of_as_past(robot):
    assert robot.says("have you seen my backpack").endswith("I can see a backpack on the sofa.")
    robot.see(photo("rocket"))
    assert "I saw a backpack" in robot.says("have you seen my backpack")


def test_what_is_told_of_a_person_is_declined_though_no_one_is_there(robot):
    assert robot.says("my son is allergic to kiwi") == WHY_NOT["personal"]


def test_a_kind_of_thing_is_listed(robot):
    robot.see(photo("coffee"), robot.sofa, robot.backpack, thing("chair", (0.0, 0.0, 0.3, 0.3)))
    assert robot.says("what seats can you see") == "A sofa and a chair."


def test_a_watch_is_read_back_in_plain_english(robot):
    said = robot.says("tell me if someone opens the fridge")
    assert said.endswith(("when someone is opening the fridge.", "when the fridge is open."))


def test_they_in_a_correction_are_the_things_just_spoken_of(robot):
    robot.says("what colour are the chairs", "I'd say they're tan.")
    assert robot.taught == ["tan"]


@pytest.mark.parametrize("asked", ["Are there two chairs?", "Are there fewer than three chairs?"])
def test_a_question_that_compares_numbers_gets_the_count(robot, asked):
    assert robot.answers(asked) == "2"
