"""What speaks for an answer, as the preset's calibration weighs it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from selftalk_ros.core.exchange import Answer
from selftalk_ros.core.frame import Box
from selftalk_ros.core.query import Query
from selftalk_ros.core.scene import PERSON, Scene
from selftalk_ros.language import nouns, numbers
from selftalk_ros.models.calibration import AnswerEvidence, asks_for_several
from selftalk_ros.perception import boxes, relations
from selftalk_ros.talk.parameters import TALK
from selftalk_ros.talk.references import is_person
from selftalk_ros.talk.scene_answers import Finding, things_called


def for_option(
    query: Query,
    option: Answer,
    noun: str,
    options: Sequence[Answer],
    presence: Mapping[str, float],
    scene: Scene,
) -> AnswerEvidence:
    """For one of the answerer's `options`, which names the thing `noun`, if any."""
    return AnswerEvidence(
        option.confidence or 0.0,
        _kind(query),
        several=asks_for_several(query.text),
        rival=max((it.confidence or 0.0 for it in options if it is not option), default=0.0),
        premise=min((presence.get(each, 1.0) for each in premises(query)), default=1.0),
        named=presence.get(noun, 1.0),
        boxed=bool(things_called(noun, scene)),
        seen=_borne_out(query, option.text, noun, scene),
        words=len(query.text.split()),
        own=query.own,
    )


def for_finding(query: Query, finding: Finding, options: Sequence[Answer]) -> AnswerEvidence:
    """For what the boxes give, with which one of the answerer's `options` may agree."""
    agreed = any(_agrees(finding, each.text) for each in options)
    return AnswerEvidence(
        finding.probability, query.attribute, from_scene=True, seen=agreed, own=query.own
    )


def premises(query: Query) -> list[str]:
    """What must be in view for there to be an answer."""
    if query.attribute == "personal":
        return [PERSON] * is_person(query.subject)
    sought = [query.subject] * (query.attribute == "presence" and bool(query.subject))
    return [each for each in (*sought, *query.presumed) if not nouns.is_abstract(each)]


def _agrees(finding: Finding, answer: str) -> bool:
    if finding.found:
        return any(nouns.same_thing(answer, thing.label) for thing in finding.found)
    counted, number = numbers.number(finding.value), numbers.number(answer)
    if counted is None or number is None:
        return nouns.same_thing(answer, finding.value)
    return number == counted if finding.value.isdecimal() else number >= counted


def _kind(query: Query) -> str:
    """The name of the questions that are about as hard as this one."""
    if query.attribute in ("wearing", "holding") and not is_person(query.subject):
        return "other"  # a person always wears something, and a cat need not
    if query.attribute == "identity" and query.text.lower().startswith("who"):
        return "who"
    relation = query.relation if query.attribute == "identity" else ""
    return f"{query.attribute} {relation.replace('right', 'left')}".strip()


def _borne_out(query: Query, answer: str, noun: str, scene: Scene) -> bool:
    """Whether the scene has what the answer names where it says, or as many as it counts."""
    subjects = things_called(query.subject, scene)
    if query.attribute == "count":
        counted = relations.count(scene, subjects[0].label)[0] if subjects else None
        return bool(subjects) and numbers.number(answer) == counted
    found = things_called(noun, scene)
    anchors = subjects or things_called(query.ground, scene)
    relation = query.relation if query.attribute == "identity" and anchors else ""
    # For "What's on the floor by the bed?", the bed will do.
    anchors = anchors or tuple(t for each in query.presumed for t in things_called(each, scene))
    if not anchors:
        return bool(found)
    pairs = ((thing.box, anchor.box) for thing in found for anchor in anchors)
    return any(_may_be(box, relation, other) for box, other in pairs if box and other)


def _may_be(box: Box, relation: str, anchor: Box) -> bool:
    """Whether the boxes, which may be rough, allow that one thing is, say, above the other."""
    if relation == "under":
        return _may_be(anchor, "above", box) or _may_be(anchor, "on", box)
    (x, y), (left, top, right, bottom) = boxes.centre(box), boxes.grown(anchor, TALK.touching)
    touching = boxes.iou(box, (left, top, right, bottom)) > 0
    smaller = boxes.area(box) < boxes.area(anchor)
    return {
        "above": box[0] < anchor[2] and anchor[0] < box[2] and y < anchor[1] + TALK.touching,
        "on": smaller and left < x < right and top < box[3] < bottom,
        "in": smaller and left < x < right and top < y < bottom,
        "behind": touching and box[3] < anchor[3],
        "in front of": touching and y > anchor[1],
    }.get(relation, touching)
