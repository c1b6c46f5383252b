"""`selftalk chat` and `selftalk lessons`."""

import subprocess
import sys

import commands
import pytest
from click.testing import CliRunner
from commands import invoke, records

from selftalk_ros.cli.main import selftalk
from selftalk_ros.core.errors import ServerError

CAMERA = """
import atexit, sys, threading, time, cv2, commands
picture = cv2.imread(sys.argv.pop(1))
class Camera:
    def __init__(self, *arguments): pass
    def __getattr__(self, name): return lambda *arguments: True
    def read(self): return time.sleep(0.03) or (True, picture)
cv2.VideoCapture, commands.loading.load_pipeline = Camera, commands.load_size_talker
threads = lambda: sorted(each.name for each in threading.enumerate())
atexit.register(lambda: print("Left running:", *threads(), file=sys.stderr))
commands.main()
"""


def chat(lines, *arguments):
    arguments = ["chat", *map(str, arguments), "--jsonl"]
    result = CliRunner().invoke(selftalk, arguments, input=lines, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return records(result.stdout)


def test_each_line_gets_one_reply_in_order_however_it_was_saved(photos, loads):
    lines = ["Friday, what color is the cat?", "thanks", "?!", "a" * 400, "be quiet"]
    saved = "\r\n\r\n".join(lines).encode("utf-8-sig")
    replies = chat(saved, photos / "cat.jpg", "--name", "friday")
    assert [each["heard"] for each in replies] == [each[:300] for each in lines]
    assert [each["intent"] for each in replies] == [
        "question",
        "smalltalk",
        "other",
        "other",
        "quiet",
    ]
    assert (replies[0]["question"], replies[0]["answer"]) == ("what color is the cat?", "451x300")
    assert "the limit is 300" in replies[3]["utterance"]


def test_with_no_source_it_talks_from_the_journal_whose_lessons_can_be_deleted(tmp_path, loads):
    journal = "--journal", tmp_path / "journal"
    assert chat("remember that my keys are in the basket", *journal)[0]["intent"] == "teach"
    assert "in the basket" in chat("where are my keys", *journal)[0]["utterance"]
    [lesson] = records(invoke("lessons", "--jsonl", *journal).stdout)
    assert invoke("lessons", *journal).stdout == f"{lesson['id']}  {lesson['description']}\n"
    assert invoke("lessons", "--delete", 1, *journal).exit_code == 1
    assert invoke("lessons", "--delete", lesson["id"], *journal).exit_code == 0
    assert "basket" not in chat("where are my keys", *journal)[0]["utterance"]
    assert loads == []


def test_piped_lines_about_a_camera_get_replies_and_no_self_talk(photos):
    done = subprocess.run(
        [sys.executable, "-c", CAMERA, photos / "cat.jpg", "chat", "0", "--jsonl"],
        input="what color is the cat\nthanks\n",
        cwd=commands.ROOT / "test",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [each["answer"] for each in records(done.stdout)] == ["451x300", ""]
    # Python aborts now and then if it exits around a thread that is in OpenCV.
    assert "Left running: MainThread\n" in done.stderr


def test_a_reply_that_fails_is_still_a_line_and_ends_in_failure(photos, loads, monkeypatch):
    def down(*arguments):
        raise ServerError("The server is down.")

    monkeypatch.setattr(commands.SizeTalker, "reply", down)
    arguments = ["chat", str(photos / "cat.jpg")]
    result = CliRunner().invoke(selftalk, arguments, input="what color is the cat\nhello")
    assert (result.exit_code, result.stdout) == (1, "The server is down.\nHello.\n")


def test_a_bad_sound_file_is_refused_before_the_models_load(photos, loads):
    result = invoke("chat", photos / "cat.jpg", "--audio", photos / "cat.jpg")
    assert (result.exit_code, loads) == (1, [])


@pytest.mark.full
def test_only_sound_that_is_addressed_to_it_gets_a_reply(data, tmp_path):
    addressed, overheard = (
        min(each for each in (data / "speech" / folder).iterdir() if each.suffix != ".tsv")
        for folder in ("addressed", "overheard")
    )
    sounds = "--audio", overheard, "--audio", addressed
    [reply] = chat("", *sounds, "--name", "friday", "--journal", tmp_path / "journal")
    assert "friday" in reply["heard"].lower()
