"""`selftalk look`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selftalk_ros.cli import options
from selftalk_ros.cli.output import echo, progress, warn
from selftalk_ros.core.errors import ImageError, ModelError, SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.runtime.loading import start_models

if TYPE_CHECKING:
    from selftalk_ros.core.scene import Scene


@click.command()
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=Path)
@options.settings("rotate", *options.MODEL)
@click.option("--jsonl", is_flag=True, help="Print one JSON object for each image.")
def look(images: tuple[Path, ...], jsonl: bool, **values: Any) -> None:
    """List the things in each IMAGE that it is sure enough of to talk about."""
    from selftalk_ros.models.presets import read_preset
    from selftalk_ros.perception.perception import Perception
    from selftalk_ros.sources.pictures import read_frame

    settings = Settings(**values)
    if missing := next((image for image in images if not image.is_file()), None):
        raise SelfTalkError(f"There is no image file {click.format_filename(missing)!r}.")
    preset = read_preset(settings.model)
    if not (preset.detector or preset.embedder):
        raise ModelError(
            f"The model {settings.model} has no detector and no embedder to look with."
        )
    models = start_models(settings, warn, asker=False)
    perception, failures = Perception(models), 0
    for image in progress(images, len(images), "image"):
        try:
            frame = read_frame(image, settings.rotate)
        except ImageError as error:
            warn(str(error))
            failures += 1
            continue
        scene = perception.look(frame)
        if scene.flaw:
            warn(f"{image} is too {scene.flaw} to make anything out.")
        else:
            scene = perception.confirm(scene, models.look(frame.pixels))
        echo(_as_json(scene) if jsonl else _as_text(scene))
    if failures:
        raise SelfTalkError(f"{failures} of the {len(images)} images could not be read.")


def _as_json(scene: Scene) -> str:
    things = [] if scene.flaw else [thing.as_json() for thing in scene.things]
    return json.dumps({"source": scene.frame.source, "things": things, "room": scene.room})


def _as_text(scene: Scene) -> str:
    from selftalk_ros.perception.relations import ground_of, side_of

    lines = []
    for thing in () if scene.flaw else scene.things:
        ground = ground_of(thing, scene)
        where = [side_of(thing), f"{ground[0]} the {ground[1].label}" if ground else ""]
        lines.append(f"{thing.confidence:4.0%}  {thing.label:16} {', '.join(filter(None, where))}")
    heading = f"[{click.format_filename(scene.frame.source)}] {scene.room}"
    return "\n".join(line.rstrip() for line in (heading, *(lines or ["Nothing for sure."])))
