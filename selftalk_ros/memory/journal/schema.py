"""The journal's tables. Each format adds to the one before, and leaves what is stored as it is."""

from __future__ import annotations

import sqlite3

from selftalk_ros.memory.map import tables as object_tables

APPLICATION = int.from_bytes(b"SLFT", "big")
VERSION = 2

_FORMAT_1 = (
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY,
        source TEXT, stamp_ns INTEGER, id INTEGER, view INTEGER, follows INTEGER,
        question TEXT, answer TEXT, confidence REAL, certainty TEXT, utterance TEXT,
        time_ns INTEGER, run INTEGER, pose TEXT, corrected INTEGER, replaced INTEGER,
        missing TEXT, instead TEXT, picture TEXT
    )""",
    "CREATE TABLE frames (picture TEXT PRIMARY KEY, jpeg BLOB)",
    "CREATE TABLE things (thing INTEGER PRIMARY KEY, name TEXT UNIQUE, vector BLOB)",
    """CREATE TABLE sightings (
        thing INTEGER, number INTEGER, PRIMARY KEY (thing, number)
    ) WITHOUT ROWID""",
    "CREATE INDEX by_view ON entries (view)",
    "CREATE INDEX by_picture ON entries (picture) WHERE picture IS NOT NULL",
    "CREATE INDEX unexplained ON things (name) WHERE vector IS NULL",
    "CREATE INDEX by_entry ON sightings (number)",
    """CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
        DELETE FROM sightings WHERE number = old.number;
        DELETE FROM frames WHERE picture = old.picture
            AND NOT EXISTS (SELECT 1 FROM entries WHERE picture = old.picture);
    END""",
    """CREATE TRIGGER sighting_gone AFTER DELETE ON sightings BEGIN
        DELETE FROM things WHERE thing = old.thing
            AND NOT EXISTS (SELECT 1 FROM sightings WHERE thing = old.thing);
    END""",
)

FORMAT_2_TABLES = (
    # JSON: an entry's things, cause, origin, query, fact and lesson.
    "CREATE TABLE details (number INTEGER PRIMARY KEY, details TEXT)",
    # What a lesson struck out, to put back if it is deleted: an entry, or its sighting of `name`.
    "CREATE TABLE overruled (lesson INTEGER, number INTEGER, name TEXT)",
    "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT)",
    *object_tables.SCHEMA,
)

_FORMAT_2 = (
    *FORMAT_2_TABLES,
    # Tells a running node that the file is another one: its own has been erased.
    "INSERT INTO state VALUES ('identity', random() >> 12)",
    "CREATE INDEX lessons ON entries (number) WHERE corrected",
    "CREATE INDEX overruled_by ON overruled (lesson)",
    "CREATE INDEX overruled_entry ON overruled (number)",
    """CREATE TRIGGER details_gone AFTER DELETE ON entries BEGIN
        DELETE FROM details WHERE number = old.number;
        DELETE FROM overruled WHERE lesson = old.number OR number = old.number;
    END""",
)


def upgrade(database: sqlite3.Connection, version: int) -> None:
    """Brings a format up to date, inside the caller's transaction. An empty file has version 0."""
    for number, statements in enumerate((_FORMAT_1, _FORMAT_2)[version:], version + 1):
        for statement in statements:
            database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION}")
        database.execute(f"PRAGMA user_version = {number}")
