"""How well each noun of the vocabulary fits each part of a picture, by the embedder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import logit, softmax

from selftalk_ros.core.frame import Box, Pixels
from selftalk_ros.models.vocabulary import Vocabulary
from selftalk_ros.perception import boxes
from selftalk_ros.perception.evidence import Evidence

if TYPE_CHECKING:
    from selftalk_ros.models.fast.siglip import SiglipEmbedder

CELLS = 14  # along each side of the picture
SMALL = 2  # cells along each side of the smallest window
ROUGH_SHARE = 0.25  # of a noun's best share, from which a window is part of its rough box
SURROUNDINGS = 0.04  # margin round a box, as a share of the frame
CLEAR_ROOM = 0.6  # share among the rooms from which one is named,
ROOM_MATCH = -9.5  # if its log-odds reach this: a close-up is of no room


def _tiles(side: int, step: int) -> list[Box]:
    starts = [start / CELLS for start in range(0, CELLS - side + 1, step)]
    return [(x, y, x + side / CELLS, y + side / CELLS) for y in starts for x in starts]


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
        everywhere = [*_WINDOWS, *regions, *(boxes.grown(box, SURROUNDINGS) for box in regions)]
        self._rows = {box: row for row, box in enumerate(everywhere)}
        vectors = embedder.embed(pixels, everywhere)
        self.vector = vectors[self._rows[boxes.FRAME]].copy()
        """Of the whole picture."""
        firsts = np.cumsum([0, *(len(noun.names) for noun in vocabulary.nouns.values())])[:-1]
        self._match = np.maximum.reduceat(embedder.odds(vectors, vocabulary.names), firsts, axis=1)
        self._columns = {label: column for column, label in enumerate(vocabulary.nouns)}
        self._rooms = vocabulary.rooms
        rooms = np.array([label in self._rooms for label in vocabulary.nouns])
        self._share = softmax(np.where(rooms, -np.inf, self._match), axis=1)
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

    def favourite(self, region: Box) -> str:
        """The label that fits the region best."""
        return list(self._columns)[int(self._share[self._rows[region]].argmax())]

    def share(self, labels: Sequence[str], region: Box) -> float:
        """Of these labels together."""
        columns = [self._columns[label] for label in labels if label in self._columns]
        return float(self._share[self._rows[region], columns].sum())

    def rough_box(self, label: str) -> Box:
        """Round the small windows that the label fits, and that join the one it fits best."""
        across = CELLS - SMALL + 1
        heat = self._share[: len(_SMALL), self._columns[label]].reshape(across, across)
        warm = (heat >= ROUGH_SHARE * heat.max()).astype(np.uint8)
        _, patches, stats, _ = cv2.connectedComponentsWithStats(warm)
        left, top, width, height = stats[patches.flat[heat.argmax()], :4].tolist()
        corners = np.array([left, top, left + width + SMALL - 1, top + height + SMALL - 1], float)
        # A window fits once a good part of it lies on the thing, so the outer ones overhang it.
        inner = (corners > 0) & (corners < CELLS)
        left, top, right, bottom = ((corners + inner * [0.4, 0.4, -0.4, -0.4]) / CELLS).tolist()
        return left, top, right, bottom

    @property
    def room(self) -> str:
        if not self._rooms:
            return ""
        match = self._match[self._rows[boxes.FRAME], [self._columns[each] for each in self._rooms]]
        clear = softmax(match).max() >= CLEAR_ROOM and match.max() >= ROOM_MATCH
        return self._rooms[int(match.argmax())] if clear else ""
