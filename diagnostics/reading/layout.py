"""Find the table in a grid, and say what was left out."""

from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.errors import Refused
from diagnostics.phrases import counted, lines, quoted
from diagnostics.reading import edges
from diagnostics.reading.options import ReadOptions
from diagnostics.reading.overflow import mend_overflow
from diagnostics.reading.sheet import (
    BLANK,
    Grid,
    Row,
    Sheet,
    check_size,
    column_names,
    filled_cells,
    trimmed,
)

Places = NDArray[np.int64]

_SAMPLE_CELLS = 50_000
# The columns past the header hold overflow, not data, when at most this share of rows use them.
_OVERFLOW_SHARE = 0.2


def find_table(grid: Grid, options: ReadOptions, separator: str | None = None) -> Sheet:
    notes: list[str] = []
    used = np.flatnonzero(~_rows_equal_to(grid, [""] * len(grid.columns), 0))
    if not len(used):
        raise Refused("The file is empty.", field="file")
    check_size(len(used) - _sample_rows(grid) * 2, 0)
    body = edges.Body(grid.rows(used[: _sample_rows(grid)]))
    header, places = _find_rows(grid, used, body, options, notes)
    if empty := int(places[-1] - places[0] + 1 - len(places)):
        notes.append(f"Skipped {counted(empty, 'empty row')} inside the table.")
    if (below := len(grid.widths) - 1 - int(used[-1])) > 1:
        notes.append(f"Skipped {counted(below, 'empty row')} below the table.")
    decided = ReadOptions(
        header_line=header.place + 1 if header else 0,
        first_row=int(places[0]) + 1,
        last_row=int(places[-1]) + 1,
    )
    if header and (repeats := _rows_equal_to(grid, header.cells, places[0])[places]).any():
        notes.append(f"Left out the header's repeat on {_lines(places[repeats])}.")
        places = _some(places[~repeats])

    written = _written_names(grid, header, body, places, separated=separator is not None)
    if separator:
        places = _some(mend_overflow(grid, places, len(written), separator, body, notes))
    if len(short := places[grid.widths[places] < len(written)]):
        notes.append(f"Cells are lacking at the end of {_lines(short)}; they count as missing.")
    kept = _columns_in_use(grid, written, places, headed=header is not None)
    if (unused := grid.usual_width(places) - len(kept)) > 0:
        notes.append(f"Left out {counted(unused, 'column')} with no name and no data.")
    check_size(len(places), len(kept))
    names = column_names([written[at] for at in kept], notes)
    columns = {}
    for name, at in zip(names, kept, strict=True):
        columns[name], grid.columns[at] = _only(grid.columns[at], places), None
    labels = names[0] if header and not written[kept[0]] else None
    return Sheet(columns, places, decided=decided, notes=notes, label_column=labels)


def _find_rows(
    grid: Grid, used: Places, body: edges.Body, options: ReadOptions, notes: list[str]
) -> tuple[Row | None, Places]:
    header, start = _choose_header(grid, body, options)
    if options.first_row is not None:
        start = options.first_row - 1
    if header:
        notes.append(f"The column names are on line {header.place + 1}.")
        _note_left_out(grid, used[: used.searchsorted(header.place)], "above the header", notes)
        used = used[used.searchsorted(header.place + 1) :]
        if options.first_row is None:
            units = list(takewhile(lambda row: edges.is_units(row, body), grid.rows(used[:3])))
            start = units[-1].place + 1 if 0 < len(units) < min(3, len(used)) else 0
    else:
        notes.append("There is no header.")
    above, used = np.split(used, [used.searchsorted(start)])
    _note_left_out(grid, above, "above the first row", notes)
    used = _some(used)
    if options.last_row is None:
        end = len(used) - edges.count_notes_below(grid.rows(used[-_sample_rows(grid) :]), body)
    else:
        end = int((used < options.last_row).sum())
    _note_left_out(grid, used[end:], "below the table", notes)
    return header, _some(used[:end])


def _choose_header(grid: Grid, body: edges.Body, options: ReadOptions) -> tuple[Row | None, int]:
    if options.header_line is None:
        return edges.find_header(body)
    if not 0 <= options.header_line <= len(grid.widths):
        raise Refused(
            f"The header cannot be on line {options.header_line}: "
            f"the file has {counted(len(grid.widths), 'line')}.",
            field="header_line",
        )
    if options.header_line == 0:
        return None, edges.find_header(body)[1]
    return grid.rows(np.array([options.header_line - 1]))[0], 0


def _written_names(
    grid: Grid, header: Row | None, body: edges.Body, places: Places, *, separated: bool
) -> list[str]:
    """One for each column of the table proper, empty where the file gives none."""
    names = list(header.cells) if header else [""] * len(grid.columns)
    usual = grid.usual_width(places)
    if header and header.width == usual - 1:
        # R writes row names without a name above them.
        rows = [row.cells for row in body.rows if row.place > header.place]
        if all(row[usual - 1] for row in rows) and len({row[0] for row in rows}) == len(rows):
            names = ["", *names[:-1]]
    while len(names) > 1 and not names[-1]:
        last = len(names) - 1
        filled = filled_cells(grid.columns[last])[places].mean()
        may_be_overflow = separated and (header is not None or last >= usual)
        if filled > (_OVERFLOW_SHARE if may_be_overflow else 0) and (last < usual or not header):
            break
        names.pop()
    return names


def _columns_in_use(grid: Grid, written: list[str], places: Places, *, headed: bool) -> list[int]:
    kept = [at for at, name in enumerate(written) if name or _in_use(grid.columns[at], places)]
    # Without a header, a column's name is its place, so the empty ones between must stay.
    return kept if headed or not kept else list(range(kept[0], kept[-1] + 1))


def _in_use(column: pa.ChunkedArray, places: Places) -> bool:
    return bool(column[int(places[0])].as_py().strip(BLANK) or filled_cells(column)[places].any())


def _rows_equal_to(grid: Grid, cells: list[str], start: int) -> NDArray[np.bool_]:
    """Looks from `start` on, where the first column usually rules out every row."""
    same = np.zeros(len(grid.widths), bool)
    rest = same[start:]
    rest[:] = pc.equal(trimmed(grid.columns[0][start:]), cells[0])
    for column, cell in zip(grid.columns[1:], cells[1:], strict=True):
        if not rest.any():
            break
        rest[rest] = np.asarray(pc.equal(trimmed(column[start:].filter(rest)), cell))
    return same


def _only(column: pa.ChunkedArray, places: Places) -> pa.ChunkedArray:
    if places[-1] - places[0] + 1 == len(places):
        return column.slice(places[0], len(places))
    return column.take(places)


def _sample_rows(grid: Grid) -> int:
    return min(max(_SAMPLE_CELLS // len(grid.columns), 30), 300)


def _some(places: Places) -> Places:
    if not len(places):
        raise Refused("The table has no rows of data.", field="file")
    return places


def _lines(places: Places) -> str:
    return lines((places + 1).tolist())


def _note_left_out(grid: Grid, places: Places, where: str, notes: list[str]) -> None:
    if len(places):
        start = quoted(" ".join(grid.rows(places[:1])[0].filled))
        notes.append(f"Left out {_lines(places)} {where}, beginning {start}.")
