"""`selftalk talk` on bags, and the bag that --out writes."""

import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from bags import FORMATS, START, film_bag
from commands import ROOT, SizeTalker, invoke, records
from fakes import photo, pipeline
from rosbags.highlevel import AnyReader
from rosbags.typesys import get_types_from_msg

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.runtime import loading
from selftalk_ros.sources.bags import writer as talk_bag
from selftalk_ros.sources.decode import decode_raw
from selftalk_ros.sources.opening import open_source


def pictures():
    return [photo(name)[::2, ::2] for name in ("coffee", "chelsea")]


def read(path):
    """Each topic's (time, message), read as Foxglove would: by the definitions in the bag."""
    topics, times = {}, []
    with AnyReader([path]) as reader:
        for connection, time_ns, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            topics.setdefault(connection.topic, []).append((time_ns, message))
            times.append(time_ns)
    assert times == sorted(times)
    return topics


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("format", "name"), [*zip(FORMATS, ["talk.mcap", "talk", "my talk.v2"], strict=True)]
)
def test_the_new_bag_has_the_talk_beside_the_images(tmp_path, loads, format, name):
    bag = film_bag(tmp_path / "run.bag", pictures(), format, compressed=format == "ros1")
    before, out = contents(tmp_path), tmp_path / name
    said = records(invoke("talk", bag, "--out", out, "--questions=2", "--jsonl").stdout)
    assert before.items() < contents(tmp_path).items()
    assert set(tmp_path.iterdir()) == {bag, out} and out.is_file() == name.endswith(".mcap")

    topics = read(out)
    images = dict(topics["/front"])
    assert len(images) == 40 and len(said) == 4
    talk = (topics[topic] for topic in talk_bag.TYPES)
    for exchange, (time_ns, qa), (_, words), (_, drawn) in zip(said, *talk, strict=True):
        assert time_ns == START + round(exchange["stamp"] * 1e9)
        assert qa.header == images[time_ns].header == drawn.header
        assert (qa.id, qa.question, qa.answer) == (exchange["id"], exchange["question"], "320x240")
        assert math.isnan(qa.confidence) and words.data == exchange["utterance"]
        difference = np.abs(decode_raw(drawn).astype(int) - pictures()[int(qa.header.frame_id)])
        assert difference[:120].mean() < 5 < difference[-20:].mean()
    assert open_source(str(out)).topic == "/front"


def test_the_definition_is_that_of_the_message():
    name = talk_bag.TYPES[talk_bag.QA]
    built = get_types_from_msg((ROOT / "msg/QuestionAnswer.msg").read_text(), name)
    assert get_types_from_msg(talk_bag.DEFINITION, name)[name][1] == built[name][1]


@pytest.mark.parametrize(
    ("out", "words"),
    [
        ("run", "never overwritten"),
        ("run/run.mcap", "never overwritten"),
        ("link", "never overwritten"),
        ("run/talk.mcap", "never altered"),
        ("talk.bag", "is MCAP"),
        ("absent/talk", "cannot be written: No such file"),
    ],
)
def test_a_bad_destination_is_refused_before_the_models_load(tmp_path, loads, out, words):
    bag = film_bag(tmp_path / "run", pictures(), hold=1)
    (tmp_path / "link").symlink_to("nowhere")
    before = contents(tmp_path)
    result = invoke("talk", bag, "--out", tmp_path / out)
    assert result.exit_code == 1 and words in result.stderr
    assert not loads and contents(tmp_path) == before


def test_out_needs_a_bag(photos, loads, tmp_path):
    assert "and that a bag" in invoke("talk", photos / "cat.jpg", "--out", tmp_path / "x").stderr


def test_a_failed_run_leaves_no_half_bag(tmp_path, loads, monkeypatch):
    def fail(*_):
        raise SelfTalkError("The model is gone.")

    monkeypatch.setattr(SizeTalker, "answer", fail)
    bag = film_bag(tmp_path / "run", pictures())
    assert "is gone" in invoke("talk", bag, "--out", tmp_path / "talk").stderr
    assert list(tmp_path.iterdir()) == [bag]


def test_a_killed_run_leaves_nothing(tmp_path):
    bag = film_bag(tmp_path / "run", pictures())
    command = [sys.executable, ROOT / "test/commands.py", "talk", bag, "--out", tmp_path / "talk"]
    with subprocess.Popen([*command, "--jsonl"], stdout=subprocess.PIPE) as talking:
        assert talking.stdout.readline()
        talking.kill()
    assert list(tmp_path.iterdir()) == [bag]


def test_talking_and_writing_ten_times_as_long_take_the_same_memory(tmp_path, loads):
    peaks = []
    for hold in (20, 60, 600):  # the first run imports, and two seconds fill the recent frames
        bag = film_bag(tmp_path / f"run{len(peaks)}", pictures(), hold=hold, rate=30)
        tracemalloc.start()
        assert invoke("talk", bag, "--out", f"{bag}.mcap").exit_code == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_the_same_seed_gives_the_same_talk(tmp_path, monkeypatch, default_models):
    monkeypatch.setattr(
        loading, "load_pipeline", lambda it, store, *_: pipeline(default_models, store, it.seed)
    )
    bag = film_bag(tmp_path / "run", pictures()[:1])
    first, second = (invoke("talk", bag, "--seed=3", "--questions=3").stdout for _ in range(2))
    assert first == second and first.count("?") >= 3


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("spot_raw.bag", "Question 0?"),
        ("spot_compressed.bag", "Question 0?"),
        ("raspicam_aruco_images.bag", "Question 0?"),
        ("spot_compressedDepth.bag", "only depth images"),
    ],
)
def test_real_bags_give_talk_or_the_right_message(data, loads, tmp_path, name, words):
    result = invoke("talk", data / "bags" / name, "--out", tmp_path / "talk")
    assert words in result.output
    assert result.exit_code or len(read(tmp_path / "talk")[talk_bag.QA]) == 5
