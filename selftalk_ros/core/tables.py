"""Reads a CSV table as people and spreadsheets save it, and makes cells safe to write."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError

MAX_BYTES = 256 * 2**20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Lines of titles and notes that may stand above the header."""

_FORMULA = r"\s*[=+@-]"
_GUARD = re.compile(rf"^'(?='*{_FORMULA})")


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula. `read_table` undoes it."""
    return f"'{cell}" if re.match(f"'*{_FORMULA}", cell) else cell


def read_text(path: Path) -> str:
    """A text file in any encoding that a Western spreadsheet or editor saves.

    Pasted text has no-break spaces where it shows spaces, so they are read as spaces.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SelfTalkError(f"{path} is larger than {MAX_BYTES >> 20} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise SelfTalkError(f"{path} cannot be read: {error.strerror}.") from error
    try:
        text: str | None = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from bs4.dammit import UnicodeDammit  # slow to import, and every start reads a preset

        text = UnicodeDammit(data, user_encodings=["cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise SelfTalkError(f"{path} is not a text file. Save it as CSV in UTF-8.")
    return text.replace("\xa0", " ")


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells in `columns`, none of which may be empty.

    The header may use any letter case and order, and sit below a title. Other columns, empty
    rows and repeats of the header are passed over.
    """
    text = read_text(path)
    separator, header_line, header = _find_header(path, text, columns)
    for line, cells in _rows(path, text, separator, header_line):
        if not any(cells) or _names(cells) == header:
            continue
        if any(cell for at, cell in enumerate(cells) if at >= len(header)):
            raise SelfTalkError(
                f"{path}, line {line}: {len(cells)} cells under a header of {len(header)}. "
                f"Put quotes around text that contains {separator!r}."
            )
        named = dict(zip(header, cells, strict=False))
        row = {column: named.get(column, "") for column in columns}
        for column, cell in row.items():
            if not cell:
                raise SelfTalkError(f"{path}, line {line}: the column {column!r} is empty.")
        yield line, row


def _find_header(path: Path, text: str, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    for line, content in enumerate(islice(_lines(text), HEADER_WITHIN), start=1):
        for separator in SEPARATORS:
            cells = csv.reader([content[:100_000]], delimiter=separator, skipinitialspace=True)
            header = _names(next(cells, []))
            if set(columns) <= set(header):
                for column in columns:
                    if header.count(column) > 1:
                        raise SelfTalkError(f"{path}, line {line}: two columns are {column!r}.")
                return separator, line, header
    raise SelfTalkError(f"{path} has no header row with the columns {', '.join(columns)}.")


def _rows(path: Path, text: str, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    # Strict, so that a quote left open does not swallow the rest; that also forbids the padding
    # which people type after a closing quote, so it goes first.
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
    lines = (padding.sub('"', line) for line in islice(_lines(text), after, None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = after + 1
    try:
        for cells in reader:
            yield line, [_GUARD.sub("", cell.strip()) for cell in cells]
            line = after + reader.line_num + 1
    except csv.Error as error:
        raise SelfTalkError(f"{path}, line {line}: {error}. Check its quotes.") from error


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
