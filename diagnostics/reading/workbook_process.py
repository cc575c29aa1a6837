"""Opens a workbook. It runs confined, since calamine lays out every cell up to a sheet's last.

A file of a few kilobytes can so take gigabytes, and a roster is read by the site itself.
"""

import io
from functools import partial

import msgspec
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from diagnostics.columns import plain_number
from diagnostics.errors import Refused
from diagnostics.phrases import quoted

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
STRAY_CELL = (
    "One stray cell far from the table can do this, and Ctrl+End goes to it. "
    "Delete it, or save the table as CSV."
)


class Opened(msgspec.Struct):
    sheets: tuple[str, ...] = ()
    chosen: str = ""
    rows: list[list[str]] = []
    # Its message and its field.
    refusal: tuple[str, str | None] | None = None


def open_workbook(message: bytes) -> bytes:
    """From the file and the name of the sheet wanted, if any, to an `Opened`."""
    try:
        opened = _open(*msgspec.msgpack.decode(message, type=tuple[bytes, str | None]))
    except Refused as refusal:
        opened = Opened(refusal=(refusal.message, refusal.field))
    return msgspec.msgpack.encode(opened)


def _open(data: bytes, wanted: str | None) -> Opened:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listing = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        listing.sort(key=lambda each: each.visible != SheetVisibleEnum.Visible)
        names = tuple(each.name for each in listing)
        chosen = _choose_sheet(book, names, wanted)
        rows = chosen.to_python(skip_empty_area=False)
    except CalamineError as error:
        if isinstance(error, PasswordError) or _ENCRYPTED_STREAM in data:
            raise Refused(
                "The workbook is encrypted. Save it without a password.", field="file"
            ) from error
        if "Cell limit" in str(error):
            raise Refused(f"The sheet is too large: {error}. {STRAY_CELL}", field="file") from error
        raise Refused(f"The workbook is damaged: {error}.", field="file") from error
    # Each row's cells are let go as its texts are made.
    rows.reverse()
    return Opened(names, chosen.name, [list(map(_text, rows.pop())) for _ in range(len(rows))])


def _choose_sheet(
    book: CalamineWorkbook, names: tuple[str, ...], name: str | None
) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if not names:
        raise Refused("The workbook has no sheet of cells.", field="file")
    if name is None:
        # A cover sheet is mostly a single column of remarks.
        sheets = map(load, names)
        table = next((each for each in sheets if each.height > 1 and each.width > 1), None)
        return table or load(names[0])
    if name not in names:
        raise Refused(f"There is no sheet “{name}”, only {quoted(*names)}.", field="sheet")
    return load(name)


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return plain_number(cell) if isinstance(cell, float) else str(cell)
