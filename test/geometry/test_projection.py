import math
from dataclasses import replace

import numpy as np
import pytest
from block_room import AT_TABLE, RED_MUG, TABLE, Robot

from selftalk_ros.geometry import projection


@pytest.fixture(scope="module")
def mug():
    scene = Robot(None).scene([TABLE, RED_MUG], AT_TABLE)
    return scene.things[1].box, scene.frame.geometry


def test_a_box_is_placed_on_its_thing_and_projects_back(mug):
    box, geometry = mug
    position = projection.locate(box, geometry)
    assert math.dist(position, RED_MUG.middle) < 0.09
    spot, depth = projection.project(position, geometry)
    assert spot == pytest.approx(np.reshape(box, (2, 2)).mean(axis=0)) and depth > 0
    away = math.dist(position, geometry.camera.position)
    assert projection.distance(box, replace(geometry, camera=None)) == pytest.approx(away)
    assert np.linalg.norm(projection.surface(box, geometry) - RED_MUG.middle, axis=1).max() < 0.3


@pytest.mark.parametrize("hole", [0, np.nan, np.inf])
def test_holes_and_resolution_change_nothing_and_no_depth_is_no_position(mug, hole):
    box, geometry = mug
    depth = geometry.depth[::2, ::2].copy()
    depth[::2] = hole
    patchy = replace(geometry, depth=depth)
    assert math.dist(projection.locate(box, patchy), projection.locate(box, geometry)) < 0.03
    depth[:] = hole
    assert projection.locate(box, patchy) is projection.surface(box, patchy) is None


@pytest.mark.parametrize("missing", ["camera", "intrinsics", "depth"])
def test_a_position_takes_all_of_the_geometry(mug, missing):
    box, geometry = mug
    assert projection.locate(box, replace(geometry, **{missing: None})) is None
