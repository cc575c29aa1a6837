"""Whole copies of a SQLite database, which it makes in one step under its own locks."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections


@contextmanager
def scratch_file() -> Iterator[Path]:
    """In the data folder, which is private, and on a disk that suits a database."""
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=settings.DATA_DIR) as folder:
        yield Path(folder) / "site.sqlite3"


@contextmanager
def opened_as(alias: str, path: Path) -> Iterator[None]:
    """In this thread, the alias stands for the file until the block ends."""
    site = connections[DEFAULT_DB_ALIAS]
    connections[alias] = other = type(site)({**site.settings_dict, "NAME": path}, alias)
    try:
        yield
    finally:
        other.close()
        del connections[alias]
        connections[DEFAULT_DB_ALIAS] = site


def copy_site_to(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        # So that the site's writers do not also wait for a scratch file to reach the disk.
        copy.execute("PRAGMA synchronous=OFF")
        _site().backup(copy)


def replace_site_with(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        copy.backup(_site())


def _site() -> sqlite3.Connection:
    site = connections[DEFAULT_DB_ALIAS]
    site.ensure_connection()
    opened: sqlite3.Connection = site.connection
    return opened
