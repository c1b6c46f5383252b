"""Training the asker, on the real SmolVLM."""

import json

import cv2
import miniature
import pytest
from fakes import photo

from selftalk_ros.models.fast.smolvlm import SmolVlm
from selftalk_ros.models.interfaces import Briefing, Topic
from selftalk_ros.models.presets import read_preset
from training.asker import __main__ as asker
from training.asker.examples import agrees, is_checkable
from training.asker.labels import BUILT_IN, read_labels
from training.data.samples import DataError


def test_a_question_is_learnt_only_if_the_answerer_can_bear_its_label_out():
    assert agrees("mug", "Two white cups.") and agrees("man", "Someone in a coat.")
    assert not agrees("on table", "On the floor.")
    assert is_checkable("What's in the cup?")
    assert not is_checkable("Is the cup full?") and not is_checkable("What's in the red cup?")


def test_the_labels_can_be_read_and_a_bad_line_is_named(tmp_path):
    assert len(list(read_labels(sorted(BUILT_IN.glob("*.jsonl"))))) > 1000
    (tmp_path / "bad.jsonl").write_text('\n{"image": "a.png", "talk": []}')
    with pytest.raises(DataError, match="line 2: talk"):
        list(read_labels([tmp_path / "bad.jsonl"]))


def test_practice_writes_its_checked_talk_as_labels_once(default_models, tmp_path, monkeypatch):
    monkeypatch.setattr(asker, "load_models", lambda *_: default_models)
    cv2.imwrite(str(tmp_path / "cup.png"), photo("coffee")[..., ::-1])
    for _ in range(2):
        options = "--exchanges", 2, "--out", tmp_path
        miniature.invoke(asker.main, "practise", tmp_path / "cup.png", *options)
    [labelled] = read_labels([tmp_path / "practice.jsonl"])
    assert "cup" in labelled.things and len(labelled.talk) == 2


@pytest.mark.full
def test_the_preset_that_it_writes_asks_what_it_was_taught(default_models, tmp_path):
    question, labels = "What is the dragon guarding?", tmp_path / "labels.jsonl"
    cv2.imwrite(str(tmp_path / "cup.png"), photo("coffee")[..., ::-1])
    row = {
        "image": "cup.png",
        "things": ["cup"],
        "talk": [[question, "A cup.", "cup"]],
        "checked": True,
    }
    labels.write_text(json.dumps(row))
    options = "--labels", labels, "--images", tmp_path, "--set", "epochs=10", "--out", tmp_path
    miniature.invoke(asker.main, "train", *options)
    taught = SmolVlm(read_preset(str(tmp_path / "preset")).asker, default_models.device)
    told = Briefing(["a cup"], [], [Topic("cup")])
    assert taught.look(photo("coffee")).ask_about(told, [""], None) == [question]
