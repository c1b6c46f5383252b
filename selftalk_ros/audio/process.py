"""The speech process, seen from outside: it is given deadlines and can always be killed."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe

from selftalk_ros.audio.errors import SpeechError, StuckError
from selftalk_ros.audio.piper import piper_name
from selftalk_ros.core.settings import Settings

PATIENCE_SECONDS = 10.0
"""The time allowed for making a sentence's sound, and for playing it beyond its own length."""

# The child takes our import path, so it runs this very code wherever it was installed.
_START = "import sys; sys.path[:] = sys.argv[1:]; import selftalk_ros.audio.worker as w; w.main()"


class SpeechProcess:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        # Its own session: Ctrl-C does not reach it, and one signal ends it with its player.
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._killed = False

    @property
    def alive(self) -> bool:
        """False once it has ended. Ask only between sentences: then only its end is readable."""
        return not self._killed and not self._pipe.poll()

    def say(self, text: str, settings: Settings) -> None:
        """Returns when the sound has ended."""
        patience = PATIENCE_SECONDS * (3 if piper_name(settings.voice) else 1)  # it loads a network
        try:
            self._pipe.send((text, settings))
            seconds = self._reply(patience, "speech engine")
            self._reply(seconds + PATIENCE_SECONDS, "sound player")
        except (EOFError, OSError) as error:
            self.kill()
            raise SpeechError("The speech process died; the next sentence restarts it.") from error

    def kill(self) -> None:
        """Silences it at once. A `say` in another thread then raises."""
        if not self._killed:
            self._killed = True
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._pipe.close()
        self._child.wait()

    def _reply(self, seconds: float, awaited: str) -> float:
        if not self._pipe.poll(seconds):
            self.kill()
            raise StuckError(
                f"The {awaited} was stuck and has been killed; it will be started again. "
                "If this recurs, try another audio device."
            )
        if isinstance(reply := self._pipe.recv(), SpeechError):
            raise reply
        return float(reply)
