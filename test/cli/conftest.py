import pytest
from commands import load_size_talker
from PIL import Image
from skimage import data as photographs

from selftalk_ros.runtime import loading


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A folder with cat.jpg (451x300) and coffee.jpg (600x400)."""
    folder = tmp_path_factory.mktemp("photos")
    Image.fromarray(photographs.chelsea()).save(folder / "cat.jpg")
    Image.fromarray(photographs.coffee()).save(folder / "coffee.jpg")
    return folder


@pytest.fixture
def loads(monkeypatch):
    """Stands a SizeTalker in for the models, and lists the settings of each load."""
    loads = []
    monkeypatch.setattr(
        loading,
        "load_pipeline",
        lambda it, store, *_, **__: loads.append(it) or load_size_talker(it, store),
    )
    return loads
