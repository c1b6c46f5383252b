import shutil

import pytest
from commands import invoke, records, run
from model_server import kitchen, serving

from selftalk_ros.models.backends import connection


@pytest.fixture
def table(photos, tmp_path):
    shutil.copytree(photos, tmp_path / "photos")

    def write(*rows):
        path = tmp_path / "questions.csv"
        path.write_text("\n".join(["image,question", *rows]))
        return path

    return write


def test_one_question_needs_no_quotes(photos, loads):
    result = invoke("ask", photos / "cat.jpg", "How", "big?", "--rotate=270")
    assert result.stdout == "How big? 300x451.\n"


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["cat.jpg"],
        ["cat.jpg", " "],
        ["cat.jpg", "?"],
        ["cat.jpg", "Why? " * 100],
        ["cat.jpg", "Why?", "--batch=a.csv"],
        ["gone.jpg", "Why?"],
    ],
)
def test_bad_arguments_are_refused_before_the_models_load(photos, loads, monkeypatch, arguments):
    monkeypatch.chdir(photos)
    result = invoke("ask", *arguments)
    assert result.exit_code and "Error:" in result.stderr and not loads


def test_a_table_is_answered_in_order_with_one_view_for_a_run_of_rows(table, photos, loads):
    rows = ["photos/cat.jpg,A?", "photos\\cat.jpg,B?", f"{photos}/coffee.jpg,C?"]
    said = records(invoke("ask", "--batch", table(*rows), "--jsonl").stdout)
    assert [each["utterance"] for each in said] == ["A? 451x300.", "B? 451x300.", "C? 600x400."]
    assert said[0]["view"] == said[1]["view"] != said[2]["view"]


def test_missing_images_are_all_named_before_the_models_load(table, loads):
    result = invoke("ask", "--batch", table("a.jpg,A?", "photos/cat.jpg,B?", "", "c.jpg,C?"))
    assert result.exit_code == 1 and not loads
    assert [f"line {n}:" in result.stderr for n in (2, 3, 5)] == [True, False, True]


def test_a_bad_row_costs_only_itself(table, loads):
    rows = ["questions.csv,A?", f"photos/cat.jpg,{'x' * 400}", "photos/cat.jpg,C?"]
    result = invoke("ask", "--batch", table(*rows), "--jsonl")
    assert [each["question"] for each in records(result.stdout)] == ["C?"]
    assert "line 2:" in result.stderr and "line 3:" in result.stderr
    assert result.exit_code == 1 and "2 of the 3 rows" in result.stderr


@pytest.mark.parametrize(
    ("rows", "answered", "words"),
    [("x.x.x.x.", 4, "4 of the 8 rows"), (".xxxx.", 1, "left after line 6")],
)
def test_a_servers_rest_is_waited_for_until_it_keeps_failing(
    table, monkeypatch, rows, answered, words
):
    def script(request):
        refused = "What is this?" in str(request.body)
        return request.send(400, {}) if refused else kitchen(request.body)

    monkeypatch.setattr(connection, "FIRST_REST", 0.1)
    questions = {"x": "What is this?", ".": "What is on the table?"}
    file = table(*(f"photos/coffee.jpg,{questions[row]}" for row in rows))
    with serving() as server:
        server.script = script
        result = invoke("ask", "--batch", file, "--jsonl", "--model", server.url)
    assert ["cup" in each["answer"] for each in records(result.stdout)] == [True] * answered
    assert result.exit_code == 1 and words in result.stderr


def test_the_default_models_answer(table):
    done = run("ask", "--batch", table("photos/cat.jpg,What animal is this?"), "--jsonl")
    assert done.returncode == 0, done.stderr
    [said] = records(done.stdout)
    assert "cat" in said["answer"] and 0.5 < said["confidence"] <= 1
