import json
from pathlib import Path

import cv2
import miniature
import pytest
from fakes import photo, scripted

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.models.calibration import AnswerEvidence
from selftalk_ros.models.presets import read_preset
from training import calibrate, soundness
from training.data.samples import DataError, Sample
from training.grounding import __main__ as grounding
from training.grounding.answers import calibration_error, is_right, score_answers
from training.grounding.coverage import score_coverage
from training.perception.pictures import BoxedSet, Picture


def sample(answer):
    return Sample(Path("a.png"), "What?", (answer,))


def test_number_words_and_plurals_match_and_part_of_a_list_does_not():
    assert is_right("two", sample("2"))
    assert is_right("books", sample("book"))
    assert not is_right("book", sample("book, lamp"))


def test_answer_figures_by_hand():
    said = [
        ("mug", 0.9, "sure"),
        ("cat", 0.7, "sure"),
        ("mug", 0.3, "unsure"),
        ("", None, "absent"),
    ]
    replies = [Fact("", "identity", *each, "model") for each in said]
    figures = score_answers(replies, [sample("mug")] * 4)
    assert figures["right, of all"] == figures["right, of sure"] == figures["sure, of all"] == 0.5
    assert figures["right, of answered"] == pytest.approx(2 / 3)
    assert figures["calibration error"] == pytest.approx((0.1 + 0.7 + 0.7) / 3)
    assert calibration_error([(0.5, True), (0.5, False)]) == 0


def test_every_table_with_the_checks_on_and_off(tmp_path, monkeypatch):
    answers = {
        "What is on the table?": ("mug", 0.8),
        "What color is the mug?": ("white", 0.9),
        "What color is the dog?": ("brown", 0.9),
    }
    monkeypatch.setattr(grounding, "load_models", lambda *_: scripted(answers, ["mug", "table"]))
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images" / "1.png"), photo("coffee"))
    data, pope, out = tmp_path / "data.csv", tmp_path / "pope.jsonl", tmp_path / "out"
    data.write_text("image,question,answer\nimages/1.png,What is on the table?,mugs\n")
    rows = [
        {"image": "1.png", "text": f"Is there a {thing} in the image?", "label": label}
        for thing, label in (("mug", "yes"), ("dog", "no"))
    ]
    pope.write_text("\n".join(map(json.dumps, rows)))
    options = "--answers", data, "--pope", pope, "--talk", data, "--recording", tmp_path / "images"
    miniature.invoke(grounding.main, *options, "--blanks", "--out", out)

    sheet = json.loads((out / "sheet.json").read_bytes())
    assert sheet["pairs"][0].keys() == {"item", "image", "question", "answer"}
    labels = [
        {"item": each["item"], "well_formed": True, "right": True, "builds": True}
        | {"true_premise": "dog" not in each.get("question", "")}
        for each in sheet["pairs"] + sheet["follow_ups"]
    ]
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    miniature.invoke(grounding.main, "--labels", tmp_path / "labels.json", "--out", out)
    figures = json.loads((out / "figures.json").read_bytes())

    def both(table, row):
        return figures[table]["on"][row], figures[table]["off"][row]

    assert both("answers", "right, of all") == (1, 1)
    assert both("absence", "absent, of absent things") == (1, 0)
    assert both("absence", "absent, of present things") == (0, 0)
    assert both("talk", "exchanges an image") == both("judged", "pairs") == (2, 3)
    assert both("talk", "distinct in meaning") == (1, 1)
    assert both("judged", "sound throughout") == (2, 2)
    assert both("judged", "follow-ups") == (1, 0)
    assert both("recording images", "views") == (1, 1)
    assert both("blanks", "answered exchanges")[0] == 0 < both("blanks", "answered exchanges")[1]

    (tmp_path / "labels.json").write_text(json.dumps(labels[1:]))
    with pytest.raises(DataError, match="lacks the item"):
        miniature.invoke(grounding.main, "--labels", tmp_path / "labels.json", "--out", out)


def test_coverage_counts_the_three_largest_classes_under_any_of_their_names():
    sizes = {"couch": 0.9, "cup": 0.5, "dog": 0.3, "fork": 0.1}
    picture = Picture(Path("a.png"), {name: [(0, 0, n, n)] for name, n in sizes.items()}, True)
    boxed = BoxedSet("set", [picture], {name: (name,) for name in sizes})
    query = Query("What is on the sofa?", "identity", "", "on", "sofa")
    said = Exchange("a.png", 0, 1, 1, 0, query.text, "mugs, fork", 0.9, "sure", "", query=query)
    assert score_coverage([said], boxed) == {"largest things": 3, "of those, named": 2 / 3}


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


def test_soundness_is_fitted_to_a_judges_labels(default_models, tmp_path, monkeypatch):
    monkeypatch.setattr(soundness, "load_models", lambda *_: default_models)
    monkeypatch.setattr(soundness, "EACH", 6)
    cv2.imwrite(str(tmp_path / "1.png"), photo("coffee")[..., ::-1])
    data, labels, out = tmp_path / "data.csv", tmp_path / "labels.json", tmp_path / "out"
    data.write_text("image,question,answer\n1.png,What is this?,cup\n")
    miniature.invoke(soundness.main, "--data", data, "--out", out)
    pairs = json.loads((out / "sheet.json").read_bytes())["pairs"]
    evidence = [
        AnswerEvidence(**e["evidence"]) for e in json.loads((out / "key.json").read_bytes())
    ]
    right = [each.group == evidence[0].group for each in evidence]
    assert len(pairs) == len(right) > sum(right)
    verdicts = [
        {"item": pair["item"], "well_formed": True, "true_premise": True, "right": verdict}
        for pair, verdict in zip(pairs, right, strict=True)
    ]
    labels.write_text(json.dumps(verdicts))
    miniature.invoke(soundness.main, "--labels", labels, "--out", out)
    fitted = read_preset(str(out / "preset"))
    assert max(fitted.calibration.kinds, key=fitted.calibration.kinds.get) == evidence[0].group
    assert calibrate.read_outcomes([out / "preset"]) == list(zip(evidence, right, strict=True))
    with pytest.raises(SelfTalkError, match=r"sheet\.json exists"):  # the labels refer to it
        miniature.invoke(soundness.main, "--data", data, "--out", out)
