import numpy as np
import pytest
import torch
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

from selftalk_ros.core.errors import ModelError
from selftalk_ros.language.understanding import load_parser, tagger
from training.understanding.__main__ import main
from training.understanding.examples import examples
from training.understanding.network import Network


def test_the_templates_are_seeded_and_cover_every_output():
    made = examples(scale=0.05)
    assert made == examples(scale=0.05) != examples(seed=1, scale=0.05)
    assert {each.act for each in made} == set(tagger.ACTS)
    assert {each.attribute for each in made} == {"", *tagger.ATTRIBUTES}
    assert {tag for each in made for tag in each.tags} == set(tagger.TAGS)


def test_numpy_runs_the_network_that_torch_trains(tmp_path):
    torch.manual_seed(0)
    network = Network(12).half().float().eval()
    network.save(tmp_path / "tagger.safetensors")
    states = torch.randn(3, 5, 12)
    ours = tagger.Tagger(None, tmp_path / "tagger.safetensors").scores(states.numpy())
    for got, wanted in zip(ours, network(states), strict=True):
        np.testing.assert_allclose(got, wanted.detach(), atol=1e-5)


def test_weights_of_another_version_are_refused(tmp_path):
    save_file(load_file(tagger.FILE), tmp_path / "old", {**tagger.METADATA, "version": "0"})
    with pytest.raises(ModelError, match="another version"):
        tagger.Tagger(None, tmp_path / "old")


def test_measuring_counts_a_miss(tmp_path):
    cases = tmp_path / "cases.txt"
    cases.write_text("| hello | smalltalk | greeting |\n| be quiet | undo | undo |\n")
    output = CliRunner().invoke(main, ["measure", "--cases", str(cases)]).output
    assert "'be quiet': quiet" in output
    assert "Right intent: 1 of 2" in output


@pytest.mark.full
def test_training_makes_a_tagger(tmp_path):
    out = tmp_path / "tagger.safetensors"
    assert CliRunner().invoke(main, ["train", "--scale", "0.1", "--out", str(out)]).exit_code == 0
    [reading] = tagger.Tagger(load_parser().embedder, out).read(["what color is the mug"])
    assert (reading.likeliest(), reading.attribute) == ("question", "color")
