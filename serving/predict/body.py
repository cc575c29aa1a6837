"""A request's bytes become rows. The predictor checks the cells that it uses."""

import codecs
import json
import math
from collections.abc import Sequence
from typing import Any

import msgspec
from django.http import HttpRequest

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.predictor.scanning import scan

SHAPE = 'Send JSON like {"rows": [{"column": value, ...}, ...]}.'
CHUNK_BYTES = 1 << 20


class TooLarge(Refused):
    pass


class _Body(msgspec.Struct):
    rows: list[dict[str, Any]]


_decoder = msgspec.json.Decoder(_Body)


def read_bytes(request: HttpRequest) -> bytes:
    data = _read(request, limits.PREDICT_BYTES + 1)
    if len(data) > limits.PREDICT_BYTES:
        raise TooLarge(
            f"A request may hold {limits.PREDICT_BYTES // limits.MB} MB. Send the rows in batches.",
            field="rows",
        )
    # Windows editors and PowerShell put a byte-order mark before the JSON that they save.
    return data.removeprefix(codecs.BOM_UTF8)


def parse_rows(data: bytes) -> Sequence[dict[str, Any]]:
    try:
        rows = scan(data) or _decoder.decode(data).rows
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        _refuse_not_finite(data)
        raise Refused(f"{error}. {SHAPE}", field="rows") from error
    if len(rows) > limits.PREDICT_ROWS:
        raise TooLarge(
            f"A request may hold {limits.PREDICT_ROWS:,} rows, and this one has {len(rows):,}. "
            "Send them in batches.",
            field="rows",
        )
    return rows


def require_few(rows: Sequence[object]) -> None:
    """For a pretrained network, which would spend minutes on the usual limit."""
    if len(rows) > limits.PREDICT_PRETRAINED_ROWS:
        raise TooLarge(
            f"This model has pretrained features, so a request may hold "
            f"{limits.PREDICT_PRETRAINED_ROWS:,} rows, and this one has {len(rows):,}. "
            "Send them in batches, or score a file.",
            field="rows",
        )


def discard(request: HttpRequest) -> None:
    """A client that is still sending would see a broken pipe in place of our refusal."""
    for _ in range(5 * limits.PREDICT_BYTES // CHUNK_BYTES):
        if not _read(request, CHUNK_BYTES):
            return


def _read(request: HttpRequest, size: int) -> bytes:
    # Django takes a chunked body, which states no length, for an empty one.
    stream = request.META["wsgi.input"] if "HTTP_TRANSFER_ENCODING" in request.META else request
    try:
        return bytes(stream.read(size))
    except OSError:  # The client broke off, which is no fault of the server's.
        return b""


def _refuse_not_finite(data: bytes) -> None:
    """Python writes NaN into JSON, which has no such word. Its own parser can say where."""
    try:
        rows = msgspec.convert(json.loads(data), _Body).rows
    except (ValueError, RecursionError):
        return
    for index, row in enumerate(rows):
        for name, cell in row.items():
            if isinstance(cell, float) and not math.isfinite(cell):
                # This parser lets half a surrogate pair through, which no answer could carry.
                name = name.encode(errors="replace").decode()
                raise Refused(
                    f"Row {index}: “{name}” must be a finite number, or null if it is missing.",
                    field=f"rows[{index}].{name}",
                )
