"""Who may use the page.

On loopback, anyone on this machine may, but no other web site by way of their browser. On any other
address, only those who have the token.
"""

from __future__ import annotations

import os
import re
import secrets
from contextlib import suppress
from ipaddress import ip_address

from aiohttp import web

from selftalk_ros.memory.journal.database import make_private_folder
from selftalk_ros.memory.journal.location import state_folder

COOKIE = "selftalk_token"
COOKIE_SECONDS = 365 * 86400
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def stored_token() -> str:
    """The user's token, made at first need. It outlasts a restart, so open pages reconnect."""
    file = state_folder() / "web-token"
    make_private_folder(file.parent)
    with open(os.open(file, os.O_RDWR | os.O_CREAT, 0o600), "r+", errors="replace") as stream:
        if not re.fullmatch(r"[\w-]{22,}", token := stream.read().strip(), re.ASCII):
            stream.seek(0)
            stream.truncate()
            stream.write(token := secrets.token_urlsafe(24))
    return token


def admit(request: web.Request, token: str | None) -> None:
    """Raises the response that turns the request away, or that trades its token for a cookie."""
    host = request.headers.get("Host", "")
    # A site can point its own name at 127.0.0.1, but it cannot change the name that is sent.
    if token is None and not is_loopback(re.sub(r":\d+$", "", host)):
        raise web.HTTPForbidden(text="This page answers to localhost only.")
    if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
        raise web.HTTPForbidden(text="Requests from other sites are refused.")
    if token is None:
        return
    if _same(request.query.get("token", ""), token):
        onward = web.HTTPSeeOther("./")
        onward.set_cookie(COOKIE, token, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
        raise onward
    if not _same(request.cookies.get(COOKIE, ""), token):
        raise web.HTTPUnauthorized(text="Open the link that the node printed, with its token.")


def _same(offered: str, token: str) -> bool:
    return offered.isascii() and secrets.compare_digest(offered, token)
