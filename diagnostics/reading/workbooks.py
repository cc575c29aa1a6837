"""Excel and OpenDocument workbooks."""

import io
from functools import partial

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
from diagnostics.reading.layout import find_table
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.sheet import Grid, Sheet, check_size
from diagnostics.reading.wording import quoted

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def read_workbook(data: bytes, options: ReadOptions) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        listing = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        listing.sort(key=lambda each: each.visible != SheetVisibleEnum.Visible)
        names = tuple(each.name for each in listing)
        chosen = _choose_sheet(book, names, options.sheet)
        check_size(0, chosen.width)
        rows = chosen.to_python(skip_empty_area=False)
    except CalamineError as error:
        if isinstance(error, PasswordError) or _ENCRYPTED_STREAM in data:
            raise Refused(
                "The workbook is encrypted. Save it without a password.", field="file"
            ) from error
        raise Refused(f"The workbook is damaged: {error}.", field="file") from error
    if not rows:
        raise Refused(f"The sheet “{chosen.name}” is empty.", field="sheet")
    sheet = find_table(Grid.of([[_text(cell) for cell in row] for row in rows]), options)
    sheet.format, sheet.sheets = "workbook", names
    sheet.decided = sheet.decided.updated(ReadOptions(sheet=chosen.name))
    if others := [name for name in names if name != chosen.name]:
        sheet.notes.insert(0, f"Read the sheet “{chosen.name}” and left out {quoted(*others)}.")
    return sheet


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
