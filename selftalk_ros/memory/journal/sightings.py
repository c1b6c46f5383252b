"""The index from a thing's name to the entries that show it, and what lessons strike out of it."""

from __future__ import annotations

import sqlite3
from dataclasses import replace

from selftalk_ros.language import nouns
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal.rows import COLUMNS, ENTRIES, to_entry
from selftalk_ros.memory.things import sighted, unseen

SIGHTINGS = "sightings JOIN things USING (thing) JOIN entries USING (number)"


def index(database: sqlite3.Connection, number: int, entry: Entry) -> None:
    if entry.corrected:  # its things still have the labels that the person has put right
        entry = replace(entry, exchange=replace(entry.exchange, things=()))
        _overrule(database, number, entry)
    for name in [entry.instead] if entry.instead else sighted(entry.exchange):
        _add(database, number, name)


def restore(database: sqlite3.Connection, lesson: int) -> None:
    """Puts back what the entry with this number struck out, before that is deleted."""
    later = database.execute(
        "SELECT lesson FROM overruled WHERE number = ? AND name IS NULL", [lesson]
    ).fetchone()
    if later:  # it has been replaced itself, and the later lesson stands in for it
        database.execute("UPDATE overruled SET lesson = ? WHERE lesson = ?", [later[0], lesson])
        return
    struck = database.execute("SELECT number, name FROM overruled WHERE lesson = ?", [lesson])
    for number, name in struck.fetchall():
        if name is None:
            database.execute("UPDATE entries SET replaced = 0 WHERE number = ?", [number])
        else:
            _add(database, number, name)
    # Answers that only repeated the lesson are no sightings.
    database.execute(
        "DELETE FROM sightings WHERE number IN (SELECT number FROM entries "
        "WHERE number > :lesson AND NOT corrected AND confidence = 1 "
        "AND answer = (SELECT answer FROM entries WHERE number = :lesson))",
        {"lesson": lesson},
    )


def _add(database: sqlite3.Connection, number: int, name: str) -> None:
    database.execute("INSERT OR IGNORE INTO things (name) VALUES (?)", [name])
    database.execute(
        "INSERT OR IGNORE INTO sightings SELECT thing, ? FROM things WHERE name = ?", [number, name]
    )


def _overrule(database: sqlite3.Connection, lesson: int, entry: Entry) -> None:
    """The earlier answers to its question go, and so does the mistaken thing in the whole view."""
    correction = entry.exchange
    rows = database.execute(
        f"SELECT number, {COLUMNS} FROM {ENTRIES} WHERE NOT replaced AND number < ? "
        f"AND (view = ? AND question = ? OR id IN ({', '.join('?' * len(entry.replaces))}))",
        [lesson, correction.view, correction.question, *entry.replaces],
    ).fetchall()
    mistaken = {nouns.head(entry.missing)}
    struck = []
    for number, *row in rows:
        if not entry.overrules(earlier := to_entry(row)):
            continue
        mistaken.update(map(nouns.head, [earlier.instead, *unseen(earlier.exchange, correction)]))
        database.execute("UPDATE entries SET replaced = 1 WHERE number = ?", [number])
        database.execute("INSERT INTO overruled VALUES (?, ?, NULL)", [lesson, number])
        struck += _sightings(database, "number", number)
    in_view = _sightings(database, "view", correction.view)
    struck += [each for each in in_view if nouns.head(each[0]) in mistaken]
    for name, thing, number in set(struck):
        database.execute("INSERT INTO overruled VALUES (?, ?, ?)", [lesson, number, name])
        database.execute("DELETE FROM sightings WHERE thing = ? AND number = ?", [thing, number])


def _sightings(database: sqlite3.Connection, column: str, value: int) -> list[tuple[str, int, int]]:
    query = f"SELECT name, thing, number FROM {SIGHTINGS} WHERE {column} = ?"
    return database.execute(query, [value]).fetchall()
