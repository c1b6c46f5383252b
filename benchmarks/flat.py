"""Two laps of the simulated flat, scored against its own files: `python -m benchmarks.flat`."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
from pathlib import Path

import click

from benchmarks.flat_score import (
    Json,
    in_plain_view,
    score_map,
    score_remarks,
    staged_changes,
)
from selftalk_flat.flat import Flat
from selftalk_ros.demo.simulation import topics
from selftalk_ros.sources.bags.bag import Bag
from selftalk_ros.sources.opening import open_source

WORLDS = Path(__file__).parents[1] / "worlds"
FOLDER = click.Path(file_okay=False, path_type=Path, resolve_path=True)


@click.command(context_settings={"ignore_unknown_options": True, "show_default": True})
@click.argument("folder", type=FOLDER)
@click.argument("talk_options", nargs=-1, type=click.UNPROCESSED)
@click.option("--worlds", type=FOLDER, default=WORLDS, show_default=False, help="Another flat.")
@click.option("--pause", type=click.FloatRange(0), default=4.0, help="Seconds for each look.")
def main(folder: Path, talk_options: tuple[str, ...], worlds: Path, pause: float) -> None:
    """Records two laps in Gazebo, runs `selftalk talk TALK_OPTIONS` on them, and scores it.

    FOLDER keeps the bag, `laps`, and the results. A bag that is there already is used again.
    """
    folder.mkdir(parents=True, exist_ok=True)
    bag, journal = folder / "laps", folder / "journal.db"
    if not bag.exists():
        from benchmarks.flat_recording import record  # only this needs ROS

        record(worlds, bag, laps=2, pause=pause)
    for file in folder.glob(f"{journal.name}*"):
        file.unlink()
    said = _selftalk(folder / "talk.jsonl", "talk", bag, "--journal", journal, *talk_options)
    remembered = _selftalk(folder / "objects.jsonl", "objects", "--journal", journal)
    report(Flat(worlds), bag, said, remembered)


def _selftalk(output: Path, *arguments: object) -> list[Json]:
    command = [sys.executable, "-m", "selftalk_ros.cli", *map(str, arguments), "--jsonl"]
    with output.open("w") as file:
        if status := subprocess.run(command, stdout=file).returncode:
            raise click.exceptions.Exit(status)
    return [json.loads(line) for line in output.read_bytes().splitlines()]


def report(flat: Flat, path: Path, said: list[Json], remembered: list[Json]) -> None:
    """The map is held against the flat as it stands at the end."""
    bag = open_source(str(path), topics.CAMERA)
    assert isinstance(bag, Bag)
    laps = {each.message().data: each.time_ns for each in bag.records([topics.LAP])}
    things = list(flat.things())
    standing = [thing for thing in things if thing.lap != 1]
    plain = in_plain_view(standing, bag.frames())
    score = score_map(standing, plain, [each for each in remembered if each["present"]])
    told, invented = score_remarks(staged_changes(things), said, (laps[2] - bag.start_ns) / 1e9)

    for thing in score.missed:
        click.echo(f"Missed: {thing.piece} in {thing.room}")
    for each in score.false:
        click.echo(f"Not real: {each['label']} at {each['position']}")
    for change, remarks in told.items():
        click.echo(f"Staged: {change}. {' '.join(remarks) or 'Nothing was said.'}")
    for remark in invented:
        click.echo(f"Invented: {remark}")
    real, error = len(score.errors), statistics.median(score.errors or [float("nan")])
    click.echo(f"\nIn plain view and mapped: {_share(len(score.found), len(plain))}")
    click.echo(f"Mapped and real: {_share(real, real + len(score.false))}")
    click.echo(f"Median error: {error:.2f} m")
    click.echo(f"Staged changes remarked on: {_share(sum(map(bool, told.values())), len(told))}")
    click.echo(f"Changes invented: {len(invented)}")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.flat")
