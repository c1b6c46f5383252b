"""When to ask a person what a thing is."""

from __future__ import annotations

import math

from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.perception import boxes
from selftalk_ros.talk.parameters import CONVERSING
from selftalk_ros.talk.references import prominent


class HelpSeeker:
    def __init__(self) -> None:
        self._doubtful_since: dict[int, float] = {}
        self._asked: set[str] = set()  # labels
        self._asked_at = -math.inf

    def puzzle(self, scene: Scene) -> Thing | None:
        """The thing to ask about now, if any. It is then taken as asked."""
        doubtful = [each for each in scene.candidates if _is_puzzling(each, scene)]
        since = self._doubtful_since
        self._doubtful_since = since = {e.id: since.get(e.id, scene.time) for e in doubtful}
        if scene.time < self._asked_at + CONVERSING.pause:
            return None
        if not any(thing.label == PERSON for thing in scene.things):
            return None
        thing = prominent(
            each
            for each in doubtful
            if scene.time - since[each.id] >= CONVERSING.doubt and each.label not in self._asked
        )
        if thing:
            self._asked.add(thing.label)
            self._asked_at = scene.time
        return thing


def _is_puzzling(thing: Thing, scene: Scene) -> bool:
    if not thing.box or thing.name or thing.confidence < CONVERSING.credible:
        return False
    known = (each.box for each in scene.things if each.box)
    explained = any(boxes.iou(thing.box, box) >= CONVERSING.explained for box in known)
    least, most = CONVERSING.areas
    return thing.detected and least <= thing.area <= most and not explained
