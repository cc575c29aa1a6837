"""A request only leaves references here. A thread samples, decodes and writes them in batches."""

import atexit
import logging
import threading
import time
from collections import defaultdict, deque
from random import getrandbits

import numpy as np
from django.db import Error, InterfaceError, OperationalError, connection

from diagnostics import limits
from diagnostics.columns import Column
from diagnostics.predictor import Answer
from serving.predict.routes import Route
from serving.traffic.recording import matching, writing
from serving.traffic.recording.counting import Counts
from serving.traffic.recording.pocket import OVERHEAD_BYTES, Parcel, Pocket, Served

WRITE_SECONDS = 2.0
# Under heavy traffic each write costs the same however long it waited, so it waits longer.
BUSY_WRITE_SECONDS = 10.0
EXPIRE_SECONDS = 600.0
PRUNE_ROWS = 200
# Of requests not yet looked at. Past the second, the thread is stuck and requests do its sifting.
WAKE_BYTES, SIFT_BYTES = limits.MB // 2, limits.MB
# Of samples not yet written. Past the second, the database is down and the oldest are dropped.
WRITE_BYTES, DROP_BYTES = 16 * limits.MB, 32 * limits.MB

log = logging.getLogger(__name__)


def new_id() -> str:
    """Its second, by which an answer is found again, and 64 random bits."""
    return f"{int(time.time()) << 64 | getrandbits(64):024x}"


class Recorder:
    """Does nothing until it is turned `on`, which an exported image never does."""

    def __init__(self) -> None:
        self.on = False
        self._served: deque[tuple[object, ...]] = deque()
        self._refused: deque[tuple[Route | None, float, int, int, float]] = deque()
        # By deployment, so that only the one that fills the queue waits for it. 0 is for refusals.
        self._waiting_bytes: dict[int, int] = {}
        self._counts = Counts()
        self._pockets: dict[int, Pocket] = {}
        self._parcels: deque[tuple[Parcel, int]] = deque()
        self._parcel_bytes = 0
        # By version: the newest draw that this worker knows of, and its rows since it last pruned.
        self._draws: dict[int, int] = {}
        self._unpruned: dict[int, int] = {}
        self._random = np.random.default_rng()
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._reachable = True

    def answered(
        self,
        route: Route,
        answer_id: str,
        seconds: float,
        inputs: tuple[Column, ...],
        body: bytes,
        answer: Answer,
        reply: bytes,
    ) -> None:
        """`body` is the request as JSON, and `reply` the answer as it is sent."""
        if self.on:
            at = time.time()
            self._served.append((route, answer_id, at, seconds, inputs, body, answer, reply))
            self._hold(route.deployment_id, len(body) + len(reply))

    def refused(self, route: Route | None, status: int, seconds: float) -> None:
        if self.on:
            self._refused.append((route, time.time(), status, 0, seconds))
            self._hold(0, 0)

    def start(self) -> None:
        """Call it in each worker, after the fork."""
        self.on, self._random = True, np.random.default_rng()
        self._thread = threading.Thread(target=self._watch, name="recorder", daemon=True)
        self._thread.start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """Writes what is left, unless the database keeps it waiting for long."""
        thread, self._thread = self._thread, None
        if thread:
            self._wake.set()
            thread.join(5)

    def sift(self) -> None:
        with self._lock:
            self._waiting_bytes = {}
            for _ in range(len(self._refused)):
                self._counts.count(*self._refused.popleft())
            by_version = defaultdict(list)
            for _ in range(len(self._served)):
                served = Served._make(self._served.popleft())
                route, rows = served.route, len(served.answer.predictions)
                self._counts.count(route, served.at, 200, rows, served.seconds)
                if route.keeps_requests and rows:
                    by_version[route.version_id].append(served)
            for version, batch in by_version.items():
                if version not in self._pockets:
                    self._pockets[version] = Pocket(batch[0].route, self._random)
                self._pockets[version].add(batch)
            if sum(pocket.size for pocket in self._pockets.values()) > WRITE_BYTES:
                self._pack()

    def flush(self) -> int:
        """Returns how many rows it wrote. What the database does not take waits for next time."""
        self.sift()
        with self._lock:
            self._pack()
            counts, self._counts = self._counts, Counts()
        try:
            if counts.sums:
                writing.write_counts(counts)
                counts = Counts()
            written = sum(self._write_oldest() for _ in range(len(self._parcels)))
            if self._pockets:
                self._follow_draws()
        except Error as error:
            if self._reachable:
                log.warning("Cannot write the traffic log, so it waits in memory: %s", error)
            self._reachable = False
            connection.close()
            with self._lock:
                self._counts.take_back(counts)
            return 0
        self._reachable = True
        return written

    def _hold(self, deployment: int, size: int) -> None:
        before = self._waiting_bytes.get(deployment, 0)
        self._waiting_bytes[deployment] = after = before + size + OVERHEAD_BYTES
        if before > SIFT_BYTES:
            self.sift()
        elif before <= WAKE_BYTES < after:
            self._wake.set()

    def _pack(self) -> None:
        for pocket in self._pockets.values():
            if pocket.size:
                parcel = pocket.empty()
                self._parcels.append((parcel, size := parcel.size))
                self._parcel_bytes += size
        while self._parcel_bytes > DROP_BYTES and len(self._parcels) > 1:
            self._parcel_bytes -= self._parcels.popleft()[1]

    def _write_oldest(self) -> int:
        with self._lock:
            if not self._parcels:
                return 0
            parcel, size = self._parcels.popleft()
            self._parcel_bytes -= size
        version = parcel.route.version_id
        unpruned = self._unpruned.get(version, PRUNE_ROWS) + len(parcel.rows)
        try:
            writing.write_parcel(parcel, prune=unpruned >= PRUNE_ROWS)
        except (OperationalError, InterfaceError):  # Any other would only come again.
            with self._lock:
                self._parcels.appendleft((parcel, size))
                self._parcel_bytes += size
            raise
        self._unpruned[version] = unpruned if unpruned < PRUNE_ROWS else 0
        matching.match_waiting(parcel.route.deployment_id)
        return len(parcel.rows)

    def _follow_draws(self) -> None:
        """The next draw is from the traffic since the last, which so needs its own lottery."""
        known, self._draws = self._draws, writing.newest_draws()
        with self._lock:
            for version, pocket in list(self._pockets.items()):
                if pocket.is_stale:
                    del self._pockets[version]
                elif known.get(version) != self._draws.get(version):
                    pocket.restart_lottery()

    def _watch(self) -> None:
        write_at = expire_at = time.monotonic() + WRITE_SECONDS
        while self._thread:
            self._wake.wait(max(write_at - time.monotonic(), 0))
            self._wake.clear()
            try:
                self.sift()
                now = time.monotonic()
                if now >= write_at or (self._parcels and self._reachable):
                    write_at = now + WRITE_SECONDS
                    if self.flush() > limits.LIVE_RECENT / 2:
                        write_at = now + BUSY_WRITE_SECONDS
                if now >= expire_at and self._reachable:
                    expire_at = now + EXPIRE_SECONDS
                    writing.expire()
            except Exception:  # Whatever went wrong, later traffic must still be recorded.
                log.exception("The traffic log failed, and goes on.")
                connection.close()
        self.flush()
        connection.close()


recorder = Recorder()
