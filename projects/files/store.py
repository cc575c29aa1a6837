"""Writes each file once, under a random name, before the row that names it commits."""

import errno
import os
import re
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages
from django.core.files.uploadedfile import UploadedFile
from django.db import connection
from django.db.models.fields.files import FieldFile
from django.utils.text import slugify

from diagnostics.errors import Refused

Writer = Callable[[IO[bytes]], object]


def folder() -> str:
    """Where this database's files go.

    The collector stays inside it, so pointing the site at another database by mistake cannot
    make the first one's files look abandoned.
    """
    if connection.vendor == "sqlite":
        return "sqlite"
    return slugify(f"db-{connection.settings_dict['NAME']}")[:40]


def keep(write: Writer, suffix: str) -> str:
    """Stores what `write` writes, and returns the name to put in a FileField."""
    stem = f"{folder()}/{uuid.uuid4().hex}"
    storage = storages["default"]
    try:
        if isinstance(storage, FileSystemStorage):
            return f"{folder()}/{_write_synced(write, Path(storage.path(stem)), suffix)}"
        with tempfile.TemporaryDirectory() as scratch:
            spool = Path(scratch, Path(stem).name)
            with spool.open("x+b") as file:
                write(file)
            with spool.open("rb") as file:
                return storage.save(f"{folder()}/{_with_size(spool, suffix)}", File(file))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Refused(
                "The server's disk is full, so nothing was saved. "
                "Try again once whoever runs the site has made room."
            ) from error
        raise


def keep_upload(upload: "UploadedFile[bytes]") -> str:
    """The upload's own name is the user's text, so it belongs in the row and not in a path."""
    return keep(lambda file: file.writelines(upload.chunks()), ".upload")


def size_of(name: str) -> int:
    """In bytes. It is in the name, so that adding up a team's files asks the store nothing."""
    stated = re.search(r"-(\d+)\.\w+$", name)
    return int(stated[1]) if stated else 0


def _with_size(written: Path, suffix: str) -> str:
    return f"{written.name}-{written.stat().st_size}{suffix}"


@contextmanager
def local_path(stored: FieldFile) -> Iterator[Path]:
    """A path to read the file at: its own, or that of a temporary copy if it is stored remotely."""
    if isinstance(storages["default"], FileSystemStorage):
        yield Path(stored.path)
        return
    name = str(stored.name)
    with tempfile.NamedTemporaryFile(suffix=Path(name).suffix) as copy:
        with stored.storage.open(name) as remote:
            shutil.copyfileobj(remote, copy)
        copy.flush()
        yield Path(copy.name)


@contextmanager
def open_cached(stored: FieldFile) -> Iterator[IO[bytes]]:
    """For a large file that is read a piece at a time. Do not open one twice at once."""
    if isinstance(storages["default"], FileSystemStorage):
        with stored.open("rb") as file:
            yield file
        return
    copy = _copy_of(stored.name)
    with copy.turn:
        copy.file.seek(0)
        yield copy.file


class _Copy:
    """It has no name on the disk, so it goes with its last reader, or with the process."""

    def __init__(self, name: str) -> None:
        self.file, self.turn = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        with storages["default"].open(name) as remote:
            shutil.copyfileobj(remote, self.file)


# A stored file never changes and its name is never used again, so a copy cannot go stale.
_copy_of = lru_cache(maxsize=16)(_Copy)


def _write_synced(write: Writer, path: Path, suffix: str) -> str:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with path.open("x+b") as file:
            write(file)
        path = path.rename(path.with_name(_with_size(path, suffix)))
    except BaseException:
        # Left to the collector, half a file could keep a full disk full.
        path.unlink(missing_ok=True)
        raise
    # By path, because some writers close the file that they are given.
    sync(path)
    sync(path.parent)
    return path.name


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
