"""`python -m benchmarks.quality`."""

from __future__ import annotations

import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import click

from benchmarks.quality.figures import Figure, read_run, save_run, verdict
from benchmarks.quality.recordings import CACHE
from selftalk_ros.core.settings import Settings
from training import command

SECTIONS = (
    "things",
    "events",
    "map",
    "flats",
    "talk",
    "answers",
    "understanding",
    "lessons",
    "watches",
)
PARTS = ("tuning", "held-out")
EARLIER = Path(__file__).with_name("earlier.json")
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice([*SECTIONS, "live"]))
@click.option(
    "--part",
    type=click.Choice([*PARTS, "both"]),
    default="tuning",
    help="The held-out part is for the final figures, and must shape nothing.",
)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="SELFTALK_DATA",
    show_envvar=True,
    required=True,
    help="The folder of outside data.",
)
@click.option("--only", multiple=True, help="Watch only recordings whose names begin so.")
@click.option("--faults", is_flag=True, help="List what went wrong, in the tuning part.")
@click.option("--against", type=FILE, default=EARLIER, help="The run to compare with.")
@click.option("--save", type=FILE, help="Write the figures into this file, for --against.")
@click.option("--cache", type=command.PATH, default=CACHE, help="Keeps the models' outputs.")
@command.model_option
@command.device_option
def main(
    sections: tuple[str, ...],
    part: str,
    data: Path,
    only: tuple[str, ...],
    faults: bool,
    against: Path,
    save: Path | None,
    cache: Path,
    model: str,
    device: str,
) -> None:
    """Scores the robot on outside data, beside an earlier run.

    With no section named, all run but `live`, which takes the clips' own time and needs ROS.
    """
    from benchmarks.quality.cache import Cache
    from benchmarks.quality.robot import Robot
    from benchmarks.quality.trial import Trial

    if only and save:
        raise click.UsageError("--only scores a piece of a set, which cannot be saved as a run.")
    earlier = {} if against == save and not against.exists() else read_run(against)
    outputs = Cache(cache / "outputs.sqlite")
    robot = Robot(Settings(model=model, device=device, seed=0), outputs)
    for each in PARTS if part == "both" else [part]:
        trial = Trial(robot, data, cache, each == "held-out", only)
        for section in sections or SECTIONS:
            began, misses = time.process_time(), outputs.misses
            scored = import_module(f"{__package__}.{section}").score(trial)
            figures = {f"{each}/{section}/{figure.name}": figure for figure in scored}
            grid = [[f"{section.capitalize()}, {each}", "Earlier", "Now", "Change"]]
            grid += [_row(it, earlier.get(key), bool(only)) for key, it in figures.items()]
            click.echo(f"\n{command.markdown_table(grid)}")
            for figure in figures.values() if faults and not trial.held_out else ():
                click.echo("".join(f"  {figure.name}: {it}\n" for it in figure.faults), nl=False)
            seconds, new = time.process_time() - began, outputs.misses - misses
            command.say(f"{seconds:.0f} s of CPU time, and {new} new outputs of the models.")
            if save:
                save_run(save, figures)


def _row(now: Figure, cases: dict[str, tuple[float, int]] | None, partial: bool) -> list[str]:
    if cases is None:
        return [now.name, "", str(now), ""]
    if partial and now.cases.keys() < cases.keys():
        cases = {name: cases[name] for name in now.cases}
    earlier = replace(now, cases=cases)
    return [now.name, str(earlier), str(now), verdict(now, earlier)]


if __name__ == "__main__":
    command.run(main)
