"""The `simulator` executable: builds the flat, then becomes Gazebo."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

import click
import yaml

from selftalk_flat.flat import Flat
from selftalk_flat.model import write_model
from selftalk_ros.core.errors import SelfTalkError

FOLDER = click.Path(file_okay=False, path_type=Path, resolve_path=True)


@click.command()
@click.argument("worlds", type=FOLDER)
@click.argument("scratch", type=FOLDER)
@click.option("--headless", is_flag=True, help="Open no window.")
def main(worlds: Path, scratch: Path, headless: bool) -> None:
    """Runs the world in the folder WORLDS. Its meshes and textures are written to SCRATCH."""
    if not shutil.which("gz"):
        raise click.ClickException("Gazebo's `gz` command is not installed. See docs/gazebo.md.")
    try:
        write_model(Flat(worlds), scratch / "flat")
    except KeyError as error:
        raise click.ClickException(f"The flat in {worlds} needs {error}, and has none.") from error
    except (SelfTalkError, OSError, yaml.YAMLError, TypeError, ValueError) as error:
        raise click.ClickException(f"The flat in {worlds} cannot be built: {error}") from error
    searched = filter(None, (str(scratch), os.environ.get("GZ_SIM_RESOURCE_PATH")))
    os.environ["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(searched)
    options = ["-s", "--headless-rendering"] if headless else []
    os.execvp("gz", ["gz", "sim", "-r", *options, str(worlds / "flat.sdf")])
