"""Loads a part's files with transformers' Auto classes: never a pickle, and never its own code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from selftalk_ros.core.errors import ModelError

LOCAL = {"trust_remote_code": False, "local_files_only": True}


def model_and_processor(auto: Any, folder: Path, dtype: torch.dtype) -> tuple[Any, Any]:
    model, found = auto.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, output_loading_info=True, **LOCAL
    )
    if missing := found["missing_keys"]:
        raise ValueError(f"it lacks {len(missing)} weights, such as {min(missing)}")
    return model.eval(), transformers.AutoProcessor.from_pretrained(folder, **LOCAL)


@contextmanager
def loading_as(kind: str, name: object) -> Iterator[None]:
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except ImportError as error:
        reason = " ".join(str(error).split())
        raise ModelError(f"{name} needs a library in {sys.executable}: {reason}") from error
    except Exception as error:  # each architecture fails in its own way
        reason = str(error).strip().partition("\n")[0][:300]
        raise ModelError(
            f"{name} cannot be loaded as {kind} with safetensors weights and no code of its own: "
            f"{reason}"
        ) from error
