"""Any object detector of transformers, with fixed classes (DETR, D-FINE) or zero-shot (OWLv2)."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.interfaces import LEAST_SCORE, Detection
from selftalk_ros.models.presets import Part

DEFAULTS = {"hub": {}, "folder": "", "side": 320, "confident": 0.5, "nouns": []}
CONFIDENT = 0.95  # DETR's score for a thing that is as likely there as at another's `confident`
STEEPNESS = 2.0  # of DETR's log-odds, against those of a detector that scores classes one by one
CONFIDENT_ZERO_SHOT = 0.3


class TransformersDetector:
    def __init__(self, part: Part, device: torch.device) -> None:
        options = part.checked(DEFAULTS)
        if options["confident"] >= 1:
            raise ModelError(f"{part.file}: confident must be a score between 0 and 1.")
        folder = part.weights_folder()
        name = options["hub"].get("repo", folder)
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        local = {"trust_remote_code": False, "local_files_only": True}
        try:
            config = transformers.AutoConfig.from_pretrained(folder, **local)
            zero_shot = type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
            auto: Any = transformers.AutoModelForObjectDetection
            if zero_shot:
                auto = transformers.AutoModelForZeroShotObjectDetection
            model, loading = auto.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **local
            )
            if missing := loading["missing_keys"]:
                raise ValueError(f"it lacks {len(missing)} weights, such as {min(missing)}")
            self._processor: Any = transformers.AutoProcessor.from_pretrained(folder, **local)
        except ImportError as error:
            raise ModelError(
                f"{name} needs a library in {sys.executable}: {' '.join(str(error).split())}"
            ) from error
        except Exception as error:  # each architecture fails in its own way
            reason = str(error).partition("\n")[0]
            raise ModelError(f"{name} cannot be loaded as an object detector: {reason}") from error
        self._model = model.to(device, memory_format=torch.channels_last).eval()
        self._device = device
        self._nouns = [str(noun) for noun in options["nouns"]]
        self._zero_shot = zero_shot
        self.labels: tuple[str, ...] = tuple(self._nouns if zero_shot else config.id2label.values())
        """What it can find. Empty if it looks for whichever nouns it is given."""
        self._confident = part.options.get(
            "confident", CONFIDENT_ZERO_SHOT if zero_shot else DEFAULTS["confident"]
        )
        # A model that was trained at one size keeps it.
        size = getattr(self._processor, "size", None)
        free = not zero_shot and size is not None and size.get("shortest_edge")
        side = options["side"]
        self._size = {"size": {"shortest_edge": side, "longest_edge": 2 * side}} if free else {}

    @torch.inference_mode()
    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        """All that may be there, overlaps too. Only a zero-shot detector reads `nouns`."""
        picture, names = Image.fromarray(pixels), self.labels or nouns
        if self._zero_shot:
            inputs = self._processor(images=picture, text=[list(names)], return_tensors="pt")
        else:
            inputs = self._processor(images=picture, return_tensors="pt", **self._size)
        outputs = self._model(**inputs.to(self._device))
        sizes = [pixels.shape[:2]]
        if self._zero_shot:
            found = self._processor.post_process_grounded_object_detection(
                outputs, threshold=LEAST_SCORE, target_sizes=sizes, text_labels=[list(names)]
            )[0]
            labels = found["text_labels"]
        else:
            found = self._processor.post_process_object_detection(outputs, LEAST_SCORE, sizes)[0]
            labels = [self._model.config.id2label[index] for index in found["labels"].tolist()]
        scores = found["scores"].float().cpu()
        # DETR's classes compete with each other and with "nothing"; others score each on its own.
        if self._zero_shot or outputs.logits.shape[-1] == len(self.labels):
            odds = STEEPNESS * (scores.logit(1e-4) - logit(self._confident)) + logit(CONFIDENT)
            scores = odds.sigmoid()
        boxes = (found["boxes"].cpu() / torch.tensor(picture.size * 2)).clamp(0, 1)
        return [
            Detection(label, score, tuple(box))
            for label, score, box in zip(labels, scores.tolist(), boxes.tolist(), strict=True)
        ]
