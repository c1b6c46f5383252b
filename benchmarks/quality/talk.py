"""The robot's own talk about single pictures, as far as it can be scored with no judge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.quality.figures import Figure, faults
from benchmarks.quality.robot import Json
from benchmarks.quality.trial import BOXED_SETS, Trial, progress
from selftalk_ros.perception.boxes import area
from selftalk_ros.sources.decode import read_image
from training.comparing import is_a_list
from training.perception.pictures import BoxedSet, Picture

PICTURES = 12  # of each boxed set
LARGEST = 3  # classes of a picture, which the talk should name


def score(trial: Trial) -> Iterator[Figure]:
    talks = []
    for name in BOXED_SETS:
        boxed, pictures = trial.boxed(name)
        for seed, picture in enumerate(progress(evenly(pictures, PICTURES), name)):
            talks.append((boxed, picture, trial.robot.talk(read_image(picture.path), seed)))
    yield from score_variety({picture.path.stem: said for _, picture, said in talks})
    yield from score_names(talks)
    blanks, shape = faults("exchanges about black, white and noise"), (480, 640, 3)
    noise = np.random.default_rng(trial.held_out).integers(0, 256, shape, np.uint8)
    for pixels in (np.full(shape, 0, np.uint8), np.full(shape, 255, np.uint8), noise):
        blanks.count("blanks", (each["utterance"] for each in trial.robot.talk(pixels, 0)))
    yield blanks


def evenly(pictures: Sequence[Picture], count: int) -> list[Picture]:
    """From all over the set, since neighbours may show one room."""
    count = min(count, len(pictures))
    return [pictures[number * len(pictures) // count] for number in range(count)]


def score_variety(talks: dict[str, list[Json]]) -> list[Figure]:
    amount = Figure("exchanges a picture", "mean")
    distinct, written = Figure("distinct questions"), Figure("questions that the asker wrote")
    lists = Figure("answers that are lists", better="lower")
    words, sure = Figure("words an answer", "mean"), Figure("sure", better="neither")
    asked = set()
    for case, said in talks.items():
        amount.add(case, len(said))
        for each in said:
            question = each["question"].lower()
            distinct.check(case, question not in asked, f"again {question!r}")
            asked.add(question)
            written.add(case, each["origin"] == "asker")
            lists.add(case, is_a_list(each["answer"]))
            words.add(case, len(each["answer"].split()))
            sure.add(case, each["certainty"] == "sure")
    return [amount, distinct, written, lists, words, sure]


def score_names(talks: Sequence[tuple[BoxedSet, Picture, Sequence[Json]]]) -> list[Figure]:
    """Of the things that the exchanges are about. Labels that a set does not box are left out."""
    true, covered = Figure("named things that the boxes bear out"), Figure("largest things named")
    for boxed, picture, said in talks:
        case = picture.path.stem
        named = {thing["label"] for each in said for thing in each["things"]}
        for label in sorted(named):
            if (boxes := boxed.true_boxes(picture, label)) is not None:
                true.check(case, bool(boxes), f"there is no {label}")
        sizes = {name: max(map(area, boxes)) for name, boxes in picture.boxes.items()}
        for name in sorted(sizes, key=sizes.__getitem__)[-LARGEST:]:
            covered.check(case, not named.isdisjoint(boxed.labels[name]), f"missed {name}")
    return [true, covered]
