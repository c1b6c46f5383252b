"""From a person's words to a `Query`, a `Lesson` or a command."""

from selftalk_ros.language.understanding.parser import Meaning, Parser, load_parser
from selftalk_ros.language.understanding.questions import key

__all__ = ["Meaning", "Parser", "key", "load_parser"]
