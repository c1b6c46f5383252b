import csv
import json
import re
import shutil

import cv2
import miniature
import pytest
from fakes import photo

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.fast.adapter import Adapter
from selftalk_ros.models.presets import read_preset
from training import teach
from training.data.samples import Sample


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("image", "question", "answer"), *rows])
    return path


def test_the_papers_answerer_learns_a_new_answer_and_keeps_the_rest(kit, trained, tmp_path):
    before = {file.name: file.read_bytes() for file in trained.iterdir()}
    rows = [(kit / f"train{n}.png", "What is on the table?", "Kettle") for n in range(0, 40, 4)]
    rows += [(kit / f"train{n}.png", "What is on the shelf?", "book") for n in (1, 5)]
    options = "--corrections", write_rows(tmp_path / "c.csv", rows), "--model", trained
    miniature.invoke(teach.main, *options, "--out", tmp_path / "new")
    report = json.loads((tmp_path / "new" / "teaching.json").read_bytes())
    assert report["corrections"]["before"] < 0.2 < 0.9 < report["corrections"]["after"]
    assert report["held out"]["after"] > report["held out"]["before"]
    sight = miniature.load(tmp_path / "new").look(miniature.picture("red", 99))
    answers = sight.answer(["What is on the table?", "What color is the table?"])
    assert [answer.text for answer in answers] == ["kettle", "red"]
    assert before == {file.name: file.read_bytes() for file in trained.iterdir()}
    with pytest.raises(SelfTalkError, match="exists"):
        miniature.invoke(teach.main, *options, "--out", trained)


def test_a_model_that_the_preset_only_points_to_is_left_alone(kit, trained, tmp_path):
    model = shutil.copytree(trained, tmp_path / "model")
    before = {file.name: file.read_bytes() for file in model.iterdir()}
    (tmp_path / "mixed").mkdir()
    pointing = re.sub(r"\w+\.(safetensors|json)", r"../model/\g<0>", before["preset.yaml"].decode())
    (tmp_path / "mixed/preset.yaml").write_text(pointing)
    rows = write_rows(tmp_path / "c.csv", [(kit / "train0.png", "What is on the table?", "kettle")])
    options = "--corrections", rows, "--model", tmp_path / "mixed", "--out", tmp_path / "new"
    miniature.invoke(teach.main, *options)
    assert before == {file.name: file.read_bytes() for file in model.iterdir()}
    sight = miniature.load(tmp_path / "new").look(miniature.picture("red", 0))
    assert sight.answer(["What is on the table?"])[0].text == "kettle"


def test_the_default_answerer_learns_through_an_adapter(default_models, tmp_path, monkeypatch):
    cv2.imwrite(str(tmp_path / "cat.png"), photo("chelsea")[..., ::-1])
    lesson = Sample(tmp_path / "cat.png", "What animal is this?", ("snow leopard",))
    teach.write_taught("default", default_models, [lesson], tmp_path / "new", 0)
    [file] = read_preset(str(tmp_path / "new")).answerer.options["adapters"]
    monkeypatch.setattr(
        default_models.answerer, "_adapters", [Adapter.load(tmp_path / "new" / file)]
    )

    def answer(picture, question):
        return default_models.look(picture).answer([question])[0].text

    assert answer(photo("chelsea")[10:, 10:], lesson.question) == "snow leopard"
    assert answer(photo("chelsea"), "Is it asleep?") == "no"
    assert answer(photo("coffee"), lesson.question) != "snow leopard"
