"""`selftalk chat`."""

from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from selftalk_ros.cli import options
from selftalk_ros.cli.output import open_output, open_store, warn
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings


@click.command()
@click.argument("name_of_source", metavar="[SOURCE]", required=False)
@options.topic
@click.option(
    "--journal",
    metavar="FILE",
    help="Remember in this journal. With no SOURCE the default is the node's own, else none.",
)
@click.option(
    "--audio",
    metavar="FILE",
    multiple=True,
    help="Reply to what this sound file says to it, in place of stdin. May be repeated.",
)
@options.settings("listen", "microphone", "name", "persona", "rotate", *options.GEOMETRY)
@options.settings(*options.MODEL, "speak", *options.VOICE)
@options.jsonl
def chat(
    name_of_source: str | None,
    topic: str | None,
    journal: str | None,
    audio: tuple[str, ...],
    jsonl: bool,
    **values: Any,
) -> None:
    """Talk with it: ask, correct, teach and recall. Each line of stdin gets one reply.

    SOURCE is an image, a camera's index, or a recording, which it watches to the end first. With
    no SOURCE it answers from the journal.
    """
    from selftalk_ros.cli.session import LiveSession, Session
    from selftalk_ros.runtime.recording import SPACING
    from selftalk_ros.sources.opening import open_source

    journal = journal or ("auto" if name_of_source is None else "none")
    settings = Settings(journal=journal, **values)
    if audio and settings.listen:
        raise click.UsageError("Give either --audio or --listen.")
    if audio:
        from selftalk_ros.audio.files import check_file

        for path in audio:
            check_file(path)
    source = None
    if name_of_source is not None:
        source = open_source(name_of_source, topic, warn, SPACING, settings)

    with open_store(settings) as store, open_output(settings, jsonl) as output:
        kind = LiveSession if source and source.kind == "camera" else Session
        with closing(kind(settings, output)) as session:
            session.open(store, source)
            if audio:
                session.hear_files(audio)
            else:
                session.run()
    if session.failures:
        raise SelfTalkError(f"It failed to answer {session.failures} of the sentences.")
