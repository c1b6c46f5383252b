"""The page in Chromium, with a robot that can be kept thinking."""

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from block_room import FURNISHED, Robot
from browsers import Visitor, chromium
from fakes import exchange_about, photo, thing
from remembered import tell
from selenium.webdriver import ActionChains, Keys

from selftalk_ros.core.frame import Frame
from selftalk_ros.runtime.watcher import Capture, TimedFrame
from selftalk_ros.talk.request import Request
from selftalk_ros.web import routes

MARKUP = '<img src=x onerror="document.title=1"><b>What</b> is this?'
SMALL = (0.4, 0.3, 0.6, 0.5)
BOUNDS = "return document.querySelector(arguments[0]).getBoundingClientRect()"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def visitor(browser, page):
    visitor = Visitor(browser, page.address)
    visitor.resizes(1100, 790)
    visitor.sees("#status", "Watching")
    yield visitor
    browser.get("about:blank")
    assert not [each for each in browser.get_log("browser") if each["source"] != "network"]


@pytest.fixture
def talker(requests):
    return requests.pipeline.talker


def test_questions_that_wait_all_get_replies_about_their_own_frames(visitor, requests, talker):
    companion = requests.companion
    talker.free.clear()
    visitor.sends("What color is the cup?")
    visitor.sees("#status", "Thinking")
    visitor.sends("What room is this?")
    visitor.waits(lambda: talker.asked and companion._queue.waiting)
    companion.offer(Capture(photo("cat").view, "cat", 2))
    visitor.waits(lambda: companion.frame.source == "cat")
    visitor.sends("What is that?")
    talker.free.set()
    visitor.waits(lambda: len(visitor.texts("#replies > [aria-busy=false]")) == 3)
    replies = visitor.texts("#replies .answer")
    assert [each.split()[-1] for each in replies] == ["cat.", "coffee.", "coffee."]
    visitor.waits(lambda: len(visitor.texts("#talk li")) == 3)
    pictures = visitor.browser.execute_script(
        "return [...document.querySelectorAll('#talk img')].map((image) => image.src)"
    )
    assert pictures[0] != pictures[1] == pictures[2]
    assert visitor.find("#screen").text == ""  # no caption from another picture


def test_a_correction_that_ends_late_leaves_the_next_question_alone(visitor, requests, talker):
    visitor.says("What color is the cup?")
    visitor.sees("#talk .teach")
    talker.free.clear()
    requests.submit(Request("What room is this?", "ask"))
    visitor.find("#talk .teach").click()
    visitor.presses("dark brown", Keys.ENTER, "What is ")
    talker.free.set()
    visitor.sees("#talk li:has(.taught)", "brown")
    visitor.presses("on the table?", Keys.ENTER)
    visitor.sees("#talk .question", "What is on the table?")
    assert [each.value for each in requests.store.lessons()] == ["dark brown"]

    requests.submit(Request("What is that?", "ask")).result(30)
    visitor.opens("lessons")
    visitor.sees("#lessons li", "dark brown")
    visitor.find("#lessons li button").click()
    assert requests.store.lessons()
    visitor.presses(Keys.ENTER)
    visitor.sees("#lessons .empty:not([hidden])")
    assert not requests.store.lessons()
    visitor.waits(lambda: not visitor.texts("#talk .taught, #talk .replaced"))


def test_a_refusal_can_be_sent_again_and_goes_with_its_cause(visitor, requests):
    companion, requests.companion = requests.companion, None
    visitor.sees("#status", "Inactive")
    assert "not active" in visitor.says("What is that?")
    visitor.find(".retry").click()
    assert visitor.sees("#replies .failed .question") == "What is that?"
    requests.companion = companion
    visitor.waits(lambda: not visitor.texts(".failed"), 10)


def test_a_sentence_outlasts_a_cut_in_the_network(visitor):
    def cut(*urls):
        visitor.browser.execute_cdp_cmd("Network.enable", {})
        visitor.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": urls})

    cut("*")
    try:
        assert "cannot be reached" in visitor.says("What is that?")
        visitor.sees("#status", "Reconnecting")
    finally:
        cut()
    visitor.sees("#status", "Watching")
    visitor.says("What color is the cup?")
    assert visitor.texts(".failed .question") == ["What is that?"]
    visitor.find(".failed .retry").click()
    visitor.sees("#talk .question", "What is that?")
    assert not visitor.texts(".failed")


def test_a_refused_correction_can_be_tried_again(visitor, requests):
    visitor.says("What color is the cup?")
    visitor.sees("#talk .teach")
    visitor.find("#talk .teach").click()
    assert "colour" in visitor.says("no, seven").replace("color", "colour")
    assert visitor.texts(".correcting label") == ["Correcting: What color is the cup?"]
    visitor.says("green")
    assert [each.value for each in requests.store.lessons()] == ["green"]
    assert not visitor.texts(".correcting")


def test_a_remark_shows_its_question_once_and_no_vast_rough_box(visitor, requests):
    scene = requests.companion.scene
    rough = [replace(thing(*e), detected=False) for e in (("rug", (0, 0, 1, 0.9)), ("key", SMALL))]
    remark = exchange_about(
        scene, "What is here?", "rug", things=(*rough, thing("bed", (0, 0, 1, 1)))
    )
    requests.store.note(replace(remark, utterance="What's here? A rug."), scene.frame)
    assert visitor.sees("#talk .question") == "What's here?"
    assert visitor.texts("#talk .answer") == ["A rug."]
    assert (
        visitor.texts("#talk .box[data-label=rug]") == [] and len(visitor.texts("#talk .box")) == 2
    )


def test_live_boxes_follow_a_turning_camera(visitor, requests):
    companion = requests.companion
    companion.stop(10)  # so that no frame is examined
    scene, cup = companion.scene, thing("cup", SMALL)
    companion._watcher.scene = replace(scene, things=(cup,))
    requests.store.note(exchange_about(scene, "What?", "cup", things=(cup,)), scene.frame)

    def left():
        script = "return document.querySelector('#screen .box')?.style.left"
        return float((visitor.browser.execute_script(script) or "nan").rstrip("%"))

    visitor.waits(lambda: left() == pytest.approx(40, abs=1))
    turned = Frame(np.roll(photo("coffee"), -128, axis=1))
    companion._watcher.latest = TimedFrame(turned, time.monotonic())
    visitor.waits(lambda: left() == pytest.approx(20, abs=1))


def test_the_focus_is_never_hidden_or_lost(visitor, requests):
    Robot(requests.store.objects, "depth").lap(FURNISHED)
    for subject in ("keys", "hat"):
        tell(requests.store, subject, "in the basket")
    visitor.resizes(360, 400)
    visitor.opens("things")
    visitor.sees("#plan rect")
    visitor.find("#things li:last-child button").send_keys("")
    for _ in visitor.texts("#things li")[1:]:
        ActionChains(visitor.browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(
            Keys.SHIFT
        ).perform()
        row, plan = (
            visitor.browser.execute_script(BOUNDS, s) for s in (":focus", "#things figure")
        )
        assert row["top"] >= plan["bottom"]

    visitor.opens("lessons")
    visitor.sees("#lessons li", "hat")
    visitor.find("#lessons li button").send_keys(Keys.ENTER, Keys.ENTER)
    visitor.sees("#lessons li:only-child:has(:focus)", "keys")
    visitor.presses(Keys.ENTER, Keys.ENTER)
    visitor.sees("nav :focus", "Lessons")


def test_watches_are_listed_cancelled_and_seen_to_fire(visitor, requests, someone_comes, tmp_path):
    for condition in ("the cat is on the table", "someone comes in", "the door is open"):
        visitor.says(f"Tell me when {condition}")
        visitor.sees("#watches li", f"Watching for: {condition}")
    visitor.find("#watches li:last-child button").click()
    visitor.waits(lambda: len(visitor.texts("#watches li")) == len(requests.store.watches) == 2)
    someone_comes()
    visitor.sees("#watches .fired", "It happened: someone comes in")
    visitor.sees("#talk .answer", "someone comes in")
    visitor.screenshot(tmp_path / "phone.png", 360, 740)
    visitor.screenshot(tmp_path / "desktop.png", 1100, 790)
    visitor.find("#watches .fired button").click()
    visitor.browser.refresh()
    assert "on the table" in visitor.sees("#watches li") and not visitor.texts(".fired")


def test_typing_holds_its_musing(visitor, requests, monkeypatch):
    notices = []
    monkeypatch.setattr(requests.companion.announcer, "attend", lambda: notices.append(1))
    visitor.find("#words").send_keys("What")
    assert visitor.waits(lambda: notices) == [1]


def test_on_a_phone_the_newest_exchange_is_on_the_first_screen(visitor, requests, tmp_path):
    for number in range(12):
        requests.submit(Request(f"Are there {number} cups?", "ask")).result(30)
    visitor.sees("#talk li:first-child", "11 cups")
    visitor.screenshot(tmp_path / "phone.png", 360, 640)
    assert visitor.browser.execute_script(BOUNDS, "#talk li")["bottom"] < 640


def test_boxes_lie_on_the_exchanges_own_frame(visitor):
    visitor.says("What is that?")
    visitor.sees("#talk .box")
    visitor.find("#talk .frame").click()
    visitor.waits(lambda: visitor.find("dialog img").get_property("naturalWidth"))
    image, box = (visitor.browser.execute_script(BOUNDS, f"dialog {s}") for s in ("img", ".box"))
    assert box["left"] == pytest.approx(image["left"] + image["width"] / 4, abs=1)
    assert box["top"] == pytest.approx(image["top"] + image["height"] / 2, abs=1)
    assert box["bottom"] == pytest.approx(image["bottom"], abs=1)


def test_a_recollection_leads_to_the_plan_and_ages(visitor, requests, tmp_path):
    Robot(requests.store.objects, "depth").lap(FURNISHED)
    assert "sofa" in visitor.says("Where did you see the backpack?")
    assert visitor.texts("#replies li li time") == ["just now"]
    assert visitor.texts("#replies li li button") == ["Show the backpack"]
    visitor.find("#replies li li button").click()
    assert "on the sofa" in visitor.sees("#things [aria-pressed=true]", "backpack")
    assert visitor.texts("#plan rect.chosen") == ["backpack"]
    assert len(visitor.texts("#plan rect")) == len(FURNISHED) and visitor.texts("#plan .robot")
    visitor.screenshot(tmp_path / "phone.png", 360, 740)
    visitor.screenshot(tmp_path / "desktop.png", 1100, 790)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes, "time", SimpleNamespace(time=lambda: time.time() + 330))
        visitor.sees("#replies li li time", "5 minutes ago")
        visitor.sees("#replies > li > p time", "5 minutes ago")


def test_markup_stays_text(visitor, requests):
    requests.companion.offer(Capture(photo("cat").view, MARKUP, 2))
    visitor.waits(lambda: requests.companion.frame.source == MARKUP)
    assert MARKUP in visitor.says("What is that?")
    visitor.sees("#talk .answer", MARKUP)
    visitor.says(MARKUP)
    assert visitor.texts("#replies .question") == [MARKUP]
    assert (visitor.browser.title, visitor.texts("b, img[onerror]")) == ("selftalk", [])
