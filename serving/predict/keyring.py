"""Which key opens which deployment. A thread keeps it current, so requests never query."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace

from django.db import Error

from serving import keys
from serving.predict.routes import Route

REFRESH_SECONDS = 2.0
PATIENCE_SECONDS = 3.0

log = logging.getLogger(__name__)


class CannotCheck(Exception):
    """The key may be a new one, and the database cannot be asked."""


class Keyring:
    def __init__(
        self,
        read: Callable[[], Mapping[str, Route]],
        follow: Callable[[Mapping[str, Route]], Mapping[str, Route]],
    ) -> None:
        """`follow` turns the routes that were read into those to answer by."""
        self._read, self._follow = read, follow
        self._routes: Mapping[str, Route] | None = None
        self._reachable = True
        # Grows only by keys that this site issued, so guessing cannot fill it.
        self._looked_up: set[str] = set()
        self._waiting: list[threading.Event] = []
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def find(self, slug: str, key: str) -> Route | None:
        digest = keys.digest(key)
        if route := self._match(slug, digest):
            return route
        if not self.ready():
            raise CannotCheck
        if keys.is_ticket(key, slug):
            return self._for_trying(slug)
        # A key made a moment ago must work at once, so each real key earns one early refresh.
        if digest not in self._looked_up and keys.was_issued_here(key):
            if self._reachable:
                self._refresh_now()
            if not self._reachable:
                raise CannotCheck
            self._looked_up.add(digest)
        return self._match(slug, digest)

    def route(self, slug: str) -> Route | None:
        """Without a key, so never to answer by."""
        return self._routes.get(slug) if self._routes else None

    def ready(self) -> bool:
        """Whether the keys have been read at least once."""
        if self._routes is None and self._reachable:
            self._refresh_now()
        return self._routes is not None

    def start(self) -> None:
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=self._watch, name="keyring", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._lock:
            thread, self._thread = self._thread, None
        if thread:
            self._wake.set()
            thread.join()

    def _match(self, slug: str, digest: str) -> Route | None:
        route = self.route(slug)
        # Timing could reveal only the digest, from which no key can be made.
        return route if route and digest in route.key_digests else None

    def _for_trying(self, slug: str) -> Route | None:
        if self.route(slug) is None and self._reachable:
            self._refresh_now()
        # What a team types into the try-it page is no sample of real use.
        return (route := self.route(slug)) and replace(route, keeps_requests=False)

    def _refresh_now(self) -> None:
        """Wait for a read that begins after this call: one under way may be too old."""
        done = threading.Event()
        with self._lock:
            self._waiting.append(done)
        self._wake.set()
        self.start()
        if not done.wait(PATIENCE_SECONDS):
            self._reachable = False

    def _watch(self) -> None:
        while self._thread:
            with self._lock:
                self._wake.clear()
                waiting, self._waiting = self._waiting, []
            self._refresh()
            for done in waiting:
                done.set()
            self._wake.wait(REFRESH_SECONDS)

    def _refresh(self) -> None:
        try:
            routes = self._read()
        except Error as error:
            if self._reachable:
                log.warning("Cannot read the keys, so the last set stays in use: %s", error)
            self._reachable = False
        else:
            self._routes, self._reachable = self._follow(routes), True
