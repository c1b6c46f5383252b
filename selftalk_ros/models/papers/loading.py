"""Loads the parts of a trained folder. Everything comes from the folder, nothing from the hub."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.papers.cnn import Cnn
from selftalk_ros.models.papers.decoding import asker_network
from selftalk_ros.models.papers.trained import Eye, TrainedAnswerer, TrainedAsker
from selftalk_ros.models.papers.vis_lstm import VisLstm
from selftalk_ros.models.papers.vocabulary import Vocabulary
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import CnnKeys, TrainedAskerSection, TrainedSection

_M = TypeVar("_M", bound=torch.nn.Module)
_eyes: WeakValueDictionary[object, Eye] = WeakValueDictionary()


def load_asker(part: Part, device: torch.device) -> TrainedAsker:
    section = part.checked(TrainedAskerSection)
    with _reading(part, "asker"):
        lists = json.loads((part.folder / section.vocabulary).read_bytes())
        vocabulary = Vocabulary(lists["words"])
        network = asker_network(section.network, section.shape, len(vocabulary))
        network = _filled(network, part.folder / section.weights, device)
        eye = _eye(part.folder, section.cnn, device)
        return TrainedAsker(eye, network, vocabulary, lists["first_words"], section.temperature)


def load_answerer(part: Part, device: torch.device) -> TrainedAnswerer:
    section = part.checked(TrainedSection)
    with _reading(part, "answerer"):
        lists = json.loads((part.folder / section.vocabulary).read_bytes())
        vocabulary = Vocabulary(lists["words"])
        network = VisLstm(section.shape, len(vocabulary), len(lists["answers"]))
        network = _filled(network, part.folder / section.weights, device)
        eye = _eye(part.folder, section.cnn, device)
        return TrainedAnswerer(eye, network, vocabulary, lists["answers"])


def _eye(folder: Path, cnn: CnnKeys, device: torch.device) -> Eye:
    """Parts that name the same file get the same CNN, unless the file has changed since."""
    file = (folder / cnn.weights).resolve()
    key = (file, file.stat().st_ino, file.stat().st_mtime_ns, cnn.size, device)
    eye = _eyes[key] = _eyes.get(key) or Eye(_filled(Cnn(cnn.name, cnn.size), file, device))
    return eye


def _filled(network: _M, weights: Path, device: torch.device) -> _M:
    try:
        network.load_state_dict(load_file(weights))
    except (SafetensorError, RuntimeError) as error:
        raise ValueError(f"{weights.name} is damaged or is another model's") from error
    return network.to(device).eval()


@contextmanager
def _reading(part: Part, role: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, OSError, TypeError, ValueError) as error:
        reason = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"The {role} in {part.folder} cannot be loaded: {reason}. "
            "Copy the whole trained folder again."
        ) from error
