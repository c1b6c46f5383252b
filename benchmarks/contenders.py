"""The three ways to get self-talk that benchmarks.speed compares. Each runs in a new process."""

from __future__ import annotations

import base64
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks import llama
from benchmarks.measuring import WARM_UP, peak_gigabytes, photograph, plain_avx2
from selftalk_ros.core.exchange import Origin
from selftalk_ros.core.frame import Frame, Pixels
from selftalk_ros.core.settings import Settings
from selftalk_ros.sources.decode import read_image
from training.command import say

EXCHANGES = 5
# The peers get first words and stop at the question mark, as we do. Left free, they describe the
# picture at length, which would only make them slower. They make no checks.
ASK = "Ask a question."
OPENERS = ("What is on the", "What color is the", "Where is the", "How many", "Is the")
BRIEFLY = "\nGive a very brief answer."
QUESTION_TOKENS, ANSWER_TOKENS = 10, 8
TILE = 512


@dataclass(frozen=True)
class Job:
    contender: type[Contender]
    settings: Settings
    images: list[Path]
    avx2_only: bool = False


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

    @property
    def first(self) -> float:
        return self.moments[0] if self.moments else self.total

    @property
    def five(self) -> float:
        """A view that ran out of things to say gains nothing by it: its time is scaled up."""
        return self.total * EXCHANGES / max(len(self.moments), 1)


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
        talker = self._pipeline.talker
        before, began = dict(talker.seconds), time.monotonic()
        scene = self._pipeline.look(Frame(pixels))
        self.stages = {"detect": time.monotonic() - began}
        for exchange in talker.talk(scene, count):
            yield exchange.utterance, exchange.origin
        self.stages |= {stage: now - before[stage] for stage, now in talker.seconds.items() if now}

    def finish_loading(self) -> None:
        self._loading.join()


class Peer(Contender):
    """Asks and answers in turn, one call each."""

    def talk(self, pixels: Pixels, count: int) -> Iterator[tuple[str, Origin]]:
        picture = Image.fromarray(pixels)
        picture.thumbnail((TILE, TILE))
        complete = self.look(picture)
        self.stages = {"ask": 0.0, "answer": 0.0}
        for opener in OPENERS[:count]:
            began = time.monotonic()
            question = f"{opener} {complete(ASK, opener).removeprefix(opener).strip(' ?')}?"
            asked = time.monotonic()
            answer = complete(question + BRIEFLY, "")
            self.stages["ask"] += asked - began
            self.stages["answer"] += time.monotonic() - asked
            yield f"{question} {answer.strip()}", "asker"

    def look(self, picture: Image.Image) -> Callable[[str, str], str]:
        """A function of a prompt and an opener. It samples after an opener, and else is greedy."""
        raise NotImplementedError


class Stock(Peer):
    """The model card's way, with image splitting off, in the quickest float type of the device."""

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
        device = choose_device(settings.device, print)
        folder = llama.WEIGHTS.fetch()
        self._processor = AutoProcessor.from_pretrained(
            folder, do_image_splitting=False, size={"longest_edge": TILE}
        )
        self._model: Any = AutoModelForImageTextToText.from_pretrained(
            folder, dtype=precision(device)
        )
        self._model.to(device)

    def look(self, picture: Image.Image) -> Callable[[str, str], str]:
        processor, model = self._processor, self._model
        ends = processor.tokenizer.convert_tokens_to_ids(["<end_of_utterance>", "?", "."])

        def complete(text: str, opener: str) -> str:
            content = [{"type": "image"}, {"type": "text", "text": text}]
            prompt = processor.apply_chat_template(
                [{"role": "user", "content": content}], add_generation_prompt=True
            )
            inputs = processor(
                text=f"{prompt} {opener}".strip(), images=[picture], return_tensors="pt"
            )
            tokens = model.generate(
                **inputs.to(model.device, model.dtype),
                max_new_tokens=QUESTION_TOKENS if opener else ANSWER_TOKENS,
                do_sample=bool(opener),
                eos_token_id=ends,
            )
            new = tokens[0, inputs["input_ids"].shape[1] :]
            return str(processor.decode(new, skip_special_tokens=True))

        return complete


class Llama(Peer):
    """Memory and start-up are the server's alone."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        import httpx2

        super().__init__(settings, stack)
        server = stack.enter_context(llama.serving(settings.threads))
        self.pid, self.start_up = server.pid, server.start_up
        self._client = httpx2.Client(base_url=server.url, timeout=300, trust_env=False)

    def look(self, picture: Image.Image) -> Callable[[str, str], str]:
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"

        def complete(text: str, opener: str) -> str:
            image = {"type": "image_url", "image_url": {"url": url}}
            asking = {"role": "user", "content": [image, {"type": "text", "text": text}]}
            request = {
                "messages": [asking, *[{"role": "assistant", "content": opener}] * bool(opener)],
                "max_tokens": QUESTION_TOKENS if opener else ANSWER_TOKENS,
                "temperature": 0.9 if opener else 0,
                "seed": self.settings.seed,
                "stop": ["?", "."],
            }
            reply = self._client.post("chat/completions", json=request).raise_for_status()
            return str(reply.json()["choices"][0]["message"]["content"]).strip()

        return complete


def perform(job: Job, spawned: float) -> Run:
    """Loads, warms up on another picture, and times each view. `spawned` is `time.monotonic()`."""
    with ExitStack() as stack:
        if job.avx2_only and job.contender is not Llama:
            stack.enter_context(plain_avx2())
        contender = job.contender(job.settings, stack)
        ready = time.monotonic()
        run = Run(contender.start_up or ready - spawned)
        warm_up = contender.talk(read_image(photograph(WARM_UP)), EXCHANGES)
        next(warm_up, None)
        run.first_exchange = run.start_up + time.monotonic() - ready
        list(warm_up)
        contender.finish_loading()
        for image in job.images:
            pixels, moments, talk, from_asker = read_image(image), [], [], 0
            began = time.monotonic()
            for utterance, origin in contender.talk(pixels, EXCHANGES):
                moments.append(time.monotonic() - began)
                talk.append(utterance)
                from_asker += origin == "asker"
            total = time.monotonic() - began
            run.views.append(Timing(image.name, moments, total, contender.stages, talk, from_asker))
        run.gigabytes = peak_gigabytes(contender.pid)
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            run.gpu_gigabytes = torch.cuda.max_memory_reserved() / 1e9
            run.gpu = torch.cuda.get_device_name()
        return run
