"""Writes the flat as Gazebo models: one for what is always there, and one for each kind of lap.

It has to render in software beside the language models. So a room has one mesh for each finish,
and its shadows are painted on the floor and the walls beforehand.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from selftalk_flat import mesh, textures
from selftalk_flat.flat import HEIGHT, LAPS, Flat, Room
from selftalk_flat.mesh import Array, Mesh

DETAIL = 160  # pixels a metre on floors and walls
SHADOW = 0.6  # how dark a surface is where something touches it
REACH = 0.9  # metres over which a shadow fades

VISUAL = """
<visual name="{name}">
  <cast_shadows>false</cast_shadows>
  <geometry><mesh><uri>model://flat/{name}.obj</uri></mesh></geometry>
  <material>
    <diffuse>1 1 1</diffuse><specular>0.04 0.04 0.04</specular>
    <pbr><metal>
      <albedo_map>model://flat/{name}.png</albedo_map>
      <metalness>0</metalness><roughness>0.6</roughness>
    </metal></pbr>
  </material>
</visual>"""
COLLISION = """
<collision name="{name}">
  <pose>{middle} 0 0 0</pose><geometry><box><size>{size}</size></box></geometry>
</collision>"""
MODEL = """<?xml version="1.0"?>
<sdf version="1.9"><model name="{}"><static>true</static><link name="rooms">{}
</link></model></sdf>
"""


def write_model(flat: Flat, folder: Path) -> None:
    """Gazebo finds it as model://flat if the folder is called `flat` and its parent is searched."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.sdf").write_text(MODEL.format("flat", "".join(_elements(flat, 0, folder))))
    for lap in LAPS:
        elements = "".join(_elements(flat, lap, folder))
        (folder / f"lap{lap}.sdf").write_text(MODEL.format(f"lap{lap}", elements))


def _elements(flat: Flat, lap: int, folder: Path) -> Iterator[str]:
    """Writes the files that they name."""
    for room in flat.rooms:
        for surface, shape, texture in _surfaces(flat, room, lap):
            name = f"{room.name}_{lap}_{surface}"
            (folder / f"{name}.obj").write_text(shape.as_obj())
            picture = Image.fromarray(np.clip(texture, 0, 255).astype(np.uint8))
            picture.save(folder / f"{name}.png", compress_level=1)
            yield VISUAL.format(name=name)
        for index, (low, high) in enumerate(room.obstacles(lap)):
            middle, size = (" ".join(map(str, each)) for each in ((low + high) / 2, high - low))
            yield COLLISION.format(name=f"{room.name}_{index}", middle=middle, size=size)


def _surfaces(flat: Flat, room: Room, lap: int) -> Iterator[tuple[str, Mesh, Array]]:
    by_finish = defaultdict(list)
    for entry in room.entries[lap]:
        for part in entry:
            by_finish[part.finish].append(part.mesh)
    for finish, shapes in by_finish.items():
        yield finish, mesh.joined(shapes), textures.draw(*flat.finishes[finish])
    if not lap:
        yield from _shell(flat, room, [shape for shapes in by_finish.values() for shape in shapes])


def _shell(flat: Flat, room: Room, furniture: Sequence[Mesh]) -> Iterator[tuple[str, Mesh, Array]]:
    """Walls, floor and ceiling."""
    paint = textures.draw(*flat.finishes[room.paint])
    for index, wall in enumerate(room.walls):
        size, blocks = (wall.length, HEIGHT), mesh.joined(wall.blocks())
        blocks = replace(blocks, uv=np.clip(_spread(blocks, size), 0.002, 0.998))
        near = [wall.local(shape) for shape in furniture]
        yield f"wall{index}", wall.placed(blocks), _shaded(paint, size, near)

    # Stood on its edge, the floor is shaded as a wall is.
    (x, y), depth = room.middle, room.size[1]
    near = [shape.moved((-x, -y - depth / 2, 0)).turned((-90, 0, 0)) for shape in furniture]
    floor = mesh.panel(room.size).turned((90, 0, 0)).moved((x, y + depth / 2, 0))
    yield "floor", floor, _shaded(textures.draw(*flat.finishes[room.floor]), room.size, near)
    # It has no upper side, so Gazebo's window can look in from above.
    ceiling = mesh.panel(room.size).turned((-90, 0, 0)).moved((x, y - depth / 2, HEIGHT))
    yield "ceiling", ceiling, textures.draw("white")


def _spread(shape: Mesh, size: Sequence[float]) -> Array:
    """Where its points fall on a panel of this size, as texture coordinates."""
    return np.asarray(shape.points[:, ::2] / (-size[0], size[1]) + (0.5, 0))


def _shaded(pattern: Array, size: Sequence[float], shapes: Sequence[Mesh]) -> Array:
    """The pattern over a panel, darker at the edges and behind the shapes that stand before it."""
    width, height = (round(metres * DETAIL) for metres in size)
    light = np.ones((height, width), np.float32)
    cv2.rectangle(light, (0, 0), (width, height), (1 - SHADOW / 2,), DETAIL // 12)
    for gap, shape in sorted(((s.points[:, 1].min(), s) for s in shapes), key=lambda it: -it[0]):
        if gap < REACH:
            outline = cv2.convexHull((_spread(shape, size) * (width, height)).astype(np.int32))
            cv2.fillConvexPoly(light, outline, (1 - SHADOW * (1 - (gap / REACH) ** 2),))
    light = (cv2.blur(light, (9, 9)) + cv2.GaussianBlur(light, (0, 0), DETAIL / 8)) / 2
    tile = cv2.resize(pattern, (DETAIL, DETAIL), interpolation=cv2.INTER_AREA)
    tiled = np.tile(tile, (height // DETAIL + 1, width // DETAIL + 1, 1))[:height, :width]
    return np.asarray(tiled * light[::-1, :, None])
