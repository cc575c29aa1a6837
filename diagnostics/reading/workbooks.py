"""Excel and OpenDocument workbooks."""

import msgspec

from diagnostics import limits
from diagnostics.confinement import Confined, Stopped
from diagnostics.errors import Refused
from diagnostics.phrases import quoted
from diagnostics.reading.layout import find_table
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.sheet import Grid, Sheet
from diagnostics.reading.workbook_process import STRAY_CELL, Opened, open_workbook

# What opening may take, and how much more for each megabyte of the file.
_BYTES, _BYTES_PER_MB = 500 * limits.MB, 100 * limits.MB
_SECONDS, _SECONDS_PER_MB = 60, 10


def read_workbook(data: bytes, options: ReadOptions) -> Sheet:
    book = _open(data, options.sheet)
    if book.refusal:
        raise Refused(book.refusal[0], field=book.refusal[1])
    if not book.rows:
        raise Refused(f"The sheet “{book.chosen}” is empty.", field="sheet")
    sheet = find_table(Grid.of(book.rows), options)
    sheet.format, sheet.sheets = "workbook", book.sheets
    sheet.decided = sheet.decided.updated(ReadOptions(sheet=book.chosen))
    if others := [name for name in book.sheets if name != book.chosen]:
        sheet.notes.insert(0, f"Read the sheet “{book.chosen}” and left out {quoted(*others)}.")
    return sheet


def _open(data: bytes, sheet: str | None) -> Opened:
    size, process = len(data) // limits.MB, Confined(open_workbook)
    seconds = _SECONDS + size * _SECONDS_PER_MB
    most = min(_BYTES + size * _BYTES_PER_MB, limits.UNPACKED_BYTES)
    try:
        reply = process.call(msgspec.msgpack.encode((data, sheet)), seconds, most)
    except Stopped as stopped:
        cause = {
            "time": f"Opening the workbook passed the limit of {seconds:,} s",
            "memory": f"Opening the workbook passed the memory limit of {most // limits.MB:,} MB",
            "crash": "The workbook is damaged, or too large to open",
        }[stopped.why]
        raise Refused(f"{cause}. {STRAY_CELL}", field="file") from stopped
    finally:
        process.stop()
    return msgspec.msgpack.decode(reply, type=Opened)
