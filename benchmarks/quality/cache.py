"""Models that keep their outputs on disk, and load the real ones only for what is not there."""

from __future__ import annotations

import hashlib
import io
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load, save

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Detection, Pixels
from selftalk_ros.models.interfaces import Briefing

Vectors = NDArray[np.float32]
PATIENCE = 120.0  # seconds to wait for another process's write


class Cache:
    """Bytes by key, in one SQLite file that several processes may use at once."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.misses = 0
        self._database = sqlite3.connect(file, timeout=PATIENCE)
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("PRAGMA synchronous = NORMAL")
        self._database.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value)")

    def get(self, key: object) -> bytes | None:
        query = "SELECT value FROM outputs WHERE key = ?"
        row = self._database.execute(query, [_digest(key)]).fetchone()
        return row[0] if row else None

    def put(self, key: object, value: bytes) -> None:
        self.misses += 1
        with self._database:
            self._database.execute("REPLACE INTO outputs VALUES (?, ?)", [_digest(key), value])

    def each(
        self, key: object, inputs: Sequence[Any], compute: Callable[[list[Any]], Sequence[Any]]
    ) -> list[Any]:
        """An output for each input, as JSON has it. The missing ones are computed in one batch."""
        stored = [self.get([key, each]) for each in inputs]
        if missing := [at for at, value in enumerate(stored) if value is None]:
            for at, output in zip(missing, compute([inputs[at] for at in missing]), strict=True):
                stored[at] = value = json.dumps(output, default=asdict).encode()
                self.put([key, inputs[at]], value)
        return [json.loads(value or "") for value in stored]

    def one(self, key: object, compute: Callable[[], Any]) -> Any:
        return self.each(key, [None], lambda _: [compute()])[0]


class CachedModel:
    """Stands in for a model of any role. `identity` tells its outputs from another model's."""

    def __init__(self, cache: Cache, identity: object, load: Callable[[], Any]) -> None:
        self.cache, self.identity, self._load = cache, identity, load
        self._columns: dict[tuple[str, ...], Vectors] = {}

    @cached_property
    def real(self) -> Any:
        return self._load()

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cache.one([self.identity, "labels"], lambda: self.real.labels))

    @cached_property
    def openers(self) -> Sequence[str]:
        return tuple(self.cache.one([self.identity, "openers"], lambda: self.real.openers))

    def chat(self, *arguments: Any) -> None:
        """Not cached: it hands on its reply piece by piece."""
        self.real.chat(*arguments)

    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        key = [self.identity, "detect", _picture(pixels), [] if self.labels else nouns]
        found = self.cache.one(key, lambda: self.real.detect(pixels, nouns))
        return [Detection(each["label"], each["score"], tuple(each["box"])) for each in found]

    def embed(self, pixels: Pixels, boxes: ArrayLike) -> Vectors:
        """A picture's boxes and vectors are kept together, at half precision."""
        key = [self.identity, "embed", _picture(pixels)]
        known: dict[tuple[float, ...], NDArray[np.float16]] = {}
        if stored := self.cache.get(key):
            arrays = np.load(io.BytesIO(stored))
            known = dict(zip(map(tuple, arrays["boxes"].tolist()), arrays["vectors"], strict=True))
        wanted = list(map(tuple, np.asarray(boxes, np.float32).tolist()))
        if new := [box for box in dict.fromkeys(wanted) if box not in known]:
            vectors = self.real.pool(self._patches(pixels), new)
            known |= zip(new, vectors.astype(np.float16), strict=True)
            np.savez(file := io.BytesIO(), boxes=list(known), vectors=list(known.values()))
            self.cache.put(key, file.getvalue())
        return np.array([known[box] for box in wanted], np.float32)

    def _patches(self, pixels: Pixels) -> torch.Tensor:
        """Kept too, so that other boxes in a known picture cost little."""
        key = [self.identity, "encode", _picture(pixels)]
        if not (stored := self.cache.get(key)):
            stored = save({"patches": self.real.encode(pixels).half().contiguous()})
            self.cache.put(key, stored)
        return load(stored)["patches"].to(self.real.device, self.real.dtype)

    def odds(self, vectors: Vectors, names: Sequence[str]) -> Vectors:
        """Log-odds are affine in the vector, so those of the origin and the axes give the rest."""
        if (key := tuple(names)) not in self._columns:
            probes = np.eye(vectors.shape[-1] + 1, vectors.shape[-1], -1, np.float32)
            columns = self.cache.each(
                [self.identity, "odds"], names, lambda new: self.real.odds(probes, new).T.tolist()
            )
            self._columns[key] = np.array(columns, np.float32).T
        origin, axes = self._columns[key][0], self._columns[key][1:]
        return np.asarray(vectors @ (axes - origin) + origin)

    def look(self, pixels: Pixels) -> CachedLook:
        key = [self.identity, "look", _picture(pixels)]
        return CachedLook(self.cache, key, lambda: self.real.look(pixels))

    def look_closely(self, pixels: Pixels) -> CachedLook:
        key = [self.identity, "look_closely", _picture(pixels)]
        return CachedLook(
            self.cache, key, lambda: getattr(self.real, "look_closely", self.real.look)(pixels)
        )


class CachedLook:
    """A picture before a model, which encodes it only for a question that it has never had."""

    def __init__(self, cache: Cache, key: object, encode: Callable[[], Any]) -> None:
        self._cache, self._key, self._encode = cache, key, encode

    @cached_property
    def _real(self) -> Any:
        return self._encode()

    def ask(self, openers: Sequence[str], seed: int | None) -> list[str]:
        return self.ask_about(Briefing(), openers, seed)

    def ask_about(self, told: Briefing, openers: Sequence[str], seed: int | None) -> list[str]:
        def write() -> Any:
            if hasattr(self._real, "ask_about"):
                return self._real.ask_about(told, openers, seed)
            return self._real.ask(openers, seed)

        return list(self._cache.one([self._key, "ask", *told, openers, seed], write))

    def answer(self, questions: Sequence[str]) -> list[Answer]:
        key = [self._key, "answer"]
        return list(map(_answer, self._cache.each(key, questions, lambda q: self._real.answer(q))))

    def affirm(self, questions: Sequence[str]) -> list[float]:
        return self._cache.each([self._key, "affirm"], questions, lambda q: self._real.affirm(q))

    def rate(self, questions: Sequence[str], answers: Sequence[Sequence[str]]) -> list[list[float]]:
        return self._cache.each(
            [self._key, "rate"],
            list(zip(questions, answers, strict=True)),
            lambda pairs: self._real.rate(*zip(*pairs, strict=True)),
        )


def _answer(stored: dict[str, Any]) -> Answer:
    return Answer(stored["text"], stored["confidence"], tuple(map(_answer, stored["rivals"])))


def _picture(pixels: Pixels) -> list[object]:
    return [pixels.shape, hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()]


def _digest(key: object) -> bytes:
    return hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).digest()
