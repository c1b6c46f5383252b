"""Things in single pictures, against the boxes that people drew."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from benchmarks.quality.figures import Figure
from benchmarks.quality.trial import BOXED_SETS, Trial, progress
from selftalk_ros.core.scene import Thing
from selftalk_ros.perception import boxes
from training.perception.pictures import BoxedSet, Picture

TIGHT = 0.5  # overlap with a true box
ROUGH = 0.5  # share of a rough box that lies in a true box, or of a true box in it


def score(trial: Trial) -> Iterator[Figure]:
    for name in BOXED_SETS:
        boxed, pictures = trial.boxed(name)
        seen = [(each, trial.robot.look(each.path).things) for each in progress(pictures, name)]
        yield from score_pictures(boxed, seen)


def score_pictures(
    boxed: BoxedSet, seen: Sequence[tuple[Picture, Sequence[Thing]]]
) -> list[Figure]:
    """Labels that the set does not box are left out. Boxes and counts need the right name."""
    titles = ("names right", "classes found", "boxes right", "counts right")
    named, found, placed, counted = figures = [Figure(f"{boxed.name}: {each}") for each in titles]
    for picture, things in seen:
        case, labels = picture.path.stem, Counter(thing.label for thing in things)
        for name in picture.boxes:
            found.check(case, not labels.keys().isdisjoint(boxed.labels[name]), f"missed {name}")
        for label, number in labels.items():
            if (true := boxed.true_boxes(picture, label)) is not None:
                named.check(case, bool(true), f"there is no {label}")
            if true:
                counted.check(case, number == len(true), f"{number} for {len(true)} of {label}")
        for thing in things:
            if (true := boxed.true_boxes(picture, thing.label)) and (box := thing.box):
                tight = any(boxes.iou(box, each) >= TIGHT for each in true)
                rough = any(
                    max(boxes.within(box, each), boxes.within(each, box)) >= ROUGH for each in true
                )
                placed.check(case, tight if thing.detected else rough, f"the {thing.label}'s box")
    return figures
