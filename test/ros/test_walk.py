"""A real RGB-D walk, played into the installed node at its own pace."""

import math
import signal

import pytest
from commands import invoke, records
from rgbd import rgbd_bag, walk_messages
from robot import INSTALLED

from selftalk_ros.core.settings import Settings
from selftalk_ros.msg import Event
from selftalk_ros.ros.programs import executable, started

BACKPACK = (1.54, -0.94, -0.43)


@pytest.mark.full
def test_the_live_node_maps_one_backpack_on_one_sofa_and_no_change(start, data, tmp_path):
    bag = rgbd_bag(tmp_path / "walk.mcap", walk_messages(data / "rgbd_walk", "32FC1"))
    journal, usual = tmp_path / "journal.db", Settings()
    pace = {
        name: getattr(usual, name) for name in ("min_gap", "duty_cycle", "questions", "max_age")
    }
    companion = start(INSTALLED, use_sim_time=True, journal=journal, **pace)
    events = companion.listen(Event, "events")
    names = [f"__ns:={companion.topic.removesuffix('/camera')}", "replay/image:=camera"]
    names += [
        f"replay/{each}:={each}" for each in ("camera_info", "depth/image", "tf", "tf_static")
    ]
    remapping = [word for each in names for word in ("-r", each)]
    with started([executable("player"), str(bag), "--ros-args", *remapping]) as playing:
        companion.wait(lambda: companion.exchanges, 60)
        companion.wait(lambda: playing.poll() is not None, 180)
    companion.ends_cleanly_on(signal.SIGTERM)

    things = records(invoke("objects", "--journal", journal, "--jsonl").stdout)
    [backpack] = [each for each in things if each["label"] == "backpack"]
    assert math.dist(backpack["position"], BACKPACK) < 0.2
    assert backpack["where"].startswith("on the sofa")
    assert [each["label"] for each in things].count("sofa") == 1
    assert not events
    assert "anyone" in invoke("recall", "--journal", journal, "did you see anyone").output
