"""The default models' architectures with seeded random weights, made without a network.

Each is written as the hub publishes it, so that both transformers and our layers can load it.
"""

from __future__ import annotations

import json
import re
import string
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors

hf: Any = transformers  # its configurations take more keys than their annotations say

GAIN = 0.7  # of each random matrix: the picture still shows in the outputs, and nothing overflows
QUESTION_WORDS = 33_000  # of SmolVLM's tokens, about so many can stand in a question
IMAGE_TOKEN = "<image>"
_WORD = r"<[^ >]+>|\w+|[^\w\s]"


@dataclass(frozen=True)
class Size:
    """The real size, or a miniature for trying the benchmark itself."""

    miniature: bool

    def __call__(self, real: int, miniature: int) -> int:
        return miniature if self.miniature else real

    def stack(self, width: int = 768, layers: int = 12, inner: int = 3072) -> dict[str, int]:
        return {
            "hidden_size": self(width, 192),
            "num_attention_heads": self(width // 64, 3),
            "num_hidden_layers": self(layers, 2),
            "intermediate_size": self(inner, 128),
        }

    def sequences(self, heads: int, layers: int, inner: int) -> dict[str, int]:
        both = {"attention_heads": heads, "layers": self(layers, 2), "ffn_dim": self(inner, 128)}
        return {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in both.items()}


def _detr(size: Size, words: list[str]) -> tuple[Any, Tokenizer | None]:
    return hf.DetrConfig(num_labels=91, **size.sequences(8, 6, 2048)), None


def _siglip(size: Size, words: list[str]) -> tuple[Any, Tokenizer | None]:
    """The text tower runs once, at installation, so it is always a miniature here."""
    text = {**Size(True).stack(), "projection_size": size.stack()["hidden_size"]}
    return hf.SiglipConfig(vision_config=size.stack(), text_config=text), None


def _blip(size: Size, words: list[str]) -> tuple[Any, Tokenizer | None]:
    text = {"vocab_size": size(30_524, 500), "pad_token_id": 0, "sep_token_id": 2}
    text |= {"bos_token_id": 3, "encoder_hidden_size": size.stack()["hidden_size"]}
    tokenizer = _tokenizer(["[PAD]", "[CLS]", "[SEP]", "[DEC]", *words], text["vocab_size"])
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    config = hf.BlipConfig(vision_config=size.stack(), text_config=size.stack() | text)
    config.tie_word_embeddings = config.text_config.tie_word_embeddings = False
    return config, tokenizer


def _smolvlm(size: Size, words: list[str]) -> tuple[Any, Tokenizer | None]:
    control = ["<|im_start|>", "<end_of_utterance>", "<fake_token_around_image>", "<global-img>"]
    letters = map("".join, product(string.ascii_lowercase, repeat=4))
    tokens = ["<pad>", IMAGE_TOKEN, *control, *words, *islice(letters, size(QUESTION_WORDS, 200))]
    count = size(49_280, 500)
    text = {"model_type": "llama", "num_key_value_heads": size(3, 1), "rms_norm_eps": 1e-5}
    config = hf.Idefics3Config(
        vision_config={**size.stack(), "image_size": 512, "patch_size": 16},
        text_config={**size.stack(576, 30, 1536), **text, "vocab_size": count, "pad_token_id": 0},
        scale_factor=4,
        image_token_id=1,
        pad_token_id=0,
    )
    return config, _tokenizer(tokens, count)


def _whisper(size: Size, words: list[str]) -> tuple[Any, Tokenizer | None]:
    return hf.WhisperConfig(d_model=size(512, 64), **size.sequences(8, 6, 2048)), None


# kind -> transformers' class, what makes its configuration and tokenizer, and PIL's resampling
ARCHITECTURES: dict[str, tuple[str, Callable[..., tuple[Any, Tokenizer | None]], int]] = {
    "detr": ("DetrForObjectDetection", _detr, 2),
    "siglip": ("SiglipModel", _siglip, 2),
    "blip": ("BlipForQuestionAnswering", _blip, 3),
    "smolvlm": ("Idefics3ForConditionalGeneration", _smolvlm, 1),
    "whisper": ("WhisperForConditionalGeneration", _whisper, 0),
}


def write(kind: str, folder: Path, texts: Iterable[str], size: Size, seed: int) -> None:
    """The tokenizer has a token for each word of the `texts`."""
    name, configure, resample = ARCHITECTURES[kind]
    config, tokenizer = configure(size, re.findall(_WORD, " ".join(texts)))
    with torch.device("meta"):
        model = getattr(hf, name)(config)
    model.to_empty(device="cpu").tie_weights()
    _randomise(model.state_dict(), torch.Generator().manual_seed(seed))
    model.save_pretrained(folder)
    if tokenizer:
        tokenizer.save(str(folder / "tokenizer.json"))
    pictures = {"resample": resample, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(pictures))


def stock(kind: str, folder: Path, device: torch.device, dtype: torch.dtype) -> Any:
    model = getattr(hf, ARCHITECTURES[kind][0]).from_pretrained(folder, dtype=dtype)
    return model.to(device).eval()


def _randomise(tensors: Mapping[str, torch.Tensor], chance: torch.Generator) -> None:
    for name, tensor in tensors.items():
        if not tensor.is_floating_point():
            tensor.zero_()
        elif tensor.dim() > 1:
            tensor.normal_(0, GAIN * tensor[0].numel() ** -0.5, generator=chance)
        else:  # a norm's gain or variance, or else a bias
            tensor.normal_(name.endswith(("weight", "running_var")), 0.02, generator=chance)


def _tokenizer(tokens: list[str], count: int) -> Tokenizer:
    """One token a word. Numbers make up the count."""
    every = islice(dict.fromkeys([*tokens, *map(str, range(count))]), count)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(every)}, tokens[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    return tokenizer
