"""The robot's own talk about a picture, as a label to learn from."""

from __future__ import annotations

from pathlib import Path

from selftalk_ros.core.frame import Frame
from selftalk_ros.language.phrasing import sentences as phrasing
from selftalk_ros.models.loading import Models
from selftalk_ros.sources.decode import read_image
from selftalk_ros.talk.proposing import told
from training.asker.labels import Labelled, Said
from training.asking import new_pipeline


def own_talk(models: Models, picture: Path, exchanges: int, seed: int) -> Labelled | None:
    """What it would say aloud, all of which has passed the checks. None if the asker had none."""
    pipeline = new_pipeline(models, seed)
    scene = pipeline.look(Frame(read_image(picture)))
    said = list(pipeline.talker.talk(scene, exchanges))
    if all(each.origin != "asker" for each in said):
        return None
    talk = [
        Said(
            e.question, phrasing.answer(query, e.fact), query.topic or query.ground or query.subject
        )
        for e in said
        if (query := e.query) and e.fact
    ]
    things = told(pipeline.talker.confirm(scene))
    return Labelled(image=picture.name, talk=talk, things=things, checked=True)
