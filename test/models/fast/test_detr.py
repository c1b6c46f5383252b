"""Our DETR against transformers' own, on the real weights."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from fakes import photo

from selftalk_ros.models.backends.transformers_detector import TransformersDetector
from selftalk_ros.models.fast.detr import Detr
from selftalk_ros.models.presets import read_preset

CPU = torch.device("cpu")
PART = read_preset("default").detector


@pytest.fixture(scope="module")
def detr():
    return Detr(PART, CPU)


def test_it_finds_what_transformers_finds(detr):
    stock = TransformersDetector(replace(PART, kind="transformers"), CPU)
    assert detr.labels == stock.labels
    for picture in (photo("coffee"), photo("astronaut")[:, 120:340]):
        ours = detr.detect(picture, ())
        sure = [each for each in stock.detect(picture, ()) if each.score > 0.9]
        assert sure
        for theirs in sure:
            match = min(ours, key=lambda each: np.abs(np.subtract(each.box, theirs.box)).max())
            assert match.label == theirs.label
            assert match.score == pytest.approx(theirs.score, abs=0.02)
            assert match.box == pytest.approx(theirs.box, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 4000, 3)])
def test_a_picture_of_any_shape_is_taken(detr, shape):
    logits, boxes = detr.predict(np.zeros(shape, np.uint8))
    assert logits.isfinite().all() and boxes.isfinite().all()
