"""Made-up exchanges for the journal. As a program, it writes them to one until it is killed."""

import sys
import time
from pathlib import Path

import numpy as np

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.memory.entries import Entry, to_jpeg
from selftalk_ros.memory.journal.journal import Journal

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


def noise(seed):
    """A JPEG of about 60 kB."""
    return to_jpeg(np.random.default_rng(seed).integers(0, 255, (240, 320, 3), dtype=np.uint8))


def answers(journal):
    return [each.exchange.answer for each in journal.entries()]


if __name__ == "__main__":
    for number in range(10**6):
        Journal(Path(sys.argv[1])).add([entry(str(number), jpeg=noise(number))], ROOMY)
        print(number, flush=True)
