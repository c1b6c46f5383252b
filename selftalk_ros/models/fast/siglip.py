"""SigLIP 2: a picture, any part of it, and names, as vectors that agree when the name fits."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import huggingface_hub as hub
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import linear, normalize
from tqdm import tqdm

from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.fast.checkpoint import Checkpoint
from selftalk_ros.models.fast.pretrained import Pretrained
from selftalk_ros.models.fast.transformer import Block, FeedForward
from selftalk_ros.models.fast.vit import SIGLIP, Vit
from selftalk_ros.models.presets import Part, Preset
from selftalk_ros.models.vocabulary import FILE_NAME, read_vocabulary

Vectors: TypeAlias = NDArray[np.float32]

PROMPT = "a photo of a {}."
_BATCH = 8  # names at a time
_TOWER = {  # what config.json leaves out
    "image_size": 224,
    "patch_size": 16,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
}
_log = logging.getLogger(__name__)


class SiglipEmbedder(Pretrained):
    def _build(self, weights: Checkpoint, config: Mapping[str, Any], part: Part) -> None:
        vision = {**_TOWER, **config["vision_config"]}
        self._side = vision["image_size"]
        self._see = self.replayed(Vit(weights / "vision_model", vision))
        self._head = _PoolingHead(weights / "vision_model.head", vision)
        self._scale = float(weights.tensor("logit_scale", torch.float32).exp())
        self._bias = float(weights.tensor("logit_bias", torch.float32))
        text = replace(weights, int8=None) / "text_model"
        self.names = _NameVectors(text, {**_TOWER, **config["text_config"]}, part.weights_folder())

    def _warm_up(self, pixels: Pixels) -> None:
        self.embed(pixels, [(0, 0, 1, 1)])

    def embed(self, pixels: Pixels, boxes: ArrayLike) -> Vectors:
        """A vector of length 1 for each box, all from one encoding of the picture."""
        return self.pool(self.encode(pixels), boxes)

    @torch.inference_mode()
    def encode(self, pixels: Pixels) -> Tensor:
        return self._see(self.picture(pixels, self._side))[0]

    @torch.inference_mode()
    def pool(self, patches: Tensor, boxes: ArrayLike) -> Vectors:
        corners = torch.tensor(np.asarray(boxes, np.float32), device=self.device)
        return normalize(self._head(patches, corners).float(), dim=1).cpu().numpy()

    def odds(self, vectors: Vectors, names: Sequence[str]) -> Vectors:
        """Vectors x names: SigLIP's log-odds that the name is the caption."""
        return np.asarray(self._scale * (vectors @ self.names(names).T) + self._bias)


class _PoolingHead:
    """SigLIP sums up a picture by one round of attention. Here that is kept within a box."""

    def __init__(self, weights: Checkpoint, config: Mapping[str, Any]) -> None:
        self._heads = config["num_attention_heads"]
        query, key, value = zip(
            *(weights.tensor(f"attention.in_proj_{n}").chunk(3) for n in ("weight", "bias")),
            strict=True,
        )
        probe = linear(weights.tensor("probe")[0, 0], *query).view(self._heads, -1, 1)
        # There is one query, so it folds into the keys' weights. Their bias cancels in softmax.
        keys = key[0].unflatten(0, (self._heads, -1))
        self._score = (keys * probe).sum(1) * probe.shape[1] ** -0.5
        self._value = value[0].clone(), value[1].clone()
        self._merge = weights.linear("attention.out_proj")
        self._feed_forward = FeedForward(
            weights, ("layernorm", "mlp.fc1", "mlp.fc2"), SIGLIP.sized(config)
        )

    def __call__(self, patches: Tensor, boxes: Tensor) -> Tensor:
        across = round(len(patches) ** 0.5)
        edges, boxes = torch.arange(across, device=boxes.device), boxes * across
        spans = torch.minimum(boxes[:, 2:, None], edges + 1) - boxes[:, :2, None].maximum(edges)
        columns, rows = spans.clamp(min=0).unbind(1)
        covered = (rows[:, :, None] * columns[:, None]).flatten(1).clamp(min=1e-12)
        shares = (linear(patches, self._score).T[:, None].float() + covered.log()).softmax(-1)
        values = linear(patches, *self._value).unflatten(1, (self._heads, -1)).transpose(0, 1)
        states = self._merge((shares.to(values.dtype) @ values).transpose(0, 1).flatten(1))
        return self._feed_forward(states)


class _NameVectors:
    """The text tower runs once for each name, a layer at a time, and its results stay on disk."""

    def __init__(self, weights: Checkpoint, config: Mapping[str, Any], folder: Path) -> None:
        self._weights, self._config, self._folder = weights, config, folder
        self._lock = threading.Lock()
        head = weights.tensor("head.weight", torch.float32).cpu().numpy()
        digest = hashlib.sha256(PROMPT.encode() + head.tobytes()).hexdigest()[:16]
        self._file = Path(hub.constants.HF_ASSETS_CACHE) / "selftalk_ros" / f"names-1-{digest}.npz"
        self._known: dict[str, Vectors] = {}
        with (
            suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
            np.load(self._file) as it,
        ):
            self._known = dict(zip(it["names"].tolist(), it["vectors"], strict=True))

    def __call__(self, names: Sequence[str]) -> Vectors:
        with self._lock:
            if new := [name for name in dict.fromkeys(names) if name not in self._known]:
                self._known |= zip(new, self._encode(new), strict=True)
                self._write()
            return np.array([self._known[name] for name in names])

    def _write(self) -> None:
        file, known = self._file, self._known
        draft = file.with_suffix(f".{os.getpid()}.npz")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            np.savez(draft, names=list(known), vectors=np.array(list(known.values())))
            draft.replace(file)
        except OSError as error:
            _log.warning(
                "Each start will be slow, because %s cannot be written (%s). "
                "Set HF_ASSETS_CACHE to a folder that can be.",
                *(file.parent, error.strerror),
            )

    @torch.inference_mode()
    def _encode(self, names: Sequence[str]) -> Vectors:
        weights, config = self._weights, self._config
        positions = weights.tensor("embeddings.position_embedding.weight")
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        settings = json.loads((self._folder / "tokenizer_config.json").read_bytes())
        # It was trained to read the padding too, and a shorter one gives other vectors.
        tokenizer.enable_padding(
            pad_id=tokenizer.token_to_id(settings["pad_token"]), length=len(positions)
        )
        tokenizer.enable_truncation(len(positions))
        tokens = torch.tensor([tokenizer.encode(PROMPT.format(name)).ids for name in names])
        del tokenizer
        words = replace(weights, device=tokens.device).table("embeddings.token_embedding")
        states = words(tokens).to(positions) + positions
        layers = weights.numbered("encoder.layers", config["num_hidden_layers"])
        for layer in tqdm(layers, f"Learning {len(names)} names, once", leave=False, delay=2):
            block = Block(layer, SIGLIP.sized(config))
            for batch in states.split(_BATCH):
                batch.copy_(block(batch))
        last = weights.norm("final_layer_norm", config["layer_norm_eps"])(states[:, -1])
        return normalize(weights.linear("head")(last).float(), dim=1).cpu().numpy()


def prepare(preset: Preset) -> None:
    """Does what would slow the first start: works out the vectors of the preset's vocabulary."""
    if preset.embedder:
        vocabulary = read_vocabulary(preset.data_file(FILE_NAME))
        SiglipEmbedder(preset.embedder, torch.device("cpu")).names(vocabulary.phrases)
