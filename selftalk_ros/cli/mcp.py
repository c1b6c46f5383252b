"""`selftalk mcp`."""

from __future__ import annotations

from importlib.util import find_spec

import click

from selftalk_ros.cli.journal import choose_journal, journal_options
from selftalk_ros.core.errors import SelfTalkError


@click.command()
@click.option("--url", help="The link to a running node's live page, in place of a journal.")
@journal_options
def mcp(url: str | None, journal: str | None, namespace: str | None) -> None:
    """Offer look, ask, recall, timeline and watch to an agent, as an MCP server on stdio."""
    if not find_spec("mcp"):
        raise SelfTalkError("This needs the extra `mcp`. Run `pip install mcp`.")
    from selftalk_ros.cli.tools import JournalTools, NodeTools, serve

    if url and (journal or namespace):
        raise click.UsageError("Give either --url or a journal.")
    serve(NodeTools(url) if url else JournalTools(choose_journal(journal, namespace)))
