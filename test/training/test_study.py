import json
import time

import miniature
import pytest
from browsers import chromium
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from selftalk_ros.core.errors import SelfTalkError
from training.rating.forms import Item, Key, read_form
from training.rating.results import read_raters, summary
from training.study import study, write_study


@pytest.fixture
def browser(tmp_path):
    with chromium(tmp_path) as chrome:
        yield chrome


def click(browser, selector):
    element = browser.find_element(By.CSS_SELECTOR, selector)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def test_a_rater_fills_in_the_page_and_the_file_is_imported(
    kit, trained, steered, browser, tmp_path, capsys
):
    out = tmp_path / "study"
    arguments = "export", kit / "test.csv", "--model", trained, "--model", steered, "--out", out
    miniature.invoke(study, *arguments, "--talks=2", "--questions=2")
    key, page = read_form(Key, out / "key.json"), (out / "study.html").read_text()
    assert [item.kind for item in key.items.values()] == ["talk"] * 4 + ["question"] * 6
    assert not any(secret in page for secret in ("people", str(trained), str(steered), ".png"))

    browser.get((out / "study.html").as_uri())
    pictures = browser.find_elements(By.TAG_NAME, "img")
    assert [picture.get_property("naturalWidth") for picture in pictures] == [320] * 10
    chosen = {"1.readability": 5, "1.correctness": 2, "1.human_likeness": 3, "1.feeling": "amused"}
    for name, value in {**chosen, "5.plausible": "yes"}.items():
        click(browser, f'[name="{name}"][value="{value}"]')
    browser.find_element(By.NAME, "1.comment").send_keys('So <b>"cute"</b>')

    def progress_after_a_reload():
        browser.refresh()
        time.sleep(1)  # the page restores its ratings just after it has loaded
        return browser.find_element(By.ID, "progress").text

    assert browser.find_element(By.ID, "progress").text == "2 of 10 done"
    # Chromium stores in the background, and a reload that follows at once may cut that short.
    browser.switch_to.new_window("tab")
    browser.get((out / "study.html").as_uri())
    WebDriverWait(browser, 30, 0.5).until(lambda _: progress_after_a_reload() == "2 of 10 done")
    click(browser, "#save")
    [file] = WebDriverWait(browser, 120, 0.1).until(
        lambda _: [each for each in tmp_path.glob("ratings-*.json") if each.stat().st_size]
    )

    capsys.readouterr()
    miniature.invoke(study, "import", out / "key.json", file)
    printed = " ".join(capsys.readouterr().out.split())
    assert f"| {key.items['1'].source} | 5.00 (n=1) | 2.00 (n=1) | 3.00 (n=1) |" in printed
    assert f"| {key.items['5'].source} | 1 of 1 (100%) |" in printed
    assert 'So <b>"cute"</b>' in printed

    click(browser, "#reset")
    browser.switch_to.alert.accept()
    assert browser.find_element(By.ID, "progress").text == "0 of 10 done"
    with pytest.raises(SelfTalkError, match="holds a study"):
        miniature.invoke(study, *arguments)


def test_talk_stays_text_in_the_page(kit, browser, tmp_path):
    line = '</script><img src=x onerror="document.title=1"> {{ 1 + 1 }}'
    write_study(tmp_path, [Item(kind="talk", source="a", image=kit / "test0.png", lines=[line])])
    browser.get((tmp_path / "study.html").as_uri())
    assert browser.find_element(By.TAG_NAME, "li").text == line
    assert len(browser.find_elements(By.TAG_NAME, "img")) == 1


KEY = Key(study="s", items={"1": Item(kind="talk", source="ours", image="a.png", lines=["Hm?"])})


def rater_file(folder, rater, saved, score, **changes):
    path = folder / f"{rater}{saved}.json"
    ratings = {"1": {"readability": str(score), "feeling": "fond"}}
    file = {"format": 1, "study": "s", "rater": rater, "saved": saved, "ratings": ratings}
    path.write_text(json.dumps(file | changes))
    return path


def test_table_2_has_means_and_deviations_and_counts_a_rater_once(tmp_path):
    given = [("a", 2, 2), ("a", 1, 5), ("b", 1, 3), ("c", 1, 5)]
    raters = read_raters(KEY, [rater_file(tmp_path, *each) for each in given])
    printed = " ".join(summary(KEY, raters).split())
    assert "| ours | 3.33 ± 1.53 (n=3) | none | none |" in printed
    assert "| ours | 3 | 0 | 0 | 0 | 0 |" in printed


@pytest.mark.parametrize(
    ("score", "changes", "message"),
    [
        (6, {}, "ratings 1 readability .* less than or equal to 5"),
        (3, {"study": "other"}, "another study"),
        (3, {"ratings": {"9": {}}}, "another study"),
        (3, {"format": 2}, "not a rater's file: format"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, score, changes, message):
    with pytest.raises(SelfTalkError, match=message):
        read_raters(KEY, [rater_file(tmp_path, "a", 1, score, **changes)])
