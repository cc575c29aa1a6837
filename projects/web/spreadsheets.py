"""Tables to download. Users' text stays text: a spreadsheet never runs it as a formula."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pa_csv
import xlsxwriter
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

Cell = str | int | float | None

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# A signed number, such as the label -1, is no formula and stays as it is.
_FORMULA = re.compile(r"^\s*(?:[=@]|[+-][\d.]*[^\d.])")


def spreadsheet_response(
    name: str, kind: str, heads: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> HttpResponse:
    """`kind` is "csv" or "xlsx". Pass numbers as numbers, and None for an empty cell."""
    if kind not in ("csv", "xlsx"):
        raise Http404
    write, media = (to_csv, "text/csv; charset=utf-8") if kind == "csv" else (to_xlsx, _XLSX)
    file_name = "".join(letter if letter.isprintable() else " " for letter in name)
    saved_as = content_disposition_header(True, f"{file_name}.{kind}") or ""
    return HttpResponse(write(heads, rows), media, headers={"Content-Disposition": saved_as})


def to_csv(heads: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_for_csv, row) for row in (heads, *rows))
    # Without the byte-order mark, Excel reads UTF-8 as the machine's own code page.
    return text.getvalue().encode("utf-8-sig")


def write_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """`to_csv` for a whole dataset, which may have millions of rows."""
    columns = []
    for name in frame:
        cells = pa.array(frame[name])
        if pa.types.is_timestamp(cells.type):
            cells = pa.array(frame[name].astype("str"))
        if pa.types.is_dictionary(cells.type):
            words = pa.array(frame[name].cat.categories.astype("str"))
            cells = _as_text(words).take(cells.indices)
        elif pa.types.is_large_string(cells.type):
            cells = _as_text(cells)
        columns.append(cells)
    file.write(codecs.BOM_UTF8)
    pa_csv.write_csv(pa.table(columns, [_for_csv(name) for name in frame.columns]), file)


def to_xlsx(heads: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for line, row in enumerate((heads, *rows)):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(line, column, cell)
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(line, column, cell)
        sheet.autofit(400)
    return file.getvalue()


def as_typed(cell: str) -> str:
    """Text that has been through a CSV download, without the apostrophe that it was given."""
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _as_text(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, _FORMULA.pattern, r"'\0")


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if _looks_like_formula(cell) else cell
    return cell if cell is None or math.isfinite(cell) else None


def _looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))
