"""Cuts a stream of frames into views, and picks the frames that are worth the models' time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from selftalk_ros.core.frame import Box, Frame, Pixels, View
from selftalk_ros.core.ids import new_id
from selftalk_ros.perception import boxes
from selftalk_ros.perception.alignment import Alignment, changed, patches
from selftalk_ros.perception.boxes import Array
from selftalk_ros.perception.keyframes import Keyframe
from selftalk_ros.perception.parameters import OVERLAP, VIEWING
from selftalk_ros.perception.thumbnail import Thumbnail

INTERVAL = 0.2  # seconds between the frames that are looked at


@dataclass(eq=False)
class UsableFrame:
    """A usable frame, when it was seen, and what had changed since the frame before."""

    frame: Frame
    thumbnail: Thumbnail
    time: float
    previous: Thumbnail | None = None

    @cached_property
    def motion(self) -> Array | None:
        return changed(self.previous, self.thumbnail) if self.previous else None

    @property
    def at_rest(self) -> bool:
        return self.motion is not None and bool(self.motion.mean() <= VIEWING.stirred)

    def is_worth_a_glance(self, examined: Keyframe) -> bool:
        if (elapsed := self.time - examined.last.scene_time) < VIEWING.soonest:
            return False
        since = Alignment(examined.picture, self.thumbnail, examined.loose)
        if not since.shaken:
            moved_on = elapsed >= VIEWING.settling and since.overlap < OVERLAP.wholly
            return moved_on or elapsed >= VIEWING.lingering
        differs = since.shaken[1]
        if differs.mean() < VIEWING.stirred / 2:
            return False
        people = boxes.mask(map(boxes.grown, examined.people), differs.shape)
        if np.mean(differs & ~people) >= VIEWING.stirred / 2:
            return elapsed >= VIEWING.settling or self.at_rest
        # A person who has gone has changed much of their box; one who fidgets has not.
        gone = differs[people].mean() >= OVERLAP.partly and self.at_rest
        return bool(gone or elapsed >= VIEWING.lingering)


@dataclass(frozen=True)
class _Place:
    landmarks: tuple[Array, Array]
    time: float


class ViewTracker:
    """Show it frames with `see`, and collect views with `poll`. Times are seconds that never fall.

    A moving camera gives a view when little is left of the last one. A still camera gives one when
    a patch of the picture changes, and that patch is the view's focus.
    """

    def __init__(self) -> None:
        self.shown: UsableFrame | None = None
        """The frame of the present view."""
        self.newest: UsableFrame | None = None
        """The last frame, if it was usable."""
        self._sketch: tuple[Array, float] | None = None
        self._places: dict[int, _Place] = {}  # by the id of the first view, the latest last
        self._retracing = False
        self._background: Thumbnail | None = None  # the first view since the camera last moved
        self._place = self._newcomer = 0
        self._foreground = 0.0  # share of `shown` that differs from the background
        self._next: UsableFrame | None = None
        self._due = self._rests_since = 0.0
        self._differs_since: float | None = None

    def is_repeat(self, pixels: Pixels, now: float) -> bool:
        """Far cheaper than `see`, which a still camera would keep busy all day."""
        sample = cv2.resize(pixels, (160, 120), interpolation=cv2.INTER_NEAREST)
        sketch = cv2.resize(sample, (32, 24), interpolation=cv2.INTER_AREA)
        last, when = self._sketch or (sketch, -math.inf)
        if now - when < VIEWING.repeating and cv2.absdiff(sketch, last).max() <= VIEWING.noise:
            return True
        self._sketch = sketch, now
        return False

    def see(self, frame: Frame, now: float) -> str | None:
        """Takes in a frame. Returns its flaw if it is not usable."""
        previous, self.newest = self.newest.thumbnail if self.newest else None, None
        thumbnail = Thumbnail(frame.pixels)
        if thumbnail.flaw:
            return thumbnail.flaw
        self.newest = new = UsableFrame(frame, thumbnail, now, previous)
        since = Alignment(self.shown.thumbnail, thumbnail) if self.shown else None
        if not (since and since.shaken):
            self._camera_moved(new, since.overlap if since else 0.0)
        elif since.shaken[1].mean() >= VIEWING.noticeable:
            self._scene_changed(new)
        else:
            self._next = self._differs_since = None
        return None

    def poll(self, now: float) -> View | None:
        """The next view, once it is due."""
        return self._begin(self._next) if self._next and now >= self._due else None

    @property
    def leaving(self) -> bool:
        """The camera has moved on from the present view, and the next is being chosen."""
        return self._next is not None and self._differs_since is None

    def _camera_moved(self, new: UsableFrame, overlap: float) -> None:
        if self._differs_since is not None or overlap >= VIEWING.same_place:
            self._next = self._differs_since = None
        if overlap >= VIEWING.same_place:
            return
        if self._next is None:
            self._next, self._due = new, new.time + VIEWING.choosing
        elif new.thumbnail.sharpness >= self._next.thumbnail.sharpness:
            self._next = new

    def _scene_changed(self, new: UsableFrame) -> None:
        if self._differs_since is None:
            self._differs_since = self._rests_since = new.time
        if not new.at_rest:
            self._rests_since = new.time
        foreground = self._before_background(new)
        arrived = foreground is None or _has_grown(self._foreground, foreground.mean())
        patience = VIEWING.arriving if arrived else VIEWING.fidgeting
        self._next = new
        self._due = min(self._differs_since + patience, self._rests_since + VIEWING.settling)

    def _before_background(self, new: UsableFrame) -> Array | None:
        return changed(self._background, new.thumbnail) if self._background else None

    def _begin(self, new: UsableFrame) -> View:
        view_id, focus, hereabouts = new_id(), None, False
        foreground, earlier = self._before_background(new), self._foreground
        self._foreground = 0.0 if foreground is None else float(foreground.mean())
        if foreground is None:
            self._place, hereabouts = self._visit(new, view_id)
        if foreground is None or self._foreground < VIEWING.noticeable:
            self._background = new.thumbnail
        elif self.shown and (recent := changed(self.shown.thumbnail, new.thumbnail)) is not None:
            fresh = foreground & recent
            enough = fresh.mean() >= VIEWING.noticeable / 2
            focus = boxes.grown(patches(fresh if enough else foreground)[0])
            focus = boxes.intersection(focus, boxes.FRAME)
        self.shown, self._next, self._differs_since = new, None, None
        # What has come in is a new subject, though the room is the same. Moving about, it is not.
        if earlier < VIEWING.noticeable or _has_grown(earlier, self._foreground):
            self._newcomer = view_id
        return View(view_id, new.frame, self._newcomer if focus else self._place, focus, hereabouts)

    def _visit(self, new: UsableFrame, view_id: int) -> tuple[int, bool]:
        """The place that a view shows, and whether the last view or a part of this was known."""
        overlaps = {
            place: Alignment(known, new.thumbnail).overlap
            for place, known in self._places.items()
            if new.time - known.time <= VIEWING.remembering
        }
        place = max(overlaps, key=overlaps.__getitem__, default=view_id)
        place = place if overlaps.get(place, 0.0) >= VIEWING.same_place else view_id
        hereabouts = self._retracing or any(list(overlaps.values())[: -VIEWING.just_left])
        self._retracing = place != view_id
        first = self._places.pop(place, new.thumbnail)
        self._places[place] = _Place(first.landmarks, new.time)
        self._places = dict(list(self._places.items())[-VIEWING.most_places :])
        return place, hereabouts


def same_view(earlier: Thumbnail, later: Thumbnail, ignoring: Sequence[Box] = ()) -> bool:
    """Whether two pictures show one place, with nothing noticeably changed outside some boxes."""
    since = Alignment(earlier, later)
    if since.shaken:
        ignored = boxes.mask(map(boxes.grown, ignoring), since.shaken[1].shape)
        return bool(np.mean(since.shaken[1] & ~ignored) < VIEWING.noticeable)
    return since.overlap >= VIEWING.same_place


def _has_grown(earlier: float, foreground: float) -> bool:
    return foreground >= 2 * earlier + VIEWING.noticeable
