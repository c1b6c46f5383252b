"""The default critic, on the real models' answers."""

from dataclasses import replace

import pytest
from fakes import photo, pipeline, scene_with, scripted, thing

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.frame import Frame
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.models.presets import CRITIC, copy_preset, read_preset
from selftalk_ros.talk.critic import Critic


def reviewed(models, picture, *questions):
    robot = pipeline(models)
    queries = [replace(each, own=True) for each in robot.parser.queries(questions)]
    replies = robot.talker.replies(robot.look(Frame(photo(picture))), queries)
    return Critic(models.preset, robot.parser.embedder).review(replies)


def test_what_a_thing_is_counts_for_more_than_what_it_is_made_of(default_models):
    questions = "What's in the cup?", "What is the spoon made of?"
    drink, metal = reviewed(default_models, "coffee", *questions)
    assert drink.fact.value == "coffee" and metal.fact.value
    assert drink.interest > 0.5 > metal.interest


def test_a_guess_at_what_is_out_of_sight_is_not_trusted(default_models):
    questions = "What animal is this?", "What is the cat lying on?"
    seen, guessed = reviewed(default_models, "chelsea", *questions)
    assert (seen.fact.value, seen.fact.certainty) == ("cat", "sure")
    assert guessed.fact.certainty != "sure"


def test_filler_comes_last():
    answers = {"What is in the cup?": ("tea", 0.9)}
    answers["What is the table made of?"] = "metal", 0.99
    robot = pipeline(scripted(answers, ["cup", "tea", "table"]))
    robot.talker._critic.review = lambda replies: [
        replace(each, interest=0.1 if each.query.attribute == "material" else 0.9)
        for each in replies
    ]
    table = thing("table", (0.1, 0.5, 0.9, 1.0))
    assert [e.answer for e in robot.talker.talk(scene_with(robot, table), 5)] == [
        *("a table", "tea", "metal")
    ]


@pytest.mark.parametrize("text", ["{", '{"format": 2}', '{"sound": {"weights": []}}'])
def test_a_damaged_critic_is_named(tmp_path, text):
    copy_preset("default", tmp_path / "mine")
    (tmp_path / "mine" / CRITIC).write_text(text)
    with pytest.raises(ModelError, match=CRITIC):
        Critic(read_preset(str(tmp_path / "mine")), load_parser().embedder)
