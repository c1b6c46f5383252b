"""Listening through a real PulseAudio server, and through ALSA."""

import queue
import subprocess
import time
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest
import soundfile
from sound import need

from benchmarks.room import synthesise
from selftalk_ros.audio import listener as listening
from selftalk_ros.audio.calling import plain
from selftalk_ros.audio.errors import MicrophoneError
from selftalk_ros.audio.gate import Gate
from selftalk_ros.audio.listener import Listener
from selftalk_ros.audio.microphone import Microphone
from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.cli.checks.listening import check
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.transcriber import Transcript

SETTINGS = Settings(listen=True, microphone="microphone", audio_device="air")


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Hears:
    """A transcriber that makes the same of everything."""

    def __init__(self, text):
        self.text, self.calls = text, 0

    def transcribe(self, sound, name):
        self.calls += 1
        return Transcript(self.text, 1.0)


@pytest.fixture
def listen(room):
    def listen(transcriber, speaking=bool):
        heard, warned, gate = queue.SimpleQueue(), [], Gate(SETTINGS)
        listener = Listener(SETTINGS, transcriber, gate, heard.put, speaking, warned.append)
        listener.heard, listener.warned, listener.gate = heard, warned, gate
        stack.enter_context(closing(listener)).start()
        until(room.recorded)
        return listener

    with ExitStack() as stack:
        yield listen
    assert "parec" not in [each.name() for each in psutil.Process().children()]


def test_it_hears_a_person_but_not_itself_even_when_it_says_its_name(room, listen, transcriber):
    with closing(Speaker(SETTINGS, pytest.fail)) as speaker:
        listener = listen(transcriber, lambda: speaker.busy)
        listener.gate.said("Robot, what is on the table?", invites=True)
        speaker.say("Robot, what is on the table?")
        assert speaker.wait(30)
        time.sleep(0.5)
        room.say("Robot, where is the kitchen?")
        assert listener.hearing or not listener.heard.empty()
        assert plain(listener.heard.get(timeout=30).words) == "where is the kitchen"
    until(lambda: not listener.hearing)
    assert listener.heard.empty() and not listener.warned


def test_a_quiet_microphone_with_a_drifting_offset(listen, transcriber, tmp_path):
    said, rate = soundfile.read(
        file := synthesise("Robot, where is the kitchen?", tmp_path / "a.wav")
    )
    quiet = np.pad(0.03 * said, 2 * rate)
    soundfile.write(file, quiet + np.linspace(-0.2, -0.5, len(quiet)), rate)
    listener = listen(transcriber)
    subprocess.run(["paplay", "--device=air", file], check=True)
    assert plain(listener.heard.get(timeout=30).words) == "where is the kitchen"


def test_a_lost_microphone_gets_one_warning_and_is_heard_again(room, listen):
    listener = listen(Hears("Robot."))
    room.unplug()
    until(lambda: listener.fault)
    time.sleep(1.5 * listening.RETRY_SECONDS)
    room.plug_in()
    until(lambda: not listener.fault)
    room.say("Hey robot")
    assert listener.heard.get(timeout=30).words == "hello"
    [warning] = listener.warned
    assert "pactl list short sources" in warning


def test_it_stops_waiting_for_a_television(room, listen, monkeypatch):
    monkeypatch.setattr(listening, "BACKGROUND_SECONDS", 0.5)
    television = Hears("And now the weather.")
    listener = listen(television)
    room.say("And now the weather.")
    until(lambda: television.calls and not listener.hearing)
    room.say("It will rain.")
    assert not listener.hearing and listener.heard.empty()


def test_doctor_records_a_second_or_names_the_fix(room, transcriber):
    assert check(Settings()) == ""
    assert "from microphone" in check(SETTINGS)
    room.unplug()
    with pytest.raises(SelfTalkError, match="arecord -L"):
        check(SETTINGS)
    with pytest.raises(SelfTalkError, match="is no microphone"):
        check(Settings(listen=True))


def test_an_alsa_card_with_only_48_khz_stereo_is_converted(tmp_path, monkeypatch):
    need("arecord")
    tone = 8000 * np.sin(2 * np.pi * 1000 * np.arange(96_000) / 48_000)
    tone.repeat(2).astype("<i2").tofile(tmp_path / "tone.raw")
    (tmp_path / "asound.conf").write_text(
        "pcm.plug { @args [SLAVE] @args.SLAVE.type string type plug slave.pcm $SLAVE }\n"
        f'pcm.tone {{ type file slave.pcm {{ type null }} file "/dev/null" '
        f'infile "{tmp_path}/tone.raw" }}\n'
        "pcm.card { type plug slave { pcm tone rate 48000 channels 2 format S16_LE } }\n"
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "asound.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/no.socket")
    chunks = []
    with closing(Microphone("card")) as microphone:
        while len(chunks) < 32:
            chunks += microphone.read(1)
    assert np.abs(np.fft.rfft(np.concatenate(chunks)[:16_000])).argmax() == 1000


def test_a_device_name_is_never_taken_as_configuration(tmp_path):
    for name in (f"file:{tmp_path}/made", "hw:0' x", "tee:default,made"):
        with pytest.raises(MicrophoneError, match="not the name"):
            Microphone(name)
    assert not list(tmp_path.iterdir())
