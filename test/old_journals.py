"""Small journals as the earlier releases wrote them."""

import json
import sqlite3
from contextlib import closing

from remembered import noise

FORMAT_1 = """
PRAGMA auto_vacuum = FULL;
PRAGMA application_id = 1397507668;
PRAGMA user_version = 1;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY,
    source TEXT, stamp_ns INTEGER, id INTEGER, view INTEGER, follows INTEGER,
    question TEXT, answer TEXT, confidence REAL, certainty TEXT, utterance TEXT,
    time_ns INTEGER, run INTEGER, pose TEXT, corrected INTEGER, replaced INTEGER,
    missing TEXT, instead TEXT, picture TEXT
);
CREATE TABLE frames (picture TEXT PRIMARY KEY, jpeg BLOB);
CREATE TABLE things (thing INTEGER PRIMARY KEY, name TEXT UNIQUE, vector BLOB);
CREATE TABLE sightings (thing INTEGER, number INTEGER, PRIMARY KEY (thing, number)) WITHOUT ROWID;
CREATE INDEX by_view ON entries (view);
CREATE INDEX by_picture ON entries (picture) WHERE picture IS NOT NULL;
CREATE INDEX unexplained ON things (name) WHERE vector IS NULL;
CREATE INDEX by_entry ON sightings (number);
CREATE TRIGGER entry_gone AFTER DELETE ON entries BEGIN
    DELETE FROM sightings WHERE number = old.number;
    DELETE FROM frames WHERE picture = old.picture
        AND NOT EXISTS (SELECT 1 FROM entries WHERE picture = old.picture);
END;
CREATE TRIGGER sighting_gone AFTER DELETE ON sightings BEGIN
    DELETE FROM things WHERE thing = old.thing
        AND NOT EXISTS (SELECT 1 FROM sightings WHERE thing = old.thing);
END;
"""
FORMAT_2 = """
PRAGMA user_version = 2;
CREATE TABLE details (number INTEGER PRIMARY KEY, details TEXT);
CREATE TABLE overruled (lesson INTEGER, number INTEGER, name TEXT);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE objects (id INTEGER PRIMARY KEY, time_ns, pinned, record TEXT, arrays BLOB);
CREATE TABLE events (id INTEGER PRIMARY KEY, time_ns, pinned, record TEXT, arrays BLOB);
CREATE TABLE places (id INTEGER PRIMARY KEY, time_ns, pinned, record TEXT, arrays BLOB);
CREATE INDEX lessons ON entries (number) WHERE corrected;
CREATE TRIGGER details_gone AFTER DELETE ON entries BEGIN
    DELETE FROM details WHERE number = old.number;
END;
INSERT INTO state VALUES ('identity', 5), ('muted', 'true');
"""
THEN = 1_700_000_000 * 10**9


def _add(database, number, view, question, answer, utterance, **more):
    row = {"number": number, "source": "eye", "stamp_ns": 5, "id": 10 + number, "view": view}
    row |= {"follows": 0, "question": question, "answer": answer, "utterance": utterance}
    row |= {"confidence": 0.6, "certainty": "sure", "time_ns": THEN + number, "run": 1}
    row |= {"corrected": 0, "replaced": 0, "missing": "", "instead": "", **more}
    marks = ", ".join(f":{name}" for name in row)
    database.execute(f"INSERT INTO entries ({', '.join(row)}) VALUES ({marks})", row)


def format_1(path):
    """It saw a sofa from two places, and was taught a kettle, a vase and "never mind"."""

    def pose(frame):
        return json.dumps({"frame_id": frame, "position": [1, 2, 0], "orientation": [0, 0, 0, 1]})

    taught = {"corrected": 1, "confidence": 1, "picture": "frame"}
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(FORMAT_1)
        db.execute("INSERT INTO frames VALUES ('frame', ?)", [noise(0)])
        _add(db, 1, 9, "What is this?", "mug", "A mug.", replaced=1, pose=pose("map"))
        _add(db, 2, 9, "What is this?", "kettle", "Oh, a kettle. Thank you.", **taught)
        absent = {"missing": "cup", "instead": "vase", "certainty": "absent", **taught}
        _add(db, 3, 9, "What color is the cup?", "", "Oh, a vase, not a cup.", **absent)
        _add(db, 4, 9, "What is this?", "kettle", "A kettle.", confidence=1)
        _add(db, 5, 20, "What is on the sofa?", "cat", "A cat.", pose=pose("map"))
        _add(db, 6, 21, "What color is the sofa?", "tan", "Tan.", pose=pose("odom"))
        _add(db, 7, 22, "What is in the bowl?", "never mind", "Oh, a never mind.", **taught)
        names = ("kettle", "vase", "sofa", "cat", "never mind")
        db.executemany("INSERT INTO things (name) VALUES (?)", zip(names))
        db.execute("INSERT INTO sightings VALUES (1,2), (1,4), (2,3), (3,5), (4,5), (3,6), (5,7)")
    return path


def format_2(path):
    """A mug went from a table that was named, and it was told where the keys are."""

    def add(number, question, answer, query, lesson=None, **details):
        _add(db, number, 9, question, answer, f"{answer}.", corrected=bool(lesson))
        fact = {"thing": "", "attribute": query["attribute"], "value": answer, "confidence": 1}
        details |= {"fact": {**fact, "certainty": "sure", "source": "person"}}
        details |= {"query": {"text": question, **query}, "cause": "person", "origin": "person"}
        details |= {"lesson": lesson} if lesson else {}
        text = json.dumps(details, separators=(",", ":"))
        db.execute("INSERT INTO details VALUES (?, ?)", [number, text])

    last = {"time_ns": THEN, "run": 1, "source": "eye", "stamp_ns": 5, "view": 9, "space": None}
    table = {"id": 70, "first_ns": THEN, "last": last, "labels": {"table": 1}, "listed": True}
    event = {"id": 71, "kind": "gone", "label": "mug", "last": last, "where": "on Ann's altar"}
    keys = {"attribute": "location", "subject": "keys", "owner": "my", "past": True}
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(FORMAT_1 + FORMAT_2)
        for name, record in (("objects", table), ("events", event)):
            row = [record["id"], THEN, json.dumps(record)]
            db.execute(f"INSERT INTO {name} VALUES (?, ?, 0, ?, x'')", row)
        named = {"kind": "name", "value": "Ann's altar", "subject": "table", "owner": "Ann's"}
        what = {"text": "What is that?", "attribute": "identity", "subject": "it"}
        add(1, "that's poor sick Ann's altar", "Ann's altar", what, named, object_id=70)
        add(2, "where is the mug", "on Ann's altar", {"attribute": "location", "subject": "mug"})
        told = {"kind": "fact", "value": "in my bag", "subject": "keys", "owner": "my"}
        add(3, "remember, dear, my keys are in my bag", "in my bag", keys, told)
        add(4, "where are my keys", "in your bag", keys)
        add(5, "what room is this", "kitchen", {"attribute": "place"})
    return path
