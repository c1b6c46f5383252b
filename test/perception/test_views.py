import cv2
import numpy as np
import pytest
from fakes import no_models, photo, pipeline

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.runtime.recording import scenes_of

ROOM = photo("stereo_motorcycle")
CHANCE = np.random.default_rng(0)


def grainy(picture, sigma=6):
    noise = CHANCE.standard_normal(picture.shape, np.float32) * sigma
    return np.clip(picture + noise, 0, 255).astype(np.uint8)


def views_of(frames, settings, warn):
    scenes = scenes_of(pipeline(no_models()), frames, settings, warn)
    return dict.fromkeys(scene.view for scene in scenes if scene.view)


def views(pictures, step=0.2):
    frames = (Frame(picture, "", round(i * step * 1e9)) for i, picture in enumerate(pictures))
    return list(views_of(frames, Settings(), pytest.fail))


def seconds(view):
    return view.frame.stamp_ns / 1e9


def with_visitor(left):
    picture, visitor = ROOM.copy(), photo("astronaut")[40:340, 200:340]
    shown = visitor[:, max(0, -left) :]
    picture[150:450, max(0, left) : left + 140] = shown
    return picture


@pytest.mark.parametrize(
    ("picture", "flaw"),
    [
        (ROOM, None),
        (grainy(ROOM * 0.25, 3), None),
        (np.zeros_like(ROOM), "dark"),
        (grainy(np.full(ROOM.shape, 8.0)), "dark"),
        (np.full_like(ROOM, 255), "blank"),
        (grainy(np.broadcast_to(np.linspace(120, 200, 640)[:, None], ROOM.shape)), "blank"),
        (CHANCE.integers(0, 256, (120, 160, 3), np.uint8), "noisy"),
        (cv2.GaussianBlur(ROOM, (0, 0), 9), "blurred"),
        (ROOM[:2, :2], "tiny"),
    ],
)
def test_unusable_frames_are_told_from_usable_ones(picture, flaw):
    assert Thumbnail(picture).flaw == flaw


@pytest.mark.parametrize("tint", [(1, 1, 1), (0.4, 1, 0.4), (1, 0.75, 1.05), (0.6, 0.85, 1.15)])
def test_grey_and_night_modes_are_monochrome(tint):
    assert Thumbnail(grainy(ROOM.mean(axis=2, keepdims=True) * tint)).monochrome


def test_a_white_room_and_a_brown_close_up_are_not_monochrome():
    white = np.repeat(110 + ROOM.mean(axis=2, keepdims=True) / 2, 3, axis=2)
    by_lamp_and_window = white * np.linspace((1, 0.98, 0.94), (0.97, 0.99, 1), 640)
    white[300:340, 200:240] = 200, 40, 40
    pictures = by_lamp_and_window, white, photo("coffee"), photo("chelsea"), ROOM
    assert not any(Thumbnail(each.astype(np.uint8)).monochrome for each in pictures)


def test_noise_flicker_and_shakes_are_one_view():
    def shaken():
        shift = np.float32([[1, 0, CHANCE.uniform(-9, 9)], [0, 1, CHANCE.uniform(-9, 9)]])
        moved = cv2.warpAffine(ROOM, shift, (640, 480), borderMode=cv2.BORDER_REFLECT)
        return grainy(moved * CHANCE.uniform(0.7, 1.1))

    assert len(views(shaken() for _ in range(90))) == 1


def test_the_sharpest_frame_after_a_move_is_taken():
    soft = cv2.GaussianBlur(photo("coffee"), (0, 0), 2)
    found = views([ROOM] * 5 + [soft, photo("coffee"), soft, soft, soft])
    assert [seconds(view) for view in found][1:] == [1.2]


def test_a_pan_gives_new_places_and_a_second_lap_knows_them():
    strip = np.hstack([ROOM, photo("coffee"), photo("astronaut"), ROOM])
    lap = [strip[:, left : left + 640] for left in range(0, 1920, 60)]
    found = views(lap + [grainy(picture * 0.8, 3) for picture in lap])
    first = [view for view in found if seconds(view) < len(lap) * 0.2]
    assert 4 <= len(first) <= 8
    assert all(view.focus is None for view in found)
    assert len({view.place for view in first}) >= 4
    assert {view.place for view in found} == {view.place for view in first}


def test_a_new_place_after_a_known_one_or_partly_like_one_is_hereabouts():
    names = "coffee", "astronaut", "chelsea", "rocket"
    tour = [ROOM, *map(photo, names)]
    half_known = np.hstack([ROOM[:, 340:], photo("hubble_deep_field")[:, :340]])

    def last(*more):
        found = views([picture for picture in (*tour, *more) for _ in range(5)])
        assert len(found) == len(tour) + len(more)
        assert not any(view.hereabouts for view in found[: len(tour)])
        return found[-1].place == found[-1].id, found[-1].hereabouts

    assert last(photo("immunohistochemistry")) == (True, False)
    assert last(ROOM, photo("immunohistochemistry")) == last(half_known) == (True, True)


def test_an_arrival_is_a_view_with_a_focus_and_leaving_restores_the_place():
    walk = [with_visitor(left) for left in range(-120, 400, 30)]
    fidget = [with_visitor(400 + int(CHANCE.integers(-3, 4))) for _ in range(40)]
    found = views(map(grainy, [ROOM] * 10 + walk + fidget + walk[::-1] + [ROOM] * 15))
    room, arrival, standing, empty = found
    assert 2 < seconds(arrival) < 5
    assert standing.place == arrival.place == arrival.id
    left, top, right, bottom = standing.focus
    assert (left, top, right, bottom) == pytest.approx((0.62, 0.31, 0.84, 0.94), abs=0.1)
    assert (empty.place, empty.focus) == (room.id, None)


@pytest.mark.parametrize("step", [0.0, -1.0])
def test_stamps_that_stand_still_or_fall_do_not_stop_the_views(step):
    assert len(views([ROOM] * 6 + [photo("coffee")] * 6, step)) == 2


def test_a_recording_of_nothing_says_so():
    warnings = []
    assert not list(views_of([Frame(np.zeros_like(ROOM))], Settings(), warnings.append))
    assert warnings == ["There is nothing to talk about: every frame is too dark."]
