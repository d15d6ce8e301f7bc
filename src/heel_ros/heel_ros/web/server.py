"""The page's HTTP and WebSocket server, on a thread of its own.

A viewer asks for each update, and gets the newest state and picture. So at most one update is on
its way to each, and a slow one misses frames instead of falling behind.
"""

import asyncio
import json
import logging
import secrets
import socket
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from aiohttp import WSMsgType, web

from heel.errors import HeelError
from heel_ros.operating.signals import Chime
from heel_ros.web.latest_image import LatestImage
from heel_ros.web.panel import HALTS, Panel

MAX_VIEWERS = 8
MAX_ORDER_BYTES = 1024
MAX_UPDATE_HZ = 15

_MAX_WAITING = 4
"""Orders that may be under way, besides as many stops and as many pauses."""

_IDLE_UPDATE_SEC = 0.15
"""With no new picture, the state is sent this often."""

_DEAD_SEC = 5.0
"""A viewer that asks for nothing for this long is dropped."""

_FILES = {"/": "text/html", "/page.css": "text/css", "/page.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self' ws://{host}; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_T = TypeVar("_T")
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Server:
    def __init__(
        self, listener: socket.socket, key: str, panel: Panel, picture: LatestImage
    ) -> None:
        self.viewers = 0
        self._listener, self._key, self._panel, self._picture = listener, key, panel, picture
        self._waiting: Counter[str] = Counter()
        self._workers = ThreadPoolExecutor((len(HALTS) + 2) * _MAX_WAITING)
        self._loop = asyncio.new_event_loop()
        self._ending = asyncio.Event()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=(self._serve(),), daemon=True
        )
        # It would print a traceback for each request that is not HTTP.
        logging.getLogger("aiohttp.server").addFilter(_is_our_failure)
        self._thread.start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._ending.set)
        self._thread.join()
        self._workers.shutdown(cancel_futures=True)

    async def _serve(self) -> None:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._admit(request)
            return await handler(request)

        app = web.Application(middlewares=[guard], client_max_size=MAX_ORDER_BYTES)
        app.add_routes([web.get(path, self._file) for path in _FILES])
        app.add_routes([web.get("/live", self._live), web.get("/people", self._people)])
        app.add_routes([web.post("/order", self._order)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        await self._ending.wait()
        await runner.cleanup()

    def _admit(self, request: web.Request) -> None:
        given = request.query.get("key", "").encode(errors="replace")
        if not secrets.compare_digest(given, self._key.encode()):
            raise web.HTTPForbidden(text="Open the link that Heel printed, with its key.\n")
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            raise web.HTTPForbidden(text="Another site's page may not use this one.\n")

    async def _file(self, request: web.Request) -> web.Response:
        file = Path(__file__).with_name(request.path.lstrip("/") or "page.html")
        text = file.read_text(encoding="utf-8").replace("$key", self._key)
        headers = {name: value.format(host=request.host) for name, value in _HEADERS.items()}
        return web.Response(text=text, content_type=_FILES[request.path], headers=headers)

    async def _people(self, _: web.Request) -> web.Response:
        try:
            return web.json_response({"names": await self._run("people", self._panel.people)})
        except HeelError as error:
            return _refusal(503, str(error))

    async def _order(self, request: web.Request) -> web.Response:
        if request.content_type != "application/json":
            return _refusal(415, "an order is JSON")
        try:
            name, act = self._panel.parse(json.loads(await request.read()))
        except (ValueError, RecursionError):
            return _refusal(400, "an order is JSON")
        except HeelError as error:
            return _refusal(400, str(error))
        try:
            outcome = await self._run(name if name in HALTS else "others", act)
        except HeelError as error:
            return _refusal(503, str(error))
        return web.json_response({"done": outcome.done, "message": outcome.message})

    async def _run(self, lane: str, act: Callable[[], _T]) -> _T:
        """Each lane has threads of its own, so that no other order delays a stop."""
        if self._waiting[lane] >= _MAX_WAITING:
            raise HeelError("earlier orders have yet to be answered")
        self._waiting[lane] += 1
        try:
            return await self._loop.run_in_executor(self._workers, act)
        finally:
            self._waiting[lane] -= 1

    async def _live(self, request: web.Request) -> web.StreamResponse:
        if self.viewers >= MAX_VIEWERS:
            return _refusal(503, f"{MAX_VIEWERS} pages are open already")
        link = web.WebSocketResponse(max_msg_size=MAX_ORDER_BYTES, compress=False, timeout=0.5)
        self.viewers += 1
        try:
            await link.prepare(request)
            chime, shown = Chime(), None
            with suppress(asyncio.TimeoutError, ConnectionError):
                while (await link.receive(_DEAD_SEC)).type is WSMsgType.TEXT:
                    began = time.monotonic()
                    shown = await asyncio.wait_for(self._update(link, chime, shown), _DEAD_SEC)
                    await asyncio.sleep(began + 1 / MAX_UPDATE_HZ - time.monotonic())
        finally:
            self.viewers -= 1
        if request.transport and request.transport.get_write_buffer_size():
            request.transport.abort()  # A normal close would wait for a phone that has gone.
        return link

    async def _update(
        self, link: web.WebSocketResponse, chime: Chime, shown: float | None
    ) -> float | None:
        """Send the state, then the picture if it is new. Returns the stamp that is now shown."""
        deadline = time.monotonic() + _IDLE_UPDATE_SEC
        while self._picture.stamp in (None, shown) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        stamp = self._picture.stamp
        jpeg = None if stamp in (None, shown) else await asyncio.to_thread(self._picture.jpeg)
        camera = {"camera": stamp is not None, "picture": jpeg.stamp if jpeg else None}
        await link.send_json(self._panel.state(chime) | camera)
        if jpeg:
            await link.send_bytes(jpeg.data)
        return jpeg.stamp if jpeg else shown


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"done": False, "message": message}, status=status)


def _is_our_failure(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, ConnectionError) or type(error).__module__.startswith("aiohttp"))
