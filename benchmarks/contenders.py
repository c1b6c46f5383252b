"""The three ways to get self-talk that benchmarks.speed compares. Each runs in a new process."""

from __future__ import annotations

import base64
import io
import json
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks import llama, merged
from benchmarks.measuring import WARM_UP, peak_gigabytes, photograph, plain_avx2
from selftalk_ros.core.exchange import Origin
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.sources.decode import read_image
from training.command import say

EXCHANGES = 5
TOKENS = 40  # at most, for one exchange
TILE = 512
EXCHANGE = re.compile(r"[^.?]+\?[^.]+\.")


@dataclass(frozen=True)
class Job:
    contender: type[Contender]
    settings: Settings
    images: list[Path]
    avx2_only: bool = False
    ours: Sequence[Timing] = ()
    """Our talk about each image. A peer is told of the same things, and says as much."""


@dataclass(frozen=True)
class Timing:
    """One view. `moments` are the seconds from its pixels to each of its exchanges."""

    image: str
    moments: list[float]
    total: float
    stages: dict[str, float]
    talk: list[str]
    from_asker: int = EXCHANGES
    """How many of the questions a model wrote."""
    things: Sequence[str] = ()

    @property
    def first(self) -> float:
        return self.moments[0] if self.moments else self.total


@dataclass
class Run:
    """One process, from its start to its end."""

    start_up: float
    first_exchange: float = 0.0
    """Seconds from the start, with the picture of the warm-up."""
    views: list[Timing] = field(default_factory=list)
    gigabytes: float = 0.0
    gpu_gigabytes: float | None = None
    gpu: str = ""


class Contender:
    """Loads its models when it is made."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self.settings = settings
        self.pid = os.getpid()
        self.start_up: float | None = None
        self.stages: dict[str, float] = {}
        self.things: Sequence[str] = ()
        """Those in view, which ours finds and a peer is told."""

    def talk(self, pixels: Pixels, count: int) -> Iterator[tuple[str, Origin]]:
        """Exchanges about a new view. Afterwards, `stages` holds where their time went."""
        raise NotImplementedError

    def finish_loading(self) -> None:
        """Waits for what goes on loading after the first exchange."""


class Ours(Contender):
    """One robot sees the pictures in turn, so it avoids what it has said about earlier ones."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        from selftalk_ros.memory.store import MemoryStore
        from selftalk_ros.models.loading import load_models
        from selftalk_ros.runtime.pipeline import Pipeline

        super().__init__(settings, stack)
        models = load_models(replace(settings, seed=-1), say)  # a seed would fix the thread count
        self._loading = models.prepare_in_background()
        self._pipeline = Pipeline(models, MemoryStore(None, settings, say), settings.seed)

    def talk(self, pixels: Pixels, count: int) -> Iterator[tuple[str, Origin]]:
        from selftalk_ros.language import nouns
        from selftalk_ros.talk.proposing import told

        talker = self._pipeline.talker
        before, began = dict(talker.seconds), time.monotonic()
        scene = self._pipeline.look(Frame(pixels))
        self.stages = {"detect": time.monotonic() - began}
        for exchange in talker.talk(scene, count):
            yield exchange.utterance, exchange.origin
        self.things = [nouns.with_article(each) for each in told(scene)]
        self.stages |= {stage: now - before[stage] for stage, now in talker.seconds.items() if now}

    def finish_loading(self) -> None:
        self._loading.join()


class Peer(Contender):
    """Our asker writes questions and answers in one go, as it was trained to, unchecked."""

    def talk(self, pixels: Pixels, count: int) -> Iterator[tuple[str, Origin]]:
        picture, said = Image.fromarray(pixels), list[str]()
        picture.thumbnail((TILE, TILE))
        text = ""
        with closing(
            self.write(picture, f"I see {', '.join(self.things) or 'little'}.", count)
        ) as pieces:
            for piece in pieces:
                text += piece
                if whole := EXCHANGE.search(text):
                    said.append(whole[0].strip())
                    text = text[whole.end() :]
                    yield said[-1], "asker"
                if len(said) == count:
                    return

    def write(self, picture: Image.Image, beginning: str, count: int) -> Generator[str]:
        """Carries on the reply, for so many exchanges at the least."""
        raise NotImplementedError


class Stock(Peer):
    """transformers, with image splitting off, in the quickest float type of the device."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        import torch
        from transformers import AutoModelForImageTextToText, AutoProcessor
        from transformers.utils import logging

        from selftalk_ros.models.device import choose_device, precision

        super().__init__(settings, stack)
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        torch.set_num_threads(settings.threads)
        torch.manual_seed(settings.seed)
        folder = merged.write_asker(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        began, device = time.monotonic(), choose_device(settings.device, print)
        self._processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
        self._model: Any = AutoModelForImageTextToText.from_pretrained(
            folder, dtype=precision(device)
        )
        self._model.to(device)
        self.start_up = time.monotonic() - began

    def write(self, picture: Image.Image, beginning: str, count: int) -> Generator[str]:
        from transformers import StoppingCriteriaList, TextIteratorStreamer

        processor, model, enough = self._processor, self._model, threading.Event()
        content = [{"type": "image"}, {"type": "text", "text": _instruction()}]
        prompt = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=f"{prompt} {beginning}", images=[picture], return_tensors="pt")
        streamer = TextIteratorStreamer(processor.tokenizer, skip_prompt=True, timeout=300)
        options = {"do_sample": True, "streamer": streamer}
        options |= dict.fromkeys(("min_new_tokens", "max_new_tokens"), TOKENS * count)
        options["stopping_criteria"] = StoppingCriteriaList([lambda *_, **__: enough.is_set()])
        inputs = {**inputs.to(model.device, model.dtype), **options}
        (writer := threading.Thread(target=model.generate, kwargs=inputs)).start()
        try:
            yield from streamer
        finally:
            enough.set()
            writer.join()


class Llama(Peer):
    """In Q8_0, at the 256 pixels that our asker looks at. Memory and start-up are the server's."""

    models = llama.ASKER

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        import httpx2

        super().__init__(settings, stack)
        server = stack.enter_context(llama.serving(settings.threads, models=self.models))
        self.pid, self.start_up = server.pid, server.start_up
        self._client = httpx2.Client(base_url=server.url, timeout=300, trust_env=False)

    def write(self, picture: Image.Image, beginning: str, count: int) -> Generator[str]:
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": _instruction()},
        ]
        request = {
            "messages": [
                {"role": "user", "content": content},
                {"role": "assistant", "content": beginning},
            ],
            "max_tokens": TOKENS * count,
            "ignore_eos": True,
            "seed": self.settings.seed,
            "stream": True,
        }
        with self._client.stream("POST", "chat/completions", json=request) as reply:
            for line in reply.raise_for_status().iter_lines():
                if line.startswith("data: {"):
                    yield json.loads(line[6:])["choices"][0]["delta"].get("content") or ""


class LlamaAsPublished(Llama):
    """At the model's own 512 pixels, which is what llama.cpp's converter makes of it."""

    models = llama.ASKER_AS_PUBLISHED


def _instruction() -> str:
    from selftalk_ros.models.fast.smolvlm import INSTRUCTION

    return INSTRUCTION


def perform(job: Job, spawned: float) -> Run:
    """Loads, warms up on another picture, and times each view. `spawned` is `time.monotonic()`."""
    with ExitStack() as stack:
        if job.avx2_only and not issubclass(job.contender, Llama):
            stack.enter_context(plain_avx2())
        contender = job.contender(job.settings, stack)
        ready = time.monotonic()
        run = Run(contender.start_up or ready - spawned)
        warm_up = contender.talk(read_image(photograph(WARM_UP)), EXCHANGES)
        next(warm_up, None)
        run.first_exchange = run.start_up + time.monotonic() - ready
        list(warm_up)
        contender.finish_loading()
        for image, ours in zip_longest(job.images, job.ours):
            count = max(1, len(ours.moments)) if ours else EXCHANGES
            contender.things = ours.things if ours else ()
            pixels, moments, talk, from_asker = read_image(image), [], [], 0
            began = time.monotonic()
            for utterance, origin in contender.talk(pixels, count):
                moments.append(time.monotonic() - began)
                talk.append(utterance)
                from_asker += origin == "asker"
            total = time.monotonic() - began
            said = contender.stages, talk, from_asker, contender.things
            run.views.append(Timing(image.name, moments, total, *said))
        run.gigabytes = peak_gigabytes(contender.pid)
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            run.gpu_gigabytes = torch.cuda.max_memory_reserved() / 1e9
            run.gpu = torch.cuda.get_device_name()
        return run
