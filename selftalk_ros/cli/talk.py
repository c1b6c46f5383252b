"""`selftalk talk`."""

from __future__ import annotations

from collections import deque
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selftalk_ros.cli import options
from selftalk_ros.cli.output import Output, note, open_output, open_store, progress, warn
from selftalk_ros.cli.signals import patience
from selftalk_ros.core.settings import Settings
from selftalk_ros.runtime import loading

if TYPE_CHECKING:
    from selftalk_ros.core.exchange import Exchange
    from selftalk_ros.runtime.pipeline import Pipeline
    from selftalk_ros.sources.bags.writer import Keep
    from selftalk_ros.sources.streams import Source


@click.command()
@click.argument("names", metavar="SOURCE...", nargs=-1, required=True)
@options.topic
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write a bag's images and the talk to this new bag: a folder, or one .mcap file.",
)
@click.option(
    "--watch",
    "watches",
    metavar="TEXT",
    multiple=True,
    help='Say when this happens, as in "someone comes in". May be repeated.',
)
@options.settings("questions", "seed", "rotate", *options.MODEL, "speak", *options.VOICE)
@options.settings("chatter", *options.GEOMETRY)
@options.journal
@options.jsonl
def talk(
    names: tuple[str, ...],
    topic: str | None,
    out: Path | None,
    watches: tuple[str, ...],
    jsonl: bool,
    **values: Any,
) -> None:
    """Ask and answer questions about what is in view.

    A SOURCE is an image file, a folder of frames, a video, a bag, a camera's index such as 0, or an
    rtsp:// address.
    """
    from selftalk_ros.runtime.recording import SPACING
    from selftalk_ros.sources.bags.bag import Bag
    from selftalk_ros.sources.bags.writer import writing_talk
    from selftalk_ros.sources.opening import open_source
    from selftalk_ros.talk.request import Request

    settings, requests = Settings(**values), [Request(each, "watch") for each in watches]
    sources = [open_source(name, topic, warn, SPACING, settings) for name in names]
    if topic and all(source.kind != "bag" for source in sources):
        raise click.UsageError("--topic is for bags, and no source is one.")
    if any(source.kind == "camera" for source in sources[:-1]):
        raise click.UsageError("A camera never ends, so it must be the last source.")

    with open_store(settings) as store, ExitStack() as stack:
        keep = None
        if out:
            if len(sources) > 1 or not isinstance(sources[0], Bag):
                raise click.UsageError("--out needs one source, and that a bag.")
            keep = stack.enter_context(writing_talk(sources[0], out, settings.rotate))
        output = stack.enter_context(open_output(settings, jsonl))
        pipeline = loading.load_pipeline(settings, store, warn, note)
        for turn in (pipeline.conversation.reply(each, None) for each in requests):
            if turn.failure:
                warn(f"{turn.exchange.question}: {turn.failure}")
            else:
                note(turn.exchange.utterance)
        for source in progress(sources, len(sources), "source"):
            if source.kind == "camera":
                _watch(pipeline, source, settings, output)
            else:
                _read(pipeline, source, settings, output, keep)
    if out:
        note(f"Wrote {out}.")


def _read(
    pipeline: Pipeline,
    source: Source,
    settings: Settings,
    output: Output,
    keep: Keep | None,
) -> None:
    from selftalk_ros.core.exchange import is_wanted
    from selftalk_ros.runtime.recording import talk_about_pictures, talk_about_recording

    talk_about = talk_about_pictures if source.kind == "image" else talk_about_recording
    with closing(source.frames()) as frames:
        counted = progress(frames, source.count, "frame")
        for exchange in talk_about(pipeline, counted, settings, warn):
            if is_wanted(exchange.cause, settings.chatter):
                output.heading(exchange, timed=source.kind in ("video", "bag"))
                output.tell(exchange)
            if keep:
                keep(exchange)


def _watch(pipeline: Pipeline, source: Source, settings: Settings, output: Output) -> None:
    """A live camera gets the node's own companion, with its pauses and its share of the CPU."""
    from selftalk_ros.core.exchange import is_wanted
    from selftalk_ros.runtime.companion import Companion
    from selftalk_ros.runtime.watcher import Capture

    said: deque[Exchange] = deque()  # Printed here, so that a closed pipe ends the command.
    settings = replace(settings, ask_for_help=False)  # nobody could reply
    companion = Companion(pipeline, settings, output.speaker, lambda it, _: said.append(it), warn)
    companion.start()
    try:
        with closing(source.frames()) as frames:
            for frame in frames:
                companion.offer(Capture(frame.pixels.view, frame.source, frame.stamp_ns))
                while said:
                    exchange = said.popleft()
                    if is_wanted(exchange.cause, settings.chatter):
                        output.heading(exchange, timed=True)
                        output.show(exchange)
    finally:
        companion.stop(patience())
