"""Zip files, checked before anything is unpacked. Nothing is ever written to disk."""

import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from diagnostics import limits
from diagnostics.errors import Refused

_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        message = f"The archive cannot be opened: {error}. Zip it again in the ordinary way."
        raise Refused(message, field="file") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError) as error:
        raise Refused(f"The file is damaged or cut short: {error}.", field="file") from error


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        with unpacking():
            self._zip = zipfile.ZipFile(file)
        entries = {_name(entry): entry for entry in self._zip.infolist()}
        for name, entry in entries.items():
            if ".." in name.split("/") or re.match(r"/|[A-Za-z]:/", name):
                message = f"The archive has a path that climbs out of it: “{name}”."
                raise Refused(message, field="file")
            if entry.flag_bits & _ENCRYPTED:
                message = "The archive is encrypted. Zip it again without a password."
                raise Refused(message, field="file")
        if sum(entry.file_size for entry in entries.values()) > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES // limits.GB
            raise Refused(f"Unpacked, the archive is over the limit of {limit} GB.", field="file")
        self._entries = {name: entries[name] for name in sorted(entries) if not _is_litter(name)}
        self.names = list(self._entries)

    @property
    def is_workbook(self) -> bool:
        marks = ("xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml")
        return any(mark in self._entries for mark in marks)

    def size(self, name: str) -> int:
        """zipfile never yields more than this, whatever the entry really holds."""
        return self._entries[name].file_size

    def read(self, name: str, size: int = -1) -> bytes:
        with unpacking(), self._zip.open(self._entries[name]) as member:
            return member.read(size)


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _is_litter(name: str) -> bool:
    return any(
        not part or part.startswith((".", "~$")) or part in _LITTER for part in name.split("/")
    )
