"""A model behind an OpenAI-compatible server, such as vLLM, Ollama or llama-server."""

from __future__ import annotations

import base64
import io
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from selftalk_ros.core.errors import ModelError
from selftalk_ros.core.frame import Pixels
from selftalk_ros.models.backends.chat import (
    ALTERNATIVES,
    CHAT_TEMPERATURE,
    HIDDEN_REASONING,
    TEMPERATURE,
    Chat,
    ChatTurn,
    Completion,
    ReplyMonitor,
    Token,
    plain,
    question_in,
    shrunk,
)
from selftalk_ros.models.backends.connection import Connection, Fault, Receive
from selftalk_ros.models.interfaces import Message
from selftalk_ros.models.presets import Part
from selftalk_ros.models.sections import ServerSection

# Fields that not every server takes. When a refusal names one, its group is left out from then on.
# vLLM needs BEGUN to go on from the start of a reply. llama-server does so unasked, and Ollama
# where the model's template allows.
BEGUN = {"continue_final_message": True, "add_generation_prompt": False}
RATED = {"logprobs": True, "top_logprobs": ALTERNATIVES}
UNTHINKING = ({"reasoning_effort": "none"}, {"chat_template_kwargs": {"enable_thinking": False}})
REFUSALS = (400, 403, 422)  # OpenAI forbids the log-probabilities of some models
TRIALS = 3  # times that poor questions are asked for again, with no reply begun


class Server:
    """Makes no request until it is shown a picture, so a robot may start before its server."""

    def __init__(self, part: Part, device: object) -> None:
        options = self._options = part.checked(ServerSection)
        if not options.key_variable.startswith("SELFTALK_"):
            # Or a preset from someone else could send them any secret in the environment.
            raise ModelError(f"{part.file}: key_variable must begin with SELFTALK_.")
        self.openers = options.openers
        self._connection = Connection(
            options.url, options.key_variable, options.timeout, options.parallel
        )
        self._model = options.model
        self._refused: set[str] = set()
        self._limit_field = "max_tokens"
        self._continues, self._trials = True, TRIALS
        self._monitor = ReplyMonitor(self._connection.error)

    def look(self, pixels: Pixels) -> Chat:
        picture, cached = self._picture(pixels), False

        def send(turns: Sequence[ChatTurn], begin: bool) -> list[Completion]:
            """The first request goes alone, so that the rest find the picture in the cache."""
            nonlocal cached
            jobs = [partial(self._complete, picture, turn, begin) for turn in turns]
            groups = [jobs] if cached else [jobs[:1], jobs[1:]]
            done = [each for group in groups if group for each in self._connection.all(group)]
            cached = bool(done) or cached
            return done

        return Chat(partial(self._begun_or_not, send), self._monitor)

    def chat(
        self,
        messages: Sequence[Message],
        pixels: Pixels | None,
        tokens: int,
        receive: Callable[[str], bool],
    ) -> None:
        sent: list[Any] = [{"role": role, "content": plain(text)} for role, text in messages]
        if pixels is not None and self._options.pictures:
            sent[-1] = _showing(self._picture(pixels), sent[-1]["content"])
        text = ""

        def on_event(event: Any) -> bool:
            nonlocal text
            if isinstance(event, dict) and "error" in event:
                raise Fault(f"broke off its reply. {self._connection.quoted(event['error'])}")
            with suppress(LookupError, TypeError):
                text += event["choices"][0]["delta"]["content"]
            return receive(text)

        def send() -> None:
            optional: list[dict[str, Any]] = [{"stream": True}, {"temperature": CHAT_TEMPERATURE}]
            if whole := self._post(lambda _: {"messages": sent}, optional, tokens, on_event):
                receive(_completion(whole).text)

        self._connection.all([send])

    def _begun_or_not(
        self,
        send: Callable[[Sequence[ChatTurn], bool], list[Completion]],
        turns: Sequence[ChatTurn],
    ) -> list[Completion]:
        """Some templates close a begun reply and start another. Only poor questions show that."""

        def share(replies: Sequence[Completion]) -> float:
            return sum(map(bool, map(question_in, turns, replies))) / len(turns)

        replies = send(turns, self._continues)
        if turns and turns[0].start and self._continues and self._trials and share(replies) < 0.5:
            self._trials -= 1
            if share(afresh := send(turns, False)) >= 0.5:
                self._continues = False
                return afresh
        return replies

    def _complete(self, picture: str, turn: ChatTurn, begin: bool) -> Completion:
        optional: list[dict[str, Any]] = [
            (BEGUN if begin else {}) if turn.start else RATED,
            {"temperature": 0 if turn.seed is None else TEMPERATURE},
            {"seed": turn.seed},
            {"stop": ["\n"]},
        ]

        def fields(extras: dict[str, Any]) -> dict[str, Any]:
            asking = _showing(picture, turn.prompt)
            if "continue_final_message" in extras:
                return {"messages": [asking, {"role": "assistant", "content": turn.start}]}
            # A reply of its own may open with a blank line.
            return {"messages": [asking], "stop": None}

        return _completion(self._post(fields, optional, turn.tokens))

    def _post(
        self,
        fields: Callable[[dict[str, Any]], dict[str, Any]],
        optional: list[dict[str, Any]],
        tokens: int,
        receive: Receive | None = None,
    ) -> Any:
        """`fields` gives the rest of the body, for those optional ones that are sent."""
        optional = [*optional, *UNTHINKING]
        while True:
            extras = {
                k: v for group in optional for k, v in group.items() if k not in self._refused
            }
            self._model = self._model or self._only_model()
            body = {"model": self._model, self._limit_field: tokens, **extras, **fields(extras)}
            body = {k: v for k, v in (body | self._options.request).items() if v is not None}
            try:
                return self._connection.call("chat/completions", body, receive)
            except Fault as fault:
                if fault.status == 404:  # it may have been restarted with another model
                    self._model = self._options.model
                words = set(re.findall(r"\w+", fault.detail.lower()))
                if fault.status not in REFUSALS:
                    raise
                if named := words & set(extras) & set(body):
                    self._refused.update(*(group for group in optional if named & set(group)))
                elif "max_completion_tokens" in words - set(body) - set(self._options.request):
                    self._limit_field = "max_completion_tokens"
                else:
                    raise

    def _picture(self, pixels: Pixels) -> str:
        jpeg = io.BytesIO()
        shrunk(pixels, self._options.side).save(jpeg, "JPEG", quality=90)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"

    def _only_model(self) -> str:
        try:
            names = [str(each["id"]) for each in self._connection.call("models")["data"] or ()]
        except (LookupError, TypeError):
            names = []
        if len(names) != 1:
            listed = self._connection.quoted(", ".join(names)) or "it lists none"
            raise Fault(f"needs a model's name ({listed}). Add it to the URL, as /v1#NAME.")
        return names[0]


def _showing(picture: str, text: str) -> dict[str, Any]:
    image = {"type": "image_url", "image_url": {"url": picture}}
    return {"role": "user", "content": [image, {"type": "text", "text": text}]}


def _completion(reply: Any) -> Completion:
    try:
        choice = reply["choices"][0]
        message = choice["message"]
        text = message.get("content") or ""
        counts = (reply.get("usage") or {}).get("completion_tokens_details") or {}
        thoughts = message.get("reasoning") or message.get("reasoning_content")
        thought = thoughts or counts.get("reasoning_tokens")
        if (thought and not text.strip()) or text.lstrip().startswith("<think>"):
            raise Fault(HIDDEN_REASONING)
        return Completion(text, choice.get("finish_reason") != "length", _tokens(choice))
    except (LookupError, TypeError, AttributeError):
        raise Fault("sent something other than a chat completion.") from None


def _tokens(choice: Any) -> list[Token]:
    """The log-probabilities, unless any is missing or is a placeholder."""
    try:
        tokens = [
            Token(
                str(each["token"]),
                float(each["logprob"]),
                [(str(t["token"]), float(t["logprob"])) for t in each.get("top_logprobs") or ()],
            )
            for each in choice["logprobs"]["content"]
        ]
    except (LookupError, TypeError, ValueError, AttributeError):
        return []
    rivals = [logprob for token in tokens for _, logprob in token.alternatives]
    # The API's stand-in for an unknown value is -9999. Zeros with no rivals are a stand-in too.
    known = all(-9999 < token.logprob < 1e-3 for token in tokens)
    measured = any(rivals) or any(token.logprob for token in tokens)
    return tokens if known and measured and not any(map(math.isnan, rivals)) else []
