"""The check of depth's unit, on rendered rooms."""

import numpy as np
import pytest
from rgbd import LENS, rigid

from selftalk_ros.core.errors import ImageError
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.geometry.depth import UnitCheck
from selftalk_ros.geometry.transforms import pose_of

INTRINSICS = (0.9, 1.2, 0.5, 0.5)


def inside(low, high, position, yaw=0, factor=1, width=160):
    """What a camera sees of a bare box from within. Its depth is `factor` times too large."""
    camera = rigid(position, (0, 0, yaw)) @ LENS
    across, down = np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in (width, width * 3 // 4)))
    rays = np.dstack([across / 0.9, down / 1.2, np.ones_like(down)]) @ camera[:3, :3].T
    depth = ((np.where(rays > 0, high, low) - position) / rays).min(axis=2)
    return Geometry(None, pose_of(camera, "map"), INTRINSICS, (factor * depth).astype(np.float32))


def accepted(frames):
    check, verdicts = UnitCheck(0), []
    for frame in frames:
        try:
            verdicts.append(check.checked(frame, floats=False) is not None)
        except ImageError:
            verdicts.append(False)
    return verdicts


@pytest.mark.parametrize("width", [80, 160, 640])
@pytest.mark.parametrize("yaw", [0, 20, 90])
@pytest.mark.parametrize("step", [0.11, 0.4])
def test_a_corridor_that_looks_the_same_all_along_refutes_nothing(width, yaw, step):
    places = ((step * number, 0, 0.6) for number in range(6))
    frames = (inside((-9, -1, 0), (90, 1.2, 2.5), it, yaw, width=width) for it in places)
    assert all(accepted(frames))


def test_a_hall_is_doubted_until_the_camera_has_moved_in_it():
    frames = [inside((-9, -9, 0), (6, 9, 5), (x, 0, 2)) for x in (0, 0, 0.3, 0.6, 0.6)]
    assert accepted(frames) == [False, False, True, True, True]


@pytest.mark.parametrize("factor", [0.5, 2, 4])
def test_a_wrong_unit_that_passes_for_a_room_is_refuted_by_motion(factor):
    frames = [inside((-1, -2, 0), (1.6, 2, 2), (x, 0, 0.2), 0, factor) for x in (0, 0.15, 0.3)]
    assert accepted(frames) == [True, False, False]


def test_a_moment_close_to_a_wall_is_no_cause_for_doubt():
    frames = [inside((-1, -2, 0), (wall, 2, 2), (0, 0, 0.5)) for wall in (3, 3, 3, 0.3, 0.3)]
    assert all(accepted(frames))


def test_no_reading_is_hundreds_of_metres_away():
    depth = UnitCheck(0).checked(inside((-9, -1, 0), (900, 1, 2), (0, 0, 1)), floats=True)
    assert np.isnan(depth).any() and np.nanmax(depth) <= 50
