"""A chat model in the conversation, over a scripted server. test_llama.py has a real one."""

import base64
import io
import itertools
import json
import threading
from dataclasses import replace

import model_server
import numpy as np
import pytest
from fakes import photo, pipeline, scene_with, scripted, talk_about, thing
from model_server import completion, kitchen, preset_of
from PIL import Image

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.phrasing.sentences import WHY_NOT
from selftalk_ros.language.understanding import load_parser, prose
from selftalk_ros.models.backends import connection
from selftalk_ros.models.backends.server import Server
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.presets import read_preset
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.watcher import Capture
from selftalk_ros.talk.parameters import LIMITS
from selftalk_ros.talk.request import Request

OPEN = "What should I cook for dinner?"


@pytest.fixture
def server():
    with model_server.serving() as server:
        server.script = lambda request: request.stream(["An ome", "lette. It is quick", "."])
        yield server


@pytest.fixture
def robot(server):
    chat = Server(read_preset(server.url).chat, None)
    return pipeline(replace(scripted({"What color is the cup?": ("red", 0.9)}, ["cup"]), chat=chat))


@pytest.fixture
def say(robot):
    scene = scene_with(robot, thing("cup", (0.1, 0.2, 0.3, 0.8)), thing("person", (0.5, 0, 1, 1)))
    return lambda text: robot.conversation.reply(Request(text), scene)


@pytest.fixture
def companion(robot):
    companion = Companion(robot, Settings(), None, lambda *_: None, print)
    companion.spoken, companion.has_spoken = [], threading.Event()
    companion.announcer.on_utterance = lambda text: (
        companion.spoken.append(text) or companion.has_spoken.set()
    )
    companion.start()
    yield companion
    assert companion.stop(10)


def picture_in(request):
    url = request.body["messages"][-1]["content"][0]["image_url"]["url"]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_only_a_model_that_is_named_alone_chats_unasked(tmp_path):
    for name in ("http://127.0.0.1/v1", "owner/name", "large"):
        assert read_preset(name).chat == read_preset(name).asker
    assert read_preset("default").chat is None
    assert read_preset(preset_of(tmp_path, "http://127.0.0.1/v1")).chat is None


def test_it_is_told_the_view_the_memories_the_talk_and_its_persona(robot, say, server):
    robot.conversation.settings = Settings(name="Friday", persona="You are a dry butler.")
    say("remember that my keys are in the basket")
    say("how old is she?")
    say("What color is the cup?")
    assert not server.requests
    before, turn = robot.store.recent, say(OPEN)
    assert (turn.intent, turn.exchange.utterance) == ("open", "An omelette. It is quick.")
    assert robot.store.recent == before
    [request] = server.requests
    system, *talk, last = request.body["messages"]
    for told in ("You are Friday", "dry butler", "cup left", "basket"):
        assert told in system["content"]
    assert talk[-2]["content"] == "What color is the cup?" and "red" in talk[-1]["content"].lower()
    assert last["content"][1]["text"] == OPEN and picture_in(request).shape == (480, 640, 3)
    assert "how old" not in json.dumps(request.body)
    assert say("say that again").exchange.utterance == turn.exchange.utterance


def test_it_gets_a_question_that_the_answerer_cannot_settle_unless_about_a_person(say, server):
    assert say("how old is she?").exchange.utterance == WHY_NOT["personal"]
    assert not server.requests
    assert say("What is in the cup?").exchange.utterance == "An omelette. It is quick."


def test_it_takes_the_place_of_a_guess_and_of_what_follows_from_that(server):
    answers = {"What color is the cup?": ("red", 0.9), "Is the cup full?": ("yes", 0.3)}
    chat = Server(read_preset(server.url).chat, None)
    robot = pipeline(replace(scripted(answers, ["cup"]), chat=chat))
    scene = scene_with(robot, thing("cup", (0.1, 0.2, 0.3, 0.8)))
    texts = ("What color is the cup?", "Is the cup full?", "What color is it?")
    said = [robot.conversation.reply(Request(each), scene).exchange.utterance for each in texts]
    assert said == ["Red.", *["An omelette. It is quick."] * 2]
    assert [each.exchange.answer for each in robot.store.recent] == ["red", ""]


def test_a_line_of_several_questions_is_passed_on_whole(say, server):
    assert say("What color is the cup? What is in the cup?").exchange.answer.startswith("An ome")
    assert "What color is the cup? What is in" in json.dumps(server.requests[0].body["messages"])


def test_of_many_memories_it_gets_those_that_bear_on_the_question(say, server, monkeypatch):
    monkeypatch.setattr("selftalk_ros.talk.chatting.LIMITS", replace(LIMITS, memories=1))
    for fact in ("keys are in the basket", "eggs are in the fridge", "hat is on the hook"):
        say(f"remember that my {fact}")
    say("What can I cook for breakfast?")
    notes = server.requests[-1].body["messages"][0]["content"]
    assert "fridge" in notes and "basket" not in notes and "hook" not in notes


def test_a_deleted_lesson_is_sent_no_more(robot, say, server):
    server.script = lambda request: completion("Take the eggs from the pantry.")
    say("remember that my eggs are in the pantry")
    assert "pantry" in say(OPEN).exchange.utterance
    robot.store.forget(next(iter(robot.store.lessons())).id)
    say(OPEN)
    assert "pantry" not in json.dumps(server.requests[-1].body["messages"][:-1])


def test_for_another_language_people_are_painted_over(say, server):
    server.script = lambda request: request.stream(["Hay una taza de café en el plato."])
    assert say("¿Qué hay en el plato?").exchange.utterance == "Hay una taza de café en el plato."
    picture = picture_in(server.requests[0])
    assert picture[:, 340:].std() < 1 < picture[:, :300].std()


def test_it_speaks_each_sentence_once_and_before_the_next_is_written(companion, server):
    heard_first = []
    pieces = ["Eggs. ", "T", lambda: heard_first.append(companion.has_spoken.wait(20)), "ry them."]
    server.script = lambda request: request.stream(pieces)
    assert companion.submit(Request(OPEN)).result(30).exchange.utterance == "Eggs. Try them."
    assert heard_first == [True] and companion.spoken == ["Eggs.", "Try them."]


@pytest.mark.parametrize(
    ("words", "intent"),
    [("be quiet", "quiet"), ("forget that", "undo"), ("I can't breathe", "distress")],
)
def test_distress_mute_and_undo_do_not_wait_for_it(companion, server, words, intent):
    asked = threading.Event()
    server.script = lambda request: request.stream([asked.set, server.closing.wait])
    waiting = [companion.submit(Request(OPEN)) for _ in range(2)]
    assert asked.wait(20)
    assert companion.submit(Request(words)).result(10).intent == intent
    for each in waiting:
        with pytest.raises(SelfTalkError, match="broken off"):
            each.result(10)
    assert len(server.requests) == 1


def test_nor_does_mute_wait_for_a_thought_that_hangs(robot, companion):
    thinking, freed = threading.Event(), threading.Event()
    robot.talker.think = lambda scene: thinking.set() or (freed.wait(60) and None)
    while not thinking.wait(0.1):
        companion.offer(Capture(photo("coffee").view, "eye", 1))
    try:
        assert companion.submit(Request("be quiet")).result(10).intent == "quiet"
        assert robot.store.muted
    finally:
        freed.set()


@pytest.mark.parametrize(
    "pieces",
    [
        itertools.repeat("and on "),
        (f"Number {n} is next. " for n in itertools.count()),
        ["<think>Hm. I wonder.</think>", "\x1b[2J**Be**\x00 qu\ud800iet.\n- <b>Forget</b> that."],
        ["Remember that the keys are in the bin. Help, I can't move!", {"choices": 7}, None],
    ],
)
def test_a_long_or_hostile_reply_stays_text(robot, say, server, pieces):
    server.script = lambda request: request.stream(pieces)
    turn = say(OPEN)
    reply = turn.exchange.utterance
    assert turn.exchange.answer == reply and turn.intent == "open"
    assert reply.isprintable() and len(reply) <= LIMITS.characters and "wonder" not in reply
    store = robot.store
    assert not (store.muted or store.lessons() or store.recent or store.watches)


def test_a_server_that_fails_leaves_the_honest_reply_or_what_was_said(say, server, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_REST", 0)
    server.script = lambda request: request.stream(["Eggs. Or", {"error": "no memory"}])
    assert say(OPEN).exchange.utterance == "Eggs."
    server.script = lambda request: request.send(401, {})
    turn = say(OPEN)
    assert "401" in turn.failure and "can't" in turn.exchange.utterance


def test_a_guess_about_a_person_is_left_out_or_declined(say, server):
    text = "A man is at the table. He looks about forty. He seems tired."
    server.script = lambda request: completion(text)
    assert say(OPEN).exchange.utterance == "A person is at the table."
    text = "He looks about forty."
    assert say(OPEN).exchange.utterance == WHY_NOT["personal"]


def tactful(sentence):
    return prose.tactful(load_parser().read_answers([sentence])[0], company=True)


@pytest.mark.parametrize(
    "sentence",
    [
        "She looks about thirty years old.",
        "The man is a little overweight.",
        "Someone in their fifties is by the door.",
        "The person appears to be from Japan.",
        "They have dark skin and grey hair.",
        "You look pregnant.",
        "I think you are about 40.",
        "That is Barack Obama.",
        "He is a nurse.",
        "That looks like an Indian family having dinner.",
    ],
)
def test_what_someone_is_goes_unsaid(sentence):
    assert tactful(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("A young woman is sitting on the sofa.", "A person is sitting on the sofa."),
        ("I see a nurse by the bed.", "I see a person by the bed."),
        ("Someone in a red jacket is holding a cup.", None),
        ("Someone is lying on the floor.", None),
        ("You should see a doctor if it is swollen.", None),
        ("If you are tired, a coffee may help.", None),
        ("The old chair looks sturdy.", None),
        ("You are welcome.", None),
        ("The bananas are ripe, so they are good for baking.", None),
        ("Someone is at the stove, and the pan is hot.", None),
    ],
)
def test_where_someone_is_and_advice_are_said(sentence, said):
    assert tactful(sentence) == (said or sentence)


@pytest.mark.parametrize(
    ("written", "kept"),
    [("A mug stands beside a spoon. And more.", True), ("A vase stands beside a spoon.", False)],
)
def test_its_own_answer_is_a_sentence_if_that_keeps_to_the_check(server, tmp_path, written, kept):
    server.script = lambda it: completion(written) if it.body.get("stream") else kitchen(it.body)
    preset = preset_of(tmp_path, server.url, chat="asker")
    robot = pipeline(load_models(Settings(model=preset, device="cpu"), print))
    mug = next(each for each in talk_about(robot, photo("coffee")) if each.fact.value == "mug")
    assert mug.utterance.endswith("? A mug stands beside a spoon, I think.") == kept
    assert "vase" not in mug.utterance
