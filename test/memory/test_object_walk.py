"""The map on the real models and a real RGB-D recording."""

import math

import pytest
from fakes import pipeline
from remembered import name
from rgbd import rgbd_bag, walk_messages

from selftalk_ros.sources.opening import open_source

BACKPACK = (1.54, -0.94, -0.43)
NAMED, LATER = 69, (76, 116)  # frames 00210, and 00231 and 00353


@pytest.mark.parametrize("depth", [True, pytest.param(False, marks=pytest.mark.full)])
def test_a_backpack_is_placed_on_its_sofa_and_known_by_name(default_models, data, tmp_path, depth):
    rgbd_bag(tmp_path / "walk.mcap", walk_messages(data / "rgbd_walk"))
    frames = list(open_source(str(tmp_path / "walk.mcap")).frames())
    if not depth:
        frames = [type(each)(each.pixels) for each in frames]
    robot = pipeline(default_models)
    store, scene = robot.store, robot.look(frames[NAMED])
    bag = next(each for each in scene.things if each.label.endswith(("bag", "backpack")))
    name(store, bag, scene, "the lab's backpack")
    for number in LATER:
        named = [each.label for each in robot.look(frames[number]).things if each.name]
        assert named == ["backpack"]
    [found] = [each for each in store.snapshot().listing() if each["name"]]
    assert found["where"].startswith("on the sofa")
    assert math.dist(found["position"], BACKPACK) < 0.2 if depth else not found["position"]
    assert [each["label"] for each in store.snapshot().listing()].count("sofa") == 1
