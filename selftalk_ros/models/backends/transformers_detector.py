"""Any object detector of transformers, with fixed classes (DETR, D-FINE) or zero-shot (OWLv2)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from selftalk_ros.core.frame import Detection, Pixels
from selftalk_ros.models.backends.auto import LOCAL, loading_as, model_and_processor
from selftalk_ros.models.calibration import on_detrs_scale
from selftalk_ros.models.interfaces import LEAST_SCORE
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import DetectorSection

CONFIDENT_FIXED, CONFIDENT_ZERO_SHOT = 0.5, 0.3  # where the preset sets no `confident`


class TransformersDetector:
    def __init__(self, part: Part, device: torch.device) -> None:
        options, folder = part.checked(DetectorSection), part.weights_folder()
        with loading_as("an object detector", options.hub.repo if options.hub else folder):
            config = transformers.AutoConfig.from_pretrained(folder, **LOCAL)
            zero_shot = type(config) in transformers.MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING
            auto: Any = transformers.AutoModelForObjectDetection
            if zero_shot:
                auto = transformers.AutoModelForZeroShotObjectDetection
            model, self._processor = model_and_processor(auto, folder, torch.float32)
        self._model = model.to(device, memory_format=torch.channels_last)
        self._zero_shot = zero_shot
        self.labels = tuple(options.nouns if zero_shot else config.id2label.values())
        """What it can find. Empty if it looks for whichever nouns it is given."""
        self._confident = options.confident or (
            CONFIDENT_ZERO_SHOT if zero_shot else CONFIDENT_FIXED
        )
        # A model that was trained at one size keeps it.
        size = getattr(self._processor, "size", None)
        free = not zero_shot and size is not None and size.get("shortest_edge")
        side = options.side
        self._size = {"size": {"shortest_edge": side, "longest_edge": 2 * side}} if free else {}

    @torch.inference_mode()
    def detect(self, pixels: Pixels, nouns: Sequence[str]) -> list[Detection]:
        """All that may be there, overlaps too. Only a zero-shot detector reads `nouns`."""
        picture, names = Image.fromarray(pixels), self.labels or nouns
        if self._zero_shot:
            inputs = self._processor(images=picture, text=[list(names)], return_tensors="pt")
        else:
            inputs = self._processor(images=picture, return_tensors="pt", **self._size)
        outputs = self._model(**inputs.to(self._model.device))
        sizes = [pixels.shape[:2]]
        if self._zero_shot:
            found = self._processor.post_process_grounded_object_detection(
                outputs, threshold=LEAST_SCORE, target_sizes=sizes, text_labels=[list(names)]
            )[0]
            labels = found["text_labels"]
        else:
            found = self._processor.post_process_object_detection(outputs, LEAST_SCORE, sizes)[0]
            labels = [self._model.config.id2label[index] for index in found["labels"].tolist()]
        scores = found["scores"].tolist()
        if self._zero_shot or outputs.logits.shape[-1] == len(self.labels):
            scores = [on_detrs_scale(score, self._confident) for score in scores]
        boxes = (found["boxes"].cpu() / torch.tensor(picture.size * 2)).clamp(0, 1)
        return [
            Detection(label, score, tuple(box))
            for label, score, box in zip(labels, scores, boxes.tolist(), strict=True)
        ]
