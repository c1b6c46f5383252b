"""A room of patterned blocks, rendered with depth, and a robot in it whose detector is perfect."""

import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

from selftalk_ros.core.frame import Detection, Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.models.presets import BUILT_IN
from selftalk_ros.perception.perception import Perception

WIDTH, HEIGHT = 320, 240
INTRINSICS = (0.8, 0.8 * WIDTH / HEIGHT, 0.5, 0.5)
PATTERN = np.random.default_rng(0).uniform(0.6, 1.0, 4099)


@dataclass(frozen=True)
class Block:
    """`foot` is the middle of its underside. One with no label is not detected."""

    label: str
    foot: tuple
    size: tuple
    color: tuple

    def at(self, *foot):
        return replace(self, foot=foot)

    @property
    def middle(self):
        return np.add(self.foot, (0, 0, self.size[2] / 2))


WALLS = [
    Block("", (0, 0, -0.1), (12, 12, 0.1), (150, 150, 150)),
    Block("", (3.5, 0, 0), (0.2, 12, 3), (220, 220, 220)),
    Block("", (0, 3.5, 0), (12, 0.2, 3), (200, 220, 200)),
]
TABLE = Block("table", (2, 0, 0), (0.8, 1.2, 0.5), (130, 80, 40))
RED_MUG = Block("mug", (1.8, 0.3, 0.5), (0.14, 0.14, 0.18), (220, 30, 30))
BLUE_MUG = Block("mug", (1.8, -0.3, 0.5), (0.14, 0.14, 0.18), (30, 60, 220))
SOFA = Block("sofa", (0, 2.6, 0), (2.2, 0.8, 0.45), (220, 190, 140))
BACKPACK = Block("backpack", (0.4, 2.4, 0.45), (0.3, 0.2, 0.35), (40, 150, 60))
FURNISHED = [TABLE, RED_MUG, BLUE_MUG, SOFA, BACKPACK]
AT_TABLE, AT_SOFA = (0.0, 0.0, 0), (0.0, 0.0, 90)


@cache
def render(blocks, x, y, degrees):
    """The pixels, the depth, each block's box, and the camera's rotation."""
    turn = Rotation.from_euler("ZYX", [degrees, 15, 0], degrees=True)
    optical = turn * Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
    fx, fy, cx, cy = INTRINSICS
    us, vs = np.meshgrid((np.arange(WIDTH) + 0.5) / WIDTH, (np.arange(HEIGHT) + 0.5) / HEIGHT)
    rays = np.array([(us - cx) / fx, (vs - cy) / fy, np.ones_like(us)])
    rays = np.tensordot(optical.as_matrix(), rays, 1).astype(np.float32) + 1e-9
    origin = np.array([x, y, 1.0], np.float32)[:, None, None]
    depth, nearest = np.full(us.shape, np.inf, np.float32), np.zeros(us.shape, int)
    blocks = [*WALLS, *blocks]
    for number, block in enumerate(blocks):
        half = np.divide(block.size, 2)
        ends = [
            (np.float32(block.middle + s * half)[:, None, None] - origin) / rays for s in (-1, 1)
        ]
        enters, leaves = np.minimum(*ends).max(axis=0), np.maximum(*ends).min(axis=0)
        hit = (enters > 0) & (enters < leaves) & (enters < depth)
        depth[hit], nearest[hit] = enters[hit], number
    feet = np.array([block.foot for block in blocks])[nearest].transpose(2, 0, 1)
    sides = np.array([0.04 if max(block.size) < 0.5 else 0.13 for block in blocks])[nearest]
    cells = np.floor((origin + rays * np.minimum(depth, 50) - feet) / sides + 0.37).astype(int)
    salt = np.array([zlib.crc32(bytes(block.color)) for block in blocks])[nearest]
    shade = PATTERN[(cells[0] * 7919 + cells[1] * 104729 + cells[2] * 613 + salt) % len(PATTERN)]
    pixels = np.array([block.color for block in blocks])[nearest] * shade[..., None]
    boxes = {
        block: tuple(float(f(each[seen])) for f in (np.min, np.max) for each in (us, vs))
        for number, block in enumerate(blocks)
        if block.label and (seen := nearest == number).sum() > 100
    }
    return pixels.astype(np.uint8), np.where(np.isinf(depth), np.nan, depth), boxes, optical


class _InRoom(Perception):
    """With no embedder, it has to be told the kind of room."""

    room = ""

    def _track(self, scene, *more):
        return super()._track(replace(scene, room=self.room), *more)


class Robot:
    """The real perception, before a map. `senses` is "depth", "poses" or "camera"."""

    def __init__(self, objects, senses="depth", frame_id="map"):
        self.objects, self.senses, self.frame_id = objects, senses, frame_id
        self.now, self.jumps, self.error, self.score = 0.0, 0, (0.0, 0.0, 0.0), 0.9995
        self.world = Rotation.identity()
        self.found = {}
        files = {"vocabulary.yaml": Path(__file__).with_suffix(".yaml")}
        preset = SimpleNamespace(
            data_file=lambda name: files.get(name, BUILT_IN / "default" / name)
        )
        models = SimpleNamespace(preset=preset, detector=self, embedder=None, checker=None)
        self.perception = _InRoom(models, objects)
        self.labels = self.perception.vocabulary.labels

    def detect(self, pixels, nouns):
        return [Detection(label, self.score, box) for label, box in self.found[id(pixels)]]

    def frame(self, blocks, viewpoint, room="", overlooked=()):
        pixels, depth, boxes, optical = render(tuple(blocks), *viewpoint)
        geometry = Geometry()
        if self.senses != "camera":
            position = self.world.apply(np.add((*viewpoint[:2], 1.0), self.error))
            orientation = (self.world * optical).as_quat()
            camera = Pose(self.frame_id, tuple(position.tolist()), tuple(orientation.tolist()))
            depth = depth if self.senses == "depth" else None
            geometry = Geometry(None, camera, INTRINSICS, depth, self.jumps)
        self.found[id(pixels)] = [(b.label, box) for b, box in boxes.items() if b not in overlooked]
        self.perception.room = room
        return Frame(pixels, "eye", round(self.now * 1e9), geometry)

    def see(self, frame, seconds=1.0):
        """The stream's next frame, as the pipeline passes it on."""
        self.now += seconds
        scene = self.perception.update(replace(frame, stamp_ns=round(self.now * 1e9)), self.now)
        self.perception.hand_over(self.objects.keep)
        return self._in_order(self.objects.observe(scene))

    def scene(self, blocks, viewpoint, **options):
        """A look that leaves nothing behind."""
        frame = self.frame(blocks, viewpoint, **options)
        return self._in_order(self.perception.peek(frame, self.now, None))

    def visit(self, blocks, viewpoint, frames=7, **options):
        """Comes back after a minute, and stands for so many seconds.

        Returns the last scene, with the events of them all.
        """
        frame = self.frame(blocks, viewpoint, **options)
        self.perception.restart()
        self.now += 60
        shaded = frame.pixels.copy()  # a shadow in a corner calls for a second glance
        shaded[-20:, :20] //= 2
        self.found[id(shaded)] = self.found[id(frame.pixels)]
        later = replace(frame, pixels=shaded)
        scenes = [self.see(frame if second < 3 else later) for second in range(frames)]
        return replace(scenes[-1], events=tuple(e for scene in scenes for e in scene.events))

    def sees_taken(self, block, blocks, viewpoint):
        """Someone reaches for the block, and goes off with it. Returns the events."""
        self.visit(blocks, viewpoint)
        x, y, z = block.foot
        hand = Block("hand", (x - 0.1, y + 0.1, z + 0.1), (0.12, 0.12, 0.12), (9, 9, 9))
        reaching = self.frame([*blocks, hand], viewpoint)
        after = self.frame([each for each in blocks if each != block], viewpoint)
        return [e for frame in [reaching] * 2 + [after] * 3 for e in self.see(frame).events]

    def _in_order(self, scene):
        """With its things in the order of the blocks."""
        order = {box: n for n, (_, box) in enumerate(self.found[id(scene.frame.pixels)])}
        return replace(
            scene, things=tuple(sorted(scene.things, key=lambda t: order.get(t.box, 99)))
        )

    def lap(self, blocks):
        """The kind and the label of each event."""
        stops = {"kitchen": AT_TABLE, "living room": AT_SOFA}
        scenes = [self.visit(blocks, viewpoint, room=room) for room, viewpoint in stops.items()]
        return [(event.kind, event.thing.label) for scene in scenes for event in scene.events]


def labelled(scene, label):
    """The things with that label, from left to right."""
    return sorted((each for each in scene.things if each.label == label), key=lambda t: t.box)
