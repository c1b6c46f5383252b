"""What the page can fetch and request.

The browser pulls everything, at its own pace. Nothing is queued for it and nothing waits for it.
"""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from aiohttp import web

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Thing
from selftalk_ros.language.phrasing.recollections import standpoint
from selftalk_ros.language.phrasing.watching import condition
from selftalk_ros.memory.clock import date, span_named
from selftalk_ros.memory.entries import Entry, to_jpeg
from selftalk_ros.memory.lessons import LessonTable, as_json
from selftalk_ros.memory.recall.answers import Recollection
from selftalk_ros.runtime.requests import Requests
from selftalk_ros.talk.request import Request, Turn
from selftalk_ros.web.guard import HEADERS, admit

MOST_HAPPENINGS = 200
LARGEST_ROUGH_BOX = 0.3  # of the picture
STATIC = Path(__file__).with_name("static")
LARGEST_REQUEST = 16_384  # bytes
PATIENCE_SECONDS = 60.0

_T = TypeVar("_T")
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def application(requests: Requests, token: str | None) -> web.Application:
    @web.middleware
    async def guarded(request: web.Request, handler: _Handler) -> web.StreamResponse:
        admit(request, token)
        try:
            return await handler(request)
        except SelfTalkError as error:
            raise web.HTTPBadRequest(text=str(error)) from error

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)

    routes = _Routes(requests)
    app = web.Application(middlewares=[guarded], client_max_size=LARGEST_REQUEST)
    app.on_response_prepare.append(add_headers)
    app.router.add_get(r"/{file:([a-z]+\.(css|js|svg))?}", routes.file)
    for name in ("state", "scene", "things", "timeline", "lessons", "watches"):
        app.router.add_get(f"/{name}", getattr(routes, name))
    app.router.add_get("/camera.jpg", routes.camera)
    app.router.add_get("/frames/{picture}.jpg", routes.frame)
    for name in (
        "tell",
        "ask",
        "correct",
        "recall",
        "watch",
        "unwatch",
        "forget",
        "mute",
        "typing",
    ):
        app.router.add_post(f"/{name}", getattr(routes, name))
    return app


class _Routes:
    def __init__(self, requests: Requests) -> None:
        self._requests = requests
        self._encoded: tuple[Frame, bytes] | None = None

    @property
    def _recent(self) -> tuple[Entry, ...]:
        store = self._requests.store
        return store.recent if store else ()

    async def file(self, request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / (request.match_info["file"] or "page.html"))

    async def state(self, request: web.Request) -> web.Response:
        """The exchanges are left out if the page has the `latest` one, or this `revision`."""
        store = self._requests.store  # which first catches up with what a command has deleted
        lessons = await asyncio.to_thread(store.lessons) if store else LessonTable()
        recent, companion = self._recent, self._requests.companion
        latest = recent[-1].exchange.id if recent else 0
        revision = str(hash(tuple((each.exchange.id, not each.jpeg) for each in recent)))
        state: dict[str, object] = {
            "active": companion is not None,
            "activity": self._requests.activity,
            "camera": bool(companion and companion.frame),
            "muted": self._requests.muted,
            "time": time.time(),
            "latest": latest,
            "revision": revision,
            "topic": self._topic(),
            "lessons": list(lessons.rests_on),
        }
        if request.query.get("latest") != str(latest) and request.query.get("revision") != revision:
            state["exchanges"] = [
                {
                    **e.as_json(lessons.replaced),
                    "picture": e.picture,
                    "boxes": _boxed(e.exchange.things),
                }
                for e in recent
            ]
        return web.json_response(state)

    def _topic(self) -> list[dict[str, object]]:
        recent, companion = self._recent, self._requests.companion
        return _boxed(companion.in_view(recent[-1].exchange)) if recent and companion else []

    async def scene(self, request: web.Request) -> web.Response:
        companion = self._requests.companion
        scene = companion.scene if companion and companion.frame else None
        things = [{**each.as_json(), "name": each.name} for each in scene.things] if scene else []
        return web.json_response({"things": things, "room": scene.room if scene else ""})

    async def watches(self, request: web.Request) -> web.Response:
        store, pipeline = self._requests.store, self._requests.pipeline
        standing = await asyncio.to_thread(lambda: store.watches) if store else ()
        watches = [{"id": each.id, "condition": condition(each)} for each in standing]
        fired = [
            {"id": e.watch, "condition": e.activity, "time": date(ns), "thing": e.thing.as_json()}
            for e, ns in (pipeline.fired.copy() if pipeline else ())
            if all(e.watch != each.id for each in standing)
        ]
        return web.json_response({"watches": watches, "fired": fired})

    async def things(self, request: web.Request) -> web.Response:
        plan = await _result(self._requests.read(lambda store: store.snapshot().plan()))
        return web.json_response(plan)

    async def timeline(self, request: web.Request) -> web.Response:
        span = span_named(request.query.get("period", ""))
        latest = self._requests.read(lambda it: it.snapshot().during(span).history(MOST_HAPPENINGS))
        return web.json_response({"happenings": await _result(latest)})

    async def lessons(self, request: web.Request) -> web.Response:
        lessons = await _result(self._requests.read(lambda store: store.lessons()))
        return web.json_response({"lessons": [as_json(each) for each in lessons]})

    async def camera(self, request: web.Request) -> web.Response:
        companion = self._requests.companion
        if not (frame := companion and companion.frame):
            return web.Response(status=204)
        if not self._encoded or self._encoded[0] is not frame:  # once, however many are watching
            self._encoded = frame, to_jpeg(frame.pixels)
        boxes = {"Selftalk-Boxes": json.dumps(self._topic())}  # with it, so that they cannot lag
        return web.Response(body=self._encoded[1], content_type="image/jpeg", headers=boxes)

    async def frame(self, request: web.Request) -> web.Response:
        for entry in self._recent:
            if entry.picture == request.match_info["picture"]:
                return web.Response(body=entry.jpeg, content_type="image/jpeg")
        raise web.HTTPNotFound(text="That frame is no longer at hand.")

    async def tell(self, request: web.Request) -> web.Response:
        [text] = await _fields(request, text=str)
        reply = await _reply(self._requests.submit(Request(text)))
        if reply["intent"] == "recall":
            with suppress(SelfTalkError):  # the reply stands without them
                reply["observations"] = _observations(await _result(self._requests.recall(text)))
        return web.json_response(reply)

    async def ask(self, request: web.Request) -> web.Response:
        [question] = await _fields(request, question=str)
        return web.json_response(await _reply(self._requests.submit(Request(question, "ask"))))

    async def correct(self, request: web.Request) -> web.Response:
        exchange_id, text = await _fields(request, id=int, text=str)
        correction = Request(text, "correct", exchange_id)
        return web.json_response(await _reply(self._requests.submit(correction)))

    async def recall(self, request: web.Request) -> web.Response:
        found = await _result(self._requests.recall(*await _fields(request, text=str)))
        return web.json_response({"message": found.message, "observations": _observations(found)})

    async def watch(self, request: web.Request) -> web.Response:
        [text] = await _fields(request, text=str)
        return web.json_response(await _reply(self._requests.submit(Request(text, "watch"))))

    async def unwatch(self, request: web.Request) -> web.Response:
        ids = await _fields(request, id=int)
        if not await _result(self._requests.read(lambda store: store.end_watches(ids))):
            raise SelfTalkError(f"There is no watch {ids[0]}.")
        return web.json_response({"message": "cancelled"})

    async def typing(self, request: web.Request) -> web.Response:
        await _fields(request)
        if companion := self._requests.companion:
            companion.announcer.attend()
        return web.json_response({"message": "waiting"})

    async def forget(self, request: web.Request) -> web.Response:
        [lesson_id] = await _fields(request, id=int)
        await _result(self._requests.read(lambda store: store.forget(lesson_id)))
        return web.json_response({"message": "forgotten"})

    async def mute(self, request: web.Request) -> web.Response:
        return web.json_response(
            {"message": self._requests.mute(*await _fields(request, muted=bool))}
        )


async def _result(future: Future[_T]) -> _T:
    """If the time runs out or the browser leaves, a request that still waits is withdrawn."""
    try:
        return await asyncio.wait_for(asyncio.wrap_future(future), PATIENCE_SECONDS)
    except asyncio.TimeoutError:
        raise web.HTTPGatewayTimeout(
            text=f"The robot has not replied in {PATIENCE_SECONDS:g} s."
        ) from None


async def _reply(future: Future[Turn]) -> dict[str, object]:
    turn = await _result(future)
    if turn.failure:
        raise SelfTalkError(turn.failure)
    said = {"message": turn.exchange.utterance, "exchange": turn.exchange.as_json()}
    return {**said, "intent": turn.intent, "watch": turn.watch or None}


def _boxed(things: Iterable[Thing]) -> list[dict[str, object]]:
    """A rough box round much of the picture shows nothing."""
    return [e.as_json() for e in things if e.box and (e.detected or e.area <= LARGEST_ROUGH_BOX)]


def _observations(found: Recollection) -> list[dict[str, object]]:
    return [
        {
            **each.as_json(),
            "place": standpoint(each.entry.pose),
            "words": each.entry.exchange.utterance,
        }
        for each in found.observations
    ]


async def _fields(request: web.Request, **types: type) -> list[Any]:
    if request.content_type != "application/json":  # which no other site's form can send
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        body = await request.json()
    except (ValueError, LookupError, RecursionError):
        body = None
    for name, kind in types.items():
        if not isinstance(body, dict) or type(body.get(name)) is not kind:
            raise SelfTalkError(f"Send a JSON object with {name!r} as {kind.__name__}.")
    return [body[name] for name in types]
