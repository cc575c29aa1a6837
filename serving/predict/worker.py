"""gunicorn's threaded worker, without the hand-over between threads for each request.

That hand-over costs more than a prediction. Here one thread both waits on the open connections
and answers them. If a request proves slow, it keeps that thread and another takes over the rest.
It serves `handler.application`, whose answers are whole and need no closing.
"""

import mmap
import resource
import selectors
import socket
import struct
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import formatdate
from functools import lru_cache, partial
from typing import Any

from gunicorn.http import wsgi
from gunicorn.workers.gthread import STOP_KEEPALIVE_LINGER, TConn, ThreadWorker

# A slow request holds up the others for between one and two of these.
PATIENCE_SECONDS = 0.01
# gunicorn closes idle connections and reports that the worker is alive between shifts.
SHIFT_SECONDS = 0.5
GIVE_WAY_SECONDS = 0.001
# gunicorn's `timeout` is for the whole process. It would wait for ever on a client that vanished.
SILENCE_SECONDS = 10
# Left for the database, files and the processes of uploaded models.
_SPARE_FILES = 128

# Each worker's number of connections, and when it said so. Made before the fork, so it is shared.
_PLACES, _STALE_SECONDS = 64, 2.0
_loads, _stated_at = (memoryview(mmap.mmap(-1, 8 * _PLACES)).cast("d") for _ in range(2))


@lru_cache(1)
def _date(second: int) -> str:
    return formatdate(second, usegmt=True)


class _Response(wsgi.Response):  # type: ignore[misc]
    """Sent whole, in one packet. Django has already checked the headers."""

    def start_response(self, status: str, headers: list[tuple[str, str]]) -> None:
        self.status, self.headers = status, headers

    def send(self, content: bytes, stays_open: bool) -> None:
        lines = [f"HTTP/1.1 {self.status}", f"Date: {_date(int(time.time()))}"]
        lines += [": ".join(pair) for pair in self.headers if pair[0] != "Content-Length"]
        lines.append("Connection: keep-alive" if stays_open else "Connection: close")
        if self.status[:3] not in ("204", "304"):
            lines.append(f"Content-Length: {len(content)}")
        head = "\r\n".join([*lines, "", ""]).encode("latin-1")
        self.sock.sendall(head if self.req.method == "HEAD" else head + content)


class Worker(ThreadWorker):  # type: ignore[misc]
    def run(self) -> None:
        # A request reads dozens of settings, each otherwise through a slow `__getattr__`.
        self.cfg.__dict__.update({name: it.get() for name, it in self.cfg.settings.items()})
        # The connection being answered. Whichever thread pops it decides what becomes of it.
        self._in_hand: list[TConn] = []
        # gunicorn's worker dies when it accepts more than it may open, which on macOS is 256.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if files != resource.RLIM_INFINITY:
            self.worker_connections = min(self.cfg.worker_connections, max(files - _SPARE_FILES, 8))
            self.max_keepalived = self.worker_connections - self.cfg.threads
        super().run()

    def get_thread_pool(self) -> ThreadPoolExecutor:
        # One more for the shift, so that a new connection does not queue behind it.
        return ThreadPoolExecutor(self.cfg.threads + 1)

    def accept(self, listener: Any) -> None:
        """Otherwise the first worker to wake often takes every connection, and keeps them."""
        since = time.time() - _STALE_SECONDS
        loads = zip(_loads, _stated_at, strict=True)
        if any(at > since and load < self.nr_conns for load, at in loads):
            time.sleep(GIVE_WAY_SECONDS)
        super().accept(listener)
        self._publish_load()

    def enqueue_req(self, conn: TConn) -> None:
        """A new connection gets no thread until it speaks. Browsers and pools open them early."""
        if conn.initialized or conn.data_ready:
            super().enqueue_req(conn)
            return
        # Set in the kernel, since gunicorn clears Python's own timeout before each request.
        with suppress(OSError):  # macOS refuses these once the client has gone.
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                conn.sock.setsockopt(
                    socket.SOL_SOCKET, option, struct.pack("ll", SILENCE_SECONDS, 0)
                )
        self._wait_on(conn, self.on_pending_socket_readable)

    def finish_request(self, conn: TConn, done: Future[bool]) -> None:
        """gunicorn would wait here, up to 2 s, for the client to close, and everyone with it."""
        if done.cancelled() or done.exception() or done.result():
            super().finish_request(conn, done)
            return
        with suppress(OSError):
            conn.sock.shutdown(socket.SHUT_WR)
        self._wait_on(conn, self._drain)

    def _wait_on(self, conn: TConn, then: Callable[[TConn, socket.socket], None]) -> None:
        """gunicorn closes a pending connection when its time is up, or the server stops."""
        conn.sock.setblocking(False)
        conn.timeout = time.monotonic() + SILENCE_SECONDS
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(then, conn))

    def _drain(self, conn: TConn, client: socket.socket) -> None:
        """Closing on unread bytes would reset the connection, and might lose the answer."""
        with suppress(OSError):
            if client.recv(65_536):
                return
        self.poller.unregister(client)
        self.pending_conns.remove(conn)
        self.nr_conns -= 1
        conn.close()

    def murder_pending(self) -> None:
        if not self.alive:
            soon = time.monotonic() + STOP_KEEPALIVE_LINGER
            for conn in self.pending_conns:
                conn.timeout = min(conn.timeout, soon)
        super().murder_pending()

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        self._publish_load()
        if not self.alive:
            super().wait_for_and_dispatch_events(timeout)
        elif self.poller.select(timeout):
            self._watch(self.tpool.submit(self._shift))

    def _publish_load(self) -> None:
        place = self.age % _PLACES
        _loads[place], _stated_at[place] = self.nr_conns, time.time()

    def _watch(self, shift: Future[None]) -> None:
        seen = None
        while not wait([shift], PATIENCE_SECONDS).done:
            if shift.cancel():  # Every thread is busy, so requests must queue.
                super().wait_for_and_dispatch_events(0)
                return
            if self._in_hand is seen:
                with suppress(IndexError):
                    self.poller.unregister(seen.pop().sock)
                    return
            seen = self._in_hand
        shift.result()

    def _shift(self) -> None:
        until = time.monotonic() + SHIFT_SECONDS
        while self.alive and time.monotonic() < until:
            events = self.poller.select(PATIENCE_SECONDS)
            for key, _ in events:
                if getattr(key.data, "func", None) != self.on_client_socket_readable:
                    key.data(key.fileobj)
                elif not self._answer(*key.data.args):
                    return
            self._publish_load()
            if not events or self.nr_conns >= self.worker_connections:
                return

    def _answer(self, conn: TConn) -> bool:
        """Whether this thread is still in charge afterwards."""
        self.keepalived_conns.remove(conn)
        self._in_hand = in_hand = [conn]
        stays_open = self.handle(conn)
        try:
            in_hand.pop()
        except IndexError:
            self.method_queue.defer(self.finish_request, conn, _done(stays_open))
            return False
        if stays_open and not conn.parser.unreader.buf.getvalue():
            conn.set_timeout()
            self.keepalived_conns.append(conn)
        else:
            self.poller.unregister(conn.sock)
            self.finish_request(conn, _done(stays_open))
        return True

    def handle_request(self, req: Any, conn: TConn) -> bool:
        """Without the hooks, access log and streaming that this server never uses."""
        response, environ = wsgi.create(
            req, conn.sock, conn.client, conn.server, self.cfg, response_class=_Response
        )
        environ["wsgi.multithread"] = True
        content = b"".join(self.wsgi(environ, response.start_response))
        has_room = len(self.keepalived_conns) < self.max_keepalived
        stays_open: bool = self.alive and has_room and not req.should_close()
        response.send(content, stays_open)
        return stays_open

    def _keepalive_after(self, conn: TConn, keepalive: bool) -> bool:
        # Draining a body takes two system calls, even when nothing is left of it.
        body = conn.parser.mesg.body
        if getattr(body.reader, "length", None) == 0 and not body.failed:
            return keepalive
        return bool(super()._keepalive_after(conn, keepalive))


def _done(stays_open: bool) -> Future[bool]:
    future = Future[bool]()
    future.set_result(stays_open)
    return future
