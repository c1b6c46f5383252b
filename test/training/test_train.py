import json
import shutil
import signal

import miniature
import pytest
import torch
from safetensors.torch import load_file

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.papers.trained import AnswererView
from training import loop, train
from training.loop import best_epoch


def weights(folder):
    return {role: load_file(folder / f"{role}.safetensors") for role in ("asker", "answerer")}


def unseen():
    for number, (colour, (_, place, _)) in enumerate(miniature.SCENES.items()):
        yield miniature.picture(colour, 5000 + number), colour, place


def test_the_papers_pair_uses_the_image(trained):
    models = miniature.load(trained)
    assert models.asker.openers == []
    for pixels, colour, place in unseen():
        sight = models.look(pixels)
        assert sight.ask([""], None)[0].endswith(f" the {place}?")
        about_colour, about_thing = sight.answer(["Which color is this?", f"what's on the {place}"])
        assert about_colour.text == colour
        assert about_colour.confidence > 0.7
        assert about_thing.text == miniature.SCENES[colour][2]


def test_sampling_varies_and_follows_its_seed(trained):
    sight = miniature.load(trained).look(miniature.picture("red", 1))
    questions = sight.ask([""] * 20, 1)
    assert len(set(questions)) >= 4
    assert "What is on the table?" in questions
    assert questions == sight.ask([""] * 20, 1) != sight.ask([""] * 20, 2)


@pytest.mark.parametrize("network", ["image_only", "one_hot", "word_vector"])
def test_each_of_the_notes_askers_uses_the_image(kit, tmp_path, network):
    changes = "asker.optimiser=rmsprop", "asker.weight_decay=0", *miniature.NOTE
    lessons = miniature.lessons(kit, tmp_path, f"asker.network={network}", *changes)
    asker = lessons.teach_asker(lessons.recipe.asker).model
    for pixels, _, place in unseen():
        assert asker.look(pixels).ask([""], None)[0].endswith(f" the {place}?")
        if network != "image_only":
            expected = [f"Where is the {place}?", f"How big is the {place}?"]
            assert asker.look(pixels).ask(["where", "How"], None) == expected


def test_a_steered_asker_takes_several_words_and_gives_nothing_for_an_unknown_one(steered):
    models = miniature.load(steered)
    assert set(models.asker.openers) == {"What", "Where", "How", "Which"}
    asked = models.look(miniature.picture("red", 1)).ask(["What color", "Zebra"], None)
    assert asked == ["What color is the table?", ""]


def test_the_blind_twin_cannot_tell_pictures_apart(kit, tmp_path):
    lessons = miniature.lessons(kit, tmp_path, "answerer.epochs=2")
    twin = lessons.teach_answerer(blind=True).model
    features = [twin.eye.features(pixels) for pixels, _, _ in unseen()]
    assert len({AnswererView(twin, each).answer(["Which color?"])[0] for each in features}) == 1


def test_word_vectors_start_pretrained_and_go_on_training(kit, tmp_path):
    lessons = miniature.lessons(kit, tmp_path, "answerer.epochs=2")
    learnt = lessons.teach_answerer().model.network.x.weight[4:]
    likeness = torch.cosine_similarity(learnt, lessons.vectors)[lessons.vectors.any(1)]
    assert 0.9 < likeness.min() <= likeness.mean() < 0.99999


def test_training_the_cnn_leaves_the_answerers_frozen(kit, trained, tmp_path):
    changes = "asker.network=one_hot", "asker.train_cnn=true", "asker.epochs=1", "answerer.epochs=1"
    models = miniature.load(miniature.train(kit, tmp_path, *changes))
    original = miniature.load(trained).answerer.eye.cnn.body.conv1[0].weight
    assert torch.equal(models.answerer.eye.cnn.body.conv1[0].weight, original)
    assert not torch.equal(models.asker.eye.cnn.body.conv1[0].weight, original)


def test_it_stops_early_and_keeps_the_best_epoch(kit, tmp_path):
    changes = "answerer.patience=2", "answerer.learning_rate=0.2"
    long = miniature.lessons(kit, tmp_path, *changes, "answerer.epochs=200").teach_answerer()
    best = best_epoch(long.history)
    assert len(long.history) == best + 2 < 200
    short = miniature.lessons(kit, tmp_path, *changes, f"answerer.epochs={best}").teach_answerer()
    assert len(short.history) == best
    assert torch.equal(short.model.network.output.weight, long.model.network.output.weight)


def test_changed_data_is_not_resumed(kit, tmp_path, capsys):
    copy = shutil.copytree(kit, tmp_path / "kit")
    for resumes, extra in [(False, ""), (True, ""), (False, "train0.png,What is it?,new\n")]:
        with (copy / "train.csv").open("a") as file:
            file.write(extra)
        miniature.lessons(copy, tmp_path, "answerer.epochs=1").teach_answerer()
        assert ("resuming" in capsys.readouterr().err) == resumes


# It sends the signal itself: a watcher that was held up would come too late.
KILLED_AFTER_TWO_EPOCHS = """
import signal
from training import loop, train
loop.say = lambda line: line.startswith("multimodal_rnn 2/") and signal.raise_signal(signal.SIGKILL)
train.train()
"""


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(kit, trained, tmp_path, capsys):
    arguments = (
        kit / "train.csv",
        "--recipe",
        kit / "recipe.yaml",
        "--out",
        tmp_path,
        "--device=cpu",
    )
    killed = miniature.python("-c", KILLED_AFTER_TWO_EPOCHS, *arguments)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not (tmp_path / "model").exists()
    miniature.invoke(train.train, *arguments)
    assert "multimodal_rnn: resuming after epoch 2\n" in capsys.readouterr().err
    torch.testing.assert_close(weights(tmp_path / "model"), weights(trained), atol=1e-3, rtol=0)
    assert len(json.loads((tmp_path / "curves.json").read_text())["asker"]) > 2
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_two_processes_under_torchrun_learn_what_one_does(kit, tmp_path):
    # Without dropout nothing is left to chance. 160 = 3 * 53 + 1: the last batch cannot be divided.
    same = "dropout=0", "image_dropout=0", "epochs=2", "batch=53"
    changes = [f"{role}.{change}" for role in ("asker", "answerer") for change in same]
    torchrun = "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"
    free_port = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"
    arguments = kit / "train.csv", "--recipe", kit / "recipe.yaml", "--out", tmp_path / "two"
    options = "--device=cpu", *(f"--set={change}" for change in changes)
    done = miniature.python(*torchrun, *free_port, "-m", "training.train", *arguments, *options)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("vis_lstm 2/2") == 1
    alone = miniature.train(kit, tmp_path / "one", *changes)
    torch.testing.assert_close(weights(tmp_path / "two/model"), weights(alone), atol=1e-3, rtol=0)


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_the_mixed_precision_of_cuda_also_learns_on_the_cpu(kit, tmp_path, monkeypatch, precision):
    monkeypatch.setattr(loop, "_precision", lambda _: precision)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM needs a recent CPU
    lessons = miniature.lessons(kit, tmp_path, "asker.epochs=3", "answerer.epochs=3")
    for learnt in (lessons.teach_asker(lessons.recipe.asker), lessons.teach_answerer()):
        first, *_, last = (epoch["validation_loss"] for epoch in learnt.history)
        assert last < 0.7 * first


@pytest.mark.parametrize("name", ["thesis.tex", "preset.yaml"])
def test_a_folder_that_training_did_not_write_is_not_replaced(kit, tmp_path, name):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / name).touch()
    with pytest.raises(ModelError, match="not a trained model"):
        miniature.invoke(train.train, kit / "train.csv", "--out", tmp_path)
