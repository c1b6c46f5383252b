import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from selftalk_ros.core import tables
from selftalk_ros.core.errors import SelfTalkError

ROWS = [
    {"image": "a.jpg", "question": "Is the café open, or shut?"},
    {"image": "b.jpg", "question": 'Does it say "stop"?'},
]
CLEAN = 'image,question\na.jpg,"Is the café open, or shut?"\nb.jpg,"Does it say ""stop""?"\n'
SEMICOLONS = 'image;question\na.jpg;Is the café open, or shut?\nb.jpg;Does it say "stop"?\n'


def read(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(tables.read_table(path, ["image", "question"]))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        "sep=;\n" + SEMICOLONS,
        "Our lab, May\n\n" + CLEAN + ",\n\n",
        CLEAN.replace("image,question", ' Image , "QUESTION" ,notes'),
        CLEAN.replace(',"', ' , "').replace('"\n', '" \n'),
        CLEAN.replace("b.jpg", "image,question\nb.jpg"),
        CLEAN.replace("Is the", "Is\xa0the"),
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(tmp_path, content):
    assert [row for _, row in read(tmp_path, content)] == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_one_odd_character_is_enough_to_tell_the_encoding(tmp_path, encoding):
    [(_, row)] = read(tmp_path, "image,question\na.jpg,€5?\n".encode(encoding))
    assert row["question"] == "€5?"


def test_line_numbers_count_titles_gaps_and_line_breaks_in_cells(tmp_path):
    rows = read(tmp_path, 'title\nimage,question\n\na,"two\nlines"\nb,q\n')
    assert [line for line, _ in rows] == [4, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with the columns image, question"),
        ("image,text\na,b\n", "no header row"),
        ("image,question,Question\n", "line 1: two columns"),
        ("image,question\na,b\nc,\n", "line 3: the column 'question' is empty"),
        ("image,question\na,red, or blue?\n", "line 2: 3 cells under a header of 2"),
        ('image,question\na,"open\nb,c\n', "line 2: .*quotes"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(SelfTalkError, match=message):
        read(tmp_path, content)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(SelfTalkError, match="cannot be read"):
        tables.read_text(tmp_path / "absent.csv")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(SelfTalkError, match="larger than"):
        read(tmp_path, CLEAN)


cells = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=20)
pairs = st.tuples(cells, cells).filter(lambda pair: pair[0].lower() != "image")  # not the header


@example(rows=[("'=a", "-b")], separator=",")
@given(rows=st.lists(pairs, max_size=4), separator=st.sampled_from(",;\t|"))
def test_what_a_csv_writer_saves_in_utf8_comes_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    guarded = (map(tables.as_text, row) for row in rows)
    csv.writer(text, delimiter=separator).writerows([("image", "question"), *guarded])
    found = read(tmp_path_factory.mktemp("table"), text.getvalue())
    assert [tuple(row.values()) for _, row in found] == rows


def test_an_empty_file_is_not_said_to_have_bad_characters(tmp_path, caplog):
    (tmp_path / "empty.csv").touch()
    assert tables.read_text(tmp_path / "empty.csv") == "" and not caplog.records
