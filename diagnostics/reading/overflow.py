"""Rows with more cells than the header, mostly from a separator inside unquoted text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diagnostics.phrases import counted, lines
from diagnostics.reading.edges import Body
from diagnostics.reading.marks import GAPS_AMONG_VALUES, is_value
from diagnostics.reading.sheet import BLANK, Grid, filled_cells


def mend_overflow(
    grid: Grid,
    places: NDArray[np.int64],
    width: int,
    separator: str,
    body: Body,
    notes: list[str],
) -> NDArray[np.int64]:
    """Rejoin the text where only one column can have spilled. Returns the rows to keep."""
    spilled = np.zeros(len(grid.widths), bool)
    for column in grid.columns[width:]:
        spilled[places] |= filled_cells(column)[places]
    if not spilled.any():
        return places
    # A spreadsheet pads every row to its widest, which may only hold a remark in the margin.
    padded = grid.usual_width(places) > width
    texts = _text_columns(body, width)
    mended: dict[int, list[str]] = {}
    remarks = []
    rows = zip(*(column.filter(spilled).to_pylist() for column in grid.columns), strict=True)
    for place, row in zip(np.flatnonzero(spilled).tolist(), rows, strict=True):
        cells = list(row)
        while not cells[-1].strip(BLANK):
            cells.pop()
        joins = [_rejoin(cells, at, width, separator) for at in texts]
        if len(fits := [joined for joined in joins if _fits(joined, body)]) == 1:
            mended[place] = fits[0]
        elif padded and _fits(cells[:width], body):
            remarks.append(place)
    _replace_rows(grid, mended)
    if mended:
        notes.append(
            f"Text ran past the last column in {counted(len(mended), 'row')} and was joined up "
            f"again: {lines([place + 1 for place in mended])}."
        )
    if remarks:
        notes.append(f"Left out remarks beside the table on {lines([at + 1 for at in remarks])}.")
    spilled[[*mended, *remarks]] = False
    if len(lost := np.flatnonzero(spilled)):
        notes.append(
            f"Left out {counted(len(lost), 'row')} with more than {width} cells, because it is "
            f"unclear which cell belongs where: {lines((lost + 1).tolist())}."
        )
    return places[~spilled[places]]


def _text_columns(body: Body, width: int) -> list[int]:
    """Columns of several words a cell: the longest alone, when it stands well out."""
    rows = [row.cells for row in body.rows[1:] if not any(row.cells[width:])] or [[""] * width]
    spaces = {
        at: sum(row[at].count(" ") for row in rows) / len(rows)
        for at in range(width)
        if at not in body.value_columns
    }
    least = max(0.5, max(spaces.values(), default=0) / 3)
    return [at for at, mean in spaces.items() if mean >= least]


def _rejoin(cells: list[str], at: int, width: int, separator: str) -> list[str]:
    end = at + len(cells) - width + 1
    return [*cells[:at], separator.join(cells[at:end]), *cells[end:]]


def _fits(cells: list[str], body: Body) -> bool:
    found = [cells[at].strip(BLANK) for at in body.value_columns if at < len(cells)]
    return all(cell in GAPS_AMONG_VALUES or is_value(cell) for cell in found)


def _replace_rows(grid: Grid, rows: dict[int, list[str]]) -> None:
    mask = np.zeros(len(grid.widths), bool)
    mask[list(rows)] = True
    for at, cells in enumerate(zip(*rows.values(), strict=True)):
        whole = grid.columns[at].combine_chunks()
        grid.columns[at] = pa.chunked_array([pc.replace_with_mask(whole, mask, pa.array(cells))])
