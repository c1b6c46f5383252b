"""`--journal`, `selftalk recall` and `selftalk journal`."""

import shutil
import subprocess
import sys

import commands
import pytest
from commands import invoke, records
from remembered import ROOMY, answers, entry, noise, said, talked

from selftalk_ros.cli.output import open_store
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.journal.location import journal_path


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.mark.parametrize("words", [("talk", "--questions", 1), ("ask", "What is this?")])
def test_a_journal_is_written_only_when_asked_for(loads, photos, tmp_path, state, words):
    command = words[0], photos / "cat.jpg", *words[1:]
    assert invoke(*command).exit_code == 0
    for _ in range(2):
        assert invoke(*command, "--journal", tmp_path / "journal").exit_code == 0
    assert answers(Journal(tmp_path / "journal")) == ["451x300"] * 2
    assert not state.exists()


def test_a_journal_that_cannot_be_written_is_refused_before_the_models_load(loads, photos):
    result = invoke("talk", photos / "cat.jpg", "--journal", photos)
    assert (result.exit_code, loads) == (1, [])
    assert "must be a file" in result.stderr


def test_a_picture_named_as_the_journal_is_left_where_it_is(loads, photos, tmp_path):
    picture = shutil.copy(photos / "cat.jpg", tmp_path)
    result = invoke("talk", "--journal", picture, photos / "coffee.jpg")
    assert (result.exit_code, loads) == (1, [])
    assert "is not a journal" in result.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["cat.jpg"]


def test_recall_export_and_erase_take_the_journal_of_a_namespace(tmp_path):
    journal = Journal(journal_path("auto", "/rover"))
    talked(journal.path, said("mug"), said("bicycle"))
    rover = "--namespace", "rover"
    assert "There is no journal at" in invoke("recall", "mug").stderr
    told = invoke("recall", "where", "is", "my", "cup?", *rover).stdout
    assert told.startswith("On the table. I saw it just now.\n")
    assert told.endswith(", eye at 5.0 s]\nWhere is the mug? On the table.\n")
    [found] = records(invoke("recall", "bike", "--jsonl", *rover).stdout)
    assert (found["thing"], found["stamp"], found["pose"]) == ("bicycle", 5.0, None)
    nothing = invoke("recall", "giraffe", "--jsonl", *rover)
    assert (nothing.exit_code, nothing.stdout) == (0, "")
    assert "I don't remember seeing a giraffe." in nothing.stderr

    assert invoke("journal", "export", tmp_path / "out", *rover).exit_code == 0
    assert len(records((tmp_path / "out/exchanges.jsonl").read_text())) == 2
    assert invoke("journal", "erase", *rover).exit_code == 1
    assert journal.count() == 2
    assert invoke("journal", "erase", "--yes", *rover).exit_code == 0
    assert list(journal.path.parent.iterdir()) == []


def test_trim_cuts_a_journal_down_once_the_user_agrees(tmp_path):
    journal = Journal(tmp_path / "journal")
    journal.add([entry(str(number), jpeg=noise(number)) for number in range(30)], ROOMY)
    command = "journal", "trim", "--megabytes", 1, "--journal", journal.path
    assert (invoke(*command).exit_code, journal.count()) == (1, 30)
    told = invoke(*command, "--yes").stdout
    assert f"Deleted {30 - journal.count()} of 30 exchanges" in told
    assert (journal.size <= 10**6, answers(journal)[-1]) == (True, "29")


def test_a_damaged_journal_can_be_erased(tmp_path):
    (path := tmp_path / "journal.sqlite").write_bytes(b"rubbish" * 1000)
    assert invoke("journal", "erase", "--yes", "--journal", path).exit_code == 0
    assert not path.exists()


def test_output_to_a_full_disk_is_a_plain_error(photos):
    command = [sys.executable, commands.__file__, "ask", photos / "cat.jpg", "What is this?"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("Error: The output cannot be written: No space left on device.\n")


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt])
def test_a_command_that_has_lost_exchanges_says_so_and_fails(tmp_path, capsys, ending):
    path = tmp_path / "journal"
    with (
        pytest.raises(ending or SelfTalkError) as raised,
        open_store(Settings(journal=str(path))) as store,
    ):
        path.unlink()
        path.mkdir()
        store.note(said(), None)
        if ending:
            raise ending
    assert "Lost: 1 exchange, the latest" in (
        capsys.readouterr().err if ending else str(raised.value)
    )


def test_erase_leaves_a_file_that_is_no_journal(photos):
    assert invoke("journal", "erase", "--yes", "--journal", photos / "cat.jpg").exit_code == 1
    assert (photos / "cat.jpg").exists()


@pytest.mark.full
def test_what_the_real_models_said_of_an_office_is_recalled(data, tmp_path):
    journal = "--journal", tmp_path / "journal"
    assert invoke("talk", data / "footage/office_pan.mp4", "--seed", 1, *journal).exit_code == 0

    def things(text):
        return {
            each["thing"] for each in records(invoke("recall", text, "--jsonl", *journal).stdout)
        }

    assert "keyboard" in things("where did you see my keyboard?")
    assert "chair" in things("seat")
    assert things("giraffe") == set()
