"""How well each noun of the vocabulary fits each part of a picture, by the embedder."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import logit, softmax

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.models.vocabulary import ON_FLOOR, Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.evidence import Evidence
from selftalk_ros.perception.parameters import NAMING, OVERLAP, VISITING

if TYPE_CHECKING:
    from selftalk_ros.models.fast.siglip import SiglipEmbedder

CELLS = 14  # along each side of the picture
SMALL = 2  # cells along each side of the smallest window


def _tiles(side: int, step: int) -> list[Box]:
    starts = [start / CELLS for start in range(0, CELLS - side + 1, step)]
    return [(x, y, x + side / CELLS, y + side / CELLS) for y in starts for x in starts]


def _around(box: Box) -> Box:
    return boxes.grown(box, 0.04)


_SMALL = _tiles(SMALL, 1)
_WINDOWS = [*_SMALL, *_tiles(5, 3), *_tiles(8, 3), boxes.FRAME]


class Windows:
    """Of fixed windows, and of the given regions with and without their surroundings."""

    def __init__(
        self,
        embedder: SiglipEmbedder,
        vocabulary: Vocabulary,
        pixels: Pixels,
        regions: Sequence[Box],
    ) -> None:
        everywhere = [*_WINDOWS, *regions, *(_around(box) for box in regions)]
        self._rows = {box: row for row, box in enumerate(everywhere)}
        vectors = embedder.embed(pixels, everywhere)
        self.vector = vectors[self._rows[boxes.FRAME]].copy()
        """Of the whole picture."""
        firsts = np.cumsum([0, *(len(noun.names) for noun in vocabulary.nouns.values())])[:-1]
        odds = embedder.odds(vectors, vocabulary.phrases)  # so all are learnt at the first glance
        self._match = np.maximum.reduceat(odds[:, : len(vocabulary.names)], firsts, axis=1)
        self._columns = {label: column for column, label in enumerate(vocabulary.nouns)}
        self._rooms = vocabulary.rooms
        rooms = np.array([label in self._rooms for label in vocabulary.nouns])
        self._share = softmax(np.where(rooms, -np.inf, self._match), axis=1)
        rows = slice(len(_SMALL), None)
        lying = odds[rows, -len(vocabulary.doings[ON_FLOOR]) :].max(axis=1)
        best = boxes.intersection(everywhere[rows][lying.argmax()], boxes.FRAME)
        self.lying = best if lying.max() >= VISITING.low else None
        """Where someone may lie on the floor. The detector misses or misnames many who do."""
        self._best = [each[: len(_WINDOWS)].max(axis=0) for each in (self._match, self._share)]

    def evidence(self, label: str, region: Box | None = None) -> Evidence:
        """Where the label fits best, or in one region."""
        if (column := self._columns.get(label)) is None:
            return {}
        match, share = self._best
        if region:
            match, share = self._match[self._rows[region]], self._share[self._rows[region]]
        odds = logit(min(max(float(share[column]), 1e-6), 0.99))
        return {"match": float(match[column]), "share": float(odds)}

    def share(self, labels: Iterable[str], region: Box) -> float:
        """Of these labels together, in a region and its surroundings."""
        columns = [self._columns[label] for label in labels if label in self._columns]
        return float(self._share[self._rows[_around(region)], columns].sum())

    def rough_box(self, label: str) -> Box | None:
        """Round the small windows that the label fits, and that join the one it fits best."""
        if self._best[1][self._columns[label]] < NAMING.placed:
            return None
        across = CELLS - SMALL + 1
        heat = self._share[: len(_SMALL), self._columns[label]].reshape(across, across)
        warm = (heat >= OVERLAP.partly * heat.max()).astype(np.uint8)
        _, patches, stats, _ = cv2.connectedComponentsWithStats(warm)
        left, top, width, height = stats[patches.flat[heat.argmax()], :4].tolist()
        corners = np.array([left, top, left + width + SMALL - 1, top + height + SMALL - 1], float)
        corners += ((corners > 0) & (corners < CELLS)) * NAMING.overhang * np.array([1, 1, -1, -1])
        left, top, right, bottom = (corners / CELLS).tolist()
        return left, top, right, bottom

    @property
    def room(self) -> str:
        if not self._rooms:
            return ""
        match = self._match[self._rows[boxes.FRAME], [self._columns[each] for each in self._rooms]]
        clear = softmax(match).max() >= NAMING.room and match.max() >= NAMING.room_match
        return self._rooms[int(match.argmax())] if clear else ""
