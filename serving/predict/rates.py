"""Rate limits that hold across workers. A deployment's minute begins with its first request.

A worker takes several requests' worth from the shared count at a time, so that a busy deployment
seldom pays for a round trip. What it has taken and not used is lost, so the limit is never passed.
"""

import fcntl
import logging
import math
import mmap
import struct
import tempfile
import threading
import time
from dataclasses import dataclass, field
from typing import Protocol

from serving.predict.routes import Route

WINDOW_SECONDS = 60.0
REDIS_SECONDS = 0.25
REDIS_RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Counter(Protocol):
    def add(self, route: Route, amount: int) -> tuple[int, float]:
        """The count so far in this minute, and the seconds left of it. A new limit starts anew."""


class MemoryCounter:
    """For the workers of one machine. Make it before they fork."""

    # The limit, the count, and when the minute ends. Pages that are never touched cost nothing.
    _SLOT = struct.Struct("qqd")
    _SLOTS = 1 << 20

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self._SLOT.size * self._SLOTS)
        # The system releases a file's lock if a worker dies holding it, but it binds no threads.
        self._file, self._threads = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115

    def add(self, route: Route, amount: int) -> tuple[int, float]:
        at = route.deployment_id % self._SLOTS * self._SLOT.size
        with self._threads:
            fcntl.lockf(self._file, fcntl.LOCK_EX)
            try:
                limit, count, ends = self._SLOT.unpack_from(self._memory, at)
                now = time.monotonic()
                if limit != route.rate_limit or now >= ends:
                    count, ends = 0, now + WINDOW_SECONDS
                self._SLOT.pack_into(self._memory, at, route.rate_limit, count + amount, ends)
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN)
        return count + amount, ends - now


class RedisCounter:
    """For every machine. While Redis is down, each machine counts for itself."""

    def __init__(self, url: str) -> None:
        # Imported here so that a site without Redis does not hold it in memory.
        import redis

        self._redis = redis.Redis.from_url(
            url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS
        )
        self._error = redis.RedisError
        self._own, self._retry_at = MemoryCounter(), 0.0

    def add(self, route: Route, amount: int) -> tuple[int, float]:
        # Always counted, so that an outage does not hand out this minute's requests again.
        own = self._own.add(route, amount)
        if time.monotonic() < self._retry_at:
            return own
        name = f"mlrounds:rate:{route.slug}:{route.rate_limit}"
        together = self._redis.pipeline()
        together.set(name, 0, px=int(1000 * WINDOW_SECONDS), nx=True)
        together.incrby(name, amount)
        together.pttl(name)
        try:
            _, count, milliseconds = together.execute()
        except self._error as error:
            if not self._retry_at:
                log.warning("Redis does not answer, so this machine counts alone: %s", error)
            self._retry_at = time.monotonic() + REDIS_RETRY_SECONDS
            return own
        self._retry_at = 0.0
        return count, milliseconds / 1000


@dataclass
class _Share:
    """What this worker has of one deployment's minute."""

    limit: int | None = None
    ends: float = 0.0
    taken: int = 0
    left: int = 0
    last: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)


class Limiter:
    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        self._shares: dict[str, _Share] = {}

    def wait(self, route: Route) -> int:
        """Counts a request. Returns 0 if it may go on, and otherwise the seconds until one may."""
        if (limit := route.rate_limit) is None:
            return 0
        share = self._shares.get(route.slug) or self._shares.setdefault(route.slug, _Share())
        with share.lock:
            now = time.monotonic()
            if now >= share.ends or share.limit != limit:
                share.limit, share.taken, share.left, share.last = limit, 0, 0, False
            if not (share.left or share.last):
                # Single requests at first, so that a small limit is exact.
                amount = 1 + min(share.taken // 100, 500)
                count, seconds = self._counter.add(route, amount)
                share.left = max(min(amount, limit - (count - amount)), 0)
                share.taken += amount
                share.ends, share.last = now + seconds, count >= limit
            if not share.left:
                return max(math.ceil(share.ends - now), 1)
            share.left -= 1
            return 0
