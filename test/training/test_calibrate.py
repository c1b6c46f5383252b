import json
from pathlib import Path

import cv2
import miniature
import numpy as np
import pytest
from click.testing import CliRunner
from fakes import photo, scripted

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.models.calibration import AnswerEvidence
from selftalk_ros.models.presets import read_preset
from selftalk_ros.talk import critic
from training import calibrate, judging, soundness
from training.data.samples import DataError, Sample
from training.scores.replies import calibration_error, is_right


def sample(answer):
    return Sample(Path("a.png"), "What?", (answer,))


def test_number_words_and_plurals_match_and_part_of_a_list_does_not():
    assert is_right("two", sample("2"))
    assert is_right("books", sample("book"))
    assert not is_right("book", sample("book, lamp"))


def test_the_calibration_error_by_hand():
    assert calibration_error([(0.9, True), (0.7, False), (0.3, True)]) == pytest.approx(0.5)
    assert calibration_error([(0.5, True), (0.5, False)]) == 0


def test_a_judge_scores_the_talk_with_the_checks_on_and_off(tmp_path, monkeypatch):
    answers = {
        "What is on the table?": ("mug", 0.9),
        "What is in the mug?": ("coffee", 0.8),
        "What color is the dog?": ("brown", 0.9),
    }
    models = scripted(answers, ["mug", "table", "coffee"])
    monkeypatch.setattr(judging, "load_models", lambda *_: models)
    cv2.imwrite(str(tmp_path / "1.png"), photo("coffee"))
    data, file, out = tmp_path / "data.csv", tmp_path / "labels.json", tmp_path / "out"
    data.write_text("image,question,answer\n1.png,What is on the table?,mugs\n")
    miniature.invoke(judging.main, "--data", data, "--out", out)

    sheet = json.loads((out / "sheet.json").read_bytes())
    assert sheet["pairs"][0].keys() == {"item", "image", "question", "answer"}
    labels = [
        {"item": each["item"], "well_formed": True, "right": True, "builds": True}
        | {"true_premise": "dog" not in each.get("question", "")}
        for each in sheet["pairs"] + sheet["follow_ups"]
    ]
    file.write_text(json.dumps(labels))
    result = CliRunner().invoke(judging.main, ["--labels", str(file), "--out", str(out)])
    table = " ".join(result.stdout.split())
    assert "| Sound throughout | 2 of 2 | 2 of 3 |" in table
    assert "| Follow-ups that build | 1 of 1 | 0 of 0 |" in table

    file.write_text(json.dumps(labels[1:]))
    with pytest.raises(DataError, match="lacks the item"):
        miniature.invoke(judging.main, "--labels", file, "--out", out)


def test_calibrating_on_wrong_answers_lowers_confidence(kit, trained, tmp_path):
    data = tmp_path / "hard.csv"
    data.write_text(
        (kit / "test.csv").read_text().replace(",there", ",here").replace(",small", ",big")
    )
    options = "--data", data, "--images", kit, "--model", trained, "--out", tmp_path / "new"
    miniature.invoke(calibrate.main, *options)
    old, new = (read_preset(str(folder)).calibration for folder in (trained, tmp_path / "new"))
    assert new(AnswerEvidence(0.99, "other")) < min(0.85, old(AnswerEvidence(0.99)))
    assert miniature.load(tmp_path / "new").preset.calibration == new


def test_the_critic_is_fitted_to_a_judges_labels(default_models, tmp_path, monkeypatch):
    monkeypatch.setattr(soundness, "load_models", lambda *_: default_models)
    cv2.imwrite(str(tmp_path / "1.png"), photo("coffee")[..., ::-1])
    data, labels, out = tmp_path / "data.csv", tmp_path / "labels.json", tmp_path / "out"
    data.write_text("image,question,answer\n1.png,What is this?,cup\n")
    miniature.invoke(soundness.main, "--data", data, "--out", out)
    pairs = json.loads((out / "sheet.json").read_bytes())["pairs"]
    right = ["color" in each["words"] for each in pairs]
    assert len(right) > sum(right) > 0
    verdicts = [
        {"item": pair["item"], "well_formed": True, "true_premise": True, "right": verdict}
        for pair, verdict in zip(pairs, right, strict=True)
    ]
    labels.write_text(json.dumps(verdicts))
    miniature.invoke(soundness.main, "--labels", labels, "--out", out)
    judged = soundness.read_judged(out / "judged.jsonl")
    assert [each.sound for each in judged] == right
    sound = critic.Weights.model_validate_json((out / "preset/critic.json").read_bytes()).sound
    vectors = load_parser().embedder.sentence_vectors([each.words for each in judged])
    chances = np.array([sound(e.features, v) for e, v in zip(judged, vectors, strict=True)])
    assert chances[right].min() > chances[np.logical_not(right)].max()
    miniature.invoke(soundness.main, "--judged", out / "judged.jsonl", "--out", tmp_path)
    again, first = ((each / "preset/critic.json").read_bytes() for each in (tmp_path, out))
    assert again == first
    with pytest.raises(SelfTalkError, match=r"sheet\.json exists"):  # the labels refer to it
        miniature.invoke(soundness.main, "--data", data, "--out", out)
