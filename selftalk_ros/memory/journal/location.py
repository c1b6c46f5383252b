"""Where journals live, and which runs of them are still going."""

from __future__ import annotations

import fcntl
import os
import re
from contextlib import suppress
from pathlib import Path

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


class RunLock:
    """Tells other processes that a run is going, until it is closed or this process dies.

    It locks the byte at the run's own number in an empty file, so it needs no disk space.
    """

    def __init__(self, journal: Path, run: int) -> None:
        self._descriptor = None
        with suppress(OSError):  # then this run's odometry is withheld, which is the safe side
            self._descriptor = os.open(f"{journal}-runs", os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, run)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def is_running(journal: Path, run: int) -> bool:
    """Whether another process holds the run's `RunLock`."""
    try:
        with open(f"{journal}-runs", "rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, run)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
