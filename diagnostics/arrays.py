"""The one container for stored results: a JSON header and plain arrays. Never a pickle."""

import math
import tokenize
import zipfile
from collections.abc import Container, Mapping
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.errors import Refused

Header = TypeVar("Header")
Arrays = Mapping[str, NDArray[Any]]

# zipfile raises RuntimeError for a flag, and NumPy the last four for an array's header.
_DAMAGE = (
    *(zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError),
    *(tokenize.TokenError, SyntaxError, TypeError, OverflowError),
)


class _Envelope(msgspec.Struct):
    kind: str
    version: int
    header: msgspec.Raw


def save(file: IO[bytes], kind: str, version: int, header: object, arrays: Arrays) -> None:
    envelope = _Envelope(kind, version, msgspec.Raw(msgspec.json.encode(header)))
    # A fixed ZipInfo carries no clock time, so equal contents give equal bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), msgspec.json.encode(envelope))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(
    file: IO[bytes],
    kind: str,
    version: int,
    shape: type[Header],
    only: Container[str] | None = None,
) -> tuple[Header, Arrays]:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(it.compress_type or it.header_offset < 0 for it in archive.infolist()):
                raise ValueError("it is not packed as it was written")
            envelope = msgspec.json.decode(archive.read("header.json"), type=_Envelope)
            if (envelope.kind, envelope.version) != (kind, version):
                raise Refused(
                    f"This file is a {envelope.kind} in format {envelope.version}; "
                    f"this release reads a {kind} in format {version}."
                )
            arrays = {
                name.removesuffix(".npy"): _array(archive, name)
                for name in archive.namelist()
                if name.endswith(".npy") and (only is None or name.removesuffix(".npy") in only)
            }
        return msgspec.json.decode(envelope.header, type=shape), arrays
    except _DAMAGE as error:
        raise Refused(f"The stored {kind} is damaged: {error}") from error


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        # NumPy would reserve whatever size is stated, and stopping short would skip the checksum.
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if member.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError(f"{name} does not have the size of its shape")
        member.seek(0)
        return np.lib.format.read_array(member)
