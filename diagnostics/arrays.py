"""The one container for stored results: a JSON header and plain arrays. Never a pickle."""

import zipfile
from collections.abc import Mapping
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from diagnostics.errors import Refused

Header = TypeVar("Header")
Arrays = Mapping[str, NDArray[Any]]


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


def load(file: IO[bytes], kind: str, version: int, shape: type[Header]) -> tuple[Header, Arrays]:
    try:
        with zipfile.ZipFile(file) as archive:
            envelope = msgspec.json.decode(archive.read("header.json"), type=_Envelope)
            if (envelope.kind, envelope.version) != (kind, version):
                raise Refused(
                    f"This file is a {envelope.kind} in format {envelope.version}; "
                    f"this release reads a {kind} in format {version}."
                )
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
        return msgspec.json.decode(envelope.header, type=shape), arrays
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise Refused(f"The stored {kind} is damaged: {error}") from error
