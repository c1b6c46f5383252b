"""The journal: one SQLite file with the talk, the lessons and the map."""
