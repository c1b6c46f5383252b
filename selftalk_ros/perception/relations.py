"""What the boxes of a scene say of its things: what is on what, on which side, and how many."""

from __future__ import annotations

import math

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.language import ontology
from selftalk_ros.perception import boxes
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.parameters import BELIEVING, OVERLAP, RELATING

_OPPOSITES = {"under": "above", "right of": "left of", "in front of": "behind"}


def ground_of(thing: Thing, scene: Scene) -> tuple[str, Thing] | None:
    """What the thing is on or in. Of several, the smallest: the plate and not the table."""
    grounds = [other for other in scene.things if _rests_on(thing, other)]
    ground = min(grounds, key=lambda other: other.area, default=None)
    return (ontology.current().supports[ground.label], ground) if ground else None


def related(scene: Scene, relation: str, ground: Thing) -> list[Thing]:
    """The things that are, say, "left of" the ground. The nearest comes first."""
    if not (there := ground.box):
        return []
    found = [
        (boxes.distance(thing.box, there), thing)
        for thing in scene.things
        if thing.box and thing.id != ground.id and _holds(thing, relation, ground, scene)
    ]
    return [thing for _, thing in sorted(found, key=lambda pair: pair[0])]


def touching(scene: Scene, ground: Thing) -> list[Thing]:
    """The things whose boxes meet the ground's, or nearly: any that may be on, in or by it."""
    around = boxes.grown(ground.box or (0.0, 0.0, 1.0, 1.0), OVERLAP.gap)
    return [e for e in scene.things if e is not ground and e.box and boxes.iou(around, e.box) > 0]


def side_of(thing: Thing) -> str:
    """left, middle or right; "" for a thing that is wide, or on the border between two."""
    if not thing.box or thing.box[2] - thing.box[0] > OVERLAP.closely:
        return ""
    offset = boxes.centre(thing.box)[0] - 0.5
    if abs(offset) >= RELATING.side:
        return "left" if offset < 0 else "right"
    return "middle" if abs(offset) <= RELATING.middle else ""


def count(scene: Scene, label: str) -> tuple[int, bool]:
    """How many there are, and whether that is exact and not "at least".

    The boxes never show that there are none: ask `Perception.presence`.
    """
    things = [thing for thing in scene.things if thing.label == label]
    doubtful = any(
        each.label == label and each.confidence >= BELIEVING.credible for each in scene.candidates
    )
    countable = 0 < len(things) < RELATING.crowd and all(thing.detected for thing in things)
    return len(things), countable and not doubtful


def _rests_on(thing: Thing, ground: Thing) -> bool:
    words = ontology.current()
    if not (thing.detected and thing.box and ground.box) or ground.label not in words.supports:
        return False
    furniture = words.tops | words.seats
    if thing.label in {*furniture, ground.label, HAND} or _apart(thing, ground) > RELATING.reach:
        return False
    (left, top, right, bottom), inside = ground.box, boxes.within(thing.box, ground.box)
    if words.supports[ground.label] == "in":
        return thing.area < ground.area and thing.label != PERSON and inside > OVERLAP.wholly
    if thing.label == PERSON:  # one who stands before a sofa reaches lower than it does
        return ground.label in words.seats and inside > OVERLAP.closely and thing.box[3] < bottom
    if ground.label in furniture and bottom < 1 - OVERLAP.gap:  # the rest of its box is its legs
        bottom = top + OVERLAP.wholly * (bottom - top)
    above = boxes.within(thing.box, (left, 0.0, right, 1.0)) > OVERLAP.wholly
    return above and top < thing.box[3] <= bottom and thing.area < OVERLAP.mostly * ground.area


def _holds(thing: Thing, relation: str, ground: Thing, scene: Scene) -> bool:
    if relation in _OPPOSITES:
        return _holds(ground, _OPPOSITES[relation], thing, scene)
    if relation in ("on", "in"):
        return ontology.current().supports.get(ground.label) == relation and _rests_on(
            thing, ground
        )
    if not (thing.box and ground.box) or _rests_on(thing, ground) or _rests_on(ground, thing):
        return False
    across, down = _shared(thing.box, ground.box, 0), _shared(thing.box, ground.box, 1)
    (x, y), (ground_x, ground_y) = boxes.centre(thing.box), boxes.centre(ground.box)
    if relation == "left of":
        return x < ground_x and across < OVERLAP.partly < down
    if relation == "above":
        return y < ground_y and down < OVERLAP.partly / 2 and across > OVERLAP.mostly
    if relation == "near":
        if thing.position and ground.position:
            return _apart(thing, ground) <= RELATING.near
        # Things on one floor or table are as far off as their feet are high in the picture.
        gap = 2 * OVERLAP.gap
        level = abs(thing.box[3] - ground.box[3]) < 2 * gap
        return level and boxes.iou(boxes.grown(thing.box, gap), ground.box) > 0
    camera = scene.frame.geometry.camera
    if relation == "behind" and camera and thing.position and ground.position:
        far, close = (
            math.dist(camera.position, each) for each in (thing.position, ground.position)
        )
        return across > OVERLAP.mostly and down > 0 and far > close + RELATING.step
    return False


def _shared(a: Box, b: Box, axis: int) -> float:
    """How far the two overlap along an axis, as a share of the shorter."""
    overlap = min(a[axis + 2], b[axis + 2]) - max(a[axis], b[axis])
    return overlap / max(min(a[axis + 2] - a[axis], b[axis + 2] - b[axis]), 1e-6)


def _apart(a: Thing, b: Thing) -> float:
    """Metres, or 0 if that is not known."""
    return math.dist(a.position, b.position) if a.position and b.position else 0.0
