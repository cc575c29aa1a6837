"""Keeps the collector and backups apart. Each hold ends with its process, however that ends."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

# Any number: Postgres keeps each database's advisory locks apart.
_LOCK = 7_001


@contextmanager
def files_held() -> Iterator[None]:
    """Waits for a collector that is at work. Until the block ends, none deletes anything."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "files.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            yield
        return
    _ask("pg_advisory_lock_shared")
    try:
        yield
    finally:
        _ask("pg_advisory_unlock_shared")


@contextmanager
def turn_to_collect() -> Iterator[bool]:
    """False, at once, while a backup or another collector is at work."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "files.lock").open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                free = False
            else:
                free = True
            yield free
        return
    free = _ask("pg_try_advisory_lock")
    try:
        yield free
    finally:
        if free:
            _ask("pg_advisory_unlock")


def _ask(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [_LOCK])
        return bool(cursor.fetchone()[0])
