"""The server client against a real llama-server on loopback."""

import os
import re
import time

import pytest
from fakes import photo, pipeline, reply_about, talk_about
from model_server import preset_of

from benchmarks import llama
from selftalk_ros.core.errors import ServerError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.interfaces import Message
from selftalk_ros.models.loading import load_models
from selftalk_ros.talk.chatting import Audience
from selftalk_ros.talk.request import Request

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not llama.is_set_up(), reason="no llama-server: run scripts/llama"),
]
KEY = "sk-for-this-test"
THREADS = int(os.environ.get("OMP_NUM_THREADS", 2))


@pytest.fixture
def connect(tmp_path, monkeypatch):
    def connect(url, key=KEY, request=None, **roles):
        monkeypatch.setenv("SELFTALK_API_KEY", key)
        section = {"kind": "server", "url": url, "timeout": 200, "request": request}
        preset = preset_of(tmp_path, section, **roles)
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


def test_it_chats_about_the_picture_and_can_be_left(connect):
    with llama.serving(THREADS) as server:
        robot, said = connect(server.url, request={"temperature": 0}, chat="asker"), []
        scene, request = (
            robot.look(Frame(photo("chelsea"))),
            Request("Quel animal est-ce que tu vois ?"),
        )
        reply = robot.conversation.reply(request, scene, Audience(said.append)).exchange
        assert re.search(r"\b(cat|chat)\b", reply.answer.lower())
        assert " ".join(said) == reply.utterance and not robot.store.recent
        grown, story = [], [Message("user", "Tell me a long story.")]
        robot.models.chat.chat(story, None, 200, lambda text: grown.append(text) or not grown[4:])
        assert len(grown) == 5 and len(set(grown)) > 2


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
