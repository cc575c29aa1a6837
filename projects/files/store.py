"""Writes each file once, under a random name, before the row that names it commits."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
    name = f"{folder()}/{uuid.uuid4().hex}{suffix}"
    storage = storages["default"]
    try:
        if isinstance(storage, FileSystemStorage):
            _write_synced(write, Path(storage.path(name)))
            return name
        with tempfile.TemporaryFile() as spool:
            write(spool)
            spool.seek(0)
            return storage.save(name, File(spool))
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


def _write_synced(write: Writer, path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with path.open("x+b") as file:
            write(file)
    except BaseException:
        # Left to the collector, half a file could keep a full disk full.
        path.unlink(missing_ok=True)
        raise
    # By path, because some writers close the file that they are given.
    _sync(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
