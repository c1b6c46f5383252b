"""Tells a person from a picture of one: on a poster, a screen or a cover."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from selftalk_ros.core.frame import Box
from selftalk_ros.core.geometry import Geometry
from selftalk_ros.core.scene import PERSON
from selftalk_ros.geometry.projection import is_flat
from selftalk_ros.perception import boxes
from selftalk_ros.perception.evidence import HAND
from selftalk_ros.perception.windows import SURROUNDINGS, Windows

if TYPE_CHECKING:
    from selftalk_ros.models.interfaces import Detection

SCREENS = ("picture", "poster", "tv", "monitor")
BEARERS = (*SCREENS, "noticeboard", "calendar", "magazine", "book", "laptop", "tablet", "phone")
BEARER_SCORE = 0.7  # of a screen that the detector has found
INSIDE = 0.92  # share of the person's box within the screen's
LEAST_SHARE = 0.3  # the embedder's, for the bearers round the box,
LEAD = 3.0  # and how many times its share for a person that must be


def is_depiction(
    box: Box, found: Sequence[Detection], windows: Windows | None, geometry: Geometry
) -> bool:
    screens = (each.box for each in found if each.label in BEARERS and each.score >= BEARER_SCORE)
    if boxes.covered(box, screens) >= INSIDE or is_flat(box, geometry):
        return True
    if windows is None:
        return False
    around = boxes.grown(box, SURROUNDINGS)
    share = windows.share(BEARERS, around)
    return share >= max(LEAST_SHARE, LEAD * windows.share((PERSON, HAND), around))
