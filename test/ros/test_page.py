"""The live page in Chromium, against a running node. Screenshots land in the test's folder."""

import signal
from urllib.parse import urlsplit

import pytest
from browsers import Visitor, chromium
from fakes import photo
from robot import INSTALLED, raw, scene
from selenium.webdriver import Keys
from std_srvs.srv import SetBool


@pytest.fixture
def browser(tmp_path):
    with chromium(tmp_path) as browser:
        yield browser


def test_a_visitor_watches_asks_corrects_and_recalls(browser, start, film, tmp_path):
    # Its own talk is over before the visitor's begins, so the seed alone decides what is said.
    companion = start(INSTALLED, web=True, web_port=0, questions=3, seed=1)
    visitor = Visitor(browser, companion.page, companion.robot.pause)
    visitor.waits(lambda: visitor.texts("#notice") == ["No frames from the camera"], 300)
    camera = film(companion.topic, raw(photo("coffee"), "coffee"), rate=2)
    companion.wait(lambda: len(companion.exchanges) >= 3 or "Dropped" in companion.log, 300)
    assert "Dropped" not in companion.log
    said = companion.exchanges[:3]
    assert any("cup" in each.utterance or "coffee" in each.utterance for each in said), said
    assert len({each.question for each in said}) == len({each.id for each in said}) == 3
    for each in said:
        assert (each.header.stamp.sec, each.header.stamp.nanosec) in camera.stamps
        assert each.view == said[0].view != 0
        assert each.certainty in (each.SURE, each.UNSURE)
        assert 0 <= each.confidence <= 1
        assert each.utterance.startswith(each.question)
        visitor.sees("#talk .question", each.question)

    assert "coffee" in visitor.says("What is in the cup?").lower()
    assert "espresso" in visitor.says("no, that is an espresso").lower()
    visitor.sees("#talk .replaced .answer")
    assert "espresso" in visitor.says("What's in my cup?").lower()
    visitor.says("How many cups are there?")
    visitor.sees("#screen .box[data-label=cup]")
    visitor.screenshot(tmp_path / "phone.png", 360, 740)
    visitor.screenshot(tmp_path / "desktop.png", 1100, 740)
    assert "don't see" in visitor.says("What color is the giraffe?")
    assert "can see it now" in visitor.says("Where did you see my mug?")
    visitor.find("#replies li li button").click()
    visitor.sees("#things [aria-pressed=true]", "cup")
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert all(each["name"].removeprefix("blob:").startswith(companion.page) for each in loaded)
    assert browser.get_log("browser") == []
    companion.ends_cleanly_on(signal.SIGINT)


def test_it_outlasts_a_frozen_node_and_a_restart(browser, start, film, tmp_path):
    settings = {"web": True, "journal": tmp_path / "journal.sqlite"}
    first = start(web_port=0, **settings)
    visitor = Visitor(browser, first.page, first.robot.pause)
    visitor.sees("#notice", "No frames")
    first.call(SetBool, "mute", data=True)
    visitor.sees("#mute", "Unmute")
    visitor.find("#mute").send_keys(Keys.SPACE)
    visitor.sees("#mute", "Mute")
    visitor.presses(Keys.SPACE)
    first.health("speaker", lambda each, _: each.message == "Muted")
    film(first.topic, raw(scene(), "shows-lamp"))
    visitor.sees("#talk .answer", "lamp")

    first.process.send_signal(signal.SIGSTOP)
    assert "cannot be reached" in visitor.says("What is that?")
    visitor.sees("#status", "Reconnecting")
    first.process.kill()
    second = start(web_port=urlsplit(first.page).port, **settings)
    visitor.sees("#notice", "No frames")
    assert visitor.texts(".failed .question") == ["What is that?"]
    visitor.waits(lambda: not visitor.texts("#talk .teach:not([hidden])"))  # their frames are gone
    browser.refresh()
    visitor.sees("#talk .answer", "lamp")
    visitor.sees("#mute", "Unmute")
    film(second.topic, raw(scene(), "shows-vase"))
    visitor.sees("#talk li:first-child .answer", "vase")


def test_it_shows_that_the_models_are_loading(browser, start):
    companion = start(web=True, web_port=0, model="endless")
    Visitor(browser, companion.page, companion.robot.pause).sees("#status", "Loading")
