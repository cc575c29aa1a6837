"""kombu's SQLAlchemy transport on a SQLite file, made quick to poll and self-pruning."""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import sqlalchemy as base
from sqlalchemy import Engine, NullPool, create_engine


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(settings.JOB_BROKER_FILE, timeout=5, check_same_thread=False)
    # Nudges are not worth waiting for the disk, and `mlrounds up` starts with a new file.
    connection.execute("PRAGMA synchronous = OFF")
    return connection


class Channel(base.Channel):
    def _engine_from_config(self) -> Engine:
        return create_engine("sqlite://", creator=_connect, poolclass=NullPool)

    @cached_property
    def _direct(self) -> sqlite3.Connection:
        return _connect()

    def _get(self, queue: str, timeout: float | None = None) -> object:
        # kombu's own look takes a write lock and a millisecond, too much to do this often.
        if not self._direct.execute("SELECT 1 FROM kombu_message LIMIT 1").fetchall():
            raise Empty
        try:
            return super()._get(queue)
        finally:
            with self._direct:
                self._direct.execute("DELETE FROM kombu_message WHERE NOT visible")


class Transport(base.Transport):
    Channel = Channel
    polling_interval = 0.02
    connection_errors = (*base.Transport.connection_errors, sqlite3.OperationalError)

    def drain_events(self, connection: Any, timeout: float = 2, **_: Any) -> None:
        # Celery notices that it should stop only between two of these waits, which last 2 s.
        super().drain_events(connection, timeout=min(timeout, 0.2))
