"""Made-up exchanges for the journal. As a program, it writes them to one until it is killed."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Fact, Lesson, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.entries import Entry, to_jpeg
from selftalk_ros.memory.journal.export import export
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.talk.dialogue import Context
from selftalk_ros.talk.teaching import Teaching

ROOMY = 10**9


def said(answer="mug", question="What is on the table?", certainty="sure", view=0):
    words = (question, answer, 0.8, certainty, f"{question} {answer}.")
    meaning = {
        "query": Query(question, "identity", relation="on", ground="table", presumed=("table",)),
        "fact": Fact("table", "identity", answer, 0.8, certainty, "model"),
    }
    return Exchange("eye", 5 * 10**9, new_id(), view or new_id(), 0, *words, **meaning)


def entry(*words, view=0, **fields):
    return Entry(said(*words, view=view), **{"time_ns": time.time_ns(), "run": 1, **fields})


def correct(store, wrong, answer):
    """Teaches the right answer to an exchange that the store has noted."""
    noted = store.find(wrong.id)
    scene = Scene(noted.frame()) if noted.jpeg else Scene(Frame(np.zeros((8, 8, 3), np.uint8)))
    lesson = Teaching(store).entry(
        Lesson("answer", answer), Context(noted, scene, wrong.query), None
    )
    return store.learn(lesson)


def tell(store, subject, place, owner=""):
    store.learn(Teaching(store).entry(Lesson("fact", place, subject, owner), None, None))


def name(store, thing, scene, value, owner=""):
    """Teaches a thing's name or, with no value, that it is not there."""
    alone = replace(scene, things=(thing,), candidates=())
    lesson = Lesson("name" if value else "absence", value, thing.label, owner)
    store.learn(entry := Teaching(store).entry(lesson, None, alone))
    return entry.lesson.id


def talked(path, *exchanges):
    """A store that has noted these exchanges."""
    store = MemoryStore(path, Settings(), print)
    for each in exchanges:
        store.note(each, None)
    return store


def exported(store, folder):
    return export(store.journal.entries(), store.snapshot(), store.lessons(), folder)


def noise(seed):
    """A JPEG of about 60 kB."""
    return to_jpeg(np.random.default_rng(seed).integers(0, 255, (240, 320, 3), dtype=np.uint8))


def answers(journal):
    return [each.exchange.answer for each in journal.entries()]


if __name__ == "__main__":
    for number in range(10**6):
        Journal(Path(sys.argv[1])).add([entry(str(number), jpeg=noise(number))], ROOMY)
        print(number, flush=True)
