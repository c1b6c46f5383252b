"""Where journals live, and which run of each is still going."""

from __future__ import annotations

import fcntl
import os
import re
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from selftalk_ros.core.errors import SettingError


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "selftalk"


def journal_path(setting: str, namespace: str = "/", simulated: bool = False) -> Path | None:
    """The file that the setting `journal` means."""
    if setting.lower() in ("none", "off", "false"):
        return None
    if setting.lower() not in ("auto", "on", "true"):
        return Path(os.path.expanduser(setting)).resolve()
    if not re.fullmatch(r"[\w/]*", namespace):
        raise SettingError(f"{namespace!r} is not a ROS namespace.")
    name = "simulated.sqlite" if simulated else "journal.sqlite"
    return (state_folder() / namespace.strip("/") / name).resolve()


def announce_run(journal: Path, run: int) -> TextIO | None:
    """Tells other processes that this run is going, until the file is closed or the process dies.

    If that fails, they withhold the run's odometry, which is the safe side.
    """
    with suppress(OSError), ExitStack() as stack:
        opener = partial(os.open, mode=0o600)
        file = stack.enter_context(open(f"{journal}-runs", "a", opener=opener))
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.truncate(0)
        print(run, file=file, flush=True)
        stack.pop_all()
        return file
    return None


def is_running(journal: Path, run: int) -> bool:
    with suppress(OSError), open(f"{journal}-runs") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read() == f"{run}\n"
    return False
