"""The tools of `selftalk mcp`, over a running node or over a journal."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import httpx2
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from selftalk_ros.cli.output import open_store, read_store
from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.language.understanding import load_parser
from selftalk_ros.memory.clock import span_named
from selftalk_ros.memory.journal.database import signature
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.talk.conversation import Conversation
from selftalk_ros.talk.request import Request
from selftalk_ros.web.guard import COOKIE

MOST = 200  # things or happenings in one result
POLL_SECONDS = 0.5


def serve(tools: NodeTools | JournalTools) -> None:
    about = "The eyes and the memory of a robot. It can be wrong, and it recognises no one."
    server = MCPServer("selftalk", instructions=about, log_level="WARNING")
    for tool in (tools.look, tools.ask, tools.recall, tools.timeline, tools.watch):
        server.add_tool(tool, structured_output=False)
    server.run()


class NodeTools:
    """They use the live page's routes. Each docstring is what the agent reads."""

    def __init__(self, link: str) -> None:
        address, _, query = link.partition("?")
        if not address.startswith(("http://", "https://")):
            raise SelfTalkError("--url is the link that the node printed: http://127.0.0.1:8790/.")
        cookies = {COOKIE: query.removeprefix("token=")} if query else None
        self._page = httpx2.Client(base_url=address, cookies=cookies, timeout=70, trust_env=False)

    def look(self) -> list[Any]:
        """The camera's picture, the things in it and the room. Boxes are fractions of it."""
        if not (picture := self._call("camera.jpg").content):
            raise ToolError("The robot has no picture from its camera.")
        return [self._call("scene").text, Image(data=picture, format="jpeg")]

    def ask(self, question: str) -> str:
        """Asks the robot about what it sees now. It also says its reply aloud."""
        return self._call("ask", question=question).text

    def recall(self, question: str) -> str:
        """Asks about the past, as in "where did you last see my mug?"."""
        return self._call("recall", text=question).text

    def timeline(self, period: str = "") -> str:
        """What has happened, in order. A period is such as "today" or "the last two hours"."""
        return self._call(f"timeline?{httpx2.QueryParams(period=period)}").text

    async def watch(
        self, condition: str, seconds: Annotated[float, Field(ge=0, le=3600)] = 45
    ) -> str:
        """Waits so many seconds for a condition, as in "someone comes in" or "the door is open".

        If it has not happened by then, the robot keeps watch, and says aloud when it does.
        """
        reply = (await asyncio.to_thread(self._call, "watch", text=condition)).json()
        end = time.monotonic() + seconds
        while True:
            fired = (await asyncio.to_thread(self._call, "watches")).json()["fired"]
            happened = next((each for each in fired if each["id"] == reply["watch"]), None)
            if happened or time.monotonic() >= end:
                return json.dumps({"message": reply["message"], "happened": happened})
            await asyncio.sleep(POLL_SECONDS)

    def _call(self, path: str, **fields: str) -> httpx2.Response:
        try:
            reply = self._page.request("POST" if fields else "GET", path, json=fields or None)
        except httpx2.RequestError as error:
            cause = f"The node cannot be reached ({error}). Is it running, with web:=true?"
            raise ToolError(cause) from None
        if not reply.is_success:
            raise ToolError(reply.text)
        return reply


class JournalTools:
    """The journal is read anew once it has changed, since a node may be writing it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._read = lru_cache(1)(lambda _: read_store(path))

    def look(self) -> str:
        """The things that the robot remembers, the latest seen first. There is no live picture."""
        with self._store() as store:
            snapshot = store.snapshot().as_left()
            return json.dumps({"things": [*map(snapshot.as_json, snapshot.things[:MOST])]})

    def ask(self, question: str) -> str:
        """Asks the robot about a thing. It answers from memory."""
        return self.recall(question)

    def recall(self, question: str) -> str:
        """Asks about the past, as in "where did you last see my mug?"."""
        with self._store() as store:
            found = Conversation(None, store, load_parser()).recall(question)
            observations = [each.as_json() for each in found.observations]
            return json.dumps({"message": found.message, "observations": observations})

    def timeline(self, period: str = "") -> str:
        """What has happened, in order. A period is such as "today" or "the last two hours"."""
        with self._store() as store:
            happenings = store.snapshot().during(span_named(period)).history(MOST)
            return json.dumps({"happenings": happenings})

    def watch(self, condition: str) -> str:
        """Leaves a watch, as in "someone comes in". The robot says aloud when that happens."""
        with self._store(writing=True) as store:
            turn = Conversation(None, store, load_parser()).reply(Request(condition, "watch"), None)
            if turn.failure:
                raise ToolError(turn.failure)
            return json.dumps({"message": turn.exchange.utterance, "happened": None})

    @contextmanager
    def _store(self, writing: bool = False) -> Iterator[MemoryStore]:
        try:
            if writing:
                with open_store(Settings(journal=str(self._path))) as store:
                    yield store
            else:
                yield self._read(signature(self._path))
        except SelfTalkError as error:
            raise ToolError(str(error)) from None
