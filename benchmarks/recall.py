"""Times recall and the object map's update in a large made-up memory.

Run it as `python -m benchmarks.recall`.
"""

from __future__ import annotations

import itertools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click
import numpy as np
from PIL import Image

from benchmarks.measuring import PHOTOGRAPHS, Spread, photograph, table
from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Detection, Frame
from selftalk_ros.core.geometry import Geometry, Pose
from selftalk_ros.core.ids import new_id
from selftalk_ros.core.query import Fact, Query
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.entries import Entry
from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.memory.map.index import MOST, ObjectIndex
from selftalk_ros.memory.map.object_map import ObjectMap
from selftalk_ros.memory.map.records import MappedEvent
from selftalk_ros.memory.map.tables import Row
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.presets import read_preset
from selftalk_ros.perception.perception import Perception
from training.command import run

THINGS = """table chair mug monitor keyboard sofa lamp book box door window shelf plant bag cord
bottle phone clock picture cabinet printer pillow towel bowl kettle laptop basket cat fan bin"""
KINDS = """wooden metal plastic old new office kitchen garden travel folding round square toy
broken striped"""
ROOMS = ("kitchen", "office", "hallway", "living room")
QUESTIONS = (
    "where did you see my cup?",
    "did you see a giraffe?",
    "what was on the table?",
    "what was next to the sofa?",
    "how many chairs were in the kitchen?",
    "what colour was the kettle?",
    "what did you see today?",
    "has anything changed?",
)
MAP = "made-up"
READINGS = 15


def exchanges(count: int) -> Iterator[Entry]:
    """Five a view, about thousands of names, a few of which come up all the time."""
    chance, things, kinds = random.Random(0), THINGS.split(), KINDS.split()
    names = [" ".join(each) for each in itertools.product(kinds[:10], kinds[5:], things)]
    pose = Pose("map", (1.0, 2.0, 0.0), (0.0, 0.0, 0.0, 1.0))
    for number in range(1, count + 1):
        ground, answer = chance.choice(things[:3]), chance.choice(chance.choice([things, names]))
        query = Query(f"What is on the {ground}?", "identity", "", "on", ground, (ground,))
        fact = Fact(ground, "identity", answer, 0.7, "sure", "model")
        view, spoken = 1 + number // 5, f"{query.text} A {answer}."
        said = Exchange("eye", number, number, view, 0, query.text, answer, 0.7, "sure", spoken)
        yield Entry(replace(said, query=query, fact=fact), time.time_ns(), 1, pose)


def watching(objects: ObjectMap, name: str) -> Callable[[], object]:
    """Each call perceives a photograph with eight things, 2 m before a camera that sidles along."""
    pixels = np.asarray(Image.open(photograph(name)).convert("RGB").resize((640, 480)))
    corners = itertools.product((0.1, 0.3, 0.5, 0.7), (0.2, 0.6))
    found = [
        Detection(label, 0.999, (x, y, x + 0.15, y + 0.2))
        for label, (x, y) in zip(THINGS.split(), corners, strict=False)
    ]
    detector = SimpleNamespace(labels=THINGS.split(), detect=lambda *_: found)
    models: Any = SimpleNamespace(
        preset=read_preset("default"), detector=detector, embedder=None, checker=None
    )
    perception, steps = Perception(models, objects), itertools.count()
    depth = np.full((480, 640), 2.0, np.float32)

    def look() -> Scene:
        camera = Pose("map", (0.0, 0.05 * next(steps), 1.0), (0.5, -0.5, 0.5, -0.5))
        geometry = Geometry(None, camera, (0.8, 1.07, 0.5, 0.5), depth)
        scene = perception.look(Frame(pixels, geometry=geometry))
        perception.hand_over(objects.keep)
        return objects.observe(scene)

    return look


def map_rows(count: int) -> list[Row]:
    """A thing on each square metre round the camera, and as many places and events as it keeps."""
    seed, index, chance = ObjectMap(MAP), ObjectIndex(), random.Random(0)
    watching(seed, PHOTOGRAPHS[1])()
    index.load(seed.unsaved())
    thing, place = next(iter(index.things.values())), next(iter(index.places.values()))
    assert thing.position and place.camera and thing.points is not None
    index, ids, half = ObjectIndex(), [new_id() for _ in range(count)], count**0.5 / 2

    def anywhere() -> tuple[float, float, float]:
        return chance.uniform(-half, half), chance.uniform(-half, half), chance.uniform(0, 1.5)

    for each in ids:
        x, y, z = position = anywhere()
        copy = replace(
            thing,
            id=each,
            labels={chance.choice(THINGS.split()): 1.0},
            rooms={chance.choice(ROOMS): 1.0},
            grounds={chance.choice(ids): 1.0},
            neighbours=dict.fromkeys(chance.choices(ids, k=5), 1.0),
            position=position,
            low=(x - 0.1, y - 0.1, z - 0.1),
            high=(x + 0.1, y + 0.1, z + 0.1),
            points=np.add(thing.points, np.subtract(position, thing.position), dtype=np.float32),
        )
        index.put(copy)
    for _ in range(MOST["places"]):
        index.put(replace(place, id=new_id(), camera=replace(place.camera, position=anywhere())))
    for each in chance.choices(ids, k=MOST["events"]):
        index.put(MappedEvent(new_id(), "moved", index.things[each].label, thing.last, each))
    return index.unsaved()


def milliseconds(work: Callable[[], object]) -> Spread:
    readings = []
    for _ in range(READINGS):
        began = time.perf_counter()
        work()
        readings.append(1000 * (time.perf_counter() - began))
    return Spread.of(readings)


def update(objects: ObjectMap) -> Spread:
    return milliseconds(watching(objects, PHOTOGRAPHS[0]))


@click.command(help="Times recall and the object map's update in a large made-up memory.")
@click.option("--exchanges", "said", type=click.IntRange(1), default=100_000)
@click.option("--things", type=click.IntRange(1), default=10_000)
def main(said: int, things: int) -> None:
    times: dict[str, object] = {"update, empty map": update(ObjectMap(MAP))}
    with tempfile.TemporaryDirectory() as folder:
        Journal(path := Path(folder, "journal")).add(exchanges(said), 10**12, map_rows(things))
        store = MemoryStore(path, Settings(map_name=MAP), print, read_only=True)
        times["update"] = update(store.objects)
        for question in QUESTIONS:
            times[question] = milliseconds(partial(store.recall, load_parser().query(question)))
    click.echo(f"{things} things and {said} exchanges\n")
    click.echo(table({"milliseconds": times}))


if __name__ == "__main__":
    run(main)
