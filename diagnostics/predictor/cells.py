"""Reads one JSON value for one column. A refusal here says what the column wants."""

import base64
import math
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from diagnostics.columns import Column, plain_number
from diagnostics.errors import Refused
from diagnostics.phrases import quoted


def read_number(column: Column, cell: object) -> float:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        raise _wrong("a number", cell)
    with suppress(OverflowError):
        if math.isfinite(cell):
            return float(cell)
    raise Refused("must be a finite number, or null if it is missing.")


def read_category(column: Column, cell: object, known: tuple[str, ...]) -> str | None:
    """The cell in the file's own spelling, which need not be a known category."""
    if isinstance(cell, str):
        # Tidied as the cells of the training file were.
        word = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()
        same = [own for own in column.words or () if own.casefold() == word.casefold()]
        return same[0] if same else word or None
    if isinstance(cell, bool):
        if column.words:
            return column.words[cell]
        for word in known:
            if word.casefold() == str(cell).casefold():
                return word
    # Codes such as postcodes are categories that an app may well hold as numbers.
    elif isinstance(cell, int | float) and any(word[-1:].isdecimal() for word in known):
        word = plain_number(read_number(column, cell))
        if word in known or any(other.isdecimal() for other in known):
            return word
    if column.words:
        raise _wrong(f"true, false, “{column.words[1]}” or “{column.words[0]}”", cell)
    raise _wrong("text", cell)


def read_text(column: Column, cell: object) -> str:
    if not isinstance(cell, str):
        raise _wrong("text", cell)
    return cell


def read_date(column: Column, cell: object) -> datetime:
    if isinstance(cell, str):
        with suppress(ValueError, OverflowError):
            return _naive(datetime.fromisoformat(cell.strip()))
        if column.date_format:
            with suppress(ValueError, OverflowError):
                return _naive(datetime.strptime(cell.strip(), column.date_format))
    example = datetime(2026, 3, 31, tzinfo=UTC)
    spellings = dict.fromkeys(map(example.strftime, ("%Y-%m-%d", column.date_format or "%Y-%m-%d")))
    raise _wrong(f"a date such as {' or '.join(spellings)}", cell)


def read_image(column: Column, cell: object) -> bytes:
    # Imported here so that a server of tables alone never loads the image codecs.
    from diagnostics.images import normalise

    if not isinstance(cell, str):
        raise _wrong("an image in base64", cell)
    # A browser puts "data:image/png;base64," in front, and the base64 command wraps its lines.
    letters = "".join(cell.rpartition(",")[2].split())
    try:
        return normalise(base64.b64decode(letters, validate=True))
    except ValueError:
        raise _wrong("an image in base64", cell) from None
    except Refused as refusal:
        raise Refused(f"cannot be read. {refusal.message}") from None


def _naive(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _wrong(wanted: str, cell: object) -> Refused:
    if isinstance(cell, str):
        found = f"the text {quoted(cell)}"
    elif isinstance(cell, bool):
        found = str(cell).lower()
    else:
        kinds = {int: "a number", float: "a number", list: "a list", dict: "an object"}
        found = kinds.get(type(cell), type(cell).__name__)
    return Refused(f"must be {wanted}, not {found}.")
