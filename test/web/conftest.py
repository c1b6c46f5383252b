"""A real companion and page in this process, around a talker that can be held up."""

import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from fakes import exchange_about, no_models, photo, pipeline, thing

from selftalk_ros.core.query import Fact
from selftalk_ros.core.scene import Event
from selftalk_ros.core.settings import Settings
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.requests import Requests
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.talk.loop import Talker
from selftalk_ros.web.server import Page


class HeldTalker(Talker):
    """It only replies, with the name of the frame, and only while `free` is set."""

    def __init__(self, *parts):
        super().__init__(*parts)
        self.free = threading.Event()
        self.free.set()
        self.asked = []

    def think(self, scene):
        return None

    def reply(self, scene, query):
        self.asked.append(query.text)
        self.free.wait(60)
        answer = scene.frame.source
        fact = Fact(query.subject, query.attribute, answer, 0.9, "sure", "model")
        asked = {"query": query, "fact": fact, "cause": "person", "origin": "person"}
        exchange = exchange_about(scene, query.text, answer, 0.9, **asked)
        return replace(exchange, things=(thing(answer, (0.25, 0.5, 0.75, 1.0)),))


@pytest.fixture
def requests():
    requests = Requests()
    requests.pipeline = pipeline(no_models(), talker=HeldTalker)
    requests.store = requests.pipeline.store
    companion = Companion(requests.pipeline, Settings(max_age=600), None, lambda *_: None, print)
    companion.offer(Capture(photo("coffee").view, "coffee", 1))
    while not (companion.scene and companion.scene.view):  # or it would come in a test's midst
        companion.watch()
        time.sleep(0.05)
    companion.start()
    requests.companion = companion
    yield requests
    requests.pipeline.talker.free.set()
    companion.stop(10)


@pytest.fixture
def someone_comes(requests):
    def come():
        scene, pipeline = requests.companion.scene, requests.pipeline
        arrival = Event("appeared", thing("person", (0.1, 0.1, 0.4, 0.9)), scene.time)
        pipeline._remember(replace(scene, events=(arrival,)))

    return come


@pytest.fixture
def page(requests):
    with closing(Page(requests, "127.0.0.1", 0)) as page:
        yield page
