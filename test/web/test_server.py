"""The page's server, over real HTTP on this machine."""

import http.client
import json
import socket
import threading
from contextlib import closing
from urllib.parse import urlsplit

from selftalk_ros.talk.request import Request
from selftalk_ros.web import routes
from selftalk_ros.web.server import Page

PATHS = ("/", "/page.js", "/state", "/camera.jpg", "/frames/0.jpg", "/things", "/lessons")


def fetch(page, path, body=None, **headers):
    if body is not None:
        headers.setdefault("Content-Type", "application/json")
        body = body if isinstance(body, bytes) else json.dumps(body)
    with closing(http.client.HTTPConnection("127.0.0.1", urlsplit(page.address).port)) as link:
        link.request("GET" if body is None else "POST", path, body, headers)
        response = link.getresponse()
        response.body = response.read()
    return response


def test_on_loopback_it_refuses_foreign_hosts_and_origins(page, requests):
    assert page.link.startswith("http://127.0.0.1:")
    for host in ("localhost:9", "LOCALHOST", "[::1]:80"):
        assert fetch(page, "/", Host=host, Origin=f"http://{host}").status == 200
    foreign = [
        {"Host": each} for each in ("evil.test", "localhost.evil.test", "127.0.0.1.test", "")
    ]
    foreign += [{"Origin": each} for each in ("http://evil.test", "null", "http://127.0.0.1:1")]
    for headers in foreign:
        assert {fetch(page, path, **headers).status for path in PATHS} == {403}
        assert fetch(page, "/mute", {"muted": True}, **headers).status == 403
    assert fetch(page, "/mute", {"muted": True}, **{"Content-Type": "text/plain"}).status == 415
    assert not requests.muted
    picture = fetch(page, "/camera.jpg")
    assert picture.getheader("Cross-Origin-Resource-Policy") == "same-origin"
    assert "default-src 'none'" in fetch(page, "/").getheader("Content-Security-Policy")


def test_any_other_address_needs_the_token_which_outlasts_a_restart(
    requests, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with closing(Page(requests, "0.0.0.0", 0)) as page:
        for headers in ({}, {"Cookie": "selftalk_token="}, {"Host": "localhost"}):
            assert {fetch(page, path, **headers).status for path in PATHS} == {401}
        assert fetch(page, "/mute", {"muted": True}).status == 401
        assert fetch(page, "/?token=%C3%A9").status == 401
        welcome = fetch(page, f"/?{urlsplit(page.link).query}")
        assert (welcome.status, welcome.getheader("Location")) == (303, "./")
        assert "HttpOnly" in welcome.getheader("Set-Cookie")
    cookie = welcome.getheader("Set-Cookie").partition(";")[0]
    assert (tmp_path / "selftalk/web-token").stat().st_mode & 0o777 == 0o600
    with closing(Page(requests, "0.0.0.0", urlsplit(page.address).port)) as page:
        assert fetch(page, "/state", Cookie=cookie, Host="robot.test").status == 200
        assert fetch(page, "/state", Cookie=cookie, Origin="http://evil.test").status == 403


def test_bad_requests_get_the_reason(page):
    for path, body, status, reason in [
        ("/ask", {"question": " "}, 400, "is empty"),
        ("/ask", {"question": "a" * 301}, 400, "the limit is 300"),
        ("/ask", {"question": "a" * 20_000}, 413, "16384"),
        ("/ask", b"\xff[", 400, "'question' as str"),
        ("/ask", [], 400, "'question' as str"),
        ("/correct", {"id": -(10**30), "text": "pot"}, 400, "not among the latest"),
        ("/tell", {"text": "?"}, 400, "is empty"),
        ("/forget", {"id": 7}, 400, "no lesson 7"),
        ("/missing.js", None, 404, ""),
    ]:
        response = fetch(page, path, body)
        assert (response.status, reason in response.body.decode()) == (status, True)


def test_a_browser_that_never_reads_holds_up_nobody(page):
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stuck.connect(("127.0.0.1", urlsplit(page.address).port))
        stuck.sendall(b"GET /camera.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n" * 300)
        reply = json.loads(fetch(page, "/ask", {"question": "What is this?"}).body)
        state = json.loads(fetch(page, "/state").body)
        [asked] = [each for each in state["exchanges"] if each["id"] == reply["exchange"]["id"]]
        assert fetch(page, f"/frames/{asked['picture']}.jpg").body.startswith(b"\xff\xd8")
        page.close()
        assert "page" not in {thread.name for thread in threading.enumerate()}


def test_a_request_that_waits_too_long_is_withdrawn(page, requests, monkeypatch):
    talker = requests.pipeline.talker
    talker.free.clear()
    first = requests.submit(Request("What is this?", "ask"))
    with monkeypatch.context() as patch:
        patch.setattr(routes, "PATIENCE_SECONDS", 0.2)
        assert fetch(page, "/ask", {"question": "What color is it?"}).status == 504
    talker.free.set()
    first.result(30)
    assert fetch(page, "/ask", {"question": "What room is this?"}).status == 200
    assert talker.asked == ["What is this?", "What room is this?"]


def test_the_state_leaves_out_exchanges_that_the_page_has(page):
    fetch(page, "/tell", {"text": "What is this?"})
    state = json.loads(fetch(page, "/state").body)
    assert len(state["exchanges"]) == 1
    for key in ("latest", "revision"):
        assert "exchanges" not in json.loads(fetch(page, f"/state?{key}={state[key]}").body)


def test_a_port_in_use_is_a_fault_that_names_the_setting(page, requests):
    assert "web_port" in Page(requests, "127.0.0.1", urlsplit(page.address).port).fault
