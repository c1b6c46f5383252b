"""Sound from a microphone, through a recorder that converts it to 16 kHz mono."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from multiprocessing.connection import wait

import numpy as np

from selftalk_ros.audio.activity import CHUNK, RATE, Sound
from selftalk_ros.audio.errors import MicrophoneError
from selftalk_ros.audio.playback import is_device_name

PATIENCE_SECONDS = 5.0
"""A microphone that sends nothing for so long, not even silence, has failed."""
CHECK_SECONDS = 2.0
_BYTES = 2 * CHUNK
_FIX = "Set the microphone to a name from `pactl list short sources` or `arecord -L`."


class Microphone:
    """One run of a recorder. `device` is a PulseAudio source, an ALSA device or empty.

    `doubt` says why what it records is probably not a microphone.
    """

    def __init__(self, device: str) -> None:
        if not is_device_name(device):
            raise MicrophoneError(f"{device!r} is not the name of a source or a sound card.")
        self._device = device
        self._source = self._pulse_source()
        self.doubt: str | None = None
        if self._source and not device and self._source.endswith(".monitor"):
            self.doubt = f"The default source, {self._source}, is no microphone. {_FIX}"
        if self._source:
            command = ["parec", "--client-name=selftalk", "--latency-msec=30", "--format=s16le"]
            command += ["--raw", f"--device={self._source}"]
        else:
            # Without the plug, a card that has only 48 kHz stereo would refuse, or send that.
            command = ["arecord", "--quiet", "--file-type=raw", "--format=S16_LE"]
            command += ["--period-time=32000", f"--device=plug:'{device or 'default'}'"]
        if not shutil.which(command[0]):
            raise MicrophoneError(
                "No recorder is installed. Run `sudo apt install alsa-utils pulseaudio-utils`."
            )
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        # Its own session, so Ctrl-C does not reach it. If we die, the broken pipe ends it.
        self._recorder = subprocess.Popen(
            [*command, f"--rate={RATE}", "--channels=1"],
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            start_new_session=True,
        )
        assert self._recorder.stdout
        self._stream, self._pending = self._recorder.stdout, b""
        self._heard = self._checked = time.monotonic()

    def read(self, seconds: float) -> list[Sound]:
        """The chunks that have come, waiting up to `seconds` for any. Raises once it has failed."""
        if self._source and time.monotonic() > self._checked + CHECK_SECONDS:
            # PulseAudio moves a recorder to any other source when its own is unplugged.
            if self._pulse_source() != self._source:
                raise self._failure("it has been unplugged or replaced")
            self._checked = time.monotonic()
        if not wait([self._stream.fileno()], seconds):
            if time.monotonic() > self._heard + PATIENCE_SECONDS:
                raise self._failure("it sends nothing")
            return []
        if not (data := self._stream.read(1 << 16)):
            self._complaints.seek(0)
            complaint = self._complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise self._failure(complaint or "the recorder ended")
        self._heard, data = time.monotonic(), self._pending + data
        whole = len(data) - len(data) % _BYTES
        self._pending = data[whole:]
        samples = np.frombuffer(data[:whole], "<i2").astype(np.float32) / np.float32(32768)
        return list(samples.reshape(-1, CHUNK))

    def close(self) -> None:
        self._recorder.kill()
        self._recorder.wait()
        self._stream.close()
        self._complaints.close()

    def _failure(self, cause: str) -> MicrophoneError:
        which = f"The microphone {self._device}" if self._device else "The default microphone"
        return MicrophoneError(f"{which} cannot be heard ({cause}). {_FIX}")

    def _pulse_source(self) -> str | None:
        """The source that the device stands for, if a sound server runs and has it."""
        name = self._device
        if not name:
            facts = dict(line.partition(": ")[::2] for line in _pactl("info"))
            name = facts.get("Default Source", "")
        sources = _pactl("list", "short", "sources")
        return name if any(name in line.split("\t")[:2] for line in sources) else None


def _pactl(*arguments: str) -> list[str]:
    try:
        done = subprocess.run(
            ["pactl", *arguments],
            capture_output=True,
            errors="replace",
            env=os.environ | {"LC_ALL": "C"},
            timeout=PATIENCE_SECONDS,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.splitlines()
