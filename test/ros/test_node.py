"""The topics, parameters and services of a running node."""

import math

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters
from robot import raw, scene
from sensor_msgs.msg import Image
from sound import alsa_recorder, audible_seconds, samples
from std_msgs.msg import String
from std_srvs.srv import SetBool

from selftalk_ros.core.settings import SPECS
from selftalk_ros.msg import Event
from selftalk_ros.sources.decode import decode_raw
from selftalk_ros.srv import Tell


def test_each_exchange_goes_out_as_record_sentence_and_picture(companion, film):
    sentences = companion.listen(String, "utterance")
    pictures = companion.listen(Image, "annotated_image")
    pixels = scene("green")
    camera = film(companion.topic, raw(pixels, "caméra"))
    exchange = companion.talks_about("caméra")
    companion.wait(lambda: pictures and sentences)

    assert (exchange.header.stamp.sec, exchange.header.stamp.nanosec) in camera.stamps
    assert (exchange.question, exchange.answer) == ("What is it?", "green 320x240")
    assert (exchange.certainty, exchange.follows) == (exchange.UNSURE, 0)
    assert 0 < exchange.view < exchange.id < 2**53
    assert math.isnan(exchange.confidence)
    assert sentences[0].data == exchange.utterance
    assert pictures[0].header == exchange.header
    drawn = decode_raw(pictures[0])
    assert np.array_equal(drawn[:120], pixels[:120])
    assert not np.array_equal(drawn[120:], pixels[120:])


def test_it_falls_quiet_until_the_view_changes_and_takes_new_settings(companion, film):
    camera = film(companion.topic, raw(scene(), "first"))
    companion.wait(lambda: len(companion.about("first")) == 2)
    companion.robot.pause(1.5)
    assert len(companion.about("first")) == 2

    camera.message = raw(scene("blue"), "second")
    companion.talks_about("second")
    assert companion.set(questions=4, rotate=90) == []
    camera.message = raw(scene("green"), "third")
    companion.wait(lambda: len(companion.about("third")) == 4)
    assert companion.about("third")[-1].answer == "green 240x320"
    assert companion.about("third")[0].view != companion.about("first")[0].view


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"questions": 0}, "Min: 1"),
        ({"questions": "many"}, "type"),
        ({"min_gap": -1}, "min_gap must be from 0.0"),
        ({"min_gap": math.nan}, "min_gap"),
        ({"min_gap": "long"}, "min_gap must be a number"),
        ({"min_gap": None}, "min_gap must be a number"),
        ({"rotate": 45}, "one of 0, 90, 180, 270"),
        ({"use_sim_time": True}, "chooses the journal"),
        ({"model": "other"}, "only while the node is unconfigured"),
    ],
)
def test_a_bad_parameter_is_refused_with_the_reason(companion, change, reason):
    [refusal] = companion.set(**change)
    assert reason in refusal
    assert companion.state == "active"


def test_every_setting_is_a_described_and_bounded_parameter(companion):
    reply = companion.call(DescribeParameters, "describe_parameters", names=list(SPECS))
    for described, spec in zip(reply.descriptors, SPECS.values(), strict=True):
        assert described.description == spec.description
        ranges = [*described.integer_range, *described.floating_point_range]
        assert [(each.from_value, each.to_value) for each in ranges] == [spec.bounds] * bool(
            spec.bounds
        )


def test_a_model_fault_shows_in_diagnostics_until_the_next_view(companion, film):
    camera = film(companion.topic, raw(scene(), "poison"))
    status, values = companion.health("model", lambda each, _: each.level == DiagnosticStatus.ERROR)
    assert "out of memory" in status.message
    assert values["dropped_views"] == "1"

    camera.message = raw(scene(), "wholesome")
    companion.talks_about("wholesome")
    _, values = companion.health("model", lambda each, _: each.level == DiagnosticStatus.OK)
    assert values["device"] == "cpu"
    assert int(values["views"]) >= 2
    assert int(values["exchanges"]) >= 1
    assert float(values["seconds.think"]) >= 0
    assert values["seconds.ask"] == "0.250"
    _, values = companion.health("camera", lambda _, values: float(values["frame_rate"]) > 0)
    assert float(values["frame_age"]) < 3


def test_mute_silences_every_voice_but_not_the_records(start, film, tmp_path, monkeypatch):
    recording = alsa_recorder(tmp_path, monkeypatch)
    companion = start(speak=True, questions=1)
    sentences, events = companion.listen(String, "utterance"), companion.listen(Event, "events")
    assert companion.call(SetBool, "mute", data=True).success
    camera = film(companion.topic, raw(scene(), "muted"))
    companion.talks_about("muted")
    assert companion.health("speaker")[0].message == "Muted"
    assert not recording.exists() and not sentences

    reply = companion.call(Tell, "tell", text="I can't breathe")
    companion.wait(lambda: sentences and events and recording.exists())
    assert (reply.intent, [each.data for each in sentences]) == ("distress", [reply.message])
    assert [(each.kind, each.label) for each in events] == [("distress", "person")]

    assert companion.call(SetBool, "mute", data=False).message == "unmuted"
    camera.message = raw(scene("blue"), "aloud")
    companion.wait(lambda: len(sentences) > 1)
    companion.wait(lambda: recording.exists() and audible_seconds(samples(recording)) > 1)
    assert companion.health("speaker")[0].message == "Ready"


def test_messages_keep_coming_without_a_sound_card(start, film, tmp_path, monkeypatch):
    alsa_recorder(tmp_path, monkeypatch)
    companion = start(speak=True, audio_device="absent", questions=3)
    film(companion.topic, raw(scene(), "unheard"))
    companion.wait(lambda: len(companion.exchanges) == 3)
    status, _ = companion.health("speaker", lambda each, _: each.level == DiagnosticStatus.WARN)
    assert companion.log.count(status.message) == 1
