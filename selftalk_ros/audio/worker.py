"""Inside the speech process, whose stdin is a socket to its parent.

A request is a text and the settings. The replies are the seconds that are left to play, as the
sound begins and when it has ended, or a SpeechError in place of either.
"""

from __future__ import annotations

import io
import os
import select
import signal
import threading
import wave
from contextlib import suppress
from functools import cache, lru_cache
from multiprocessing.connection import Connection

from selftalk_ros.audio.errors import SpeechError
from selftalk_ros.audio.piper import PiperVoice, piper_name
from selftalk_ros.audio.playback import play
from selftalk_ros.audio.voice import Pyttsx3Voice

_piper, _pyttsx3 = lru_cache(maxsize=1)(PiperVoice), cache(Pyttsx3Voice)


def main() -> None:
    parent = Connection(0)
    threading.Thread(target=_end_with_parent).start()
    with suppress(Exception):  # The first request meets the same fault, and reports it.
        _pyttsx3()
    while True:
        text, settings = parent.recv()
        try:
            voice = _piper(name) if (name := piper_name(settings.voice)) else _pyttsx3()
            parent.send(_seconds(wav := voice.render(text, settings)))
            play(wav, settings.audio_device)
            parent.send(0.0)
        except Exception as error:
            known = isinstance(error, SpeechError)
            parent.send(error if known else SpeechError(f"Speech failed: {error!r}"))


def _end_with_parent() -> None:
    """The socket closes however the parent ends. We end with our player, even mid-sentence."""
    watch = select.poll()
    watch.register(0, select.POLLHUP)
    watch.poll()
    os.killpg(os.getpid(), signal.SIGKILL)


def _seconds(wav: bytes) -> float:
    if not wav:
        raise SpeechError("The speech engine made no sound. Run `pip install 'pyttsx3>=2.99'`.")
    with wave.open(io.BytesIO(wav)) as sound:
        return float(sound.getnframes() / sound.getframerate())
