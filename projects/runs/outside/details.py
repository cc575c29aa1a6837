"""What a team says about the predictions that it sends. None of it can be checked."""

import hashlib
from collections.abc import Mapping
from typing import IO, Annotated, Literal, TypeVar
from zipfile import is_zipfile

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files.uploadedfile import UploadedFile
from msgspec import Meta

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.reading.archives import Archive
from diagnostics.recipe import OUTSIDE, Claims, Recipe

# Where the client puts them in the metadata of a Parquet file.
METADATA_KEY = b"mlrounds.details"
# And where in a zip, which can hold images and sounds too.
MEMBER = "mlrounds.json"
_NO_NUL = r"^[^\x00]*$"
Line = Annotated[str, Meta(max_length=200, pattern=_NO_NUL)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]
Id = Annotated[int, Meta(ge=0, le=2**62)]
Params = Annotated[dict[Line, Line | bool | int | float | None], Meta(max_length=limits.PARAMETERS)]
Losses = Annotated[tuple[float | None, ...], Meta(max_length=limits.EPOCHS)]


class Details(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    name: Line = ""
    params: Params = {}
    commit: Line = ""
    latency_ms: Amount | None = None
    size_mb: Amount | None = None
    # None for an epoch whose loss was not a number.
    losses: Losses = ()
    # None takes the columns that the split leaves out.
    drop: tuple[str, ...] | None = None
    hypothesis: Annotated[str, Meta(max_length=2_000, pattern=_NO_NUL)] = ""
    parent_run: Id | None = None
    # The split that the predictions were made for, if the sender knows.
    split: Id | None = None
    key: Line = ""

    def recipe(self, left_out: list[str]) -> Recipe:
        return Recipe(
            OUTSIDE,
            dict(self.params),
            drop=tuple(left_out) if self.drop is None else self.drop,
            claims=Claims(self.name, self.commit, self.latency_ms, self.size_mb),
        )


Shape = TypeVar("Shape", bound=Details)


def fingerprint_of(details: Details, *files: "UploadedFile[bytes]") -> str:
    """Of the sender's key and all that was sent, so that a repeat can be recognised."""
    digest = hashlib.sha256(msgspec.json.encode(details))
    for file in files:
        for chunk in file.chunks():
            digest.update(chunk)
    return digest.hexdigest()


def details_of(file: IO[bytes], given: Mapping[str, object], shape: type[Shape]) -> Shape:
    """Those that the client put in the file, with whatever is `given` laid over them."""
    return details_from(given, shape, _metadata_in(file))


def details_from(given: Mapping[str, object], shape: type[Shape], metadata: bytes = b"{}") -> Shape:
    stated = {name: value for name, value in given.items() if value not in (None, "")}
    try:
        carried = msgspec.json.decode(metadata, type=dict[str, object])
        return msgspec.convert(carried | stated, shape)
    except msgspec.DecodeError as error:
        raise Refused(f"The details of the model cannot be kept: {error}.") from error


def _metadata_in(file: IO[bytes]) -> bytes:
    if is_zipfile(file) and MEMBER in (archive := Archive(file)).names:
        return archive.read(MEMBER, limits.MB)
    try:
        held: dict[bytes, bytes] = pq.read_schema(file).metadata or {}
    except (pa.ArrowException, OSError):
        # Another format, or a damaged file, which the reader will explain.
        held = {}
    file.seek(0)
    return held.get(METADATA_KEY, b"{}")
