"""Drives the product. The sections know it only through this file and the JSON that it prints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import torch

from benchmarks.quality.cache import Cache, CachedModel
from selftalk_ros.audio.calling import without_call
from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.interfaces import Chatting
from selftalk_ros.models.loading import Models, load_models
from selftalk_ros.models.presets import ROLES, Part, read_preset
from selftalk_ros.models.vocabulary import FILE_NAME, read_vocabulary
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.recording import talk_about_pictures, talk_about_recording
from selftalk_ros.sources.decode import read_image
from selftalk_ros.talk.request import Request, Turn
from training.command import say

Json: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Watched:
    """What came of a recording."""

    said: list[Json]
    """As `selftalk talk --jsonl` prints it."""
    remembered: list[Json]
    """As `selftalk objects --jsonl` does."""
    story: str
    """Its reply to "What happened?" afterwards."""


class Robot:
    """Each call meets a robot that remembers nothing."""

    def __init__(self, settings: Settings, outputs: Cache, chat: Chatting | None = None) -> None:
        """`chat` takes the place of the preset's chat model."""
        preset, real = read_preset(settings.model), cache(lambda: load_models(settings, say))
        self.settings = settings
        models: dict[str, Any] = {}

        def cached(role: str) -> CachedModel | None:
            """A model that plays two roles encodes a picture once."""
            if not (part := getattr(preset, role)):
                return None
            identity = [_identity(part), settings.device]
            model = CachedModel(outputs, identity, lambda: getattr(real(), role))
            return next((it for it in models.values() if it and it.identity == identity), model)

        for role in ROLES:
            models[role] = cached(role)
        models["chat"] = chat or models["chat"]
        self.vocabulary = read_vocabulary(preset.data_file(FILE_NAME))
        self._models = Models(preset, torch.device("cpu"), **models)

    def look(self, image: Path) -> Scene:
        """As `selftalk look` does."""
        pipeline = _pipeline(self._models)
        return pipeline.talker.confirm(pipeline.look(Frame(read_image(image))))

    def watch(self, frames: Iterable[Frame]) -> Watched:
        """As `selftalk talk` does, but with no asker or answerer, which no event or thing needs.

        The checker has its say before a view's second remark.
        """
        pipeline = _pipeline(replace(self._models, asker=_Silent(), answerer=_Silent()))
        talk = talk_about_recording(pipeline, frames, Settings(questions=2))
        said: list[Json] = [each.as_json() for each in talk]
        remembered: list[Json] = [*pipeline.store.snapshot().listing()]
        story = pipeline.conversation.reply(Request("What happened?"), None).exchange.answer
        return Watched([*said], [*remembered], story)

    def talk(self, pixels: Pixels, seed: int) -> list[Json]:
        """As `selftalk talk` does about one picture."""
        talk = talk_about_pictures(_pipeline(self._models, seed), [Frame(pixels)], Settings())
        return [each.as_json() for each in talk]

    def recall(self, image: Path, questions: Sequence[str]) -> list[Json]:
        """As `selftalk chat` does, about a picture that is no longer in view."""
        pipeline = _pipeline(self._models)
        pipeline.talker.confirm(pipeline.look(Frame(read_image(image))))
        pipeline.settle()
        turns = (pipeline.conversation.reply(Request(each), None) for each in questions)
        return [turn.exchange.as_json() for turn in turns]

    def chat(self, image: Path, lines: Iterable[str]) -> list[Turn]:
        """As `selftalk chat` does about a picture."""
        pipeline, turns = _pipeline(self._models), []
        scene = pipeline.look(Frame(read_image(image)))
        for line in lines:
            words = without_call(line, Settings.name) or line
            turns.append(pipeline.conversation.reply(Request(words), scene))
            pipeline.settle()
        return turns

    def keep_watch(self, frames: Iterable[Frame], watches: Sequence[str]) -> list[tuple[str, bool]]:
        """As `selftalk talk --watch` does. Gives each one's read-back, and whether it fired."""
        pipeline = _pipeline(replace(self._models, asker=_Silent()))
        turns = [pipeline.conversation.reply(Request(each, "watch"), None) for each in watches]
        list(talk_about_recording(pipeline, frames, Settings(questions=2)))
        waiting = {0, *(each.id for each in pipeline.store.watches)}
        return [(each.exchange.utterance, each.watch not in waiting) for each in turns]

    def answer(self, image: Path, questions: Sequence[str]) -> list[Json]:
        """As `selftalk ask` does."""
        pipeline = _pipeline(self._models)
        scene, queries = pipeline.look(Frame(read_image(image))), pipeline.parser.queries(questions)
        pipeline.talker.replies(scene, queries)  # one batch is quicker
        return [pipeline.talker.reply(scene, query).as_json() for query in queries]


class _Silent:
    """An asker with no questions, and an answerer with no answers."""

    openers = ()

    def look(self, pixels: Pixels) -> _Silent:
        return self

    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        return [""] * len(openers)

    def answer(self, questions: Sequence[str]) -> list[Answer]:
        return [Answer("", None)] * len(questions)


def _pipeline(models: Models, seed: int = 0) -> Pipeline:
    return Pipeline(models, MemoryStore(None, Settings(), say), seed)


def _identity(part: Part) -> object:
    """Weights from the hub are named by their revision, and any others by their files' dates."""
    if part.hub_weights and not (part.options.get("adapters") or part.options.get("lora")):
        return part.options
    folders = {part.folder, part.folder / Path(str(part.options.get("folder", ""))).expanduser()}
    files = sorted(file for folder in folders for file in folder.rglob("*.safetensors"))
    return [part.options, [(file, file.stat().st_mtime_ns) for file in files]]
