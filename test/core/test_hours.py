from datetime import time

import pytest

from selftalk_ros.core import hours
from selftalk_ros.core.errors import SettingError
from selftalk_ros.core.settings import Settings


@pytest.mark.parametrize("night", ["22:00-07:00", "22-7", "10pm to 7AM", " 22.00 \u2013 07.00 "])
def test_a_night_reaches_past_midnight(night):
    quiet = [hour for hour in range(24) if hours.include(night, time(hour))]
    assert quiet == [0, 1, 2, 3, 4, 5, 6, 22, 23]


@pytest.mark.parametrize("hours", ["night", "22:00", "25-7", "10-7am"])
def test_what_is_no_stretch_of_a_day_is_refused(hours):
    with pytest.raises(SettingError, match="22:00-07:00"):
        Settings(quiet_hours=hours)
