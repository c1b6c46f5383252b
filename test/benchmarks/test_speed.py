"""The benchmarks' arithmetic, and that they run. Nothing here depends on how fast."""

import json
import subprocess
import sys

import click
import model_server
import pytest
from click.testing import CliRunner
from remembered import said, talked

from benchmarks import commands, llama, speed
from benchmarks.contenders import Run, Timing
from benchmarks.measuring import Spread, photograph, pictures
from selftalk_ros.memory.journal.journal import Journal


@pytest.fixture
def benchmark_file(tmp_path, pytestconfig):
    def run(name, *arguments):
        file = tmp_path / "figures.json"
        command = [sys.executable, "-m", f"benchmarks.{name}", photograph("coffee.png")]
        command += ["--rounds", "1", "--json", file, *arguments]
        done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "| peak memory, GB" in done.stdout
        return json.loads(file.read_text())

    return run


def timed(*views):
    return speed.summary([Run(1.0, 2.0, [Timing("", each, each[-1], {}, []) for each in views])])


def test_falling_silent_early_is_no_gain():
    figures = {
        "ours": timed([1, 2, 3, 4, 5], [2, 4], [3, 3, 3, 3, 20]),
        "peer": timed([8] * 4 + [30]),
    }
    assert figures["ours"][speed.EACH] == Spread(2, 1, 4)
    assert speed.ratios(figures) == {"peer": {speed.FIRST: 4, speed.EACH: 3}}


def test_folders_give_twelve_pictures_between_them(tmp_path):
    for folder, count in (("many", 60), ("few", 6)):
        (tmp_path / folder).mkdir()
        for number in range(count):
            (tmp_path / folder / f"{number}.jpg").touch()
    chosen = [int(path.stem) for path in pictures([tmp_path / "many", tmp_path / "few"])]
    assert chosen == [*range(5, 60, 10), *range(6)]


def test_a_missing_peer_says_how_to_get_it(tmp_path):
    result = CliRunner().invoke(speed.main, env={"SELFTALK_LLAMA": str(tmp_path)})
    assert "Run scripts/llama" in str(result.exception)


def test_it_reports_a_model_that_it_ran_in_another_process(benchmark_file):
    with model_server.serving() as server:
        report = benchmark_file("speed", "--only", "ours", "--model", server.url)
    [[view]] = [run["views"] for run in report["runs"]["ours"]]
    assert len(view["talk"]) == report["figures"]["ours"]["exchanges in a view"]["median"] > 0
    assert 0 < sum(view["stages"].values()) <= view["total"]


@pytest.mark.full
@pytest.mark.skipif(not llama.is_set_up(), reason="no llama-server: run scripts/llama")
def test_the_peers_talk(benchmark_file):
    report = benchmark_file("speed", "--only", "stock", "--only", "llama.cpp")
    weights = sum((llama.folder() / each).stat().st_size for each in llama.ASKER)
    for [run] in report["runs"].values():
        assert run["gigabytes"] > weights / 1e9  # they were in the process that was measured
        assert [bool(line.partition("? ")[2]) for line in run["views"][0]["talk"]] == [True] * 5


@pytest.mark.full
def test_the_node_is_measured_at_both_sizes(benchmark_file):
    visits = benchmark_file("node", "--idle", "1")["visits"]
    assert list(visits) == ["640x480", "1080p"]
    assert all(len(visit["lags"]) == 1 and visit["gigabytes"] > 0.4 for [visit] in visits.values())


def test_a_command_is_timed_from_its_start_and_a_failure_is_no_figure(tmp_path):
    journal = Journal(tmp_path / "journal")
    talked(journal.path, said("mug"))
    timing = commands.timed("recall", "--journal", journal.path, "where was the mug")
    assert timing.lines == 1 and 0 < timing.first_line <= timing.end and timing.gigabytes > 0.01
    with pytest.raises(click.ClickException, match="recall failed"):
        commands.timed("recall", "--journal", tmp_path / "none", "mug")


@pytest.mark.full
def test_the_page_is_timed_with_an_empty_memory_and_a_full_one(pytestconfig):
    command = [sys.executable, "-m", "benchmarks.page", photograph("coffee.png")]
    command += ["--things", "50", "--exchanges", "50"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "| 50 things" in done.stdout and "| /tell, ms" in done.stdout
