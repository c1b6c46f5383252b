"""Scripted models and talkers, and pictures to show them."""

import itertools
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import cv2
import skimage.data

from selftalk_ros.core.exchange import Answer, Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import Thing
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.calibration import Calibration
from selftalk_ros.models.presets import Thresholds, read_preset


@cache
def photo(name):
    """One of scikit-image's photographs, at 640x480."""
    picture = getattr(skimage.data, name)()
    return cv2.resize(picture[0] if isinstance(picture, tuple) else picture, (640, 480))


class Script:
    """An asker, answerer and checker that knows a table of answers and a list of things."""

    openers = ("What",)

    def __init__(self, answers, things=()):
        self.answers = answers
        self.things = things
        self.looks = []
        self._questions = itertools.cycle(list(answers) or [""])

    def look(self, pixels):
        self.looks.append(pixels)
        return self

    def ask(self, openers, seed):
        return [
            next(self._questions)
            if opener == "What"
            else next((q for q in self.answers if q.startswith(opener)), "")
            for opener in openers
        ]

    def answer(self, questions):
        answers = {q.lower().rstrip("?"): answer for q, answer in self.answers.items()}
        return [Answer(*answers.get(q.lower().rstrip("?"), ("", None))) for q in questions]

    def affirm(self, questions):
        return [6.0 if any(f" {t}?" in q for t in self.things) else -6.0 for q in questions]


def scripted(answers, things=None):
    """Models whose confidence is the script's, with a checker if `things` is given."""
    import torch

    from selftalk_ros.models.loading import Models

    script = Script(answers, things or ())
    return Models(
        _preset(), torch.device("cpu"), script, script, None if things is None else script
    )


def no_models():
    """For a pipeline whose talker is scripted. It spares the test the import of torch."""
    roles = ("asker", "answerer", "checker", "referee", "detector", "embedder", "chat")
    rest = {"preset": _preset(), "device": "cpu", "prepare_in_background": lambda *_: None}
    return SimpleNamespace(**rest, **dict.fromkeys(roles))


def _preset():
    thresholds = Thresholds(sure=0.5, unknown=0.12)
    plain = {"calibration": Calibration(), "critic": None}
    return replace(read_preset("default"), thresholds=thresholds, **plain)


def pipeline(models, store=None, seed=0, talker=None):
    """The real pipeline, by default with no journal. `talker` is a subclass of Talker."""
    from selftalk_ros.memory.store import MemoryStore
    from selftalk_ros.runtime.pipeline import Pipeline

    kind = type("Scripted", (Pipeline,), {"talker_type": talker}) if talker else Pipeline
    return kind(models, store or MemoryStore(None, Settings(), print), seed)


def thing(label, box, confidence=0.99):
    return Thing(new_id(), label, confidence, box, detected=True)


def scene_with(pipeline, *things):
    """A new view, whose things are taken as settled."""
    return replace(pipeline.look(Frame(photo("coffee").copy())), things=things, confirmed=True)


def talk_about(pipeline, pixels, count=5):
    return list(pipeline.talker.talk(pipeline.look(Frame(pixels)), count))


def reply_about(pipeline, pixels, question):
    return pipeline.talker.reply(pipeline.look(Frame(pixels)), pipeline.parser.query(question))


def exchange_about(scene, question, answer, confidence=None, **more):
    """For scripted talkers."""
    frame, certainty = scene.frame, "sure" if confidence else "unsure"
    said = question, answer, confidence, certainty, f"{question} {answer}."
    fact = Fact("", "other", answer, confidence, certainty, "model")
    more = {"query": Query(question), "fact": fact} | more
    return Exchange(frame.source, frame.stamp_ns, new_id(), scene.view.id, 0, *said, **more)
