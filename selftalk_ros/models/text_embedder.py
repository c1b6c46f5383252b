"""Names and words as vectors that lie close together when they mean the same.

The model is a six-layer BERT, run in NumPy: importing torch would take far longer than a recall.
"""

from __future__ import annotations

import copy
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from selftalk_ros.core.caching import BatchCache
from selftalk_ros.models.weights import HubWeights

Array: TypeAlias = NDArray[Any]

WEIGHTS = HubWeights(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
BATCH = 64  # texts
MOST_VECTORS = 2000  # that are cached
_WORDS = "embeddings.word_embeddings.weight"


def batches(sequences: Sequence[Sized], size: int = BATCH) -> Iterator[list[int]]:
    """The numbers of sequences that have one length, so that nothing is padded."""
    by_length = defaultdict(list)
    for row, each in enumerate(sequences):
        by_length[len(each)].append(row)
    for rows in by_length.values():
        for start in range(0, len(rows), size):
            yield rows[start : start + size]


class TextEmbedder:
    """A batch's tokens stand in one row, whatever the texts' lengths: most of the time goes into
    reading the weights.
    """

    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._file = folder / "model.safetensors"
        with safe_open(self._file, "np", backend="pread") as file:
            self._weights = {name: file.get_tensor(name) for name in set(file.keys()) - {_WORDS}}
        self.cached_vectors = BatchCache(self.vectors, MOST_VECTORS)

    def adapted(self, adapter: Mapping[str, Array]) -> TextEmbedder:
        """The same model with low-rank terms, `NAME.down` and `NAME.up`. It shares the weights."""
        adapted = copy.copy(self)
        adapted._weights = {**self._weights, **adapter}
        return adapted

    def vectors(self, names: Sequence[str]) -> Array:
        """A row of length 1 for each name. The article makes "light" or "watch" a noun."""
        return self.sentence_vectors([f"a {name}" for name in names])

    def sentence_vectors(self, texts: Sequence[str]) -> Array:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.empty((len(texts), self._config["hidden_size"]), np.float32)
        for row, states in enumerate(self._states(tokens, [-1])):
            vectors[row] = states.mean(axis=0)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def word_states(self, sentences: Sequence[Sequence[str]], layers: Sequence[int]) -> list[Array]:
        """For each sentence, a row a word: the states of the layers, side by side.

        Layer 0 is the embedding. A word's state is the mean over its pieces.
        """
        encoded = [self._tokenizer.encode(list(each), is_pretokenized=True) for each in sentences]
        states, found = self._states([each.ids for each in encoded], layers), []
        for sentence, each, pieces in zip(sentences, encoded, states, strict=True):
            words = np.array(each.word_ids, np.float32)  # [CLS] and [SEP] are NaN
            shares = (np.arange(len(sentence))[:, None] == words).astype(np.float32)
            found.append(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1) @ pieces)
        return found

    def _states(self, texts: Sequence[list[int]], layers: Sequence[int]) -> Iterator[Array]:
        """For each text, a row a token."""
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            states = self._encode(batch)
            joined = np.concatenate([states[layer] for layer in layers], axis=1)
            yield from np.split(joined, np.cumsum([*map(len, batch)])[:-1])

    def _encode(self, texts: Sequence[list[int]]) -> list[Array]:
        """The state after the embedding, and after each layer."""
        with safe_open(self._file, "np") as file:  # half of the model, and only a few rows are used
            table = file.get_slice(_WORDS)
            state = np.array([table[token : token + 1][0] for each in texts for token in each])
        positions = np.concatenate([np.arange(len(each)) for each in texts])
        starts = np.flatnonzero(positions == 0)
        alike = [starts[rows, None] + np.arange(len(texts[rows[0]])) for rows in batches(texts)]
        state += self._weights["embeddings.position_embeddings.weight"][positions]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalise("embeddings", state)
        states = [state]
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", state, alike)
            state = state + self._linear(f"{layer}.attention.output.dense", attended)
            state = self._normalise(f"{layer}.attention.output", state)
            wide = self._linear(f"{layer}.intermediate.dense", state)
            wide *= 0.5 + 0.5 * np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide))  # GELU
            state += self._linear(f"{layer}.output.dense", wide)
            state = self._normalise(f"{layer}.output", state)
            states.append(state)
        return states

    def _attend(self, name: str, state: Array, alike: Sequence[Array]) -> Array:
        """`alike` has the rows of the texts of each length, as texts x tokens."""
        parts = [self._linear(f"{name}.{part}", state) for part in ("query", "key", "value")]
        attended = np.empty_like(state)
        for rows in alike:
            heads = (*rows.shape, self._config["num_attention_heads"], -1)
            query, key, value = (each[rows].reshape(heads).swapaxes(1, 2) for each in parts)
            scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
            shares /= shares.sum(axis=-1, keepdims=True)
            attended[rows] = (shares @ value).swapaxes(1, 2).reshape(*rows.shape, -1)
        return attended

    def _linear(self, name: str, state: Array) -> Array:
        weights = self._weights
        result = state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        if f"{name}.down" in weights:
            result += state @ weights[f"{name}.down"].T @ weights[f"{name}.up"].T
        return np.asarray(result)

    def _normalise(self, name: str, state: Array) -> Array:
        spread = np.sqrt(state.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray((state - state.mean(axis=-1, keepdims=True)) / spread * scale + shift)
