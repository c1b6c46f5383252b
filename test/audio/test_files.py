"""Sound files, through the real detector and the real Whisper."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly
from sound import need

from benchmarks.room import synthesise
from selftalk_ros.audio.activity import LONGEST, RATE, Segmenter
from selftalk_ros.audio.calling import plain
from selftalk_ros.audio.files import check_file, hear_file, read_chunks
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings


@pytest.fixture
def speech(tmp_path):
    need("espeak-ng")
    return lambda text: np.concatenate(list(read_chunks(synthesise(text, tmp_path / "said.wav"))))


def silence(seconds):
    return np.zeros(seconds * RATE, np.float32)


def test_it_hears_a_call_after_a_pause_and_a_follow_up_and_nothing_else(
    speech, transcriber, tmp_path
):
    parts = [speech("Hey robot."), silence(1)]
    parts += [speech("How many chairs are in the living room?"), silence(3)]
    parts += [speech("Thank you very much."), silence(10), speech("Where is the kitchen?")]
    soundfile.write(tmp_path / "talk.wav", np.concatenate(parts), RATE)
    heard = hear_file(tmp_path / "talk.wav", transcriber, Settings())
    assert [(plain(each.words), each.called) for each in heard] == [
        ("how many chairs are in the living room", True),
        ("thank you very much", False),
    ]


@pytest.mark.parametrize(
    ("kind", "rate", "channels"),
    [("WAV", 8000, 1), ("WAV", 48000, 2), ("FLAC", 44100, 6), ("OGG", 22050, 2), ("MP3", 44100, 1)],
)
def test_any_format_gives_the_same_sound_whatever_the_name(tmp_path, kind, rate, channels):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(5 * RATE) / RATE)
    file = tmp_path / "my recording.raw"
    with file.open("wb") as stream:
        sound = np.tile(resample_poly(tone, rate, RATE)[:, None], channels)
        soundfile.write(stream, sound, rate, format=kind)
    read = np.concatenate(list(read_chunks(file)))
    assert np.abs(read[: len(tone)] - tone).mean() < 0.02


def test_noise_gets_no_reply_even_when_one_is_awaited(speech, transcriber, tmp_path):
    time = np.arange(2 * RATE) / RATE
    hiss = np.random.default_rng(0).normal(0, 0.1, len(time))
    motor = sum(np.sin(2 * np.pi * n * (110 + 4 * time) * time) / (4 * n) for n in range(1, 9))
    clatter = np.exp(-30 * (time % 0.7)) * (np.sin(2 * np.pi * 2900 * time) / 2 + hiss)
    sound = [speech("Robot, where is the kitchen?"), silence(1), motor, clatter, hiss]
    soundfile.write(tmp_path / "noise.wav", np.concatenate(sound), RATE)
    assert len(list(hear_file(tmp_path / "noise.wav", transcriber, Settings()))) == 1


OFFSETS = {
    "steady": lambda seconds: np.full_like(seconds, -0.6),
    "settling": lambda seconds: 0.8 * np.exp(-seconds),
    "wandering": lambda seconds: 0.3 + 0.3 * np.sin(2 * np.pi * seconds),
}


@pytest.mark.parametrize(("offset", "rate"), [*zip(OFFSETS, (44100, 8000, RATE), strict=True)])
def test_a_quiet_voice_is_heard_as_without_an_offset(speech, transcriber, tmp_path, offset, rate):
    def words(sound):
        soundfile.write(file := tmp_path / "quiet.wav", sound, rate)
        return [plain(each.words) for each in hear_file(file, transcriber, Settings())]

    said = np.concatenate([silence(3), speech("Robot, where is the kitchen?"), silence(1)])
    quiet = 0.03 * resample_poly(said, rate, RATE)  # It spans two of the blocks that are read.
    [without] = words(quiet)
    assert words(quiet + OFFSETS[offset](np.arange(len(quiet)) / rate)) == [without]


def test_a_real_recording_with_an_offset_is_heard_as_without(data, transcriber):
    good, offset = (
        [plain(it.words) for it in hear_file(data / name, transcriber, Settings(name="friday"))]
        for name in ("inputs/mic_good.wav", "inputs/mic_dc_offset.wav")
    )
    assert good and offset == good


def test_endless_speech_is_cut_into_pieces(speech):
    segmenter, sound = Segmenter(), speech("and then we went on and on " * 20)
    pieces = [segmenter.feed(chunk, 0) for chunk in sound.reshape(-1, 512)]
    assert max(round(len(each.sound) / RATE) for each in pieces if each) == LONGEST


def test_a_bad_file_is_refused_with_the_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("no sound at all")
    soundfile.write(tmp_path / "slow.wav", np.zeros(10), 1)
    causes = {"empty.wav": "as WAV", "text.wav": "as WAV", "slow.wav": "the limits"}
    for name, cause in (causes | {"missing.wav": "No such file", ".": "directory"}).items():
        with pytest.raises(SelfTalkError, match=cause):
            check_file(tmp_path / name)


def test_a_cry_for_help_is_heard_and_what_follows_is_not(speech, transcriber, tmp_path):
    sound = [speech("Please help me, I have fallen down."), silence(2), speech("Where is my bag?")]
    soundfile.write(tmp_path / "cry.wav", np.concatenate(sound), RATE)
    assert [each.cry for each in hear_file(tmp_path / "cry.wav", transcriber, Settings())] == [True]
