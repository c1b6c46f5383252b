from datetime import datetime

import pytest

from selftalk_ros.language import periods

NOW = datetime(2030, 5, 8, 15, 0)  # a Wednesday


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("What did you see today?", "05-08 00:00", "05-08 15:00"),
        ("Who came Yesterday evening?", "05-07 17:00", "05-08 00:00"),
        ("anything new last night", "05-07 20:00", "05-08 06:00"),
        ("was it there this morning", "05-08 04:00", "05-08 12:00"),
        ("what changed since this morning", "05-08 04:00", "05-08 15:00"),
        ("did anyone come on Monday", "05-06 00:00", "05-07 00:00"),
        ("and last Wednesday", "05-01 00:00", "05-02 00:00"),
        ("what did you see last week", "04-29 00:00", "05-06 00:00"),
        ("what did you see in the last week", "05-01 15:00", "05-08 15:00"),
        ("in the past twenty minutes", "05-08 14:40", "05-08 15:00"),
        ("who was here half an hour ago", "05-08 14:15", "05-08 14:45"),
        ("what changed in the last thirty minutes", "05-08 14:30", "05-08 15:00"),
        ("over the past twenty five minutes", "05-08 14:35", "05-08 15:00"),
        ("the last Forty-five mins", "05-08 14:15", "05-08 15:00"),
        ("in the last 1.5 hours", "05-08 13:30", "05-08 15:00"),
        ("in the last hour and a half", "05-08 13:30", "05-08 15:00"),
        ("in the last two and a half hours", "05-08 12:30", "05-08 15:00"),
        ("in the last half hour", "05-08 14:30", "05-08 15:00"),
        ("in the last three quarters of an hour", "05-08 14:15", "05-08 15:00"),
        ("in the last hour and twenty minutes", "05-08 13:40", "05-08 15:00"),
        ("in the last hundred and twenty seconds", "05-08 14:58", "05-08 15:00"),
        ("in the last few days", "05-05 15:00", "05-08 15:00"),
        ("who came ninety minutes ago", "05-08 12:45", "05-08 14:15"),
        ("a couple of hours ago", "05-08 12:00", "05-08 14:00"),
    ],
)
def test_a_period_has_a_start_and_an_end(question, start, end):
    limits = periods.limits(periods.find(question), NOW)
    assert [each.strftime("%m-%d %H:%M") for each in limits] == [start, end]


def test_tonight_reaches_past_midnight():
    assert periods.limits("tonight", datetime(2030, 5, 8, 1))[0] == datetime(2030, 5, 7, 20)


@pytest.mark.parametrize("text", ["where is today's paper", "the last cup", "my night stand"])
def test_other_words_name_no_period(text):
    assert periods.find(text) == ""


def test_no_count_is_too_large():
    assert periods.limits(f"{'9' * 400} weeks ago", NOW)[0].year < 1900
