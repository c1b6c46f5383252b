"""The companion's pacing, on a made-up clock."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from fakes import exchange_about, no_models, photo, pipeline, thing

from selftalk_ros.audio.gate import Heard
from selftalk_ros.core.errors import ImageError, SelfTalkError, ServerError
from selftalk_ros.core.scene import Event
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.interruption import give_way
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.talk.request import Request

ROOM, CUP = (photo(name)[::2, ::2] for name in ("stereo_motorcycle", "coffee"))
STRIP = np.hstack([ROOM, CUP, photo("astronaut")[::2, ::2], ROOM])


class World:
    """A camera, a talker that takes time, and a voice that takes time."""

    def __init__(self, camera, thinking=1.0, speaking=0.0, **settings):
        self.camera, self.thinking, self.speaking = camera, thinking, speaking
        self.now = self.silent_at = self.thought = 0.0
        self.said, self.spoken, self.warnings, self.shown = [], [], [], []
        self.failing = None
        self.pipeline = pipeline(no_models())
        self.pipeline.talker.think, self.pipeline.talker.reply = self.think, self.reply
        arguments = Settings(**settings), self, self.publish, self.warnings.append
        self.companion = Companion(self.pipeline, *arguments, lambda: self.now)

    def tick(self):
        self.now = round(self.now + 0.25, 2)
        if (picture := self.camera(self.now)) is not None:
            decode = picture if callable(picture) else picture.view
            self.companion.offer(Capture(decode, "eye", round(self.now * 1e9)))
        self.companion.watch()

    def run(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self.tick()
            self.companion.step()
        return self

    def think(self, scene):
        self.shown.append(scene)
        for _ in range(round(self.thinking / 0.25)):
            self.tick()
        self.thought += self.thinking
        if self.failing:
            raise self.failing
        return exchange_about(scene, "Why is it?", "So", 0.9)

    def reply(self, scene, query):
        return replace(self.think(scene), question=query.text, utterance="Yes.", query=query)

    def happens(self, kind):
        def update(frame, now):
            del perception.update
            return replace(perception.update(frame, now), events=(Event(kind, cup, now),))

        perception, cup = self.pipeline.perception, thing("cup", None)
        perception.update = update

    def publish(self, exchange, frame):
        assert not frame or (exchange.source, exchange.stamp_ns) == (frame.source, frame.stamp_ns)
        self.said.append((self.now, exchange))

    @property
    def busy(self):
        return self.now < self.silent_at

    def say(self, text):
        assert not self.busy or "Why" not in text
        self.spoken.append(text)
        self.silent_at = self.now + self.speaking

    def hush(self):
        self.silent_at = self.now

    def gaps(self):
        return [b[0] - a[0] for a, b in pairwise(self.said)]

    def ages(self):
        return [time - exchange.stamp_ns / 1e9 for time, exchange in self.said]


def driving(now):
    left = int(now * 150) % 960
    return STRIP[:, left : left + 320]


def test_a_still_view_gets_its_questions_and_then_quiet():
    world = World(lambda now: ROOM, speaking=3, linger=False).run(80)
    assert len(world.said) == len(world.spoken) == 5
    assert len({exchange.view for _, exchange in world.said}) == 1
    assert all(4.25 <= gap <= 4.75 for gap in world.gaps()), "it thinks while it speaks"
    assert set(world.spoken) == {"Why is it? So."}
    assert max(world.ages()) <= 4
    assert len(set(map(id, world.shown))) == 1, "an unchanged picture is encoded once"


@pytest.mark.parametrize("just_told", [True, False])
def test_a_robot_that_parks_before_what_it_has_just_told_of_talks_again_later(just_told):
    world = World(lambda now: ROOM, linger=False)
    talker = world.pipeline.talker
    talker.think = lambda scene: world.think(scene) if scene.time > 15 else None
    talker.holds_back = lambda scene: just_told
    assert not world.run(15).said
    assert len(world.run(45).said) == 5 * just_told


def test_it_lingers_ever_more_rarely():
    world = World(lambda now: ROOM, questions=1).run(160)
    assert world.gaps() == pytest.approx([21, 41, 81], abs=0.5)


def test_a_robot_that_never_stops_still_talks_about_fresh_frames():
    world = World(driving, thinking=2, speaking=3).run(60)
    assert len(world.said) >= 9
    assert max(world.ages()) <= 5


def test_the_duty_cycle_holds_when_muted():
    world = World(driving, thinking=2, min_gap=0, duty_cycle=0.25)
    world.pipeline.store.muted = True
    world.run(80)
    assert 0.2 <= world.thought / world.now <= 0.28
    assert world.said
    assert not world.spoken


def test_after_a_slow_thought_the_next_view_is_the_newest():
    world = World(lambda now: ROOM if now < 2 else CUP if now < 4 else ROOM[::-1], thinking=5)
    world.run(14)
    assert np.array_equal(world.shown[1].frame.pixels, ROOM[::-1])


def test_a_remark_about_a_frame_that_has_aged_is_not_begun():
    world = World(lambda now: ROOM if now < 2 else CUP, thinking=4, max_age=3.0).run(20)
    assert len(world.shown) > len(world.said)
    assert world.said, "the second picture has not changed, so a slow model may still speak of it"
    assert max(world.ages()) <= 3
    assert "raise max_age" in world.warnings[0]


@pytest.mark.parametrize(
    ("thinking", "words"), [(2, {"Why is it? So."}), (5, {"Why was it? So."}), (10, set())]
)
def test_a_remark_on_a_picture_that_has_gone_is_in_the_past_tense_or_unsaid(thinking, words):
    world = World(driving, thinking=thinking, questions=1, duty_cycle=1).run(40)
    assert len(world.shown) >= 3
    assert set(world.spoken) == words


def test_an_event_is_told_first_and_does_not_wait_for_a_thought_to_end():
    def camera(now):
        if now == 3:
            world.happens("gone")
        return ROOM

    world = World(camera, thinking=6)
    assert world.run(10).spoken[0] == "Where did the cup go? It's gone."
    assert world.said[0][0] == 3
    world.run(8)
    assert world.shown[-1].time >= 3 and world.said[1][0] > 12, "the thought from before is dropped"


def test_a_still_camera_is_watched_while_the_thinking_rests():
    world = World(lambda now: ROOM, thinking=6, duty_cycle=0.1).run(10)
    world.happens("gone")
    assert world.run(2).spoken[-1] == "Where did the cup go? It's gone."


def test_an_event_that_had_to_wait_is_told_in_the_past_tense():
    world = World(lambda now: ROOM, speaking=7, questions=1, linger=False).run(3)
    world.happens("gone")
    assert world.run(12).spoken[1:] == ["Where did the cup go? It had gone."]


def test_an_event_that_has_waited_too_long_is_not_told():
    world = World(lambda now: ROOM, speaking=20, questions=1, linger=False).run(3)
    world.happens("gone")
    assert len(world.run(30).spoken) == 1


def test_a_drifting_picture_is_looked_at_anew_within_one_view():
    world = World(lambda now: STRIP[:, int(now * 5) : int(now * 5) + 320], speaking=3).run(24)
    assert len(world.said) == 5
    assert len({scene.view.id for scene in world.shown}) == 1
    assert len({scene.frame.stamp_ns for scene in world.shown}) > 1


def test_one_frame_then_silence():
    world = World(lambda now: ROOM if now == 0.25 else None, questions=50).run(60)
    assert 1 <= len(world.said) <= 5
    assert world.companion.status().frame_age == pytest.approx(60, abs=1)


def test_a_failing_model_costs_one_view():
    world = World(lambda now: ROOM if now < 10 else CUP)
    world.failing = MemoryError("out of memory")
    status = world.run(9).companion.status()
    assert (status.dropped_views, status.model_fault) == (1, "MemoryError: out of memory")
    world.failing = None
    assert world.run(6).said
    assert world.companion.status().model_fault is None


def test_bad_and_dark_frames_are_counted_and_warned_of_once():
    def broken():
        raise ImageError("short", "The buffer is short.")

    world = World(lambda now: broken if now <= 2 else ROOM * 0 if now <= 8 else ROOM).run(8)
    assert not world.said
    assert world.run(4).said
    assert world.companion.status().skipped == {"short": 8, "dark": 24}
    assert len(world.warnings) == 2


def test_settings_change_while_it_runs():
    world = World(lambda now: ROOM, questions=1, linger=False).run(5)
    world.companion.settings = replace(world.companion.settings, questions=3, speak=False)
    world.run(10)
    assert (len(world.said), len(world.spoken)) == (3, 1)


@pytest.mark.parametrize(
    ("fault", "dropped", "pause"), [(ServerError("down", 2.0), 0, 2), (MemoryError(), 1, 20)]
)
def test_talk_about_a_still_view_resumes_after_a_fault(fault, dropped, pause):
    world = World(lambda now: ROOM, thinking=0)
    world.failing = fault
    assert world.run(1.5).companion.status().model_fault
    world.failing = None
    assert not world.run(pause - 1).said
    assert world.run(2).said
    assert world.companion.status().dropped_views == dropped


def test_a_question_skips_every_wait_and_reuses_the_encoded_view():
    world = World(lambda now: ROOM, speaking=30, min_gap=60, duty_cycle=0.01).run(5)
    assert len(world.said) == 1
    assert world.busy
    answer = world.companion.submit(Request("  Is it\x00 red? ", "ask"))
    world.companion.step()
    assert answer.result(0).exchange == world.said[-1][1]
    assert (world.said[-1][1].question, world.spoken[-1]) == ("Is it red?", "Yes.")
    assert world.shown[-1].frame.pixels is world.shown[0].frame.pixels
    assert world.ages()[-1] < 2


def test_a_question_that_comes_during_a_thought_goes_ahead_of_it():
    def camera(now):
        if world.shown and not asked:
            asked.append(world.companion.submit(Request("Is it red?", "ask")))
        return ROOM

    world, asked = World(camera), []
    assert world.run(20).spoken[:2] == ["Yes.", "Why is it? So."]
    assert world.gaps()[0] >= 12, "the person has time to go on"


def test_it_does_not_muse_while_someone_is_typing():
    world = World(lambda now: ROOM)
    for _ in range(5):
        world.companion.announcer.attend()
        assert not world.run(4).said
    assert world.run(12).said


@pytest.mark.parametrize(
    "settings",
    [{"chatter": "events"}, {"chatter": "off"}, {"quiet_hours": ""}],
    ids=["events", "off", "no hours"],
)
def test_chatter_chooses_what_is_spoken_and_the_topics_go_on(settings):
    world = World(lambda now: ROOM, **settings).run(6)
    world.happens("appeared")
    causes = {each.cause for _, each in world.run(6).said}
    assert causes == {"view", "appeared"}
    spoken = {each.cause for _, each in world.said if each.utterance in world.spoken}
    assert spoken == {"events": {"appeared"}, "off": set()}.get(settings.get("chatter"), causes)


def test_in_quiet_hours_it_speaks_only_to_a_person_and_of_someone_on_the_floor():
    now = datetime.now()
    night = f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=1):%H:%M}"
    world = World(lambda now: ROOM, quiet_hours=night).run(4)
    world.happens("appeared")
    assert world.run(4).said and not world.spoken
    world.companion.submit(Request("hello"))
    world.run(1).happens("on_floor")
    assert [each[:5] for each in world.run(2).spoken] == ["Hello", "Is so"]


def test_asked_for_important_things_only_it_speaks_of_events():
    world, changes = World(lambda now: ROOM, questions=50), []
    world.companion.announcer.on_chatter = changes.append
    world.companion.submit(Request("only tell me important things"))
    world.run(20).happens("appeared")
    assert len(world.run(5).spoken) == 2 < len(world.said) and changes == ["events"]
    assert not world.pipeline.store.muted


def test_someone_on_the_floor_is_asked_at_once_though_it_is_muted_and_no_is_a_cry_for_help():
    world = World(lambda now: ROOM, min_gap=60).run(3)
    world.pipeline.store.muted = True
    world.happens("on_floor")
    assert world.run(0.5).spoken[-1].endswith("Are you all right?")
    answer = world.companion.submit(Request("no"))
    assert "can't call anyone" in world.run(1).spoken[-1] and answer.result().intent == "distress"


def test_a_question_is_about_the_newest_frame_even_if_little_has_changed():
    held_up = ROOM.copy()
    held_up[100:124, 100:124] = 255, 0, 255
    world = World(lambda now: ROOM if now < 4 else held_up, questions=1).run(5)
    world.companion.submit(Request("What is this?", "ask"))
    world.companion.step()
    assert np.array_equal(world.shown[-1].frame.pixels, held_up)
    assert world.shown[-1].view.id == world.shown[0].view.id


def test_a_question_in_the_dark_is_not_answered_from_an_earlier_frame():
    world = World(lambda now: ROOM if now < 4 else ROOM * 0).run(5)
    world.companion.submit(Request("What is this?", "ask"))
    world.companion.step()
    assert not world.shown[-1].frame.pixels.any()


def test_a_question_that_waits_is_about_the_frame_at_which_it_was_asked():
    def camera(now):
        if now == 2:
            world.companion.submit(Request("What is this?", "ask"))
        return ROOM if now < 3 else CUP

    world = World(camera, thinking=6)
    world.run(7).companion.step()
    assert world.spoken[0] == "Yes."
    assert np.array_equal(world.shown[1].frame.pixels, ROOM)


def test_questions_are_refused_when_empty_endless_frameless_or_too_many():
    world = World(lambda now: ROOM if now < 1 else None).run(2)
    for question, reason in ((" ? ", "is empty"), ("a" * 10**6, "the limit is 300")):
        with pytest.raises(SelfTalkError, match=reason):
            world.companion.submit(Request(question, "ask"))
    waiting = [world.companion.submit(Request("Why?", "ask")) for _ in range(8)]
    with pytest.raises(SelfTalkError, match="waiting already"):
        world.companion.submit(Request("Why?", "ask"))
    assert waiting[0].cancel()
    world.companion.step()
    world.companion.stop(0)
    assert "has stopped" in str(waiting[-1].exception(0))
    with pytest.raises(SelfTalkError, match="no frame has come in the last 8 s"):
        World(lambda now: ROOM if now < 1 else None).run(20).companion.submit(
            Request("Why?", "ask")
        )


def test_it_is_quiet_when_told_to_be_and_speaks_again_when_told_to():
    world = World(lambda now: ROOM, questions=50).run(3)
    world.companion.submit(Request("be quiet"))
    spoken = len(world.spoken)
    assert len(world.run(10).spoken) == spoken < len(world.said) - 1
    world.companion.submit(Request("you can talk again"))
    assert len(world.run(12).spoken) > spoken + 1


def test_it_does_not_muse_while_someone_talks_nor_reply_to_what_was_not_for_it():
    world = World(lambda now: ROOM)
    world.companion.listener = SimpleNamespace(hearing=True)
    world.companion.hear(Heard("a large latte to go, please", "a large latte to go, please", False))
    assert not world.run(10).said and not world.shown and not world.pipeline.store.recent
    world.companion.listener.hearing = False
    assert world.run(5).said


def test_a_model_that_fails_on_a_question_gives_a_refusal():
    world = World(lambda now: ROOM).run(3)
    world.failing = MemoryError("out of memory")
    answer = world.companion.submit(Request("What is this?", "ask"))
    world.companion.step()
    assert isinstance(answer.exception(0), SelfTalkError)
    assert "out of memory" in str(answer.exception(0))


def test_a_muted_robot_gives_no_other_voice_its_words():
    world, uttered = World(lambda now: ROOM, questions=50, speak=False), []
    world.companion.announcer.on_utterance = uttered.append
    assert len(world.run(6).said) == len(uttered) > 0
    world.companion.submit(Request("be quiet"))
    before = len(uttered)
    assert len(world.run(12).said) > len(uttered) == before


@pytest.mark.parametrize("kind", ["tell", "ask", "correct"])
def test_a_cry_for_help_is_answered_at_once_and_aloud_whatever_else_goes_on(kind):
    world = World(lambda now: None)
    store = world.pipeline.store
    store.muted = True
    for _ in range(8):
        world.companion.submit(Request("Hello"))
    turn = world.companion.submit(Request("I can't breathe", kind)).result(0)
    assert (turn.intent, turn.exchange.cause, turn.failure) == ("distress", "distress", "")
    assert world.spoken == [turn.exchange.utterance] and "emergency number" in world.spoken[0]
    assert store.muted and not world.companion.announcer.gate.open
    assert len(store.recent) == 1 and "breathe" not in repr((store.recent, world.said))


def test_a_question_cuts_a_thought_short():
    def think(scene):
        asked.append(world.companion.submit(Request("hello")))
        give_way()
        pytest.fail("it thought on")

    world, asked = World(lambda now: ROOM), []
    world.pipeline.talker.think = think
    world.run(3)
    assert asked[0].result(0).intent == "smalltalk" and not world.warnings


def test_a_fall_does_not_cut_off_the_advice_to_someone_who_cried_for_help():
    world, hushed = World(lambda now: ROOM, speaking=10, chatter="events").run(3), []
    world.companion.submit(Request("I can't get up"))
    world.hush = lambda: hushed.append(world.now)
    world.happens("on_floor")
    assert world.run(1).spoken[-1].endswith("Are you all right?") and not hushed
    world.run(12).happens("appeared")
    world.run(3).happens("on_floor")
    assert world.run(1).busy and hushed, "other talk is cut off"


def test_be_quiet_is_obeyed_in_the_middle_of_a_thought_that_cannot_be_cut_short():
    def camera(now):
        if now == 2:
            asked.append(world.companion.submit(Request("be quiet")))
        return ROOM

    world, asked = World(camera, thinking=6), []
    assert world.run(8).said[0][0] == 2 and asked[0].result(0).intent == "quiet"


def test_a_question_about_a_still_view_is_answered_at_the_time_it_was_asked():
    world = World(lambda now: ROOM, questions=1, linger=False).run(300)
    world.companion.submit(Request("Is it red?", "ask"))
    world.companion.step()
    assert world.shown[-1].time == 300


def test_an_event_waits_a_third_of_the_gap():
    world = World(lambda now: ROOM, min_gap=12).run(2)
    world.happens("gone")
    assert world.run(6).spoken[1:] == ["Where did the cup go? It's gone."]
    assert world.gaps() == [4]


def test_an_event_cuts_short_the_thought_that_it_outdates():
    def think(scene):
        world.pipeline.talker.think = world.think
        world.happens("gone")
        world.tick()
        give_way()
        pytest.fail("it thought on")

    world = World(lambda now: ROOM, min_gap=60)
    world.pipeline.talker.think = think
    assert world.run(5).spoken == ["Where did the cup go? It's gone."] and not world.warnings


def test_no_musing_begins_while_a_change_is_being_examined():
    def update(frame, now):
        world.now += 3  # so that the next remark falls due in the meantime
        world.companion.step()
        spoken.append(len(world.spoken))
        del perception.update
        return perception.update(frame, now)

    world, spoken = World(lambda now: ROOM, thinking=0).run(1), []
    perception = world.pipeline.perception
    perception.update = update
    world.run(0.25)
    assert spoken == [1] and len(world.spoken) == 2
