import json
import shlex
import subprocess
import sys

import pytest
from commands import ROOT
from sound import need

from benchmarks.soak_report import Recovery, Report, Sample


def soak(tmp_path, *settings):
    program = shlex.join([sys.executable, str(ROOT / "test/slow_node.py")])
    command = [sys.executable, "-m", "benchmarks.soak", "--minutes=0", "--calm=0.5"]
    command += [f"--program={program}", f"--json={tmp_path / 'soak.json'}"]
    command += [f"--set={each}" for each in settings]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    report = json.loads((tmp_path / "soak.json").read_text())
    assert done.returncode == (not report["passed"]), done.stderr
    return report


def test_the_node_talks_again_after_each_kind_of_fault(tmp_path):
    need("espeak-ng", "aplay")
    report = soak(tmp_path, "min_gap=0", "duty_cycle=1")
    assert [(each["fault"], each["problem"]) for each in report["recoveries"]] == [
        (fault, "") for fault in ("restart_camera", "jump_clock", "send_bad_frames", "kill_speaker")
    ]
    assert [each for each in report["failures"] if "memory" not in each] == []  # still warming up


def test_a_node_that_dies_fails(tmp_path):
    assert "the node died" in soak(tmp_path, "model=missing")["failures"][0]


@pytest.mark.parametrize(("leak", "passed"), [(0.0, True), (0.01, True), (0.05, False)])
def test_only_growth_after_the_warm_up_counts(leak, passed):
    sizes = [
        min(second * 10, 1000) + second * leak + 500 * (second % 9 == 0) for second in range(900)
    ]
    report = Report([], [Sample(second + 1, size, 9, 9) for second, size in enumerate(sizes)])
    assert report.as_json()["passed"] == passed == report.summary().endswith("PASSED")


def test_silence_after_a_fault_fails():
    report = Report([], recoveries=[Recovery("jump_clock", 60, None, "no talk")])
    assert report.failures() == ["jump_clock at 60 s: no talk"]


def test_events_that_stop_halfway_fail():
    samples = [Sample(second + 1, 1000, 9, 9) for second in range(100)]
    events = {"people": [10, 90], "things": [10]}
    assert not Report([], samples, events=events).failures()
    report = Report([], samples, events=events, expected=("people", "things", "watches"))
    assert report.failures() == [
        f"no events of {each} in the second half" for each in ("things", "watches")
    ]
