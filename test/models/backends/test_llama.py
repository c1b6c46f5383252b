"""The server client against a real llama-server on loopback."""

import os
import time

import pytest
from fakes import photo, pipeline, reply_about, talk_about
from model_server import preset_of

from benchmarks import llama
from selftalk_ros.core.errors import ServerError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import load_models

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not llama.is_set_up(), reason="no llama-server: run scripts/llama"),
]
KEY = "sk-for-this-test"
THREADS = int(os.environ.get("OMP_NUM_THREADS", 2))


@pytest.fixture
def connect(tmp_path, monkeypatch):
    def connect(url, key=KEY):
        monkeypatch.setenv("SELFTALK_API_KEY", key)
        preset = preset_of(tmp_path, {"kind": "server", "url": url, "timeout": 200})
        return pipeline(load_models(Settings(model=preset, device="cpu"), print))

    return connect


def test_it_talks_checks_and_needs_its_key(connect):
    coffee = photo("coffee")
    with llama.serving(THREADS, key=KEY) as server:
        robot = connect(server.url)
        talk = talk_about(robot, coffee, 3)
        assert len({each.question for each in talk}) == 3
        assert all(each.answer and 0 < each.confidence < 1 for each in talk)
        assert {each.certainty for each in talk} == {"unsure"}
        assert reply_about(robot, coffee, "What color is the dog?").certainty == "absent"
        drink = reply_about(robot, coffee, "What drink is in the cup?")
        assert drink.answer in ("coffee", "espresso")
        with pytest.raises(ServerError, match=r"401.*SELFTALK_API_KEY"):
            reply_about(connect(server.url, "sk-wrong"), coffee, "What is this?")


def test_it_recovers_when_the_server_is_back(connect):
    def animal():
        return reply_about(robot, photo("chelsea").copy(), "What animal is this?").answer

    with llama.serving(THREADS, port := llama.free_port()) as server:
        robot = connect(server.url)
        assert animal() == "cat"
    with pytest.raises(ServerError, match="cannot be reached") as failure:
        animal()
    with llama.serving(THREADS, port):
        time.sleep(failure.value.seconds)
        assert animal() == "cat"
