"""The real node around a scripted talker, for tests of timing and failure. Run as a program.

The talker answers with the frame's size and its strongest colour. It fails on a frame whose id is
`poison`, and thinks about one whose id is `slow` until its folder has a file called `finish`. The
model `endless` never finishes loading, and `then-fails` lacks the listener's libraries.
About a frame whose id starts with `shows-X`, it answers X.
It answers a person with the frame's colour, unless it was taught otherwise.
"""

import sys
import time
import weakref
from pathlib import Path

from fakes import exchange_about, no_models, pipeline

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.query import IT, Fact, Query
from selftalk_ros.ros.main import main
from selftalk_ros.talk.loop import Talker


def colour_of(frame):
    return ("red", "green", "blue")[frame.pixels.mean((0, 1)).argmax()]


class ScriptedTalker(Talker):
    def __init__(self, models, parser, lessons, *others):
        super().__init__(models, parser, lessons, *others)
        self.seconds = {"ask": 0.25}
        self.lessons = lessons

    def think(self, scene):
        frame = scene.frame
        if frame.source == "poison":
            raise MemoryError("out of memory")
        if frame.source == "slow":
            print("thinking slowly", flush=True)
            while not Path("finish").exists():
                time.sleep(0.05)
        height, width = frame.pixels.shape[:2]
        answer = f"{colour_of(frame)} {width}x{height}"
        if frame.source.startswith("shows-"):
            answer = frame.source.split("-")[1]
        query = Query("What is it?", "identity", IT)
        fact = Fact(IT, "identity", answer, None, "unsure", "model")
        return exchange_about(scene, query.text, answer, query=query, fact=fact)

    def reply(self, scene, query):
        taught = self.lessons.answer(query, scene)
        answer = taught.value if taught else colour_of(scene.frame)
        fact = Fact(query.subject, query.attribute, answer, 0.9, "sure", "model")
        asked = {"query": query, "fact": fact, "cause": "person", "origin": "person"}
        return exchange_about(scene, query.text, answer, 0.9, **asked)


def load(settings, store, warn):
    if settings.model == "missing":
        raise ModelError("The model 'missing' is missing.")
    if settings.model == "endless":
        time.sleep(3600)
    loaded = pipeline(no_models(), store, talker=ScriptedTalker)
    if settings.model == "then-fails":
        weakref.finalize(loaded, print, "The models were freed", flush=True)
        sys.modules["selftalk_ros.models.transcriber"] = None  # which `listen` imports next
    return loaded


if __name__ == "__main__":
    main(load)
