"""One frame before the detector and the embedder: what may be in it, and the evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from scipy.special import expit

from selftalk_ros.core.frame import Box, Detection, Frame
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.scene import PERSON, Thing
from selftalk_ros.geometry.projection import depth_of, is_flat, locate
from selftalk_ros.language.ontology import Ontology
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.sharing import free_cores
from selftalk_ros.perception import boxes
from selftalk_ros.perception.evidence import HAND, Evidence, Weights
from selftalk_ros.perception.parameters import BELIEVING, NAMING, OVERLAP
from selftalk_ros.perception.thumbnail import brightened
from selftalk_ros.perception.windows import Windows

if TYPE_CHECKING:
    from selftalk_ros.models.loading import Models

# COCO's list of 91 classes has these, but no picture was labelled with them.
_UNTRAINED = {"n/a", "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window"}
_UNTRAINED |= {"desk", "door", "blender", "hair brush"}


@dataclass(frozen=True)
class Sighting:
    """A thing as this frame alone shows it, and the reasons."""

    thing: Thing
    evidence: Evidence
    """That there is such a thing in the frame."""
    own: float = 1.0
    """The probability that this box then holds one more of them. It is 1 for the first."""


class Glance:
    """It keeps no pixels. `screens` are the screens and pictures that are known to be in view."""

    @free_cores()
    def __init__(
        self, frame: Frame, models: Models, ontology: Ontology, screens: Sequence[Thing] = ()
    ) -> None:
        self._ontology, self._vocabulary = ontology, ontology.vocabulary
        self._geometry, self._known = frame.geometry, set[str]()
        pixels = brightened(frame.pixels)
        found: list[Detection] = []
        if detector := frame.detections or models.detector:
            names = set(map(str.lower, detector.labels or self._vocabulary.labels))
            names -= _UNTRAINED if "n/a" in names else set()
            self._known = set(map(self._label_of, names))
            if frame.detections:
                detected = frame.detections.found
            else:
                detected = models.detector.detect(pixels, self._vocabulary.labels)
            for each in sorted(detected, key=lambda each: -each.score):
                label = self._label_of(each.label)
                # One that repeats a better one is a part of that, or a group of them.
                new = not any(boxes.same_thing(each.box, o.box) for o in found if o.label == label)
                if new and each.label.lower() in names and boxes.area(each.box) > 0:
                    found.append(replace(each, label=label))
        self.windows: Windows | None = None
        if models.embedder:
            regions = [each.box for each in found[: NAMING.most_boxes]]
            self.windows = Windows(models.embedder, self._vocabulary, pixels, regions)
        self._screens = list(screens)
        self.detections = [
            each
            for each in found[: NAMING.most_boxes]
            if not self._is_pictured(Thing(0, each.label, 0.0, each.box, detected=True))
        ]

    def evidence(self, label: str) -> Evidence:
        """That there is such a thing in the frame."""
        best = next((each for each in self.detections if each.label == label), None)
        missed = {"score": NAMING.missed, "size": 0.0} if label in self._known else {}
        by_embedder = self.windows.evidence(label) if self.windows else {}
        return {**(_scored(best) if best else missed), **by_embedder}

    def box_evidence(self, found: Detection) -> Evidence:
        """That this box holds the thing that it is labelled with."""
        opinion = self.windows.evidence(found.label, found.box) if self.windows else {}
        return {**_scored(found), **opinion}

    def sightings(self, weights: Weights) -> list[Sighting]:
        """The detector's boxes, and then the embedder's proposals."""

        def sighting(label: str, box: Box | None, evidence: Evidence, own: float = 1.0) -> Sighting:
            position = box and locate(box, self._geometry)
            thing = Thing(new_id(), label, weights.chance(evidence) * own, box, position)
            return Sighting(replace(thing, detected=box in tight), evidence, own)

        likely = [each for each in self.detections if each.score >= BELIEVING.credible]
        rated = {each: float(expit(weights.of_box(self.box_evidence(each)))) for each in likely}
        tight = {each.box for each in likely}
        found: list[Sighting] = []
        named = {HAND} | ({PERSON} & self._known)  # the embedder takes a poster for a person
        for each in sorted(rated, key=rated.__getitem__, reverse=True):
            label = self._best_label(each)
            if any(other.thing.label == label for other in found):
                found.append(sighting(label, each.box, self.evidence(each.label), rated[each]))
            else:
                found.append(sighting(label, each.box, {**self.evidence(label), **_scored(each)}))
            named |= {label, each.label}
        for label in self._proposals(named, weights):
            assert self.windows
            found.append(sighting(label, self.windows.rough_box(label), self.evidence(label)))
        self._screens += [each.thing for each in found if each.thing.confidence >= OVERLAP.partly]
        return [each for each in found if not self._is_pictured(each.thing)]

    @property
    def screens(self) -> list[Box]:
        return [e.box for e in self._screens if e.box and e.label in self._ontology.displays]

    @property
    def lying(self) -> Box | None:
        """Where someone may lie on the floor, other than on a screen."""
        box = self.windows.lying if self.windows else None
        return box if box and boxes.covered(box, self.screens) < OVERLAP.partly else None

    def _is_pictured(self, thing: Thing) -> bool:
        """Whether it is only seen on a screen, in a picture or, if depth shows it, in a window."""
        if not (box := thing.box):
            return False
        flat, ontology = is_flat(box, self._geometry), self._ontology
        if thing.label == PERSON and (flat or (thing.detected and self._is_on_a_poster(box))):
            return True
        if thing.detected and not flat and depth_of(box, self._geometry):
            return False
        frames = ontology.carriers if thing.label == PERSON else ontology.displays
        frames |= ontology.panes if flat else frozenset()
        return any(
            boxes.within(box, each.box) >= (OVERLAP.wholly if thing.detected else OVERLAP.closely)
            for each in self._screens
            if each.box and each.label in frames and (flat or each.detected >= thing.detected)
            if thing.label not in frames or boxes.iou(box, each.box) < OVERLAP.partly
        )

    def _is_on_a_poster(self, box: Box) -> bool:
        if not self.windows:
            return False
        share = self.windows.share(self._ontology.carriers, box)
        return share >= max(NAMING.poster, NAMING.lead * self.windows.share((PERSON, HAND), box))

    def _proposals(self, named: set[str], weights: Weights) -> list[str]:
        labels = [each for each in self._vocabulary.labels if self.windows and each not in named]
        chances = {label: weights.chance(self.evidence(label)) for label in labels}
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[: NAMING.most_proposals]
        return [label for label in likeliest if chances[label] >= NAMING.candidate]

    def _best_label(self, found: Detection) -> str:
        """The detector calls every screen a tv, a bare hand a person, and a backpack a handbag."""
        if not self.windows or found.label not in self._vocabulary.nouns:
            return found.label
        alike = self._vocabulary.alike
        akin = sorted({label for each in alike(found.label) for label in alike(each)})
        odds = {label: self.windows.evidence(label, found.box)["match"] for label in akin}
        reaching_in = found.label == PERSON and boxes.is_cut(found.box, below=False)
        odds[found.label] += 0 if reaching_in else NAMING.renaming
        return max(odds, key=odds.__getitem__)

    def _label_of(self, name: str) -> str:
        return self._vocabulary.label_of(name) or name.lower().replace("_", " ")


def _scored(found: Detection) -> Evidence:
    return {"score": logit(found.score), "size": math.log(boxes.area(found.box) + 1e-4)}
