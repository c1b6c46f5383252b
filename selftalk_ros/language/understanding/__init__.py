"""From a person's words to a `Query`, a `Lesson` or a command."""

from selftalk_ros.language.understanding.parser import Meaning, Parser, key, load_parser

__all__ = ["Meaning", "Parser", "key", "load_parser"]
