"""Any transformers image-text-to-text model, through its own processor and `generate`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, StoppingCriteriaList

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.backends.auto import loading_as, model_and_processor
from selftalk_ros.models.backends.chat import (
    ALTERNATIVES,
    TEMPERATURE,
    Chat,
    ChatTurn,
    Completion,
    ReplyMonitor,
    Token,
    plain,
    shrunk,
)
from selftalk_ros.models.backends.tower import Seen, encoding_once
from selftalk_ros.models.device import precision
from selftalk_ros.models.interfaces import Message
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import ChatSection

# Each cuts the picture into tiles, at up to 17 times the cost.
TILING = ("do_image_splitting", "crop_to_patches", "do_pan_and_scan")
BARE_PROMPT = "Question: {text} Answer:"  # for a model that has no chat template
TOP_K = 12


class TransformersChat:
    def __init__(self, part: Part, device: torch.device) -> None:
        options = self._options = part.checked(ChatSection)
        self.openers = options.openers
        self._busy = threading.Lock()  # a chat that was left goes on until its next token
        folder = part.weights_folder()
        name = options.hub.repo if options.hub else folder
        self._monitor = ReplyMonitor(lambda cause, _: ModelError(f"{name} {cause}"))
        # Many large models were trained in bfloat16, and overflow in float16.
        wide = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
        with loading_as("an image-text-to-text model", name):
            self.model, self._processor = model_and_processor(
                AutoModelForImageTextToText, folder, torch.bfloat16 if wide else precision(device)
            )
            self._tokenizer = self._processor.tokenizer
            tiling = [key for key in TILING if hasattr(self._processor.image_processor, key)]
            # A template that cannot be filled would fail at every view.
            self._prompt(ChatTurn("", 1))
            self.model.to(device)
        # A model whose tower cannot be found names itself.
        tower = self.model.get_encoder("image")
        self._tower = torch.nn.Identity() if tower is self.model else tower
        self._processing = dict.fromkeys(tiling, False) | options.processor
        self._tokenizer.padding_side = "right" if self.model.config.is_encoder_decoder else "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        ends = self.model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = {end for end in ends if end is not None}

    def look(self, pixels: Pixels) -> Chat:
        picture = shrunk(pixels, self._options.side)
        return Chat(partial(self._complete, picture, []), self._monitor)

    @torch.inference_mode()
    def chat(
        self,
        messages: Sequence[Message],
        pixels: Pixels | None,
        tokens: int,
        receive: Callable[[str], bool],
    ) -> None:
        pictures = [] if pixels is None else [shrunk(pixels, self._options.side)]
        prompt = self._filled(
            [Message(role, plain(text)) for role, text in messages], bool(pictures)
        )
        with self._busy:
            inputs = self._inputs([prompt], [pictures] if pictures else None)
            start = 0 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]

            def stop(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
                text = self._tokenizer.decode(ids[0, start:], skip_special_tokens=True)
                return torch.tensor([not receive(text)], device=ids.device)

            self.model.generate(
                **inputs,
                do_sample=False,
                num_beams=1,
                max_new_tokens=tokens,
                eos_token_id=sorted(self._ends),
                pad_token_id=self._tokenizer.pad_token_id,
                stopping_criteria=StoppingCriteriaList([stop]),
            )

    def _complete(
        self, picture: Image.Image, seen: list[Seen], turns: Sequence[ChatTurn]
    ) -> list[Completion]:
        done: list[Completion] = []
        while batch := turns[len(done) : len(done) + self._options.batch]:
            with self._busy, encoding_once(self._tower, len(batch), seen):
                done += self._generate(picture, batch)
        return done

    def _prompt(self, turn: ChatTurn) -> str:
        text = self._filled([Message("user", turn.prompt)], True)
        if self.model.config.is_encoder_decoder or not turn.start:
            return text
        return f"{text}{' ' if text.endswith(':') else ''}{turn.start}"

    def _filled(self, messages: Sequence[Message], shows: bool) -> str:
        if self._options.prompt or not self._processor.chat_template:
            return (self._options.prompt or BARE_PROMPT).replace("{text}", messages[-1].text)
        chat: Any = [{"role": r, "content": [{"type": "text", "text": t}]} for r, t in messages]
        chat[-1]["content"][:0] = [{"type": "image"}] * shows
        options = {"add_generation_prompt": True, "enable_thinking": False}
        return str(self._processor.apply_chat_template(chat, **options))

    def _inputs(self, prompts: list[str], images: list[list[Image.Image]] | None) -> Any:
        return self._processor(
            text=prompts,
            images=images,
            padding=True,
            add_special_tokens=not prompts[0].startswith(self._tokenizer.bos_token or "\0"),
            return_tensors="pt",
            **self._processing,
        ).to(self.model.device, self.model.dtype)

    @torch.inference_mode()
    def _generate(self, picture: Image.Image, turns: Sequence[ChatTurn]) -> list[Completion]:
        """The turns of one batch differ only in their words."""
        model, tokenizer, first = self.model, self._tokenizer, turns[0]
        inputs = self._inputs([*map(self._prompt, turns)], [[picture]] * len(turns))
        marks = tokenizer(["?", "."], add_special_tokens=False).input_ids if first.start else []
        ends = self._ends | {mark[-1] for mark in marks}
        sampling = {"do_sample": True, "temperature": TEMPERATURE, "top_k": TOP_K, "top_p": 1.0}
        with torch.random.fork_rng([model.device] if model.device.type == "cuda" else []):
            torch.manual_seed(first.seed or 0)
            output = model.generate(
                **inputs,
                **({"do_sample": False} if first.seed is None else sampling),
                num_beams=1,
                repetition_penalty=1.0,  # a penalty would bar the words of the question
                max_new_tokens=first.tokens,
                eos_token_id=sorted(ends),
                pad_token_id=tokenizer.pad_token_id,
                output_logits=True,
                return_dict_in_generate=True,
            )
        rows = output.sequences[:, -len(output.logits) :].tolist()
        scores = torch.stack(output.logits, 1).float().log_softmax(-1)
        if scores.isnan().any():
            raise ModelError(f"The model's numbers overflow in {model.dtype}.")
        return [self._read(*pair, ends, first.start) for pair in zip(rows, scores, strict=True)]

    def _read(self, row: list[int], scores: torch.Tensor, ends: set[int], start: str) -> Completion:
        decode: Any = partial(self._tokenizer.decode, skip_special_tokens=True)
        row = row[: next((i + 1 for i, token in enumerate(row) if token in ends), len(row))]
        # Some tokenizers drop the space at the head of a text, so each is decoded after a word.
        head = self._tokenizer("a", add_special_tokens=False).input_ids
        texts = [decode(head + row[:i]).removeprefix(decode(head)) for i in range(len(row) + 1)]
        best, which = (each.tolist() for each in scores.topk(ALTERNATIVES))
        tokens = [
            Token(
                texts[i + 1][len(texts[i]) :],
                float(scores[i, token]),
                [(decode([rival]), p) for rival, p in zip(which[i], best[i], strict=True)],
            )
            for i, token in enumerate(row)
        ]
        text = texts[-1].strip("\n").partition("\n")[0] if start else texts[-1]
        return Completion(text, row[-1] in ends, tokens)
