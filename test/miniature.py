"""A made-up data set and a recipe that trains on it in seconds, with no download.

A picture's colour decides which thing people ask about and what they answer, so only a network
that uses the image can do well.
"""

import csv
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
import yaml
from safetensors.torch import save_file

from selftalk_ros.core.settings import Settings
from selftalk_ros.models.loading import load_models
from selftalk_ros.models.papers.words import words_of
from training.data.load import read_samples
from training.distributed import ProcessGroup
from training.lessons import Lessons
from training.recipe import read_recipe
from training.train import train_pair

ROOT = Path(__file__).parents[1]
CPU = ProcessGroup(torch.device("cpu"))
SCENES = {
    "red": ((200, 40, 40), "table", "coffee mug"),
    "green": ((40, 190, 40), "shelf", "book"),
    "blue": ((40, 40, 200), "bed", "pillow"),
    "yellow": ((200, 190, 40), "sofa", "cat"),
}

# The picture must pass two LSTM layers, so the note's askers need it louder to learn in seconds.
NOTE = "asker.hidden=96", "asker.image_scale=2", "asker.learning_rate=0.001", "asker.epochs=35"


def picture(colour, seed):
    """Coloured blocks, with enough detail to pass for a camera's view."""
    blocks = np.random.default_rng(seed).normal(SCENES[colour][0], 25, (12, 16, 3))
    return blocks.clip(0, 255).astype(np.uint8).repeat(20, 0).repeat(20, 1)


def pairs(colour):
    _, place, thing = SCENES[colour]
    return [
        (f"What is on the {place}?", thing),
        (f"What color is the {place}?", colour),
        (f"Where is the {place}?", "there"),
        (f"How big is the {place}?", "small"),
    ]


def write_data(folder, name, count, seed):
    rows = [("image", "question", "answer")]
    for number in range(count):
        colour = list(SCENES)[number % 4]
        image = f"{name}{number}.png"
        cv2.imwrite(str(folder / image), picture(colour, seed + number)[..., ::-1])
        rows += [(image, *pair) for pair in pairs(colour)]
        rows.append((image, "Which color is this?", colour))
    with (folder / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_kit(folder):
    """train.csv, test.csv and recipe.yaml, with the CNN and word vectors that it names."""
    write_data(folder, "train", 40, seed=0)
    write_data(folder, "test", 12, seed=1000)
    torch.manual_seed(0)
    save_file(timm.create_model("test_resnet").state_dict(), folder / "cnn.safetensors")
    words = sorted({w for colour in SCENES for q, _ in pairs(colour) for w in words_of(q)})
    vectors = np.random.default_rng(0).normal(size=(len(words), 24))
    lines = [" ".join([w, *map(str, vector)]) for w, vector in zip(words, vectors, strict=True)]
    (folder / "glove.txt").write_text("\n".join(lines) + "\n")
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe(folder)))
    return folder


def recipe(kit):
    small = {"hidden": 48, "dropout": 0.1, "image_dropout": 0.1, "batch": 12, "epochs": 12}
    return {
        "validation": 0.2,
        "cnn": {"name": "test_resnet", "size": 32, "weights": str(kit / "cnn.safetensors")},
        "word_vectors": str(kit / "glove.txt"),
        "asker": small | {"learning_rate": 0.005},
        "answerer": small | {"learning_rate": 0.01},
    }


def lessons(kit, out, *changes):
    chosen = read_recipe(str(kit / "recipe.yaml"), changes)
    return Lessons(read_samples(kit / "train.csv"), chosen, out, CPU)


def train(kit, out, *changes):
    train_pair(lessons(kit, out, *changes))
    return out / "model"


def load(folder):
    return load_models(Settings(model=str(folder), device="cpu"), print)


def python(*arguments):
    """Runs another Python from the clone's root, on one thread."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"},
        stderr=subprocess.PIPE,
        text=True,
    )


def invoke(command, *arguments):
    """Runs a command in this process, which spares the seconds that its imports take."""
    command([str(argument) for argument in arguments], standalone_mode=False)
