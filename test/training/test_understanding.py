import random

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

from selftalk_ros.core.errors import ModelError, SelfTalkError
from selftalk_ros.language.understanding import load_parser, tagger
from selftalk_ros.models.text_embedder import WEIGHTS
from training.understanding import measuring, natural
from training.understanding.__main__ import main
from training.understanding.grammar import Grammar, from_templates
from training.understanding.network import Network


def test_the_templates_are_seeded_and_cover_every_output():
    made = from_templates(scale=0.05)
    assert made == from_templates(scale=0.05) != from_templates(seed=1, scale=0.05)
    made += from_templates(seed=1, scale=0.15)
    assert {each.act for each in made} == set(tagger.ACTS)
    assert {each.attribute for each in made} == {"", *tagger.ATTRIBUTES}
    assert {tag for each in made for tag in each.tags} == set(tagger.TAGS)


def test_a_natural_sentence_keeps_its_marks_however_it_is_varied():
    marked = "No, {owner:label my son's} {subject:thing keys} are {value:position in the tin}!"
    sentence, grammar = natural.Sentence("fact", "", marked), Grammar()
    made = [natural.example(sentence, grammar, random.Random(seed)) for seed in range(20)]
    assert len({each.words for each in made}) > 3
    for each in made:
        words = list(zip(each.words, each.tags, each.classes, strict=True))
        assert [word for word, tag, _ in words if tag == "value"] == ["in", "the", "tin"]
        assert ("son", "owner", {"label", "person"}) in words


def test_a_sentence_with_an_unknown_mark_names_its_line(tmp_path):
    (tmp_path / "mine.tsv").write_text("quiet\thush\n\nfact\tthe {thing mug} is here\n")
    with pytest.raises(SelfTalkError, match=r"mine\.tsv, line 3"):
        list(natural.read_sentences([*tmp_path.glob("*.tsv")]))


def test_numpy_runs_the_network_that_torch_trains(tmp_path):
    torch.manual_seed(0)
    network = Network(WEIGHTS.fetch()).eval()
    for each in filter(lambda each: each.requires_grad, network.parameters()):
        each.data = (0.03 * torch.randn_like(each)).half().float()
    network.save(tmp_path / "tagger.safetensors")
    sentences = [["where", "is", "my", "theodolite"], ["hush"]]
    ours = tagger.Tagger(load_parser().embedder, tmp_path / "tagger.safetensors").scores(sentences)
    for got, wanted in zip(ours, zip(*network(sentences), strict=True), strict=True):
        for mine, theirs in zip(got, wanted, strict=True):
            np.testing.assert_allclose(mine, theirs.detach()[: len(mine)], atol=5e-3)


def test_the_installed_tagger_understands_sentences_that_it_has_not_seen():
    read = measuring.read_acts(load_parser(), measuring.SCORING / "held_out.tsv")
    shares = {name: k / n for name, (k, n) in measuring.count_acts(read).items()}
    assert shares["right act"] >= 0.85 and shares["cries for help heard"] >= 0.95
    assert shares["false alarms"] <= 0.01 and shares["mutes or teaches by mistake"] <= 1 / 400


def test_weights_of_another_version_are_refused(tmp_path):
    save_file(load_file(tagger.FILE), tmp_path / "old", {**tagger.METADATA, "version": "0"})
    with pytest.raises(ModelError, match="another version"):
        tagger.Tagger(None, tmp_path / "old")


def test_measuring_counts_a_miss(tmp_path):
    cases = tmp_path / "cases.txt"
    cases.write_text("| hello | smalltalk | greeting |\n| be quiet | undo | undo |\n")
    (acts := tmp_path / "acts.tsv").write_text("distress\tI can't breathe\ndistress\thello\n")
    output = CliRunner().invoke(main, ["measure", f"--cases={cases}", f"--acts={acts}"]).output
    assert "cries for help heard: 1 of 2" in output
    assert "'be quiet': quiet" in output
    assert "Right intent: 1 of 2" in output


@pytest.mark.full
def test_training_makes_a_tagger(tmp_path):
    out = tmp_path / "tagger.safetensors"
    assert CliRunner().invoke(main, ["train", "--scale", "0.05", "--out", str(out)]).exit_code == 0
    [reading] = tagger.Tagger(load_parser().embedder, out).read(["what color is the mug"])
    assert (reading.likeliest(), reading.attribute) == ("question", "color")
