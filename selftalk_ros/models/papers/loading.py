"""Loads the parts of a trained folder. Everything comes from the folder, nothing from the hub."""

from __future__ import annotations

import json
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
from selftalk_ros.models.papers.words import WordIndex
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import CnnKeys, TrainedAskerSection, TrainedSection

_M = TypeVar("_M", bound=torch.nn.Module)
_eyes: WeakValueDictionary[object, Eye] = WeakValueDictionary()


def load(part: Part, device: torch.device) -> TrainedAsker | TrainedAnswerer:
    """An asker's section says which network it has."""
    section = part.checked(TrainedAskerSection if "network" in part.options else TrainedSection)
    weights = part.folder / section.weights
    try:
        lists = json.loads((part.folder / section.vocabulary).read_bytes())
        words, eye = WordIndex(lists["words"]), _eye(part.folder, section.cnn, device)
        if isinstance(section, TrainedAskerSection):
            asker = _filled(
                asker_network(section.network, section.shape, len(words)), weights, device
            )
            return TrainedAsker(eye, asker, words, lists["first_words"], section.temperature)
        answerer = VisLstm(section.shape, len(words), len(lists["answers"]))
        return TrainedAnswerer(eye, _filled(answerer, weights, device), words, lists["answers"])
    except (KeyError, OSError, TypeError, ValueError) as error:
        reason = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"The model in {part.folder} cannot be loaded: {reason}. "
            "Copy the whole trained folder again."
        ) from error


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
