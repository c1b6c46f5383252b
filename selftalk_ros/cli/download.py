"""`selftalk download`."""

import click

from selftalk_ros.cli import options


@click.command()
@options.settings("model", "voice")
@click.option("--listen", is_flag=True, help="Fetch the speech recogniser too.")
def download(model: str, voice: str, listen: bool) -> None:
    """Fetch the weights that the robot needs, and a Piper voice, so that it can start offline."""
    from selftalk_ros.audio.piper import fetch_voice
    from selftalk_ros.models import text_embedder, transcriber
    from selftalk_ros.models.fast import siglip
    from selftalk_ros.models.presets import read_preset

    preset = read_preset(model)
    for weights in (*preset.hub_weights, text_embedder.WEIGHTS, *[transcriber.WEIGHTS] * listen):
        click.echo(f"{weights.repo}: {weights.fetch()}")
    if file := fetch_voice(voice):
        click.echo(f"{voice}: {file}")
    siglip.prepare(preset)
    click.echo(f"Nothing is left to download for the model {model}.")
