"""Loads a preset's models."""

from __future__ import annotations

import threading
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any
from weakref import ref

import torch
from threadpoolctl import ThreadpoolController

from selftalk_ros.core.errors import ModelError, Warn
from selftalk_ros.core.frame import Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.device import choose_device
from selftalk_ros.models.encoded_image import EncodedImage
from selftalk_ros.models.fast.int8 import Int8Linear
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.models.interfaces import Roles
from selftalk_ros.models.presets import Part, preset_for
from selftalk_ros.models.sections import KINDS, FastSection, Section
from selftalk_ros.models.sharing import free_cores
from selftalk_ros.models.threads import available_cores

_LAYERS_A_TRIM = 32
_TORCH_THREADS = torch.get_num_threads()


class Models(Roles):
    def look(self, pixels: Pixels) -> EncodedImage:
        return EncodedImage(self, pixels)

    def prepare_in_background(self, asker: bool = True) -> threading.Thread:
        """Converts the weights that would else be converted at their first use.

        The models can be used meanwhile: the thread takes each one's layers from the last, so a
        caller has the first to itself. It ends early with the program or the models.
        """
        models = [getattr(self, role) for role in KINDS if asker or role != "asker"]
        layers = [ref(layer) for model in models for layer in getattr(model, "deferred", ())[::-1]]
        thread = threading.Thread(target=_prepare, args=[layers], name="weights", daemon=False)
        thread.start()
        return thread


def _prepare(layers: list[ref[Int8Linear]]) -> None:
    # The layer's first use raises a fault again, where it can be reported.
    with suppress(ModelError), free_cores(most=1):
        for number, each in enumerate(layers, 1):
            if (layer := each()) and threading.main_thread().is_alive():
                layer.prepare()
                if number % _LAYERS_A_TRIM == 0 or number == len(layers):
                    release_free_memory()


def configure_torch(threads: int, repeatable: bool = False) -> None:
    """0 threads takes torch's own count, which OMP_NUM_THREADS sets, within what is available.

    Rounding depends on the count, so in a `repeatable` run it does not follow the load.
    """
    torch.set_num_threads(threads := threads or min(_TORCH_THREADS, available_cores()))
    free_cores.most = 0 if repeatable else threads
    # NumPy's BLAS has threads of its own, which would spin on the cores that torch then needs.
    ThreadpoolController().select(threading_layer="pthreads").limit(limits=1)
    # cuDNN's attention compiles anew for each length of text, and hardly two here are alike.
    torch.backends.cuda.enable_cudnn_sdp(False)


def load_models(settings: Settings, warn: Warn) -> Models:
    """Loads the preset that the settings name, fetching weights that are not cached."""
    preset = preset_for(settings)
    device = choose_device(settings.device, warn)
    configure_torch(settings.threads, repeatable=settings.seed >= 0)
    loaded: list[tuple[type[Section], Part, Any]] = []

    def load(role: str) -> Any:
        """A model that plays several roles is loaded once."""
        if (part := getattr(preset, role)) is None:
            return None
        section = KINDS[role][part.kind]
        if settings.cuda_graphs and device.type == "cuda" and issubclass(section, FastSection):
            part = replace(part, options={**part.options, "cuda_graphs": True})
        for *known, model in loaded:
            if known == [section, part]:
                return model
        try:
            model = resolve_name(f"{__package__}.{section.loader}")(part, device)
        except torch.OutOfMemoryError as error:
            raise ModelError(
                f"The GPU has too little free memory for the {role}. "
                "Free some, or choose the device cpu."
            ) from error
        loaded.append((section, part, model))
        return model

    models = Models(preset, device, **{role: load(role) for role in KINDS})
    if preset.thresholds.sure > 1:
        warn("This model is not calibrated, so it hedges every answer. See docs/models.md.")
    return models
