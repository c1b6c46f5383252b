"""One frame before the detector and the embedder: what may be in it, and the evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit

from selftalk_ros.core.frame import Box, Frame, Pixels
from selftalk_ros.core.scene import PERSON
from selftalk_ros.geometry.projection import locate
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.sharing import free_cores
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.depictions import is_depiction
from selftalk_ros.perception.evidence import HAND, Evidence, Sighting, Weights
from selftalk_ros.perception.windows import Windows

if TYPE_CHECKING:
    from selftalk_ros.models.interfaces import Detection
    from selftalk_ros.models.loading import Models

MOST_BOXES = 40
MOST_PROPOSALS = 16
LEAST_SCORE = 0.2  # of a box that is worth following
LEAST_CHANCE = 0.03  # of a noun that is worth proposing
SOUND_BOX = 0.3  # probability below which the embedder's rough box is the better one
DUPLICATE = 0.5  # overlap from which two boxes of one label hold one thing
PART = 0.8  # the same, as the share of one that lies in the other
RENAMING = 1.5  # log-odds by which a like label must fit a box better than the detector's
MISSED = {"score": -3.0, "size": 0.0}  # what the detector says of a class that it has no box for
# COCO's list of 91 classes has these, but no picture was labelled with them.
_UNTRAINED = {"n/a", "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window"}
_UNTRAINED |= {"desk", "door", "blender", "hair brush"}


class Glance:
    """It keeps no pixels."""

    @free_cores()
    def __init__(self, frame: Frame, models: Models, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known: set[str] = set()
        found: list[Detection] = []
        if detector := models.detector:
            names = set(map(str.lower, detector.labels or vocabulary.labels))
            names -= _UNTRAINED if "n/a" in names else set()
            self._known = set(map(self._label_of, names))
            found = _distinct(
                [
                    replace(each, label=self._label_of(each.label))
                    for each in detector.detect(frame.pixels, vocabulary.labels)
                    if each.label.lower() in names and boxes.area(each.box) > 0
                ]
            )
        self.windows: Windows | None = None
        if models.embedder:
            regions = [each.box for each in found]
            self.windows = Windows(models.embedder, vocabulary, frame.pixels, regions)
        self.detections = [
            each
            for each in found
            if each.label != PERSON
            or not is_depiction(each.box, found, self.windows, frame.geometry)
        ]

    def evidence(self, label: str) -> Evidence:
        """That there is such a thing in the frame."""
        best = next((each for each in self.detections if each.label == label), None)
        by_detector = _scored(best) if best else MISSED if label in self._known else {}
        return {**by_detector, **(self.windows.evidence(label) if self.windows else {})}

    def box_evidence(self, found: Detection) -> Evidence:
        """That this box holds the thing that it is labelled with."""
        opinion = self.windows.evidence(found.label, found.box) if self.windows else {}
        return {**_scored(found), **opinion}

    def sightings(self, frame: Frame, weights: Weights) -> list[Sighting]:
        """The detector's boxes, and then the embedder's proposals."""
        rated = [
            (float(expit(weights.of_box(self.box_evidence(each)))), each)
            for each in self.detections
            if each.score >= LEAST_SCORE
        ]
        found: list[Sighting] = []
        renamed = set()
        for own, each in sorted(rated, key=lambda pair: -pair[0]):
            if (label := self._best_label(each)) != each.label:
                renamed.add(each.label)
            if any(other.label == label for other in found):
                found.append(Sighting(label, each.box, True, self.evidence(each.label), own))
            elif own >= SOUND_BOX or not self.windows or label == PERSON:
                evidence = {**self.evidence(label), **_scored(each)}
                found.append(Sighting(label, each.box, True, evidence))
        for proposal in self._proposals({each.label for each in found} | renamed, weights):
            # The detector boxes things that it has no class for, too: a parcel as a book.
            misnamed = [each for each in found if self._outbids(proposal, each, weights)]
            if misnamed:
                found.remove(misnamed[0])
                proposal = replace(proposal, box=misnamed[0].box, detected=True)
            found.append(proposal)
        return [
            replace(
                each,
                chance=weights.chance(each.evidence) * each.own,
                colour=_colour(frame.pixels, each.box),
                position=locate(each.box, frame.geometry),
            )
            for each in found
        ]

    def _outbids(self, proposal: Sighting, boxed: Sighting, weights: Weights) -> bool:
        return bool(
            self.windows
            and boxed.detected
            and boxes.fits(boxed.box, proposal.box)
            and self.windows.favourite(boxed.box) == proposal.label
            and weights.chance(proposal.evidence) > weights.chance(boxed.evidence) * boxed.own
        )

    def _proposals(self, boxed: set[str], weights: Weights) -> list[Sighting]:
        if not (windows := self.windows):
            return []
        # A picture of a person looks like a person to the embedder.
        barred = boxed | {HAND} | ({PERSON} & self._known)
        evidence = {
            each: self.evidence(each) for each in self._vocabulary.labels if each not in barred
        }
        odds = {label: weights.of_noun(each) for label, each in evidence.items()}
        return [
            Sighting(label, windows.rough_box(label), False, evidence[label])
            for label in sorted(odds, key=odds.__getitem__, reverse=True)[:MOST_PROPOSALS]
            if odds[label] >= logit(LEAST_CHANCE)
        ]

    def _best_label(self, found: Detection) -> str:
        """The detector calls every screen a tv, and a bare hand a person."""
        if not self.windows or found.label not in self._vocabulary.nouns:
            return found.label
        odds = {
            label: self.windows.evidence(label, found.box)["match"]
            for label in sorted(self._vocabulary.alike(found.label) - self._known | {found.label})
        }
        odds[found.label] += 0 if found.label == PERSON and boxes.is_cut(found.box) else RENAMING
        return max(odds, key=odds.__getitem__)

    def _label_of(self, name: str) -> str:
        return self._vocabulary.label_of(name) or name.lower().replace("_", " ")


def _distinct(found: Sequence[Detection]) -> list[Detection]:
    """The best first, less those that repeat a better one, or a part or a group of them."""
    kept: list[Detection] = []
    for each in sorted(found, key=lambda each: -each.score):
        better = (other.box for other in kept if other.label == each.label)
        if not any(same_thing(each.box, box) for box in better):
            kept.append(each)
    return kept[:MOST_BOXES]


def same_thing(a: Box, b: Box) -> bool:
    """Whether two boxes with like labels hold one thing."""
    return boxes.iou(a, b) > DUPLICATE or max(boxes.within(a, b), boxes.within(b, a)) > PART


def _scored(found: Detection) -> Evidence:
    return {"score": logit(found.score), "size": math.log(boxes.area(found.box) + 1e-4)}


def _colour(pixels: Pixels, box: Box) -> tuple[float, ...]:
    left, top, right, bottom = box
    across, down = (right - left) / 4, (bottom - top) / 4
    middle = left + across, top + down, right - across, bottom - down
    mean = np.array(cv2.mean(pixels[boxes.region(middle, pixels.shape)])[:3], np.float32) / 255
    return tuple(cv2.cvtColor(mean[None, None], cv2.COLOR_RGB2Lab)[0, 0].tolist())
