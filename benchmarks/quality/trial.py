"""What every section is given."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from benchmarks.quality.recordings import frames_of
from benchmarks.quality.robot import Robot, Watched
from training.perception.pictures import BoxedSet, Picture, read_set

Item = TypeVar("Item")
BOXED_SETS = ("home", "coco")


@dataclass(frozen=True)
class Trial:
    robot: Robot
    data: Path
    cache: Path
    held_out: bool
    """Whether this is the part that shapes nothing, or the part for tuning."""
    only: tuple[str, ...] = ()
    """Recordings are left out unless their names begin with one of these."""
    _watched: dict[str, Watched] = field(default_factory=dict)

    def pick(self, tuning: Item, held_out: Item) -> Item:
        return held_out if self.held_out else tuning

    def rows(self, name: str) -> list[list[str]]:
        """This part's rows of one of our own sets, in `dialogues/`."""
        file = (
            Path(__file__).with_name("dialogues") / f"{name}_{self.pick('tuning', 'held_out')}.tsv"
        )
        return [line.split("\t") for line in file.read_text("utf-8").splitlines()]

    def wants(self, recording: str) -> bool:
        return not self.only or recording.startswith(self.only)

    def watch(self, recording: str) -> Watched:
        """A recording is watched once, however many sections score it."""
        if recording not in self._watched:
            frames = frames_of(recording, self.data, self.cache)
            self._watched[recording] = self.robot.watch(progress(frames, recording))
        return self._watched[recording]

    def boxed(self, name: str) -> tuple[BoxedSet, list[Picture]]:
        """A set of boxed pictures, and those of this part."""
        boxed = read_set(self.data / "boxes" / name, self.robot.vocabulary)
        return boxed, [each for each in boxed.pictures if each.held_out == self.held_out]


def progress(items: Iterable[Item], name: str) -> Iterable[Item]:
    shown: Iterable[Item] = tqdm(items, name, leave=False, disable=None)
    return shown
