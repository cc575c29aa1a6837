"""A Celery transport on a SQLite file, for running without Redis.

kombu's own, through SQLAlchemy, never deletes a row, takes a write lock for every poll, and adds
20 MiB to each process.
"""

import json
import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual


class Channel(virtual.Channel):
    """Celery uses one queue here, so its name is not stored."""

    @cached_property
    def _file(self) -> sqlite3.Connection:
        file = sqlite3.connect(
            settings.JOB_BROKER_FILE, isolation_level=None, check_same_thread=False
        )
        # Nudges are not worth waiting for the disk, and `mlrounds up` starts with a new file.
        file.execute("PRAGMA synchronous = OFF")
        file.execute("CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, body TEXT)")
        return file

    def _put(self, queue: str, message: object, **_: Any) -> None:
        self._file.execute("INSERT INTO message (body) VALUES (?)", [json.dumps(message)])

    def _get(self, queue: str, timeout: float | None = None) -> object:
        for pk, body in self._file.execute("SELECT * FROM message ORDER BY id LIMIT 1").fetchall():
            if self._file.execute("DELETE FROM message WHERE id = ?", [pk]).rowcount:
                return json.loads(body)
        raise Empty

    def _purge(self, queue: str) -> int:
        return self._file.execute("DELETE FROM message").rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.01
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        # Celery notices that it should stop only between two of these waits, which last 2 s.
        super().drain_events(connection, timeout and min(timeout, 0.2))
