import re

import numpy as np
import pytest
import torch

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.calibration import AnswerEvidence, Calibration
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.presets import Thresholds, built_in_names, copy_preset, read_preset

PAIR = "format: 1\nasker: {kind: smolvlm, folder: here}\nanswerer: asker\n"
SMOLVLM = PAIR.replace("here", "here, %s")
SERVER = "format: 1\nasker: {kind: server, url: 'http://127.0.0.1', %s}\nanswerer: asker\n"


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_presets_pin_their_weights(name):
    assert {len(weights.revision) for weights in read_preset(name).hub_weights} == {40}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no keys"),
        ("format: 1\nasker:", "needs an asker and an answerer"),
        ("format: [", "not valid YAML"),
        ("format: 3\nnovel: 1", "Upgrade selftalk_ros"),
        ("format:", "format must be a whole number"),
        ("asker: default", "lacks the key 'format'"),
        ("format: 1", "needs an asker"),
        (PAIR + "thresholds: {sure: high}", "thresholds.sure must be a number, not 'high'"),
        (PAIR + "thresholds: {sure: yes}", "thresholds.sure must be a number"),
        (PAIR + "thresholds: 0.5", "thresholds must be a section"),
        (PAIR + "thresholds: {shure: 0.5}", "no key 'thresholds.shure'"),
        (PAIR + "calibration: {kinds: [color]}", "calibration.kinds must be a section"),
        (PAIR + "cheker: answerer", "no key 'cheker'"),
        (PAIR + "Answerer: default", "'answerer' stands twice"),
        (PAIR + "opening: [What, Where]", "opening must be text"),
        (PAIR + "follow_ups: Where is the {thing}", "follow_ups must be a list"),
        (PAIR + "referee: default", "the preset default has no referee"),
        (SMOLVLM % "side: big", "asker.side must be a whole number, not 'big'"),
        (SMOLVLM % "side: 25.6", "asker.side must be a whole number"),
        (SMOLVLM % "side: 0", "asker.side must be greater than 0"),
        (SMOLVLM % "sied: 256", "no key 'asker.sied', only .*side"),
        (SMOLVLM % "int8: perhaps", "asker.int8 must be true or false"),
        (SMOLVLM % "openers: What is", "asker.openers must be a list"),
        (SMOLVLM % "hub: lab/vlm", "asker.hub must be a section"),
        (SMOLVLM % "hub: {repo: lab/vlm, revision: }", "lacks the key 'asker.hub.revision'"),
        (PAIR.replace("smolvlm", "oracle"), "'oracle', not one of"),
        (PAIR, "cannot be loaded"),
        (PAIR.replace("smolvlm", "transformers"), "cannot be loaded as an image-text-to-text"),
        ("format: 1\nasker: answerer\nanswerer: asker", "no other role"),
        (SERVER % "timeout: soon", "timeout must be a number"),
        (SERVER % "parallel: 0", "parallel must be greater than 0"),
        (SERVER % "api_key: x", "no key 'asker.api_key', only"),
    ],
)
def test_a_bad_preset_names_its_fault(tmp_path, text, cause):
    (tmp_path / "preset.yaml").write_text(text)
    with pytest.raises(ModelError, match=cause):
        load_models(Settings(model=str(tmp_path), device="cpu"), pytest.fail)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "preset.yaml").write_text(text, encoding)
        return read_preset(str(tmp_path))

    return read


def test_an_empty_key_is_none_at_the_top_and_the_default_below(read):
    keys = "checker", "referee", "opening", "follow_ups", "thresholds", "calibration"
    preset = read("format: 2\nasker: default\nanswerer: default\n" + ":\n".join(keys) + ":")
    assert (preset.checker, preset.opening, preset.follow_ups) == (None, "", [])
    assert preset.calibration == Calibration() and preset.thresholds.sure > 1
    empty = SMOLVLM % "side: , int8: , openers: [What, null]" + "thresholds: {unknown: }"
    assert read(empty) == read(SMOLVLM % "openers: [What]")


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: re.sub(r"(?m): (-?[\d.]+)$", r': "\1"', text),
        lambda text: re.sub(r"(?m)^ *\w+:|: (blip|detr|answerer)$", lambda m: m[0].upper(), text),
        lambda text: text.replace("side: 256", "side: 256.0").replace("\n", "  \r\n"),
    ],
    ids=["quoted numbers", "upper case", "saved by another program"],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_default_preset_means_the_same_however_it_is_typed(read, retyped, encoding):
    text = "# café\n" + (read_preset("default").folder / "preset.yaml").read_text()
    assert retyped(text) != text and read(retyped(text), encoding) == read(text)


@pytest.mark.parametrize("off", ["false", "'false'", "No", '"off"'])
def test_a_switch_in_quotes_is_still_off(read, off):
    assert read(SMOLVLM % f"int8: {off}").asker.options["int8"] is False


def test_fields_for_a_server_are_passed_on_as_they_are(read, tmp_path):
    preset = read(SERVER % "request: {topK: '3', seed: null, echo: false}")
    copy_preset(str(tmp_path), tmp_path / "copy")
    for each in (preset, read_preset(str(tmp_path / "copy"))):
        assert each.asker.options["request"] == {"topK": "3", "seed": None, "echo": False}


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(ModelError, match=r"built-in preset \(default"):
        read_preset("defualt")


def test_calibration_recovers_known_weights():
    chance = np.random.default_rng(0)
    truth = Calibration(0.7, -0.4, referee=0.3, scene=0.5, kinds={"scene count": -1.0})
    evidence = [
        AnswerEvidence(first, "count" * boxed, boxed, referee=second)
        for (first, second), boxed in zip(
            chance.random((9000, 2)), [False, True] * 4500, strict=True
        )
    ]
    fitted = Calibration.fit(evidence, [chance.random() < truth(each) for each in evidence])
    assert fitted.kinds == pytest.approx(truth.kinds, abs=0.1)
    assert vars(fitted) | {"kinds": 0} == pytest.approx(vars(truth) | {"kinds": 0}, abs=0.1)


def test_calibration_survives_a_one_sided_sample():
    assert (
        0.5
        < Calibration.fit([AnswerEvidence(1.0), AnswerEvidence(0.9)], [True, True])(
            AnswerEvidence(0.9)
        )
        < 1
    )


def test_a_format_1_preset_keeps_its_calibration_and_loses_its_second_rating(tmp_path):
    (tmp_path / "preset.yaml").write_text(
        PAIR
        + "calibration: {slope: 0.7, referee: 0.1}\nsoundness: {slope: 1, forms: {count: -1}}\n"
        "thresholds: {sure: 0.53, sure_of_own: 0.84, worth_saying: 0.65, present: 2.2}"
    )
    copy_preset(str(tmp_path), tmp_path / "copy")
    for folder in (tmp_path, tmp_path / "copy"):
        preset = read_preset(str(folder))
        assert preset.calibration == Calibration(slope=0.7, referee=0.1)
        assert preset.thresholds == Thresholds(sure=0.53)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("lab/vlm-2.5", {"hub": {"repo": "lab/vlm-2.5", "revision": "main"}}),
        ("lab/vlm@v2", {"hub": {"repo": "lab/vlm", "revision": "v2"}}),
        ("http://localhost:8000", {"url": "http://localhost:8000/v1"}),
        ("https://localhost/a/v1/chat/completions/", {"url": "https://localhost/a/v1"}),
        ("http://[::1]:1/v1#lab/vlm:8b", {"url": "http://[::1]:1/v1", "model": "lab/vlm:8b"}),
    ],
)
def test_one_word_makes_a_whole_preset(word, expected):
    preset = read_preset(word)
    assert expected.items() <= preset.asker.options.items()
    assert preset.asker == preset.answerer == preset.checker
    assert "What is on the" in preset.asker.options["openers"]
    assert preset.opening == "What kind of room" and "Where is the {thing}" in preset.follow_ups
    assert preset.thresholds.sure > 1


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("http://me:secret@localhost/v1", "no password"),
        ("http://me:12/secret@localhost/v1", "no password"),
        ("me:secret@localhost:8000/v1", "looks like"),
        ("http:/me:secret@localhost/v1", "looks like"),
        ("http://localhost/v1?key=secret", "no query"),
        ("http://localhost:secret/v1", "looks like"),
        ("ftp://localhost/secret", "looks like"),
        ("localhost:8000/v1", "http://HOST"),
        ("runs/modle", "neither"),
    ],
)
def test_a_bad_word_names_its_fault_and_no_secret(word, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    with pytest.raises(ModelError, match=cause) as failure:
        read_preset(word)
    assert "secret" not in str(failure.value)


def test_roles_mix_presets_folders_and_servers(tmp_path):
    (tmp_path / "vlm").mkdir()
    (tmp_path / "vlm/config.json").write_text("{}")
    file, default = tmp_path / "preset.yaml", read_preset("default")
    file.write_text("format: 1\nasker: default\nanswerer: vlm\nreferee: asker")
    preset = read_preset(str(tmp_path))
    assert preset.asker == preset.referee == default.asker
    assert preset.checker.weights_folder() == tmp_path / "vlm"
    file.write_text("format: 1\nasker: http://localhost\nanswerer: default\nchecker: null")
    preset = read_preset(str(tmp_path))
    assert (preset.asker.kind, preset.answerer, preset.checker) == (
        "server",
        default.answerer,
        None,
    )


def test_a_preset_with_a_checker_sees_as_the_default_does_unless_it_says_otherwise(tmp_path):
    def eyes(text):
        (tmp_path / "preset.yaml").write_text(text)
        preset = read_preset(str(tmp_path))
        return preset.detector, preset.embedder

    default, checked = read_preset("default"), PAIR + "checker: asker\n"
    assert eyes(PAIR) == (None, None)
    assert eyes(checked) == (default.detector, default.embedder)
    assert eyes(checked + "detector: null") == (None, default.embedder)
    detector, embedder = eyes(checked + "detector: lab/finder@v2\nembedder: null")
    assert embedder is None
    assert detector.options == {
        "kind": "transformers",
        "hub": {"repo": "lab/finder", "revision": "v2"},
    }


def test_a_copy_keeps_the_presets_files_and_takes_no_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "preset.yaml").write_text(PAIR)
    (tmp_path / "weights").write_text("w")
    copy_preset(".", tmp_path / "copy", calibration={"slope": 0.5})
    assert {path.name for path in (tmp_path / "copy").iterdir()} == {"preset.yaml", "weights"}
    assert read_preset("copy").calibration.slope == 0.5
    copy_preset("lab/vlm", tmp_path / "hub")
    assert [path.name for path in (tmp_path / "hub").iterdir()] == ["preset.yaml"]
    assert read_preset("hub").hub_weights == read_preset("lab/vlm").hub_weights


def test_a_full_gpu_is_named_with_the_fix(monkeypatch):
    def too_large(part, device):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("selftalk_ros.models.fast.smolvlm.SmolVlm", too_large)
    with pytest.raises(ModelError, match=r"too little free memory for the asker.*device cpu"):
        load_models(Settings(), pytest.fail)
