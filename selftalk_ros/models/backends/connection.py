"""JSON over HTTP to the one server that the user named, with time-outs and back-off."""

from __future__ import annotations

import json
import logging
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias, TypeVar

import httpx2

from selftalk_ros.core.errors import ModelError, ServerError
from selftalk_ros.core.text import one_line

PAUSES = (0.5, 1.0, 2.0)  # seconds before each further try of one request
SHORT_WAIT = 5.0  # a longer Retry-After is not waited for within a request
FIRST_REST, LONGEST_REST = 2.0, 60.0  # seconds that a server is left alone after failing
CONNECT_SECONDS = 5.0
LOADING = 20  # time-outs for which a late request stays open, as the server may be loading
LARGEST_REPLY = 2**20  # bytes
_T = TypeVar("_T")
Receive: TypeAlias = Callable[[Any], bool]


@dataclass(eq=False)
class Fault(Exception):
    """One request has failed. The message has no key in it; `detail` may have a part of one."""

    message: str
    status: int = 0
    passing: bool = False
    wait: float = 0.0
    detail: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.message


class Connection:
    def __init__(self, url: str, key_variable: str, timeout: float, parallel: int) -> None:
        self._url = url
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{key_variable} holds characters that no key has. Set it again.")
        self._timeout = timeout
        self._parallel = parallel
        # Neither a redirect nor a proxy from the environment gets the pictures or the key.
        self._client = httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            verify=httpx2.create_ssl_context(),
            follow_redirects=False,
            trust_env=False,
        )
        self._rest = 0.0
        self._rest_ends = 0.0
        self._cause = ""
        self._open_requests = threading.Semaphore(parallel)
        self._has_replied = self._patient = False

    def all(self, jobs: Sequence[Callable[[], _T]]) -> list[_T]:
        """Runs jobs that make requests, several at a time.

        After a failure the server gets a rest, twice as long each time, when this fails at once.
        """
        if (left := self._rest_ends - time.monotonic()) > 0:
            raise ServerError(self._cause, left)
        # An error in the main thread ends the program, and so would hang up on a loading server.
        self._patient = threading.current_thread() is threading.main_thread()
        try:
            results = [future.result() for future in _side_by_side(jobs, self._parallel)]
        except Fault as fault:
            self._rest = min(max(2 * self._rest, FIRST_REST, fault.wait), LONGEST_REST)
            error = self.error(str(fault), self._rest)
            self._cause, self._rest_ends = str(error), time.monotonic() + error.seconds
            raise error from None
        self._rest = 0.0
        return results

    def error(self, cause: str, rest: float) -> ServerError:
        seconds = _jittered(min(rest, LONGEST_REST))
        return ServerError(f"The model server at {self._url} {cause}", seconds)

    def call(self, path: str, body: object = None, receive: Receive | None = None) -> Any:
        """A POST, or with no body a GET. A fault that may pass gets a few more tries.

        If the reply is a stream of events, `receive` gets each until it returns False, and the
        result is None.
        """
        for pause in PAUSES:
            try:
                return self._once(path, body, receive)
            except Fault as fault:
                if not fault.passing or fault.wait > SHORT_WAIT:
                    raise
                time.sleep(_jittered(max(pause, fault.wait)))
        return self._once(path, body, receive)

    def quoted(self, text: object) -> str:
        """A server's words, fit for a log: one short line without the key."""
        words = str(text).replace(self._key, "[key]") if self._key else str(text)
        return one_line(words)[:300]

    def _once(self, path: str, body: object, receive: Receive | None) -> Any:
        """Ollama gives up loading a model when its client hangs up, so a few late requests stay."""
        if receive or not self._open_requests.acquire(blocking=False):
            return self._request(path, body, self._timeout, receive)
        [future] = _side_by_side([partial(self._request, path, body, LOADING * self._timeout)], 1)
        future.add_done_callback(lambda _: self._open_requests.release())
        if not wait([future], self._timeout).done:
            if self._has_replied or not self._patient:
                raise _late(self._timeout)
            notice = "Waiting for the model server at %s, which may be loading its model."
            logging.getLogger(__name__).warning(notice, self._url)
        return future.result()

    def _request(
        self, path: str, body: object, seconds: float, receive: Receive | None = None
    ) -> Any:
        deadline, content, late = time.monotonic() + seconds, b"", _late(seconds)
        read = 0  # bytes of a stream's events that have been handed on
        method = "POST" if body else "GET"
        timeout = httpx2.Timeout(seconds, connect=min(self._timeout, CONNECT_SECONDS))
        try:
            with self._client.stream(method, path, json=body, timeout=timeout) as reply:
                streams = "event-stream" in reply.headers.get("Content-Type", "")
                for chunk in reply.iter_bytes():
                    content += chunk
                    if receive and streams and reply.is_success:
                        lines, read = content[read:], content.rfind(b"\n") + 1
                        if not all(map(receive, _events(lines.split(b"\n")[:-1]))):
                            return None
                    if len(content) > LARGEST_REPLY:
                        raise Fault(f"sent a reply of more than {LARGEST_REPLY >> 20} MB.")
                    if time.monotonic() > deadline:
                        raise late
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise late from None
        except httpx2.ConnectTimeout:
            raise Fault("cannot be reached (timed out). Check the address.") from None
        except httpx2.RequestError as error:
            cause = f"cannot be reached ({self.quoted(error)}). Is it running?"
            raise Fault(cause, passing=not read) from None
        if read:
            return None
        try:
            document = json.loads(content)
        except ValueError:
            document = None
        if not reply.is_success:
            raise self._refusal(reply, document or content.decode(errors="replace"))
        if not isinstance(document, dict):
            raise Fault("did not reply in JSON. Check the URL, which usually ends in /v1.")
        self._has_replied |= bool(body)
        return document

    def _refusal(self, reply: httpx2.Response, detail: Any) -> Fault:
        status = reply.status_code
        for name in ("error", "message"):
            detail = detail.get(name, detail) if isinstance(detail, dict) else detail
        if reply.is_redirect:
            advice = "Redirects are not followed. Name the address that it leads to."
        elif status == 403 and self._key:  # the server's own words may hold a part of the key
            advice = f"The key in {self._key_variable} may not use this model, or not from here."
        elif status in (401, 403):
            advice = f"{'Check the' if self._key else 'Put its'} key in {self._key_variable}."
        else:
            advice = self.quoted(detail)
        pause = reply.headers.get("Retry-After", "")
        return Fault(
            f"replied {status} {httpx2.codes.get_reason_phrase(status)}. {advice}".strip(),
            status,
            passing=status in (408, 429) or status >= 500,
            wait=float(pause) if pause.isdecimal() else 0.0,
            detail=self.quoted(detail),
        )


def _events(lines: list[bytes]) -> Iterator[Any]:
    """The JSON of server-sent events. The last of OpenAI's, [DONE], is none."""
    for line in lines:
        if line.startswith(b"data:"):
            with suppress(ValueError, RecursionError):
                yield json.loads(line[5:])


def _late(seconds: float) -> Fault:
    advice = "It may be loading its model. If it stays this slow, raise `timeout`."
    return Fault(f"did not reply within {seconds:g} s. {advice}")


def _jittered(seconds: float) -> float:
    """So that a fleet does not come back all at once."""
    return seconds * random.uniform(1.0, 1.25)


def _side_by_side(jobs: Sequence[Callable[[], _T]], parallel: int) -> list[Future[_T]]:
    """In daemon threads: an executor's would hold up Ctrl-C until their requests time out."""
    futures: list[Future[_T]] = [Future() for _ in jobs]
    waiting = iter(list(zip(jobs, futures, strict=True)))

    def work() -> None:
        for job, future in waiting:
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
                for _, unstarted in waiting:
                    unstarted.cancel()

    for _ in jobs[:parallel]:
        threading.Thread(target=work, name="model server", daemon=True).start()
    return futures
