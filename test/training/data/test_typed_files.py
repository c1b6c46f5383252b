"""Labels, sentences and boxes, as editors and spreadsheets save them."""

import pytest
from PIL import Image

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.models.vocabulary import default_vocabulary
from training.asker.labels import read_labels
from training.perception.pictures import read_set
from training.understanding import measuring, natural

ENCODINGS = pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])


@ENCODINGS
def test_the_askers_labels(tmp_path, encoding):
    text = '{"image": "a.png", "talk": [[" What’s\xa0this? ", "A café."]]}\r\n'
    (file := tmp_path / "labels.jsonl").write_bytes(text.encode(encoding))
    assert [each.talk for each in read_labels([file])] == [[("What's this?", "A café.", "")]]


@ENCODINGS
def test_sentences_from_a_spreadsheet(tmp_path, encoding):
    text = '"quiet"\t"I said ""hush"", chérie"\tchecked\r\n\t\r\nQuiet \t"Hush" I said\r\n'
    (file := tmp_path / "new.tsv").write_bytes(text.encode(encoding))
    expected = [("quiet", 'I said "hush", chérie'), ("quiet", '"Hush" I said')]
    assert [(each.act, each.text) for each in natural.read_sentences([file])] == expected
    assert list(measuring.acts(file)) == expected


def test_a_class_may_have_two_words_and_a_bad_box_is_named(tmp_path):
    for folder in ("images", "boxes"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (100, 50)).save(tmp_path / "images/a.png")
    (file := tmp_path / "boxes/a.txt").write_text("wine glass 0 5 50 25 difficult\n", "utf-8-sig")
    [picture] = read_set(tmp_path, default_vocabulary()).pictures
    assert picture.boxes == {"wine glass": [(0, 0.1, 0.5, 0.5)]}
    file.write_text("\ncup 1 2 3\n")
    with pytest.raises(SelfTalkError, match=r"a\.txt, line 2"):
        read_set(tmp_path, default_vocabulary())
