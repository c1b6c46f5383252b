"""The scorecard's judges on made-up results, and its cache and command on the real models."""

import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from commands import ROOT
from fakes import photo
from sound import need

from benchmarks.quality import __main__ as quality
from benchmarks.quality import robot
from benchmarks.quality.answers import score_daquar
from benchmarks.quality.cache import Cache, CachedModel
from benchmarks.quality.events import Happening, score_clips
from benchmarks.quality.figures import Figure, faults, read_run, save_run, verdict
from benchmarks.quality.map import score_demo
from benchmarks.quality.talk import score_names, score_variety
from benchmarks.quality.things import score_pictures
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.scene import Thing
from training.data.samples import Sample
from training.perception.pictures import BoxedSet, Picture


def totals(figures):
    return [each.totals[0] if each.kind == "count" else each.totals for each in figures]


def share(*cases):
    return Figure("share", cases={str(number): case for number, case in enumerate(cases)})


def test_a_change_is_beyond_chance_only_if_many_cases_show_it():
    earlier = share(*[(10, 10)] * 20)
    assert verdict(earlier, earlier) == ""
    assert verdict(share(*[(9, 10)] * 10, *[(10, 10)] * 10), earlier).startswith("WORSE")
    assert verdict(share((0, 10), *[(10, 10)] * 19), earlier) == "worse, within chance"
    assert verdict(share((8, 8)), share((1, 8))).startswith("BETTER")
    assert verdict(share((8, 8)), share((7, 8))) == "better, within chance"
    many, few = faults("many"), faults("few")
    many.add("demo", 12)
    few.add("demo", 1)
    assert verdict(few, many) == "BETTER (p = 0.003)"


def test_saving_a_section_keeps_the_others(tmp_path):
    save_run(file := tmp_path / "run.json", {"a": share((1, 2)), "b": share((0.25, 4))})
    save_run(file, {"a": share((2, 2))})
    assert read_run(file) == {"a": {"0": (2, 2)}, "b": {"0": (0.25, 4)}}


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "a": {"b": 3}}'])
def test_a_file_that_is_no_run_is_refused_and_left(tmp_path, text):
    (file := tmp_path / "run.json").write_text(text)
    with pytest.raises(SelfTalkError, match="not a run"):
        save_run(file, {"a": share((1, 2))})
    assert file.read_text() == text


def test_a_happening_bears_out_one_event_of_its_kind_name_and_time():
    happenings = [Happening("arrived", "person", 1, 2), Happening("left", "person", 8, 9)]
    happenings.append(Happening("moved", "mug", 3, 5))
    told = [("appeared", "person", 2), ("gone", "person", 4), ("view", "sofa", 4)]
    told += [("gone", "cup", 4), ("moved", "vase", 5), ("moved", "cup", 6), ("moved", "cup", 7)]
    said = [{"cause": c, "things": [{"label": label}], "stamp": s} for c, label, s in told]
    assert totals(score_clips("x", {"a": happenings}, {"a": said})) == [(1, 2), 1, (1, 1), 3]


def test_the_demos_doubles_and_far_neighbours_are_counted():
    records = [("cup", ""), ("cup", "by the motorcycle in the garage"), ("zebra", "by the cat")]
    records += [("motorcycle", "by the shelf")] * 3 + [("cat", "by the motorcycle in the garage")]
    figures = score_demo([{"label": label, "where": where} for label, where in records])
    assert totals(figures) == [(3, 15), 2, 1, 1]


@pytest.fixture
def boxed():
    sizes = {"couch": 0.9, "cup": 0.5, "dog": 0.3, "fork": 0.1}
    picture = Picture(Path("a.png"), {name: [(0, 0, n, n)] for name, n in sizes.items()}, True)
    labels = {name: (name,) for name in (*sizes, "cat")} | {"couch": ("sofa",)}
    return BoxedSet("set", [picture], labels), picture


def test_things_are_scored_only_where_the_set_boxes_their_class(boxed):
    seen = [("sofa", 0.8), ("cup", 0.5), ("cup", 0.1), ("cat", 0.3), ("lamp", 0.3)]
    things = [Thing(0, label, 0.9, (0, 0, n, n), detected=True) for label, n in seen]
    figures = score_pictures(boxed[0], [(boxed[1], things)])
    assert totals(figures) == [(2, 3), (2, 4), (2, 3), (1, 2)]


def test_the_talk_by_hand(boxed):
    things = [{"label": label} for label in ("sofa", "cup", "fork", "cat")]
    listing = {"question": "What is here?", "answer": "sofa, cup", "origin": "scene"}
    listing |= {"certainty": "sure", "things": things}
    colour = listing | {"question": "What color?", "answer": "red", "origin": "asker"}
    variety = score_variety({"a": [listing, colour], "b": [listing], "c": []})
    assert totals(variety) == [(3, 3), (2, 3), (1, 3), (2, 3), (5, 3), (3, 3)]
    assert totals(score_names([(*boxed, [listing])])) == [(3, 4), (2, 3)]


def test_answers_by_hand():
    said = [("mugs", 0.9, "sure"), ("cat", 0.7, "sure"), ("mug", 0.3, "unsure")]
    said.append(("", None, "absent"))
    replies = [dict(zip(("answer", "confidence", "certainty"), it, strict=True)) for it in said]
    figures = score_daquar(replies, [Sample(Path("a.png"), "What?", ("mug",))] * 4)
    assert totals(figures) == [(3, 4), (1, 4), (2, 4), (2, 4), (1, 2), (0.01 + 0.49 + 0.49, 3)]


def test_cached_models_give_what_the_real_ones_do_and_then_need_none(default_models, tmp_path):
    pixels, names = photo("coffee"), ["cup", "cat"]
    boxes, asked = [(0, 0, 1, 1), (0.3, 0, 0.7, 0.7)], ["Is there a cup?"]

    def outputs(detector, embedder, answerer):
        look = answerer.look(pixels)
        odds = embedder.odds(embedder.embed(pixels, boxes), names)
        return odds, (detector.detect(pixels, ()), look.answer(asked), look.affirm(asked))

    def cached(load):
        cache = Cache(tmp_path / "cache")
        return [CachedModel(cache, role, lambda role=role: load(role)) for role in roles]

    roles = "detector", "embedder", "answerer"
    odds, rest = outputs(*(getattr(default_models, role) for role in roles))
    first = outputs(*cached(lambda role: getattr(default_models, role)))
    second = outputs(*cached(lambda role: pytest.fail(f"loaded the {role}")))
    assert rest == first[1] == second[1]
    assert np.array_equal(first[0], second[0]) and np.allclose(odds, first[0], atol=0.1)


@pytest.mark.full
def test_two_processes_fill_one_cache(tmp_path):
    code = "from benchmarks.quality.cache import Cache, Path\n"
    code += f"cache = Cache(Path({str(tmp_path / 'cache')!r}))\n"
    code += "for n in range(start, start + 500): cache.one(n, lambda: -n)"
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(exec, [code] * 2, [{"start": 0}, {"start": 250}]))
    known = Cache(tmp_path / "cache")
    assert [known.one(n, pytest.fail) for n in range(750)] == [-n for n in range(750)]


def test_a_second_run_loads_no_model(default_models, data, tmp_path, monkeypatch):
    def run(load):
        monkeypatch.setattr(robot, "load_models", load)
        options = ["events", "--only", "whirl_lid", "--data", data, "--cache", tmp_path]
        return CliRunner().invoke(quality.main, list(map(str, options)), catch_exceptions=False)

    first, second = run(lambda *_: default_models), run(lambda *_: pytest.fail("loaded"))
    assert "comings and goings of people noticed" in first.stdout and " of 2 (" in first.stdout
    assert first.stdout == second.stdout


@pytest.mark.full
def test_the_live_node_is_scored_on_a_clip_in_real_time(data):
    need("pulseaudio", "paplay", "espeak-ng")
    command = [sys.executable, "-m", "benchmarks.quality", "live", "--only=whirl_board"]
    done = subprocess.run([*command, f"--data={data}"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"comings and goings of people noticed\W+[12] of 2", done.stdout)
