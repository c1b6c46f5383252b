import json

import numpy as np
import pytest
from click.testing import CliRunner
from fakes import photo
from PIL import Image

from selftalk_ros.perception.evidence import FILE_NAME, read_weights
from training.perception import __main__ as command
from training.perception.fitting import Case, _regression


def test_the_fit_recovers_a_known_line_from_a_weighted_sample():
    chance = np.random.default_rng(0)
    odds = chance.normal(0, 3, 8000)
    true = chance.random(8000) < 1 / (1 + np.exp(2 - 0.8 * odds))
    cases = [
        Case({"yes": yes}, right, 1 if right else 3)
        for number, (yes, right) in enumerate(zip(odds, true, strict=True))
        if right or number % 3 == 0
    ]
    assert _regression(cases, ["checker"]) == pytest.approx({"intercept": -2, "yes": 0.8}, abs=0.1)


@pytest.mark.full
def test_it_fits_on_two_pictures_of_three(default_models, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "load_models", lambda *_: default_models)
    boxed = {"coffee": ("cup", [185, 20, 250, 340]), "chelsea": ("cat", [0, 0, 640, 480])}
    boxed |= {"astronaut": ("person", [20, 10, 440, 470])}
    (tmp_path / "images").mkdir()
    document = {"categories": [], "images": [], "annotations": []}
    for number, (name, (label, box)) in enumerate(boxed.items()):
        Image.fromarray(photo(name)).save(tmp_path / f"images/{number}.png")
        size = {"width": 640, "height": 480}
        document["categories"].append({"id": number, "name": label})
        document["images"].append({"id": number, "file_name": f"{number}.png", **size})
        document["annotations"].append({"image_id": number, "category_id": number, "bbox": box})
    (tmp_path / "instances.json").write_text(json.dumps(document))

    def run(*arguments):
        arguments = [*map(str, arguments), "--data", str(tmp_path)]
        return CliRunner().invoke(command.main, arguments, catch_exceptions=False).stdout

    run("fit", "--out", tmp_path / "fitted")
    assert read_weights(tmp_path / "fitted" / FILE_NAME).noun["checker"]["yes"] > 0
