"""All that stands between a request and a model: keys, the rate limit, memory and threads."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from django.conf import settings
from rest_framework import exceptions

from diagnostics.predictor import Predictor
from serving.predict.keyring import Keyring
from serving.predict.rates import Limiter, MemoryCounter, RedisCounter
from serving.predict.routes import Route
from serving.predict.shelf import Shelf

# Fewer than a worker has threads, so that a slow model always leaves some for the others.
AT_ONCE = 3
# With the server to itself. The other threads are for requests that are still arriving.
ALONE_AT_ONCE = 5
SLOW_SECONDS = 2.0


class Unavailable(exceptions.APIException):
    status_code = 503
    wait = 5  # DRF sends it as Retry-After.


class _Lane:
    def __init__(self, places: int = AT_ONCE) -> None:
        self.slow = False
        self.places = SimpleQueue[None]()
        for _ in range(places):
            self.places.put(None)


class Door:
    """`read` is the only source of deployments and keys, and need not be a database."""

    def __init__(self, read: Callable[[], Mapping[str, Route]]) -> None:
        self.shelf = Shelf()
        self.keyring = Keyring(read, self._follow)
        url = settings.REDIS_URL
        self._limiter = Limiter(RedisCounter(url) if url else MemoryCounter())
        self._lanes: dict[str, _Lane] = {}
        self._alone = _Lane(ALONE_AT_ONCE).places

    @contextmanager
    def admit(self, route: Route) -> Iterator[Predictor]:
        """Parse the body and predict inside it. Raises DRF's exceptions."""
        if route.stopped:
            raise exceptions.PermissionDenied(
                "This deployment is stopped. Its team can restart it."
            )
        if seconds := self._limiter.wait(route):
            raise exceptions.Throttled(
                seconds, f"This deployment's limit is {route.rate_limit:,} requests a minute."
            )
        lane = self._lanes.get(route.slug)
        if lane is None:
            self._alone.get()
            try:
                yield self._predictor(route)
            finally:
                self._alone.put(None)
            return
        try:
            lane.places.get(not lane.slow, SLOW_SECONDS)
        except Empty:
            lane.slow = True
            raise Unavailable(
                "This deployment is busy with slow requests. Send fewer at once."
            ) from None
        began = time.monotonic()
        try:
            yield self._predictor(route)
        finally:
            lane.slow = time.monotonic() - began > SLOW_SECONDS
            lane.places.put(None)

    def _predictor(self, route: Route) -> Predictor:
        if predictor := self.shelf.get(route):
            return predictor
        raise Unavailable("This deployment's model cannot be loaded. The server's log says why.")

    def _follow(self, wanted: Mapping[str, Route]) -> Mapping[str, Route]:
        live = [slug for slug, route in wanted.items() if not route.stopped]
        # With the server to itself, a deployment has nobody to make way for.
        self._lanes = {slug: self._lanes.get(slug) or _Lane() for slug in live if len(live) > 1}
        return self.shelf.follow(wanted)
