"""A preset's talk about one picture, as the robot would say it."""

import random
from pathlib import Path

from selftalk_ros.core.exchange import Exchange
from selftalk_ros.core.frame import Frame
from selftalk_ros.models.loading import Models
from selftalk_ros.sources.decode import read_image
from training.asking import new_pipeline

QUESTIONS = 5
"""N in the paper's Algorithm 1."""


def talk_about(models: Models, image: Path, seed: int, count: int = QUESTIONS) -> list[Exchange]:
    """With a new talker, so that one picture's talk does not depend on the one before."""
    own_seed = random.Random(f"{seed} {image.name}").getrandbits(31)
    pipeline = new_pipeline(models, own_seed)
    return list(pipeline.talker.talk(pipeline.look(Frame(read_image(image))), count))
