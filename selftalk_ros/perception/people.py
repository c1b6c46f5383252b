"""Who is there, who has come and who has left. No one leaves by being missed by the detector."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from selftalk_ros.core.frame import Box
from selftalk_ros.core.scene import PERSON, Event, Thing
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import patches
from selftalk_ros.perception.background import Background
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.crops import Crop
from selftalk_ros.perception.keyframes import Keyframe, Overlay
from selftalk_ros.perception.parameters import CHANGING, OVERLAP, VISITING


@dataclass
class _Visitor:
    thing: Thing
    keyframe: Keyframe
    """The last that showed them, and `thing` has their box in it."""
    box: Box
    trail: Box
    """Where they were last seen, or seen to move."""
    came: bool
    """Their place had been seen without them."""
    established: bool = False
    detected: float = 0.0
    """When the detector last found them."""


class People:
    def __init__(self) -> None:
        self.present: list[Thing] = []
        """Those who are surely in the last keyframe, whether the detector found them or not."""
        self.lost: dict[int, Box] = {}
        """By track, where those are whom it did not find."""
        self._visitors: dict[int, _Visitor] = {}

    def follow(self, motion: Array | None) -> None:
        """Takes what has moved from one frame to the next, which shows where people go."""
        moving = patches(motion) if self._visitors and motion is not None else []
        for visitor in self._visitors.values():
            if near := [each for each in moving if boxes.iou(each, boxes.grown(visitor.trail))]:
                visitor.trail = boxes.union(near)

    def update(
        self,
        overlay: Overlay,
        sighted: Mapping[int, Thing],
        background: Background,
        crop: Callable[[Box], Crop],
    ) -> list[Event]:
        """`sighted` are the people and hands, by track. The keyframe gains those who are lost."""
        here, events, earlier = overlay.here, [], self._visitors
        now, self._visitors, self.lost = here.last.scene_time, {}, {}
        missing = {key: each for key, each in earlier.items() if key not in sighted}
        for key, thing in sorted(sighted.items(), key=lambda each: -each[1].confidence):
            if not (box := thing.box):
                continue
            whole = thing.label == PERSON or box[3] - box[1] > OVERLAP.wholly  # no arm is so tall
            sure = whole and thing.confidence >= VISITING.sure
            visitor = earlier.get(key)
            if not sure and _is_background(box, background):  # the detector has slipped
                missing |= {key: visitor} if visitor else {}
                continue
            # The tracker takes someone who has changed their shape, or was hidden, for another.
            known = [each for each in missing if missing[each].established]
            if sure and known and not (visitor and visitor.established):
                visitor = missing.pop(
                    min(known, key=lambda k: boxes.distance(missing[k].trail, box))
                )
            if not visitor:
                others = [each.trail for each in earlier.values() if each.established]
                beside = boxes.covered(boxes.grown(box), others) > 0
                emerged = beside and not boxes.is_cut(box, below=False)
                seen = background.stands and background.knows(box)
                came = seen and not (_is_background(box, background) or emerged)
                visitor = _Visitor(thing, here, box, box, came)
            thing = replace(thing, id=key, label=PERSON)
            if sure and visitor.came and not visitor.established:
                events.append(Event("appeared", thing, now))
            confidence = max(thing.confidence, visitor.thing.confidence)
            self._visitors[key] = _Visitor(
                *(replace(thing, confidence=confidence), here, box, box, visitor.came),
                established=sure or visitor.established,
                detected=now,
            )
        for key, visitor in missing.items():
            sought = visitor.established and now - visitor.detected < VISITING.undetected
            if sought and self._has_left(key, visitor, overlay, background, crop):
                events.append(Event("gone", visitor.thing, now))
        here.people.extend(self.lost.values())
        visitors = (each for each in self._visitors.values() if each.established)
        self.present = [each.thing for each in visitors if each.keyframe is here]
        return events

    def _has_left(
        self,
        key: int,
        visitor: _Visitor,
        overlay: Overlay,
        background: Background,
        crop: Callable[[Box], Crop],
    ) -> bool:
        """Otherwise they are kept where they are found or, if that cannot be told, forgotten."""
        here, since, foreground = (
            overlay.here,
            overlay.since(visitor.keyframe),
            background.foreground,
        )
        if foreground is None:
            if here.last.scene_time - visitor.keyframe.last.scene_time < VISITING.unseen:
                self._visitors[key] = visitor
            return False
        box, trail = since.carry(visitor.box) if since.overlap else visitor.box, visitor.trail
        found = [e.box for e in self._visitors.values() if e.established and e.keyframe is here]
        if boxes.within(box, boxes.FRAME) < OVERLAP.mostly:
            return False  # the camera has turned away
        hidden = max(boxes.covered(box, found), boxes.covered(trail, found)) > OVERLAP.mostly
        unchanged = (
            since.differs is not None and boxes.share(since.differs, box) < OVERLAP.partly / 2
        )
        shapes = [
            each
            for each in patches(foreground & ~boxes.mask(map(boxes.grown, found), foreground.shape))
            if boxes.area(each) >= OVERLAP.partly * boxes.area(box)
        ]
        places = sorted(shapes, key=lambda each: not boxes.iou(each, trail))[:1]
        if not (hidden or background.knows(box)):  # so they may lie partly where they stood
            places = [boxes.union([box, *(places or [trail])])]
        stayed = unchanged and not hidden
        place = box if stayed else next((e for e in places if crop(e).shows_someone), None)
        if place:
            self.lost[key] = place = boxes.intersection(place, boxes.FRAME)
            thing = replace(visitor.thing, box=place, detected=False)
            self._visitors[key] = replace(
                visitor, thing=thing, keyframe=here, box=place, trail=place
            )
            return False
        if hidden or not background.stands:
            return False
        # One who sinks out of sight, behind a bed or below the frame, has not gone anywhere.
        return trail[1] < boxes.centre(box)[1] or boxes.is_cut(trail, below=False)


def _is_background(box: Box, background: Background) -> bool:
    foreground = background.foreground if background.knows(box) else None
    least = CHANGING.stir if boxes.is_cut(box, below=False) else OVERLAP.partly
    return foreground is not None and boxes.share(foreground, box) < least
