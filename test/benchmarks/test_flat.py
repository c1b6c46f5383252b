"""The judge of the simulated flat, on made-up results and on a real recording."""

import subprocess
import sys

import numpy as np
import pytest
from domain_coordinator import domain_id
from gazebo import use_gazebo

from benchmarks.quality.flats import in_plain_view, score_map, score_remarks, staged_changes
from benchmarks.quality.recordings import WORLDS
from selftalk_flat.flat import Flat
from selftalk_ros.sources.opening import open_source


@pytest.fixture(scope="module")
def things():
    return list(Flat(WORLDS).things())


def one(things, piece, lap=0):
    return next(each for each in things if (each.piece, each.lap) == (piece, lap))


def told(thing, up=0.0, label=None):
    position = np.mean(thing.mesh.bounds, axis=0) + np.array([0, 0, up])
    return {"label": label or thing.labels[0], "position": position.tolist()}


def test_a_double_a_wrong_name_and_a_wrong_place_are_not_real(things):
    sofa, bed, toilet, oranges = (one(things, it) for it in ("sofa", "bed", "toilet", "oranges"))
    false = [told(sofa, 0.2), told(bed, label="sofa"), told(toilet, 1.0)]
    false.append({"label": "bed", "position": None})
    real = [told(sofa, 0.1), told(oranges), told(oranges)]
    score = score_map(things, {sofa, bed, toilet}, false + real)
    assert (score.found, score.missed, score.false) == ([sofa], [bed, toilet], false)
    assert [metres for _, metres in score.errors] == pytest.approx([0.1, 0, 0])


def test_a_remark_counts_only_for_the_right_change_place_and_time(things):
    changes = staged_changes(things)
    assert sorted(map(str, changes)) == [
        *("bottle gone", "cup gone", "laptop moved", "suitcase appeared", "teddy bear moved")
    ]
    remarks = [
        ("gone", told(one(things, "cup", 1)), 70, "true"),
        ("appeared", told(one(things, "laptop", 2)), 70, "true"),
        ("gone", told(one(things, "cup", 1)), 10, "too early"),
        ("gone", told(one(things, "bottle")), 70, "the other bottle"),
        ("moved", told(one(things, "suitcase", 2)), 70, "was not there before"),
        ("view", told(one(things, "sofa")), 70, "no change"),
    ]
    exchanges = [
        {"cause": cause, "things": [thing], "stamp": stamp, "utterance": words}
        for cause, thing, stamp, words in remarks
    ]
    said, invented = score_remarks(changes, exchanges, second_lap=60)
    assert {str(change) for change in changes if said[change]} == {"cup gone", "laptop moved"}
    assert len(invented) == 3 and not any("true" in each for each in invented)


@pytest.mark.full
@pytest.mark.timeout(1200)
def test_gazebos_depth_and_transforms_put_things_where_the_files_do(things, tmp_path, monkeypatch):
    use_gazebo(monkeypatch)
    with domain_id() as number:  # in a process of its own, as this one may have started ROS
        code = "import sys, pathlib, benchmarks.flat as it; "
        code += "it.record(*map(pathlib.Path, sys.argv[1:]), laps=2, pause=2.5)"
        monkeypatch.setenv("ROS_DOMAIN_ID", str(number))
        command = [sys.executable, "-c", code, WORLDS, tmp_path / "laps"]
        subprocess.run(command, cwd=WORLDS.parent, check=True)
    changing = [thing for thing in things if thing.lap]
    seen = in_plain_view(things, open_source(str(tmp_path / "laps")).frames())
    assert {"sofa", "bed", "toilet", "stove"} <= {thing.piece for thing in seen}
    assert {thing.lap for thing in seen & set(changing)} == {1, 2}
