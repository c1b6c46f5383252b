"""The store on a real file system that fills up."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from old_journals import format_1

SCRIPT = """
import contextlib, json, pathlib, shutil, sys
from remembered import answers, correct, said
from selftalk_ros.core.query import Query
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore

def found(store, *nouns):
    recalled = (store.recall(Query("", "location", noun)) for noun in nouns)
    return [each.thing for recollection in recalled for each in recollection.observations]

folder, told = pathlib.Path(sys.argv[1]), {"warnings": [], "old warnings": []}
old = pathlib.Path(shutil.copy(sys.argv[2], folder))
store = MemoryStore(folder / "journal", Settings(), told["warnings"].append)
store.note(said("vase"), None)
with contextlib.suppress(OSError):
    (folder / "filler").write_bytes(bytes(2**20))
store.note(said("kettle"), None)
store.note(wrong := said("pan"), None)
told["unsaved"] = correct(store, wrong, "pot")
told["lessons"] = [each.value for each in store.lessons()]
told["found"] = found(store, "vase", "kettle", "pan", "pot")
told["during"], told["lost"] = answers(store.journal), store.close()

earlier = MemoryStore(old, Settings(), told["old warnings"].append, strict=True)
earlier.note(said("lamp"), None)
told["old found"] = found(earlier, "kettle", "lamp")

(folder / "filler").unlink()
store.note(said("jug"), None)
told["after"], told["lost after"] = answers(store.journal), store.close()
told["old lost"], told["old after"] = earlier.close(), answers(earlier.journal)
told["old found after"] = found(earlier, "kettle", "lamp")
print(json.dumps(told))
"""


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """What the script found, on a file system of 1 MB that only it has mounted."""
    if not shutil.which("unshare"):
        pytest.skip("unshare is not installed")
    folder = tmp_path_factory.mktemp("disk")
    old = format_1(tmp_path_factory.mktemp("old") / "old.sqlite")
    mount = 'mount -t tmpfs -o size=1m none "$0" && echo mounted && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    done = subprocess.run(
        [*command, sys.executable, "-c", SCRIPT, folder, old],
        env=env,
        capture_output=True,
        text=True,
    )
    if not done.stdout:
        pytest.skip("this user may not mount a file system in a namespace")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[1])


def test_it_warns_once_and_loses_nothing_when_room_returns(told):
    [warning] = told["warnings"]
    assert "disk is full" in warning
    assert told["during"] == ["vase"]
    assert (told["after"], told["lost after"]) == (["vase", "kettle", "pan", "pot", "jug"], None)


def test_a_lesson_holds_and_is_reported_as_unsaved(told):
    assert "disk is full" in told["unsaved"]
    assert told["lessons"] == ["pot"]


def test_a_search_finds_what_is_not_yet_written(told):
    assert told["found"] == ["vase", "kettle", "pot"]


def test_closing_tells_what_is_lost(told):
    lost = "2 exchanges, 1 lesson, the latest changes to the map of things"
    assert told["lost"].endswith(f"disk is full. Lost: {lost}.")


def test_a_journal_of_format_1_is_recalled_from_and_migrated_when_room_returns(told):
    [warning] = told["old warnings"]
    assert "disk is full" in warning
    assert told["old found"] == told["old found after"] == ["kettle", "lamp"]
    assert (told["old lost"], told["old after"][0], told["old after"][-1]) == (None, "mug", "lamp")
