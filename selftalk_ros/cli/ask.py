"""`selftalk ask`."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from selftalk_ros.cli import options
from selftalk_ros.cli.output import note, open_output, open_store, progress, warn
from selftalk_ros.core.errors import SelfTalkError, ServerError
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.text import validate_text
from selftalk_ros.runtime import loading

if TYPE_CHECKING:
    from selftalk_ros.core.scene import Scene
    from selftalk_ros.runtime.pipeline import Pipeline

MAX_LISTED = 10
AT_A_TIME = 64  # rows about one picture that are answered together
MAX_OUTAGES = 4  # rows running that a server may fail


@click.command()
@click.argument("image", required=False, type=Path)
@click.argument("question", nargs=-1)
@click.option(
    "--batch",
    type=Path,
    metavar="FILE.csv",
    help="Answer a table with the columns image and question. Images are relative to the table.",
)
@options.settings("rotate", *options.MODEL, "speak", *options.VOICE)
@options.journal
@options.jsonl
def ask(
    image: Path | None, question: tuple[str, ...], batch: Path | None, jsonl: bool, **values: Any
) -> None:
    """Answer a QUESTION about an IMAGE, or a table of them."""
    from selftalk_ros.sources.pictures import read_frame
    from selftalk_ros.talk.request import Request

    settings = Settings(**values)
    text = " ".join(question).strip()
    if batch and not image:
        _ask_table(batch, settings, jsonl)
    elif image and text and not batch:
        request, frame = Request(text, "ask"), read_frame(image, settings.rotate)
        with open_store(settings) as store, open_output(settings, jsonl) as output:
            pipeline = loading.load_pipeline(settings, store, warn, note, asker=False)
            turn = pipeline.conversation.reply(request, pipeline.look(frame))
            if turn.failure:
                raise SelfTalkError(turn.failure)
            output.tell(turn.exchange)
    else:
        raise click.UsageError("Give either an IMAGE and a QUESTION, or --batch.")


def _ask_table(table: Path, settings: Settings, jsonl: bool) -> None:
    from selftalk_ros.sources.pictures import read_frame

    rows = _read_rows(table)
    scene, failures, outages = None, 0, 0
    with open_store(settings) as store, open_output(settings, jsonl) as output:
        pipeline = loading.load_pipeline(settings, store, warn, note, asker=False)
        for at, (line, image, question) in enumerate(progress(rows, len(rows), "row")):
            try:
                query = pipeline.parser.query(validate_text(question, "question"))
                if scene is None or scene.frame.source != str(image):
                    scene = pipeline.look(read_frame(image, settings.rotate))
                    _answer_ahead(pipeline, scene, rows[at : at + AT_A_TIME])
                exchange = pipeline.talker.reply(scene, query)
            except SelfTalkError as error:
                warn(f"{table}, line {line}: {error}")
                failures += 1
                if isinstance(error, ServerError) and line != rows[-1][0]:
                    if (outages := outages + 1) == MAX_OUTAGES:
                        raise SelfTalkError(
                            f"The server keeps failing, so {table} was left after line {line}."
                        ) from error
                    time.sleep(error.seconds)  # until then, every row would fail unasked
            else:
                outages = 0
                store.note(exchange, scene.frame)
                output.heading(exchange, timed=False)
                output.tell(exchange)
    if failures:
        raise SelfTalkError(f"{failures} of the {len(rows)} rows of {table} got no answer.")


def _read_rows(table: Path) -> list[tuple[int, Path, str]]:
    """Every row's line, image and question, once all the images are known to exist."""
    from selftalk_ros.core.tables import read_table

    rows = [
        (line, table.parent / os.path.expanduser(row["image"].replace("\\", "/")), row["question"])
        for line, row in read_table(table, ("image", "question"))
    ]
    if not rows:
        raise SelfTalkError(f"{table} has no rows below its header.")
    if missing := [
        f"\n  line {line}: {image}" for line, image, _ in rows if not os.path.isfile(image)
    ]:
        more = f"\n  and {len(missing) - MAX_LISTED} more" if len(missing) > MAX_LISTED else ""
        raise SelfTalkError(
            f"{table} names images that do not exist. Paths are relative to the table."
            f"{''.join(missing[:MAX_LISTED])}{more}"
        )
    return rows


def _answer_ahead(pipeline: Pipeline, scene: Scene, rows: Sequence[tuple[int, Path, str]]) -> None:
    """A local model answers a picture's questions more quickly together. The talker keeps them."""
    if pipeline.models.preset.answerer.kind != "server":
        texts = [text for _, image, text in takewhile(lambda row: row[1] == rows[0][1], rows)]
        with suppress(SelfTalkError):  # it will come again, with its row's number
            checked = [validate_text(text, "question") for text in texts]
            pipeline.talker.replies(scene, pipeline.parser.queries(checked))
