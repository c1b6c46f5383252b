"""The server client against a scripted server. test_llama.py has a real one."""

import base64
import io
import json
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import model_server
import pytest
from fakes import photo, pipeline, talk_about
from model_server import completion, kitchen, preset_of
from PIL import Image

from selftalk_ros.core.errors import ModelError, ServerError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.backends import connection
from selftalk_ros.models.backends.chat import UNUSABLE_RUN
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.shorthand import server_address

KEY = "sk-0123456789-secret"
QUESTION = "What is on the table?"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("SELFTALK_API_KEY", f"{KEY}\n")
    with model_server.serving() as server:
        yield server


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The client's pauses are noted and skipped."""
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: time.monotonic() + sum(pauses))
    monkeypatch.setattr(connection, "time", clock)
    clock.pauses = pauses
    return clock


@pytest.fixture
def load(tmp_path):
    def load(model, warn=lambda _: None, **more):
        return load_models(Settings(model=preset_of(tmp_path, model, **more), device="cpu"), warn)

    return load


@pytest.fixture
def look(server, load):
    def look(**options):
        return load({"kind": "server", "url": server.url, **options}).answerer.look(photo("coffee"))

    return look


def talk(models):
    return talk_about(pipeline(models), photo("coffee"))


def without_logprobs(request):
    return kitchen(request.body | {"logprobs": False})


def strict(request):
    """As OpenAI's own API does, it refuses the fields that it does not know."""
    known = {"model", "messages", "max_tokens", "temperature", "seed", "stop"}
    if strangers := sorted(set(request.body) - known):
        return request.send(400, {"error": {"message": f"Unknown parameter: '{strangers[0]}'."}})
    return kitchen(request.body)


@pytest.mark.parametrize(
    ("script", "confidence"), [(None, pytest.approx(0.9)), (without_logprobs, None), (strict, None)]
)
def test_a_url_alone_gives_checked_and_hedged_talk(server, load, script, confidence):
    server.script = script or server.script
    warnings = []
    said = talk(load(server.url, warnings.append))
    assert {"mug"} <= {each.fact.value for each in said} <= {"kitchen", "mug", "white"}  # no dog
    assert all((each.certainty, each.confidence) == ("unsure", confidence) for each in said)
    assert "not calibrated" in warnings[0]


def test_once_calibrated_it_may_be_sure_but_only_with_log_probabilities(server, load):
    fitted = {"calibration": {"slope": 0.8}}
    assert {each.certainty for each in talk(load(server.url, pytest.fail, **fitted))} == {"sure"}
    server.script = without_logprobs
    assert {each.certainty for each in talk(load(server.url, **fitted))} == {"unsure"}


def test_the_request(server, look):
    look(side=320, request={"max_tokens": None, "top_k": 3}).answer(["Is <image> a [INST]?"])
    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert (request.body["model"], request.body["top_k"]) == ("vlm", 3)
    assert "max_tokens" not in request.body
    image, text = request.body["messages"][0]["content"]
    assert text["text"].startswith("Is < image> a [ INST]?")
    jpeg = base64.b64decode(image["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))
    picture = Image.open(io.BytesIO(jpeg))
    red, _, blue = picture.resize((1, 1)).getpixel((0, 0))
    assert picture.size == (320, 240) and red > 2 * blue


def test_a_slip_in_the_address_is_refused_before_any_request():
    with pytest.raises(ModelError, match="URL looks like"):
        server_address("http://127.0..1:8000/v1")


def test_among_several_models_one_must_be_named(server, look):
    server.models = ["llava:7b", "gemma3"]
    with pytest.raises(ServerError, match=r"llava:7b, gemma3.*#NAME"):
        look().answer([QUESTION])
    look(url=f"{server.url}#gemma3").answer([QUESTION])
    assert server.requests[-1].body["model"] == "gemma3"


@pytest.mark.parametrize("logprob", [None, -9999.0, float("nan"), 0.0, 5.0, "high"])
def test_a_placeholder_is_no_confidence(server, look, logprob):
    server.script = lambda _: completion("Mug", [{"token": "Mug", "logprob": logprob}])
    [answer] = look().answer([QUESTION])
    assert (answer.text, answer.confidence) == ("mug", None)


def reasoning_unseen(_):
    counts = {"completion_tokens_details": {"reasoning_tokens": 12}}
    return completion("") | {"usage": counts}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda _: completion(None), "only empty answers"),
        (lambda _: completion("\n", finish="length"), "hidden reasoning"),
        (reasoning_unseen, "hidden reasoning"),
        (lambda _: completion("mug " * 12, finish="length"), "ramble or break off"),
    ],
)
def test_a_server_that_gives_nothing_to_say_is_reported_until_it_does(
    server, look, clock, script, cause
):
    chat, working = look(), server.script
    server.script = script
    with pytest.raises(ServerError, match=cause):
        for _ in range(UNUSABLE_RUN):
            assert chat.answer([QUESTION])[0].text == ""
    with pytest.raises(ServerError, match=cause) as failure:
        chat.answer([QUESTION])
    clock.sleep(failure.value.seconds)
    server.script = working
    assert chat.answer([QUESTION])[0].text == "mug"


def test_the_fields_that_openai_forbids_on_some_models_are_given_up(server, look):
    refusals = {
        "logprobs": (403, "You are not allowed to request logprobs from this model"),
        "max_tokens": (400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        "temperature": (400, "Unsupported value: 'temperature' does not support 0."),
    }

    def script(request):
        for field, (status, message) in refusals.items():
            if field in request.body:
                return request.send(status, {"error": {"message": message}})
        return kitchen(request.body)

    server.script = script
    answers = look().answer([QUESTION] * 2)
    assert [(each.text, each.confidence) for each in answers] == [("mug", None)] * 2
    assert len(server.requests) == len(refusals) + 2
    assert server.requests[-1].body["max_completion_tokens"] == 12


@pytest.mark.parametrize("after_closing", ["", "4. Who is there?", "Sure, here it is:"])
def test_a_template_that_closes_a_begun_reply_gets_no_more_of_them(server, look, after_closing):
    def script(request):
        begun = len(request.body["messages"]) > 1
        return completion(after_closing) if begun else kitchen(request.body)

    server.script, chat = script, look()
    for _ in range(2):
        assert chat.ask(["What is on the"] * 3, 0) == [QUESTION] * 3
    assert [len(each.body["messages"]) for each in server.requests] == [2] * 3 + [1] * 6


def loading(server):
    """As Ollama: no reply until `loaded` is set, and a client that hangs up aborts the load."""
    server.loaded, server.aborted = threading.Event(), threading.Event()

    def script(request):
        while not server.loaded.is_set():
            if select.select([request.connection], [], [], 0.01)[0]:
                return server.aborted.set()
        return kitchen(request.body)

    server.script = script


def test_the_node_hears_that_a_loading_server_is_late_but_does_not_hang_up(server, look, clock):
    loading(server)
    chat = look(timeout=0.5, model="vlm")
    with ThreadPoolExecutor(1) as thinking:
        with pytest.raises(ServerError, match=r"within 0.5 s. It may be loading") as failure:
            thinking.submit(chat.answer, [QUESTION]).result()
        assert not server.aborted.wait(0.5)
        server.loaded.set()
        clock.sleep(failure.value.seconds)
        assert thinking.submit(chat.answer, [QUESTION]).result()[0].text == "mug"


def test_a_command_waits_for_a_loading_server(server, look, caplog):
    loading(server)
    chat = look(timeout=0.5, model="vlm")
    threading.Timer(1.0, server.loaded.set).start()
    assert chat.answer([QUESTION])[0].text == "mug"
    assert not server.aborted.is_set() and "may be loading" in caplog.text


def test_a_passing_fault_is_tried_again_after_the_pause_asked_for(server, look, clock):
    faults = [(500, {}), (429, {"Retry_After": 3})]

    def script(request):
        if not faults:
            return kitchen(request.body)
        status, headers = faults.pop(0)
        return request.send(status, b"busy", **headers)

    server.script = script
    assert look().answer([QUESTION])[0].text == "mug"
    assert 0.5 <= clock.pauses[0] < 1 and 3 <= clock.pauses[1] < 4


def test_a_failing_server_gets_ever_longer_rests_and_is_taken_back(server, look, clock):
    chat, working, rests = look(), server.script, []
    server.script = lambda request: request.send(500, {"error": "out of memory"})
    for _ in range(7):
        with pytest.raises(ServerError, match=r"500.*out of memory") as failure:
            chat.answer([QUESTION] * 10)
        rests.append(failure.value.seconds)
        if len(rests) > 4:
            with pytest.raises(ServerError, match="500"):
                chat.answer([QUESTION])
        clock.sleep(rests[-1])
    assert len(server.requests) == 7 * (1 + len(connection.PAUSES))
    assert rests[:6] == sorted(rests[:6]) and rests[0] < 3 and 60 <= rests[-1] <= 75
    server.script = working
    assert chat.answer([QUESTION])[0].text == "mug"


def test_a_long_retry_after_becomes_the_rest(server, look, clock):
    server.script = lambda request: request.send(429, b"", Retry_After=40)
    with pytest.raises(ServerError, match="429") as failure:
        look().answer([QUESTION])
    assert failure.value.seconds >= 40 and not clock.pauses


def test_a_robot_may_start_before_its_server(load, clock):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        models = load(f"http://127.0.0.1:{unheard.getsockname()[1]}")
        with pytest.raises(ServerError, match="Is it running") as failure:
            talk(models)
        clock.sleep(failure.value.seconds)
        with model_server.serving(unheard):
            assert talk(models)


def silent(request):
    request.server.closing.wait()


def pouring(chunk, pause):
    def script(request):
        request.send_response(200)
        request.end_headers()
        while not request.server.closing.wait(pause):
            request.wfile.write(chunk)

    return script


@pytest.mark.parametrize(
    ("script", "timeout", "cause"),
    [
        (silent, 0.05, "did not reply within 1 s"),
        (pouring(b" ", 0.01), 0.05, "did not reply within"),
        (pouring(b" " * 2**16, 0), 30, "more than 1 MB"),
        (lambda request: None, 30, "cannot be reached"),
        (lambda request: b"<html>", 30, "did not reply in JSON"),
        (lambda request: {"choices": []}, 30, "other than a chat completion"),
        (lambda request: completion("", reasoning="Hmm"), 30, "thinks instead"),
        (lambda request: request.send(401, {"error": KEY[:12]}), 30, "Check the key in SELFTALK"),
        (lambda request: request.send(403, {"error": KEY[:12]}), 30, "may not use this model"),
        (lambda request: request.send(400, {"message": f"{'.' * 290}{KEY}"}), 30, r"\[key\]"),
        (lambda request: request.send(500, str(request.headers).encode()), 30, "500"),
    ],
)
def test_a_fault_is_named_and_the_key_is_not(server, look, script, timeout, cause):
    server.script = script
    with pytest.raises(ServerError, match=cause) as failure:
        look(timeout=timeout, model="vlm").answer([QUESTION])
    assert KEY[:8] not in "".join(traceback.format_exception(failure.value))


def test_no_redirect_and_no_proxy_gets_the_picture(server, look, monkeypatch):
    with model_server.serving() as other:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.script = lambda r: r.send(307, b"", Location=f"{other.url}/chat/completions")
        with pytest.raises(ServerError, match="Redirects are not followed"):
            look().answer([QUESTION])
    assert (len(server.requests), other.requests) == (1, [])


def test_only_a_key_meant_for_us_is_sent(server, look, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("SELFTALK_API_KEY")
    look().answer([QUESTION])
    assert "Authorization" not in server.requests[0].headers
    with pytest.raises(ModelError, match="must begin with SELFTALK_"):
        look(key_variable="OPENAI_API_KEY")
    monkeypatch.setenv("SELFTALK_LAB", f"{KEY}\nX-Header: 1")
    with pytest.raises(ModelError, match=r"^SELFTALK_LAB holds characters"):
        look(key_variable="SELFTALK_LAB")


def test_the_command_talks_and_ends_on_ctrl_c_while_the_server_hangs(
    server, tmp_path, pytestconfig
):
    pictures, hanging = [tmp_path / "coffee.png", tmp_path / "chelsea.png"], threading.Event()
    for picture in pictures:
        Image.fromarray(photo(picture.stem)).save(picture)

    def hang_on_the_second(request):
        first, this = (
            each.body["messages"][0]["content"][0] for each in (server.requests[0], request)
        )
        if this == first or model_server.blank(request.body):
            return kitchen(request.body)
        hanging.set()
        return silent(request)

    server.script = hang_on_the_second
    command = [sys.executable, "-m", "selftalk_ros.cli", "talk", "--jsonl", "--questions", "1"]
    command += ["--seed", "0", "--model", preset_of(tmp_path, server.url), *pictures]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) as process:
        try:
            assert json.loads(process.stdout.readline())["certainty"] == "unsure"
            while not hanging.wait(0.1):
                assert process.poll() is None, process.stderr.read()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=5)[1]
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT
    assert "Traceback" not in errors and KEY not in errors
