import pytest

from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.journal.journal import Journal


@pytest.fixture(scope="session")
def meaning():
    return load_parser().embedder


@pytest.fixture
def journal(tmp_path, meaning):
    return Journal(tmp_path / "state" / "journal?#1.sqlite", meaning)
