import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Humble always checks the types of a message's fields
os.environ["GZ_IP"] = "127.0.0.1"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the heavy tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="heavy: run scripts/test --full"))


@pytest.fixture(scope="session", autouse=True)
def own_journals(tmp_path_factory):
    """No test touches the user's journals."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def data():
    """The folder of outside data: daquar/, coco/, footage/ and bags/."""
    if not os.environ.get("SELFTALK_DATA"):
        pytest.skip("SELFTALK_DATA is not set")
    return Path(os.environ["SELFTALK_DATA"]).resolve()


@pytest.fixture(scope="session")
def default_models():
    """The real default models, loaded once."""
    from selftalk_ros.core.settings import Settings
    from selftalk_ros.models.loading import load_models

    return load_models(Settings(device="cpu"), pytest.fail)
