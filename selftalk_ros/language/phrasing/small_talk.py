"""Replies that need no look and no memory. `small_talk.yaml` has them."""

from __future__ import annotations

from datetime import datetime
from functools import cache
from pathlib import Path

import yaml

from selftalk_ros.language.parameters import LANGUAGE
from selftalk_ros.models.text_embedder import TextEmbedder


def reply(kind: str, text: str, name: str, embedder: TextEmbedder) -> str:
    """Of the replies to that kind of sentence, the one whose examples are nearest to the text."""
    said, choices = default(kind), _replies()[kind].items()
    if examples := [(each, example) for each, examples in choices for example in examples]:
        vectors = embedder.cached_vectors([text.lower(), *(example for _, example in examples)])
        cosines = [float(each @ vectors[0]) for each in vectors[1:]]
        if max(cosines) >= LANGUAGE.alike:
            said = examples[cosines.index(max(cosines))][0]
    return said.format(name=name[:1].upper() + name[1:], now=datetime.now())


def default(kind: str) -> str:
    return next(iter(_replies()[kind]))


@cache
def _replies() -> dict[str, dict[str, list[str]]]:
    return dict(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8")))
