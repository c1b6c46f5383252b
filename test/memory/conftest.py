import pytest

from selftalk_ros.memory.journal.journal import Journal


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "state" / "journal?#1.sqlite")
