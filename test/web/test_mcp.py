"""`selftalk mcp` as a process, driven by the SDK's own client."""

import asyncio
import json
import os
import sys
from contextlib import closing

from block_room import FURNISHED, Robot
from commands import ROOT, invoke
from mcp import Client, StdioServerParameters

from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.web import server

TOOLS = {"look", "ask", "recall", "timeline", "watch"}


def session(agent, *options):
    """Runs `agent(call)`. A call gives a tool's JSON with its pictures, or its error."""
    command = ["-m", "selftalk_ros.cli", "mcp", *map(str, options)]
    process = StdioServerParameters(
        command=sys.executable, args=command, env={**os.environ}, cwd=ROOT
    )

    async def run():
        async with Client(process) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                text, *pictures = result.content
                return (
                    text.text if result.is_error else json.loads(text.text) | {"pictures": pictures}
                )

            assert {each.name for each in (await client.list_tools()).tools} == TOOLS
            await agent(call)

    asyncio.run(run())


def test_over_a_running_node_that_wants_its_token(requests, someone_comes, monkeypatch):
    async def agent(call):
        assert [each.mime_type for each in (await call("look"))["pictures"]] == ["image/jpeg"]
        assert (await call("ask", question="What is that?"))["exchange"]["answer"] == "coffee"
        assert "is empty" in await call("ask", question=" ")
        assert (
            "sofa" in (await call("recall", question="Where did you see the backpack?"))["message"]
        )

        assert (await call("watch", condition="the door is open", seconds=0))["happened"] is None
        waiting = asyncio.create_task(call("watch", condition="someone comes in"))
        while len(requests.store.watches) < 2 and not waiting.done():
            await asyncio.sleep(0.05)
        someone_comes()
        assert (await waiting)["happened"]["condition"] == "someone comes in"
        assert (await call("timeline", period="today"))["happenings"][-1]["label"] == "person"
        assert (await call("timeline", period="yesterday"))["happenings"] == []
        page.close()
        assert "cannot be reached" in await call("look")

    Robot(requests.store.objects, "depth").lap(FURNISHED)
    monkeypatch.setattr(server, "is_loopback", lambda host: False)
    with closing(server.Page(requests, "127.0.0.1", 0)) as page:
        assert "token=" in page.link
        session(agent, "--url", page.link)


def test_over_a_journal(tmp_path):
    async def agent(call):
        assert "backpack" in [each["label"] for each in (await call("look"))["things"]]
        for tool in ("ask", "recall"):
            assert "sofa" in (await call(tool, question="Where is the backpack?"))["message"]
        assert (await call("timeline"))["happenings"] == []
        assert "is no period" in await call("timeline", period="the sofa")
        assert "someone comes in" in (await call("watch", condition="someone comes in"))["message"]

    store = MemoryStore(tmp_path / "journal", Settings(), print)
    Robot(store.objects, "depth").lap(FURNISHED)
    store.close()
    session(agent, "--journal", tmp_path / "journal")
    assert [each.subject for each in store.watches] == ["person"]


def test_a_missing_journal_or_a_bad_link_is_named(tmp_path):
    assert "no journal" in invoke("mcp", "--journal", tmp_path / "missing").output
    assert "the link that the node printed" in invoke("mcp", "--url", "robot:8790").output
