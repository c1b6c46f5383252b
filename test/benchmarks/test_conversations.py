"""Conversations are played to the real models, with a chat model that answers offline."""

from click.testing import CliRunner
from fakes import photo
from PIL import Image

from benchmarks import conversations
from benchmarks.quality import robot


def test_it_records_requests_and_replays_their_replies(default_models, tmp_path, monkeypatch):
    def play():
        options = [file, "--data", tmp_path, "--cache", tmp_path, "--chat", chat]
        result = CliRunner().invoke(
            conversations.main, [*map(str, options)], catch_exceptions=False
        )
        return [line.split("\t")[2] for line in result.stdout.splitlines()]

    monkeypatch.setattr(robot, "load_models", lambda *_: default_models)
    Image.fromarray(photo("chelsea")).save(tmp_path / "cat.png")
    file, chat = tmp_path / "lines.tsv", tmp_path / "chat"
    file.write_text("cat.png\tRobot, what animal is this?\ncat.png\tWhat should I feed it?\n")
    assert play()[1].startswith("I can't")
    assert sorted(each.name for each in chat.iterdir()) == ["002.png", "002.txt"]
    assert "[assistant]\nA cat." in (chat / "002.txt").read_text()
    (chat / "002.reply.txt").write_text("Try some fish.\n")
    assert play() == ["A cat.", "Try some fish."]
