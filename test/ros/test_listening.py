"""The real node hears a spoken question through PulseAudio, and its spoken reply is recorded."""
# ruff: noqa: F811

import signal
import time

from fakes import photo
from rapidfuzz import fuzz
from robot import INSTALLED, raw
from sound import room, transcriber  # noqa: F401

from selftalk_ros.audio.calling import plain


def test_a_spoken_question_gets_a_spoken_reply(room, transcriber, start, film, tmp_path):
    sound = {"listen": True, "microphone": "microphone", "speak": True, "audio_device": "air"}
    companion = start(INSTALLED, questions=1, seed=1, voice="en-us", rate=150, **sound)
    air = room.record("microphone")  # which hears the robot too
    film(companion.topic, raw(photo("coffee"), "coffee"), rate=2)
    companion.talks_about("coffee", 300)

    def say(text):
        companion.wait(lambda: air.audible and time.monotonic() > air.audible[-1] + 1, 60)
        player = room.begin_saying(text)
        companion.wait(lambda: player.poll() == 0)

    say(secret := "My secret password is banana.")
    say(question := "Robot, what color is the elephant?")
    asked = time.monotonic()
    [reply] = companion.wait(lambda: companion.exchanges[1:], 120)
    assert "elephant" in reply.question and "elephant" in reply.utterance
    companion.wait(lambda: asked + 0.5 < air.audible[-1] < time.monotonic() - 2, 60)
    spoken = air.since(next(each for each in air.audible if each > asked + 0.5) - 0.3)
    # Whisper mishears a synthetic voice, and in another way each time.
    heard = plain(transcriber.transcribe(spoken).text)
    said = [each.utterance for each in companion.exchanges] + [secret, question]
    assert max(said, key=lambda each: fuzz.ratio(heard, plain(each))) == reply.utterance
    assert fuzz.ratio(heard, plain(reply.utterance)) > 50
    assert len(companion.exchanges) == 2  # it did not answer itself

    companion.ends_cleanly_on(signal.SIGINT)
    written = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert written and not any(b"banana" in file.read_bytes().lower() for file in written)
