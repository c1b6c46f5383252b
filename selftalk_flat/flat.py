"""Reads the flat's plan, worlds/flat.yaml, and its furniture, worlds/furniture.yaml."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from selftalk_flat import mesh
from selftalk_flat.mesh import Array, Mesh
from selftalk_ros.core.tables import read_text

HEIGHT = 2.5
WALL = 0.05  # each room has its own half of a wall
DOOR_WIDTH, DOOR_HEIGHT = 1.0, 2.05
LAPS = (1, 2)
SIDES = {"south": 0, "east": 90, "north": 180, "west": 270}  # degrees that each wall is turned


class Part(NamedTuple):
    finish: str
    mesh: Mesh
    piece: str = ""
    """The innermost piece around it that is a thing in its own right."""
    copy: tuple[object, ...] = ()
    """Tells that piece from others of its kind in the same entry."""


@dataclass(frozen=True, eq=False)
class TrueThing:
    """What is really in the flat. `lap` is 1 or 2 for what is there on odd or even laps only."""

    piece: str
    labels: list[str]
    room: str
    mesh: Mesh
    lap: int = 0
    heap: bool = False


@dataclass(frozen=True)
class Wall:
    """In its own frame it runs along x, with the room towards +y."""

    length: float
    middle: tuple[float, float, float]
    degrees: float
    door: float | None

    def placed(self, shape: Mesh) -> Mesh:
        return shape.turned((0, 0, self.degrees)).moved(self.middle)

    def local(self, shape: Mesh) -> Mesh:
        return shape.moved(np.negative(self.middle).tolist()).turned((0, 0, -self.degrees))

    def blocks(self) -> list[Mesh]:
        """In its own frame. The one over a door comes last."""
        end = self.length / 2 + WALL
        spans = [(-end, end, 0.0)]
        if self.door is not None:
            left, right = self.door - DOOR_WIDTH / 2, self.door + DOOR_WIDTH / 2
            spans = [(-end, left, 0.0), (right, end, 0.0), (left, right, DOOR_HEIGHT)]
        return [
            mesh.box((right - left, WALL, HEIGHT - foot)).moved(
                ((left + right) / 2, -WALL / 2, foot)
            )
            for left, right, foot in spans
        ]


@dataclass(frozen=True)
class Room:
    name: str
    middle: tuple[float, float]
    size: tuple[float, float]
    floor: str
    paint: str
    walls: list[Wall]
    entries: dict[int, list[list[Part]]] = field(default_factory=lambda: defaultdict(list))
    """What stands in it, by `lap`. What is always there is under 0."""

    def obstacles(self, lap: int = 0) -> Iterator[tuple[Array, Array]]:
        """The lowest and highest corner of each entry of that `lap` and, for 0, of each wall."""
        solids = [wall.placed(block) for wall in self.walls for block in wall.blocks() if not lap]
        solids += [mesh.joined([part.mesh for part in entry]) for entry in self.entries[lap]]
        for low, high in (solid.bounds for solid in solids):
            if high[2] > 0.05:  # a rug is none
                yield low, high


class Flat:
    def __init__(self, worlds: Path) -> None:
        plan = yaml.safe_load(read_text(worlds / "flat.yaml"))
        furniture = yaml.safe_load(read_text(worlds / "furniture.yaml"))
        self.finishes: dict[str, list[str]] = furniture["finishes"]
        self._pieces = furniture["pieces"]
        self._labels: dict[str, list[str]] = furniture.get("things", {})
        self._heaps: list[str] = furniture.get("heaps", [])
        self.rooms = [self._room(name, room) for name, room in plan["rooms"].items()]

    def things(self) -> Iterator[TrueThing]:
        for room in self.rooms:
            for wall in room.walls[::3]:  # south and west, as each doorway has two sides
                if wall.door is not None:
                    gap = mesh.box((DOOR_WIDTH, 2 * WALL, DOOR_HEIGHT)).moved((wall.door, -WALL, 0))
                    yield TrueThing("doorway", ["door"], room.name, wall.placed(gap))
            for lap, entries in room.entries.items():
                copies = defaultdict(list)
                for index, entry in enumerate(entries):
                    for part in entry:
                        copies[part.piece, index, part.copy].append(part.mesh)
                for (piece, *_), shapes in copies.items():
                    if piece:
                        labels, heap = self._labels[piece], piece in self._heaps
                        yield TrueThing(piece, labels, room.name, mesh.joined(shapes), lap, heap)

    def _room(self, name: str, plan: Mapping[str, Any]) -> Room:
        (west, east), (south, north) = plan["x"], plan["y"]
        x, y = (west + east) / 2, (south + north) / 2
        size = east - west, north - south
        middles = (x, south + WALL), (east - WALL, y), (x, north - WALL), (west + WALL, y)
        room = Room(name, (x, y), size, plan["floor"], plan["paint"], [])
        for (side, degrees), middle, length in zip(SIDES.items(), middles, size * 2, strict=True):
            wall = Wall(length - 2 * WALL, (*middle, 0), degrees, plan.get("doors", {}).get(side))
            room.walls.append(wall)
            for entry in plan.get(side, ()):
                if (lap := entry.get("lap", 0)) not in (0, *LAPS):
                    raise ValueError(f"lap must be 1 or 2, not {lap!r}")
                parts = [part._replace(mesh=wall.placed(part.mesh)) for part in self._parts(entry)]
                room.entries[lap].append(parts)
        return room

    def _parts(self, entry: Mapping[str, Any], inherited: str = "") -> Iterator[Part]:
        finish = entry.get("finish", inherited)
        parts = (
            self._piece(entry["use"], finish) if "use" in entry else [Part(finish, _shape(entry))]
        )
        count, *stride = entry.get("repeat", (1, 0, 0, 0))
        angles = np.linspace(0, 360, entry.get("around", 1), endpoint=False)
        sides = (1, -1) if entry.get("pair") else (1,)
        for part, angle, index, side in itertools.product(parts, angles, range(count), sides):
            shape = part.mesh.scaled(entry.get("scale", (1, 1, 1)))
            shape = shape.turned(np.add(entry.get("turn", (0, 0, 0)), (0, 0, angle)))
            shape = shape.moved(np.add(entry.get("at", (0, 0, 0)), np.multiply(stride, index)))
            copy = (angle, index, side, part.copy) if part.piece else ()
            yield part._replace(mesh=shape.scaled((side, 1, 1)), copy=copy)

    def _piece(self, name: str, finish: str) -> list[Part]:
        own = name if name in self._labels else ""
        return [
            part._replace(copy=(index, part.copy)) if part.piece else part._replace(piece=own)
            for index, entry in enumerate(self._pieces[name])
            for part in self._parts(entry, finish)
        ]


def _shape(entry: Mapping[str, Any]) -> Mesh:
    if "box" in entry:
        return mesh.box(entry["box"], entry.get("round", 0.0))
    if "rod" in entry:
        return mesh.rod(entry["rod"], entry["radius"])
    if "disc" in entry:
        return mesh.disc(entry["disc"])
    if "ball" in entry:
        return mesh.ball(entry["ball"])
    return mesh.lathe(entry["lathe"]) if "lathe" in entry else mesh.panel(entry["panel"])
