"""Runs `selftalk` for tests. As a program, it is `selftalk` with a stand-in for the models."""

import json
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner
from fakes import exchange_about, no_models, pipeline

from selftalk_ros.cli.main import main, selftalk
from selftalk_ros.runtime import loading
from selftalk_ros.talk.loop import Talker

ROOT = Path(__file__).parents[1]


class SizeTalker(Talker):
    """Answers with the picture's size, and prints as a careless library would."""

    delay = 0.0
    _view, _number = None, 0

    def think(self, scene):
        self._number = self._number + 1 if scene.view is self._view else 0
        self._view = scene.view
        return self.answer(scene, f"Question {self._number}?")

    def reply(self, scene, query):
        return self.answer(scene, query.text)

    def replies(self, scene, queries):
        return []

    def answer(self, scene, question):
        print("chatter")
        time.sleep(self.delay)
        height, width = scene.frame.pixels.shape[:2]
        return exchange_about(scene, question, f"{width}x{height}")


def load_size_talker(settings, store, *_, asker=True):
    return pipeline(no_models(), store, talker=SizeTalker)


def invoke(*arguments):
    return CliRunner().invoke(selftalk, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments, **options):
    """The real command, in a process of its own."""
    command = [sys.executable, "-m", "selftalk_ros.cli", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)


def records(stdout):
    return [json.loads(line) for line in stdout.splitlines()]


if __name__ == "__main__":
    SizeTalker.delay, loading.load_pipeline = 0.2, load_size_talker
    main()
