"""Checks what a person types to the robot."""

import re
import unicodedata

from selftalk_ros.core.errors import SelfTalkError

LONGEST = 300  # characters


def validate_text(text: str, what: str) -> str:
    """The text on one line, with no control characters. `what` names it in a refusal."""
    if len(text) > LONGEST:
        raise SelfTalkError(f"The {what} has {len(text)} characters; the limit is {LONGEST}.")
    if not any(map(str.isalnum, text)):
        raise SelfTalkError(f"The {what} is empty.")
    return one_line(text)


def one_line(text: str) -> str:
    """With single spaces, no control characters, and each accent joined to its letter."""
    text = unicodedata.normalize("NFC", text)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def speakable(text: str) -> str:
    """A model's words on one line, with no control characters and no Markdown."""
    printable = "".join(each for each in " ".join(text.split()) if each.isprintable())
    return re.sub(r'[*_`"“”]', "", printable).replace("\u2019", "'").strip()
