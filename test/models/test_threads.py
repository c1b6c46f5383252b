import os
import time
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
import torch

from benchmarks.measuring import busy_process
from selftalk_ros.models import sharing, threads

V1 = "cpu,cpuacct/cpu.cfs_"


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "1600000 100000"}, 8),
        ("0::/a.slice/b", {"a.slice/cpu.max": "20000 100000", "a.slice/b/cpu.max": "max 1"}, 1),
        ("5:pids:/x\n4:cpu,cpuacct:/docker/x", {f"{V1}quota_us": 300, f"{V1}period_us": 100}, 3),
        ("4:cpu,cpuacct:/", {f"{V1}quota_us": -1, f"{V1}period_us": 100}, 8),
        (None, {}, 8),
    ],
)
def test_the_tightest_limit_counts(tmp_path, monkeypatch, membership, files, cores):
    for name, text in ({**files, "cgroup": membership} if membership else files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr(threads, "MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8))
    assert threads.available_cores() == cores


@pytest.fixture
def share(tmp_path, monkeypatch):
    """Of four cores. `share.elapse(idle)` lets a second pass in which so many were idle."""
    now, ticks, counts = [0.0], [0.0], []
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(4))
    monkeypatch.setattr(sharing, "STAT", tmp_path / "stat")
    monkeypatch.setattr(sharing, "_set_threads", counts.append)
    clock = SimpleNamespace(monotonic=lambda: now[0], process_time=lambda: 0.0)
    monkeypatch.setattr(sharing, "time", clock)

    def elapse(idle):
        now[0] += 1
        ticks[0] += idle * os.sysconf("SC_CLK_TCK")
        own, other = f"cpu0 1 0 1 {ticks[0]:.0f} 0 0", f"cpu7 1 0 1 {900 * now[0]:.0f} 0 0"
        sharing.STAT.write_text(f"cpu 9 9 9 9 9 9\n{own}\n{other}\nctxt 5\n")

    elapse(0)
    share = sharing.CoreShare()
    share.most, share.elapse, share.counts = 3, elapse, counts
    return share


def test_the_threads_follow_the_cores_that_others_leave(share):
    for idle in (4, 2.7, 2.3, 0, 4):
        share.elapse(idle)
        with share():
            pass
    assert share.counts == [3, 3, 2, 1, 3]


def test_two_models_at_once_divide_them(share):
    share.most = 4
    with share(), share():
        assert share.counts == [4, 2]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
def test_on_the_real_load_torch_gives_way_to_other_processes():
    share, before = sharing.CoreShare(), torch.get_num_threads()
    share.most = 2
    try:
        with share():  # no load is known yet
            assert torch.get_num_threads() == 2
        with ExitStack() as others:
            for _ in range(2 * len(os.sched_getaffinity(0))):
                others.enter_context(busy_process())
            for _ in range(2):  # the first reading began before they did
                time.sleep(sharing.WINDOW)
                with share():
                    count = torch.get_num_threads()
        assert count == 1
    finally:
        torch.set_num_threads(before)


def test_the_real_idle_time_is_what_psutil_reads():
    def unclaimed():
        cores = psutil.cpu_times(percpu=True)
        idle = sum(cores[n].idle + cores[n].iowait for n in os.sched_getaffinity(0))
        return idle + time.process_time()

    assert unclaimed() <= sharing._unclaimed_seconds() + 1e-6 <= unclaimed() + 2e-6
