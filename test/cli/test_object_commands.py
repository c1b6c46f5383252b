import json
import math
import os
import subprocess
import sys

import pytest
from block_room import BACKPACK, FURNISHED, Robot
from click.testing import CliRunner

from selftalk_ros.cli.objects import objects
from selftalk_ros.cli.recall import recall
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "journal.sqlite"
    store = MemoryStore(path, Settings(map_name="flat"), pytest.fail)
    Robot(store.objects).lap(FURNISHED)
    assert store.close() is None
    return str(path)


def printed(command, *arguments):
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()


def test_objects_lists_the_things_as_the_last_run_left_them(journal):
    things = map(json.loads, printed(objects, "--journal", journal, "--jsonl"))
    [bag] = [each for each in things if each["label"] == "backpack"]
    assert {"id", "name", "first_seen", "last_seen"} <= bag.keys()
    assert (bag["present"], bag["frame"], bag["room"]) == (True, "map", "living room")
    assert math.dist(bag["position"], BACKPACK.middle) < 0.15
    lines = printed(objects, "--journal", journal)
    assert len(lines) == 5 and any(each.startswith("backpack: on the sofa in") for each in lines)


@pytest.mark.parametrize(("map_name", "offered"), [("flat", True), ("", False), ("lab", False)])
def test_recall_gives_coordinates_only_in_the_same_map(journal, map_name, offered):
    [line] = printed(recall, "backpack", "--journal", journal, "--jsonl", "--map-name", map_name)
    found = json.loads(line)
    assert (bool(found["position"]), bool(found["pose"])) == (offered, offered)
    assert found["answer"] == "on the sofa in the living room"


def test_recall_does_without_torch(journal):
    command = [sys.executable, "-m", "selftalk_ros.cli", "recall", "backpack", "--journal", journal]
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert done.stdout.startswith("On the sofa in the living room.")
    assert "torch" not in {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
