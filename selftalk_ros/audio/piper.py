"""The optional Piper voices: `piper`, `piper:NAME` or `piper:FILE.onnx`."""

from __future__ import annotations

import io
import os
import re
import shlex
import wave
from contextlib import suppress
from pathlib import Path

from selftalk_ros.audio.errors import SpeechError
from selftalk_ros.core.settings import SPECS, Settings

REPO, REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
DEFAULT = "en_US-ljspeech-medium"


class PiperVoice:
    """It runs only in the speech process, which never waits for a download."""

    def __init__(self, name: str) -> None:
        try:
            import piper
        except ImportError as error:
            raise SpeechError(
                f"Piper is not installed ({error}). Run `pip install piper-tts`."
            ) from error
        if not (model := _on_disk(name)):
            command = f"selftalk download --voice {shlex.quote(f'piper:{name}')}"
            raise SpeechError(f"The Piper voice {name} is not downloaded. Run `{command}`.")
        self._voice = piper.PiperVoice.load(model)
        self._manner = piper.SynthesisConfig

    def render(self, text: str, settings: Settings) -> bytes:
        slowness = float(SPECS["rate"].default) / settings.rate * self._voice.config.length_scale
        manner = self._manner(length_scale=slowness, volume=settings.volume)
        file = io.BytesIO()
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, self._voice.config.sample_rate, 0, "NONE", ""))
            # Piper takes what stands in double brackets for phonemes.
            for chunk in self._voice.synthesize(re.sub(r"[][]", " ", text), manner):
                sound.writeframes(chunk.audio_int16_bytes)
        return file.getvalue()


def piper_name(voice: str) -> str | None:
    """The Piper voice that the setting names, if it names one."""
    engine, _, name = voice.partition(":")
    return name.strip() or DEFAULT if engine.strip().lower() == "piper" else None


def fetch_voice(voice: str) -> Path | None:
    """The model of a Piper voice, downloaded if need be. None for any other voice."""
    if not (name := piper_name(voice)):
        return None
    if model := _on_disk(name):
        return model
    import huggingface_hub as hub

    from selftalk_ros.models.weights import CONTACT_SECONDS

    try:
        hub.model_info(REPO, revision=REVISION, timeout=CONTACT_SECONDS)
        model, _ = (Path(hub.hf_hub_download(REPO, f, revision=REVISION)) for f in _files(name))
    except Exception as error:  # the hub passes on the errors of its HTTP client
        reason = str(error).partition("\n")[0]
        raise SpeechError(
            f"The Piper voice {name} cannot be fetched from {REPO}: {reason}"
        ) from error
    return model


def prefetch_voice(settings: Settings) -> None:
    """Ahead of the talk. It is the first sentence that reports a missing voice."""
    if settings.speak:
        with suppress(SpeechError):
            fetch_voice(settings.voice)


def _on_disk(name: str) -> Path | None:
    if name.endswith(".onnx"):
        model = os.path.expanduser(name)
        if not (os.path.isfile(model) and os.path.isfile(f"{model}.json")):
            raise SpeechError(f"A Piper voice needs both {model} and {model}.json.")
        return Path(model)
    from huggingface_hub import try_to_load_from_cache

    found, config = (try_to_load_from_cache(REPO, f, revision=REVISION) for f in _files(name))
    return Path(found) if isinstance(found, str) and isinstance(config, str) else None


def _files(name: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise SpeechError(
            f"{name!r} is neither a Piper voice, such as {DEFAULT}, nor a .onnx file."
        )
    locale, language, speaker, quality = parts.groups()
    model = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
    return model, f"{model}.json"
