"""Tables to download. Users' text stays text: a spreadsheet never runs it as a formula."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

import xlsxwriter
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

Cell = str | int | float | None

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_STARTS_FORMULA = ("=", "+", "-", "@")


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


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if _looks_like_formula(cell) else cell
    return cell if cell is None or math.isfinite(cell) else None


def _looks_like_formula(text: str) -> bool:
    return text.lstrip().startswith(_STARTS_FORMULA)
