import pytest

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.presets import read_preset
from selftalk_ros.models.vocabulary import FILE_NAME, read_vocabulary

DEFAULT = read_vocabulary(read_preset("default").data_file(FILE_NAME))


def test_other_names_and_plurals_lead_to_one_label():
    names = ["couch", "Potted_Plant", "TVs", "boxes", "glasses", "wall", "kitchen"]
    expected = ["sofa", "plant", "tv", "box", "glasses", None, None]
    assert list(map(DEFAULT.label_of, names)) == expected
    assert len(set(DEFAULT.names)) == len(DEFAULT.names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_user_adds_nouns_to_the_default(tmp_path, encoding):
    text = "extends: default\r\nmovable:\r\n- Mug\r\n- crème  pot, ramekin,\r\nrooms:\r\n"
    (tmp_path / FILE_NAME).write_bytes(text.encode(encoding))
    vocabulary = read_vocabulary(tmp_path / FILE_NAME)
    assert set(vocabulary.labels) == {*DEFAULT.labels, "mug", "crème pot"}
    assert list(map(vocabulary.label_of, ["mug", "ramekins"])) == ["mug", "crème pot"]
    assert vocabulary.movable("mug") and not vocabulary.movable("sofa")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- cup", "needs a section"),
        ("movable: [", "not valid YAML"),
        ("moveable: [cup]", "no section 'moveable'"),
        ("movable: cup", "each line"),
        ("movable: {cup: mug}", "each line"),
        ("movable:\n- cup: mug", "each line"),
        ("fixed: [door]\nfixed: [lamp]", "twice"),
        ("rooms: [shed]", "at least one thing"),
        ("format: 2", "format 1"),
        ("extends: mine", "can be extended"),
    ],
)
def test_a_bad_vocabulary_names_its_fault(tmp_path, text, cause):
    (tmp_path / FILE_NAME).write_text(text)
    with pytest.raises(ModelError, match=cause):
        read_vocabulary(tmp_path / FILE_NAME)


def test_pasted_text_reads_as_typed_text(tmp_path):
    text = "extends:\xa0Default\nmovable:\n- cre\u0300me\xa0pot\n"
    (tmp_path / FILE_NAME).write_text(text, encoding="utf-8")
    assert set(read_vocabulary(tmp_path / FILE_NAME).labels) == {*DEFAULT.labels, "crème pot"}
