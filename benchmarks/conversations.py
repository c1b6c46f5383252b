"""`python -m benchmarks.conversations`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click
from PIL import Image

from benchmarks.quality.recordings import CACHE
from selftalk_ros.core.frame import Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.interfaces import Message
from training import command

Row = tuple[int, str, str]
"""A line's number, its picture and its words."""


class OfflineChat:
    """A chat model whose requests go into a folder, and whose replies are read from there."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.unanswered = 0
        self._folder, self._number = folder, 0

    def lines(self, rows: Iterable[Row]) -> Iterator[str]:
        """A request is named by the number of the line that made it."""
        for self._number, _, words in rows:
            yield words

    def chat(
        self,
        messages: Sequence[Message],
        pixels: Pixels | None,
        tokens: int,
        receive: Callable[[str], bool],
    ) -> None:
        file = self._folder / f"{self._number:03}.txt"
        file.write_text("".join(f"[{each.role}]\n{each.text}\n\n" for each in messages), "utf-8")
        if pixels is not None:
            Image.fromarray(pixels).save(file.with_suffix(".png"))
        if (reply := file.with_suffix(".reply.txt")).exists():
            receive(reply.read_text("utf-8-sig").strip())
        else:
            self.unanswered += 1


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--data",
    type=command.PATH,
    envvar="SELFTALK_DATA",
    show_envvar=True,
    default=".",
    help="The folder from which the pictures' paths begin.",
)
@click.option("--picture", help="Takes the place of the first column, as for a file of sentences.")
@click.option(
    "--chat",
    type=click.Path(file_okay=False, path_type=Path),
    help="Writes what a chat model would be sent for line 7 into this folder, as 007.txt and "
    "007.png. Its reply is read from 007.reply.txt, once that is there.",
)
@click.option("--cache", type=command.PATH, default=CACHE, help="Keeps the models' outputs.")
@command.model_option
@command.device_option
def main(
    file: Path,
    data: Path,
    picture: str | None,
    chat: Path | None,
    cache: Path,
    model: str,
    device: str,
) -> None:
    """Says each line of FILE to the robot, and prints it again with a tab and the reply.

    A line is a picture's path, a tab and the words. Each change of picture meets a fresh robot.
    """
    from benchmarks.quality.cache import Cache
    from benchmarks.quality.robot import Robot

    rows = [*_rows(file, picture)]
    offline = OfflineChat(chat) if chat else None
    settings = Settings(model=model, device=device, seed=0)
    robot, replies = Robot(settings, Cache(cache / "outputs.sqlite"), offline), Counter[str]()
    for image, group in groupby(rows, lambda row: row[1]):
        said = list(group)
        lines = offline.lines(said) if offline else (words for _, _, words in said)
        for (_, _, words), turn in zip(said, robot.chat(data / image, lines), strict=True):
            click.echo(f"{image}\t{words}\t{turn.exchange.utterance}")
            replies[turn.exchange.utterance] += 1
    for reply, count in replies.most_common(1):
        command.say(f"The commonest reply, {count} of {len(rows)} times: {reply}")
    if offline and offline.unanswered:
        command.say(f"{offline.unanswered} requests in {chat} have no reply yet.")


def _rows(file: Path, picture: str | None) -> Iterator[Row]:
    for number, line in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
        first, _, words = line.strip().partition("\t")
        if words:
            yield number, picture or first, words
        elif first:
            raise click.UsageError(f"{file}, line {number}: it needs a picture, a tab and words.")


if __name__ == "__main__":
    command.run(main)
