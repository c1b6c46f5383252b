"""Real processes under a real limit on their address space."""

import subprocess
import sys

import pytest
from commands import ROOT
from fakes import photo
from PIL import Image


def python(megabytes, *arguments):
    command = ["prlimit", f"--as={megabytes}000000", sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("megabytes", [60, 1500, 4500])
def test_a_command_names_the_limit_wherever_it_strikes(tmp_path, megabytes):
    """In NumPy's libraries, in torch's, and in the weights."""
    Image.fromarray(photo("coffee")).save(picture := tmp_path / "cup.png")
    done = python(megabytes, "-m", "selftalk_ros.cli", "look", picture)
    last = done.stderr.splitlines()[-1]
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert last.startswith("Error: Memory ran out") and "ulimit -v" in last


@pytest.mark.parametrize(
    ("program", "shortage"),
    [
        ("bytearray(10**10)", True),
        ("Thread(target=bytearray, args=[10**10]).start()", True),
        ("while True: Thread(target=Event().wait, daemon=True).start()", True),
        ("Thread(target=int, args=['x']).start()", False),
        ("import no_such_module", False),
    ],
)
def test_only_a_shortage_loses_its_traceback(program, shortage):
    start = "from threading import *; import selftalk_ros.core.shortage as s; s.report_shortages()"
    errors = python(1000, "-c", f"{start}\n{program}").stderr
    assert ("ulimit -v" in errors, "Traceback" in errors) == (shortage, not shortage)
