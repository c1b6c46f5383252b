"""Perception on the real models."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from fakes import photo

from selftalk_ros.core.frame import Frame
from selftalk_ros.perception.perception import Perception


def labels(scene):
    return [thing.label for thing in scene.things]


def test_the_glance_boxes_the_main_things_and_the_checker_keeps_them(default_models):
    perception = Perception(default_models)
    scene = perception.look(Frame(photo("coffee")))
    [cup] = [thing for thing in scene.things if thing.label == "cup"]
    assert cup.detected and cup.confidence > 0.9
    assert cup.box == pytest.approx((0.29, 0.04, 0.68, 0.75), abs=0.1)
    assert np.linalg.norm(scene.embedding) == pytest.approx(1, abs=1e-3)

    image = default_models.look(scene.frame.pixels)
    confirmed = perception.confirm(scene, image)
    assert confirmed.confirmed and cup.id in [thing.id for thing in confirmed.things]
    assert "spoon" in labels(confirmed)
    nouns = ["mug", "saucer", "elephant", "violin"]
    present = [chance >= 0.5 for chance in perception.presence(confirmed, image, nouns)]
    assert present == [True, True, False, False]


def test_a_thing_that_the_detector_has_no_class_for_is_listed(default_models):
    perception = Perception(default_models)
    scene = perception.look(Frame(photo("rocket")))
    scene = perception.confirm(scene, default_models.look(scene.frame.pixels))
    [rocket] = [thing for thing in scene.things if thing.label == "rocket"]
    assert rocket.box[0] < 0.5 < rocket.box[2]


@pytest.mark.parametrize("missing", ["detector", "embedder"])
def test_either_quick_model_is_enough(default_models, missing):
    models = replace(default_models, checker=None, **{missing: None})
    assert "cat" in labels(Perception(models).look(Frame(photo("chelsea"))))


def test_a_cat_that_comes_and_goes_is_noticed(default_models):
    empty, visited = photo("stereo_motorcycle"), photo("stereo_motorcycle").copy()
    mask = cv2.ellipse(np.zeros((240, 320), np.uint8), (150, 120), (120, 115), 0, 0, 360, 1, -1)
    visited[230:470, :320][mask > 0] = photo("chelsea")[::2, ::2][mask > 0]
    perception = Perception(default_models)
    pictures = [empty] * 12 + [visited] * 12 + [empty] * 8
    scenes = [perception.update(Frame(each), i / 5) for i, each in enumerate(pictures)]
    events = [event for scene in scenes for event in scene.events]
    assert [(e.kind, e.thing.label) for e in events] == [("appeared", "cat"), ("gone", "cat")]
    assert events[0].thing.id == events[1].thing.id
