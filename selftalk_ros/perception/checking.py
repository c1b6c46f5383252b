"""The checker's say: on the things that are in doubt, and on those that a question names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from scipy.special import expit

from selftalk_ros.core.scene import Scene, Thing
from selftalk_ros.models.calibration import logit
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception.crops import presence_question
from selftalk_ros.perception.examination import Examination
from selftalk_ros.perception.parameters import BELIEVING, NAMING
from selftalk_ros.perception.tracks import Track

if TYPE_CHECKING:
    from selftalk_ros.models.encoded_image import EncodedImage


def ask(nouns: Sequence[str], image: EncodedImage, checked: dict[str, float]) -> None:
    """Enters its log-odds for each noun that it has not been asked about."""
    if new := [noun for noun in dict.fromkeys(nouns) if noun.strip() and noun not in checked]:
        checked.update(zip(new, image.affirm([*map(presence_question, new)]), strict=True))


def ask_about_doubts(
    scene: Scene, image: EncodedImage, examination: Examination
) -> dict[Thing, Track]:
    """Those that were never checked go first. Returns all that are in doubt."""
    doubtful = {
        thing: track
        for thing in sorted((*scene.things, *scene.candidates), key=lambda each: -each.confidence)
        if thing.id in examination.sightings and thing.confidence < BELIEVING.beyond_doubt
        if (track := examination.tracker.get(thing.id))
    }
    labels = dict.fromkeys(
        t.label for t in sorted(doubtful, key=lambda t: doubtful[t].checked != 0)
    )
    ask(list(labels)[: NAMING.most_checked], image, examination.checked)
    return doubtful


def reconsider(scene: Scene, doubtful: Mapping[Thing, Track], examination: Examination) -> Scene:
    """The checker's latest word on a thing replaces its earlier one."""
    tracker, weights, checked = examination.tracker, examination.weights, examination.checked
    rated = {thing: thing in scene.things for thing in (*scene.things, *scene.candidates)}
    for thing in (each for each in doubtful if each.label in checked):
        sighting = examination.sightings[thing.id]
        chance = weights.chance({**sighting.evidence, "yes": checked[thing.label]})
        added = logit(chance * sighting.own) - logit(sighting.thing.confidence)
        confidence = float(expit(logit(thing.confidence) + added - doubtful[thing].checked))
        track = replace(tracker.get(thing.id) or doubtful[thing], checked=added, agreed=True)
        tracker.put(replace(track, listed=track.listed and track.belief >= weights.listed))
        del rated[thing]
        rated[replace(thing, confidence=confidence)] = confidence >= weights.listed
    return examination.settle(scene, rated.items())


def listed(scene: Scene, noun: str, vocabulary: Vocabulary) -> float:
    """The confidence of the scene's best such thing. One person's table is another's counter."""
    label = vocabulary.label_of(noun) or noun
    names = {noun} if vocabulary.movable(label) else {noun, *vocabulary.alike(label)}
    return max((each.confidence for each in scene.things if each.label in names), default=0.0)
