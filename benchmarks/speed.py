"""Times self-talk on new views: ours, a stock transformers loop, and llama.cpp.

They take turns on the same IMAGES and the same number of threads. Folders give twelve pictures
between them; the default is four photographs. In each round each contender gets a new process and a
warm-up, so start-up and peak memory are its own. Ours makes all its checks and no pauses. The peers
run our asker with its adapter merged. They are told the things that we found, write as many
exchanges as we did, and check nothing. Run this on a machine that is otherwise idle.

\b
    scripts/llama      once: builds llama.cpp for this CPU, and converts the model to Q8_0
    scripts/run python -m benchmarks.speed ROBOT_FRAMES/ PHOTOGRAPHS/

If you gave scripts/llama a folder in SELFTALK_LLAMA, set that here too.
"""

from __future__ import annotations

import multiprocessing
import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from benchmarks import llama, measuring
from benchmarks.contenders import Contender, Job, Llama, LlamaAsPublished, Ours, Run, Stock, perform
from benchmarks.measuring import Spread
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.presets import read_preset
from selftalk_ros.sources.decode import read_image
from training.command import run

CONTENDERS: dict[str, type[Contender]] = {
    "ours": Ours,
    "stock": Stock,
    "llama.cpp": Llama,
    "llama.cpp-512": LlamaAsPublished,
}
FIRST, EACH = "first exchange, s", "an exchange, over a view, s"
VIEW = "a view, s"
BUSY = "ours beside a busy process"


def in_new_process(job: Job) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(perform, job, time.monotonic()).result()


def summary(runs: Sequence[Run]) -> dict[str, Spread]:
    views = [view for run in runs for view in run.views]
    readings = {
        FIRST: [view.first for view in views],
        EACH: [view.total / max(1, len(view.moments)) for view in views],
        VIEW: [view.total for view in views],
        "exchanges in a view": [float(len(view.moments)) for view in views],
        "of those, from the asker": [float(view.from_asker) for view in views],
        "start-up, s": [run.start_up for run in runs],
        "start to first exchange, s": [run.first_exchange for run in runs],
        "peak memory, GB": [run.gigabytes for run in runs],
        "GPU memory, GB": [run.gpu_gigabytes for run in runs if run.gpu_gigabytes is not None],
    }
    for stage in dict.fromkeys(stage for view in views for stage in view.stages):
        readings[f"stage: {stage}, s"] = [view.stages.get(stage, 0.0) for view in views]
    return {measure: Spread.of(each) for measure, each in readings.items() if each}


def ratios(figures: Mapping[str, Mapping[str, Spread]]) -> dict[str, dict[str, float]]:
    """Each other contender's median time over ours."""
    return {
        name: {key: each[key].median / figures["ours"][key].median for key in (FIRST, EACH)}
        for name, each in figures.items()
        if name != "ours" and "ours" in figures
    }


@click.command(help=__doc__)
@measuring.images_argument
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(list(CONTENDERS)),
    help="Run this one; may be repeated. By default all run, and on cuda all but llama.cpp.",
)
@measuring.model_option
@click.option("--trained", type=click.Path(), help="A trained folder to time as well.")
@measuring.device_option
@click.option("--cuda-graphs/--no-cuda-graphs", default=Settings.cuda_graphs)
@click.option("--avx2", is_flag=True, help="Hold every contender to plain AVX2.")
@click.option("--busy", is_flag=True, help="Also time ours beside a process that takes a core.")
@measuring.threads_option
@click.option("--rounds", type=click.IntRange(1), default=3, help="Each has a seed of its own.")
@measuring.json_option
def main(
    images: Sequence[Path],
    only: Sequence[str],
    model: str,
    trained: str | None,
    device: str,
    cuda_graphs: bool,
    avx2: bool,
    busy: bool,
    threads: int,
    rounds: int,
    json_file: Any,
) -> None:
    names = only or [name for name in CONTENDERS if device == "cpu" or "llama" not in name]
    entrants = {name: (CONTENDERS[name], model) for name in CONTENDERS if name in names}
    if trained:
        entrants["trained"] = Ours, trained
    if busy:
        entrants[BUSY] = Ours, model
    versions = {library: version(library) for library in ("torch", "transformers")}
    if any("llama" in name for name in entrants):
        versions["llama.cpp with"] = " ".join(llama.check(avx2))
    pictures = measuring.pictures(images)
    for picture in pictures:
        read_image(picture)  # a bad file need not wait for the models
    for _, preset in entrants.values():
        for weights in read_preset(preset).hub_weights:
            weights.fetch()  # a download is no part of start-up
    os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))
    if avx2:
        os.environ.update(measuring.AVX2_ONLY)

    runs: dict[str, list[Run]] = {name: [] for name in entrants}
    turns = [(seed, name) for seed in range(rounds) for name in entrants]
    for seed, name in tqdm(turns, unit="process", disable=None):
        contender, preset = entrants[name]
        settings = Settings(
            model=preset, device=device, threads=threads, seed=seed, cuda_graphs=cuda_graphs
        )
        with measuring.busy_process() if name == BUSY else nullcontext():
            ours = runs["ours"][-1].views if contender is not Ours and "ours" in runs else ()
            runs[name].append(in_new_process(Job(contender, settings, pictures, avx2, ours)))

    figures = {name: summary(each) for name, each in runs.items()}
    gpu = next((each[0].gpu for each in runs.values() if each[0].gpu), "no GPU")
    click.echo(
        f"{measuring.processor()}{', AVX2 only' * avx2}, {gpu}; threads: {threads}, "
        f"images: {len(pictures)}, rounds: {rounds}; {', '.join(map(' '.join, versions.items()))}\n"
    )
    click.echo(measuring.table(figures) + "\n")
    for name, ratio in ratios(figures).items():
        click.echo(
            f"{name} takes {ratio[EACH]:.3g} times our time for an exchange, "
            f"and {ratio[FIRST]:.3g} times for the first."
        )
    for name in runs:
        slowest = figures[name][VIEW].most / figures[name][VIEW].median
        click.echo(f"{name}: the slowest view takes {slowest:.3g} times the median.")
    measuring.write_json(
        json_file,
        gpu=gpu,
        threads=threads,
        model=model,
        cuda_graphs=cuda_graphs,
        avx2_only=avx2,
        versions=versions,
        figures=figures,
        ratios=ratios(figures),
        runs=runs,
    )


if __name__ == "__main__":
    run(main)
