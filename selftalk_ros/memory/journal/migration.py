"""Brings a journal of format 1 or 2 to the present format. No other code knows those formats.

Format 1 has the words of each exchange in `entries`, and in `sightings` and `things` the nouns that
it showed. Format 2 adds `details`, with the meaning of the exchanges written since, and the map.
The result depends only on the file, so a migrated copy has the ids that the file will get.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.exchange import MESSAGE_FIELDS
from selftalk_ros.core.query import IT, Fact, Lesson, Query
from selftalk_ros.core.scene import PERSON
from selftalk_ros.language import nouns, owners
from selftalk_ros.language.phrasing import recollections
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory import mentions
from selftalk_ros.memory.entries import Entry, JournalError
from selftalk_ros.memory.inference import name_in
from selftalk_ros.memory.journal import schema
from selftalk_ros.memory.map import tables as map_tables
from selftalk_ros.memory.map.records import ANY_MAP, MappedThing, encode
from selftalk_ros.memory.parameters import PARAMETERS
from selftalk_ros.perception.tracks import Space

_BEFORE = (
    "DROP TRIGGER entry_gone",
    "DROP TRIGGER IF EXISTS details_gone",
    "DROP INDEX IF EXISTS lessons",
    "ALTER TABLE entries RENAME TO old",
    "CREATE TABLE IF NOT EXISTS details (number INTEGER PRIMARY KEY, details TEXT)",
    "CREATE TABLE IF NOT EXISTS overruled (lesson INTEGER, number INTEGER, name TEXT)",
)
_LATEST_SIGHTINGS = """SELECT number, json_group_array(name) FROM (
    SELECT number, name, dense_rank() OVER (PARTITION BY thing ORDER BY view DESC) AS rank
    FROM sightings JOIN things USING (thing) JOIN old USING (number)
) WHERE rank <= ? GROUP BY number"""
_REPLACED = """SELECT id FROM old WHERE replaced AND number < :number AND (
    view = :view AND question = :question AND number NOT IN (SELECT number FROM overruled)
    OR number IN (SELECT number FROM overruled WHERE lesson = :number AND name IS NULL))"""
_STRUCK = "SELECT name FROM overruled WHERE lesson = :number AND name IS NOT NULL"
_MAP_NAMES = """SELECT DISTINCT json_extract(record, '$.last.run'),
    json_extract(record, '$.last.space.frame_id'), json_extract(record, '$.last.space.map_name')
    FROM objects WHERE json_valid(record)"""


def migrate(database: sqlite3.Connection) -> None:
    """Inside the caller's transaction, so that a killed process leaves one format or the other."""
    for statement in _BEFORE:
        database.execute(statement)
    schema.create(database, identity=0)
    try:
        _convert_events(database, _convert_entries(database))
    except ModelError as error:
        raise JournalError(f"An earlier release's journal needs the parser. {error}") from error
    except (ValueError, TypeError, KeyError) as error:
        raise JournalError("One of the journal's exchanges is damaged.") from error
    for table in ("old", "details", "overruled", "sightings", "things"):
        database.execute(f"DROP TABLE {table}")


def _convert_entries(database: sqlite3.Connection) -> Sequence[Lesson]:
    sighted = dict(database.execute(_LATEST_SIGHTINGS, [PARAMETERS.mentions]))
    maps = {(run, frame): name for run, frame, name in database.execute(_MAP_NAMES) if name}
    lessons: dict[Lesson, tuple[int, ...]] = {}  # with those that each rests on
    things: dict[int, MappedThing] = {}
    listed: dict[str, int] = {}
    rows = database.execute("SELECT * FROM old LEFT JOIN details USING (number) ORDER BY number")
    for values in rows:
        row = dict(zip((column[0] for column in rows.description), values, strict=True))
        entry, named = _entry(row), json.loads(sighted.get(row["number"], "[]"))
        meant = _understood(entry) if named or row["corrected"] else entry
        used = [each for each in lessons if _quotes(entry, each)]
        if row["corrected"]:
            entry = meant = _with_lesson(database, meant, row)
            assert entry.lesson
            used = [*(e for e in used if e.id not in entry.lesson.replaces), entry.lesson]
        ids = tuple(sorted({each for e in used for each in lessons.get(e, (e.id,))}))
        if entry.lesson:
            lessons[entry.lesson] = ids
        exchange = replace(entry.exchange, lessons=ids)
        schema.insert(database, replace(entry, exchange=exchange), row["number"])

        space = _space(entry, maps, bool(row["details"]))
        for thing in mentions.mentions(meant, named, used, space, things):
            things[thing.id], noun = thing, nouns.canonical(thing.label)
            if not (row["details"] or nouns.is_room(noun) or noun in (PERSON, mentions.UNNAMED)):
                listed[noun] = thing.id  # format 1 has no other things to list
    picture = "SELECT picture FROM old WHERE number = entries.number"
    database.execute(f"UPDATE entries SET picture = ({picture})")
    things |= {each: replace(things[each], listed=True) for each in listed.values()}
    stored = ((t.id, t.last.time_ns, t.pinned, *encode(t)) for t in things.values())
    map_tables.write(database, [map_tables.Row("objects", *each) for each in stored])
    return list(lessons)


def _entry(row: Mapping[str, Any]) -> Entry:
    """Format 1 did not record who had asked."""
    by_person = {"cause": "person", "origin": "person"} if row["corrected"] else {}
    details = json.loads(row["details"]) if row["details"] else by_person
    meaning = details.keys() & {"things", "cause", "origin", "query", "fact"}
    fields = {name: row[name] for name in MESSAGE_FIELDS} | {key: details[key] for key in meaning}
    fields["lessons"] = [row["id"]] * row["corrected"]
    pose = schema.decode("pose", json.loads(row["pose"] or "null"))
    return Entry(schema.decode("exchange", fields), row["time_ns"], row["run"], pose)


def _understood(entry: Entry) -> Entry:
    """Format 1 kept only words."""
    said = entry.exchange
    if said.query:
        return entry
    query = replace(load_parser().query(said.question), text=said.question)
    fact = Fact(query.subject, query.attribute, said.answer, None, said.certainty, "model")
    return replace(entry, exchange=replace(said, query=query, fact=fact))


def _with_lesson(database: sqlite3.Connection, entry: Entry, row: Mapping[str, Any]) -> Entry:
    said, details = entry.exchange, json.loads(row["details"] or "{}")
    query, view = said.query or Query(said.question), said.view or said.id
    if details:
        lesson: Lesson = schema.decode("lesson", details["lesson"])
    elif row["missing"]:
        lesson = Lesson("absence", row["instead"], row["missing"])
    else:
        lesson = Lesson("answer", said.answer)
        meaning = load_parser().understand(said.answer, query)
        misread = meaning.intent in ("smalltalk", "undo", "quiet", "resume")
        if misread and said.answer not in ("yes", "no"):  # "never mind" is about nothing
            query, view = Query(query.text), 0
    if lesson.kind == "fact":  # whose question was the person's own sentence
        query = replace(query, text=recollections.question(query))
    replaced = [each for [each] in database.execute(_REPLACED, row)]
    struck = database.execute(_STRUCK, row)
    lesson = replace(
        lesson,
        subject=lesson.subject or query.subject * (query.subject != IT),
        query=query,
        view=view * (lesson.kind != "fact"),
        missing=row["missing"],
        mistaken=tuple({e: None for [e] in struck if e not in (query.subject, *query.presumed)}),
        replaces=tuple(dict.fromkeys([*details.get("replaces", ()), *replaced])),
        id=said.id,
    )
    object_id = details.get("object_id") or (view and mentions.subject_id(lesson))
    things = tuple(replace(each, name="") for each in said.things)
    said = replace(said, question=query.text, query=query, things=things)
    return replace(entry, exchange=said, lesson=replace(lesson, object_id=object_id))


def _quotes(entry: Entry, lesson: Lesson) -> bool:
    """The old formats did not record which lessons an exchange used, so its words must tell."""
    said = entry.exchange
    if name_in(lesson):
        text = " ".join([said.question, said.utterance, *(each.name for each in said.things)])
    else:
        on_its_word = said.fact.source == "person" if said.fact else said.confidence == 1
        text = said.answer * (on_its_word and said.id not in said.lessons)
    forms = (lesson.value, owners.turned(lesson.value))
    words = "|".join(re.escape(each.removeprefix("the ")) for each in forms)
    return bool(lesson.value and re.search(rf"(?<!\w)({words})(?!\w)", text, re.IGNORECASE))


def _space(entry: Entry, maps: Mapping[tuple[int, str], str], format_2: bool) -> Space | None:
    """Format 1 had no names for maps, and took each for the same."""
    if not entry.pose:
        return None
    unnamed = ANY_MAP if entry.pose.lasting and not format_2 else ""
    name = maps.get((entry.run, entry.pose.frame_id), unnamed)
    return Space(entry.pose.frame_id, name, 0 if name else entry.run)


def _convert_events(database: sqlite3.Connection, lessons: Sequence[Lesson]) -> None:
    """Format 2 has an event's place in words, which may have a taught name: "on your sofa"."""
    labels = {nouns.canonical(name_in(e)): e.subject for e in lessons if name_in(e)}
    events = database.execute("SELECT id, record FROM events WHERE json_valid(record)")
    for event_id, text in events.fetchall():
        record = json.loads(text)
        relation, _, landmark = record.pop("where", "").partition(" ")
        noun = labels.get(nouns.canonical(landmark), landmark.removeprefix("the "))
        text = json.dumps(record | {"relation": relation, "landmark": noun})
        database.execute("UPDATE events SET record = ? WHERE id = ?", [text, event_id])
