"""Tells whether a thing that is being watched has been disturbed, or looks as it did.

Perception announces a move only when it is sure what moved. Here a person has named the thing, so
it is enough that someone was at it, and that its spot now looks different.
"""

from __future__ import annotations

from collections.abc import Sequence

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import PERSON, Scene, Thing
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import changed
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.parameters import CHANGING, OVERLAP
from selftalk_ros.perception.thumbnail import Thumbnail
from selftalk_ros.talk.parameters import WATCHING


class Guard:
    def __init__(self) -> None:
        self._denied: Thumbnail | None = None
        self._before: Thumbnail | None = None
        self._spots: dict[Box, Thing] = {}
        self._touched: set[Box] = set()

    def deny(self, scene: Scene) -> None:
        """Notes how the view first looked, from this spot, while the condition did not hold."""
        now = Thumbnail(scene.frame.pixels)
        if not self._denied or (changed(self._denied, now) is None and not _people(scene)):
            self._denied = now

    def is_as_denied(self, scene: Scene, thing: Thing) -> bool:
        """Then another answer could only be the answerer's whim."""
        differs = changed(self._denied, Thumbnail(scene.frame.pixels)) if self._denied else None
        if differs is None:
            return False
        return boxes.share(differs, thing.box) < CHANGING.stir if thing.box else not differs.any()

    def disturbed(self, scene: Scene, things: Sequence[Thing]) -> Thing | None:
        """`things` are those of the scene that may be the one."""
        now, boxed = Thumbnail(scene.frame.pixels), {e.box: e for e in things if e.box}
        people = _people(scene)
        covered = boxes.mask(map(boxes.grown, people), now.edges.shape)
        differs = changed(self._before, now, people) if self._before else None
        if not self._spots or (differs is None and scene.things and not people):  # a new view
            self._before, self._spots, self._touched = now, boxed, set()
            return None
        self._touched |= {spot for spot in self._spots if boxes.share(covered, spot)}
        if differs is None:
            return None
        for spot in self._touched:
            seen = 1 - boxes.share(covered, spot)
            elsewhere = boxed and not people and not any(boxes.iou(spot, e) for e in boxed)
            altered = boxes.share(differs & ~covered, spot) >= WATCHING.disturbed * seen
            if seen >= OVERLAP.mostly and (altered or elsewhere):
                return self._spots[spot]
        return None


def _people(scene: Scene) -> list[Box]:
    return [each.box for each in scene.things if each.label in (PERSON, HAND) and each.box]
